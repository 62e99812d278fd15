"""The free entries of an initiator, as a vector."""

import numpy as np

LOWEST, HIGHEST = 1e-9, 1 - 1e-9
"""Fits stay within these, where the likelihood is finite."""


class Parameters:
    """Maps between an m x m initiator and its free entries: the upper triangle if undirected."""

    def __init__(self, size: int, directed: bool) -> None:
        cells = np.arange(size * size).reshape(size, size)
        owners = cells if directed else np.minimum(cells, cells.T)
        self._cells, index = np.unique(owners, return_inverse=True)
        self._index = index.reshape(size, size)
        self.count = len(self._cells)
        self.spread = (index.reshape(-1, 1) == np.arange(self.count)).astype(float)
        """(m^2, count): turns a derivative by entry into one by parameter."""

    def pack(self, matrices: np.ndarray) -> np.ndarray:
        """The vectors of one matrix or a batch."""
        return matrices.reshape(*matrices.shape[:-2], -1)[..., self._cells]

    def unpack(self, vectors: np.ndarray) -> np.ndarray:
        """The matrices of one vector or a batch; further entries of a vector are ignored."""
        return vectors[..., self._index]
