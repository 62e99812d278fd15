"""Many motif sums t(F, P) at once, as polynomials in the entries of P."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

from krongraph.fitting.moments.motifs import Edges


@cache
def _cells(order: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For all maps of `order` vertices to digits: the digits, and the entry under each pair."""
    digits = np.indices((size,) * order).reshape(order, -1)
    return digits, digits[:, None] * size + digits


class MotifSums:
    """Sums, over the maps of a motif's vertices to digits, of the product of P over its edges.

    Each request is (order, edges, roots). The roots' digits are not summed over, so a request
    takes m^len(roots) places in the result, from ``offsets[request]``.
    """

    def __init__(self, size: int, requests: Sequence[tuple[int, Edges, tuple[int, ...]]]) -> None:
        self.offsets = np.cumsum([0, *(size ** len(roots) for _, _, roots in requests)])
        longest = max(len(edges) for _, edges, _ in requests)
        ends = np.cumsum([size**order for order, _, _ in requests]).tolist()
        factors = np.full((longest, ends[-1]), size * size)
        rows = np.empty(ends[-1], np.int64)
        for (order, edges, roots), offset, end in zip(requests, self.offsets, ends, strict=False):
            digits, cells = _cells(order, size)
            span, place = slice(end - size**order, end), 0
            for index, edge in enumerate(edges):
                factors[index, span] = cells[edge]
            for root in roots:
                place = place * size + digits[root]
            rows[span] = offset + place
        factors.sort(axis=0)
        codes = (size * size + 1) ** np.arange(longest) @ factors
        _, first, monomials = np.unique(codes, return_index=True, return_inverse=True)
        self._exponents = np.eye(size * size + 1, size * size)[factors[:, first]].sum(axis=0)
        self._sums = sparse.csr_array((np.ones(len(rows)), (rows, monomials)))

    def __call__(self, initiators: np.ndarray) -> np.ndarray:
        """(places, batch) for a batch of initiators with positive entries."""
        logs = np.log(initiators).reshape(len(initiators), -1)
        return self._sums @ np.exp(self._exponents @ logs.T)
