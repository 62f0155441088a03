"""The marginal likelihood of one kernel at every noise ratio at once.

With covariance s² (noise + K / ratio), the trend and the scale s have closed forms, and one
reduction of K to a tridiagonal matrix leaves O(n) work for each ratio.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, pi

import numpy as np
from scipy.linalg import lapack

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.whitening import Whitening
from gpkit.fitting.noise_shape import given_shape
from gpkit.fitting.readings import Readings
from gpkit.fitting.summary import Solver, Summary
from gpkit.kernels import Kernel
from gpkit.linalg import in_blocks, squares
from gpkit.predictive.component import Component
from gpkit.predictive.kernels import Zero
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.noise import EVEN, Noise, NoiseShape, Observations, SharedErrors, Source
from gpkit.predictive.polynomial import PolynomialTrend
from gpkit.tuning.amplitudes import scaled

RATIO_STEP = 0.8
LOG_RATIOS = np.arange(np.log(1e3), np.log(1e-15), -RATIO_STEP)  # noise variance over signal variance
RATIOS = np.exp(LOG_RATIOS)
USUAL = 30  # the smaller ratios after these are tried only if the likelihood is still high
RATIO_PRIOR = priors.log_ratio_prior(LOG_RATIOS)[0] + np.log(RATIO_STEP)
NEGLIGIBLE = 2.3  # a proposal that promises less than exp(-this) of the evidence so far is dropped
OPTIMISM = 1.2  # Akaike's 1, and a little more since few rows leave the peak broad
FOR_RATES = 1.25  # on the band. A rate is flat at both ends, so a kernel is too smooth between them
NEAR_ROUNDING = 1e-12  # a noise ratio
LEAST_DOF = 3.0  # the average over sizes of a shared error adds the rest of its tail
ROUNDING = 2e-16  # of the prior variance: the posterior variance is a difference, and no more exact than this
ROUNDING_PER_ROW = 1.5e-16  # no smaller noise ratio than this times the rows survives the reduction
STILL_HIGH = 5  # in log evidence
BLOCKED_ABOVE, BLOCK = 100, 32  # points: where LAPACK's blocked reduction pays


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Everything about a model but its kernel's values: the trend, and what the noise is like."""

    solver: Solver
    trend: PolynomialTrend
    shape: NoiseShape = EVEN
    shared: SharedErrors | None = None
    form: Kernel | None = None  # of the kernel, in place of the usual families
    start: Kernel | None = None  # where a search for the kernel's values should begin
    largest_scale: float = np.inf  # of noise that is in proportion to y
    largest_noise: float = np.inf  # that a new reading is given, whatever the scale
    log_prior: float = 0.0
    parent: "Hypothesis | None" = None  # the one that an effect made this from

    def but(self, log_odds: float = 0.0, **changes: object) -> "Hypothesis":
        changed = replace(self, log_prior=self.log_prior + log_odds, parent=self, **{"start": None} | changes)  # type: ignore[arg-type]
        if changes.keys() <= {"trend", "form", "start"}:  # the same noise needs no second pass over the rows
            vars(changed).update(sd=self.sd, summary=self.summary)
        if changes.keys() <= {"form", "start"}:
            vars(changed).update(whitening=self.whitening)
        return changed

    @cached_property
    def data(self) -> Readings:
        return self.solver.data

    @property
    def is_proportional(self) -> bool:
        return self.largest_scale < np.inf

    @cached_property
    def sd(self) -> Array:
        """Of each row's error, up to the scale s. A given sd, or that of counts, is its independent part."""
        sd = self.data.sd * self.shape(self.data.x) if self.shape.knots else self.data.sd
        return sd / np.sqrt(1 - self.shared.share) if self.shared and self.data.has_noise_shape else sd

    @cached_property
    def precision(self) -> float:
        """Of a typical row. Noise ratios are relative to it, whatever the solver."""
        return float(np.mean(self.sd**-2.0)) * (
            priors.NOISIER_WITH_SEVERAL if not self.data.is_one_axis else 1
        )

    @cached_property
    def summary(self) -> Summary:
        return self.solver.summarise(self.sd, self.shared)

    @property
    def observations(self) -> Observations:
        return self.summary.observations

    @cached_property
    def dof(self) -> int:
        return len(self.data) - len(self.trend.terms) - len(self.trend.steps)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.shared.sources if self.shared else ()

    @cached_property
    def inflations_and_looks(self) -> Array:
        """For each source: what it adds to `inflation`, and the rows' independent looks at it."""
        n = len(self.data)
        totals, of_squares = np.reshape([source.sums(n) for source in self.sources], (-1, 2)).T
        shares = [source.share for source in self.sources]
        return np.array([shares * (totals / n - 1), np.maximum(n**2 / of_squares - 1, LEAST_DOF)])

    @property
    def inflation(self) -> float:
        """How many times more slowly than independent ones these errors average down."""
        return float(1 + self.inflations_and_looks[0].sum())

    @cached_property
    def curve_and_noise_dof(self) -> tuple[float, float]:
        """Shared errors give few independent looks at their own size (Satterthwaite's approximation)."""
        if self.shared is None:
            return (np.inf, np.inf) if self.data.known else (self.dof, self.dof)
        inflations, looks = self.inflations_and_looks
        shares = np.array([inflations / self.inflation, [source.share for source in self.sources]])
        of_curve, of_noise = 1 / np.maximum(shares**2 @ (1 / looks), 1 / self.dof)
        return of_curve, of_noise

    @cached_property
    def noise(self) -> Noise:
        """Of a new reading, up to the scale s."""
        if uneven := [s.share * (squares(s.loadings.T) - 1) for s in self.sources if s.loadings is not None]:
            sd = self.sd * np.sqrt(1 + np.sum(uneven, axis=0))
            return Noise(1.0, given_shape(self.data.x, sd, self.data.categories))
        return self.data.given_noise if self.data.has_noise_shape else Noise(1.0, self.shape)

    @cached_property
    def ratios(self) -> tuple[Array, Array]:
        """The usual noise ratios, and all that survive rounding."""
        return RATIOS[:USUAL], RATIOS[ROUNDING_PER_ROW * self.dof < RATIOS]

    @cached_property
    def basis(self) -> Array:
        return self.trend.basis(self.observations.x)

    @cached_property
    def whitening(self) -> "Whitening":
        return Whitening(self.observations, self.basis, self.trend.level)

    def log_likelihood(self, misfit: Array, log_determinant: Array | float) -> tuple[Array, Array]:
        """Of all the rows, from the observations' terms, at the best allowed scale s. Returns s² too."""
        misfit, dof = misfit + self.summary.misfit, self.dof
        variance = (
            np.ones_like(misfit)
            if self.data.known
            else np.minimum(np.maximum(misfit / dof, self.data.floor**2), self.largest_scale**2)
        )
        constant = self.whitening.log_jacobian - self.summary.log_determinant / 2 + self.log_prior
        deviance = misfit / variance + log_determinant + dof * np.log(variance)
        return np.asarray(constant - dof * log(2 * pi) / 2 - deviance / 2), variance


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
    tuned: float = 0.0  # how many of the kernel's parameters these readings have set
    # If the kernel is only a peak: about so many draws around it, with their evidence relative to its own.
    refine: Callable[[int], list["Candidate"]] | None = None

    def weighted(self, log_prior: float) -> "Candidate":
        return Candidate(
            self.name, self.hypothesis, self.kernel, self.log_joint, self.noise_variance, self.gain,
            self.log_evidence + log_prior, self.log_prior + log_prior, self.tuned, self.refine,
        )  # fmt: skip

    @property
    def component(self) -> Component:
        """At the best noise ratio."""
        return self.at(int(np.argmax(self.log_joint)))

    @property
    def noise_scale(self) -> float:
        return float(np.sqrt(self.noise_variance[np.argmax(self.log_joint)]))

    @property
    def ratio(self) -> float:
        return float(RATIOS[np.argmax(self.log_joint)])

    @property
    def is_near_rounding(self) -> bool:
        """Whether the noise is so far below the kernel's amplitude that the computer's rounding shows."""
        return self.ratio < NEAR_ROUNDING

    @cached_property
    def residuals(self) -> tuple[Array, Array]:
        """Each row's, in units of its noise, and the share of its variance that it keeps: 1 - leverage."""
        hypothesis, component = self.hypothesis, self.component
        noise = component.noise_scale * hypothesis.sd
        if not (hypothesis.summary.dof or hypothesis.shared):
            root = component.precision_root * noise
            return component.posterior.whitened @ root, squares(root)
        curve = Mixture([component]).curve(hypothesis.data.x)
        return (hypothesis.data.y - curve.mean) / noise, np.maximum(1 - (curve.scale / noise) ** 2, 0)

    def at(self, ratio: int) -> Component:
        """The component for one of the noise ratios, by position. Each is made once."""
        made: dict[int, Component] = vars(self).setdefault("made", {})
        if ratio in made:
            return made[ratio]
        hypothesis, seen = self.hypothesis, self.hypothesis.observations
        kernel, rounding = (scaled(self.kernel, self.gain[ratio]), ROUNDING) if self.kernel else (Zero(), 0.0)
        scale = float(np.sqrt(self.noise_variance[ratio]))
        dof, noise_dof = map(float, hypothesis.curve_and_noise_dof)
        # Each tuned parameter makes the fit look better than it will predict (Akaike, 1973).
        data, optimism = hypothesis.data, OPTIMISM * self.tuned
        level = scale if data.known else min(scale, hypothesis.largest_noise) * np.exp(optimism / len(data))
        factor = np.exp(optimism / (data.set_points.max() + 1)) if optimism else 1.0
        factor *= FOR_RATES if data.is_rate else 1.0
        wider = EVEN if factor == 1 else NoiseShape.constant(factor)
        noise = Noise(float(level), hypothesis.noise.shape, None if noise_dof == dof else noise_dof)
        made[ratio] = Component(self.name, kernel, hypothesis.trend, seen, scale, dof, noise, rounding, wider)
        return made[ratio]


