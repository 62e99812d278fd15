"""Roots in one variable, without the time that importing SciPy takes."""

from collections.abc import Callable

import numpy as np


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
