"""The data as the search sees them: complete rows, with what is known about their noise."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from gpkit.arrays import Array, Indices, Mask
from gpkit.fitting.noise_shape import given_shape
from gpkit.predictive.noise import Noise
from gpkit.predictive.polynomial import PolynomialTrend


@dataclass(frozen=True, eq=False)
class Readings:
    x: Array  # shape (n, d)
    y: Array
    sd: Array  # each row's noise: as given if `known`, otherwise up to a factor that is learned
    known: bool
    floor: float  # rounding keeps that factor from being smaller than this

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def given_noise(self) -> Noise:
        """A new reading's noise, for readings whose own is `known`."""
        return Noise(1.0, given_shape(self.x, self.sd))

    @property
    def given_sd(self) -> Array | None:
        return self.sd if self.known else None

    def take(self, rows: Indices | Mask | slice) -> "Readings":
        return replace(self, x=self.x[rows], y=self.y[rows], sd=self.sd[rows])


def polynomial_for(data: Readings, degree: int) -> PolynomialTrend:
    """Every term up to `degree` that these inputs can tell from the terms before it."""
    low, high = data.x.min(axis=0), data.x.max(axis=0)
    centre, half_span = (low + high) / 2, np.where(high > low, (high - low) / 2, 1.0)
    inputs = range(data.x.shape[1])
    terms = [term for power in range(degree + 1) for term in combinations_with_replacement(inputs, power)]
    full = PolynomialTrend(
        float(data.y.mean()), tuple(centre.tolist()), tuple(half_span.tolist()), tuple(terms)
    )
    kept, directions = [], np.empty((len(data), 0))
    for term, column in zip(terms, full.basis(data.x).T, strict=True):
        for _ in range(2):  # Gram-Schmidt needs a second pass to be exact
            column = column - directions @ (directions.T @ column)
        if np.linalg.norm(column) > 1e-7 * np.sqrt(len(data)):
            kept.append(term)
            directions = np.column_stack([directions, column / np.linalg.norm(column)])
    return replace(full, terms=tuple(kept))
