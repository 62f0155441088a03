"""What `fit` returns."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, Mask, Seed, as_inputs, as_noise
from gpkit.effort import threads_for
from gpkit.fitting import storage
from gpkit.fitting.inverse import invert
from gpkit.fitting.mixture import Mixture
from gpkit.fitting.readings import Readings
from gpkit.fitting.transform import BoxCox, transformed_inputs
from gpkit.kernels import Kernel
from gpkit.linalg import check_size
from gpkit.prediction import Finding, GPWarning, Prediction

WARN_BEYOND = 0.1  # of the span of an input


@dataclass(frozen=True, eq=False)
class Model:
    """An average of Gaussian processes, each weighted by how well it explains the readings."""

    x: Array = field(repr=False)  # every row as given, shape (n, d)
    y: Array = field(repr=False)
    names: tuple[str, ...]  # of the inputs
    outliers: list[int]
    findings: list[Finding]
    resolution: float | None  # the step that y is rounded to
    mixture: Mixture = field(repr=False)
    data: Readings = field(repr=False)  # the rows behind the mixture, transformed
    places: Indices = field(repr=False)  # where each row is in `data`, or -1; copies share a place
    x_transforms: tuple[BoxCox | None, ...] = field(repr=False)
    y_transform: BoxCox | None = field(repr=False)

    def curve(self, x_new: ArrayLike) -> Prediction:
        """The underlying function at x_new."""
        x = self._points(x_new)
        return self._answer(self.mixture.curve(self._inner(x)), x)

    def reading(self, x_new: ArrayLike, noise_sd: ArrayLike | None = None) -> Prediction:
        """One new noisy observation at each x_new, as noisy as the readings near it unless you say."""
        x = self._points(x_new)
        noise = (
            None
            if noise_sd is None
            else np.broadcast_to(as_noise(noise_sd, len(x)), len(x)) / self._stretch(x)
        )
        return self._answer(self.mixture.predict(self._inner(x), noise), x)

    def invert(self, readings: ArrayLike) -> Prediction:
        """The x at which each of these readings was taken. One input only."""
        return invert(self, readings)

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        """The curve's covariance between the points a and b, or of a with itself."""
        a = self._points(a)
        b = a if b is None else self._points(b)
        check_size(min(len(a), len(b)))
        return self.mixture.covariance(self._inner(a), self._inner(b)) * np.outer(
            self._stretch(a), self._stretch(b)
        )

    def sample(self, x_new: ArrayLike, count: int = 1, seed: Seed = None) -> Array:
        """Curves that the readings leave possible, shape (count, len(x_new))."""
        x = self._inner(self._points(x_new))
        with threads_for(len(x)):
            curves = self.mixture.sample(x, count, seed)
        return self.y_transform.undo(curves) if self.y_transform else curves

    def leave_one_out(self) -> Prediction:
        """Each row in `used`, predicted from the others."""
        each, at = self.left_out, self.places[self.used]
        inner = Prediction(each.mean[at], each.scale[at], np.broadcast_to(each.dof, len(self.data))[at])
        return self.y_transform.report(inner) if self.y_transform else inner

    @cached_property
    def left_out(self) -> Prediction:
        """The same for the rows of `data`, on its scale."""
        return self.mixture.left_out(self.data)

    def noise_at(self, x_new: ArrayLike) -> Array:
        """The standard deviation of a reading about the curve."""
        x = self._points(x_new)
        return self.mixture.noise_at(self._inner(x)) * self._stretch(x)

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

    @property
    def weights(self) -> dict[str, float]:
        """The probability of each kind of candidate, likeliest first."""
        totals: dict[str, float] = {}
        for member, weight in zip(self.mixture.members, self.mixture.weights, strict=True):
            totals[member.name] = totals.get(member.name, 0.0) + float(weight)
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    @property
    def kernel(self) -> Kernel:
        """The kernel of the member that best represents the average: where to read a period, say."""
        return self.mixture.leader.kernel

    @cached_property
    def effects(self) -> Array:
        """For each input, the standard deviation of the curve as that input alone varies over its values."""
        x = self.data.x
        x = x[np.lexsort(x.T)][np.linspace(0, len(x) - 1, 128).astype(np.intp)]
        moved = np.repeat(x[None], x.shape[1] + 1, axis=0)
        for i in range(x.shape[1]):
            moved[i + 1, :, i] = np.random.default_rng(0).permutation(x[:, i])
        means = self.mixture.curve(moved.reshape(-1, x.shape[1])).mean.reshape(-1, len(x))
        return np.asarray(np.sqrt(np.mean((means[1:] - means[0]) ** 2, axis=1) / 2))

    @property
    def relevance(self) -> Array:
        """Each input's share of the curve's variation, interactions included. Units do not affect it."""
        squares = self.effects**2 + np.finfo(float).tiny
        return np.asarray(squares / squares.sum())

    @property
    def ranking(self) -> list[int]:
        """Input positions, the most relevant first."""
        return np.argsort(-self.relevance, kind="stable").tolist()  # type: ignore[no-any-return]

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, from which `from_dict` rebuilds this model without refitting."""
        return storage.pack(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Model":
        return cls(**storage.unpack(saved))

    def _points(self, x_new: ArrayLike) -> Array:
        return as_inputs(x_new, "x_new", width=self.x.shape[1])

    def _inner(self, x: Array) -> Array:
        return transformed_inputs(x, self.x_transforms, self.names)

    def _stretch(self, x: Array) -> Array:
        """Units of y for each unit of the scale that the mixture works in."""
        if not self.y_transform:
            return np.ones(len(x))
        return self.y_transform.stretch(self.y_transform.undo(self.mixture.curve(self._inner(x)).mean))

    def _answer(self, inner: Prediction, x: Array) -> Prediction:
        """In the user's units, and with a word on any x that lies outside the readings."""
        prediction = self.y_transform.report(inner) if self.y_transform else inner
        low, high = self.x_range
        span = np.maximum(high - low, np.spacing(np.abs(high)))
        beyond = np.maximum(low - x.min(axis=0, initial=np.inf), x.max(axis=0, initial=-np.inf) - high) / span
        if beyond.max() <= 1e-9:
            return prediction
        i = int(np.argmax(beyond))
        rows = np.flatnonzero(np.any((x < low) | (x > high), axis=1))
        message = (
            f"Extrapolation: {len(rows)} of these points lie outside the readings, which cover "
            f"{self.names[i]} from {low[i]:.6g} to {high[i]:.6g}. "
            "Out there the band holds only if the curve goes on as it began."
        )
        if beyond[i] > WARN_BEYOND:
            warnings.warn(message, GPWarning, stacklevel=3)
        return replace(prediction, findings=(Finding("extrapolation", message, tuple(rows.tolist()), (i,)),))
