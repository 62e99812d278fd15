"""Running a sampler on threads: as a stream of blocks, or into a graph in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from krongraph.errors import KrongraphError, require_integer
from krongraph.runtime.memory import require_memory
from krongraph.runtime.threads import Workers
from krongraph.sampling.blocks import BLOCK_EDGES, Sampler

if TYPE_CHECKING:
    from krongraph.graph import Graph

Result = TypeVar("Result")


def map_blocks(
    sampler: Sampler,
    finish: Callable[[np.ndarray], Result],
    part: tuple[int, int] = (0, 1),
    threads: int | None = None,
) -> Iterator[Result]:
    """Draw the blocks of a part in order, and pass each through `finish` on its own thread."""
    index, parts = check_part(part)
    workers = Workers(threads)
    if sampler.expected_edges < BLOCK_EDGES / 2:
        workers = Workers(1)

    def results() -> Iterator[Result]:
        with workers:
            blocks = sampler.plan(index, parts)
            yield from workers.stream(lambda block: finish(sampler.draw(block)), blocks)

    return results()


def iter_blocks(
    sampler: Sampler, part: tuple[int, int] = (0, 1), threads: int | None = None
) -> Iterator[np.ndarray]:
    """The non-empty blocks of a part."""
    return filter(len, map_blocks(sampler, np.asarray, part, threads))


def check_part(part: tuple[int, int]) -> tuple[int, int]:
    """Validate (index, number of parts)."""
    parts = require_integer("the number of parts", part[1], 1, 1_000_000)
    if not 0 <= part[0] < parts:
        raise KrongraphError(f"there is no part {part[0]} of {parts}: parts count from 0")
    return int(part[0]), parts


def collect(sampler: Sampler, in_order: bool, threads: int | None = None) -> Graph:
    """The sample as a `Graph`. `in_order` promises sorted, distinct edges."""
    from krongraph.graph import Graph, pattern_matrix, require_vertices

    n, direct = sampler.n_vertices, in_order and sampler.directed
    require_memory(
        (12.0 if direct else 44.0) * sampler.expected_edges + 24.0 * n,
        f"a sample of about {sampler.expected_edges:.3g} edges on {n:,} vertices",
        "stream it with iter_edges or write_edges",
    )
    require_vertices(n)
    if not direct:
        blocks = list(map_blocks(sampler, lambda edges: edges.astype(np.int32), threads=threads))
        edges = np.concatenate([np.empty((0, 2), np.int32), *blocks])
        blocks.clear()
        return Graph.from_edges(edges[:, 0], edges[:, 1], n, directed=sampler.directed)

    indptr = np.zeros(n + 1, np.int64)

    def columns(edges: np.ndarray) -> np.ndarray:
        if len(edges):
            first, last = edges[0, 0], edges[-1, 0]
            ends = np.searchsorted(edges[:, 0], np.arange(first, last + 2))
            indptr[first + 1 : last + 2] = np.diff(ends)
        return edges[:, 1].astype(np.int32)

    indices = np.concatenate(
        [np.empty(0, np.int32), *map_blocks(sampler, columns, threads=threads)]
    )
    return Graph(pattern_matrix(indices, np.cumsum(indptr, out=indptr)), True, np.arange(n))
