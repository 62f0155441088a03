"""Bayesian optimisation: find the lowest point of a costly function in few experiments."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gpkit.arrays import Array, as_floats, as_inputs, as_readings
from gpkit.errors import InputError
from gpkit.gp import GP, Posterior
from gpkit.kernels import Matern52
from gpkit.means import Trend
from gpkit.prediction import Prediction
from gpkit.tuning.optimiser import best_optimum, starts
from gpkit.tuning.space import Space

Rule = Literal["improvement", "bound"]


def expected_improvement(prediction: Prediction, best: float) -> Array:
    """The mean of max(best - f, 0) for a normal f: sd (z Φ(z) + φ(z)), with z = (best - mean) / sd."""
    return np.exp(log_expected_improvement(prediction, best))


def log_expected_improvement(prediction: Prediction, best: float) -> Array:
    """Its log still ranks points below z = -38, where the improvement itself rounds to 0."""
    gain = best - prediction.mean
    sd = np.maximum(prediction.sd, 1e-100 * np.abs(gain) + 1e-300)
    z = gain / sd
    high, low = np.maximum(z, 0), np.minimum(z, 0)
    above = np.log(high * scipy.special.ndtr(high) + np.exp(-(high**2) / 2) / np.sqrt(2 * np.pi))
    # Below 0, take out the factor φ(z). What is left, 1 + z Φ/φ, cancels far out, so its series takes over.
    left = 1 + low * np.sqrt(np.pi / 2) * scipy.special.erfcx(-low / np.sqrt(2))
    left = np.where(low < -1000, 1 / (low**2 + 3), left)
    below = np.log(left / np.sqrt(2 * np.pi)) - low**2 / 2
    return np.asarray(np.log(sd) + np.where(z > 0, above, below))


def confidence_bound(prediction: Prediction, boldness: float = 2.0) -> Array:
    """mean - boldness × sd: how low the curve could plausibly be. Try where this is lowest."""
    return prediction.mean - boldness * prediction.sd


def suggest(
    x: ArrayLike, y: ArrayLike, bounds: ArrayLike, *, rule: Rule = "improvement", seed: int = 0
) -> Array:
    """The next experiment in the search for the lowest y, shape (d,). To maximise, pass -y.

    `bounds` is a (low, high) pair for each input. The first 2 d + 1 experiments just spread out.
    """
    if rule not in ("improvement", "bound"):
        raise InputError(f'rule is {rule!r}. Pass "improvement" or "bound".')
    x, y, low, high = _checked(x, y, bounds)
    if len(y) <= 2 * len(low) or np.ptp(y) == 0:
        spread_out = scipy.stats.qmc.Halton(len(low), rng=seed).random(len(y) + 1)
        return np.asarray(low + (high - low) * spread_out[-1])
    model = surrogate(x, y, bounds)
    best_x, best = best_so_far(model)

    def acquisition(points: Array) -> Array:
        curve = model.curve(points)
        if rule == "bound":
            return -confidence_bound(curve)
        # A reading teaches little where the curve is already known far better than the noise.
        share_learnt = 1 - model.gp.noise_sd / np.hypot(curve.sd, model.gp.noise_sd)
        return np.asarray(log_expected_improvement(curve, best) + np.log(share_learnt + 1e-16))

    return _maximise(acquisition, low, high, best_x, np.random.default_rng([seed, len(y)]))


def minimise(
    objective: Callable[[Array], float],
    bounds: ArrayLike,
    evaluations: int = 30,
    *,
    rule: Rule = "improvement",
    seed: int = 0,
) -> tuple[Array, Array]:
    """Suggest, evaluate, repeat. Returns every x tried, shape (evaluations, d), and every y."""
    x: list[Array] = []
    y: list[float] = []
    for _ in range(evaluations):
        x.append(suggest(x, y, bounds, rule=rule, seed=seed))
        y.append(as_readings(objective(x[-1].copy()), 1, f"objective({x[-1]})")[0])
    return np.array(x), np.array(y)


def surrogate(x: ArrayLike, y: ArrayLike, bounds: ArrayLike) -> Posterior:
    """The GP that stands in for the objective: Matérn 5/2, a length scale per input, learned noise."""
    x, y, low, high = _checked(x, y, bounds)
    if len(y) < 2 or np.ptp(y) == 0:
        raise InputError("A surrogate needs at least two different values of y. Run more experiments.")
    usual_length, usual_noise = 0.6 * np.sqrt(len(low)) * (high - low), 0.01 * y.std()

    def log_prior(values: Mapping[str, Array]) -> tuple[float, dict[str, Array]]:
        """A handful of points cannot settle the parameters alone."""
        length = np.log(values["length_scale"] / usual_length)
        noise = np.log(values["noise_sd"] / usual_noise) / 3
        return float(-(length @ length + noise**2) / 2), {"length_scale": -length, "noise_sd": -noise / 3}

    gp = GP(Matern52(tuple(usual_length), y.std()), usual_noise, Trend(0))
    space = Space(gp, x, y, log_prior=log_prior)
    return best_optimum(space, starts(space, restarts=1)).gp.condition(x, y)


def best_so_far(model: Posterior) -> tuple[Array, float]:
    """The tried x where the curve is lowest, and the curve there. The lowest reading is partly luck."""
    mean = model.curve(model.x).mean
    return model.x[mean.argmin()], float(mean.min())


def _maximise(
    acquisition: Callable[[Array], Array], low: Array, high: Array, hint: Array, rng: np.random.Generator
) -> Array:
    """Try points all over the box, then ever smaller random samples around the best few and around `hint`."""
    points = rng.uniform(low, high, (1000, len(low)))
    best = np.vstack([points[np.argsort(-acquisition(points))[:4]], np.clip(hint, low, high)])
    for radius in np.geomspace(0.2, 0.001, 8 + 2 * len(low)):
        steps = rng.normal(0, radius * (high - low), (len(best), 30, len(low)))
        steps[:, 0] = 0  # each may stay where it is
        nearby = np.clip(best[:, None] + steps, low, high)
        values = acquisition(nearby.reshape(-1, len(low))).reshape(len(best), -1)
        best = nearby[np.arange(len(best)), values.argmax(axis=1)]
    return np.asarray(best[values.max(axis=1).argmax()])


def _checked(x: ArrayLike, y: ArrayLike, bounds: ArrayLike) -> tuple[Array, Array, Array, Array]:
    box = np.atleast_2d(as_floats(bounds, "bounds"))
    if box.shape[1:] != (2,) or np.any(box[:, 0] >= box[:, 1]):
        raise InputError(
            f"bounds is {box.tolist()}. Pass a (low, high) pair for each input, with low < high."
        )
    points = as_inputs(x, width=len(box)) if np.size(x) else np.empty((0, len(box)))
    return points, as_readings(y, len(points)), box[:, 0], box[:, 1]
