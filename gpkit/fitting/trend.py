"""The part of the curve that is not left to the kernel: a polynomial, and any steps."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.readings import Readings
from gpkit.means import Mean, monomials


@dataclass(frozen=True)
class Backbone(Mean):
    """A polynomial in centred inputs, plus a jump inside each of the gaps in `steps`."""

    level: float
    centre: tuple[float, ...]
    half_span: tuple[float, ...]
    terms: tuple[tuple[int, ...], ...]  # the inputs multiplied in each term: (), (0,), (0, 0), ...
    steps: tuple[tuple[float, float], ...] = ()

    @classmethod
    def through(cls, data: Readings, degree: int) -> "Backbone":
        """Every term up to `degree` that these inputs can tell from the terms before it."""
        low, high = data.x.min(axis=0), data.x.max(axis=0)
        frame = (
            float(data.y.mean()),
            tuple((low + high) / 2),
            tuple(np.where(high > low, (high - low) / 2, 1.0)),
        )
        inputs = range(data.x.shape[1])
        terms = [term for power in range(degree + 1) for term in combinations_with_replacement(inputs, power)]
        kept, directions = [], np.empty((len(data), 0))
        for term, column in zip(terms, cls(*frame, tuple(terms)).basis(data.x).T, strict=True):
            for _ in range(2):  # Gram-Schmidt needs a second pass to be exact
                column = column - directions @ (directions.T @ column)
            if np.linalg.norm(column) > 1e-7 * np.sqrt(len(data)):
                kept.append(term)
                directions = np.column_stack([directions, column / np.linalg.norm(column)])
        return cls(*frame, tuple(kept))

    def __call__(self, x: Array) -> Array:
        return np.full(len(x), self.level)

    def basis(self, x: Array) -> Array:
        columns = monomials((x - self.centre) / self.half_span, self.terms + ((),) * len(self.steps))
        for column, (before, after) in enumerate(self.steps, len(self.terms)):
            columns[:, column] = np.where(x[:, 0] <= before, 0.0, np.where(x[:, 0] >= after, 1.0, 0.5))
        return columns

    def doubt(self, x: Array, coefficients: Array) -> Array:
        """Half a jump inside its gap, where the curve may be on either side; shape (len(x), steps)."""
        before, after = np.reshape(self.steps, (-1, 2)).T
        return np.asarray(((before < x[:, :1]) & (x[:, :1] < after)) * coefficients[len(self.terms) :] / 2)
