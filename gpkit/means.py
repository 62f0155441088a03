"""Mean functions: what the curve returns to, far from the data."""

from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array
from gpkit.errors import InputError


@dataclass(frozen=True)
class Mean:
    """m(x) = known(x) + basis(x) β, where the coefficients β are unknown."""

    def known(self, x: Array) -> Array:
        return np.zeros(len(x))

    def basis(self, x: Array) -> Array:
        return np.empty((len(x), 0))


@dataclass(frozen=True)
class ZeroMean(Mean):
    """m(x) = 0."""


@dataclass(frozen=True)
class ConstantMean(Mean):
    """m(x) = value."""

    value: float

    def known(self, x: Array) -> Array:
        return np.full(len(x), float(self.value))


@dataclass(frozen=True)
class LinearMean(Mean):
    """m(x) = intercept + slope·x, with one slope or one per input."""

    slope: float | tuple[float, ...]
    intercept: float = 0.0

    def known(self, x: Array) -> Array:
        if np.size(self.slope) not in (1, x.shape[1]):
            raise InputError(
                f"slope is {self.slope}, but x has {x.shape[1]} input(s). Give one, or one per input."
            )
        return np.asarray(self.intercept + np.sum(x * self.slope, axis=1))


@dataclass(frozen=True)
class Trend(Mean):
    """A polynomial in each input, learned from the data: degree 0 is a level and 1 is a line.

    Its coefficients have a flat prior, and their uncertainty goes into every band.
    """

    degree: int = 1

    def basis(self, x: Array) -> Array:
        return np.hstack([np.ones((len(x), 1)), *(x**power for power in range(1, self.degree + 1))])
