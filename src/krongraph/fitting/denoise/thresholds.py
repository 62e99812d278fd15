"""The two ways of setting aside, as d, the entries that a permutation has spoilt."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from krongraph.fitting.denoise.residual import Residual
from krongraph.runtime.memory import require_memory


class Outliers(NamedTuple):
    """All that a round needs to know of d."""

    sums: np.ndarray
    """Theta' d."""
    gain: float
    """By how much d lowers the objective, at the Y for which it was chosen."""


class SoftThreshold:
    """d = soft-threshold(S - Theta Y, gamma / 2): the convex relaxation."""

    def __init__(self, residual: Residual, gamma: float) -> None:
        self._residual, self._gamma = residual, gamma

    def __call__(self, cell: np.ndarray, tick: Callable[[], None]) -> Outliers:
        residual, cutoff = self._residual, self._gamma / 2
        sums, squares, magnitude = np.zeros_like(cell), 0.0, 0.0
        for tile in residual.tiles(cell, lambda: cutoff, tick):
            excess = tile.values - np.clip(tile.values, -cutoff, cutoff)
            weighted = excess * residual.weights[tile.rows, None]
            sums += residual.project_tile(tile, weighted)
            squares += float(np.vdot(weighted, excess))
            magnitude += np.abs(weighted).sum()
        # The authors' stopping rule weighs the l1 norm by gamma / sqrt(N).
        penalty = self._gamma * magnitude / np.sqrt(len(residual.weights))
        return Outliers(sums, squares + 2 * cutoff * magnitude - penalty)


class HardThreshold:
    """d = H((1 - step) d + step (S - Theta Y)), where H keeps the `count` largest entries."""

    def __init__(self, residual: Residual, count: int, step: float) -> None:
        self._residual, self._step = residual, step
        self._n_positions = len(residual.weights)
        self._count = min(count, self._n_positions**2)
        stored = min(self._count, residual.n_entries)
        require_memory(100.0 * stored, f"keeping {stored:,} entries", "lower the sparsity")
        self._keys, self._values = np.empty(0, np.int64), np.empty(0)
        """d, with entry (x, y) under the key x N + y."""

    def __call__(self, cell: np.ndarray, tick: Callable[[], None]) -> Outliers:
        residual, step = self._residual, self._step
        if self._count == 0:
            return Outliers(np.zeros_like(cell), 0.0)
        if step == 1:
            keys, values = self._largest_residuals(cell, self._count, tick)
        else:
            keys, values = self._largest_residuals(cell, 2 * self._count, tick)
            fresh = ~np.isin(keys, self._keys)
            current = residual.at(cell, *np.divmod(self._keys, self._n_positions))
            carried = (1 - step) * self._values + step * current
            keys, values = self._largest(
                np.append(self._keys, keys[fresh]),
                np.append(carried, step * values[fresh]),
                self._count,
            )
        self._keys, self._values = keys, values
        rows, columns = np.divmod(keys, self._n_positions)
        weighted = values * self._shares(keys, self._count)
        gain = weighted @ (2 * residual.at(cell, rows, columns) - values)
        return Outliers(residual.project_entries(rows, columns, weighted), float(gain))

    def _largest_residuals(
        self, cell: np.ndarray, count: int, tick: Callable[[], None]
    ) -> tuple[np.ndarray, np.ndarray]:
        keys, values = [np.empty(0, np.int64)], [np.empty(0)]
        cutoff, waiting = 0.0, 0.0
        for tile in self._residual.tiles(cell, lambda: cutoff, tick):  # noqa: B023
            found = np.flatnonzero(np.abs(tile.values) > cutoff)
            i, j = np.divmod(found, len(tile.columns))
            keys.append(tile.rows[i] * self._n_positions + tile.columns[j])
            values.append(tile.values.ravel()[found])
            waiting += self._residual.weights[tile.rows][i].sum()
            if waiting >= count:
                best = self._largest(np.concatenate(keys), np.concatenate(values), count)
                keys, values, cutoff, waiting = [best[0]], [best[1]], abs(best[1][-1]), 0.0
        return self._largest(np.concatenate(keys), np.concatenate(values), count)

    def _largest(
        self, keys: np.ndarray, values: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """In descending order, the largest entries that stand for `count` of the whole matrix."""
        if len(keys) > count:
            best = np.argpartition(-np.abs(values), count)[:count]
            keys, values = keys[best], values[best]
        order = np.argsort(-np.abs(values))
        order = order[self._shares(keys[order], count) > 0]
        return keys[order], values[order]

    def _shares(self, keys: np.ndarray, count: int) -> np.ndarray:
        """How many entries each stands for, until `count` are accounted for."""
        weights = self._residual.weights[keys // self._n_positions]
        return np.diff(np.minimum(np.cumsum(weights), count), prepend=0)
