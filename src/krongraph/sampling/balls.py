"""Ball dropping: independent cells of a Kronecker matrix, each in proportion to its entry."""

import numpy as np

from krongraph.runtime.jit import kernel
from krongraph.runtime.streams import random_bits

_INDEX_BITS = 11
_LOG_UNIT = 2.0**47
"""Logarithms travel through ball dropping as integers in units of the inverse of this."""


def drop_balls(weights: np.ndarray, values: np.ndarray, count: int, seed: np.uint64) -> np.ndarray:
    """For each of `count` balls, pick an entry at each level and add up the entries' `values`.

    The picks depend on the weights, the count and the seed alone, so a second call with other
    values describes the same balls.
    """
    sums = np.zeros(count, np.int64)
    if count:
        weights = weights.reshape(len(weights), -1)
        # Small tables for few balls: building one must not cost more than using it.
        bits = max(min(_INDEX_BITS, (count // 16).bit_length()), (weights[0].size - 1).bit_length())
        slots = 1 << bits
        options = (weights > 0).sum(axis=1)
        order = np.argsort(-options, kind="stable")
        _drop(
            weights[order],
            values.reshape(weights.shape)[order].astype(np.int64, copy=False),
            options[order],
            seed,
            bits,
            np.empty(slots),
            np.empty((4, slots), np.int64),
            sums,
        )
    return sums


def ball_weights(
    weights: np.ndarray, factors: np.ndarray, count: int, seed: np.uint64
) -> np.ndarray:
    """For the balls of `drop_balls`, the product of `factors` at their picks."""
    logs = np.rint(np.log(np.maximum(factors, 1e-300)) * _LOG_UNIT)
    return np.exp(drop_balls(weights, logs, count, seed) / _LOG_UNIT)


@kernel
def _drop(
    weights: np.ndarray,
    values: np.ndarray,
    options: np.ndarray,
    seed: np.uint64,
    bits: int,
    mass: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Merge as many levels as fit into one alias table, draw from it, and go on."""
    done = 0
    own, alias, cuts, queue = scratch[0], scratch[1], scratch[2], scratch[3]
    while done < len(weights):
        done += _merge_levels(weights, values, options, mass, own)
        _build_alias(mass, own, alias, cuts, queue, 2.0 ** (63 - bits))
        _add_draws(own, alias, cuts, bits, random_bits(seed, done), sums)


@kernel
def _merge_levels(
    weights: np.ndarray, values: np.ndarray, options: np.ndarray, mass: np.ndarray, own: np.ndarray
) -> int:
    """Fill the outcomes of the first levels that fit, with masses of mean 1; return how many.

    `options` counts each level's entries above zero, and is set to -1 for a level that is used.
    """
    for slot in range(len(mass)):
        mass[slot], own[slot] = 0.0, 0
    mass[0], filled, merged = len(mass), 1, 0
    for level in range(len(weights)):
        if options[level] < 0 or filled * options[level] > len(mass):
            continue
        total = 0.0
        for weight in weights[level]:
            total += weight
        start = filled * options[level]
        for entry in range(weights.shape[1]):
            if weights[level, entry] > 0:
                start -= filled
                for slot in range(filled):
                    mass[start + slot] = mass[slot] * (weights[level, entry] / total)
                    own[start + slot] = own[slot] + values[level, entry]
        filled *= options[level]
        options[level], merged = -1, merged + 1
    # An unused slot always defers to its alias; should rounding leave it none, it is still valid.
    for slot in range(filled, len(mass)):
        own[slot] = own[0]
    return merged


@kernel
def _build_alias(
    mass: np.ndarray,
    own: np.ndarray,
    alias: np.ndarray,
    cuts: np.ndarray,
    queue: np.ndarray,
    unit: float,
) -> None:
    """Vose's method. `queue` holds the light slots from its front, the others from its back."""
    light, heavy = 0, len(mass)
    for slot in range(len(mass)):
        alias[slot], cuts[slot] = own[slot], 0
        is_light = mass[slot] < 1
        queue[light if is_light else heavy - 1] = slot
        light += is_light
        heavy -= not is_light
    while light > 0 and heavy < len(mass):
        light -= 1
        slot, donor = queue[light], queue[heavy]
        alias[slot], cuts[slot] = own[donor], np.int64(mass[slot] * unit)
        mass[donor] -= 1 - mass[slot]
        if mass[donor] < 1:
            queue[light] = donor
            light += 1
            heavy += 1


@kernel
def _add_draws(
    own: np.ndarray,
    alias: np.ndarray,
    cuts: np.ndarray,
    bits: int,
    seed: np.uint64,
    sums: np.ndarray,
) -> None:
    mask, shift = np.uint64((1 << bits) - 1), np.uint64(bits + 1)
    for ball in range(len(sums)):
        random = random_bits(seed, ball)
        slot = random & mask
        first, second = own[slot], alias[slot]
        sums[ball] += first if np.int64(random >> shift) < cuts[slot] else second
