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
    """t = ((v / unit)^power - 1) / power. Power 0 is the logarithm."""

    power: float
    unit: float

    def __call__(self, values: Array, name: str = "x") -> Array:
        check_positive(values, name)
        return np.asarray(scipy.special.boxcox(values / self.unit, self.power))

    def inverse(self, transformed: Array) -> Array:
        with np.errstate(divide="ignore", over="ignore"):
            if self.power == 0:
                return np.asarray(self.unit * np.exp(transformed))
            return np.asarray(self.unit * np.maximum(1 + self.power * transformed, 0) ** (1 / self.power))

    def slope(self, values: Array) -> Array:
        """How far a value moves for each unit of its transform."""
        return self.unit * (values / self.unit) ** (1 - self.power)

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
