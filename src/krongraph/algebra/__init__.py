"""Kronecker algebra on plain arrays.

``initiators`` is always a (K, m, m) stack, one initiator a level, level 0 the most significant.
"""
