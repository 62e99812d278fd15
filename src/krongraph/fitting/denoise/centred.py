"""The centred adjacency as sparse minus rank one, and its leading singular triples."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from krongraph.graph import Graph
from krongraph.runtime.memory import require_memory
from krongraph.runtime.progress import Progress, silent

_DENSE_UP_TO = 200


class Triples(NamedTuple):
    """Singular values in descending order, with their vectors as columns."""

    left: np.ndarray
    values: np.ndarray
    right: np.ndarray


class Centred:
    """(A - density) / sqrt(N) for a graph padded to N positions (equation 11).

    The padded positions are all alike, so they share one last coordinate, of weight
    sqrt(N - n). That leaves the non-zero singular values as they are.
    """

    def __init__(self, graph: Graph, n_positions: int) -> None:
        self.graph, self.n_positions = graph, n_positions
        self.density = graph.adjacency.nnz / n_positions**2
        self.scale = n_positions**-0.5
        padding = n_positions - graph.n_vertices
        self.weights = np.ones(graph.n_vertices + (padding > 0))
        self.weights[graph.n_vertices :] = padding**0.5
        self.order = len(self.weights)

    def pattern(self, transposed: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The column indices and row starts of A or its transpose, in these coordinates."""
        matrix = self.graph.adjacency
        if transposed and self.graph.directed:
            matrix = matrix.T.tocsr()
        return matrix.indices, np.append(matrix.indptr, matrix.indptr[-1])[: self.order + 1]

    def operator(self) -> LinearOperator:
        """The matrix as a SciPy operator."""
        columns, starts = self.pattern()
        shape, weights = (self.order, self.order), self.weights
        forward = sparse.csr_array((np.full(len(columns), self.scale), columns, starts), shape)
        backward, shift = forward.T, self.density * self.scale * weights
        return LinearOperator(
            shape,
            matvec=lambda v: forward @ v.ravel() - shift * (weights @ v),
            rmatvec=lambda v: backward @ v.ravel() - shift * (weights @ v),
            dtype=float,
        )

    def toarray(self) -> np.ndarray:
        """The matrix itself, for small graphs."""
        require_memory(40.0 * self.order**2, "the dense singular value decomposition")
        matrix = np.outer(self.weights, -self.density * self.weights)
        adjacency = self.graph.adjacency
        rows = np.repeat(np.arange(self.graph.n_vertices), np.diff(adjacency.indptr))
        matrix[rows, adjacency.indices] += 1
        matrix *= self.scale
        return matrix

    def spread(self, vectors: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Vectors in these coordinates, laid out with one row for each of the N positions."""
        full = np.empty((self.n_positions, vectors.shape[1]))
        full[:] = vectors[-1] / self.weights[-1]
        full[positions] = vectors[: self.graph.n_vertices]
        return full


def exact_triples(centred: Centred, rank: int, progress: Progress = silent) -> Triples:
    """The leading triples to rounding, the same on every run."""
    directed = centred.graph.directed
    if centred.order <= max(_DENSE_UP_TO, 3 * rank):
        matrix = centred.toarray()
        roots, vectors = np.linalg.eigh(matrix.T @ matrix if directed else matrix)
        right = vectors[:, np.argsort(-np.abs(roots), kind="stable")[:rank]]
    elif centred.density in (0, 1):
        matrix, right = centred.operator(), np.eye(centred.order, rank)
    else:
        matrix = centred.operator()

        def product(vector: np.ndarray) -> np.ndarray:
            progress("Singular values", 0, None)
            image = matrix.matvec(vector)
            return matrix.rmatvec(image) if directed else image

        symmetric = LinearOperator(matrix.shape, product, dtype=float)
        basis = min(centred.order, 2 * rank + 16)
        _, right = eigsh(symmetric, rank, ncv=basis, tol=1e-11, rng=np.random.default_rng(0))
    image = matrix @ right
    values, axes, inverses = principal_axes(image.T @ image, rank)
    return Triples(image @ (axes * inverses), values, right @ axes)


def principal_axes(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From M'M: the leading singular values of M, its right vectors, and the values' inverses.

    A value that is lost in rounding is 0, and so is its inverse.
    """
    squares, axes = np.linalg.eigh(gram)
    squares, axes = squares[::-1][:count], axes[:, ::-1][:, :count]
    kept = squares > max(1e-11 * squares[0], 1e-20)
    values = np.sqrt(np.where(kept, squares, 0))
    return values, axes, np.divide(1, values, out=np.zeros_like(values), where=kept)
