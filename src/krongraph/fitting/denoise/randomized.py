"""The randomised SVD of Remark 3, by subspace iteration (Halko, Martinsson and Tropp, 2011).

On a large graph the cost is that of fetching one row of the subspace for each edge. So the rows
are in single precision, fill whole cache lines, and are asked for ahead of their use.
"""

import numpy as np

from krongraph.fitting.denoise.centred import Centred, Triples, principal_axes
from krongraph.runtime.jit import kernel
from krongraph.runtime.memory import require_memory
from krongraph.runtime.prefetch import prefetch
from krongraph.runtime.progress import Progress, silent
from krongraph.runtime.threads import SERIAL, Workers, spans

_LINE = 16
"""Numbers in a cache line."""
_OVERSAMPLING = 8
_ROWS_A_TASK = 2**11
_EDGES_AHEAD = 32


def subspace_width(rank: int) -> int:
    """The number of vectors that are iterated to find `rank` of them."""
    return -(-(rank + _OVERSAMPLING) // _LINE) * _LINE


def randomized_triples(
    centred: Centred,
    rank: int,
    iterations: int,
    rng: np.random.Generator,
    workers: Workers = SERIAL,
    progress: Progress = silent,
) -> Triples:
    """The leading triples, nearly, in 2 (iterations + 1) passes over the edges."""
    width, rank = subspace_width(rank), min(rank, centred.order)
    require_memory(12.0 * width * centred.order, "the randomised SVD")
    vectors, image = _aligned(centred.order, width), _aligned(centred.order, width)
    rng.random(dtype=np.float32, out=image)
    image -= 0.5
    totals = centred.weights.astype(np.float32) @ image
    patterns = centred.pattern(transposed=True), centred.pattern()
    # The orthonormal basis is `image @ whitening`, which is applied after the next product.
    whitening, passes = np.eye(width), 2 * iterations + 2
    for step in range(passes):
        progress("Singular values", step, passes)
        vectors, image, mix = image, vectors, whitening
        gram, totals = _multiply(centred, patterns[step % 2], vectors, totals, mix, image, workers)
        values, axes, inverses = principal_axes(gram, width)
        whitening = axes * inverses
    left = image @ whitening[:, :rank].astype(np.float32)
    del image
    return Triples(left, values[:rank], vectors @ (mix @ axes[:, :rank]).astype(np.float32))


def _aligned(rows: int, width: int) -> np.ndarray:
    space = np.empty(rows * width + 2 * _LINE, np.float32)
    skip = -space.ctypes.data // 4 % (2 * _LINE)
    return space[skip : skip + rows * width].reshape(rows, width)


def _multiply(
    centred: Centred,
    pattern: tuple[np.ndarray, np.ndarray],
    vectors: np.ndarray,
    totals: np.ndarray,
    mix: np.ndarray,
    image: np.ndarray,
    workers: Workers,
) -> tuple[np.ndarray, np.ndarray]:
    """Set image = centred @ vectors @ mix. Returns its Gram matrix and its weighted totals."""
    columns, starts = pattern[0].astype(np.int32, copy=False), pattern[1]
    shift = (centred.density * totals).astype(np.float32)
    scaled = (centred.scale * mix).astype(np.float32)

    def work(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        low, high = span
        weights, sums = centred.weights[low:high], np.empty_like(image[low:high])
        _sum_neighbours(
            columns, starts[low : high + 1].astype(np.int64), weights, shift, vectors, sums
        )
        block = np.matmul(sums, scaled, out=image[low:high]).astype(float)
        return block.T @ block, weights @ block

    grams, parts = zip(*workers.map(work, spans(centred.order, _ROWS_A_TASK)), strict=True)
    return np.sum(grams, axis=0), np.sum(parts, axis=0)


@kernel
def _sum_neighbours(
    columns: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    shift: np.ndarray,
    vectors: np.ndarray,
    sums: np.ndarray,
) -> None:
    """sums[i] = the sum of the vectors of i's neighbours, less weights[i] * shift."""
    width, last = vectors.shape[1], len(columns) - 1
    for row in range(len(sums)):
        weight = np.float32(weights[row])
        for k in range(width):
            sums[row, k] = -weight * shift[k]
        for slot in range(starts[row], starts[row + 1]):
            ahead = width * columns[np.uint64(min(slot + _EDGES_AHEAD, last))]
            for line in range(0, width, _LINE):
                prefetch(vectors, ahead + line)
            neighbour = np.uint64(columns[np.uint64(slot)])
            for k in range(width):
                sums[row, k] += vectors[neighbour, k]
