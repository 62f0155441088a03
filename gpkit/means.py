"""Mean functions: what the curve returns to, far from the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, as_readings
from gpkit.errors import InputError


@dataclass(frozen=True)
class Mean:
    """Call a mean to get its known part. `basis(x) β` is added to that, with coefficients β to be learned."""

    def __call__(self, x: Array) -> Array:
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

    def __call__(self, x: Array) -> Array:
        return np.full(len(x), float(self.value))


@dataclass(frozen=True)
class LinearMean(Mean):
    """m(x) = intercept + slope·x, with one slope or one per input."""

    slope: float | tuple[float, ...]
    intercept: float = 0.0

    def __call__(self, x: Array) -> Array:
        if np.size(self.slope) not in (1, x.shape[1]):
            raise InputError(
                f"slope is {self.slope}, but x has {x.shape[1]} input(s). Give one, or one per input."
            )
        return np.asarray(self.intercept + np.sum(x * self.slope, axis=1))


@dataclass(frozen=True)
class FunctionMean(Mean):
    """m(x) = function(x), for x of shape (n, d)."""

    function: Callable[[Array], ArrayLike]

    def __call__(self, x: Array) -> Array:
        values = self.function(x.copy())  # it may write x -= 5
        return as_readings(values if np.ndim(values) else np.full(len(x), values), len(x), "mean(x)")


@dataclass(frozen=True)
class Trend(Mean):
    """A polynomial in each input, learned from the data: degree 0 is a level and 1 is a line.

    Its coefficients have a flat prior, and their uncertainty goes into every band.
    """

    degree: int = 1

    def basis(self, x: Array) -> Array:
        powers = [(i,) * power for power in range(1, self.degree + 1) for i in range(x.shape[1])]
        return monomials(x, [(), *powers])


def monomials(x: Array, terms: Sequence[Sequence[int]]) -> Array:
    """A column for each term, which lists the inputs to multiply: () is 1, and (0, 0, 1) is x₀² x₁."""
    columns = np.ones((len(x), len(terms)), order="F")
    for column, term in zip(columns.T, terms, strict=True):
        for i in term:
            column *= x[:, i]
    return columns


def as_mean(given: Mean | Callable[[Array], ArrayLike]) -> Mean:
    if isinstance(given, type) or not callable(given):
        raise TypeError(f"mean is {given!r}. Pass a function of x, or a mean such as ConstantMean(20.0).")
    return given if isinstance(given, Mean) else FunctionMean(given)
