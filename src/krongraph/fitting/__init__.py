"""Estimating a model from a graph."""
