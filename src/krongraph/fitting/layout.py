"""How many levels there are, and how many of the positions hold a vertex."""

from math import comb
from typing import NamedTuple

import numpy as np

from krongraph.algebra.expectations import expected_listed
from krongraph.algebra.kronecker import levels_needed
from krongraph.algebra.roots import solve_increasing
from krongraph.fitting.request import Request
from krongraph.fitting.survey import Survey

MOST_UNLISTED = 2.5
"""All vertices for each listed one. A tail heavier than the model's calls for no end of them."""
_NEARLY_FULL = 0.045
"""Vertices over a power of m by this share, or under it by a third of that, just fill it."""


class Layout(NamedTuple):
    """The shape of a model, but for its entries."""

    size: int
    levels: int
    n_vertices: int
    """Those of the graph, and any isolated ones that it is taken to omit."""
    rule: str

    @property
    def share(self) -> float:
        """The share of the positions that hold a vertex."""
        return float(self.n_vertices / self.size**self.levels)


def choose_layout(survey: Survey, request: Request) -> Layout:
    """From the moments where they can be trusted or are asked for, and else from the degrees."""
    graph, size = survey.graph, request.size
    n, levels = graph.n_vertices, request.levels or levels_needed(graph.n_vertices, size)
    if request.vertices == "padded":
        return Layout(size, levels, size**levels, "uniform")
    if request.vertices == "censored":
        by_moments = request.method == "moments" or (request.method == "auto" and survey.consistent)
        return Layout(size, levels, n, request.censoring or ("uniform" if by_moments else "free"))
    if survey.moments is not None and (survey.consistent or request.method == "moments"):
        solution = survey.moments.solution
        levels = solution.equations.levels
        return Layout(size, levels, max(n, round(solution.share * size**levels)), "uniform")
    if graph.n_isolated:
        return Layout(size, levels, n, "uniform")
    linked = survey.skeleton.order[np.flatnonzero(np.diff(survey.skeleton.starts))]
    return holding(_vertices_behind(graph.degrees[linked]) if len(linked) else n, survey, request)


def is_guessed(survey: Survey, request: Request) -> bool:
    """Whether the layout rests on a guess at the isolated vertices, for the fit to revise."""
    return request.vertices == "auto" and not survey.consistent and not survey.graph.n_isolated


def holding(total: float, survey: Survey, request: Request) -> Layout:
    """The smallest layout for about `total` vertices, and no fewer than the graph's."""
    size, n = request.size, survey.graph.n_vertices
    levels = request.levels or levels_needed(max(n, round(total * (1 - _NEARLY_FULL))), size)
    full = total > (1 - _NEARLY_FULL / 3) * size**levels
    return Layout(size, levels, size**levels if full else max(n, round(total)), "uniform")


def listed_misses(initiators: np.ndarray, layout: Layout, survey: Survey) -> np.ndarray:
    """The logarithm of the expected over the observed number of vertices with an edge."""
    kind = survey.graph.directed, survey.loops
    return np.log(expected_listed(initiators, layout.levels, layout.share, *kind) / survey.n_listed)


def vertices_wanted(initiator: np.ndarray, layout: Layout, survey: Survey) -> float:
    """The vertices, sharing the same edges, of which as many have an edge as in the graph."""

    def miss(growth: float) -> float:
        grown = layout._replace(n_vertices=round(layout.n_vertices * np.exp(growth)))
        return float(listed_misses(initiator * np.exp(-2 * growth / layout.levels), grown, survey))

    fewest = np.log(survey.graph.n_vertices / layout.n_vertices)
    growth = solve_increasing(miss, fewest, fewest + np.log(MOST_UNLISTED), 0.0, 0.6, 1e-3)
    return float(layout.n_vertices * np.exp(growth))


def _vertices_behind(degrees: np.ndarray) -> float:
    """A first guess at all vertices, from the degrees of those that have an edge.

    Under a 2 x 2 initiator a degree d is Poisson, with a mean proportional to ratio^k for binomial
    k. Given that d is not zero, the means of d and of d log d fix the scale and the ratio.
    """
    levels = levels_needed(len(degrees), 2) + 1
    chances = np.array([comb(levels, k) for k in range(levels + 1)]) / 2**levels
    ratios = np.linspace(0.2, 1, 81)[:, None]
    rates = degrees.mean() * ratios ** np.arange(levels + 1) / ((1 + ratios) / 2) ** levels
    listed = np.ones(len(ratios))
    for _ in range(25):
        listed = np.maximum(-np.expm1(-rates * listed[:, None]) @ chances, 1 / MOST_UNLISTED)
    rates = rates * listed[:, None]
    # E[d log d] = rate E[log(d + 1)], and the second factor is within 0.01 of this.
    expected = rates * np.log(rates + 0.5 + 0.5 * np.exp(-rates * 0.6)) @ chances / listed
    best = np.abs(expected - (degrees * np.log(degrees)).mean()).argmin()
    return float(len(degrees) / listed[best])
