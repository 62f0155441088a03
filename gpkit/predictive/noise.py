"""How the noise changes along the inputs, and how far errors are shared between rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.linalg import exp


@dataclass(frozen=True, eq=False)
class NoiseShape:
    """log(noise sd) as a sum over inputs of straight pieces between knots. No knots: even noise."""

    knots: tuple[Array, ...] = ()
    log_sd: tuple[Array, ...] = ()  # at each knot
    variance: tuple[Array, ...] = ()  # of log_sd, at each knot
    largest_variance: float = 0.0  # of the sum over inputs

    @classmethod
    def constant(cls, factor: float) -> "NoiseShape":
        return cls((np.zeros(1),), (np.log([factor]),))

    def __call__(self, x: Array) -> Array:
        return np.exp(self._along(x, self.log_sd))

    def times(self, factor: float) -> "NoiseShape":
        return replace(self, log_sd=(self.log_sd[0] + np.log(factor), *self.log_sd[1:]))

    def variance_at(self, x: Array) -> Array:
        return np.minimum(self._along(x, self.variance), self.largest_variance)

    def _along(self, x: Array, values: tuple[Array, ...]) -> Array:
        total = np.zeros(len(x))
        for column, knots, at_knots in zip(x.T, self.knots, values, strict=False):
            total += np.interp(column, knots, at_knots) if len(knots) > 1 else at_knots
        return total


EVEN = NoiseShape()


class Noise(NamedTuple):
    """A reading at x has the standard deviation level × shape(x)."""

    level: float
    shape: NoiseShape = EVEN
    dof: float | None = None  # of the level, if it is better known than the curve's variance

    def at(self, x: Array) -> Array:
        return self.level * self.shape(x)


@dataclass(frozen=True, eq=False)
class SerialCorrelation:
    """The part `share` of the error variance is common to rows within about `memory` rows of each other.

    `loadings`, of shape (n, 1), say how strongly each row feels it.
    """

    share: float
    memory: float
    loadings: Array | None = field(default=None, repr=False)

    def pattern(self, n: int) -> Array:
        return np.asarray(scipy.linalg.toeplitz(exp(-np.arange(n) / self.memory)))

    def sums(self, n: int) -> tuple[float, float]:
        """Of the entries of `pattern`, and of their squares."""
        lags = np.arange(1, min(n, 20 * self.memory))
        pairs, alike = 2 * (n - lags), exp(-lags / self.memory)
        return float(n + pairs @ alike), float(n + pairs @ alike**2)

    @property
    def between_neighbours(self) -> float:
        return self.share * float(np.exp(-1 / self.memory))


@dataclass(frozen=True, eq=False)
class GroupCorrelation:
    """The part `share` of the error variance is common to rows with the same label, such as a set point.

    With `loadings`, a group has several errors, such as a run's offset and gain, and each row feels them so.
    """

    share: float
    labels: Indices = field(repr=False)
    loadings: Array | None = field(default=None, repr=False)

    def pattern(self, n: int) -> Array:
        return np.asarray(self.labels[:, None] == self.labels)

    def sums(self, n: int) -> tuple[float, float]:
        """The squares of the entries of U Uᵀ serve for both, so that loadings of either sign count."""
        loadings = np.ones((1, n)) if self.loadings is None else self.loadings.T
        total = float(
            np.sum(np.square([np.bincount(self.labels, a * b) for a in loadings for b in loadings]))
        )
        return total, total

    @property
    def errors_each(self) -> int:
        return 1 if self.loadings is None else self.loadings.shape[1]

    @cached_property
    def factors(self) -> Any:
        """The sparse U for which U Uᵀ is what the rows share."""
        loadings = np.ones((len(self.labels), 1)) if self.loadings is None else self.loadings
        n, each = loadings.shape
        columns = each * self.labels[:, None] + np.arange(each)
        return scipy.sparse.csr_array((loadings.ravel(), columns.ravel(), each * np.arange(n + 1)))


Source = SerialCorrelation | GroupCorrelation


@dataclass(frozen=True, eq=False)
class SharedErrors:
    """Sources of error that add up. The share of the variance that they leave is independent noise."""

    sources: tuple[Source, ...]

    @property
    def share(self) -> float:
        return sum(source.share for source in self.sources)

    @property
    def serial(self) -> SerialCorrelation | None:
        return next((source for source in self.sources if isinstance(source, SerialCorrelation)), None)

    @property
    def groups(self) -> list[GroupCorrelation]:
        return [source for source in self.sources if isinstance(source, GroupCorrelation)]

    def matrix(self, n: int) -> Array:
        total = (1 - self.share) * np.eye(n)
        for source in self.sources:
            alike = 1.0 if source.loadings is None else source.loadings @ source.loadings.T
            total += source.share * alike * source.pattern(n)
        return total


@dataclass(frozen=True, eq=False)
class SummaryCorrelation:
    """Between points that summarise many rows. `share` is the part of the rows' variance that was shared."""

    share: float
    entries: Array = field(repr=False)

    def matrix(self, n: int) -> Array:
        return self.entries


Correlation = SharedErrors | SummaryCorrelation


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
        return self.correlation.matrix(len(self)) if self.correlation else None

    @cached_property
    def covariance(self) -> Array:
        matrix = self.correlation_matrix
        return np.diag(self.sd**2) if matrix is None else np.outer(self.sd, self.sd) * matrix
