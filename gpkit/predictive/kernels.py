"""Two kernels that `fit` uses besides the textbook's."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpkit.arrays import Array
from gpkit.kernels import Kernel, Matern52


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

    centre: float = 0.0
    width: float = 1.0
    tail: float = 0.25

    signed: ClassVar[frozenset[str]] = frozenset({"centre"})

    def warp(self, x: Array) -> Array:
        z = (x - self.centre) / self.width
        return np.asarray(np.arcsinh(z) + self.tail * z)

    def distance(self, a: Array, b: Array) -> Array:
        return super().distance(self.warp(a), self.warp(b))
