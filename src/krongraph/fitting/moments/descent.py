"""Bounded least squares from many starts at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_NUDGE = 1e-6
_LONGEST_STEP = 0.3


class Optima(NamedTuple):
    """Where each start ended."""

    points: np.ndarray
    costs: np.ndarray
    slopes: np.ndarray
    """(starts, parameters, residuals)."""
    settled: np.ndarray


def descend(
    function: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    starts: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    steps: int,
    tolerance: float = 1e-3,
) -> Optima:
    """Minimise |function(x) - target|^2 by Levenberg-Marquardt steps, for a batch of starts.

    The problems are tiny, so one call of `function` for all of them costs little more than one
    for each would. A start has settled when a step promises less than `tolerance` of its cost + 1.
    """
    low, high = bounds
    count, width = starts.shape
    identity, nudges = np.eye(width), _NUDGE * np.eye(width + 1, width, -1)
    targets = np.broadcast_to(targets, (count, targets.shape[-1]))

    def linearise(points: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = function((points[:, None] + nudges).reshape(-1, width))
        values = values.reshape(len(points), width + 1, -1)
        return values[:, 0] - targets[rows], (values[:, 1:] - values[:, :1]) / _NUDGE

    points, rows = np.clip(starts, low, high), np.arange(count)
    misses, slopes = linearise(points, rows)
    costs, damping = (misses**2).sum(axis=1), np.full(count, 1e-3)
    for _ in range(steps):
        here, jacobian = points[rows], slopes[rows]
        downhill = -jacobian @ misses[rows, :, None]
        held = np.where(downhill[..., 0] > 0, here >= high, here <= low)[..., None]
        jacobian, downhill = jacobian * ~held, downhill * ~held
        curvature = jacobian @ jacobian.mT
        ridge = 1e-9 + 1e-14 * np.einsum("bii->b", curvature) + damping[rows] * (1 + costs[rows])
        step = np.linalg.solve(curvature + ridge[:, None, None] * identity, downhill)[..., 0]
        promising = (step * downhill[..., 0]).sum(axis=1) > tolerance * (1 + costs[rows]) / 10
        step *= _LONGEST_STEP / np.abs(step).max(axis=1, keepdims=True, initial=_LONGEST_STEP)
        rows, trials = rows[promising], np.clip(here + step, low, high)[promising]
        if not len(rows):
            break
        new_misses, new_slopes = linearise(trials, rows)
        new_costs = (new_misses**2).sum(axis=1)
        better = new_costs < costs[rows]
        damping[rows] = np.where(better, damping[rows] / 3, np.maximum(damping[rows] * 8, 1.0))
        moved = rows[better]
        points[moved], costs[moved] = trials[better], new_costs[better]
        misses[moved], slopes[moved] = new_misses[better], new_slopes[better]
    return Optima(points, costs, slopes, ~np.isin(np.arange(count), rows))
