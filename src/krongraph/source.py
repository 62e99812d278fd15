"""What the Kronecker model and R-MAT share: initiators and vertices, and sampling."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from krongraph.algebra.kronecker import MAX_POSITIONS, levels_needed, repeated
from krongraph.display import model_html, model_repr
from krongraph.errors import KrongraphError, require_integer
from krongraph.initiator import as_initiator
from krongraph.noise import noisy_levels
from krongraph.runtime.seeds import Rng, draw_seed
from krongraph.sampling.blocks import Sampler
from krongraph.sampling.stream import check_part, map_blocks

if TYPE_CHECKING:
    from krongraph.graph import Graph


class GraphSource(ABC):
    """A random graph on the vertices 0 to ``n_vertices - 1``, drawn whole or as a stream."""

    def __init__(
        self,
        initiator: Any,
        levels: int | None,
        n_vertices: int | None,
        directed: bool,
        loops: bool,
    ) -> None:
        self.directed, self.loops = bool(directed), bool(loops)
        matrix = as_initiator(initiator, symmetric=not directed, stack=True)
        size = matrix.shape[-1]
        if n_vertices is not None:
            n_vertices = require_integer("the number of vertices", n_vertices, 1, MAX_POSITIONS)
        if matrix.ndim == 3 and levels not in (None, len(matrix)):
            raise KrongraphError(f"there are {len(matrix)} initiators for {levels} levels")
        if matrix.ndim == 3:
            levels = len(matrix)
        elif levels is None and n_vertices is not None:
            levels = levels_needed(n_vertices, size)
        levels = checked_levels(levels, size)
        self.initiators = matrix if matrix.ndim == 3 else repeated(matrix, levels)
        self.initiators.flags.writeable = False
        self.n_vertices: int = n_vertices or self.n_positions
        require_room(self.n_vertices, size, levels)

    @property
    def levels(self) -> int:
        """K, the number of Kronecker factors."""
        return len(self.initiators)

    @property
    def size(self) -> int:
        """m, the number of rows of the initiator."""
        return int(self.initiators.shape[1])

    @property
    def n_positions(self) -> int:
        """m^K."""
        return int(self.size**self.levels)

    @property
    def uniform_levels(self) -> bool:
        """Whether all levels share one initiator."""
        return bool((self.initiators == self.initiators[0]).all())

    @property
    def initiator(self) -> np.ndarray:
        """The m x m initiator; the mean of the levels' initiators where these differ."""
        return self.initiators[0] if self.uniform_levels else self.initiators.mean(axis=0)

    def arguments(self) -> dict[str, Any]:
        """The constructor arguments that give this model, as plain Python values."""
        return {
            "initiator": (self.initiator if self.uniform_levels else self.initiators).tolist(),
            "levels": self.levels,
            "directed": self.directed,
            "loops": self.loops,
            "n_vertices": self.n_vertices if self.n_vertices < self.n_positions else None,
        }

    def replace(self, **changes: Any) -> Self:
        """A copy with some constructor arguments changed."""
        return type(self)(**{**self.arguments(), **changes})

    def with_noise(self, amount: float = 0.1, rng: Rng = None) -> Self:
        """A copy whose initiator varies at random from level to level, at the same total.

        This is the noise of Seshadhri, Pinar and Kolda, which smooths the oscillations of the
        degree distribution. `amount` is their b, as a share of the initiator's total.
        """
        seed = draw_seed(sample_seed(rng))
        return self.replace(initiator=noisy_levels(self.initiators, amount, seed))

    @abstractmethod
    def expected_edges(self) -> float:
        """The mean number of edges of a sample."""

    @abstractmethod
    def expected_isolated(self) -> float:
        """The mean number of vertices of a sample that have no edge."""

    @abstractmethod
    def expected_largest_degree(self) -> float:
        """The mean degree, in plus out, of the vertex that expects the most edges."""

    @abstractmethod
    def sampler(self, rng: Rng = None, *, scramble: bool = False) -> Sampler:
        """A picklable description of one sample, from which any block can be drawn."""

    def sample(
        self, rng: Rng = None, *, scramble: bool = False, threads: int | None = None
    ) -> Graph:
        """Draw a graph, in time and memory linear in its edges and vertices.

        The same seed gives the same graph for any number of `threads`. `scramble` gives the
        vertices random numbers in place of their order by position.
        """
        from krongraph.sampling.collect import collect

        return collect(self.sampler(rng, scramble=scramble), threads)

    def iter_edges(
        self,
        rng: Rng = None,
        *,
        scramble: bool = False,
        part: tuple[int, int] = (0, 1),
        threads: int | None = None,
    ) -> Iterator[np.ndarray]:
        """The edges of `sample`, in bounded memory, as int64 arrays of shape (edges, 2).

        An undirected edge comes once. ``part=(i, n)`` gives one of n parts of about equal size.
        """
        sampler = self.sampler(sample_seed(rng, part), scramble=scramble)
        return filter(len, map_blocks(sampler, np.asarray, part, threads))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.arguments() == other.arguments()

    def __hash__(self) -> int:
        return hash((self.n_vertices, self.directed))

    def __repr__(self) -> str:
        return model_repr(type(self), self.initiator, self.uniform_levels, self.arguments())

    def _repr_html_(self) -> str:
        facts = {
            "Levels": f"{self.levels}" + ("" if self.uniform_levels else ", mean initiator shown"),
            "Vertices": f"{self.n_vertices:,} of {self.n_positions:,} positions",
            "Expected edges": f"{self.expected_edges():,.0f}",
            "Kind": ("directed" if self.directed else "undirected")
            + (", with loops" if self.loops else ", no loops"),
        }
        return model_html(type(self).__name__, self.initiator, facts)


def require_source(model: object) -> None:
    """Refuse what cannot be sampled."""
    if not isinstance(model, GraphSource):
        raise KrongraphError(
            f"expected a KroneckerModel, such as result.model, or an RMAT, not {model!r:.60}"
        )


def sample_seed(rng: Rng, part: tuple[int, int] = (0, 1)) -> int:
    """The whole number that names a sample, so that it can be recorded or sent to a worker."""
    if rng is None and check_part(part)[1] > 1:
        raise KrongraphError("a part needs a seed, the same for all, or the parts will not fit")
    if isinstance(rng, Integral):
        return require_integer("the seed", rng, 0)
    # Fifty-three bits survive any reader of JSON.
    return int(draw_seed(rng)) >> 11


def checked_levels(levels: object, size: int) -> int:
    """Validate a number of levels."""
    count = require_integer("levels", levels, 1)
    if count > 62 or size**count > MAX_POSITIONS:
        raise KrongraphError(f"{count} levels give {size}^{count} positions; the limit is 2^62")
    return count


def require_room(n_vertices: int, size: int, levels: int) -> None:
    """Refuse too few levels for the vertices."""
    if n_vertices > size**levels:
        raise KrongraphError(
            f"too few levels: {levels} give {size**levels:,} positions for {n_vertices:,} vertices"
        )
