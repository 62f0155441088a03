"""Log and Box-Cox transforms of an input or of y. The model lives on the new scale; its user never does."""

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

    @classmethod
    def chosen(cls, kind: str, values: Array, name: str, explained_by: Array | None = None) -> "BoxCox":
        """For "box-cox", the power that makes the values most nearly normal about a regression."""
        if kind not in ("log", "box-cox"):
            raise InputError(f"The transform of {name} is {kind!r}. Choose 'log' or 'box-cox'.")
        _check_positive(values, name)
        unit = float(np.exp(np.log(values).mean()))  # in units of the geometric mean, powers compare fairly
        if kind == "log":
            return cls(0.0, unit)
        basis = np.linalg.qr(np.ones((len(values), 1)) if explained_by is None else explained_by)[0]

        def misfit(power: float) -> float:
            transformed = cls(power, unit)(values)
            return float(np.linalg.norm(transformed - basis @ (basis.T @ transformed)))

        return cls(min(np.linspace(-2, 2, 41).round(1).tolist(), key=misfit), unit)

    def __call__(self, values: Array, name: str = "x") -> Array:
        _check_positive(values, name)
        return np.asarray(scipy.special.boxcox(values / self.unit, self.power))

    def undo(self, transformed: Array) -> Array:
        with np.errstate(divide="ignore", over="ignore"):
            if self.power == 0:
                return np.asarray(self.unit * np.exp(transformed))
            return np.asarray(self.unit * np.maximum(1 + self.power * transformed, 0) ** (1 / self.power))

    def stretch(self, values: Array) -> Array:
        """How far a value moves for each unit of its transform."""
        return self.unit * (values / self.unit) ** (1 - self.power)

    def report(self, inner: Prediction) -> "Transformed":
        median = self.undo(inner.mean)
        return Transformed(median, inner.scale * self.stretch(median), inner.dof, inner=inner, transform=self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Transformed(Prediction):
    """In the user's units: `mean` is the median, `scale` is to first order, and intervals are lopsided."""

    inner: Prediction
    transform: BoxCox

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        lower, upper = self.inner.interval(level)
        return self.transform.undo(lower), self.transform.undo(upper)

    def log_density(self, y: Array) -> Array:
        return self.inner.log_density(self.transform(y, "y")) - np.log(self.transform.stretch(y))


def _check_positive(values: Array, name: str) -> None:
    if np.any(values <= 0):
        raise InputError(
            f"{name} holds {np.nanmin(values):g}, but a log or Box-Cox transform needs values above zero. "
            "Shift the values, or leave the transform out."
        )


def transformed_inputs(x: Array, transforms: Sequence[BoxCox | None], names: Sequence[str]) -> Array:
    if not any(transforms):
        return x
    columns = zip(x.T, transforms, names, strict=True)
    return np.column_stack(
        [transform(column, name) if transform else column for column, transform, name in columns]
    )
