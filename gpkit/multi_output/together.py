"""Fit several outputs in one call. Each borrows from the others as far as the readings justify it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Seed, as_inputs, as_readings
from gpkit.average import Average
from gpkit.effort import threads_for
from gpkit.errors import InputError
from gpkit.fitting.fit import fit
from gpkit.gp import Posterior
from gpkit.multi_output.joint import Joint
from gpkit.multi_output.kernels import stack
from gpkit.prediction import Prediction, Predictor

MIN_READINGS, MAX_READINGS, MAX_OUTPUTS, DRAWS = 4, 600, 8, 30
MAX_SHARED = 2


@dataclass(frozen=True, eq=False)
class JointModel:
    """`model[i]` answers for output i, in the same words as any other model."""

    outputs: tuple[Average, ...] = field(repr=False)
    related: Array  # for each output, the probability that it shares a curve with the others
    correlation: Array  # of two outputs' curves
    noise_sd: Array

    def __getitem__(self, number: int) -> Average:
        return self.outputs[number]


def fit_together(xs: Sequence[ArrayLike], ys: Sequence[ArrayLike], *, seed: int = 0) -> JointModel:
    """`xs[i]` and `ys[i]` are the readings of output i. Each output has its own points and units.

    An output's answer averages the joint GP with `gpkit.fit` on its own readings, by their evidence.
    """
    points, readings = _checked(xs, ys)
    origin, span = np.vstack(points).min(axis=0), np.ptp(np.vstack(points), axis=0)
    span[span == 0] = 1.0
    scaled_xs = [(x - origin) / span for x in points]
    scaled_ys = [(y - y.mean()) / y.std() for y in readings]
    rng, everyone = np.random.default_rng(seed), list(range(len(readings)))

    def joint(group: list[int]) -> Joint:
        # Leaving an output out keeps the number of shared curves, so that Laplace's errors cancel.
        shared = min(len(everyone) - 1, MAX_SHARED) if len(group) > 1 else 1
        return Joint([scaled_xs[i] for i in group], [scaled_ys[i] for i in group], shared, rng)

    with threads_for(MAX_READINGS):
        together = joint(everyone)
        draws = together.draws(DRAWS)
        apart = [
            joint([i]).log_evidence() + joint(everyone[:i] + everyone[i + 1 :]).log_evidence()
            for i in everyone
        ]
        related = scipy.special.expit(together.log_evidence() - np.array(apart))

    outputs, noise_sd = [], []
    for i, y in enumerate(readings):
        members: list[Predictor] = [_Output(p, i, sd[i], origin, span, y.mean(), y.std()) for p, sd in draws]
        weights, noises = [related[i] / DRAWS] * DRAWS, [sd[i] * y.std() for _, sd in draws]
        if related[i] < 0.99:
            alone = fit(points[i], y, outliers="keep")
            members, weights, noises = (
                [*members, alone],
                [*weights, 1 - related[i]],
                [*noises, alone.noise_sd],
            )
        outputs.append(Average(members, weights))
        noise_sd.append(np.sqrt(outputs[-1].weights @ np.square(noises)))

    covariances = [posterior.gp.kernel(stack([scaled_xs[0][:1]] * len(readings))) for posterior, _ in draws]
    correlation = np.mean([b / np.sqrt(np.outer(b.diagonal(), b.diagonal())) for b in covariances], axis=0)
    correlation *= np.minimum.outer(related, related)
    np.fill_diagonal(correlation, 1.0)
    return JointModel(tuple(outputs), related, correlation, np.array(noise_sd))


@dataclass(frozen=True, eq=False)
class _Output:
    """One output of a posterior on scaled data, in the caller's units."""

    posterior: Posterior
    number: int
    scaled_noise_sd: float
    x_origin: Array
    x_unit: Array
    y_origin: float
    y_unit: float

    def curve(self, x_new: ArrayLike) -> Prediction:
        return self._unscaled(self.posterior.curve(self._scaled(x_new)))

    def reading(self, x_new: ArrayLike) -> Prediction:
        return self._unscaled(self.posterior.reading(self._scaled(x_new), self.scaled_noise_sd))

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        return self.y_unit**2 * self.posterior.covariance(
            self._scaled(a), None if b is None else self._scaled(b)
        )

    def sample(self, x_new: ArrayLike, count: int = 1, seed: Seed = None) -> Array:
        return self.y_origin + self.y_unit * self.posterior.sample(self._scaled(x_new), count, seed)

    def _scaled(self, x_new: ArrayLike) -> Array:
        x = (as_inputs(x_new, "x_new", width=len(self.x_unit)) - self.x_origin) / self.x_unit
        return np.column_stack([x, np.full(len(x), self.number)])

    def _unscaled(self, prediction: Prediction) -> Prediction:
        return Prediction(self.y_origin + self.y_unit * prediction.mean, self.y_unit * prediction.scale)


def _checked(xs: Sequence[ArrayLike], ys: Sequence[ArrayLike]) -> tuple[list[Array], list[Array]]:
    if len(xs) != len(ys) or not 2 <= len(xs) <= MAX_OUTPUTS:
        raise InputError(
            f"xs has {len(xs)} entries and ys has {len(ys)}. Pass one array in each for every output, "
            f"and 2 to {MAX_OUTPUTS} outputs."
        )
    width = as_inputs(xs[0], "xs[0]").shape[1]
    points = [as_inputs(x, f"xs[{i}]", width=width) for i, x in enumerate(xs)]
    readings = [as_readings(y, len(points[i]), f"ys[{i}]") for i, y in enumerate(ys)]
    for i, y in enumerate(readings):
        if len(y) < MIN_READINGS or np.ptp(y) == 0:
            raise InputError(f"ys[{i}] needs at least {MIN_READINGS} readings, not all equal. Add more.")
    if (total := sum(map(len, readings))) > MAX_READINGS:
        raise InputError(
            f"There are {total:,} readings, and the limit is {MAX_READINGS:,}. Thin the largest outputs."
        )
    return points, readings
