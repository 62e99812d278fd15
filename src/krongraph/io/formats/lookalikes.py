"""Text that splits into columns as an edge list does, and would give a wrong graph."""

import re

from krongraph.errors import KrongraphError
from krongraph.io.delimited.layout import Row, Table

_KEYED = re.compile(r"([^:]+):\s*(\w*)")
_INTEGERS = re.compile(r"[\[({]?\s*\d+(?P<more>[,;\s]+\d+)*\s*[\])}]?")


def refuse_lookalikes(table: Table, rows: list[Row], source: int, target: int) -> None:
    """Refuse first rows that are an adjacency list, or tuples cut at their own commas."""
    rows = [row for row in rows if len(row.cells) > max(source, target)]
    if not rows:
        return
    pairs = [(row.cells[source], row.cells[target]) for row in rows]
    if _are_keyed(pairs) or _have_listed_targets(pairs):
        problem = "looks like an adjacency list, a vertex with its neighbours. List one edge a row"
    elif all(
        _is_balanced("".join(row.cells)) and not all(map(_is_balanced, pair))
        for row, pair in zip(rows, pairs, strict=True)
    ):
        problem = (
            "has a column that ends inside brackets. Remove brackets around an edge, and put "
            "quotes around a label or tabs between labels"
        )
    else:
        return
    line = table.data[rows[0].offset : rows[0].offset + 60].split(b"\n")[0]
    raise KrongraphError(
        f"line {table.line(rows[0])} ({line.decode(errors='ignore')!r}) {problem}; or, if "
        f"{pairs[0][0]!r:.40} and {pairs[0][1]!r:.40} are two labels, "
        f"pass --source {source + 1} --target {target + 1}"
    )


def _are_keyed(pairs: list[tuple[str, str]]) -> bool:
    """Whether the rows are like "1: 2 3" or "1: 2, 3"."""
    keyed = [match for source, _ in pairs if (match := _KEYED.fullmatch(source))]
    targets = {target for _, target in pairs}
    if len(keyed) < len(pairs) or any(":" in target for target in targets):
        return False
    return not any(match[2] for match in keyed) or not targets.isdisjoint(m[1] for m in keyed)


def _have_listed_targets(pairs: list[tuple[str, str]]) -> bool:
    """Whether each row has an integer and a cell of integers, somewhere more than one."""
    lists = [source.isdigit() and _INTEGERS.fullmatch(target) for source, target in pairs]
    return all(lists) and any(match["more"] for match in lists if match)


def _is_balanced(text: str) -> bool:
    return all(
        text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "{}")
    )
