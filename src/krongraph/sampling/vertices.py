"""From positions to vertex ids: dropping censored positions and scrambling the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from krongraph.runtime.jit import inlined, kernel
from krongraph.runtime.streams import random_bits
from krongraph.sampling.cells import Cells, PackedCells

_THIN_BELOW = 0.7
"""With a larger share of the positions kept, computing the bijection twice does not pay."""
_BATCH = 2048


@dataclass(frozen=True)
class VertexMap:
    """Gives `count` of the positions an id from 0 to ``count - 1``.

    With a mask `occupied`, the positions that it marks are numbered in order. With a `key`, what
    results goes through a keyed bijection that needs no table, and is censored if it lands on
    `count` or beyond.
    """

    n_positions: int
    count: int
    occupied: np.ndarray | None = None
    key: np.uint64 | None = None

    @property
    def keeps_order(self) -> bool:
        """Whether sorted edges stay sorted."""
        return self.key is None

    def thin(self, keys: np.ndarray, cells: Cells) -> np.ndarray:
        """Drop keys with a censored end, to spare their sorting. This must come before `apply`."""
        if self.occupied is not None:
            return keys[: _keep_occupied(keys, cells.first_row, cells.shift, self._tables[0])]
        if self.count < _THIN_BELOW * self.n_positions and isinstance(cells, PackedCells):
            return keys[: _keep_below(keys, self._permuted(cells.edges(keys)), self.count)]
        return keys

    def apply(self, edges: np.ndarray, directed: bool) -> np.ndarray:
        """Rename the ends of edges in place, and return those that keep both."""
        if self.occupied is not None:
            _look_up(edges.reshape(-1), self._tables[1])
        if self.key is None:
            return edges
        self._permuted(edges)
        if directed and self._domain == self.count:
            return edges
        return edges[: _settle(edges, self.count, directed)]

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        """One bit a position, which stays in the cache, and the id of each occupied position."""
        assert self.occupied is not None
        ids = np.cumsum(self.occupied, dtype=np.int32)
        ids -= 1
        return np.packbits(self.occupied, bitorder="little"), ids

    @property
    def _domain(self) -> int:
        return self.n_positions if self.occupied is None else self.count

    def _permuted(self, edges: np.ndarray) -> np.ndarray:
        bits = max(2, (self._domain - 1).bit_length())
        _permute(edges.reshape(-1), self._domain, bits, self.key, np.empty(_BATCH, np.uint64))
        return edges


@kernel
def _keep_occupied(keys: np.ndarray, first_row: int, shift: int, bits: np.ndarray) -> int:
    kept = 0
    for index in range(len(keys)):
        key = keys[index]
        row, column = first_row + (key >> shift), key & ((1 << shift) - 1)
        keys[np.uint64(kept)] = key
        of_row, of_column = bits[np.uint64(row >> 3)], bits[np.uint64(column >> 3)]
        kept += (of_row >> (row & 7)) & (of_column >> (column & 7)) & 1
    return kept


@kernel
def _keep_below(keys: np.ndarray, edges: np.ndarray, count: int) -> int:
    kept = 0
    for index in range(len(keys)):
        keys[np.uint64(kept)] = keys[index]
        kept += (edges[index, 0] < count) & (edges[index, 1] < count)
    return kept


@kernel
def _look_up(ends: np.ndarray, ids: np.ndarray) -> None:
    for index in range(len(ends)):
        ends[index] = ids[np.uint64(ends[index])]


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
    ends: np.ndarray, domain: int, bits: int, key: np.uint64 | None, outside: np.ndarray
) -> None:
    """Walking a cycle until it re-enters the domain restricts the bijection to the domain."""
    for index in range(len(ends)):
        ends[index] = _mix(ends[index], bits, key)  # type: ignore[arg-type]
    if domain == 1 << bits:
        return
    # A list of the ends still outside spares a branch that could not be predicted.
    for start in range(0, len(ends), len(outside)):
        count = 0
        for index in range(start, min(start + len(outside), len(ends))):
            outside[np.uint64(count)] = index
            count += ends[np.uint64(index)] >= domain
        while count:
            left = 0
            for place in range(count):
                end = outside[place]
                ends[end] = _mix(ends[end], bits, key)  # type: ignore[arg-type]
                outside[np.uint64(left)] = end
                left += ends[end] >= domain
            count = left


@kernel
def _settle(edges: np.ndarray, count: int, directed: bool) -> int:
    """Drop edges with an end past `count`, and put an undirected edge's smaller end first."""
    kept = 0
    for index in range(len(edges)):
        source, target = edges[index, 0], edges[index, 1]
        low, high = min(source, target), max(source, target)
        edges[np.uint64(kept), 0] = source if directed else low
        edges[np.uint64(kept), 1] = target if directed else high
        kept += high < count
    return kept
