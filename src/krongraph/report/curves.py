"""The curves of a report: what each shows, and its mean and range over some graphs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from krongraph.report.grading import stacked
from krongraph.report.statistics import Statistics

_MOST_POINTS = 120


class Curve(NamedTuple):
    """The mean, least and greatest value at each x."""

    x: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Chart(NamedTuple):
    """One plot. Each scale is "log" or "linear"."""

    key: str
    title: str
    x_label: str
    y_label: str
    curve: Callable[[Sequence[Statistics]], Curve]
    caption: str
    x_scale: str = "log"
    y_scale: str = "log"
    joined: bool = True
    floor: float = 0.0
    """Means up to this are left off a logarithmic axis."""


def charts_for(directed: bool) -> list[Chart]:
    """The plots of a report on a directed or undirected graph."""
    if directed:
        return [_degree_chart("out-degree", _out), _degree_chart("in-degree", _in), *_OTHERS]
    return [_degree_chart("degree", _out), *_OTHERS]


def _degree_chart(word: str, curve: Callable[[Sequence[Statistics]], Curve]) -> Chart:
    key, label = word.replace("-", "_") + "s", word.capitalize()
    caption = f"How many vertices have at least each {word}. The hubs are at the right."
    return Chart(key, f"{label}s", label, "Vertices at or above", curve, caption, floor=0.3)


def _thinned(table: np.ndarray) -> Curve:
    """Columns numbered from 1, of which many are cut down to a geometric series."""
    x = np.arange(1, table.shape[1] + 1)
    if len(x) > _MOST_POINTS:
        x = np.unique(np.geomspace(1, len(x), _MOST_POINTS).round().astype(int))
    table = table[:, x - 1]
    return Curve(x, table.mean(axis=0), table.min(axis=0), table.max(axis=0))


def _out(graphs: Sequence[Statistics]) -> Curve:
    return _thinned(stacked([graph.out_degrees for graph in graphs]))


def _in(graphs: Sequence[Statistics]) -> Curve:
    return _thinned(stacked([graph.in_degrees for graph in graphs]))


def _hops(graphs: Sequence[Statistics]) -> Curve:
    return _thinned(np.maximum.accumulate(stacked([each.pairs_within for each in graphs]), axis=1))


def _singular_values(graphs: Sequence[Statistics]) -> Curve:
    return _thinned(stacked([graph.singular_values for graph in graphs]))


def _clustering(graphs: Sequence[Statistics]) -> Curve:
    table = stacked([graph.clustering_by_degree for graph in graphs], np.nan)
    bins = np.flatnonzero(np.isfinite(table).any(axis=0))
    mean, low, high = (
        reduce(table[:, bins], axis=0) for reduce in (np.nanmean, np.nanmin, np.nanmax)
    )
    return Curve(3 * 2**bins - 0.5, mean, low, high)


def _triangles(graphs: Sequence[Statistics]) -> Curve:
    # The added 0 gives a graph without triangles a point to show.
    curve = _thinned(stacked([[0], *(graph.triangle_participation for graph in graphs)])[1:])
    return curve._replace(x=2 ** (curve.x - 1))


def _components(graphs: Sequence[Statistics]) -> Curve:
    counts = graphs[0].component_counts
    return Curve(graphs[0].component_sizes, counts, counts, counts)


_OTHERS = (
    Chart(
        "clustering",
        "Clustering by degree",
        "Degree",
        "Mean clustering",
        _clustering,
        "The share of a vertex's pairs of neighbours that are joined, in bins of doubling degree.",
    ),
    Chart(
        "triangles",
        "Triangles",
        "Triangles at a vertex",
        "Vertices at or above",
        _triangles,
        "How many vertices take part in at least each number of triangles.",
        floor=0.3,
    ),
    Chart(
        "hops",
        "Hop plot",
        "Hops",
        "Pairs within this many hops",
        _hops,
        "How fast neighbourhoods grow. The effective diameter takes in 90% of the connected pairs.",
        x_scale="linear",
    ),
    Chart(
        "singular_values",
        "Top singular values",
        "Rank",
        "Singular value",
        _singular_values,
        "Of the adjacency matrix. Hubs and dense communities raise them.",
        x_scale="linear",
        y_scale="linear",
    ),
    Chart(
        "components",
        "Component sizes",
        "Vertices in the component",
        "Components",
        _components,
        "Connected components, whatever the direction of edges, in one sample of each model.",
        joined=False,
    ),
)
