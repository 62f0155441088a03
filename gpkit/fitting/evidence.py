"""The marginal likelihood of one kernel at every noise ratio at once.

With covariance s² (noise + K / ratio), the trend and the scale s have closed forms, and one
reduction of K to a tridiagonal matrix leaves O(n) work for each ratio.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from gpkit.arrays import Array
from gpkit.fitting.noise import NoiseShape, Sharing
from gpkit.fitting.readings import Readings
from gpkit.fitting.trend import Backbone
from gpkit.gp import LikelihoodParts
from gpkit.kernels import Kernel
from gpkit.linalg import cholesky, solve_lower

RATIO_STEP = 0.8
LOG_RATIOS = np.arange(np.log(1e3), np.log(1e-15), -RATIO_STEP)  # noise variance over signal variance
RATIOS = np.exp(LOG_RATIOS)
USUAL = 30  # the smaller ratios after these are tried only if the likelihood is still high
TYPICAL_LOG_RATIO, LOG_RATIO_SPREAD = -7.0, 3.0


def log_ratio_prior(log_ratio: Array) -> tuple[Array, Array]:
    """Log density and its slope. Student's t with 4 degrees of freedom: precise sensors are not rare."""
    t = (log_ratio - TYPICAL_LOG_RATIO) / LOG_RATIO_SPREAD
    return np.log(0.375 / LOG_RATIO_SPREAD) - 2.5 * np.log1p(t**2 / 4), -5 * t / (4 + t**2) / LOG_RATIO_SPREAD


RATIO_PRIOR = log_ratio_prior(LOG_RATIOS)[0] + np.log(RATIO_STEP)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Everything about a model but its kernel: the trend, and what the noise is like."""

    data: Readings
    trend: Backbone
    shape: NoiseShape = field(default_factory=NoiseShape)
    sharing: Sharing | None = None
    log_prior: float = 0.0

    def but(self, log_odds: float = 0.0, **changes: object) -> "Hypothesis":
        return replace(self, log_prior=self.log_prior + log_odds, **changes)  # type: ignore[arg-type]

    @cached_property
    def sd(self) -> Array:
        return self.data.sd * self.shape(self.data.x)

    @cached_property
    def correlation(self) -> Array | None:
        return self.sharing.correlation(self.data.x) if self.sharing else None

    @cached_property
    def contrasts(self) -> tuple[Array, Array, float]:
        """(C, C y, log Jacobian), where C makes the noise white and removes the trend."""
        whiten, log_jacobian = np.diag(1 / self.sd), -np.log(self.sd).sum()
        if self.correlation is not None:
            factor, _ = cholesky(self.correlation)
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
class Sweep:
    """One kernel under one hypothesis. Each array has an entry for each noise ratio."""

    name: str
    hypothesis: Hypothesis
    kernel: Kernel | None  # None: the trend alone
    log_joint: Array  # log(likelihood × prior), without the kernel's prior
    noise_variance: Array  # s²
    gain: Array  # the factor on the kernel's variance
    log_evidence: float  # log_joint summed over the ratios, plus log_prior
    log_prior: float  # of the kernel

    def weighted(self, log_prior: float) -> "Sweep":
        return Sweep(
            self.name, self.hypothesis, self.kernel, self.log_joint, self.noise_variance, self.gain,
            self.log_evidence + log_prior, self.log_prior + log_prior,
        )  # fmt: skip


def sweep(name: str, hypothesis: Hypothesis, kernel: Kernel, log_prior: float = 0.0) -> Sweep:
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
    return Sweep(name, hypothesis, kernel, log_joint, variance, gain, log_evidence + log_prior, log_prior)


def trend_alone(name: str, hypothesis: Hypothesis) -> Sweep:
    """Least squares, as a sweep with one entry."""
    z = hypothesis.contrasts[1]
    log_joint, variance = hypothesis.log_likelihood(np.array([z @ z]), 0.0)
    return Sweep(name, hypothesis, None, log_joint, variance, np.zeros(1), float(log_joint[0]), 0.0)


def best_of(sweeps: Sequence[Sweep]) -> Sweep:
    return max(sweeps, key=lambda s: s.log_evidence)


def total_of(sweeps: list[Sweep]) -> float:
    return log_sum([s.log_evidence for s in sweeps]) if sweeps else -np.inf


def log_sum(log_values: Array | list[float]) -> float:
    return float(np.logaddexp.reduce(log_values))
