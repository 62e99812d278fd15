"""The digits of every position, and sums of vectors by digit."""

import numpy as np


def digit_table(size: int, levels: int) -> np.ndarray:
    """(N, K) bytes: the digits of all positions.

    >>> digit_table(2, 2).tolist()
    [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    table = np.empty((size**levels, levels), np.uint8)
    for level in range(levels):
        table.reshape(size**level, size, -1, levels)[..., level] = np.arange(size)[:, None]
    return table


def indicators(digits: np.ndarray, size: int) -> np.ndarray:
    """One-hot digits, along a new last axis."""
    return np.eye(size).take(digits, axis=0)


def sums_by_digit(vectors: np.ndarray, size: int, levels: int) -> np.ndarray:
    """(K, m, r): the rows of an (N, r) array, added up by their digit at each level."""
    sums = np.empty((levels, size, vectors.shape[1]))
    for level in range(levels):
        blocks = vectors.reshape(size, len(vectors) // size, vectors.shape[1])
        sums[level], vectors = blocks.sum(axis=1, dtype=float), blocks.sum(axis=0, dtype=float)
    return sums
