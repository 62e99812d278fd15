"""Adjusting a model so that its samples have a given size."""

from collections.abc import Callable

import numpy as np

from krongraph.model import KroneckerModel


def solve_increasing(
    function: Callable[[float], float],
    low: float,
    high: float,
    start: float,
    slope: float,
    tolerance: float = 1e-6,
) -> float:
    """The root of an increasing function, to `tolerance` in its value, or the end nearest to one.

    Secant steps from `start`, the first by the guessed `slope`, kept within a bracket.
    """
    here, miss, bracket = start, function(start), [-np.inf, np.inf]
    for _ in range(60):
        if abs(miss) < tolerance:
            break
        bracket[int(miss > 0)] = here
        there = min(max(here - miss / slope, low), high)
        if there != here and not bracket[0] < there < bracket[1]:
            there = (max(bracket[0], low) + min(bracket[1], high)) / 2
        if abs(there - here) < 1e-12:
            break
        next_miss = function(there)
        slope = max((next_miss - miss) / (there - here), slope / 10)
        here, miss = there, next_miss
    return here


def match_edges(model: KroneckerModel, n_edges: float, highest: float = 1.0) -> KroneckerModel:
    """Scale the initiator, no entry beyond `highest`, so that `n_edges` edges are expected.

    >>> round(match_edges(KroneckerModel("0.9 0.6; 0.5 0.2", 10), 5000).expected_edges())
    5000
    """

    def scaled(log_factor: float) -> KroneckerModel:
        return model.replace(initiator=np.minimum(model.initiators * np.exp(log_factor), highest))

    def miss(log_factor: float) -> float:
        return float(np.log(max(scaled(log_factor).expected_edges(), 1e-300) / n_edges))

    return scaled(solve_increasing(miss, -30, 30, 0.0, model.levels))
