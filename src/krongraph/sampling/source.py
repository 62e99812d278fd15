"""What every model that can be sampled offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from krongraph.errors import KrongraphError, require_integer
from krongraph.runtime.seeds import Rng, draw_seed
from krongraph.sampling.blocks import Sampler
from krongraph.sampling.stream import check_part, map_blocks

if TYPE_CHECKING:
    from krongraph.graph import Graph


class GraphSource(ABC):
    """A random graph on the vertices 0 to ``n_vertices - 1``, drawn whole or as a stream."""

    n_vertices: int
    directed: bool

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """The constructor arguments that give this model, as plain Python values."""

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
