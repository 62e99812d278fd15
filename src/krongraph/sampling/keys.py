"""Cells packed into one int64 each, the row above the column: sorting and unpacking them."""

from itertools import pairwise

import numpy as np

from krongraph.runtime.jit import kernel

_MOST_RUNS = 16
_FEW_RUNS = 4
"""Up to here a pass for each run beats dealing, whose few cursors wait on one another."""
_SHORT = 2**15


def distinct_keys(keys: np.ndarray, bound: int) -> np.ndarray:
    """The distinct values, ascending, of keys below `bound`. Overwrites `keys`."""
    runs = (bound - 1 >> 32) + 1
    if runs > _MOST_RUNS or len(keys) < _SHORT:
        keys.sort()
        return keys[: _copy_distinct(keys, 0, keys)]
    # NumPy sorts 32 bits over twice as fast as 64, so the keys are grouped by the bits above those.
    starts = np.zeros(runs + 2, np.int64)
    low = np.empty(len(keys) + 1, np.uint32)
    _group(keys, starts, low)
    kept = 0
    for run, (start, stop) in enumerate(pairwise(starts[:-1].tolist())):
        low[start:stop].sort()
        kept += _copy_distinct(low[start:stop], run << 32, keys[kept:])
    return keys[:kept]


def unpack_keys(keys: np.ndarray, first_row: int, shift: int) -> np.ndarray:
    """The (edges, 2) array of keys that are ``(row - first_row << shift) + column``."""
    edges = np.empty((len(keys), 2), np.int64)
    _unpack(keys, first_row, shift, edges.reshape(-1))
    return edges


@kernel
def _group(keys: np.ndarray, starts: np.ndarray, low: np.ndarray) -> None:
    if len(starts) - 2 <= _FEW_RUNS:
        kept = 0
        for run in range(len(starts) - 2):
            for index in range(len(keys)):
                low[np.uint64(kept)] = keys[index]
                kept += keys[index] >> 32 == run
            starts[run + 1] = kept
        return
    for index in range(len(keys)):
        starts[np.uint64((keys[index] >> 32) + 2)] += 1
    for run in range(1, len(starts)):
        starts[run] += starts[run - 1]
    for index in range(len(keys)):
        cursor = np.uint64((keys[index] >> 32) + 1)
        place = starts[cursor]
        low[np.uint64(place)], starts[cursor] = keys[index], place + 1


@kernel
def _copy_distinct(keys: np.ndarray, offset: int, into: np.ndarray) -> int:
    kept, previous = 0, -1
    for index in range(len(keys)):
        key = np.int64(keys[index])
        into[np.uint64(kept)] = offset + key
        kept += key != previous
        previous = key  # type: ignore[assignment]
    return kept


@kernel
def _unpack(keys: np.ndarray, first_row: int, shift: int, ends: np.ndarray) -> None:
    for index in range(len(keys)):
        ends[2 * index] = first_row + (keys[index] >> shift)
        ends[2 * index + 1] = keys[index] & ((1 << shift) - 1)
