"""The likelihood fit from start to end: a warm start, revisions of the layout, and EM."""

from dataclasses import replace

import numpy as np

from krongraph.fitting.layout import (
    MOST_UNLISTED,
    Layout,
    holding,
    is_guessed,
    listed_misses,
    vertices_wanted,
)
from krongraph.fitting.likelihood.chain import Chain
from krongraph.fitting.likelihood.em import Run, anneal, run_em, settle
from krongraph.fitting.likelihood.mstep import Constraints
from krongraph.fitting.likelihood.start import plain_initiator, resized_chain, start_chain
from krongraph.fitting.request import Request
from krongraph.fitting.survey import Survey

_PILOT = 0.3
"""The effort of a run that only serves to revise the layout."""
_THOROUGH = 1.3
"""Where the likelihood itself is the aim, its last slow gains are worth a longer run."""
_REVISIONS = 5
_NEAR = 0.08
"""A relative change in the vertices that needs no new chain, only a rescaling at the end."""
_LISTED_SLACK = 0.025


def maximise_likelihood(
    survey: Survey, layout: Layout, request: Request
) -> tuple[Run, Chain, Layout]:
    """Run EM; under the method auto, among the models whose samples have the graph's size."""
    constrained, progress = request.method == "auto", request.progress
    effort = request.effort * (1 if constrained else _THOROUGH)
    if layout.rule == "free" and layout.share < 1:
        # A padded fit, rescored, is a censored one: the free rule starts there, to do no worse.
        padded = Layout(layout.size, layout.levels, layout.size**layout.levels, "uniform")
        uncensored = replace(request, vertices="padded", censoring=None)
        run, chain, _ = maximise_likelihood(survey, padded, uncensored)
        taken = chain.graph_positions()[survey.skeleton.order]
        chain = Chain(
            survey.skeleton, *layout[:2], taken, survey.loops, True, request.rng, request.workers
        )
        floor, effort = chain.likelihood(run.initiator).value, 0.75 * request.effort
        run = run_em(chain, run.initiator, effort, constrained, None, progress, floor=floor)
        return run, chain, layout
    chain, initiator = _warm_chain(survey, layout, request, request.init)
    if layout.rule in ("lowest", "inverse", "matched") and not chain.padded:
        # These rules depend on the initiator, so they are applied again at a first estimate.
        pilot = run_em(chain, initiator, effort / 2, constrained, None, progress)
        chain, initiator = _warm_chain(survey, layout, request, pilot.initiator)
    if not is_guessed(survey, request):
        return run_em(chain, initiator, effort, constrained, None, progress), chain, layout

    # How many isolated vertices the graph omits depends on the skew that the fit finds.
    share, revisions, earlier, wanted = _PILOT, 0, None, layout
    while True:
        listed = _enough_listed(layout, wanted, survey) if constrained else None
        run = run_em(chain, initiator, share * effort, constrained, listed, progress, earlier)
        initiator = run.initiator
        wanted = holding(vertices_wanted(initiator, layout, survey), survey, request)
        if revisions < _REVISIONS and abs(np.log(wanted.n_vertices / layout.n_vertices)) > _NEAR:
            if wanted.levels == layout.levels:
                chain = resized_chain(chain, wanted, initiator, request)
            else:
                chain, initiator = _warm_chain(survey, wanted, request, None)
            layout, earlier, revisions = wanted, None, revisions + 1
        elif share == _PILOT:
            share, earlier = 1, run
        else:
            fitting = min(wanted.n_vertices, layout.size**layout.levels)
            return run, chain, layout._replace(n_vertices=fitting) if constrained else layout


def _warm_chain(
    survey: Survey, layout: Layout, request: Request, initiator: np.ndarray | None
) -> tuple[Chain, np.ndarray]:
    """A chain whose positions have felt the starting initiator, which EM would else forget."""
    if initiator is None and survey.moments is not None and survey.consistent:
        initiator = survey.moments.solution.initiator
    informed = initiator is not None
    if initiator is None:
        initiator = plain_initiator(layout, survey.graph.adjacency.nnz)
    initiator = np.clip(initiator, 0.01, 0.999)
    free = layout.rule == "uniform" and survey.consistent
    chain = start_chain(survey, layout, initiator, request, free)
    if survey.consistent and request.init is None:
        anneal(chain, initiator, request.effort, request.progress)
    if informed:
        settle(chain, initiator, request.effort / 2, request.progress)
    else:
        for _ in range(2):
            chain.step(initiator)
    return chain, initiator


def _enough_listed(layout: Layout, wanted: Layout, survey: Survey) -> Constraints | None:
    """Where the vertices are near their limit: that enough of them can still have an edge."""
    room = min(layout.size**layout.levels, round(MOST_UNLISTED * survey.graph.n_vertices))
    if wanted.n_vertices < (1 - _NEAR) * room:
        return None
    most = layout._replace(n_vertices=max(room, layout.n_vertices))
    thinning = (layout.n_vertices / most.n_vertices) ** (2 / layout.levels)

    def misses(initiators: np.ndarray) -> np.ndarray:
        return np.minimum(listed_misses(initiators * thinning, most, survey) + _LISTED_SLACK, 0)[
            :, None
        ]

    return misses
