"""One setting of every hyperparameter: a textbook posterior, with its noise and its degrees of freedom."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.evidence import Hypothesis, Sweep
from gpkit.fitting.noise import NoiseShape
from gpkit.fitting.readings import Readings
from gpkit.gp import GP, Posterior
from gpkit.kernels import Kernel
from gpkit.prediction import Prediction
from gpkit.sparse import approximate
from gpkit.tuning.space import scaled


@dataclass(frozen=True)
class Nothing(Kernel):
    """k = 0, which leaves the trend alone: least squares."""

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.zeros((len(a), len(b)))

    def variance(self, x: Array) -> Array:
        return np.zeros(len(x))


@dataclass(frozen=True, eq=False, kw_only=True)
class CorrelatedNoiseGP(GP):
    correlation: Array = field(repr=False)

    def noise_covariance(self, n: int) -> Array:
        return np.asarray(np.outer(self.noise_sd, self.noise_sd) * self.correlation)


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    weight: float
    hypothesis: Hypothesis = field(repr=False)
    kernel: Kernel
    noise_scale: float  # the factor on the hypothesis's noise
    dof: float
    noise: tuple[float, NoiseShape] = field(repr=False)  # of a new reading: level and shape
    modulation: NoiseShape = field(default_factory=NoiseShape, repr=False)  # a factor on the curve's sd
    inducing: Array | None = field(default=None, repr=False)

    @classmethod
    def of(cls, sweep: Sweep, ratio: int | None = None, weight: float = 1.0) -> "Member":
        """The sweep's kernel at one of its noise ratios; by default the best."""
        at = int(np.argmax(sweep.log_joint)) if ratio is None else ratio
        hypothesis, data = sweep.hypothesis, sweep.hypothesis.data
        kernel = scaled(sweep.kernel, sweep.gain[at]) if sweep.kernel else Nothing()
        scale = float(np.sqrt(sweep.noise_variance[at]))
        dof = float(len(hypothesis.contrasts[1]))
        if hypothesis.correlation is not None:  # shared errors leave fewer independent looks at the noise
            dof = min(dof, max(len(data) ** 2 / np.sum(hypothesis.correlation**2) - 2, 3.0))
        if data.known:
            return cls(sweep.name, weight, hypothesis, kernel, scale, np.inf, data.given_noise)
        return cls(sweep.name, weight, hypothesis, kernel, scale, dof, (scale, hypothesis.shape))

    @cached_property
    def posterior(self) -> Posterior:
        hypothesis = self.hypothesis
        gp = GP(self.kernel, self.noise_scale * hypothesis.sd, hypothesis.trend)
        if self.inducing is not None:
            return approximate(gp, hypothesis.data.x, hypothesis.data.y, self.inducing)
        if hypothesis.correlation is not None:
            gp = CorrelatedNoiseGP(gp.kernel, gp.noise_sd, gp.mean, correlation=hypothesis.correlation)
        return gp.condition(hypothesis.data.x, hypothesis.data.y)

    @cached_property
    def root(self) -> Array:
        return self.posterior.precision_root()

    def least_squares_on(self, data: Readings) -> "Member":
        """For a trend alone that was fitted to a summary: the scatter comes from all the rows."""
        residuals, dof = data.y - self.curve(data.x).mean, len(data) - len(self.hypothesis.trend.terms)
        scale = max(float(np.sqrt(residuals @ residuals / dof)), data.floor)
        return replace(self, noise_scale=scale, dof=dof, noise=(scale, NoiseShape()))

    def with_bands(self, dof: float, noise: tuple[float, NoiseShape], modulation: NoiseShape) -> "Member":
        """The same posterior, which is not worked out again, with other widths."""
        changed = replace(self, dof=dof, noise=noise, modulation=modulation)
        vars(changed).update(posterior=self.posterior, _left_out=self._left_out)
        return changed

    @cached_property
    def _left_out(self) -> Prediction:
        return self.posterior.leave_one_out()

    def left_out(self) -> Prediction:
        """Each reading from the others, with its say in the scale undone too."""
        data, each = self.hypothesis.data, self._left_out
        scale = each.scale * self.modulation(data.x)
        if 1 < self.dof < 200 and self.inducing is None:
            others = (
                self.posterior.whitened @ self.posterior.whitened - ((data.y - each.mean) / each.scale) ** 2
            )
            share = np.maximum(others, 0) / (len(data) - len(self.posterior.trend.coefficients) - 1)
            scale = scale * np.maximum(np.sqrt(share), max(data.floor / self.noise_scale, 1e-6))
        return Prediction(each.mean, scale, max(self.dof - 1, 1))

    def curve(self, x: Array) -> Prediction:
        curve = self.posterior.curve(x)
        variance = curve.scale**2
        if self.kernel != Nothing():
            variance += 2e-16 * self.posterior.factor[0, 0] ** 2  # what rounding leaves unknown
        if self.hypothesis.trend.steps:
            variance += np.sum(self._step_doubt(x) ** 2, axis=1)
        scale = np.sqrt(variance)
        return Prediction(
            curve.mean, scale * self.modulation(x) if self.modulation.knots else scale, self.dof
        )

    def covariance(self, a: Array, b: Array) -> Array:
        covariance = self.posterior.covariance(a, None if b is a else b)
        covariance += self._step_doubt(a) @ self._step_doubt(b).T
        return covariance * np.outer(self.modulation(a), self.modulation(b))

    def _step_doubt(self, x: Array) -> Array:
        return self.hypothesis.trend.doubt(x, self.posterior.trend.coefficients)


_BEST: WeakKeyDictionary[Sweep, Member] = WeakKeyDictionary()


def best_member(sweep: Sweep) -> Member:
    """`Member.of(sweep)`, remembered while the sweep lives: several checks look at the same best fit."""
    if sweep not in _BEST:
        _BEST[sweep] = Member.of(sweep)
    return _BEST[sweep]
