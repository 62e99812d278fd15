"""Several levels at a time: p(x, y) as a product of a few table entries."""

from functools import lru_cache

import numpy as np

from krongraph.algebra.kronecker import digits_of
from krongraph.runtime.jit import kernel
from krongraph.runtime.threads import SERIAL, Workers, spans

_WIDEST_TABLE = 32
_PAIRS_PER_TASK = 2**17


class Chunks:
    """A split of the levels into runs, each small enough for a dense table of its own."""

    def __init__(self, size: int, levels: int) -> None:
        longest = max(1, int(np.log(_WIDEST_TABLE + 0.5) / np.log(size)))
        self.size = size
        self.runs = np.array_split(np.arange(levels), -(-levels // longest))
        self.widths = np.array([size ** len(run) for run in self.runs])
        self.width = int(self.widths.max())
        # For each table entry, the flat indices of the initiator entries that multiply into it.
        self._cells = []
        for run, width in zip(self.runs, self.widths, strict=True):
            digits = digits_of(np.arange(width), size, len(run)).T
            rows = (run[:, None] * size + digits) * size
            self._cells.append(rows[:, :, None] + digits[:, None, :])
        self._indicators = [
            np.eye(size)[digits_of(np.arange(width), size, len(run)).T]
            for run, width in zip(self.runs, self.widths, strict=True)
        ]

    def tables(self, initiators: np.ndarray) -> list[np.ndarray]:
        """The Kronecker product of each run's initiators."""
        flat = initiators.ravel()
        return [flat[cells].prod(axis=0) for cells in self._cells]

    def by_level(self, tables: list[np.ndarray] | np.ndarray) -> np.ndarray:
        """Add amounts kept by table entry into the initiator entries that make up each."""
        runs = zip(self._indicators, tables, self.widths, strict=True)
        return np.concatenate([ones.mT @ table[:n, :n] @ ones for ones, table, n in runs])

    def tally(
        self,
        initiators: np.ndarray,
        positions: np.ndarray,
        pairs: tuple[np.ndarray, np.ndarray],
        terms: int,
        workers: Workers = SERIAL,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Sums over pairs of indices into `positions`, with t running from 1 to `terms`.

        Returns each pair's p; by level and initiator entry, the number of pairs and their sum
        of p^t; and the sum of p^t / t.
        """
        shape = (len(self.runs), self.width, self.width)
        tables = np.zeros(shape)
        for padded, table in zip(tables, self.tables(initiators), strict=True):
            padded[: len(table), : len(table)] = table
        codes = np.empty((len(positions), len(self.runs)), np.uint16)
        _encode(np.ascontiguousarray(positions, np.int64), self.widths, codes)
        sources, targets = (np.ascontiguousarray(ends, np.int32).view(np.uint32) for ends in pairs)
        probabilities = np.empty(len(sources))
        inverses = 1 / np.arange(1, terms + 1)

        def work(span: tuple[int, int]) -> tuple[np.ndarray, float]:
            part, sums = slice(*span), np.zeros((*shape, 2))
            ends = sources[part], targets[part]
            return sums, _tally(tables, codes, *ends, inverses, probabilities[part], sums)

        parts = workers.map(work, spans(len(sources), _PAIRS_PER_TASK))
        sums = np.sum([part[0] for part in parts], axis=0)
        counts, powers = self.by_level(sums[..., 0]), self.by_level(sums[..., 1])
        return probabilities, counts, powers, sum(part[1] for part in parts)


@lru_cache(maxsize=64)
def chunks_of(size: int, levels: int) -> Chunks:
    """The shared `Chunks` for a model's shape."""
    return Chunks(size, levels)


@kernel
def _encode(positions: np.ndarray, widths: np.ndarray, codes: np.ndarray) -> None:
    for vertex in range(len(positions)):
        rest = np.uint64(positions[vertex])
        for run in range(len(widths) - 1, -1, -1):
            codes[vertex, run] = rest % np.uint64(widths[run])
            rest //= np.uint64(widths[run])


@kernel
def _tally(
    tables: np.ndarray,
    codes: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    inverses: np.ndarray,
    probabilities: np.ndarray,
    sums: np.ndarray,
) -> float:
    series = 0.0
    for pair in range(len(sources)):
        u, v = sources[pair], targets[pair]
        p = 1.0
        for run in range(len(tables)):
            p *= tables[run, codes[u, run], codes[v, run]]
        probabilities[pair] = p
        power, powers, own = p, 0.0, 0.0
        for term in range(len(inverses)):
            powers += power
            own += power * inverses[term]
            power *= p
            if term > 8 and power < 1e-18 * p:
                break
        series += own
        for run in range(len(tables)):
            sums[run, codes[u, run], codes[v, run], 0] += 1.0
            sums[run, codes[u, run], codes[v, run], 1] += powers
    return series
