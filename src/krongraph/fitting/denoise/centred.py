"""The centred adjacency as sparse minus rank one, and its leading singular triples."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from krongraph.graph import Graph
from krongraph.runtime.memory import require_memory
from krongraph.runtime.progress import Progress, silent
from krongraph.runtime.threads import SERIAL, Workers, spans

OVERSAMPLING = 10
_DENSE_UP_TO = 200
_ROWS_A_TASK = 2**14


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

    def __init__(
        self, graph: Graph, n_positions: int, dtype: type = np.float64, workers: Workers = SERIAL
    ) -> None:
        self.graph, self.n_positions, self.dtype, self._workers = graph, n_positions, dtype, workers
        self.density = graph.adjacency.nnz / n_positions**2
        padding = n_positions - graph.n_vertices
        self.weights: np.ndarray = np.ones(graph.n_vertices + (padding > 0), dtype)
        self.weights[graph.n_vertices :] = padding**0.5
        self.order = len(self.weights)

    @cached_property
    def _forward(self) -> list[tuple[int, int, sparse.csr_array]]:
        return self._row_blocks(self.graph.adjacency)

    @cached_property
    def _backward(self) -> list[tuple[int, int, sparse.csr_array]]:
        if not self.graph.directed:
            return self._forward
        return self._row_blocks(self.graph.adjacency.T.tocsr())

    def _row_blocks(self, matrix: sparse.csr_array) -> list[tuple[int, int, sparse.csr_array]]:
        starts = np.append(matrix.indptr, matrix.indptr[-1])
        blocks = []
        for low, high in spans(self.order, _ROWS_A_TASK):
            columns = matrix.indices[starts[low] : starts[high]]
            entries: np.ndarray = np.full(len(columns), self.n_positions**-0.5, self.dtype)
            parts = (entries, columns, starts[low : high + 1] - starts[low])
            blocks.append((low, high, sparse.csr_array(parts, shape=(high - low, self.order))))
        return blocks

    def times(self, vectors: np.ndarray, transposed: bool = False) -> np.ndarray:
        """The product with one vector, or with the columns of an array."""
        vectors = np.ascontiguousarray(vectors, self.dtype)
        shift = self.weights @ vectors * (self.density * self.n_positions**-0.5)
        product = np.empty_like(vectors)

        def multiply(block: tuple[int, int, sparse.csr_array]) -> None:
            low, high, rows = block
            offset = np.multiply.outer(self.weights[low:high], shift)
            np.subtract(rows @ vectors, offset, out=product[low:high])

        self._workers.map(multiply, self._backward if transposed else self._forward)
        return product

    def toarray(self) -> np.ndarray:
        """The matrix itself, for small graphs."""
        require_memory(40.0 * self.order**2, "the dense singular value decomposition")
        matrix = np.outer(self.weights, -self.density * self.weights)
        adjacency = self.graph.adjacency
        rows = np.repeat(np.arange(self.graph.n_vertices), np.diff(adjacency.indptr))
        matrix[rows, adjacency.indices] += 1
        matrix *= self.n_positions**-0.5
        return matrix

    def spread(self, vectors: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Vectors in these coordinates, laid out with one row for each of the N positions."""
        full = np.empty((self.n_positions, vectors.shape[1]))
        full[:] = vectors[-1] / self.weights[-1]
        full[positions] = vectors[: self.graph.n_vertices]
        return full


def exact_triples(centred: Centred, rank: int, progress: Progress = silent) -> Triples:
    """The leading triples to rounding, the same on every run."""
    if centred.order <= max(_DENSE_UP_TO, 3 * rank):
        matrix = centred.toarray()
        roots, vectors = np.linalg.eigh(matrix.T @ matrix if centred.graph.directed else matrix)
        right = vectors[:, np.argsort(-np.abs(roots), kind="stable")[:rank]]
        return _rotated(matrix @ right, right, rank)
    if centred.density in (0, 1):
        return _rotated(np.zeros((centred.order, rank)), np.eye(centred.order, rank), rank)

    def product(vector: np.ndarray) -> np.ndarray:
        progress("Singular values", 0, None)
        image = centred.times(vector)
        return centred.times(image, transposed=True) if centred.graph.directed else image

    operator = LinearOperator((centred.order,) * 2, product, dtype=float)
    basis = min(centred.order, 2 * rank + 16)
    _, right = eigsh(operator, rank, ncv=basis, tol=1e-11, rng=np.random.default_rng(0))
    return _rotated(centred.times(right), right, rank)


def randomized_triples(
    centred: Centred,
    rank: int,
    iterations: int,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Triples:
    """The leading triples by subspace iteration (Halko, Martinsson and Tropp, 2011)."""
    width = min(rank + OVERSAMPLING, centred.order)
    basis = rng.random((centred.order, width), np.float32)
    basis -= 0.5
    products = 2 * iterations + 1
    for step in range(products):
        progress("Singular values", step, products)
        basis = _orthonormal(centred.times(basis, transposed=step % 2 == 0))
    return _rotated(centred.times(basis), basis, rank)


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """A basis of the columns' span, less what rounding has lost. Far quicker than QR."""
    squares, axes = np.linalg.eigh(_gram(vectors))
    kept = squares > 1e-10 * squares.max(initial=0)
    return vectors @ (axes[:, kept] / np.sqrt(squares[kept])).astype(vectors.dtype)


def _gram(vectors: np.ndarray) -> np.ndarray:
    """V'V in double precision, whatever the precision of V."""
    gram = np.zeros((vectors.shape[1],) * 2)
    for low, high in spans(len(vectors), 2**11):
        block = vectors[low:high].astype(float, copy=False)
        gram += block.T @ block
    return gram


def _rotated(image: np.ndarray, basis: np.ndarray, rank: int) -> Triples:
    """The leading triples within an orthonormal basis, given the matrix times that basis."""
    squares, axes = np.linalg.eigh(_gram(image))
    values, axes = np.sqrt(np.maximum(squares[::-1][:rank], 0)), axes[:, ::-1][:, :rank]
    inverses = np.divide(1, values, out=np.zeros_like(values), where=values > 1e-12)
    left = image @ (axes * inverses).astype(image.dtype)
    return Triples(left, values, basis @ axes.astype(basis.dtype))
