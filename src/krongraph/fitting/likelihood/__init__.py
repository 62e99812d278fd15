"""The likelihood fit: stochastic EM over the positions of the vertices."""
