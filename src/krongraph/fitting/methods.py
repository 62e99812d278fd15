"""The methods moments, likelihood and auto, each from a survey to a result."""

from dataclasses import replace
from typing import Any

import numpy as np

from krongraph.algebra.classes import degree_classes
from krongraph.algebra.kronecker import canonical_order, relabel_positions
from krongraph.calibration import match_edges
from krongraph.fitting.layout import Layout, choose_layout
from krongraph.fitting.likelihood.chain import Chain
from krongraph.fitting.likelihood.em import settle
from krongraph.fitting.likelihood.stages import maximise_likelihood
from krongraph.fitting.likelihood.start import start_chain
from krongraph.fitting.moments.uncertainty import uncertainty_of
from krongraph.fitting.parameters import HIGHEST, LOWEST
from krongraph.fitting.request import Request
from krongraph.fitting.result import FitResult, MotifTest
from krongraph.fitting.survey import Survey, survey_of
from krongraph.graph import Graph
from krongraph.initiator import format_initiator
from krongraph.model import KroneckerModel


def fit_graph(graph: Graph, request: Request) -> FitResult:
    """Fit by any method but denoise."""
    survey = survey_of(graph, request)
    layout = choose_layout(survey, request)
    trusted = survey.consistent and layout.rule == "uniform"
    if request.method == "moments" or (request.method == "auto" and trusted):
        result = _by_moments(survey, layout, request)
    else:
        result = _by_likelihood(survey, layout, request)
    test = None
    if (moments := survey.moments) is not None:
        test = MotifTest(moments.chi_square, moments.degrees_of_freedom, not moments.consistent)
    return replace(result, motif_test=test, notes=(*survey.notes, *result.notes))


def _by_moments(survey: Survey, layout: Layout, request: Request) -> FitResult:
    assert survey.moments is not None
    solution = survey.moments.solution
    stderr, rival, unidentified = uncertainty_of(solution)
    model = _model(survey, layout, solution.initiator)
    model = match_edges(model, survey.n_edges, HIGHEST)
    notes = []
    if request.method == "auto":
        notes.append("Chose moments: the motif counts agree with the model, and they cannot stick.")
    if request.init is not None:
        notes.append("The starting initiator is not needed; --method likelihood would use it.")
    if not survey.consistent:
        notes.append("No initiator gives these motif counts, so the estimate is a compromise.")
    if rival is not None:
        order = canonical_order(rival)
        notes.append(
            f"A rival initiator fits about as well: {format_initiator(rival[order][:, order])}. "
            "The standard errors allow for it."
        )
    if unidentified:
        notes.append(
            f"The motif counts leave {unidentified} of the {solution.equations.parameters.count} "
            "combinations of entries unidentified; see the standard errors."
        )
    figures: dict[str, Any] = {"converged": bool(solution.optima.settled[0])}
    if request.method == "auto":
        initiator = np.clip(model.initiator, LOWEST, HIGHEST)
        chain = start_chain(survey, layout, initiator, request, free=True)
        trace, _ = settle(chain, initiator, request.effort, request.progress)
        figures |= {"positions": chain.graph_positions(), "trace": trace}
    return finish(survey.graph, model, "moments", stderr, request, notes=tuple(notes), **figures)


def _by_likelihood(survey: Survey, layout: Layout, request: Request) -> FitResult:
    constrained = request.method == "auto"
    run, chain, layout = maximise_likelihood(survey, layout, request)
    model, notes = _model(survey, layout, run.initiator, chain), []
    if constrained:
        model = match_edges(model, survey.n_edges, HIGHEST)
        why = "the motif counts rule out a true Kronecker graph"
        if survey.moments is None or survey.consistent:
            why = "moments do not cover this " + ("rule" if survey.consistent else "size")
        notes.append(
            f"Chose likelihood: {why}. The fit is held to the graph's number of edges"
            f", which costs {run.constraint_cost:,.0f} of log-likelihood at these positions."
        )
    elif survey.consistent:
        notes.append("The chain can stick on a true Kronecker graph; --method auto would not.")
    if not run.converged:
        notes.append("The fit was still moving when it stopped; raise --effort.")
    return finish(
        survey.graph,
        model,
        "likelihood",
        run.stderr,
        request,
        positions=chain.graph_positions(),
        converged=run.converged,
        trace=run.trace,
        notes=tuple(notes),
        details={"constraint_cost": run.constraint_cost} if constrained else {},
    )


def _model(
    survey: Survey, layout: Layout, initiator: np.ndarray, chain: Chain | None = None
) -> KroneckerModel:
    occupancy, rule = None, "uniform" if layout.share == 1 else layout.rule
    if chain is not None and rule in ("matched", "free"):
        classes = degree_classes(layout.size, layout.levels)
        held = classes.of_positions()[chain.placement().occupied]
        occupancy = np.bincount(held, minlength=len(classes.sizes)).tolist()
    return KroneckerModel(
        initiator,
        layout.levels,
        directed=survey.graph.directed,
        loops=survey.loops,
        n_vertices=layout.n_vertices,
        censoring=rule,
        occupancy=occupancy,
    )


def finish(
    graph: Graph,
    model: KroneckerModel,
    method: str,
    stderr: np.ndarray,
    request: Request,
    positions: np.ndarray | None = None,
    **figures: Any,
) -> FitResult:
    """Put the indices in canonical order, and give the exact likelihood if there are positions."""
    order, occupancy = canonical_order(model.initiator), model.occupancy
    if occupancy is not None:
        counts = degree_classes(model.size, model.levels).counts[:, order]
        occupancy = tuple(np.array(occupancy)[np.lexsort(counts.T[::-1])].tolist())
    model = model.replace(initiator=model.initiator[order][:, order], occupancy=occupancy)
    vertices = "censored" if model.censored or request.vertices == "censored" else "padded"
    if positions is not None:
        positions = relabel_positions(positions, order, model.levels)
        figures["log_likelihood"] = model.log_likelihood(graph, positions, vertices)
    stderr = stderr[order][:, order]
    return FitResult(model, graph, method, vertices, stderr, positions=positions, **figures)
