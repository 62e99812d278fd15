"""Stochastic EM: draw positions given the initiator, then maximise given the positions."""

from typing import NamedTuple

import numpy as np

from krongraph.fitting.likelihood.chain import Chain
from krongraph.fitting.likelihood.mstep import Constraints, Surrogate, maximise
from krongraph.fitting.parameters import HIGHEST, LOWEST, Parameters
from krongraph.runtime.progress import Progress, silent

_WINDOW = 8
"""Rounds. The convergence test compares the last window with the one before."""
_GAIN = 0.012
"""The rise in log-likelihood for each edge, from window to window, that counts as none."""
_DRIFT = 0.004
"""Likewise for the change in any entry."""
_MAX_WINDOWS = 50
_MOMENTUM = 0.5
_ANNEALING_ROUNDS = 200


class Run(NamedTuple):
    """The outcome of EM. The chain itself holds the positions."""

    initiator: np.ndarray
    stderr: np.ndarray
    trace: np.ndarray
    converged: bool
    estimates: list[np.ndarray]
    """The maximum of each round."""


def run_em(
    chain: Chain,
    initiator: np.ndarray,
    effort: float = 1.0,
    match_edges: bool = False,
    constraints: Constraints | None = None,
    progress: Progress = silent,
    earlier: Run | None = None,
    floor: float = -np.inf,
) -> Run:
    """Alternate until neither the likelihood nor the initiator has a trend.

    The rounds of an `earlier` run on the same chain count towards that test. A run that has not
    clearly passed the log-likelihood `floor` goes on for a while.
    """
    parameters, window = Parameters(chain.size, chain.skeleton.directed), _window(effort)
    gain = _GAIN * len(chain.edges[0]) / effort
    trace = [] if earlier is None else earlier.trace.tolist()[:-1]
    estimates = [] if earlier is None else earlier.estimates[:-1]
    while True:
        likelihood = chain.likelihood(initiator)
        surrogate = Surrogate(initiator, likelihood, parameters)
        active = _with_edge_count(chain, initiator, constraints) if match_edges else constraints
        trace.append(likelihood.value)
        estimates.append(maximise(surrogate, parameters, active))
        # Entries may drift for ever along a ridge, so a long level stretch is enough without them.
        converged = _level(trace, 3 * window, gain) or (
            _level(trace, window, gain) and _level(estimates, window, _DRIFT / effort)
        )
        behind = trace[-1] < floor + _GAIN * len(chain.edges[0]) / 2 and len(trace) < 20 * window
        if (converged and not behind) or len(trace) >= _MAX_WINDOWS * window:
            break
        progress("Fitting by likelihood", len(trace), None)
        initiator = estimates[-1]
        if len(estimates) > 2:
            # The positions lag behind the initiator, so it pays to lead them on.
            lead = np.clip(initiator / estimates[-2], 0.9, 1.1) ** _MOMENTUM
            initiator = np.clip(initiator * lead, LOWEST, HIGHEST)
        chain.redraw_multiplicities(likelihood.edge_probabilities)
        chain.sweep(initiator)

    estimate = np.mean(estimates[-window // 2 :], axis=0)
    # By Louis's identity the unknown positions add to the variance given them. The spread of
    # the recent estimates measures that part, and any trend that is left.
    recent = np.array(estimates[-2 * window :])
    wander = 2 * recent.var(axis=0) + (2 * (estimate - recent[:window].mean(axis=0))) ** 2
    stderr = np.sqrt(surrogate.variances(estimate) + wander)
    return Run(estimate, stderr, np.array(trace), converged, estimates)


def constraint_cost(chain: Chain, initiator: np.ndarray) -> float:
    """The log-likelihood that a free initiator would gain over this one, at the same positions."""
    likelihood = chain.likelihood(initiator)
    parameters = Parameters(chain.size, chain.skeleton.directed)
    free = maximise(Surrogate(initiator, likelihood, parameters), parameters)
    return max(0.0, chain.likelihood(free).value - likelihood.value)


def anneal(chain: Chain, initiator: np.ndarray, effort: float, progress: Progress) -> None:
    """Lead the chain to a trusted initiator from a blend of it with its part of rank one.

    Digits that the edges constrain strongly would freeze at once into many small domains, each
    with its own order of the levels. Brought in slowly, they form fewer and larger ones.
    """
    flat = np.outer(initiator.sum(axis=1), initiator.sum(axis=0)) / initiator.sum()
    strength = np.abs(initiator - flat).sum() / initiator.sum()
    rounds = round(effort * _ANNEALING_ROUNDS * np.clip((strength - 0.15) / 0.15, 0, 1))
    for done, weight in enumerate(np.linspace(0.6, 1, rounds)):
        progress("Annealing", done, rounds)
        chain.step(np.clip(flat + weight * (initiator - flat), LOWEST, HIGHEST))


def settle(
    chain: Chain, initiator: np.ndarray, effort: float = 1.0, progress: Progress = silent
) -> tuple[np.ndarray, bool]:
    """Run the chain with the initiator held. Returns the trace, and whether it levelled off."""
    window = _window(effort)
    trace: list[float] = []
    while len(trace) < _MAX_WINDOWS * window:
        trace.append(chain.step(initiator))
        if _level(trace, window, 2 * _GAIN * len(chain.edges[0]) / effort):
            return np.array(trace), True
        progress("Placing the vertices", len(trace), None)
    return np.array(trace), False


def _window(effort: float) -> int:
    return max(2, round(_WINDOW * effort))


def _level(series: list, window: int, tolerance: float) -> bool:
    """Whether the means of the last two windows differ by no more than `tolerance` and noise."""
    if len(series) <= 2 * window:
        return False
    before, last = np.array(series[-2 * window : -window]), np.array(series[-window:])
    noise = np.diff(series[-2 * window :], axis=0).std(axis=0)
    return bool((np.abs(last.mean(axis=0) - before.mean(axis=0)) <= tolerance + noise).all())


def _with_edge_count(
    chain: Chain, initiator: np.ndarray, others: Constraints | None
) -> Constraints:
    """Add that the expected edges be the observed: exact near `initiator`, as the surrogate is."""
    levels, by_entry = chain.levels, np.maximum(chain.expected_edges(initiator), 0)
    slopes = by_entry / (by_entry.sum() * initiator)
    offset = np.log(by_entry.sum() / levels / len(chain.edges[0]))

    def misses(initiators: np.ndarray) -> np.ndarray:
        edges = offset + levels * np.log((initiators * slopes).sum(axis=(1, 2)))
        return edges[:, None] if others is None else np.column_stack([edges, others(initiators)])

    return misses
