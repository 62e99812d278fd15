"""Kronecker features of graphs, and classification with them."""
