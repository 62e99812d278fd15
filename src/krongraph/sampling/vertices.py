"""From positions to vertex ids: dropping censored positions and scrambling the rest."""

from dataclasses import dataclass

import numpy as np

from krongraph.runtime.jit import inlined, kernel
from krongraph.runtime.streams import random_bits


@dataclass(frozen=True)
class VertexMap:
    """Gives `count` of the positions an id from 0 to ``count - 1``.

    With a `table`, position x becomes ``table[x]``, or is censored where that is negative.
    With a `key`, what results goes through a keyed bijection that needs no table, and is censored
    if it lands on `count` or beyond.
    """

    n_positions: int
    count: int
    table: np.ndarray | None = None
    key: np.uint64 | None = None

    @property
    def keeps_order(self) -> bool:
        """Whether sorted edges stay sorted."""
        return self.key is None

    def apply(self, edges: np.ndarray, directed: bool) -> np.ndarray:
        """Rename the ends of edges in place and return those that keep both."""
        if self.table is not None:
            edges = edges[: _look_up(edges, self.table)]
        if self.key is not None:
            domain = self.n_positions if self.table is None else self.count
            bits = max(2, (domain - 1).bit_length())
            edges = edges[: _permute(edges, domain, bits, self.count, self.key, directed)]
        return edges


@kernel
def _look_up(edges: np.ndarray, table: np.ndarray) -> int:
    kept = 0
    for index in range(len(edges)):
        source, target = table[np.uint64(edges[index, 0])], table[np.uint64(edges[index, 1])]
        edges[np.uint64(kept), 0], edges[np.uint64(kept), 1] = source, target
        kept += (source | target) >= 0
    return kept


@inlined
def _mix(value: int, bits: int, key: np.uint64) -> int:
    """A bijection on `bits` bits: each step, adding, multiplying by an odd or folding, is one."""
    mask, half = np.uint64((1 << bits) - 1), np.uint64((bits + 1) // 2)
    mixed = np.uint64(value)
    for step in range(3):
        factor = random_bits(key, 2 * step) | np.uint64(1)
        mixed = (mixed + random_bits(key, 2 * step + 1)) * factor & mask
        mixed ^= mixed >> half
    return np.int64(mixed)  # type: ignore[return-value]


@kernel
def _permute(
    edges: np.ndarray, domain: int, bits: int, count: int, key: np.uint64, directed: bool
) -> int:
    ends = edges.reshape(-1)
    for index in range(len(ends)):
        ends[index] = _mix(ends[index], bits, key)
    if domain < 1 << bits:
        # Walking a cycle until it re-enters the domain restricts the bijection to it.
        for index in range(len(ends)):
            while ends[index] >= domain:
                ends[index] = _mix(ends[index], bits, key)
    kept = 0
    for index in range(len(edges)):
        source, target = edges[index, 0], edges[index, 1]
        low, high = min(source, target), max(source, target)
        edges[np.uint64(kept), 0] = source if directed else low
        edges[np.uint64(kept), 1] = target if directed else high
        kept += high < count
    return kept
