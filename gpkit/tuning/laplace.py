"""Laplace's approximation: a peak in a log density, taken to be that of a normal distribution."""

from collections.abc import Callable

import numpy as np

from gpkit.arrays import Array

STEP = 1e-3  # for the Hessian: well above a gradient's rounding error, and well below any peak's width


def covariance_root(gradient: Callable[[Array], Array], peak: Array, largest_sd: float) -> Array:
    """The symmetric square root of the inverse Hessian. A flat direction gets `largest_sd`."""
    slope = gradient(peak)
    hessian = np.array([slope - gradient(peak + step) for step in STEP * np.eye(len(peak))]) / STEP
    curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    return np.asarray(axes / np.sqrt(np.maximum(curvatures, largest_sd**-2)) @ axes.T)


def log_volume(root: Array) -> float:
    """What turns the log density at the peak into the log of its integral."""
    return float(np.linalg.slogdet(np.sqrt(2 * np.pi) * root)[1])
