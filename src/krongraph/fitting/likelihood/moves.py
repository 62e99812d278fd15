"""The proposals of one sweep. See `swaps.sweep` for the form of a move."""

import numpy as np

_SPLIT_FROM = 2**12
"""With this many positions, a sweep is cut in two halves that can run at once."""


def sweep_phases(size: int, levels: int, rng: np.random.Generator) -> list[list[np.ndarray]]:
    """Lists of moves, in phases. The lists of one phase share no position and no level."""
    if size**levels < _SPLIT_FROM or levels < 5:
        return [[_local_moves(size, levels, rng.permutation(levels), rng)]]
    # A high level splits the positions, so that the halves rarely share a cache line.
    split = rng.integers(levels - int(np.log(32) / np.log(size)))
    others = rng.permutation(np.delete(np.arange(levels), split))
    groups = [_local_moves(size, levels, others[half::2], rng) for half in range(2)]
    phases = []
    for phase in range(2):
        halves = []
        for half in range(2):
            digits = np.arange(half, size, 2)
            moves = np.repeat(groups[half ^ phase], len(digits), axis=0)
            moves[:, split] = np.resize(digits, len(moves))[:, None]
            halves.append(moves)
        phases.append(halves)
    return phases


def _local_moves(
    size: int, levels: int, chosen: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """At each chosen level: change a digit; exchange it with other levels', keeping the degree."""
    pairs = np.array([(a, b) for b in range(size) for a in range(b)])
    count, each = len(chosen), np.arange(len(chosen))
    partners = min(count - 1, 2 if size == 2 else 1)
    moves = np.full((1 + partners, count, len(pairs), levels, 2), -1, np.int64)
    moves[:, each, :, chosen] = pairs
    for shift in range(1, 1 + partners):
        moves[shift, each, :, chosen[each - shift]] = pairs[:, ::-1]
    moves = moves.reshape(-1, levels, 2)
    return moves[rng.permutation(len(moves))]


def random_jumps(size: int, levels: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Swaps of any two positions, which reach what local moves among occupied positions cannot."""
    return rng.integers(size, size=(count, levels, 2))
