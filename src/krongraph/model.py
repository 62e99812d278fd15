"""The stochastic Kronecker graph model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from krongraph.algebra import censoring as rules
from krongraph.algebra import expectations
from krongraph.algebra.classes import degree_classes
from krongraph.algebra.kronecker import MAX_POSITIONS, MAX_TABLE, pair_probabilities, repeated
from krongraph.algebra.likelihood import Placement, evaluate
from krongraph.errors import KrongraphError, require_choice, require_integer
from krongraph.initiator import as_initiator, format_initiator
from krongraph.runtime.seeds import Rng, draw_seed, keyed_generator
from krongraph.sampling.exact import ExactSampler
from krongraph.sampling.source import GraphSource, sample_seed
from krongraph.sampling.vertices import VertexMap

_STRATIFIED_UP_TO = 2**22
"""Beyond this many positions no single hub matters, and uniform censoring needs no table."""


class KroneckerModel(GraphSource):
    """Edge (x, y) is present with probability p(x, y) = prod_l P[x_l, y_l], independently.

    x_l is digit l of position x in base m, so the probability matrix is ``np.kron`` of K copies
    of the initiator P.

    Parameters
    ----------
    initiator : array_like or str
        m x m with entries in [0, 1], row = source; or K x m x m, one initiator a level.
    levels : int
        K, with m^K at most 2^62. Not needed with one initiator a level.
    directed, loops : bool
        An undirected model needs a symmetric initiator.
    n_vertices : int, optional
        How many of the m^K positions hold a vertex. By default all.
    censoring : {"uniform", "lowest", "inverse", "matched", "free"}
        The rule for which positions do not.
    occupancy : sequence of int, optional
        For "matched" and "free", which a fit supplies: the vertices in each degree class.

    Examples
    --------
    >>> model = KroneckerModel([[0.9, 0.6], [0.5, 0.2]], levels=10)
    >>> round(model.expected_edges())
    2656
    >>> model.sample(rng=0).n_vertices
    1024
    """

    def __init__(
        self,
        initiator: Any,
        levels: int | None = None,
        *,
        directed: bool = True,
        loops: bool = True,
        n_vertices: int | None = None,
        censoring: str = "uniform",
        occupancy: Sequence[int] | None = None,
    ) -> None:
        self.initiators = stack_levels(initiator, levels, symmetric=not directed)
        self.initiators.flags.writeable = False
        self.directed, self.loops = bool(directed), bool(loops)
        self.n_vertices = self.n_positions
        if n_vertices is not None:
            self.n_vertices = require_integer("the number of vertices", n_vertices, 1)
            require_room(self.n_vertices, self.size, self.levels)
        require_choice("censoring", censoring, rules.RULES)
        self.censoring = censoring
        self.occupancy = self._checked_occupancy(occupancy)
        if self.censored and censoring != "uniform":
            self._require_table(f"the censoring rule {censoring!r}")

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
    def censored(self) -> bool:
        """Whether some positions hold no vertex."""
        return self.n_vertices < self.n_positions

    @property
    def uniform_levels(self) -> bool:
        """Whether all levels share one initiator."""
        return bool((self.initiators == self.initiators[0]).all())

    @property
    def initiator(self) -> np.ndarray:
        """The m x m initiator; the mean of the levels' initiators where these differ."""
        return self.initiators[0] if self.uniform_levels else self.initiators.mean(axis=0)

    def replace(self, **changes: Any) -> KroneckerModel:
        """A copy with some constructor arguments changed."""
        return KroneckerModel(**{**self.arguments(), **changes})

    def arguments(self) -> dict[str, Any]:
        """The constructor arguments that give this model, as plain Python values."""
        return {
            "initiator": (self.initiator if self.uniform_levels else self.initiators).tolist(),
            "levels": self.levels,
            "directed": self.directed,
            "loops": self.loops,
            "n_vertices": self.n_vertices if self.censored else None,
            "censoring": self.censoring,
            "occupancy": None if self.occupancy is None else list(self.occupancy),
        }

    def edge_probability(self, sources: Any, targets: Any) -> np.ndarray:
        """p(x, y) for positions x and y, which broadcast against each other."""
        rows, columns = self._checked_positions(sources), self._checked_positions(targets)
        return pair_probabilities(self.initiators, rows, columns) * (self.loops | (rows != columns))

    def expected_edges(self) -> float:
        """The mean number of edges of a sample; an undirected edge or a loop counts once."""
        shares = self._shares()
        if shares is None:
            share = self.n_vertices / self.n_positions
            return expectations.expected_edges(self.initiators, share, self.directed, self.loops)
        ends = shares @ expectations.expected_degrees(self.initiators, shares, False)
        diagonals = self.initiators * np.eye(self.size)
        n_loops = shares @ expectations.expected_degrees(diagonals, None, True)
        return float((ends if self.directed else ends / 2) + self.loops * n_loops)

    def expected_degrees(self, direction: str = "out") -> np.ndarray:
        """The mean "out" or "in" degree of a vertex at each position. A loop counts once."""
        require_choice("direction", direction, ("out", "in"))
        self._require_table("a degree for each position")
        shares = self._shares()
        if shares is None and self.censored:
            shares = np.full(self.n_positions, self.n_vertices / self.n_positions)
        side = self.initiators if direction == "out" else self.initiators.transpose(0, 2, 1)
        return expectations.expected_degrees(side, shares, self.loops)

    def expected_isolated(self) -> float:
        """The mean number of vertices of a sample that have no edge."""
        shares, kind = self._shares(), (self.directed, self.loops)
        if shares is None:
            share = self.n_vertices / self.n_positions
            return expectations.expected_isolated(self.initiators, share, *kind)
        return expectations.isolated_by_position(self.initiators, shares, *kind)

    def expected_largest_degree(self) -> float:
        """The mean degree, in plus out, of the position that expects the most edges."""
        sides = [self.initiators, self.initiators.transpose(0, 2, 1)][: 1 + self.directed]
        if (shares := self._shares()) is not None:
            degrees = sum(expectations.expected_degrees(side, shares, self.loops) for side in sides)
            return float(np.max(degrees, where=shares > 0, initial=0))
        share, levels = self.n_vertices / self.n_positions, np.arange(self.levels)
        sums = np.array([side.sum(axis=2) for side in sides])
        hubs = np.array([*sums, sums.sum(axis=0)]).argmax(axis=2)
        own = self.initiators[levels, hubs, hubs].prod(axis=1)
        degrees = share * sums[:, levels, hubs].prod(axis=2) + (self.loops - share) * own
        return float(degrees.sum(axis=0).max())

    def log_likelihood(self, graph: Any, positions: Any = None, vertices: str = "padded") -> float:
        """The exact log-likelihood: the sum of log p over edges and log(1 - p) over other pairs.

        Parameters
        ----------
        graph
            Anything that `as_graph` takes. A model without loops leaves the graph's loops out.
        positions : array_like, optional
            The distinct position of each vertex. By default vertex v is at position v.
        vertices : {"padded", "censored"}
            Whether the pairs of all m^K positions count, or only those of the graph's vertices.
        """
        return evaluate(self.initiators.copy(), self.place(graph, positions, vertices)).value

    def gradient(self, graph: Any, positions: Any = None, vertices: str = "padded") -> np.ndarray:
        """The derivative of `log_likelihood` in each entry, changed at all levels together.

        For an undirected model the derivative in a mirrored pair is split evenly between the two.
        """
        initiators = self.initiators.copy()
        likelihood = evaluate(initiators, self.place(graph, positions, vertices))
        gradient = likelihood.gradient(initiators).sum(axis=0)
        return gradient if self.directed else (gradient + gradient.T) / 2

    def place(self, graph: Any, positions: Any = None, vertices: str = "padded") -> Placement:
        """Check that a graph and its positions suit the model, and lay the one on the other."""
        from krongraph.convert import as_graph
        from krongraph.graph import is_symmetric

        require_choice("vertices", vertices, ("padded", "censored"))
        graph = as_graph(graph)
        if not self.directed and not is_symmetric(graph):
            raise KrongraphError("an undirected model cannot score a directed graph")
        graph = graph.with_direction(self.directed)
        require_room(graph.n_vertices, self.size, self.levels)
        given = np.arange(graph.n_vertices) if positions is None else positions
        placed = self._checked_positions(given)
        if placed.shape != (graph.n_vertices,):
            raise KrongraphError(
                f"the graph has {graph.n_vertices:,} vertices but {placed.size:,} positions"
            )
        if (np.diff(np.sort(placed)) == 0).any():
            raise KrongraphError("two vertices have the same position")
        occupied = None
        if vertices == "censored" and graph.n_vertices < self.n_positions:
            self._require_table("the censored likelihood")
            occupied = np.zeros(self.n_positions, bool)
            occupied[placed] = True
        edges = (graph if self.loops else graph.without_loops()).edges()
        return Placement(edges, placed, occupied, self.directed, self.loops)

    def sampler(self, rng: Rng = None, *, scramble: bool = False) -> ExactSampler:
        """A picklable description of one sample, from which any block can be drawn."""
        seed = draw_seed(sample_seed(rng))
        streams = keyed_generator(seed)
        key, table = draw_seed(streams), None
        if (quotas := self._quotas()) is not None:
            occupied = rules.draw_occupied(self.size, self.levels, quotas, draw_seed(streams))
            table = np.where(occupied, np.cumsum(occupied, dtype=np.int32) - 1, -1)
        keyed = scramble or (self.censored and table is None)
        vertices = VertexMap(self.n_positions, self.n_vertices, table, key if keyed else None)
        return ExactSampler(
            self.initiators.copy(), self.directed, self.loops, vertices, self.expected_edges(), seed
        )

    def _quotas(self) -> np.ndarray | None:
        """The vertices in each degree class; None where every position is as likely to be kept."""
        if not self.censored:
            return None
        if self.occupancy is not None:
            return np.array(self.occupancy)
        if self.censoring == "uniform" and self.n_positions > _STRATIFIED_UP_TO:
            return None
        return rules.class_quotas(self.censoring, self.initiator, self.levels, self.n_vertices)

    def _shares(self) -> np.ndarray | None:
        if (quotas := self._quotas()) is None:
            return None
        classes = degree_classes(self.size, self.levels)
        return (quotas / classes.sizes)[classes.of_positions()]

    def _require_table(self, job: str) -> None:
        if self.n_positions > MAX_TABLE:
            raise KrongraphError(
                f"{job} needs at most {MAX_TABLE:,} positions, not {self.size}^{self.levels}"
            )

    def _checked_positions(self, positions: Any) -> np.ndarray:
        array = np.asarray(positions)
        if array.size and (
            array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= self.n_positions
        ):
            raise KrongraphError(f"positions must be integers from 0 to {self.n_positions - 1:,}")
        return array.astype(np.int64)

    def _checked_occupancy(self, occupancy: Sequence[int] | None) -> tuple[int, ...] | None:
        if (occupancy is not None) != (self.censoring in rules.RECORDED_RULES):
            raise KrongraphError("an occupancy goes with the rules 'matched' and 'free', no others")
        if occupancy is None:
            return None
        counts, sizes = np.array(occupancy, object), degree_classes(self.size, self.levels).sizes
        if counts.shape != sizes.shape:
            raise KrongraphError(f"the occupancy must list {len(sizes)} degree classes")
        checked = tuple(
            require_integer("a class's occupancy", count, 0, room)
            for count, room in zip(counts, sizes.tolist(), strict=True)
        )
        if sum(checked) != self.n_vertices:
            raise KrongraphError(f"the occupancy must add up to {self.n_vertices:,} vertices")
        return checked

    def __repr__(self) -> str:
        parts = [repr(format_initiator(self.initiator)), f"levels={self.levels}"]
        if not self.uniform_levels:
            parts[0] = f"<one initiator a level, mean {parts[0]}>"
        parts += [f"{flag}=False" for flag in ("directed", "loops") if not getattr(self, flag)]
        if self.censored:
            parts += [f"n_vertices={self.n_vertices}", f"censoring={self.censoring!r}"]
        return f"KroneckerModel({', '.join(parts)})"


def stack_levels(initiator: Any, levels: int | None, symmetric: bool) -> np.ndarray:
    """Validate an initiator and its levels, and return one initiator a level."""
    matrix = as_initiator(initiator, symmetric=symmetric, stack=True)
    if matrix.ndim == 3 and levels not in (None, len(matrix)):
        raise KrongraphError(f"there are {len(matrix)} initiators for {levels} levels")
    count = checked_levels(len(matrix) if matrix.ndim == 3 else levels, matrix.shape[-1])
    return matrix if matrix.ndim == 3 else repeated(matrix, count)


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
