"""Algorithms 1 to 3 of Liao et al. with N^2 arrays, as the paper states them."""

import numpy as np


def signal(p, X, levels):
    """The recursion of equation 6."""
    m, n = len(X), len(X) ** levels
    matrix = X / n
    for k in range(2, levels + 1):
        ones = np.ones((m ** (k - 1),) * 2)
        matrix = p ** (k - 1) / n * np.kron(ones, X) + p * np.kron(matrix, np.ones((m, m)))
    return matrix


def theta(p, size, levels):
    units = np.eye(size * size).reshape(-1, size, size).transpose(0, 2, 1)
    return np.column_stack([signal(p, unit, levels).ravel("F") for unit in units])


def denoise(adjacency, size, levels, denoiser="shrinkage", rank=None):
    n = size**levels
    padded = np.pad(np.asarray(adjacency, float), (0, n - len(adjacency)))
    density = padded.mean()
    u, values, vt = np.linalg.svd((padded - density) / np.sqrt(n))
    rank = rank or (size - 1) * levels + 1
    if denoiser == "shrinkage":
        values = np.sqrt(np.maximum(values**2 - 4 * density * (1 - density), 0))
    return density ** (1 / levels), u[:, :rank] * values[:rank] @ vt[:rank]


def solve(estimate, p, size, levels, solver="iht", entries=5, step=1.0, gamma=0.01):
    design, y = theta(p, size, levels), estimate.ravel("F")
    inverse = np.linalg.pinv(design.T @ design)
    x, d, previous = np.zeros(size * size), np.zeros_like(y), np.nan
    for _ in range(50 if solver == "iht" else 20):
        residual = y - design @ x
        if solver == "iht":
            q = (1 - step) * d + step * residual
            largest = np.argsort(-np.abs(q))[:entries]
            d = np.zeros_like(y)
            d[largest] = q[largest]
            penalty = 0
        else:
            d = np.sign(residual) * np.maximum(np.abs(residual) - gamma / 2, 0)
            penalty = gamma * np.abs(d).sum() / np.sqrt(len(estimate))
        x = inverse @ (design.T @ (y - d))
        objective = np.sum((y - design @ x - d) ** 2) + penalty
        if abs(objective - previous) <= 1e-8 * previous:
            break
        previous = objective
    return x.reshape(size, size, order="F")


def fit(adjacency, size, levels, denoiser="shrinkage", **settings):
    p, estimate = denoise(adjacency, size, levels, denoiser)
    return p, solve(estimate, p, size, levels, **settings)
