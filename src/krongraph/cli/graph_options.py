"""The argument and options of every command that reads a graph."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from krongraph.cli.console import Console

if TYPE_CHECKING:
    from krongraph.graph import Graph

_PANEL = "Reading the graph"

GraphFile = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="An edge list or other graph file, perhaps compressed; - for standard input.",
        show_default=False,
    ),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        help="edges, matrix, mtx, metis, gml, graphml, pajek, parquet or npz. "
        "By default it is found from the file.",
        rich_help_panel=_PANEL,
    ),
]
Source = Annotated[
    str | None,
    Option(help="The column of sources: its name, or its number from 1.", rich_help_panel=_PANEL),
]
Target = Annotated[
    str | None,
    Option(help="The column of targets: its name, or its number from 1.", rich_help_panel=_PANEL),
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether the first row of an edge list names its columns.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]


def open_graph(
    console: Console,
    file: str,
    directed: bool | None,
    format: str | None,
    source: str | None,
    target: str | None,
    header: bool | None,
    threads: int | None = None,
    remark: bool = True,
) -> "Graph":
    """Read a command's graph, and by default remark on what was done with it."""
    from krongraph.io.reading import read_graph

    graph = read_graph(
        file,
        directed=directed,
        format=format,
        source=source,
        target=target,
        header=header,
        threads=threads,
        progress=console.progress,
    )
    for note in graph.notes if remark else ():
        console.remark(note)
    return graph
