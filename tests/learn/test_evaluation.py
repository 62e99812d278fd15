import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

import krongraph as kg
from krongraph.learn import evaluation
from krongraph.learn.evaluation import cross_validate, stratified_splits
from krongraph.learn.perceptron import Network, Part, Settings


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(evaluation, "TREES", 30)


def test_splits_are_disjoint_stratified_and_seeded():
    labels = np.repeat(["a", "b", "c"], [100, 50, 50])
    splits = stratified_splits(labels, rng=0)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    for split in splits:
        assert sorted(np.concatenate(split)) == list(range(200))
        assert (labels[split.test] == "a").sum() == 10
        assert (labels[split.validation] == "a").sum() == 9
    assert np.array_equal(splits[3].train, stratified_splits(labels, rng=0)[3].train)
    assert not np.array_equal(splits[3].test, stratified_splits(labels, rng=1)[3].test)


@pytest.mark.parametrize(
    ("labels", "message"), [([1] * 30, "two classes"), ([1] * 30 + [2] * 3, "class 2 has 3")]
)
def test_unusable_labels_are_refused(labels, message):
    with pytest.raises(kg.KrongraphError, match=message):
        stratified_splits(np.array(labels))


@pytest.mark.parametrize("classifier", evaluation.CLASSIFIERS)
def test_classifiers_learn_and_are_blind_to_the_test_classes(classifier):
    points = np.random.default_rng(0).normal(size=(300, 2))
    labels = (points[:, 0] * points[:, 1] > 0).astype(int)
    features = np.column_stack([points * [1, 1000], np.ones(300)])
    splits = stratified_splits(labels, 3, rng=0)[:1]
    accuracy = cross_validate(features, labels, splits, classifier, rng=0, threads=1)
    assert accuracy > 0.85
    labels[splits[0].test] ^= 1
    flipped = cross_validate(features, labels, splits, classifier, rng=0, threads=2)
    assert flipped == pytest.approx(1 - accuracy)


def test_an_epoch_is_scikit_learns_gradient_step():
    rng = np.random.default_rng(0)
    points, classes = rng.normal(size=(6, 4)), np.arange(6) % 3
    network = Network(Settings(batch=8, rate=0.5, hidden=7), 5, 3, rng)
    peer = MLPClassifier((7,), solver="sgd", alpha=0, momentum=0, learning_rate_init=0.5)
    peer.partial_fit(points, classes, classes=[0, 1, 2])
    ours = network.first[:-1], network.second.T, network.first[-1], network.offsets
    for theirs, own in zip(peer.coefs_ + peer.intercepts_, ours, strict=True):
        theirs[:] = own
    part = Part(np.column_stack([points, np.ones(6)]).astype(np.float32), classes)
    network.advance(part, part)
    peer.partial_fit(points, classes)
    for theirs, own in zip(peer.coefs_ + peer.intercepts_, ours, strict=True):
        np.testing.assert_allclose(own, theirs, atol=1e-6)
