"""A mean whose coefficients are learned with the curve (Rasmussen and Williams, section 2.7)."""

from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.linalg import qr, solve_lower, solve_upper
from gpkit.means import Mean

LEAST_PIVOT = 1e-13  # of its column. Less means that a term only repeats the others, to within rounding


@dataclass(frozen=True, eq=False)
class FittedTrend:
    """The mean with its best coefficients, and L⁻¹ basis = Q R. These are empty for a known mean."""

    mean: Mean
    coefficients: Array
    q: Array
    r: Array

    def __call__(self, x: Array) -> Array:
        return self.mean(x) + self.mean.basis(x) @ self.coefficients

    def uncertainty(self, x_new: Array, v: Array) -> Array:
        """The u for which uᵀu is the covariance that the coefficients add at x_new (equation 2.41)."""
        return solve_lower(self.r.T, self.mean.basis(x_new).T) - self.q.T @ v

    def remove(self, whitened: Array) -> Array:
        """The part of L⁻¹ y that no choice of coefficients explains."""
        return whitened - self.q @ (self.q.T @ whitened)


def fit_trend(mean: Mean, x: Array, y: Array, factor: Array) -> FittedTrend:
    """Generalised least squares, for errors with covariance L Lᵀ."""
    q, r = whitened_qr(factor, mean.basis(x))
    along = q.T @ solve_lower(factor, y - mean(x))
    return FittedTrend(mean, solve_upper(r, along), q, r)


def whitened_qr(factor: Array, basis: Array) -> tuple[Array, Array]:
    if basis.shape[1] == 0:
        return basis, np.empty((0, 0))
    if len(basis) >= basis.shape[1]:
        q, r = qr(solve_lower(factor, basis))
        if (np.abs(r.diagonal()) > LEAST_PIVOT * np.abs(r).max(axis=0)).all():
            return q, r
    raise InputError(
        f"These x cannot fix {basis.shape[1]} trend coefficients. Lower the degree, or centre x."
    )
