"""Further draws of the positions behind a fit, and edge probabilities under them."""

from collections.abc import Iterator

import numpy as np

from krongraph.algebra.chunks import chunks_of
from krongraph.algebra.classes import class_degrees, degree_classes
from krongraph.errors import KrongraphError
from krongraph.fitting.likelihood.chain import Chain
from krongraph.fitting.likelihood.start import require_chain
from krongraph.fitting.parameters import HIGHEST, LOWEST
from krongraph.fitting.request import MAX_CHAIN_SIZE, Request
from krongraph.fitting.result import FitResult
from krongraph.fitting.skeleton import skeleton_of
from krongraph.model import KroneckerModel
from krongraph.runtime.threads import Workers

DRAWS = 40


def posterior_positions(result: FitResult, draws: int, request: Request) -> Iterator[np.ndarray]:
    """Continue the chain from a fit's positions, with its initiator held."""
    model, graph, rng = result.model, result.graph, request.rng
    size, levels, positions = model.size, model.levels, result.require_positions()
    if size > MAX_CHAIN_SIZE:
        raise KrongraphError(f"positions are drawn for sizes of at most {MAX_CHAIN_SIZE}")
    require_chain(size, levels, graph.n_vertices, graph.n_edges)
    skeleton = skeleton_of(graph if model.loops else graph.without_loops())
    initiator = np.clip(model.initiator, LOWEST, HIGHEST)

    # The vertices that the graph omits lie where a vertex is likely to be isolated.
    spare = np.setdiff1d(np.arange(model.n_positions), positions, assume_unique=True)
    degrees = class_degrees(initiator, levels)[degree_classes(size, levels).of_positions()[spare]]
    degrees *= (1 + graph.directed) * model.n_vertices / model.n_positions
    likeliest = np.argsort(degrees - rng.gumbel(size=len(spare)))
    omitted = spare[likeliest[: max(model.n_vertices - graph.n_vertices, 0)]]
    taken = np.append(positions[skeleton.order], omitted)
    chain = Chain(skeleton, size, levels, taken, model.loops, False, rng, request.workers)
    for draw in range(draws):
        request.progress("Averaging over positions", draw, draws)
        chain.step(initiator)
        yield chain.graph_positions()


def probabilities_at(
    model: KroneckerModel, positions: np.ndarray, pairs: tuple[np.ndarray, ...], workers: Workers
) -> np.ndarray:
    """p for pairs of a graph's rows, which lie at `positions`."""
    chunks = chunks_of(model.size, model.levels)
    found = chunks.tally(model.initiators.copy(), positions, (pairs[0], pairs[1]), 1, workers)[0]
    return found if model.loops else found * (pairs[0] != pairs[1])
