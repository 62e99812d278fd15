"""Blocks of rows: how a sample is cut up, and how one block's cells are sorted and filtered."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from krongraph.algebra.kronecker import digits_of, place_values
from krongraph.runtime.jit import kernel
from krongraph.sampling.balls import drop_balls

STREAM_VERSION = 1
"""Raised whenever a seed comes to give other edges, so that old and new parts are never mixed."""

BLOCK_EDGES = 2**17
"""A block is split while it expects more edges than this. Seeded samples depend on it."""


class Block(NamedTuple):
    """The rows whose first `depth` digits spell `prefix`, and about how many edges they hold."""

    depth: int
    prefix: int
    load: float


class Piece(NamedTuple):
    """The stretch of a block's edges, in fractions of their number, that falls to one part."""

    block: Block
    start: float
    stop: float

    def of(self, edges: np.ndarray) -> np.ndarray:
        """Cut the stretch out."""
        return edges[int(self.start * len(edges)) : int(self.stop * len(edges))]


class Sampler(Protocol):
    """One sample, drawn block by block."""

    @property
    def n_vertices(self) -> int:
        """The ids run from 0 to one less than this."""

    @property
    def directed(self) -> bool:
        """If not, an edge comes once."""

    @property
    def expected_edges(self) -> float:
        """About how many edges there are."""

    @property
    def in_order(self) -> bool:
        """Whether the edges come sorted and distinct, an undirected one smaller end first."""

    def plan(self, part: int = 0, parts: int = 1) -> Iterator[Piece]:
        """The pieces of one of `parts` parts of about equal size, in order."""

    def draw(self, block: Block) -> np.ndarray:
        """A block's edges, as an (edges, 2) int64 array."""


def plan_blocks(
    total: float, split: Callable[[Block], np.ndarray], part: int, parts: int
) -> Iterator[Piece]:
    """Walk the tree of prefixes, leaving out empty branches and those of other parts.

    `split` shares a block's load among its children. A part is an interval of the running load;
    a block that lies across its end is drawn by both neighbours, and each keeps its own stretch.
    """
    low = total * (part / parts) if part else -np.inf
    high = total * ((part + 1) / parts) if part + 1 < parts else np.inf
    slack = 1e-13 * total
    stack = [(Block(0, 0, total), 0.0)] if total > 0 else []
    while stack:
        block, start = stack.pop()
        if block.load <= BLOCK_EDGES:
            first, last = (min(max(end - start, 0), block.load) / block.load for end in (low, high))
            if first < last:
                yield Piece(block, first, last)
        elif low - slack <= start + block.load and start <= high + slack:
            children = []
            for digit, load in enumerate(loads := split(block).tolist()):
                if load > 0:
                    child = Block(block.depth + 1, block.prefix * len(loads) + digit, load)
                    children.append((child, start))
                    start += load
            stack += children[::-1]


def restrict_rows(initiators: np.ndarray, depth: int, prefix: int) -> np.ndarray:
    """Initiators whose Kronecker product is the same on a block's rows, and zero elsewhere."""
    size = initiators.shape[1]
    weights = initiators.copy()
    weights[:depth] *= (digits_of(np.array(prefix), size, depth)[:, None] == np.arange(size))[
        :, :, None
    ]
    return weights


class Cells:
    """Sortable keys for the cells of one block.

    A key is one int64 where the block's rows and the columns fit in it, which sorts fastest, and
    otherwise a (row, column) record.
    """

    def __init__(self, size: int, levels: int, block: Block, directed: bool, loops: bool) -> None:
        height = size ** (levels - block.depth)
        self._first_row = block.prefix * height
        self._shift = (size**levels - 1).bit_length()
        self._packed = height << self._shift < 2**63
        self._directed, self._loops = directed, loops
        values = place_values(size, levels)[:, None] * np.arange(size)
        self._columns = np.broadcast_to(values[:, None, :], (levels, size, size))
        self._rows = self._columns.transpose(0, 2, 1).copy()
        self._rows[: block.depth] = 0

    def drop(self, weights: np.ndarray, count: int, seed: np.uint64) -> np.ndarray:
        """The keys of `count` balls."""
        if self._packed:
            return drop_balls(weights, (self._rows << self._shift) + self._columns, count, seed)
        rows = drop_balls(weights, self._rows, count, seed) + self._first_row
        return self.keys(rows, drop_balls(weights, self._columns, count, seed))

    def keys(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The keys of given cells."""
        if self._packed:
            return ((rows - self._first_row) << self._shift) + columns
        # Big-endian bytes sort as the numbers do.
        return np.stack([rows, columns], axis=1).astype(">i8").view("S16").ravel()

    def allowed(self, keys: np.ndarray) -> np.ndarray:
        """The keys that can be edges, in their order. Overwrites `keys`."""
        if self._directed and self._loops:
            return keys
        if self._packed:
            rule = self._first_row, self._shift, self._directed, self._loops
            return keys[: _keep_allowed(keys, *rule)]
        return keys[can_be_edge(*self.edges(keys).T, self._directed, self._loops)]

    def distinct(self, keys: np.ndarray) -> np.ndarray:
        """The distinct keys, ascending. Overwrites `keys`."""
        keys.sort()
        return keys[: _keep_distinct(keys)] if self._packed else np.unique(keys)

    def edges(self, keys: np.ndarray) -> np.ndarray:
        """The cells of keys, as an (edges, 2) array."""
        if not self._packed:
            return keys.view(">i8").reshape(-1, 2).astype(np.int64)
        edges = np.empty((len(keys), 2), np.int64)
        _unpack(keys, self._first_row, self._shift, edges)
        return edges


def can_be_edge(rows: np.ndarray, columns: np.ndarray, directed: bool, loops: bool) -> np.ndarray:
    """Which cells stand for an edge: an undirected one is the cell above the diagonal."""
    return (rows < columns) | ((rows > columns) & directed) | ((rows == columns) & loops)


_can_be_edge = kernel(can_be_edge)


@kernel
def _keep_allowed(keys: np.ndarray, first_row: int, shift: int, directed: bool, loops: bool) -> int:
    kept = 0
    for index in range(len(keys)):
        key = keys[index]
        keys[np.uint64(kept)] = key
        kept += _can_be_edge(first_row + (key >> shift), key & ((1 << shift) - 1), directed, loops)
    return kept


@kernel
def _keep_distinct(keys: np.ndarray) -> int:
    kept, previous = 0, -1
    for index in range(len(keys)):
        key = keys[index]
        keys[np.uint64(kept)] = key
        kept += key != previous
        previous = key
    return kept


@kernel
def _unpack(keys: np.ndarray, first_row: int, shift: int, edges: np.ndarray) -> None:
    for index in range(len(keys)):
        edges[index, 0] = first_row + (keys[index] >> shift)
        edges[index, 1] = keys[index] & ((1 << shift) - 1)
