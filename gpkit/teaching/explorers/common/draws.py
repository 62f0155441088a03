"""Random curves that change smoothly when a slider moves or time runs."""

import numpy as np

from gpkit.arrays import Array


def square_root(covariance: Array) -> Array:
    """The symmetric root. Unlike Cholesky's it needs no jitter, and it favours neither end of the curve."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)


def steady_draws(covariance: Array, count: int, seed: int = 0, time: float = 0.0) -> Array:
    """Shape (count, n), with zero mean. As cos² + sin² = 1, every moment's curves are exact draws."""
    start, end = np.random.default_rng(seed).standard_normal((2, count, len(covariance)))
    return np.asarray((np.cos(time) * start + np.sin(time) * end) @ square_root(covariance))
