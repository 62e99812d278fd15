"""The exact sampler: every pair is an independent Bernoulli draw.

A pair is an edge if it is hit by a Poisson process of rate -log(1 - p). That rate is met as the
sum of three: p, by ball dropping; up to p^2 more, by thinned ball dropping on the squared
initiator; and what is still missing, which is nothing unless p > 0.68, pair by pair.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from krongraph.algebra.heavy import heavy_pairs
from krongraph.algebra.kronecker import region_mass
from krongraph.errors import KrongraphError
from krongraph.runtime.seeds import draw_seed, keyed_generator
from krongraph.sampling.balls import drop_balls
from krongraph.sampling.blocks import Block, Cells, Piece, plan_blocks, restrict_rows
from krongraph.sampling.vertices import VertexMap

MAX_DEGREE = 2**27
"""A row is drawn in one piece, so this bounds the memory of a block."""

_HEAVY = 0.68
_LOG_UNIT = 2.0**47
"""Logarithms travel through ball dropping as integers in units of the inverse of this."""


@dataclass(frozen=True)
class ExactSampler:
    """One sample of a stochastic Kronecker graph."""

    initiators: np.ndarray
    directed: bool
    loops: bool
    vertices: VertexMap
    expected_edges: float
    seed: np.uint64

    def __post_init__(self) -> None:
        require_drawable_degree(self.initiators.sum(axis=2).max(axis=1).prod())

    @property
    def n_vertices(self) -> int:
        """The ids run from 0 to one less than this."""
        return self.vertices.count

    @property
    def in_order(self) -> bool:
        """Whether the edges come sorted."""
        return self.vertices.keeps_order

    def plan(self, part: int = 0, parts: int = 1) -> Iterator[Piece]:
        """The blocks of one part."""
        row_sums = self.initiators.sum(axis=2)
        totals = row_sums.sum(axis=1)

        def split(block: Block) -> np.ndarray:
            return block.load * row_sums[block.depth] / totals[block.depth]

        return plan_blocks(totals.prod(), split, part, parts)

    def draw(self, block: Block) -> np.ndarray:
        """A block's edges."""
        levels, size, _ = self.initiators.shape
        rng = keyed_generator(self.seed, block.depth, block.prefix)
        weights = restrict_rows(self.initiators, block.depth, block.prefix)
        cells = Cells(size, levels, block, self.directed, self.loops)
        hits = [cells.drop(weights, int(rng.poisson(block.load)), draw_seed(rng))]

        squares = weights**2
        if count := int(rng.poisson(region_mass(squares, True, True))):
            seed = draw_seed(rng)
            logs = np.rint(np.log(np.maximum(weights, 1e-300)) * _LOG_UNIT)
            p = np.exp(drop_balls(squares, logs, count, seed) / _LOG_UNIT)
            with np.errstate(divide="ignore"):
                accepted = rng.random(count) * p**2 < -np.log1p(-p) - p
            hits.append(cells.drop(squares, count, seed)[accepted])

        if weights.max(axis=(1, 2)).prod() > _HEAVY:
            rows, columns, p = heavy_pairs(weights, _HEAVY)
            accepted = rng.random(len(p)) >= (1 - p) * np.exp(p + p**2)
            hits.append(cells.keys(rows[accepted], columns[accepted]))

        keys = cells.distinct(cells.allowed(np.concatenate(hits) if len(hits) > 1 else hits[0]))
        return self.vertices.apply(cells.edges(keys), self.directed)


def require_drawable_degree(degree: float) -> None:
    """Refuse a model with a row too full to draw."""
    if degree > MAX_DEGREE:
        raise KrongraphError(
            f"the largest vertex would have about {degree:.3g} edges; the limit is {MAX_DEGREE:,}"
        )
