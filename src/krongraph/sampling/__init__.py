"""Samplers: plain arrays in, blocks of edges out.

A sampler plans blocks, each a range of rows with a random stream of its own, and draws any of
them on demand. The edges therefore do not depend on the threads, parts or machines that draw them.
"""
