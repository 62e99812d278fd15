"""The moment equations for one number of levels, and their solutions."""

from typing import NamedTuple

import numpy as np

from krongraph.algebra.expectations import expected_listed
from krongraph.fitting.moments.descent import Optima, descend
from krongraph.fitting.moments.expected import covariance_of, means_of
from krongraph.fitting.moments.motifs import Motif
from krongraph.fitting.parameters import HIGHEST, LOWEST, Parameters


class Counts(NamedTuple):
    """What was observed."""

    motifs: tuple[Motif, ...]
    values: np.ndarray
    """The count of each motif and then, if it is to be matched, of vertices with an edge."""


class Equations:
    """Expected counts as a function of the free entries, and of the kept share if that is None.

    A point lists the entries and then the logarithm of the share.
    """

    def __init__(self, counts: Counts, size: int, levels: int, share: float | None) -> None:
        self.counts, self.size, self.levels, self.share = counts, size, levels, share
        self.directed = counts.motifs[0].directed
        self.parameters = Parameters(size, self.directed)
        self._means = means_of(counts.motifs, size)
        entries, free = self.parameters.count, share is None
        self._bounds = (
            np.array([LOWEST] * entries + [-4 * np.log(size)] * free),
            np.array([HIGHEST] * entries + [0.0] * free),
        )
        self.degrees_of_freedom = len(counts.values) - entries - free

    def shares(self, points: np.ndarray) -> np.ndarray:
        """The share of the positions that hold a vertex."""
        return np.exp(points[:, -1]) if self.share is None else np.full(len(points), self.share)

    def points(self, initiators: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The points of initiators, each scaled to give about the observed number of edges."""
        shares = shares if self.share is None else self.shares(shares)
        total = (self.counts.values[0] / shares**2) ** (1 / self.levels)
        entries = self.parameters.pack(initiators) * (total / initiators.sum(axis=(1, 2)))[:, None]
        return np.column_stack([entries, np.log(shares)])[:, : len(self._bounds[0])]

    def means(self, points: np.ndarray) -> np.ndarray:
        """The expected counts at a batch of points."""
        initiators, shares = self.parameters.unpack(points), self.shares(points)
        means = np.maximum(self._means(initiators, self.levels, shares), 0)
        if len(self.counts.values) == len(self.counts.motifs):
            return means
        listed = expected_listed(initiators, self.levels, shares, self.directed, False)
        return np.column_stack([means, listed])

    def rough_weights(self) -> np.ndarray:
        """Weights for the logarithms of the counts that need no model, and pin the graph's size."""
        slack = np.full(len(self.counts.values), 0.1)
        slack[len(self.counts.motifs) :] = 0.005
        weights = 1 / np.sqrt(slack**2 + 2 / (self.counts.values + 2))
        weights[0] = 500
        return np.diag(weights)

    def whitening(self, point: np.ndarray) -> np.ndarray:
        """The matrix that makes the counts' deviations at `point` independent and standard."""
        initiator, share = self.parameters.unpack(point), self.shares(point[None])[0]
        full = covariance_of(self.counts.motifs, self.size)(initiator, self.levels, share)
        if self.share is not None and self.share < 1:
            full = full - np.outer(full[-1], full[-1]) / full[-1, -1]
        kept = len(self.counts.values)
        # One copy more or less of a rare motif is no surprise, whatever its mean.
        covariance = full[:kept, :kept] + 9 * np.eye(kept)
        spread = np.sqrt(np.abs(np.diag(covariance)))
        variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
        # The formula omits copies that meet by chance, which matters where counts nearly coincide.
        meeting = ((initiator**2).sum() * self.size / initiator.sum() ** 2) ** self.levels
        slack = 1e-10 + min(3 * meeting**2, 0.01)
        return axes / spread[:, None] / np.sqrt(np.abs(variances) + slack)

    def solve_logs(self, starts: np.ndarray, weights: np.ndarray, steps: int) -> Optima:
        """Match the logarithms of the counts, which guide well from far away."""

        def function(points: np.ndarray) -> np.ndarray:
            return np.log(self.means(points) + 2) @ weights

        target = np.log(self.counts.values + 2) @ weights
        return descend(function, target, starts, self._bounds, steps, 0.02)

    def solve(
        self, starts: np.ndarray, whitening: np.ndarray, targets: np.ndarray, steps: int
    ) -> Optima:
        """Generalised least squares, for whitened `targets`."""
        return descend(lambda x: self.means(x) @ whitening, targets, starts, self._bounds, steps)

    def solve_plain(self, starts: np.ndarray, whitening: np.ndarray, flat: bool) -> Optima:
        """The same, among initiators with equal entries, or else equal row and column sums."""

        def differences(points: np.ndarray) -> np.ndarray:
            sums = [self.parameters.unpack(points).sum(axis=axis) for axis in (1, 2)]
            parts = [points[:, : self.parameters.count]] if flat else sums
            return 1e4 * np.hstack([np.diff(part) for part in parts])

        def function(points: np.ndarray) -> np.ndarray:
            return np.hstack([self.means(points) @ whitening, differences(points)])

        target = np.append(self.counts.values @ whitening, 0 * differences(starts[:1]))
        optima = descend(function, target, starts, self._bounds, 20)
        return optima._replace(slopes=optima.slopes[..., : len(whitening)])
