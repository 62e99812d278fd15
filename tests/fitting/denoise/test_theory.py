import dense
import dense_denoise as paper
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import krongraph as kg
from krongraph.fitting import denoise as theory

X = np.array([[2.0, 0.5], [-0.5, -2.0]])


@given(st.integers(2, 4), st.integers(1, 3), st.floats(0.3, 0.7), st.integers(0, 99))
def test_operators_rank_and_error_against_dense_matrices(size, levels, p, seed):
    X, n = np.random.default_rng(seed).uniform(-0.4, 0.4, (size, size)), size**levels
    signal, expected = theory.signal_matrix(p, X, levels), paper.signal(p, X, levels)
    linear = theory.linearized_probabilities(p, X, levels)
    np.testing.assert_allclose(signal.toarray(), expected, atol=1e-14)
    np.testing.assert_allclose(signal.T @ np.arange(n), expected.T @ np.arange(n), atol=1e-12)
    np.testing.assert_allclose(linear.toarray(), p**levels + np.sqrt(n) * expected, atol=1e-14)
    rank = theory.rank_bound(size, levels)
    assert np.linalg.matrix_rank(expected) == rank == linear.left.shape[1]
    np.testing.assert_allclose(signal.svd()[1], np.linalg.svdvals(expected)[:rank], atol=1e-13)

    gap = dense.probabilities(theory.model_from(p, X, levels)) - linear.toarray()
    error = theory.linearization_error(p, X, levels)
    assert np.abs(gap).max() <= error.largest_entry + 1e-14
    assert error.frobenius == pytest.approx(np.linalg.norm(gap), abs=1e-6)


def test_the_error_rates_of_proposition_1():
    for levels in (14, 20, 28):
        error = theory.linearization_error(0.5 ** (1 / levels), X, levels)
        assert 0.9 < error.largest_entry * 2**levels / levels**2 < 1.2
        assert 0.7 < error.frobenius / levels < 0.85


def test_the_quarter_circle_law():
    present = np.random.default_rng(0).random((600, 600)) < 0.3
    values = np.linalg.svdvals((present - 0.3) / np.sqrt(600))
    grid = np.linspace(-0.1, 1.2, 2601)
    law = np.cumsum(theory.quarter_circle(grid, 0.3)) * (grid[1] - grid[0])
    assert np.abs(law - (values[:, None] <= grid).mean(axis=0)).max() < 0.01
    assert values[0] == pytest.approx(theory.bulk_edge(0.3), rel=0.02)


def test_spikes_overlaps_and_error_match_samples():
    p, X, levels = 0.5**0.1, np.array([[0.6, 0.6], [-0.6, -0.6]]), 10
    left, strengths, right = theory.signal_matrix(p, X, levels).svd()
    signal, seen = theory.signal_matrix(p, X, levels).toarray(), []
    for seed in range(4):
        present = np.random.default_rng(seed).random(signal.shape) < 0.5 + 32 * signal
        denoised = theory.denoise(present, rank=1)
        u, _, v = denoised.signal.svd()
        overlaps = (u[:, 0] @ left[:, 0]) ** 2, (v[:, 0] @ right[:, 0]) ** 2
        error = ((denoised.signal.toarray() - signal) ** 2).sum()
        seen.append([denoised.singular_values[0], *overlaps, error])
    overlap = theory.spike_overlaps(strengths, 0.5)[0]
    assert 0.5 < overlap < 0.8
    spike, error = theory.spike_positions(strengths, 0.5)[0], theory.predicted_error(strengths, 0.5)
    np.testing.assert_allclose(np.mean(seen, axis=0), [spike, overlap, overlap, error], rtol=0.05)


def test_a_signal_below_the_transition_is_lost():
    assert theory.spike_positions([0.2], 0.5) == theory.bulk_edge(0.5)
    assert theory.spike_overlaps([0.2], 0.5) == 0
    assert theory.predicted_error([0.2, 0.3], 0.5) == pytest.approx(0.13)


@pytest.mark.parametrize(
    "call",
    [
        lambda: theory.model_from(0.9, X, 2),
        lambda: theory.signal_matrix(0.5, [1, 2], 3),
        lambda: theory.signal_matrix(0.5, X, 50),
        lambda: theory.quarter_circle(1, 1.5),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(kg.KrongraphError):
        call()
