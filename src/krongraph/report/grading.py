"""Which statistics are judged, and how near a model must come to each."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from krongraph.report.statistics import Statistics

_SPREADS = 4.0
"""How far beyond the samples' usual distance from their mean is more than chance."""


class Grade(StrEnum):
    """How a model does on one statistic."""

    CAPTURED = "captured"
    CHANCE = "within chance"
    ROUGH = "roughly"
    MISSED = "missed"

    @property
    def fault(self) -> int:
        """0 where no difference was found, 1 for a modest one and 2 for a large one."""
        return {Grade.ROUGH: 1, Grade.MISSED: 2}.get(self, 0)


class Measure(NamedTuple):
    """A statistic that is judged: a number, or a curve if it has no `style` to print it in."""

    key: str
    label: str
    phrase: str
    read: Callable[[Statistics], Any]
    close: float
    """The largest gap that counts as captured."""
    rough: float
    style: str | None = "count"
    negligible: float = 0.0
    """A difference that is too small to matter, whatever the ratio."""
    rare: bool = False
    """Whether it counts rare events, and so varies at least as a Poisson number does."""

    def show(self, value: float) -> str:
        """The value as the report prints it."""
        if self.style == "share":
            return f"{value:.1%}"
        if value >= (10 if self.style == "count" else 100):
            return f"{value:,.0f}"
        return np.format_float_positional(
            value, 3 if value >= 0.1 else 2, fractional=False, trim="-"
        )


class Finding(NamedTuple):
    """One statistic of the graph beside that of some samples. A curve has no values."""

    measure: Measure
    grade: Grade
    gap: float
    observed: float | None = None
    mean: float | None = None
    low: float | None = None
    high: float | None = None


def measures_for(graph: Statistics, directed: bool, loops: bool) -> list[Measure]:
    """The statistics that it makes sense to judge on this graph, given models with `loops`."""
    left_out = {"degrees"} if directed else {"out_degrees", "in_degrees", "reciprocity"}
    if not graph.n_isolated:
        left_out.add("isolated")
    if not loops:
        left_out.add("loops")
    return [measure for measure in MEASURES if measure.key not in left_out]


def judge(measure: Measure, graph: Statistics, samples: Sequence[Statistics]) -> Finding:
    """Grade the gap, sum |x - y| / sum max(x, y), between the graph's x and the samples' mean y.

    For a number, that is the share by which the smaller falls short of the larger.
    """
    table = stacked([np.atleast_1d(measure.read(each)) for each in (graph, *samples)])
    observed, drawn = table[0], table[1:]
    mean = drawn.mean(axis=0)
    distance = np.abs(observed - mean).sum()
    gap = float(distance / max(np.maximum(observed, mean).sum(), 1e-300))
    if gap <= measure.close or distance <= measure.negligible:
        grade = Grade.CAPTURED
    elif distance <= _chance_distance(drawn, measure.rare):
        grade = Grade.CHANCE
    else:
        grade = Grade.ROUGH if gap <= measure.rough else Grade.MISSED
    if measure.style is None:
        return Finding(measure, grade, gap)
    values = observed[0], mean[0], drawn.min(), drawn.max()
    return Finding(measure, grade, gap, *map(float, values))


def stacked(rows: Sequence[Any], fill: float = 0.0) -> np.ndarray:
    """Rows of unequal length as a table."""
    table = np.full((len(rows), max(map(len, rows))), fill)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


def _chance_distance(drawn: np.ndarray, rare: bool) -> float:
    """The farthest from the samples' mean that one more sample is likely to fall."""
    count, mean = len(drawn), drawn.mean(axis=0)
    floor = 3 * np.sqrt(mean.sum()) + 2 if rare else 0.0
    if count == 1:
        return floor
    # A new sample is farther from the mean than those that made it.
    distances = np.abs(drawn - mean).sum(axis=1) * np.sqrt((count + 1) / (count - 1))
    return max(floor, distances.max(), distances.mean() + _SPREADS * distances.std(ddof=1))


def _largest_degree(graph: Statistics) -> int:
    return max(len(graph.out_degrees), len(graph.in_degrees))


def _reciprocity(graph: Statistics) -> float:
    return graph.mutual_edges / max(graph.n_edges, 1)


def _components(graph: Statistics) -> int:
    return int(graph.component_counts.sum())


def _largest_component(graph: Statistics) -> float:
    return graph.component_sizes.max(initial=0) / max(graph.n_vertices, 1)


# fmt: off
MEASURES = (
    Measure("edges", "Edges", "the number of edges",
            attrgetter("n_edges"), 0.05, 0.2),
    Measure("vertices", "Vertices with an edge", "the number of vertices",
            attrgetter("n_vertices"), 0.1, 0.25),
    Measure("isolated", "Isolated vertices", "the isolated vertices",
            attrgetter("n_isolated"), 0.2, 0.5, rare=True),
    Measure("loops", "Loops", "the loops",
            attrgetter("n_loops"), 0.2, 0.5, rare=True),
    Measure("degrees", "Degree distribution", "the degree distribution",
            attrgetter("out_degrees"), 0.1, 0.3, None),
    Measure("out_degrees", "Out-degree distribution", "the out-degrees",
            attrgetter("out_degrees"), 0.1, 0.3, None),
    Measure("in_degrees", "In-degree distribution", "the in-degrees",
            attrgetter("in_degrees"), 0.1, 0.3, None),
    Measure("largest_degree", "Largest degree", "the largest degree",
            _largest_degree, 0.2, 0.5),
    Measure("reciprocity", "Edges that are returned", "reciprocity",
            _reciprocity, 0.2, 0.5, "share", negligible=0.01),
    Measure("triangles", "Triangles", "triangles",
            attrgetter("triangles"), 0.2, 0.5, rare=True),
    Measure("clustering", "Mean clustering", "clustering",
            attrgetter("clustering"), 0.2, 0.5, "real", negligible=0.002),
    Measure("effective_diameter", "Effective diameter", "the effective diameter",
            attrgetter("effective_diameter"), 0.1, 0.25, "real"),
    Measure("singular_values", "Top singular values", "the top singular values",
            attrgetter("singular_values"), 0.1, 0.3, None),
    Measure("largest_component", "Vertices in the largest component", "the largest component",
            _largest_component, 0.05, 0.2, "share"),
    Measure("components", "Components", "the number of components",
            _components, 0.2, 0.5, rare=True),
)
# fmt: on
