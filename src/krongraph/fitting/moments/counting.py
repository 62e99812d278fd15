"""Counting motifs without forming A @ A.

A tree's maps are counted by matrix-vector products, and the maps that merge vertices are taken
off. Cycles are found from their vertex of highest degree (Chiba and Nishizeki), so that an edge
costs the smaller of its two degrees. Counts are floats: exact below 2^53, and never overflowing.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from krongraph.fitting.moments.motifs import Motif, partitions
from krongraph.fitting.skeleton import IN, MUTUAL, OUT, Skeleton
from krongraph.runtime.jit import kernel
from krongraph.runtime.threads import SERIAL, Workers

_WEDGES_PER_TASK = 2**23


def count_motifs(
    skeleton: Skeleton,
    motifs: Sequence[Motif],
    groups: np.ndarray | None = None,
    workers: Workers = SERIAL,
) -> np.ndarray:
    """The maps of each motif onto distinct vertices. Loops play no part.

    With `groups`, a number for each row of the graph that edges never cross, the result has a
    row for each group.
    """
    counter = MotifCounter(skeleton, groups, workers)
    counts = np.stack([counter.count(motif) for motif in motifs], axis=-1)
    return counts[0] if groups is None else counts


class MotifCounter:
    """Counts trees, triangles, 4-cycles and the undirected paw, sharing the work between them."""

    def __init__(
        self, skeleton: Skeleton, groups: np.ndarray | None = None, workers: Workers = SERIAL
    ) -> None:
        self._skeleton, n = skeleton, skeleton.n_active
        self._n_groups = 1 if groups is None else int(groups.max()) + 1
        self._groups = np.zeros(n, np.int64)
        if groups is not None:
            self._groups[:] = groups[skeleton.order[:n]]
        self._counts: dict[Motif, np.ndarray] = {}
        self._messages: dict[tuple, np.ndarray] = {}
        self.triangles = np.zeros(n)
        """The triangles at each rank of an undirected graph."""
        self._closed = np.zeros((self._n_groups, 6, 4))
        self._find_cycles(workers)

    def count(self, motif: Motif) -> np.ndarray:
        """The count in each group."""
        if motif not in self._counts:
            self._counts[motif] = self._count(motif)
        return self._counts[motif]

    def _count(self, motif: Motif) -> np.ndarray:
        links: list[dict[int, int]] = [{} for _ in range(motif.order)]
        for u, v in motif.edges:
            links[u][v] = links[u].get(v, 0) | (OUT if motif.directed else MUTUAL)
            links[v][u] = links[v].get(u, 0) | (IN if motif.directed else MUTUAL)
        degrees = sorted(map(len, links))
        if sum(degrees) == 2 * motif.order - 2:
            total = self._by_group(self._tree_maps(links))
            for blocks, _ in partitions(motif.order)[:-1]:
                if all(blocks[u] != blocks[v] for u, v in motif.edges):
                    merged = motif.renamed(blocks)
                    total -= self.count(merged._replace(edges=tuple(sorted(set(merged.edges)))))
            return total
        if degrees in ([2] * 3, [2] * 4) and len(motif.edges) == motif.order:
            return self._cycles(links)
        if degrees == [1, 2, 2, 3] and not motif.directed:
            return self._by_group(2 * self.triangles * (np.diff(self._skeleton.starts) - 2))
        raise NotImplementedError(f"no rule counts {motif}")

    def _by_group(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._groups, values, self._n_groups).astype(float)

    def _tree_maps(self, links: list[dict[int, int]]) -> np.ndarray:
        def branches(vertex: int, parent: int) -> tuple:
            onward = links[vertex].items()
            return tuple(sorted((kind, branches(v, vertex)) for v, kind in onward if v != parent))

        root = max(range(len(links)), key=lambda u: sum(len(links[v]) + 1 for v in links[u]))
        return self._rooted(branches(root, -1))

    def _rooted(self, branches: tuple) -> np.ndarray:
        """The maps of a tree that put its root at each vertex."""
        skeleton, n = self._skeleton, self._skeleton.n_active
        product = np.ones(n)
        for branch in branches:
            if branch not in self._messages:
                kind, below = branch
                present = (skeleton.kinds & kind == kind).astype(float)
                starts = skeleton.starts.astype(np.int32 if len(present) < 2**31 else np.int64)
                matrix = sparse.csr_array(
                    (present, skeleton.neighbours.view(np.int32), starts), shape=(n, n)
                )
                self._messages[branch] = matrix @ self._rooted(below)
            product *= self._messages[branch]
        return product

    def _cycles(self, links: list[dict[int, int]]) -> np.ndarray:
        def way(u: int, v: int) -> int:
            return int(links[u][v] == IN)

        total = np.zeros(self._n_groups)
        for top, around in enumerate(links):
            left, right = around
            far = next(v for v in links[left] if v != top)
            wedge = 2 * way(top, left) + way(left, far)
            closing = 4 + way(top, far) if far == right else 2 * way(top, right) + way(right, far)
            total += self._closed[:, closing, wedge]
        return total

    def _find_cycles(self, workers: Workers) -> None:
        skeleton, n = self._skeleton, self._skeleton.n_active
        ways = np.array([0, OUT, IN, MUTUAL] if skeleton.directed else [0, OUT, OUT, OUT])
        # An edge costs the degree of its lower end, which is at most that of its upper end.
        degrees = np.diff(skeleton.starts).astype(float)
        work = np.cumsum(degrees * np.minimum(degrees, 30 * degrees.mean() if n else 0))
        marks = np.arange(0, work[-1] if n else 0, max(_WEDGES_PER_TASK, 64 * n))
        cuts = np.unique([0, *np.searchsorted(work, marks), n]).tolist()

        def run(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
            closed, triangles = np.zeros_like(self._closed), np.zeros(n)
            scratch = np.zeros((n, 2), np.int64), np.empty(n + 1, np.uint32)
            graph = skeleton.starts, skeleton.neighbours, skeleton.kinds
            _close_wedges(*graph, ways, self._groups, *span, *scratch, closed, triangles)
            return closed, triangles

        for closed, triangles in workers.stream(run, pairwise(cuts)):
            self._closed += closed
            self.triangles += triangles


@kernel
def _close_wedges(
    starts: np.ndarray,
    neighbours: np.ndarray,
    kinds: np.ndarray,
    ways: np.ndarray,
    groups: np.ndarray,
    first: int,
    last: int,
    wedges: np.ndarray,
    touched: np.ndarray,
    closed: np.ndarray,
    triangles: np.ndarray,
) -> None:
    """Tally the wedges top - middle - far among the vertices ranked after each top.

    A wedge's type is 2 * (its first edge is incoming) + (its second is). `wedges[far]` packs the
    four tallies in two numbers. Rows 0 to 3 of `closed` count ordered pairs of wedges with distinct
    middles; rows 4 and 5 count wedges closed by an outgoing or an incoming edge.
    """
    low = 0xFFFFFFFF
    for top in range(first, last):
        table, n_touched = closed[groups[top]], 0
        for slot in range(starts[top], starts[top + 1]):
            middle, near = neighbours[slot], ways[kinds[slot]]
            if middle <= top:
                continue
            out, in_, total = near & 1, near >> 1, 0
            onward = end = starts[middle + 1] - 1
            while neighbours[np.uint64(onward)] > top:
                far, way = neighbours[np.uint64(onward)], ways[kinds[np.uint64(onward)]]
                packed = (way & 1) | (way >> 1) << 32
                touched[np.uint64(n_touched)] = far
                n_touched += wedges[far, 0] | wedges[far, 1] == 0
                wedges[far, 0] += packed * out
                wedges[far, 1] += packed * in_
                total += packed
                onward -= 1
            both = (total & low) + (total >> 32) - (end - onward)
            for a in range(4):
                for b in range(4):
                    shared = both if (a ^ b) & 1 else total >> 32 * (a & 1) & low
                    table[a, b] -= shared * (near >> (a >> 1) & near >> (b >> 1) & 1)
        for slot in range(starts[top], starts[top + 1]):
            far, near = neighbours[slot], ways[kinds[slot]]
            triangles[top] += (wedges[far, 0] & low) / 2
            triangles[far] += wedges[far, 0] & low
            for a in range(4):
                tally = wedges[far, a >> 1] >> 32 * (a & 1) & low
                table[4, a] += tally * (near & 1)
                table[5, a] += tally * (near >> 1)
        lone = 0
        for index in range(n_touched):
            far = touched[index]
            outs, ins = wedges[far, 0], wedges[far, 1]
            wedges[far, 0] = wedges[far, 1] = 0
            if outs >> 32 | ins == 0:
                lone += outs * outs
                continue
            tallies = float(outs & low), float(outs >> 32), float(ins & low), float(ins >> 32)
            for a in range(4):
                for b in range(4):
                    table[a, b] += tallies[a] * tallies[b]
        table[0, 0] += lone
