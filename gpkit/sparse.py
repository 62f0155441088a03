"""Inducing points: n readings are summarised by the curve's values at m places, in O(n m²) time."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas

from gpkit.arrays import Array, as_inputs, as_noise, as_readings
from gpkit.columns import check_same_order
from gpkit.effort import progress
from gpkit.errors import InputError
from gpkit.gp import GP, LikelihoodParts, Posterior
from gpkit.inputs import named_columns
from gpkit.kernels import Kernel
from gpkit.linalg import blocks, check_size, cholesky, log_determinant, solve_lower, squares
from gpkit.prediction import Prediction
from gpkit.trend import FittedTrend

NUGGET = 1e-12  # of the prior variance, so that inducing points may lie close together
TIE = 1e-4  # among rows so nearly equal the first is taken, so that rounding error has no say


class _SparseTrend(FittedTrend):
    """Here the values at the inducing points are learned with the trend: Rᵀ R is the precision of both."""

    def uncertainty(self, x_new: Array, v: Array) -> Array:
        return solve_lower(self.r.T, np.hstack([v.T, self.mean.basis(x_new)]).T)


@dataclass(frozen=True, eq=False, kw_only=True)
class SparsePosterior(Posterior):
    """A Posterior whose `x` holds the inducing points. The readings `y` were taken at `x_readings`.

    The curve is a linear model in the features L⁻¹ k(x, ·) and the trend's basis. What those cannot
    express stays as uncertain as in the prior, so too few inducing points widen the band.
    """

    x_readings: Array = field(repr=False)
    noise_variance: Array = field(repr=False)
    terms: LikelihoodParts = field(repr=False)

    @property
    def likelihood_terms(self) -> LikelihoodParts:
        """For the variational method they add up to a lower bound on the exact value."""
        return self.terms

    def leave_one_out(self) -> Prediction:
        mean, fitted, unexplained = np.empty((3, len(self.y)))
        for rows in blocks(len(self.y), len(self.x)):
            x = self.x_readings[rows]
            k = self.gp.kernel.evaluate(x, self.x)
            v = solve_lower(self.factor, k.T)
            mean[rows], fitted[rows] = self.trend(x) + k @ self.weights, squares(self.trend.uncertainty(x, v))
            unexplained[rows] = np.maximum(self.gp.kernel.variance(x) - squares(v), 0)
        free = np.maximum(1 - fitted / self.noise_variance, 1e-6)  # 1 - leverage
        variance = unexplained + fitted / free + np.square(self.gp.noise_sd)
        return Prediction(self.y - (self.y - mean) / free, np.sqrt(variance))


def approximate(
    gp: GP,
    x: ArrayLike,
    y: ArrayLike,
    inducing: ArrayLike,
    method: Literal["variational", "fitc"] = "variational",
) -> SparsePosterior:
    """Like `gp.condition(x, y)`, through the given inducing points.

    "variational" is Titsias's bound (2009). "fitc" (Snelson and Ghahramani, 2006) instead counts what
    the inducing points miss as extra noise on each reading.
    """
    if method not in ("variational", "fitc"):
        raise InputError(f"method is {method!r}. Choose 'variational' or 'fitc'.")
    check_same_order(x, y=y)
    inputs, x = named_columns(x), as_inputs(x)
    inducing = inputs.points(inducing, "inducing") if inputs else inducing
    y, z = as_readings(y, len(x)), as_inputs(inducing, "inducing", width=x.shape[1])
    check_size(len(z))
    noise = np.full(len(x), as_noise(gp.noise_sd, len(x))) ** 2
    if len(z) == 0 or not noise.all():
        raise InputError("This approximation needs at least one inducing point, and a noise_sd above zero.")
    factor, jitter = cholesky(gp.kernel(z) + np.diag(NUGGET * gp.kernel.variance(z) + 1e-300))
    m, p = len(z), gp.mean.basis(z).shape[1]
    gram, missed = np.zeros((m + p + 1, m + p + 1), order="F"), 0.0
    parts = blocks(len(x), min(m, 16 if m > 200 else 64))
    with progress("Conditioning", len(x), len(parts)) as tick:
        for rows in parts:
            v = solve_lower(factor, gp.kernel.evaluate(x[rows], z).T).T
            unexplained = np.maximum(gp.kernel.variance(x[rows]) - np.einsum("ij,ij->i", v, v), 0)
            if method == "fitc":
                noise[rows] += unexplained
            else:
                missed += np.sum(unexplained / noise[rows])
            block = np.column_stack([v, gp.mean.basis(x[rows]), y[rows] - gp.mean(x[rows])])
            block /= np.sqrt(noise[rows, None])
            gram = blas.dsyrk(1.0, block.T, beta=1.0, c=gram, lower=True, overwrite_c=True)
            tick()
    precision = gram[:-1, :-1] + np.diag(np.arange(m + p) < m)  # a flat prior on the trend
    precision_factor, _ = cholesky(precision + np.tril(precision, -1).T)
    half = solve_lower(precision_factor, gram[-1, :-1])
    coefficients = solve_lower(precision_factor, half, transposed=True)
    terms = LikelihoodParts.of(
        float(gram[-1, -1] - half @ half),
        log_determinant(precision_factor) + float(np.log(noise).sum() + missed),
        len(x) - p,
    )
    weights = solve_lower(factor, coefficients[:m], transposed=True)
    trend = _SparseTrend(gp.mean, coefficients[m:], np.empty((m, 0)), precision_factor.T)
    return SparsePosterior(
        gp,
        z,
        y,
        factor,
        weights,
        trend,
        jitter,
        inputs=inputs,
        x_readings=x,
        noise_variance=noise,
        terms=terms,
    )


def inducing_points(kernel: Kernel, x: Array, enough: float, most: int) -> Array:
    """Add the row of x that is least explained, until the mean unexplained variance is under `enough`.

    This is a pivoted Cholesky factorisation, stopped early.
    """
    unexplained, root = kernel.variance(x), np.empty((most, len(x)))
    chosen = [int(np.argmax(unexplained > 0))]
    enough = max(enough, 1e-11 * unexplained.mean())
    while unexplained.mean() > enough:
        done, pivot = len(chosen) - 1, chosen[-1]
        column = kernel.evaluate(x[[pivot]], x)[0] - root[:done, pivot] @ root[:done]
        root[done] = column / np.sqrt(unexplained[pivot])
        unexplained = np.maximum(unexplained - root[done] ** 2, 0)
        if len(chosen) == most:
            break
        chosen.append(int(np.argmax(unexplained >= (1 - TIE) * unexplained.max())))
    return x[chosen]
