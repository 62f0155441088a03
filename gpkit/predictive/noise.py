"""How the noise changes along the inputs, and how far errors are shared between rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpkit.arrays import Array, Indices
from gpkit.linalg import exp


@dataclass(frozen=True, eq=False)
class NoiseShape:
    """log(noise sd) as a sum over inputs of straight pieces between knots. No knots: even noise."""

    knots: tuple[Array, ...] = ()
    log_sd: tuple[Array, ...] = ()  # at each knot
    variance: tuple[Array, ...] = ()  # of log_sd, at each knot
    largest_variance: float = 0.0  # of the sum over inputs

    def __call__(self, x: Array) -> Array:
        return np.exp(self._along(x, self.log_sd))

    def times(self, factor: float) -> "NoiseShape":
        return replace(self, log_sd=(self.log_sd[0] + np.log(factor), *self.log_sd[1:]))

    def variance_at(self, x: Array) -> Array:
        return np.minimum(self._along(x, self.variance), self.largest_variance)

    def _along(self, x: Array, values: tuple[Array, ...]) -> Array:
        total = np.zeros(len(x))
        for column, knots, at_knots in zip(x.T, self.knots, values, strict=False):
            total += np.interp(column, knots, at_knots)
        return total


EVEN = NoiseShape()


class Noise(NamedTuple):
    """A reading at x has the standard deviation level × shape(x)."""

    level: float
    shape: NoiseShape = EVEN

    def at(self, x: Array) -> Array:
        return self.level * self.shape(x)


@dataclass(frozen=True)
class SerialCorrelation:
    """The part `share` of the error variance is common to rows within about `memory` rows of each other."""

    share: float
    memory: float

    def common(self, n: int) -> Array:
        rows = np.arange(n)
        return np.asarray(exp(-rows / self.memory)[np.abs(rows[:, None] - rows)])

    @property
    def between_neighbours(self) -> float:
        return self.share * float(np.exp(-1 / self.memory))


@dataclass(frozen=True, eq=False)
class GroupCorrelation:
    """The part `share` of the error variance is common to rows with the same label, such as a set point."""

    share: float
    labels: Indices = field(repr=False)

    def common(self, n: int) -> Array:
        return np.asarray(self.labels[:, None] == self.labels, dtype=float)

    @property
    def between_neighbours(self) -> float:
        return self.share


Correlation = SerialCorrelation | GroupCorrelation


@dataclass(frozen=True, eq=False)
class Observations:
    """What a component is conditioned on: readings, or a summary of them, with their noise up to a factor."""

    x: Array
    y: Array
    sd: Array
    correlation: Correlation | None = None

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def correlation_matrix(self) -> Array | None:
        if self.correlation is None:
            return None
        share = self.correlation.share
        return share * self.correlation.common(len(self)) + (1 - share) * np.eye(len(self))
