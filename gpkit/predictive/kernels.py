"""Kernels that `fit` uses besides the textbook's."""

from dataclasses import dataclass
from math import expm1, log1p
from typing import ClassVar, cast

import numpy as np

from gpkit.arrays import Array, PerInput, in_units
from gpkit.kernels import Combination, Kernel, Matern52, Stationary


class Zero(Kernel):
    """k = 0, which leaves the trend alone: least squares."""

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.zeros((len(a), len(b)))

    def variance(self, x: Array) -> Array:
        return np.zeros(len(x))


@dataclass(frozen=True)
class WarpedMatern52(Matern52):
    """Changes fast within `width` of `centre` and ever more slowly further off, like a peak or a saturation.

    Far from the centre the warp keeps the share `tail` of its slope, so that a thinly measured end is never
    taken to be featureless.
    """

    centre: PerInput = 0.0  # or one for each of several peaks
    width: PerInput = 1.0
    tail: float = 0.25

    signed: ClassVar[frozenset[str]] = frozenset({"centre"})

    def warp(self, x: Array) -> Array:
        z = (x - self.centre) / self.width
        return np.asarray((np.arcsinh(z) + self.tail * z).sum(axis=1, keepdims=True))

    def distance(self, a: Array, b: Array) -> Array:
        return super().distance(self.warp(a), self.warp(b))


@dataclass(frozen=True)
class Anova(Combination):
    """k ∝ ∏ (1 + weight × k(one input)) - 1: each input's own effect, then every pair's, and so on.

    Small weights leave a sum of separate effects, which few rows can fix. Large ones let all inputs interact.
    The one part is a Stationary kernel, which gives the shape, the length scales and the amplitude.
    """

    weights: tuple[float, ...] = (1.0,)

    def evaluate(self, a: Array, b: Array) -> Array:
        part, total = cast(Stationary, self.parts[0]), np.zeros((len(a), len(b)))
        a, b = in_units(a, b, part.length_scale, "length_scale")
        for weight, u, v in zip(self.weights, a.T, b.T, strict=True):
            if weight:  # in place, since this loop is most of a prediction's time
                r = np.subtract.outer(u, v)
                term = part.correlation(np.abs(r, out=r))
                term *= weight
                term *= np.add(total, 1, out=r)
                total += term
        total *= part.amplitude**2 / expm1(sum(map(log1p, self.weights)))
        return total

    def variance(self, x: Array) -> Array:
        return self.parts[0].variance(x)
