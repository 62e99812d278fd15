from functools import partial

import dense
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import krongraph as kg
from krongraph.fitting import estimators

SAMPLED = [
    estimators.monte_carlo,
    partial(estimators.importance_sampling, refined=False),
    estimators.importance_sampling,
]
KINDS = [(directed, loops) for directed in (True, False) for loops in (True, False)]


def dense_term(model, positions):
    vertices = "padded" if positions is None else "censored"
    positions = np.arange(1) if positions is None else positions
    empty = np.zeros((len(positions),) * 2, bool)
    rest = (empty, positions, vertices, model.directed, model.loops)
    return (
        dense.log_likelihood(model.initiators, *rest),
        dense.gradient(model.initiator, model.levels, *rest),
    )


def some_positions(model, seed):
    return np.random.default_rng(seed).permutation(model.n_positions)[: model.n_positions * 2 // 3]


@given(dense.models(extremes=(0.0, 0.9999)), st.booleans())
def test_the_exact_term_is_the_dense_sum(model, censored):
    positions = some_positions(model, 0) if censored else None
    value, gradient = dense_term(model, positions)
    found = estimators.exact(model, positions)
    assert found.value == pytest.approx(value, rel=1e-9, abs=1e-10)
    np.testing.assert_allclose(found.gradient, gradient, rtol=1e-7, atol=1e-7)
    assert found.stderr is None


@given(dense.models(), st.booleans(), st.integers(1, 4))
def test_the_series_is_the_dense_sum_of_powers(model, censored, terms):
    positions = some_positions(model, 1) if censored else np.arange(model.n_positions)
    p = dense.probabilities(model)[np.ix_(positions, positions)]
    p = p[dense.counted_pairs(len(p), model.directed, model.loops)]
    expected = -sum((p**term).sum() / term for term in range(1, terms + 1))
    found = estimators.taylor_series(model, positions if censored else None, terms=terms)
    assert found.value == pytest.approx(expected, rel=1e-9, abs=1e-10)


@pytest.mark.parametrize(("directed", "loops"), KINDS)
@pytest.mark.parametrize("censored", [False, True])
def test_a_long_series_has_the_exact_gradient(directed, loops, censored):
    model = kg.KroneckerModel("0.8 0.5; 0.5 0", 4, directed=directed, loops=loops)
    positions = some_positions(model, 2) if censored else None
    found = estimators.taylor_series(model, positions, terms=60)
    np.testing.assert_allclose(found.gradient, dense_term(model, positions)[1], rtol=1e-9)


@pytest.mark.parametrize("estimator", SAMPLED)
@pytest.mark.parametrize(("directed", "loops"), KINDS)
@pytest.mark.parametrize("censored", [False, True])
def test_samples_agree_with_the_dense_sum(estimator, directed, loops, censored):
    initiator = np.array([[0.9, 0.6, 0.2], [0.3, 0.0, 0.5], [0.4, 0.1, 0.7]])
    initiator = initiator if directed else (initiator + initiator.T) / 2
    model = kg.KroneckerModel(initiator, 3, directed=directed, loops=loops)
    positions = some_positions(model, 3) if censored else None
    value, gradient = dense_term(model, positions)
    found = estimator(model, positions, samples=100_000, rng=0)
    assert abs(found.value - value) < 4 * found.stderr < 0.05 * abs(value)
    assert (np.abs(found.gradient - gradient) < 4 * found.gradient_stderr + 1e-9).all()


@pytest.mark.parametrize("estimator", SAMPLED)
def test_standard_errors_match_the_spread(estimator):
    model = kg.KroneckerModel("0.8 0.6; 0.6 0.3", 5, directed=False)
    runs = [estimator(model, np.arange(25), samples=200, rng=seed) for seed in range(300)]
    values, gradients, errors, gradient_errors = map(np.array, zip(*runs, strict=True))
    assert errors.mean() == pytest.approx(values.std(), rel=0.15)
    np.testing.assert_allclose(gradient_errors.mean(axis=0), gradients.std(axis=0), rtol=0.15)


def test_importance_sampling_is_a_hundred_times_steadier_on_the_as20_model():
    model = kg.KroneckerModel("0.987 0.571; 0.571 0.049", 13)
    plain, published, refined = (estimator(model, samples=100_000, rng=0) for estimator in SAMPLED)
    assert published.stderr < plain.stderr / 100
    assert refined.stderr < published.stderr / 10


def test_the_refined_estimate_copes_with_an_entry_at_one():
    model = kg.KroneckerModel("0.999999999 0.57; 0.57 0.05", 8)
    values = [estimators.importance_sampling(model, samples=100, rng=n).value for n in range(50)]
    np.testing.assert_allclose(values, np.log1p(-dense.probabilities(model)).sum(), rtol=0.003)


def test_the_refined_estimate_copes_with_censoring():
    model = kg.KroneckerModel("0.95 0.61; 0.61 0.03", 13, directed=False, loops=False)
    plain, _, refined = (each(model, some_positions(model, 0), rng=0) for each in SAMPLED)
    assert refined.stderr < plain.stderr / 100


def test_each_level_may_have_its_own_initiator():
    model = kg.KroneckerModel(np.random.default_rng(0).uniform(0.2, 0.9, (4, 2, 2)))
    found = estimators.importance_sampling(model, samples=50_000, rng=0)
    assert abs(found.value - np.log1p(-dense.probabilities(model)).sum()) < 4 * found.stderr
    difference = found.gradient - estimators.exact(model).gradient
    assert (np.abs(difference) < 4 * found.gradient_stderr).all()


@pytest.mark.parametrize("estimator", SAMPLED)
def test_certain_and_impossible_edges(estimator):
    assert estimator(kg.KroneckerModel("1 1; 1 1", 2), rng=0).value == -np.inf
    assert estimator(kg.KroneckerModel("0 0; 0 0", 2), rng=0).value == pytest.approx(0)
    assert estimator(kg.KroneckerModel("1 0; 0 1", 2, loops=False), rng=0).value == pytest.approx(0)


def test_bad_arguments_are_refused():
    model = kg.KroneckerModel("0.9 0.6; 0.5 0.2", 3)
    with pytest.raises(kg.KrongraphError, match="samples"):
        estimators.monte_carlo(model, samples=1)
    with pytest.raises(kg.KrongraphError, match="terms"):
        estimators.taylor_series(model, terms=0)
    with pytest.raises(kg.KrongraphError, match="same position"):
        estimators.importance_sampling(model, [1, 1])
