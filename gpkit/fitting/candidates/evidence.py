"""The marginal likelihood of one kernel at every noise ratio at once.

With covariance s² (noise + K / ratio), the trend and the scale s have closed forms, and one
reduction of K to a tridiagonal matrix leaves O(n) work for each ratio.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from gpkit.arrays import Array
from gpkit.fitting.priors import log_ratio_prior
from gpkit.fitting.readings import Readings
from gpkit.gp import LikelihoodParts
from gpkit.kernels import Kernel
from gpkit.linalg import cholesky, solve_lower
from gpkit.predictive.component import Component
from gpkit.predictive.kernels import Zero
from gpkit.predictive.noise import EVEN, Correlation, Noise, NoiseShape, Observations
from gpkit.predictive.polynomial import PolynomialTrend
from gpkit.tuning.amplitudes import scaled

RATIO_STEP = 0.8
LOG_RATIOS = np.arange(np.log(1e3), np.log(1e-15), -RATIO_STEP)  # noise variance over signal variance
RATIOS = np.exp(LOG_RATIOS)
USUAL = 30  # the smaller ratios after these are tried only if the likelihood is still high
RATIO_PRIOR = log_ratio_prior(LOG_RATIOS)[0] + np.log(RATIO_STEP)
NEGLIGIBLE = 2.3  # a proposal that promises less than exp(-this) of the evidence so far is dropped
ROUNDING = 2e-16  # of the prior variance: the posterior variance is a difference, and no more exact than this


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Everything about a model but its kernel: the trend, and what the noise is like."""

    data: Readings
    trend: PolynomialTrend
    shape: NoiseShape = EVEN
    correlation: Correlation | None = None
    log_prior: float = 0.0

    def but(self, log_odds: float = 0.0, **changes: object) -> "Hypothesis":
        return replace(self, log_prior=self.log_prior + log_odds, **changes)  # type: ignore[arg-type]

    @cached_property
    def observations(self) -> Observations:
        data = self.data
        return Observations(data.x, data.y, data.sd * self.shape(data.x), self.correlation)

    @property
    def sd(self) -> Array:
        return self.observations.sd

    @cached_property
    def contrasts(self) -> tuple[Array, Array, float]:
        """(C, C y, log Jacobian), where C makes the noise white and removes the trend."""
        whiten, log_jacobian = np.diag(1 / self.sd), -np.log(self.sd).sum()
        if (correlation := self.observations.correlation_matrix) is not None:
            factor, _ = cholesky(correlation)
            whiten, log_jacobian = solve_lower(factor, whiten), log_jacobian - np.log(factor.diagonal()).sum()
        q, r = np.linalg.qr(whiten @ self.trend.basis(self.data.x), mode="complete")
        contrasts = q[:, r.shape[1] :].T @ whiten
        log_jacobian -= np.log(np.abs(r.diagonal())).sum()
        return contrasts, contrasts @ (self.data.y - self.trend.level), float(log_jacobian)

    def log_likelihood(self, misfit: Array, log_determinant: Array | float) -> tuple[Array, Array]:
        """At the best allowed scale s. Returns s² too."""
        _, z, log_jacobian = self.contrasts
        variance = (
            np.ones_like(misfit) if self.data.known else np.maximum(misfit / len(z), self.data.floor**2)
        )
        value = sum(
            LikelihoodParts.of(misfit / variance, log_determinant + len(z) * np.log(variance), len(z))
        )
        return np.asarray(value + log_jacobian + self.log_prior), variance


