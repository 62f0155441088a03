"""Checks on predictions: do the bands hold what they promise, and are they no wider than needed?"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gpkit.arrays import Array, as_inputs, as_readings
from gpkit.errors import InputError
from gpkit.kernels import Kernel
from gpkit.prediction import Prediction, Predictor, check_level


@dataclass(frozen=True)
class Coverage:
    """`hits` of `n` values fell inside a band that promised the share `level`."""

    hits: int
    n: int
    level: float = 0.95

    @property
    def rate(self) -> float:
        return self.hits / self.n

    @property
    def interval(self) -> tuple[float, float]:
        """The true rates that fit this count, at 95% confidence: exact binomial (Clopper-Pearson)."""
        misses = self.n - self.hits
        lower = scipy.special.betaincinv(self.hits, misses + 1, 0.025) if self.hits else 0.0
        upper = scipy.special.betaincinv(self.hits + 1, misses, 0.975) if misses else 1.0
        return float(lower), float(upper)

    def __str__(self) -> str:
        lower, upper = self.interval
        return (
            f"{self.hits} of {self.n} inside the {100 * self.level:g}% band: "
            f"{self.rate:.0%}, compatible with {lower:.1%} to {upper:.1%}"
        )


def coverage(y: ArrayLike, prediction: Prediction, level: float = 0.95) -> Coverage:
    """Count y inside the band. Check readings against `reading`, and true values against `curve`."""
    y = _matching(y, prediction)
    lower, upper = prediction.interval(level)
    return Coverage(int(np.sum((lower <= y) & (y <= upper))), len(y), level)


def rmse(y: ArrayLike, prediction: Prediction) -> float:
    """Root mean square error. It ignores the band."""
    return float(np.sqrt(np.mean((_matching(y, prediction) - prediction.mean) ** 2)))


def mae(y: ArrayLike, prediction: Prediction) -> float:
    """Mean absolute error. It ignores the band."""
    return float(np.mean(np.abs(_matching(y, prediction) - prediction.mean)))


def nlpd(y: ArrayLike, prediction: Prediction) -> float:
    """Mean negative log predictive density. Lower is better."""
    return float(-np.mean(prediction.log_density(_matching(y, prediction))))


def interval_score(y: ArrayLike, prediction: Prediction, level: float = 0.95) -> float:
    """Mean of width + 2 miss / (1 - level). Lower is better: neither width nor boldness is free."""
    y = _matching(y, prediction)
    lower, upper = prediction.interval(level)
    miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return float(np.mean(upper - lower + 2 * miss / (1 - level)))


def standardised_residuals(y: ArrayLike, prediction: Prediction) -> Array:
    """(y - mean) / sd. A good model leaves these near N(0, 1), with no pattern."""
    return (_matching(y, prediction) - prediction.mean) / prediction.sd


def simultaneous_band(model: Predictor, x: ArrayLike, level: float = 0.95) -> tuple[Array, Array]:
    """(lower, upper) that holds the curve at every x at once: the curve's band, widened until
    the share `level` of sampled curves stay inside it."""
    check_level(level)
    curve = model.curve(x)
    lower, upper = curve.interval(level)
    tiny = 1e-6 * np.max(upper - lower) + np.finfo(float).tiny  # a noise-free reading has no width
    errors = model.sample(x, 4000, seed=0) - curve.mean
    worst = np.maximum(errors / (upper - curve.mean + tiny), errors / (lower - curve.mean - tiny)).max(axis=1)
    stretch = max(float(np.quantile(worst, level)), 1.0)
    return curve.mean + stretch * (lower - curve.mean), curve.mean + stretch * (upper - curve.mean)


def train_test_split(
    x: ArrayLike, y: ArrayLike, test_share: float = 0.25, seed: int = 0
) -> tuple[Array, Array, Array, Array]:
    """(x_train, x_test, y_train, y_test), chosen at random, each in its original order."""
    points = as_inputs(x)
    y = as_readings(y, len(points))
    n_test = round(test_share * len(y))
    if not 0 < n_test < len(y):
        raise InputError(f"test_share={test_share} of {len(y)} points leaves one side empty. Try 0.25.")
    is_test = np.random.default_rng(seed).permutation(len(y)) < n_test
    points = points.reshape(np.shape(x))
    return points[~is_test], points[is_test], y[~is_test], y[is_test]


def eigenvalues(kernel: Kernel, x: ArrayLike, noise_sd: float = 0.0) -> Array:
    """Of K + noise, largest first. Those below 1e-16 of the largest are rounding error."""
    return np.asarray(np.linalg.eigvalsh(kernel(x))[::-1] + noise_sd**2, dtype=float)


def condition_number(kernel: Kernel, x: ArrayLike, noise_sd: float = 0.0) -> float:
    """Largest eigenvalue over smallest. A solve loses about log10 of this many digits, of 16."""
    values = eigenvalues(kernel, x, noise_sd)
    return float(values[0] / values[-1]) if values[-1] > 0 else np.inf


def _matching(y: ArrayLike, prediction: Prediction) -> Array:
    if not isinstance(prediction, Prediction):
        raise TypeError(
            f"Expected y, then a Prediction such as model.reading(x), not {type(prediction).__name__}."
        )
    if len(prediction.mean) == 0:
        raise InputError("There are no points to score. Pass at least one.")
    return as_readings(y, len(prediction.mean))
