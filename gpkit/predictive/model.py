"""A mixture and the rows behind it, answering in the user's units."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, Mask, Seed, as_noise
from gpkit.effort import threads_for
from gpkit.errors import InputError
from gpkit.inputs import Inputs
from gpkit.linalg import check_size
from gpkit.prediction import Finding, GPWarning, Prediction
from gpkit.predictive.inverse import invert
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.scales import Bounded, BoxCox, scaled_inputs

WARN_BEYOND = 0.1  # of the span of an input
LEVEL_REACH = 0.1  # of the same: so far past its own readings, a level may lean on the others


@dataclass(frozen=True, eq=False)
class PredictiveModel:
    x: Array = field(repr=False)  # every row as given, shape (n, d)
    y: Array = field(repr=False)
    given_noise: Array | None = field(repr=False)  # each row's noise_sd, if the caller knew it
    inputs: Inputs
    places: Indices = field(repr=False)  # each row's rank among the distinct rows used, or -1 if unused
    outliers: list[int]
    findings: list[Finding]
    resolution: float | None  # the step that y is rounded to
    noise_floor: float = field(repr=False)  # the least noise sd that was allowed, on the scale of y
    mixture: Mixture = field(repr=False)
    x_scales: tuple[BoxCox | None, ...] = field(repr=False)
    y_scale: BoxCox | None = field(repr=False)
    y_name: str = "y"

    @property
    def names(self) -> tuple[str, ...]:
        return self.inputs.names

    @property
    def levels(self) -> dict[str, list[str]]:
        """Of each category, by its name: those that have readings."""
        return {self.names[i]: list(map(self.inputs[i].text, at)) for i, at in self.measured_levels.items()}

    def curve(self, x_new: ArrayLike) -> Prediction:
        """The underlying function at x_new."""
        x = self._points(x_new)
        return self._with_findings(self._unscaled(self.mixture.curve(self._scaled(x))), x)

    def reading(self, x_new: ArrayLike, noise_sd: ArrayLike | None = None) -> Prediction:
        """One new noisy observation at each x_new, as noisy as the readings near it unless you say."""
        x = self._points(x_new)
        noise = (
            None
            if noise_sd is None
            else np.broadcast_to(as_noise(noise_sd, len(x)), len(x)) / self.y_per_unit(x)
        )
        return self._with_findings(self._unscaled(self.mixture.reading(self._scaled(x), noise)), x)

    def slope(self, x_new: ArrayLike, along: int | str | None = None) -> Prediction:
        """dy/dx of the curve. With several inputs, `along` is the position or the name of one."""
        along = 0 if along is None and len(self.names) == 1 else along
        if along not in (*self.names, *range(len(self.names))):
            raise InputError(
                f"along is {along!r}. Say which input the slope is along: {', '.join(self.names)}."
            )
        column = self.names.index(along) if isinstance(along, str) else int(along or 0)
        self.inputs.refuse_categories("A slope", "Compare its levels with curve.", among=[column])
        x = self._points(x_new)
        found, scale = self.mixture.slope(self._scaled(x), column, self.y_scale), self.x_scales[column]
        per_unit = scale.slope(x[:, column]) if scale else 1.0
        slope = Prediction(
            found.mean / per_unit, found.scale / per_unit, found.dof, self._steps_at(x[:, column])
        )
        for step in slope.findings:
            slope.mean[list(step.rows)] = slope.scale[list(step.rows)] = np.nan
        return self._with_findings(slope, x)

    def invert(self, readings: ArrayLike) -> Prediction:
        """The x at which each of these readings was taken. One input only."""
        self.inputs.refuse_categories("invert", "Fit each level on its own, or use gpkit apply.")
        return invert(self, readings)

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        """The curve's covariance between the points a and b, or of a with itself."""
        a = self._points(a)
        b = a if b is None else self._points(b)
        check_size(min(len(a), len(b)))
        scaled = self.mixture.covariance(self._scaled(a), None if b is a else self._scaled(b))
        return scaled * np.outer(self.y_per_unit(a), self.y_per_unit(b))

    def sample(self, x_new: ArrayLike, count: int = 1, seed: Seed = None) -> Array:
        """Curves that the readings leave possible, shape (count, len(x_new))."""
        x = self._scaled(self._points(x_new))
        with threads_for(len(x)):
            curves = self.mixture.sample(x, count, seed)
        return self.y_scale.inverse(curves) if self.y_scale else curves

    def noise_at(self, x_new: ArrayLike) -> Array:
        """The standard deviation of a reading about the curve."""
        x = self._points(x_new)
        return self.mixture.noise_at(self._scaled(x)) * self.y_per_unit(x)

    @cached_property
    def noise_sd(self) -> float:
        """One figure for the noise: its root mean square over the rows used."""
        x = self.x[self.used]
        return float(np.sqrt(np.mean(self.noise_at(x[:: len(x) // 5000 + 1]) ** 2)))

    @cached_property
    def used(self) -> Mask:
        """Which rows count: all but the incomplete, the excluded and the outliers."""
        return self.places >= 0

    @cached_property
    def x_range(self) -> tuple[Array, Array]:
        return self.x[self.used].min(axis=0), self.x[self.used].max(axis=0)

    def range_at(self, x: Array) -> tuple[Array, Array]:
        """`x_range`, narrowed for each row of x to where its levels were measured."""
        low, high = self.x_range
        for i, (lows, highs) in self._level_ranges.items():
            at = np.searchsorted(self.measured_levels[i], x[:, i]).clip(max=len(lows) - 1)
            low, high = np.maximum(low, lows[at]), np.minimum(high, highs[at])
        return low, high

    @cached_property
    def _level_ranges(self) -> dict[int, tuple[Array, Array]]:
        x, ranges = self.x[self.used], {}
        reach = LEVEL_REACH * np.ptp(x, axis=0)
        reach[list(self.inputs.categories)] = np.inf
        for i in self.inputs.categories:
            _, lows, highs = ends_by_level(x[:, i], x)
            ranges[i] = lows - reach, highs + reach
        return ranges

    @cached_property
    def measured_levels(self) -> dict[int, Array]:
        """By a category's position, what stands in `x` for its levels in the rows used."""
        return {i: np.unique(self.x[self.used, i]) for i in self.inputs.categories}

    @cached_property
    def distinct_rows(self) -> Indices:
        return first_rows(self.places)

    @cached_property
    def scaled_rows(self) -> tuple[Array, Array]:
        """x and y of the distinct rows, on the components' scales."""
        x, y = self.x[self.distinct_rows], self.y[self.distinct_rows]
        return self._scaled(x), self.y_scale(y, "y") if self.y_scale else y

    def _steps_at(self, x: Array) -> tuple[Finding, ...]:
        """For each jump of the curve, the rows of x that lie in its gap."""
        found = []
        for jump in (finding.value or 0.0 for finding in self.findings if finding.code == "step"):
            seen = self.x[self.used, 0]
            rows = np.flatnonzero((x > seen[seen < jump].max()) & (x < seen[seen > jump].min()))
            message = f"{len(rows)} of these points lie where the curve jumps, so they have no slope."
            found += [Finding("step", message, tuple(rows.tolist()), value=jump)] * bool(len(rows))
        return tuple(found)

    def _points(self, x_new: ArrayLike) -> Array:
        return self.inputs.points(x_new, seen=self.measured_levels)

    def _scaled(self, x: Array) -> Array:
        return scaled_inputs(self.inputs.coded(x), self.x_scales, self.names)

    def y_per_unit(self, x: Array) -> Array:
        """Units of y for each unit of the scale that the mixture works in."""
        if not self.y_scale:
            return np.ones(len(x))
        return self.y_scale.slope(self.y_scale.inverse(self.mixture.curve(self._scaled(x)).mean))

    def _unscaled(self, scaled: Prediction) -> Prediction:
        for counts in (finding for finding in self.findings if finding.code == "counts"):
            y = self.y[self.used]
            most = counts.value or (1.0 if y.max() == 1 else np.inf)
            ends = (float(y.min()) if np.all((y == y.min()) | (y == most)) else 0.0), most
            return Bounded(np.clip(scaled.mean, *ends), scaled.scale, scaled.dof, ends=ends)
        return self.y_scale.unscaled(scaled) if self.y_scale else scaled

    def _with_findings(self, prediction: Prediction, x: Array) -> Prediction:
        """With a word on any x that lies outside the readings."""
        low, high = self.range_at(x)
        if not (np.any(x < low) or np.any(x > high)):
            return prediction
        span = np.maximum(np.ptp(self.x_range, axis=0), np.spacing(np.abs(self.x_range[1])))
        beyond = np.maximum(low - x, x - high) / span
        beyond[:, list(self.inputs.categories)] = 0  # levels have no order
        if beyond.max(initial=0) <= 1e-9:
            return prediction
        row, i = map(int, np.unravel_index(beyond.argmax(), beyond.shape))
        rows = np.flatnonzero((beyond > 0).any(axis=1))
        ends = (self.inputs[i].text(np.broadcast_to(end, x.shape)[row, i]) for end in (low, high))
        levels = ", ".join(self.inputs[at].text(x[row, at]) for at in self.inputs.categories)
        message = (
            f"Extrapolation: {len(rows)} of these points lie outside the readings, which "
            f"{'support' if levels else 'cover'} "
            f"{self.names[i]} from {' to '.join(ends)}{f' for {levels}' * bool(levels)}. "
            "Out there the band holds only if the curve goes on as it began."
        )
        if beyond[row, i] > WARN_BEYOND:
            warnings.warn(message, GPWarning, stacklevel=3)
        finding = Finding("extrapolation", message, tuple(rows.tolist()), (i,))
        return replace(prediction, findings=(*prediction.findings, finding))


def ends_by_level(level: ArrayLike, x: Array) -> tuple[Array, Array, Array]:
    """The levels that occur, and the lowest and the highest x at each."""
    levels, at = np.unique(level, return_inverse=True)
    low, high = (np.full((len(levels), *x.shape[1:]), start) for start in (np.inf, -np.inf))
    np.minimum.at(low, at, x)
    np.maximum.at(high, at, x)
    return levels, low, high


def first_rows(places: Indices) -> Indices:
    """The rows that are used and are no copy of an earlier one."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(places), prepend=-1) > 0)
