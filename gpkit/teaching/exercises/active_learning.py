"""Checks for lesson 11."""

import numpy as np

from gpkit.arrays import Array
from gpkit.gp import GP, Posterior
from gpkit.kernels import Matern52
from gpkit.teaching.exercises.checker import Exercise

sd_after_one = Exercise(
    right=0.24,
    rtol=0.01,
    lesson="Doubt remains even where you measure, so a second reading there can be worth taking.",
    hint="At x = c the covariance is the variance, 0.4². Put it into the formula, and take the square root.",
    mistakes={
        "That is the variance. Take its square root.": 0.0576,
        "That would take a perfect reading. Add the noise variance in the denominator.": 0.0,
        "That is the sd of a new reading. You want that of the curve, after the reading.": 0.5,
        "The formula works on variances: square 0.4 and 0.3 first.": 0.4 - 0.4**2 / 0.7,
    },
)

_MODEL = GP(Matern52(2.0), 0.5).condition([0.0, 1.0, 6.0], [0.0, 0.0, 0.0])
_CANDIDATES, _REGION = np.array([1.0, 3.0, 9.0]), np.array([2.0, 3.5, 5.0, 7.0])


def _squares(model: Posterior, candidates: Array, region: Array) -> Array:
    return np.asarray(np.sum(model.covariance(candidates, region) ** 2, axis=1))


reduction = Exercise(
    right=lambda m, c, r: _squares(m, c, r) / m.reading(c).sd ** 2,
    probe=lambda reduction: reduction(_MODEL, _CANDIDATES.copy(), _REGION.copy()),
    lesson="The argmax of this is gpkit's advice on where to measure, in a notebook and in a report.",
    hint="Square the covariances, sum each row, and divide by the variance of a reading there.",
    mistakes={
        "What you take is a reading, so its noise belongs in the denominator: use model.reading.": (
            lambda m, c, r: _squares(m, c, r) / m.curve(c).sd ** 2
        ),
        "Divide by the variance, not by the sd.": lambda m, c, r: _squares(m, c, r) / m.reading(c).sd,
        "Square each covariance: a negative one informs you as much as a positive one.": (
            lambda m, c, r: m.covariance(c, r).sum(axis=1) / m.reading(c).sd ** 2
        ),
        "Square first, then sum.": lambda m, c, r: m.covariance(c, r).sum(axis=1) ** 2 / m.reading(c).sd ** 2,
        "Now divide by the variance of a reading at each candidate.": _squares,
    },
)

readings_needed = Exercise(
    right=27,
    lesson="Halving the sd took 27 readings, and halving it again would take 108 more.",
    hint="Solve 1 / 0.025² = 1 / 0.05² + n / 0.15² for n.",
    mistakes={
        "That starts from nothing. What you know already is worth some readings: subtract them.": 36,
        "That is what you know already, counted in readings. How many more reach 0.025?": 9,
        "Precision is one over the variance, not one over the sd.": 3,
    },
)
