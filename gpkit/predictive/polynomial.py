"""The part of the curve that is not left to the kernel: a polynomial, and any steps."""

from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array
from gpkit.means import Mean, monomials


@dataclass(frozen=True)
class PolynomialTrend(Mean):
    """A polynomial in centred inputs, plus a jump inside each of the gaps in `steps`."""

    level: float
    centre: tuple[float, ...]
    half_span: tuple[float, ...]
    terms: tuple[tuple[int, ...], ...]  # the inputs multiplied in each term: (), (0,), (0, 0), ...
    steps: tuple[tuple[float, float], ...] = ()

    def __call__(self, x: Array) -> Array:
        return np.full(len(x), self.level)

    def basis(self, x: Array) -> Array:
        columns = monomials((x - self.centre) / self.half_span, self.terms + ((),) * len(self.steps))
        for column, (before, after) in enumerate(self.steps, len(self.terms)):
            columns[:, column] = np.where(x[:, 0] <= before, 0.0, np.where(x[:, 0] >= after, 1.0, 0.5))
        return columns

    def step_uncertainty(self, x: Array, coefficients: Array) -> Array:
        """Half a jump inside its gap, where the curve may be on either side; shape (len(x), steps)."""
        before, after = np.reshape(self.steps, (-1, 2)).T
        return np.asarray(((before < x[:, :1]) & (x[:, :1] < after)) * coefficients[len(self.terms) :] / 2)
