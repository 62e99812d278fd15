"""The shortcuts of a round of EM, against the exact sums."""

import dense
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import krongraph as kg
from krongraph.algebra.heavy import heavy_count_bound
from krongraph.algebra.kronecker import repeated
from krongraph.algebra.likelihood import Placement
from krongraph.fitting.likelihood.fixed_set import FixedSetSeries
from krongraph.fitting.likelihood.mstep import _bounded_step
from krongraph.runtime.threads import SERIAL


def test_the_sum_over_a_fixed_set_follows_the_initiator():
    rng, series = np.random.default_rng(0), FixedSetSeries()
    occupied = rng.random(512) < 0.6
    placed = Placement((np.empty(0), np.empty(0)), np.empty(0), occupied, True, False)
    for shift in np.linspace(0, 0.1, 31):
        model = kg.KroneckerModel([[0.85 + shift, 0.6], [0.5, 0.3 - shift]], 9, loops=False)
        p = dense.probabilities(model)[np.ix_(occupied, occupied)]
        odds, value = series(repeated(model.initiator, 9), placed, 2, SERIAL)
        assert value == pytest.approx((p + p**2 / 2).sum(), rel=1e-4)
        assert odds.sum() / 9 == pytest.approx((p + p**2).sum(), rel=3e-3)


@given(st.integers(1, 6), st.integers(0, 999))
def test_the_bounded_step_maximises_the_quadratic(count, seed):
    rng = np.random.default_rng(seed)
    root, gradient = rng.normal(size=(count + 2, count)), 3 * rng.normal(size=count)
    information, logs = root.T @ root, -1e-9 - rng.random(count) * rng.integers(2, size=count)

    def loss(step):
        return step @ information @ step / 2 - gradient @ step

    best = optimize.minimize(loss, 0 * logs, bounds=[(-2, -each) for each in logs])
    step = _bounded_step(logs, gradient, information)
    assert (logs + step <= 0).all()
    assert loss(step) == pytest.approx(best.fun, abs=1e-5)


@given(dense.models(), st.floats(1e-6, 0.999))
def test_heavy_pairs_never_exceed_their_bound(model, threshold):
    count = (dense.probabilities(model) > threshold).sum()
    assert count <= heavy_count_bound(model.initiators, threshold) * (1 + 1e-9)
