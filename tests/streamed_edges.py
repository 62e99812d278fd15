"""A sample's blocks of edges as one array."""

import numpy as np


def edges_of(model, seed=0, **options):
    return np.concatenate(list(model.iter_edges(seed, **options)))
