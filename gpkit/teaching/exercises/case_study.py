"""Checks for lesson 6."""

from functools import cache

import numpy as np

from gpkit import GP, Model, Prediction, fit
from gpkit.design import next_points
from gpkit.kernels import RBF
from gpkit.teaching.exercises.checker import Exercise

_Y = np.array([10.1, 11.0, 9.0, 10.6, 16.0, 10.9, 19.0])
_LEFT_OUT = Prediction(np.full(7, 10.0), np.array([0.1, 0.2, 0.2, 0.2, 2.0, 0.1, 3.0]))
surprising = Exercise(
    right=lambda y, p, limit: np.flatnonzero(np.abs(y - p.mean) / p.sd > limit),
    probe=lambda surprising: np.ravel(surprising(_Y.copy(), _LEFT_OUT, 4.0)) + 0,
    lesson="A miss counts only in comparison with what the model expected there.",
    hint="Divide each miss by prediction.sd, take np.abs, compare with limit, and use np.flatnonzero.",
    mistakes={
        "That finds jumps upwards only. Take the absolute value.": (
            lambda y, p, limit: np.flatnonzero((y - p.mean) / p.sd > limit)
        ),
        "That compares degrees with the limit. Divide each miss by its sd first.": (
            lambda y, p, limit: np.flatnonzero(np.abs(y - p.mean) > limit)
        ),
        "Divide by the sd, not by the variance.": (
            lambda y, p, limit: np.flatnonzero(np.abs(y - p.mean) / p.sd**2 > limit)
        ),
        "The test is right, but it gives True or False for each reading. np.flatnonzero gives positions.": (
            lambda y, p, limit: np.abs(y - p.mean) / p.sd > limit
        ),
        "Those are the readings. Return their positions.": (
            lambda y, p, limit: y[np.abs(y - p.mean) / p.sd > limit]
        ),
    },
)

_LOWER, _UPPER, _VALUES = np.array([0.0, 1, 2, 3]), np.array([1.0, 3, 5, 4]), np.array([0.5, 0.9, 5.3, 3.2])
band_score = Exercise(
    right=lambda y, low, up: np.mean(up - low + 40 * np.maximum(low - y, 0) + 40 * np.maximum(y - up, 0)),
    probe=lambda score: score(_VALUES.copy(), _LOWER.copy(), _UPPER.copy()),
    lesson="On average the lowest score goes to the true 95% interval, so neither caution nor bluff pays.",
    hint="Add the width and 40 times each kind of miss, point by point, then take np.mean.",
    mistakes={
        "That charges for misses only, so an endless band would win. Add the width.": (
            lambda y, low, up: np.mean(40 * np.maximum(low - y, 0) + 40 * np.maximum(y - up, 0))
        ),
        "That charges for the width only, so a band of no width would win. Add the misses.": (
            lambda y, low, up: np.mean(up - low)
        ),
        "A miss costs 40 times its distance, not a flat 40.": (
            lambda y, low, up: np.mean(up - low + 40 * (y < low) + 40 * (y > up))
        ),
        "np.max(a, 0) is the largest entry along axis 0. You need np.maximum(a, 0).": (
            lambda y, low, up: np.mean(up - low + 40 * np.max(low - y, 0) + 40 * np.max(y - up, 0))
        ),
        "Those are the right scores, one for each point. Return their mean.": (
            lambda y, low, up: up - low + 40 * np.maximum(low - y, 0) + 40 * np.maximum(y - up, 0)
        ),
    },
)

_X = np.array([0.0, 5, 10, 15, 20, 30, 45, 65, 90, 120])
_POSTERIOR = GP(RBF(25.0, 3.0), noise_sd=0.5).condition(_X, np.sqrt(_X))
_MINUTES = np.arange(121)
new_plan = Exercise(
    right=lambda model: next_points(model, _MINUTES, 4, _MINUTES[30:51]).x,
    probe=lambda plan: np.sort(np.ravel(plan(_POSTERIOR)) + 0),
    atol=1.01,  # a region with or without its last minute
    lesson="The best place to measure depends on the question, and never on what the readings will say.",
    hint="Return the .x of next_points, with candidates from 0 to 120, count=4 and a region from 30 to 50.",
    mistakes={
        "That plan serves both hours. Pass the minutes that matter as region.": (
            lambda model: next_points(model, _MINUTES, 4).x
        ),
        "That is the plan for the second hour. Change the region.": (
            lambda model: next_points(model, _MINUTES, 4, _MINUTES[60:]).x
        ),
        "That region is just two moments. np.arange(30, 51) holds the minutes between them too.": (
            lambda model: next_points(model, _MINUTES, 4, [30, 50]).x
        ),
        "That is the first point only. Pass count.": (
            lambda model: next_points(model, _MINUTES, region=_MINUTES[30:51]).x
        ),
    },
)


@cache
def _monitor() -> Model:
    """A made-up monitor that reads a fifth too high, so that the two directions cannot be confused."""
    return fit(_X, 1.2 * _X + np.random.default_rng(0).normal(0, 1, len(_X)), model="line")


true_ozone = Exercise(
    right=lambda model, shown: model.invert(shown).interval(),
    probe=lambda true_ozone: np.ravel(true_ozone(_monitor(), 60.0)) + 0,
    lesson="A calibration is fitted from the standard to the instrument, and used the other way.",
    hint="model.invert(shown) is a prediction of x. Return its .interval().",
    mistakes={
        "That is the monitor's mean reading when the ozone is `shown`. You need the other direction.": (
            lambda model, shown: model.curve(shown).interval()
        ),
        "That is what the monitor would show if the ozone were `shown`. You need the other direction.": (
            lambda model, shown: model.reading(shown).interval()
        ),
        "That is the best value. The client wants its interval.": lambda model, shown: (
            model.invert(shown).mean
        ),
    },
)
