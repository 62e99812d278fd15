"""Features from walks: spectral terms, and the terms of cycles longer than four."""

import numpy as np

from krongraph.learn.batch import Batch, Columns, ratio
from krongraph.runtime.jit import kernel
from krongraph.runtime.threads import spans

_LONGEST_CYCLE = 7
_CYCLE_DEGREE = 6
"""Cycles are sought among vertices of at most this degree, which keeps the cost linear."""


def spectral_columns(batch: Batch) -> Columns:
    """Power iterations from start vectors that do not depend on the labels.

    The model's largest eigenvalue is the K-th power of the initiator's, and its random walk has
    the same second eigenvalue as the initiator's.
    """
    columns, vector = {}, np.ones(len(batch.groups))
    for step in range(1, 9):
        previous, vector = vector, batch.adjacency @ vector
        if step in (2, 4, 8):
            largest = np.sqrt(ratio(batch.total(vector**2), batch.total(previous**2)))
            columns[f"eigenvalue_step{step}"] = largest ** (1 / batch.levels)
            columns[f"eigenvalue_step{step}_per_degree"] = ratio(largest, batch.mean(batch.degrees))
    squares = batch.total(vector**2)
    columns["eigenvector_peak"] = ratio(batch.total((vector**2) ** 2), squares**2)
    columns["eigenvector_reach"] = ratio(batch.total(vector) ** 2, batch.sizes * squares)
    inverses = ratio(np.ones(1), batch.degrees)
    for name, start in (("degree", inverses), ("clustering", batch.clustering)):
        columns |= _mixing_columns(batch, name, start, inverses)
    return columns


def _mixing_columns(batch: Batch, name: str, values: np.ndarray, inverses: np.ndarray) -> Columns:
    """The share of a quantity's variance that outlasts each doubling of a lazy random walk."""
    values = values - ratio(batch.total(batch.degrees * values), batch.volumes)[batch.groups]
    columns, before = {}, batch.total(batch.degrees * values**2)
    for step in range(1, 17):
        values = (values + inverses * (batch.adjacency @ values)) / 2
        if step & (step - 1) == 0:
            after = batch.total(batch.degrees * values**2)
            # The offset keeps rounding errors out once nothing is left.
            columns[f"mixing_{name}_step{step}"], before = after / (before + 1e-6), after
    return columns


def cycle_columns(batch: Batch) -> Columns:
    """Cycles of length k, whose term is tr P^k, and the share of the vertices that lie on them."""
    through = np.zeros((len(batch.groups), _LONGEST_CYCLE + 1))
    starts = batch.adjacency.indptr.astype(np.int64)
    neighbours = batch.adjacency.indices.astype(np.int32, copy=False)
    free = batch.degrees <= _CYCLE_DEGREE
    path, slots = np.empty((2, _LONGEST_CYCLE), np.int64)
    for first, last in spans(len(free), 2**13):
        _count_cycles(starts, neighbours, first, last, free, path, slots, through)
    columns = {}
    for length in range(3, _LONGEST_CYCLE + 1):
        counts, name = through[:, length], f"cycle{length}"
        columns[f"{name}_term"] = batch.total(2 * counts) ** (1 / batch.levels)
        columns[f"{name}_count"] = batch.total(counts) / length
        columns[f"{name}_per_vertex"] = batch.mean(counts)
        columns[f"{name}_on_one"] = batch.mean(counts > 0)
        columns[f"{name}_on_several"] = batch.mean(counts > 1)
    columns["cycle_on_any"] = batch.mean(through.sum(axis=1) > 0)
    return columns


@kernel
def _count_cycles(
    starts: np.ndarray,
    neighbours: np.ndarray,
    first: int,
    last: int,
    free: np.ndarray,
    path: np.ndarray,
    slots: np.ndarray,
    through: np.ndarray,
) -> None:
    """Add to through[v, k] the k-cycles at v. Each is found from its first vertex, both ways."""
    for root in range(first, last):
        if not free[root]:
            continue
        depth, path[0], slots[0], free[root] = 0, root, starts[root], False
        while depth >= 0:
            vertex = path[depth]
            if slots[depth] == starts[vertex + 1]:
                free[vertex] = depth > 0
                depth -= 1
                continue
            onward = neighbours[slots[depth]]
            slots[depth] += 1
            if onward == root and depth >= 2:
                for index in range(depth + 1):
                    through[path[index], depth + 1] += 0.5
            elif free[onward] and depth + 1 < len(path):
                depth += 1
                path[depth], slots[depth], free[onward] = onward, starts[onward], False
