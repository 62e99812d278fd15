"""Reading a graph from a file."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from krongraph.convert import as_graph
from krongraph.graph import Graph, is_symmetric
from krongraph.io.files import PathLike


def read_graph(
    path: PathLike,
    *,
    directed: bool | None = None,
    format: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    header: bool | None = None,
) -> Graph:
    """Read a whitespace-separated edge list of integers."""
    ends = np.loadtxt(path, np.int64, comments=("#", "%"), usecols=(0, 1), ndmin=2)
    labels, rows = np.unique(ends, return_inverse=True)
    graph = Graph.from_edges(rows[:, 0], rows[:, 1], len(labels), labels=labels)
    if directed is None:
        tails, heads = graph.edges()
        directed = not (is_symmetric(graph) or (tails <= heads).all() or (tails >= heads).all())
    note = f"Read as {'directed' if directed else 'undirected'}."
    return replace(graph.with_direction(directed), notes=(note,))


def load_graph(source: Any, directed: bool | None = None) -> Graph:
    """The graph of a path, or of anything that `as_graph` takes."""
    if isinstance(source, str | os.PathLike):
        return read_graph(source, directed=directed)
    return as_graph(source, directed)
