"""A Markov chain over the positions of a graph's vertices, given the initiator."""

import numpy as np

from krongraph.algebra.kronecker import kron_vector, place_values, repeated
from krongraph.algebra.likelihood import Likelihood, Placement, evaluate, series_over_pairs
from krongraph.fitting.likelihood import swaps
from krongraph.fitting.likelihood.fixed_set import FixedSetSeries
from krongraph.fitting.likelihood.moves import random_jumps, sweep_phases
from krongraph.fitting.likelihood.vacancies import fill_vacancies
from krongraph.fitting.skeleton import MUTUAL, OUT, Skeleton
from krongraph.runtime.seeds import draw_seed
from krongraph.runtime.threads import SERIAL, Workers

_ROUGH = 3e-3
"""The relative error allowed in an absent pair's term while the chain runs. Most are far closer."""
_SWEEPS_PER_REFILL = 2
"""Moves to censored positions cost a new sum over the occupied ones, so they come less often."""


class Chain:
    """Samples positions from their posterior, under a uniform prior.

    Parameters
    ----------
    skeleton
        The graph.
    size, levels
        m and K.
    taken
        Distinct positions: those of the skeleton's active vertices, in rank order, and then any
        that isolated vertices hold. The rest are censored.
    loops
        Whether the model has loops.
    free
        Whether vertices may move to censored positions; if not, the occupied set is fixed.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        size: int,
        levels: int,
        taken: np.ndarray,
        loops: bool,
        free: bool,
        rng: np.random.Generator,
        workers: Workers = SERIAL,
    ) -> None:
        self.skeleton, self.size, self.levels, self.loops = skeleton, size, levels, loops
        self.padded = len(taken) == size**levels
        self._free, self._rng, self._workers = free and not self.padded, rng, workers
        self._over_pairs = series_over_pairs if self.padded else FixedSetSeries()
        self._sweeps = 0
        n, owners = skeleton.n_active, skeleton.owners()
        others = skeleton.neighbours.view(np.int32)
        forward = skeleton.kinds & OUT > 0 if skeleton.directed else others < owners
        self._n_links = int(np.count_nonzero(forward))
        self.edges = (
            np.concatenate([owners[forward], skeleton.looped]),
            np.concatenate([others[forward], skeleton.looped]),
        )
        self._in_shift = 32 if skeleton.directed else 0
        self._multiplicities = np.ones(len(self.edges[0]), np.int32)

        # A slot's outgoing edge is incoming for the neighbour that counts it.
        by_kind = np.array([0, 1 << 32, 1, (1 << 32) + 1]) if skeleton.directed else np.ones(4, int)
        summaries = np.zeros((n + 1, 4), np.int64)
        linked = np.flatnonzero(np.diff(skeleton.starts))
        firsts = skeleton.starts[linked]
        own = by_kind[[0, 2, 1, MUTUAL]]
        summaries[linked, swaps.TOTAL] = np.add.reduceat(own[skeleton.kinds], firsts)
        summaries[linked, swaps.FILTER] = np.bitwise_or.reduceat(
            np.int64(1) << (others & 63), firsts
        )
        summaries[skeleton.looped, swaps.LOOP] = 1
        occupants = np.full(size**levels, swaps.VACANT, np.int32)
        occupants[taken] = np.minimum(np.arange(len(taken)), n)
        self._state = swaps.State(
            occupants,
            np.zeros((levels, n + 1, size - 1), np.int64),
            summaries,
            np.append(skeleton.starts, skeleton.starts[-1]),
            skeleton.neighbours,
            by_kind[skeleton.kinds],
        )
        self.positions = np.array(taken[:n], np.int64)
        """The position of each active vertex, in rank order."""
        links = slice(self._n_links)
        self._add_to_histograms(*(part[links] for part in (*self.edges, self._multiplicities)))
        self._scratch = [np.empty(size ** (levels - 1), np.int32) for _ in range(2)]

    def placement(self) -> Placement:
        """The graph as it lies now."""
        occupied = None if self.padded else self._state.occupants != swaps.VACANT
        return Placement(self.edges, self.positions, occupied, self.skeleton.directed, self.loops)

    def likelihood(self, initiator: np.ndarray) -> Likelihood:
        """The likelihood at the present positions, accurate enough for an M-step."""
        initiators = repeated(initiator, self.levels)
        return evaluate(initiators, self.placement(), _ROUGH, self._workers, self._over_pairs)

    def expected_edges(self, initiator: np.ndarray) -> np.ndarray:
        """Among the occupied positions, summed over the levels by the entry that they use."""
        initiators = repeated(initiator, self.levels)
        return self._over_pairs(initiators, self.placement(), 1, self._workers)[0].sum(axis=0)

    def graph_positions(self) -> np.ndarray:
        """The position of each row of the graph. Isolated rows draw from those held for them."""
        order, n = self.skeleton.order, self.skeleton.n_active
        spare = np.flatnonzero(self._state.occupants == n)
        positions = np.empty(len(order), np.int64)
        positions[order[:n]] = self.positions
        positions[order[n:]] = self._rng.choice(spare, len(order) - n, replace=False)
        return positions

    def redraw_multiplicities(self, probabilities: np.ndarray) -> None:
        """The Gibbs step for the multiplicities, given each edge's present probability."""
        changed, steps = np.empty((2, len(probabilities)), np.int32)
        seed = draw_seed(self._rng)
        count = swaps.draw_multiplicities(probabilities, seed, self._multiplicities, changed, steps)
        self._state.summaries[self.skeleton.looped, swaps.LOOP] = self._multiplicities[
            self._n_links :
        ]
        count = int(np.searchsorted(changed[:count], self._n_links))
        sources, targets = (ends[changed[:count]] for ends in self.edges)
        swaps.add_to_slots(self._state, sources, targets, steps[:count], self._in_shift)
        self._add_to_histograms(sources, targets, steps[:count])

    def step(self, initiator: np.ndarray) -> float:
        """One round with the initiator held. Returns the log-likelihood before it."""
        likelihood = self.likelihood(initiator)
        self.redraw_multiplicities(likelihood.edge_probabilities)
        self.sweep(initiator)
        return likelihood.value

    def sweep(self, initiator: np.ndarray) -> None:
        """Offer every vertex a few swaps at each level."""
        logs, rng = np.log(initiator), self._rng

        def run(task: tuple[np.ndarray, np.uint64, np.ndarray]) -> None:
            moves, seed, firsts = task
            room = self.levels * self.size
            scratch = np.empty(room, np.uint64), np.empty((room, 2), np.int64), np.empty((room, 2))
            swaps.sweep(self._state, moves, logs, seed, firsts, *scratch)

        jumps = random_jumps(self.size, self.levels, 32, rng)
        for phase in [*sweep_phases(self.size, self.levels, rng), [jumps]]:
            tasks = [(moves, draw_seed(rng), self._scratch[i]) for i, moves in enumerate(phase)]
            self._workers.map(run, tasks)
        self._sweeps += 1
        if self._free and self._sweeps % _SWEEPS_PER_REFILL == 0:
            self._fill_vacancies(initiator, logs)
            self._over_pairs = FixedSetSeries()
        occupants = self._state.occupants
        # Isolated vertices and vacancies all land in the last, spare entry.
        positions = np.empty(self.skeleton.n_active + 1, np.int64)
        positions[occupants] = np.arange(len(occupants))
        self.positions = positions[:-1]

    def _fill_vacancies(self, initiator: np.ndarray, logs: np.ndarray) -> None:
        sides = np.array([initiator, initiator.T] if self.skeleton.directed else [initiator])
        degrees = np.sum([kron_vector([side.sum(axis=1)] * self.levels) for side in sides], axis=0)
        prices = degrees * min(1.0, np.sqrt(2 * self._n_links / np.sum(degrees)))
        n_positions = len(self._state.occupants)
        fill_vacancies(
            self._state,
            sides,
            logs,
            self.loops,
            prices,
            self._rng.integers(n_positions, size=n_positions),
            draw_seed(self._rng),
            np.empty((2, self.levels), np.int64),
            np.zeros(n_positions, np.uint64),
        )

    def _add_to_histograms(
        self, sources: np.ndarray, targets: np.ndarray, steps: np.ndarray
    ) -> None:
        positions, places = self.positions.astype(np.uint32), place_values(self.size, self.levels)

        def add(level: int) -> None:
            higher = positions // np.uint32(places[level])
            digits = (higher - higher // self.size * self.size).astype(np.uint8)
            histogram = self._state.histograms[level]
            swaps.add_to_histogram(histogram, digits, sources, targets, steps, self._in_shift)

        team = self._workers if len(steps) + len(positions) > 50_000 else SERIAL
        team.map(add, list(range(self.levels)))
