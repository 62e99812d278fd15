"""Expected counts of edges and isolated vertices, by degree class and never by pair."""

from functools import reduce

import numpy as np

from krongraph.algebra.classes import MAX_CLASSES, degree_classes
from krongraph.algebra.heavy import heavy_pairs
from krongraph.algebra.kronecker import kron_matvec, kron_vector, place_values, region_mass
from krongraph.errors import KrongraphError

_TERMS = 40
_HEAVY = 0.5


def expected_edges(initiators: np.ndarray, share: float, directed: bool, loops: bool) -> float:
    """Expected edges when each position is kept with probability `share`."""
    n_loops = np.trace(initiators, axis1=1, axis2=2).prod()
    return share**2 * region_mass(initiators, directed, False) + loops * share * float(n_loops)


def expected_degrees(initiators: np.ndarray, shares: np.ndarray | None, loops: bool) -> np.ndarray:
    """The expected out-degree of each position, given the chance that each other is kept."""
    own = kron_vector(np.diagonal(initiators, axis1=1, axis2=2))
    if shares is None:
        return kron_vector(initiators.sum(axis=2)) - (not loops) * own
    return kron_matvec(initiators, shares) + (loops - shares) * own


def log_isolation(
    initiator: np.ndarray,
    levels: int,
    share: np.ndarray | float,
    directed: bool,
    terms: int,
) -> np.ndarray:
    """By a series of `terms`, the log of the chance that no other vertex meets one of each class.

    `initiator` and `share` may carry leading batch axes.
    """
    classes = degree_classes(initiator.shape[-1], levels)
    exponents = np.arange(1, terms + 1)
    powers = initiator[..., None, :, :] ** exponents[:, None, None]
    own = classes.products(np.diagonal(powers, axis1=-2, axis2=-1))
    sums = classes.products(powers.sum(axis=-1)) - own
    if directed:
        sums += classes.products(powers.sum(axis=-2)) - own
    weights = np.asarray(share)[..., None] ** exponents / exponents
    return -np.maximum((weights[..., None] * sums).sum(axis=-2), 0)


def expected_listed(
    initiator: np.ndarray, levels: int, share: np.ndarray | float, directed: bool, loops: bool
) -> np.ndarray:
    """A quick, smooth and batched estimate of the vertices that have an edge."""
    classes = degree_classes(initiator.shape[-1], levels)
    isolation = np.exp(log_isolation(initiator, levels, share, directed, 4))
    if loops:
        isolation *= 1 - classes.products(np.diagonal(initiator, axis1=-2, axis2=-1))
    return share * ((1 - isolation) @ classes.sizes)


def expected_isolated(initiators: np.ndarray, share: float, directed: bool, loops: bool) -> float:
    """Expected isolated vertices when each position is kept with probability `share`."""
    levels, size, _ = initiators.shape
    digits, sizes = _representatives(initiators)
    exponents = np.arange(1, _TERMS + 1)

    def along_levels(factors: np.ndarray) -> np.ndarray:
        return reduce(np.multiply, (factors[level][digits[:, level]] for level in range(levels)))

    powers = initiators[..., None] ** exponents
    own = along_levels(np.einsum("laat->lat", powers))
    sides = [initiators, initiators.transpose(0, 2, 1).copy()] if directed else [initiators]
    sums = sum(along_levels(powers.sum(axis=2 - side)) - own for side in range(len(sides)))
    logs = -np.maximum(sums @ (share**exponents / exponents), 0)
    with np.errstate(divide="ignore"):
        for side in sides:
            slow = (share * along_levels(side.max(axis=2)) > _HEAVY) & (logs > -40)
            for index in np.flatnonzero(slow):
                row = side * (np.arange(size) == digits[index][:, None])[:, :, None]
                _, columns, heavy = heavy_pairs(row, _HEAVY / share)
                heavy = share * heavy[columns != digits[index] @ place_values(size, levels)]
                series = (heavy[:, None] ** exponents / exponents).sum()
                logs[index] += np.log1p(-heavy).sum() + series
    return float(share * sizes @ (np.exp(logs) * (1 - loops * own[:, 0])))


def _representatives(initiators: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The digits of one position of each kind, and how many positions are like it."""
    levels, size, _ = initiators.shape
    kinds = np.unique(initiators, axis=0, return_inverse=True)[1].ravel()
    digits, sizes = np.zeros((1, levels), np.int64), np.ones(1)
    for kind in np.unique(kinds):
        alike = np.flatnonzero(kinds == kind)
        classes = degree_classes(size, len(alike))
        if len(sizes) * len(classes.sizes) > MAX_CLASSES:
            raise KrongraphError(
                f"these initiators give over {MAX_CLASSES:,} distinct expected degrees, "
                "too many to enumerate"
            )
        ascending = (np.arange(len(alike))[:, None] >= classes.counts.cumsum(axis=1)[:, None]).sum(
            2
        )
        digits = np.repeat(digits, len(ascending), axis=0)
        digits[:, alike] = np.tile(ascending, (len(sizes), 1))
        sizes = np.outer(sizes, classes.sizes).ravel()
    return digits, sizes


def isolated_by_position(
    initiators: np.ndarray, shares: np.ndarray, directed: bool, loops: bool
) -> float:
    """Expected isolated vertices when position x is kept with probability `shares[x]`."""
    sides = [initiators, initiators.transpose(0, 2, 1)] if directed else [initiators]
    logs = sum(
        expected_degrees(side**term, shares**term, False) / -term
        for side in sides
        for term in range(1, 7)
    )
    own = kron_vector(np.diagonal(initiators, axis1=1, axis2=2))
    return float(shares @ (np.exp(logs) * (1 - loops * own)))
