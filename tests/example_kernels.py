"""Every built-in kernel on two inputs, and each way of writing one's own."""

from dataclasses import dataclass

import numpy as np

from gpkit.kernels import (
    RBF,
    Constant,
    Formula,
    Kernel,
    Linear,
    Matern12,
    Matern32,
    Matern52,
    Periodic,
    RationalQuadratic,
    Stationary,
)


class Cauchy(Stationary):
    def correlation(self, r):
        return 1 / (1 + r**2)


@dataclass(frozen=True)
class Askey(Stationary):
    """Exactly zero beyond one length scale, with a parameter of its own, and not 1 at r = 0."""

    power: float = 3.0

    def correlation(self, r):
        return 2 * np.maximum(1 - r, 0) ** self.power


class Growing(RBF):
    """Inherits from a stationary kernel, and is not one."""

    def evaluate(self, a, b):
        return super().evaluate(a, b) * np.outer(1 + a[:, 0] ** 2, 1 + b[:, 0] ** 2)


@dataclass(frozen=True)
class Shifted(Kernel):
    """Its `amplitude` is a variance, and its `origin` may have either sign."""

    amplitude: float = 1.5
    origin: tuple[float, ...] = (-0.5, 0.0)
    signed = frozenset({"origin"})

    def evaluate(self, a, b):
        return self.amplitude * (a - self.origin) @ (b - self.origin).T


def polynomial(a, b, offset=0.5, degree=2):
    return (offset + np.sum(a * b, axis=-1)) ** degree


KERNELS = [
    *(
        family(scale)
        for family in (RBF, Matern12, Matern32, Matern52, RationalQuadratic)
        for scale in (0.6, (0.4, 1.1))
    ),
    Periodic(0.7, 1.2),
    Periodic((0.7, 0.4), (1.2, 0.8)),
    Linear(0.8),
    Constant(2.0),
    (RBF(0.5) + Linear()) * Periodic(0.9) * Constant(1.5) + Matern32((1.0, 0.3)),
    RBF(0.5).on(0) + Matern52(0.8).on(1) * Linear().on(0),
    Cauchy((0.4, 1.1), 2.0),
    Askey(0.9),
    Growing(0.6),
    Shifted(),
    Formula(polynomial),
    2 * Cauchy(0.5) * polynomial + Formula(lambda a, b: np.minimum(a**2, b**2)).on(1),
]