def score_kernel(name: str, hypothesis: Hypothesis, kernel: Kernel, log_prior: float = 0.0) -> Candidate:
    seen, z = hypothesis.observations, hypothesis.whitening.residuals
    m = len(z)
    k = in_blocks(lambda rows: kernel.evaluate(rows, seen.x), seen.x, len(seen))
    unit = k.trace() / m * hypothesis.precision
    # With z as a border, the reduction also turns z into a multiple of the last unit vector.
    bordered = np.zeros((m + 1, m + 1), order="F")
    bordered[:m, :m], bordered[:m, m] = hypothesis.whitening.of_covariance(k), z
    _, diagonal, beside, _, _ = lapack.dsytrd(
        bordered, lwork=(m + 1) * (BLOCK if m > BLOCKED_ABOVE else 1), overwrite_a=True
    )
    beside[-1] = 0.0
    for ratios in hypothesis.ratios:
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
        if log_joint[-1] < log_evidence - STILL_HIGH:
            break
    gain = variance / noises[:count, 0]
    return Candidate(name, hypothesis, kernel, log_joint, variance, gain, log_evidence + log_prior, log_prior)


def score_trend(name: str, hypothesis: Hypothesis) -> Candidate:
    """Least squares, as a candidate with a single noise ratio."""
    z = hypothesis.whitening.residuals
    log_joint, variance = hypothesis.log_likelihood(np.array([z @ z]), 0.0)
    return Candidate(name, hypothesis, None, log_joint, variance, np.zeros(1), float(log_joint[0]), 0.0)


def best_of(candidates: Sequence[Candidate]) -> Candidate:
    return max(candidates, key=lambda c: c.log_evidence)


def total_of(candidates: list[Candidate]) -> float:
    return log_sum([c.log_evidence for c in candidates]) if candidates else -np.inf


def chance_of(some: list[Candidate], pool: list[Candidate]) -> float:
    return float(np.exp(total_of(some) - total_of(pool))) if some else 0.0


def log_sum(log_values: Array | list[float]) -> float:
    return float(np.logaddexp.reduce(log_values))
