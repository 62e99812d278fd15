"""The series over a set of occupied positions that does not change while the initiator does."""

import numpy as np

from krongraph.algebra.likelihood import Placement, series_over_pairs
from krongraph.runtime.threads import Workers

_STALE = 0.01
"""A change in any entry beyond which the sum is taken anew."""


class FixedSetSeries:
    """Stands in for `series_over_pairs`, at the cost of a padded sum.

    The sum over the set differs from that over all positions by factors that change slowly with
    the initiator. They are measured now and then, and the value is right to first order between.
    """

    def __init__(self) -> None:
        self._anchors: dict[int, tuple[np.ndarray, np.ndarray, float, np.ndarray]] = {}

    def __call__(
        self, initiators: np.ndarray, placed: Placement, terms: int, workers: Workers
    ) -> tuple[np.ndarray, float]:
        """The sums by level and entry, and the series."""
        odds, series = series_over_pairs(initiators, placed._replace(occupied=None), terms)
        anchor = self._anchors.get(terms)
        if anchor is None or np.abs(initiators - anchor[0]).max() > _STALE:
            own_odds, own_series = series_over_pairs(initiators, placed, terms, workers)
            ratio = own_series / series
            factors = np.divide(own_odds, odds, out=np.full(odds.shape, ratio), where=odds > 0)
            anchor = initiators, factors, ratio, (own_odds - ratio * odds) / initiators
            self._anchors[terms] = anchor
        origin, factors, ratio, slopes = anchor
        return factors * odds, ratio * series + float((slopes * (initiators - origin)).sum())
