"""The scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed

from krongraph.learn.features import FeatureSet, as_graphs


class KroneckerFeatures(TransformerMixin, BaseEstimator):
    """Turn each graph into a row of quantities of the Kronecker model.

    Nothing is learnt, so `fit` is optional, and a graph's row does not depend on the others.

    Parameters
    ----------
    features : {"default", "denoise", "likelihood"}
        "default" is motif terms, initiators by level and size, spectral terms and measures of fit;
        it does not depend on the order of the vertices. "denoise" is the vec X of Liao et al., and
        "likelihood" is the initiator that `krongraph.fit` finds by that method.
    size : int, optional
        m for "denoise" and "likelihood"; by default 4.
    random_state : int
        Seeds the likelihood fit of every graph alike. The other sets draw nothing.
    n_jobs : int, optional
        As in joblib, whose active back end is used.

    Examples
    --------
    >>> import networkx as nx
    >>> graphs = [nx.cycle_graph(6), nx.star_graph(9)]
    >>> KroneckerFeatures("denoise", size=3).fit_transform(graphs).shape
    (2, 9)
    >>> KroneckerFeatures().get_feature_names_out()[:2].tolist()
    ['n_vertices', 'n_pairs']
    """

    def __init__(
        self,
        features: str = "default",
        *,
        size: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.size = size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters."""
        self._feature_set()
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features of a list of graphs, each anything that `krongraph.as_graph` takes."""
        chosen = self._feature_set()
        batches = chosen.batches(as_graphs(X))
        if not batches:
            return np.empty((0, len(chosen.names())))
        # The default set spends its time in compiled code; the fits of small graphs do not.
        pool = Parallel(self.n_jobs, prefer="threads" if chosen.kind == "default" else "processes")
        return np.vstack(pool(delayed(chosen.rows)(batch) for batch in batches))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each column."""
        return np.array(self._feature_set().names(), object)

    def _feature_set(self) -> FeatureSet:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int((seed or np.random.RandomState()).randint(2**31))
        return FeatureSet(self.features, self.size, seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        return tags
