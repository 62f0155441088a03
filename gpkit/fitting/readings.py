"""The data as the search sees them: complete rows, with what is known about their noise."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from gpkit.arrays import Array, Indices, Mask
from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.noise_shape import given_shape
from gpkit.fitting.repeats import set_points
from gpkit.predictive.noise import Noise, Observations
from gpkit.predictive.polynomial import PolynomialTrend

CATEGORY_SPAN = 1e-4
LARGEST_ON_LOGS = 0.5  # what changes a reading by more than half is the curve, and no error
IN_ORDER = 0.45  # a correlation between successive values of an input
REPEATED = 0.3  # the share of rows that must repeat a set point for the data to have repeats
DWELLING = 0.6  # the share of rows that stay at the set point of the row before
RARE_VALUES = 0.2  # a share of the distinct ones
LONG = 10_000  # rows, beyond which shortcuts pay
WIDEST_GAP = 0.01  # of the span: a log without a wider one has no set points
REDUNDANT = 1e-7  # the root mean square that a term must add to those before it


@dataclass(frozen=True, eq=False)
class Readings:
    x: Array  # shape (n, d)
    y: Array
    sd: Array  # each row's noise: as given if `known`, otherwise up to a factor that is learned
    known: bool
    floor: float  # rounding keeps that factor from being smaller than this
    run: Indices | None = None  # each row's, if the caller said
    categories: tuple[int, ...] = ()  # the inputs whose values 0, 1, 2, ... only name a level
    is_on_log_x: bool = False
    is_on_log_y: bool = False
    is_rate: bool = False  # y lies between two ends, which a line would run past

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def given_noise(self) -> Noise:
        """A new reading's noise, from that of the rows."""
        return Noise(1.0, given_shape(self.x, self.sd, self.categories))

    @property
    def largest_shared_error(self) -> float:
        """An sd."""
        return LARGEST_ON_LOGS if self.is_on_log_y else np.inf

    @cached_property
    def spans(self) -> Array:
        """What length scales are shares of. Next to that of a category, its levels are all far apart."""
        spans = np.ptp(self.x, axis=0)
        return np.asarray(np.where(self.is_number, spans, np.minimum(spans, CATEGORY_SPAN)))

    @cached_property
    def is_number(self) -> Mask:
        return ~np.isin(np.arange(self.x.shape[1]), self.categories)

    @property
    def is_one_axis(self) -> bool:
        return self.x.shape[1] == 1 and not self.categories

    @cached_property
    def order(self) -> Indices:
        """The rows, sorted by the first input."""
        return np.argsort(self.x[:, 0], kind="stable" if len(self) < LONG else None)

    @cached_property
    def swept(self) -> Array | None:
        """The input along which successive rows are neighbours, if any. Drift can pass for its effect."""
        columns = self.x.T[self.is_number]
        alike = [lag_one_correlation(column - column.mean()) for column in columns]
        return columns[np.argmax(alike)] if max(alike, default=0) > IN_ORDER else None

    @cached_property
    def set_points(self) -> Indices:
        """A label for each row. An input that was only logged during each dwell has no say."""
        labels = set_points(self.x)
        if _repeat(labels) or self.settings is None:
            return labels
        return self.settings if np.mean(np.diff(self.settings) == 0) > DWELLING else labels

    @cached_property
    def settings(self) -> Indices | None:
        """The same by only the inputs that were set, if others were not."""
        if self.x.shape[1] == 1:
            return None
        is_set = np.array([_was_set(set_points(column[:, None])) for column in self.x.T])
        labels = set_points(self.x[:, is_set])
        return labels if np.any(is_set & self.is_number) and not is_set.all() and _repeat(labels) else None

    @cached_property
    def has_repeats(self) -> bool:
        """Whether rows at a set point with others are common. Most long logs show that at a glance."""
        if len(self) > LONG and self.x.shape[1] == 1:
            x = self.x[self.order, 0]
            gaps = np.diff(x)
            if np.mean(gaps > 0) > 1 - REPEATED and gaps.max() < WIDEST_GAP * np.ptp(x):
                return False
        return _repeat(self.set_points)

    @cached_property
    def has_noise_shape(self) -> bool:
        """Whether it is settled how the noise changes from row to row."""
        return self.known or bool(np.ptp(self.sd))

    @property
    def given_sd(self) -> Array | None:
        return self.sd if self.known else None

    def take(self, rows: Indices | Mask | slice) -> "Readings":
        run = None if self.run is None else self.run[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], sd=self.sd[rows], run=run)


def _repeat(labels: Indices) -> bool:
    return bool(labels.max() < (1 - REPEATED) * len(labels))


def _was_set(labels: Indices) -> bool:
    """Its values repeat, most of them about equally often. A rounded log of the room has rare values."""
    counts = np.bincount(labels)
    return _repeat(labels) and bool(np.mean(2 * counts < counts.mean()) < RARE_VALUES)


def polynomial_for(data: Readings | Observations, degree: int) -> PolynomialTrend:
    """Every term up to `degree` that these inputs can tell from the terms before it."""
    low, high = data.x.min(axis=0), data.x.max(axis=0)
    centre, half_span = (low + high) / 2, np.where(high > low, (high - low) / 2, 1.0)
    categories = data.categories if isinstance(data, Readings) else ()
    inputs = [i for i in range(data.x.shape[1]) if i not in categories]
    terms = [term for power in range(degree + 1) for term in combinations_with_replacement(inputs, power)]
    full = PolynomialTrend(
        float(data.y.mean()), tuple(centre.tolist()), tuple(half_span.tolist()), tuple(terms)
    )
    kept, directions = [], np.empty((len(data), 0))
    for term, column in zip(terms, full.basis(data.x).T, strict=True):
        for _ in range(2):  # Gram-Schmidt needs a second pass to be exact
            column = column - directions @ (directions.T @ column)
        if np.linalg.norm(column) > REDUNDANT * np.sqrt(len(data)):
            kept.append(term)
            directions = np.column_stack([directions, column / np.linalg.norm(column)])
    return replace(full, terms=tuple(kept))
