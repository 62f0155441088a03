"""The distribution of a sum of errors, some of which are bounded (GUM G.1 and G.6.5)."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
import scipy

from gpkit.arrays import Array

Distribution = Literal["normal", "rectangular", "triangular", "u-shaped"]

# Half-width over standard deviation.
DIVISORS = {"rectangular": math.sqrt(3), "triangular": math.sqrt(6), "u-shaped": math.sqrt(2)}
# In standard uncertainties. These cells give a quantile to about 0.1%.
CELL, REACH = 0.02, 12.0
EDGES = np.arange(-REACH - CELL / 2, REACH + CELL, CELL)


@lru_cache(maxsize=2000)
def cdf_of_sum(bounded: tuple[tuple[Distribution, float], ...], rest: float, dof: float) -> Array:
    """At EDGES, for bounded errors of the given shapes and sds plus `rest` times Student's t."""
    cdf = scipy.special.stdtr(dof, EDGES / max(rest, 1e-9))
    cdf[[0, -1]] = 0, 1  # the far tails go into the last cells
    masses = np.diff(cdf)
    for shape, sd in bounded:
        half_width = max(sd * DIVISORS[shape], 1e-9)
        near = EDGES[np.abs(EDGES) < half_width + CELL]
        masses = np.convolve(masses, np.diff(_cdf(shape, np.clip(near / half_width, -1, 1))))
    beyond = (len(masses) + 1 - len(EDGES)) // 2
    return np.concatenate([[0], np.cumsum(masses)])[beyond : beyond + len(EDGES)]


def _cdf(shape: Distribution, z: Array) -> Array:
    """Between -1 and 1."""
    if shape == "u-shaped":
        return 0.5 + np.arcsin(z) / np.pi
    return 0.5 + (z - z * np.abs(z) / 2 if shape == "triangular" else z / 2)
