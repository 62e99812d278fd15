"""Gathering a sample into a graph in memory."""

import numpy as np

from krongraph.graph import Graph, pattern_matrix, require_vertices
from krongraph.runtime.memory import require_memory
from krongraph.sampling.blocks import Sampler
from krongraph.sampling.stream import map_blocks


def collect(sampler: Sampler, threads: int | None = None) -> Graph:
    """The sample as a `Graph`."""
    n, direct = sampler.n_vertices, sampler.in_order and sampler.directed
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
