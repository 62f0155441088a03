"""One setting of every hyperparameter: a textbook posterior, with its noise and its degrees of freedom."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Seed, as_inputs
from gpkit.gp import GP, Posterior
from gpkit.kernels import Kernel
from gpkit.linalg import draw, solve_lower
from gpkit.prediction import Prediction, sd_of_t
from gpkit.predictive.noise import EVEN, Noise, NoiseShape, Observations
from gpkit.predictive.polynomial import PolynomialTrend
from gpkit.sparse import approximate


@dataclass(frozen=True, eq=False)
class Component:
    name: str
    kernel: Kernel
    trend: PolynomialTrend = field(repr=False)
    observations: Observations = field(repr=False)
    noise_scale: float  # the factor on the observations' sd
    dof: float
    noise: Noise = field(repr=False)  # of a new reading
    rounding: float = field(repr=False)  # the share of a reading's prior variance that stays unknown
    band_factor: NoiseShape = field(default=EVEN, repr=False)  # on the curve's sd
    inducing: Array | None = field(default=None, repr=False)
    offset_sd: float = 0.0  # of an error that the observations all share, and so cannot show

    @cached_property
    def posterior(self) -> Posterior:
        seen = self.observations
        prior = self.kernel, self.noise_scale * seen.sd, self.trend
        if self.inducing is not None:
            return approximate(GP(*prior), seen.x, seen.y, self.inducing)
        matrix = seen.correlation_matrix
        gp = GP(*prior) if matrix is None else _CorrelatedNoiseGP(*prior, correlation=matrix)
        return _WhitenedPosterior(**vars(gp.condition(seen.x, seen.y)))

    @cached_property
    def precision_root(self) -> Array:
        return self.posterior.precision_root()

    @cached_property
    def left_out(self) -> Prediction:
        return self.posterior.leave_one_out()

    def widened(self, for_curve: float, for_noise: float) -> "Component":
        band = self.band_factor if self.band_factor.knots else NoiseShape.constant(1.0)
        noise = self.noise._replace(level=self.noise.level * for_noise)
        return replace(self, band_factor=band.times(for_curve), noise=noise)

    def curve(self, x_new: ArrayLike) -> Prediction:
        x = as_inputs(x_new)
        curve = self.posterior.curve(x)
        variance = curve.scale**2 + self.rounding * self.posterior.factor[0, 0] ** 2 + self.offset_sd**2
        if self.trend.steps:
            variance += np.sum(self._step_uncertainty(x) ** 2, axis=1)
        scale = np.sqrt(variance)
        return Prediction(
            curve.mean, scale * self.band_factor(x) if self.band_factor.knots else scale, self.dof
        )

    def reading(self, x_new: ArrayLike, noise_sd: Array | None = None) -> Prediction:
        x, curve = np.asarray(x_new), self.curve(x_new)
        noise = (self.noise.at(x) if noise_sd is None else noise_sd) ** 2
        variance = curve.scale**2 + noise
        if noise_sd is not None or not (self.noise.shape.variance or self.noise.dof):
            return Prediction(curve.mean, np.sqrt(variance), self.dof)
        # As in the Welch-Satterthwaite formula, except that both variances rest on the same estimate.
        share = noise / variance
        inverse_dof = ((1 - share) / self.dof**0.5 + share / (self.noise.dof or self.dof) ** 0.5) ** 2
        inverse_dof += 2 * self.noise.shape.variance_at(x) * share**2  # an uncertain shape costs more
        with np.errstate(divide="ignore"):
            return Prediction(curve.mean, np.sqrt(variance), 1 / inverse_dof)

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        return self._scale_matrix(as_inputs(a), None if b is None else as_inputs(b)) * sd_of_t(self.dof) ** 2

    def sample(self, x_new: ArrayLike, count: int = 1, seed: Seed = None) -> Array:
        """Each curve has its own draw of the uncertain scale, which makes it Student's t."""
        x, rng = as_inputs(x_new), np.random.default_rng(seed)
        errors = draw(np.zeros(len(x)), self._scale_matrix(x), count, int(rng.integers(2**32)))
        if np.isfinite(self.dof):
            errors /= np.sqrt(rng.chisquare(self.dof, (count, 1)) / self.dof)
        return self.curve(x).mean + errors

    def _scale_matrix(self, a: Array, b: Array | None = None) -> Array:
        matrix, b = self.posterior.covariance(a, b), a if b is None else b
        matrix += self._step_uncertainty(a) @ self._step_uncertainty(b).T + self.offset_sd**2
        return matrix * np.outer(self.band_factor(a), self.band_factor(b))

    def _step_uncertainty(self, x: Array) -> Array:
        return self.trend.step_uncertainty(x, self.posterior.trend.coefficients)


@dataclass(frozen=True, eq=False, kw_only=True)
class _CorrelatedNoiseGP(GP):
    correlation: Array

    def noise_covariance(self, n: int) -> Array:
        return np.asarray(np.outer(self.noise_sd, self.noise_sd) * self.correlation)


class _WhitenedPosterior(Posterior):
    """Takes the mean kᵀα as vᵀ L⁻¹ y, so that it can be reproduced.

    For a very precise sensor α is huge, and kᵀα is rounded by some percent of the band, differently whenever
    the last bit of y changes. This form is no more accurate, but its rounding stays put.
    """

    @cached_property
    def whitened(self) -> Array:
        return self.trend.remove(solve_lower(self.factor, self.y - self.gp.mean(self.x)))

    def _mean_and_variance(self, x_new: Array) -> Array:
        v = solve_lower(self.factor, self.gp.kernel.evaluate(x_new, self.x).T)
        return np.array([self.trend(x_new) + self.whitened @ v, self._variance(x_new, v)]).T
