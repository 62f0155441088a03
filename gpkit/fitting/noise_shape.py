"""Learn how the noise changes along the inputs."""

from dataclasses import replace

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.glance import glance
from gpkit.fitting.priors import NOISE_SHAPES
from gpkit.kernels import Matern32
from gpkit.predictive.noise import Noise, NoiseShape

LARGEST_VARIANCE = 0.12  # of a log sd: that of an estimate with 4 degrees of freedom
KNOTS_PER_ROOT, FEWER_WITH_INPUTS, KNOTS = (
    1.5,
    0.7,
    (3, 30),
)  # for each input: 1.5 √rows / inputs^0.7, within these
MOST_STEPS, SETTLED = 20, 0.02  # and a step in log sd
GIVEN_COUNTS_FOR = 10.0  # squared residuals: a given sd is taken as well known
MOST_GIVEN_KNOTS = 2000


class ShapeLearner:
    """Bayesian regression of log(noise sd) on the inputs, one Newton step at a time."""

    def __init__(self, x: Array, categories: tuple[int, ...] = ()) -> None:
        count = int(np.clip(np.sqrt(len(x)) * KNOTS_PER_ROOT / x.shape[1] ** FEWER_WITH_INPUTS, *KNOTS))
        places = np.linspace(0, len(x) - 1, count)  # of quantiles
        self.knots = tuple(
            np.unique(column if i in categories else np.interp(places, np.arange(len(x)), np.sort(column)))
            for i, column in enumerate(x.T)
        )
        self.splits = np.cumsum([len(knots) for knots in self.knots])[:-1]
        hats = [
            np.column_stack([np.interp(column, knots, unit) for unit in np.eye(len(knots))])
            for column, knots in zip(x.T, self.knots, strict=True)
        ]
        self.design = design = np.hstack(hats)
        self.priors = np.zeros((len(NOISE_SHAPES), design.shape[1], design.shape[1]))
        for i, (at, hat, knots) in enumerate(zip([0, *self.splits], hats, self.knots, strict=True)):
            rank = np.linspace(-1, 1, len(knots))
            place = 2 * (knots - knots[0]) / (np.ptp(knots) or 1) - 1
            slopes, apart = (np.outer(place, place) + np.outer(rank, rank)) / 4, np.abs(rank[:, None] - rank)
            if i in categories:  # its levels have no order
                slopes, apart = 0 * slopes, np.where(apart > 0, 1e3, 0)
            priors = [
                change**2 * (slopes + Matern32().correlation(apart / length) / 2)
                for change, length, _ in NOISE_SHAPES
            ]
            # The level belongs to the overall noise sd, so every input's effect averages to zero.
            centring, block = np.eye(len(knots)) - hat.mean(axis=0), slice(at, at + len(knots))
            self.priors[:, block, block] = centring @ np.array(priors) @ centring.T / x.shape[1]
        self.log_sd = np.zeros(design.shape[1])
        self.variance = np.zeros(design.shape[1])
        self.gain = 0.0  # the log Bayes factor over even noise that the last step foresaw
        self.log_occam = 0.0  # what the shape's freedom costs in evidence

    @property
    def shape(self) -> NoiseShape:
        return NoiseShape(
            self.knots,
            tuple(np.split(self.log_sd, self.splits)),
            tuple(np.split(self.variance, self.splits)),
            LARGEST_VARIANCE,
        )

    def step(self, slope: Array, curvature: Array) -> float:
        """From each row's d(log likelihood)/d(log sd) and expected curvature. Returns the largest move."""
        # The overall level is learned too, so only departures from the weighted mean count.
        design = self.design - curvature @ self.design / curvature.sum()
        information = design.T @ (design * curvature[:, None])
        score = design.T @ slope + information @ self.log_sd
        shrink = np.eye(len(score)) + self.priors @ information
        covariances = np.linalg.solve(shrink, self.priors)
        means = covariances @ score
        log_evidence = (
            np.log([chance for *_, chance in NOISE_SHAPES])
            + 0.5 * means @ score
            - 0.5 * np.linalg.slogdet(shrink)[1]
        )
        self.gain = float(np.logaddexp.reduce(log_evidence))
        weights = np.exp(log_evidence - self.gain)
        target = weights @ means
        self.log_occam = self.gain - float(target @ score - 0.5 * target @ information @ target)
        self.variance = weights @ (np.einsum("kii->ki", covariances) + (means - target) ** 2)
        if (
            len(self.knots) > 1
        ):  # the inputs' variances are far from independent, so their sum would overstate
            exact = np.mean(np.sum(self.design @ np.tensordot(weights, covariances, 1) * self.design, axis=1))
            self.variance *= exact / np.mean(self.design @ self.variance)
        move = float(np.abs(self.design @ (target - self.log_sd)).max())
        self.log_sd = self.log_sd + (target - self.log_sd) / max(move, 1.0)  # far off, Newton overshoots
        return move


def fit_noise(x: Array, variances: Array, counts: Array, categories: tuple[int, ...] = ()) -> Noise:
    """The noise that describes these variances, each the mean of `counts` squared residuals."""
    learner = ShapeLearner(x, categories)
    for _ in range(MOST_STEPS):
        ratio = variances / learner.shape(x) ** 2
        if learner.step(counts * (ratio / np.average(ratio, weights=counts) - 1), 2.0 * counts) < SETTLED:
            break
    return Noise(float(np.sqrt(np.average(variances / learner.shape(x) ** 2, weights=counts))), learner.shape)


def given_shape(x: Array, sd: Array, categories: tuple[int, ...]) -> NoiseShape:
    """The noise of a new reading, when each row came with its own: that of the rows beside it."""
    if np.ptp(sd) == 0:
        return NoiseShape.constant(sd[0])
    if x.shape[1] > 1:
        rows = glance(len(x))
        noise = fit_noise(x[rows], sd[rows] ** 2, np.full(len(x[rows]), GIVEN_COUNTS_FOR), categories)
        return replace(noise.shape.times(noise.level), variance=())
    knots, group = np.unique(x[:, 0], return_inverse=True)
    if len(knots) > MOST_GIVEN_KNOTS:
        group = group * MOST_GIVEN_KNOTS // len(knots)
        knots = np.bincount(group, x[:, 0]) / np.bincount(group)
    return NoiseShape((knots,), (0.5 * np.log(np.bincount(group, sd**2) / np.bincount(group)),))
