"""The large entries of the residual S - Theta Y, found tile by tile."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from krongraph.fitting.denoise.denoising import Denoised
from krongraph.fitting.denoise.design import Design
from krongraph.fitting.denoise.digits import digit_table, indicators
from krongraph.runtime.threads import spans

_TILE_ROWS, _TILE_COLUMNS = 128, 512


class Tile(NamedTuple):
    """Part of the residual."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    column_digits: np.ndarray
    """One-hot, (columns, K m)."""


class Residual:
    """The rows of S - Theta Y that a solver reads: all, or a sample with weights.

    Rows and columns go in descending order of the norms of their factors. The product of two
    norms bounds an entry of S, so the tiles that cannot hold a large entry are never computed.
    """

    def __init__(self, denoised: Denoised, sample: int | None, rng: np.random.Generator) -> None:
        self.signal, self.size, self.levels = denoised.signal, denoised.size, denoised.levels
        self.digits = digit_table(self.size, self.levels)
        self._row_norms, self._column_norms = (
            np.sqrt(np.einsum("ij,ij->i", side, side))
            for side in (self.signal.left, self.signal.right)
        )
        self._rows = np.argsort(-self._row_norms, kind="stable")
        self._columns = np.argsort(-self._column_norms, kind="stable")
        self.weights = np.ones(len(self._rows))
        """How many rows each sampled row stands for."""
        self.design = Design.of_all_rows(self.size, self.levels)
        if sample is not None and sample < len(self._rows):
            self._sample(sample, rng)

    def _sample(self, count: int, rng: np.random.Generator) -> None:
        """Keep the heaviest rows, which a uniform sample misses, and draw the rest uniformly."""
        certain = count // 4
        others = self._rows[certain:]
        drawn = others[np.sort(rng.choice(len(others), count - certain, replace=False))]
        self.weights[drawn] = len(others) / len(drawn)
        self._rows = np.append(self._rows[:certain], drawn)
        self.design = Design.of_rows(self.digits[self._rows], self.weights[self._rows], self.size)

    @property
    def n_entries(self) -> int:
        """The number of entries in the rows that are read."""
        return len(self._rows) * len(self._columns)

    def tiles(
        self, cell: np.ndarray, cutoff: Callable[[], float], tick: Callable[[], None]
    ) -> Iterator[Tile]:
        """The tiles that hold an entry larger than `cutoff()`, which must never fall."""
        reach = self.levels * np.abs(cell).max()
        row_spans = spans(len(self._rows), _TILE_ROWS)
        for first, last in spans(len(self._columns), _TILE_COLUMNS):
            columns, right = self._columns[first:last], None
            for low, high in row_spans:
                rows = self._rows[low:high]
                if self._row_norms[rows[0]] * self._column_norms[columns[0]] + reach <= cutoff():
                    break
                if right is None:
                    one_hot = indicators(self.digits[columns], self.size).reshape(len(columns), -1)
                    right = np.hstack([self.signal.right[columns], one_hot]).T
                fitted = cell.take(self.digits[rows], axis=0).reshape(len(rows), -1)
                left = np.hstack([self.signal.left[rows], -fitted])
                values = left @ right
                if max(values.max(), -values.min()) > cutoff():
                    yield Tile(rows, columns, values, one_hot)
                tick()
            if right is None:
                return

    def at(self, cell: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Single entries."""
        values = np.empty(len(rows))
        for low, high in spans(len(rows), 2**13):
            x, y = rows[low:high], columns[low:high]
            signal = np.einsum("ij,ij->i", self.signal.left[x], self.signal.right[y])
            values[low:high] = signal - cell[self.digits[x], self.digits[y]].sum(axis=1)
        return values

    def project_tile(self, tile: Tile, values: np.ndarray) -> np.ndarray:
        """Theta' times the matrix that holds `values` in a tile and 0 elsewhere."""
        by_column_digit = (values @ tile.column_digits).reshape(-1, self.size)
        return indicators(self.digits[tile.rows].ravel(), self.size).T @ by_column_digit

    def project_entries(
        self, rows: np.ndarray, columns: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """Theta' times a sparse matrix."""
        sums = np.zeros(self.size**2)
        for low, high in spans(len(rows), 2**13):
            cells = self.digits[rows[low:high]].astype(np.intp) * self.size
            cells += self.digits[columns[low:high]]
            sums += np.bincount(cells.ravel(), np.repeat(values[low:high], self.levels), len(sums))
        return sums.reshape(self.size, self.size)
