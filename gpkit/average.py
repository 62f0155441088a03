"""Several models answering as one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Seed
from gpkit.errors import InputError
from gpkit.linalg import draw
from gpkit.prediction import Prediction, Predictor


class Average:
    """The normal distribution with the mean and variance of a mixture: disagreement widens the band."""

    def __init__(self, members: Sequence[Predictor], weights: Sequence[float] | None = None) -> None:
        self.members = tuple(members)
        shares = np.ones(len(members)) if weights is None else np.array(weights, dtype=float)
        if shares.shape != (len(members),) or np.any(shares < 0) or not shares.sum() > 0:
            raise InputError("Pass at least one model, and for each a weight of 0 or more, not all 0.")
        self.weights = shares / shares.sum()

    def curve(self, x_new: ArrayLike) -> Prediction:
        return self._combine([member.curve(x_new) for member in self.members])

    def reading(self, x_new: ArrayLike) -> Prediction:
        return self._combine([member.reading(x_new) for member in self.members])

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        at_a, at_b = (np.array([m.curve(x).mean for m in self.members]) for x in (a, a if b is None else b))
        total: Array = (at_a - self.weights @ at_a).T * self.weights @ (at_b - self.weights @ at_b)
        for weight, member in zip(self.weights, self.members, strict=True):
            total += weight * member.covariance(a, b)
        return total

    def sample(self, x_new: ArrayLike, count: int = 1, seed: Seed = None) -> Array:
        return draw(self.curve(x_new).mean, self.covariance(x_new), count, seed)

    def _combine(self, parts: list[Prediction]) -> Prediction:
        """The variance is the mean of the variances, plus the variance of the means."""
        mean = self.weights @ [part.mean for part in parts]
        return Prediction(
            mean, np.sqrt(self.weights @ [part.sd**2 + (part.mean - mean) ** 2 for part in parts])
        )
