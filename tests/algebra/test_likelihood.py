import dense
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import krongraph as kg

VERTICES = st.sampled_from(["padded", "censored"])


def placed_sample(model, seed):
    rng = np.random.default_rng(seed)
    positions = rng.permutation(model.n_positions)[: rng.integers(1, model.n_positions + 1)]
    return model.sample(rng).adjacency.toarray()[np.ix_(positions, positions)], positions


@given(dense.models(), VERTICES, st.integers(0, 99), st.booleans())
def test_value_matches_the_dense_sum(model, vertices, seed, misplace):
    adjacency, positions = placed_sample(model, seed)
    if misplace:
        positions = np.roll(positions, 1)
    kind = model.directed, model.loops
    expected = dense.log_likelihood(model.initiators, adjacency, positions, vertices, *kind)
    value = model.log_likelihood(adjacency, positions, vertices)
    assert value == pytest.approx(expected, rel=1e-10, abs=1e-9)


@given(dense.models(extremes=(0.9999,)), VERTICES, st.integers(0, 99))
def test_gradient_matches_the_dense_sum(model, vertices, seed):
    adjacency, positions = placed_sample(model, seed)
    kind = model.directed, model.loops
    expected = dense.gradient(model.initiator, model.levels, adjacency, positions, vertices, *kind)
    gradient = model.gradient(adjacency, positions, vertices)
    np.testing.assert_allclose(gradient, expected, rtol=1e-9, atol=1e-8)


@pytest.mark.parametrize("vertices", ["padded", "censored"])
@pytest.mark.parametrize("initiator", ["0.9999 0.6; 0.5 0.2", "0.9999 0.95; 0.9 0.93"])
def test_many_levels(initiator, vertices):
    model = kg.KroneckerModel(initiator, 11)
    adjacency, positions = placed_sample(kg.KroneckerModel("0.9 0.6; 0.5 0.2", 11), 1)
    expected = dense.log_likelihood(model.initiators, adjacency, positions, vertices, True, True)
    assert model.log_likelihood(adjacency, positions, vertices) == pytest.approx(expected, 1e-11)


def test_one_initiator_a_level():
    model = kg.KroneckerModel(np.random.default_rng(0).uniform(0.5, 1, (7, 2, 2)))
    adjacency, positions = placed_sample(model, 3)
    expected = dense.log_likelihood(model.initiators, adjacency, positions, "censored", True, True)
    assert model.log_likelihood(adjacency, positions, "censored") == pytest.approx(expected, 1e-11)


def test_gradient_at_an_entry_of_zero_is_its_limit():
    model = kg.KroneckerModel("0.9 0.5; 0.4 0", 5)
    adjacency = model.sample(0).adjacency.toarray()
    expected = dense.gradient(model.initiator, 5, adjacency, np.arange(32), "padded", True, True)
    np.testing.assert_allclose(model.gradient(adjacency), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("positions", "message"),
    [([0, 0], "same position"), ([0, 4], "from 0 to 3"), ([0], "2 vertices"), ([0.5, 1], "integ")],
)
def test_bad_positions(positions, message):
    with pytest.raises(kg.KrongraphError, match=message):
        kg.KroneckerModel("0.9 0.5; 0.5 0.1", 2).log_likelihood([[0, 1], [0, 0]], positions)