@dataclass(frozen=True, eq=False)
class Candidate:
    """One kernel under one hypothesis. Each array has an entry for each noise ratio."""

    name: str
    hypothesis: Hypothesis
    kernel: Kernel | None  # None: the trend alone
    log_joint: Array  # log(likelihood × prior), without the kernel's prior
    noise_variance: Array  # s²
    gain: Array  # the factor on the kernel's variance
    log_evidence: float  # log_joint summed over the ratios, plus log_prior
    log_prior: float  # of the kernel

    def weighted(self, log_prior: float) -> "Candidate":
        return Candidate(
            self.name, self.hypothesis, self.kernel, self.log_joint, self.noise_variance, self.gain,
            self.log_evidence + log_prior, self.log_prior + log_prior,
        )  # fmt: skip

    @cached_property
    def component(self) -> Component:
        """At the best noise ratio. Several checks look at it, so it is kept."""
        return self.at(int(np.argmax(self.log_joint)))

    def at(self, ratio: int) -> Component:
        """The component for one of the noise ratios, by position."""
        hypothesis, data, seen = self.hypothesis, self.hypothesis.data, self.hypothesis.observations
        kernel, rounding = (scaled(self.kernel, self.gain[ratio]), ROUNDING) if self.kernel else (Zero(), 0.0)
        scale, dof = float(np.sqrt(self.noise_variance[ratio])), float(len(hypothesis.contrasts[1]))
        if seen.correlation_matrix is not None:  # shared errors leave fewer independent looks at the noise
            dof = min(dof, max(len(data) ** 2 / float(np.sum(seen.correlation_matrix**2)) - 2, 3.0))
        dof, noise = (np.inf, data.given_noise) if data.known else (dof, Noise(scale, hypothesis.shape))
        return Component(self.name, kernel, hypothesis.trend, seen, scale, dof, noise, rounding)


def score_kernel(name: str, hypothesis: Hypothesis, kernel: Kernel, log_prior: float = 0.0) -> Candidate:
    contrasts, z, _ = hypothesis.contrasts
    x, m = hypothesis.data.x, len(z)
    k = kernel.evaluate(x, x)
    unit = k.diagonal() @ hypothesis.sd**-2.0 / len(x)
    # With z as a border, the reduction also turns z into a multiple of the last unit vector.
    bordered = np.zeros((m + 1, m + 1), order="F")
    bordered[:m, :m], bordered[:m, m] = (contrasts @ k @ contrasts.T).T, z
    _, diagonal, beside, _, _ = lapack.dsytrd(
        bordered, lwork=(m + 1) * (32 if m > 100 else 1), overwrite_a=True
    )
    beside[-1] = 0.0
    for ratios in (RATIOS[:USUAL], RATIOS[1.5e-16 * m < RATIOS]):
        # All ratios in one long tridiagonal factorisation, which stops where rounding error takes over.
        noises = unit * ratios[:, None]
        besides = beside[None].repeat(len(ratios), axis=0).ravel()[:-1]
        pivots, _, failed_at = lapack.dpttrf((diagonal[:m] + noises).ravel(), besides, True, True)
        count = max((failed_at - 1) // m - 1, 1) if failed_at else len(ratios)
        pivots = pivots.reshape(-1, m)[:count] / noises[:count]
        log_likelihood, variance = hypothesis.log_likelihood(
            z @ z / pivots[:, -1], np.log(pivots).sum(axis=1)
        )
        log_joint = log_likelihood + RATIO_PRIOR[:count]
        log_evidence = log_sum(log_joint)
        if log_joint[-1] < log_evidence - 5:
            break
    gain = variance / noises[:count, 0]
    return Candidate(name, hypothesis, kernel, log_joint, variance, gain, log_evidence + log_prior, log_prior)


def score_trend(name: str, hypothesis: Hypothesis) -> Candidate:
    """Least squares, as a candidate with a single noise ratio."""
    z = hypothesis.contrasts[1]
    log_joint, variance = hypothesis.log_likelihood(np.array([z @ z]), 0.0)
    return Candidate(name, hypothesis, None, log_joint, variance, np.zeros(1), float(log_joint[0]), 0.0)


def best_of(candidates: Sequence[Candidate]) -> Candidate:
    return max(candidates, key=lambda c: c.log_evidence)


def total_of(candidates: list[Candidate]) -> float:
    return log_sum([c.log_evidence for c in candidates]) if candidates else -np.inf


def log_sum(log_values: Array | list[float]) -> float:
    return float(np.logaddexp.reduce(log_values))
