"""Log and Box-Cox scales for an input or for y. The components work on them; answers are in user units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.prediction import Prediction


@dataclass(frozen=True)
class BoxCox:
    """t = ((v / unit)^power - 1) / power. Power 0 is the logarithm.

    With `linear_below`, t follows its tangent below `unit`, so that zero and less have a place too.
    """

    power: float
    unit: float
    linear_below: bool = False

    def __call__(self, values: Array, name: str = "x") -> Array:
        if not self.linear_below:
            check_positive(values, name)
        curved = self._curved(values)
        return np.asarray(
            scipy.special.boxcox(curved / self.unit, self.power) + (values - curved) / self.unit
        )

    def inverse(self, transformed: Array) -> Array:
        t = np.maximum(transformed, 0) if self.linear_below else transformed
        with np.errstate(divide="ignore", over="ignore"):
            ratio = np.exp(t) if self.power == 0 else np.maximum(1 + self.power * t, 0) ** (1 / self.power)
            return np.asarray(
                self.unit * (ratio + np.minimum(transformed, 0) if self.linear_below else ratio)
            )

    def slope(self, values: Array) -> Array:
        """How far a value moves for each unit of its transform."""
        return self.unit * (self._curved(values) / self.unit) ** (1 - self.power)

    def inverse_and_slope(self, transformed: Array) -> tuple[Array, Array]:
        return (values := self.inverse(transformed)), self.slope(values)

    def _curved(self, values: Array) -> Array:
        return np.maximum(values, self.unit) if self.linear_below else values

    def unscaled(self, inner: Prediction) -> "Transformed":
        median = self.inverse(inner.mean)
        return Transformed(median, inner.scale * self.slope(median), inner.dof, inner=inner, transform=self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Transformed(Prediction):
    """In the user's units: `mean` is the median, `scale` is to first order, and intervals are lopsided."""

    inner: Prediction
    transform: BoxCox

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        lower, upper = self.inner.interval(level)
        return self.transform.inverse(lower), self.transform.inverse(upper)

    def log_density(self, y: Array) -> Array:
        return self.inner.log_density(self.transform(y, "y")) - np.log(self.transform.slope(y))


@dataclass(frozen=True, eq=False, kw_only=True)
class Bounded(Prediction):
    """A mean count or a rate, which lies between two ends."""

    ends: tuple[float, float]

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        lower, upper = super().interval(level)
        return np.maximum(lower, self.ends[0]), np.minimum(upper, self.ends[1])


def check_positive(values: Array, name: str) -> None:
    if np.any(values <= 0):
        raise InputError(
            f"{name} holds {np.nanmin(values):g}, but a log or Box-Cox transform needs values above zero. "
            "Shift the values, or leave the transform out."
        )


def scaled_inputs(x: Array, transforms: Sequence[BoxCox | None], names: Sequence[str]) -> Array:
    if not any(transforms):
        return x
    columns = zip(x.T, transforms, names, strict=True)
    return np.column_stack(
        [transform(column, name) if transform else column for column, transform, name in columns]
    )
