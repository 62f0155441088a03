"""Covariance functions: k(a, b) says how alike the curve's values at a and at b are.

A kernel has one formula, in `evaluate`. Beside the matrix K it returns the chain rule: a function
that turns dL/dK, for any score L, into dL/d(log parameter). Only tuning needs that function.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import reduce
from operator import mul
from typing import ClassVar, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gpkit.arrays import Array, as_floats, as_inputs
from gpkit.errors import InputError

PerInput = float | tuple[float, ...]  # one value for all inputs, or one for each
ChainRule = Callable[[Array], dict[str, ArrayLike]]


@dataclass(frozen=True)
class Kernel(ABC):
    """Call a kernel to get a covariance matrix. Combine kernels with + and *."""

    signed: ClassVar[frozenset[str]] = frozenset()  # parameters that may be negative: no log is taken

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            if type(plain := getattr(self, name)) is float and 0 < plain < np.inf:
                continue
            value = as_floats(plain, name)
            if value.ndim > 1 or value.size == 0 or (name not in self.signed and value.min() <= 0):
                raise InputError(f"{name} is {plain}. Pass a positive number, or a list of them.")
            object.__setattr__(self, name, tuple(value.tolist()) if value.ndim else float(value))

    def __call__(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        """K[i, j] = k(a[i], b[j]). Without b, the covariance of a with itself."""
        a = as_inputs(a)
        return self.evaluate(a, a if b is None else as_inputs(b, width=a.shape[1]))[0]

    @abstractmethod
    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        """The matrix k(a, b), for shapes (n, d) and (m, d), and its chain rule."""

    def variance(self, x: Array) -> Array:
        """k(x, x) at each point. Most kernels give the same value everywhere."""
        return np.full(len(x), self.evaluate(x[:1], x[:1])[0].sum())

    def parameters(self) -> dict[str, PerInput]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def with_parameters(self, values: Mapping[str, ArrayLike]) -> Self:
        return replace(self, **values)

    def on(self, *inputs: int) -> "OnInputs":
        """This kernel, looking only at the given columns of x."""
        return OnInputs((self,), inputs)

    def __add__(self, other: "Kernel") -> "Sum":
        return Sum.of(self, other)

    def __mul__(self, other: "Kernel") -> "Product":
        return Product.of(self, other)


@dataclass(frozen=True)
class Stationary(Kernel):
    """k = amplitude² correlation(r), where r is the distance from a to b in length scales."""

    length_scale: PerInput = 1.0
    amplitude: float = 1.0

    @abstractmethod
    def correlation(self, r: Array) -> Array: ...

    @abstractmethod
    def decay(self, r: Array) -> Array | float:
        """-(d log correlation / dr) / r: all that the chain rule needs to know."""

    def shape_gradient(self, r: Array, dl_dlogk: Array) -> dict[str, ArrayLike]:
        """The chain rule for any parameter that `correlation` itself has."""
        return {}

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        a, b = _in_units(a, b, self.length_scale, "length_scale")
        r = np.abs(a - b.T) if a.shape[1] == 1 else scipy.spatial.distance.cdist(a, b)
        k = self.correlation(r)
        k *= self.amplitude**2

        def chain_rule(dl_dk: Array) -> dict[str, ArrayLike]:
            dl_dlogk = dl_dk * k
            w = dl_dlogk * self.decay(r)
            if isinstance(self.length_scale, float):
                by_length = np.vdot(w * r, r)
            else:  # the sum of w (a - b)² for each input, expanded to avoid an n × m × d array
                by_length = w.sum(1) @ a**2 + w.sum(0) @ b**2 - 2 * np.sum(a * (w @ b), axis=0)
            return {"length_scale": by_length, "amplitude": 2 * dl_dlogk.sum()} | self.shape_gradient(
                r, dl_dlogk
            )

        return k, chain_rule

    def variance(self, x: Array) -> Array:
        return np.full(len(x), self.amplitude**2)


@dataclass(frozen=True)
class RBF(Stationary):
    """Infinitely smooth: k(r) = amplitude² exp(-r² / 2), with r in length scales."""

    def correlation(self, r: Array) -> Array:
        return _fade(0.5 * r**2)

    def decay(self, r: Array) -> float:
        return 1.0


@dataclass(frozen=True)
class Matern12(Stationary):
    """Continuous but jagged: k(r) = amplitude² exp(-r), with r in length scales."""

    def correlation(self, r: Array) -> Array:
        return _fade(r)

    def decay(self, r: Array) -> Array:
        return 1 / np.where(r > 0, r, np.inf)  # coincident points do not feel the length scale


@dataclass(frozen=True)
class Matern32(Stationary):
    """Once differentiable: k(r) = amplitude² (1 + √3 r) exp(-√3 r), with r in length scales."""

    def correlation(self, r: Array) -> Array:
        s: Array = np.sqrt(3) * r
        return (1 + s) * _fade(s)

    def decay(self, r: Array) -> Array:
        s: Array = np.sqrt(3) * r
        return 3 / (1 + s)


@dataclass(frozen=True)
class Matern52(Stationary):
    """Twice differentiable: k(r) = amplitude² (1 + s + s²/3) exp(-s), with s = √5 r."""

    def correlation(self, r: Array) -> Array:
        s: Array = np.sqrt(5) * r
        return (1 + s + s**2 / 3) * _fade(s)

    def decay(self, r: Array) -> Array:
        s: Array = np.sqrt(5) * r
        return 5 / (3 + s**2 / (1 + s))


@dataclass(frozen=True)
class RationalQuadratic(Stationary):
    """RBFs of many length scales, mixed: k(r) = amplitude² (1 + r² / (2 shape))^-shape."""

    shape: float = 1.0

    def correlation(self, r: Array) -> Array:
        return _fade(self.shape * np.log1p(r**2 / (2 * self.shape)))

    def decay(self, r: Array) -> Array:
        return 1 / (1 + r**2 / (2 * self.shape))

    def shape_gradient(self, r: Array, dl_dlogk: Array) -> dict[str, ArrayLike]:
        t = r**2 / (2 * self.shape)
        return {"shape": self.shape * np.vdot(dl_dlogk, t / (1 + t) - np.log1p(t))}


@dataclass(frozen=True)
class Periodic(Kernel):
    """Repeats exactly: k = amplitude² exp(-2 sin²(π (a - b) / period) / length_scale²).

    The length scale has no unit: the smaller it is, the more detail one cycle holds. Several inputs
    give a product of such terms, because a sine of Euclidean distance is not a valid covariance.
    """

    period: PerInput = 1.0
    length_scale: PerInput = 1.0
    amplitude: float = 1.0

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        a, b = (np.pi * cycles for cycles in _in_units(a, b, self.period, "period"))
        scales = _per_input(self.length_scale, a.shape[1], "length_scale")

        def sine(i: int, times: int = 1) -> Array:
            # sin(u - v) = sin u cos v - cos u sin v takes n + m sines instead of n × m
            u, v = times * a[:, i], times * b[:, i]
            return np.asarray(np.outer(np.sin(u), np.cos(v)) - np.outer(np.cos(u), np.sin(v)))

        exponents = [2 * (sine(i) / scale) ** 2 for i, scale in enumerate(scales)]
        k = self.amplitude**2 * _fade(sum(exponents[1:], exponents[0]))

        def chain_rule(dl_dk: Array) -> dict[str, ArrayLike]:
            w = dl_dk * k
            by_period = [
                2 * np.vdot(w * sine(i, 2), a[:, [i]] - b[:, i]) / s**2 for i, s in enumerate(scales)
            ]
            by_length = [2 * np.vdot(w, exponent) for exponent in exponents]
            return {
                "period": _shared(self.period, by_period),
                "length_scale": _shared(self.length_scale, by_length),
                "amplitude": 2 * w.sum(),
            }

        return k, chain_rule


@dataclass(frozen=True)
class Linear(Kernel):
    """Straight lines through the origin: k = amplitude² a·b. Add a Constant to free the intercept."""

    amplitude: float = 1.0

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        k = self.amplitude**2 * (a @ b.T)
        return k, lambda dl_dk: {"amplitude": 2 * np.vdot(dl_dk, k)}

    def variance(self, x: Array) -> Array:
        return np.asarray(self.amplitude**2 * np.sum(x**2, axis=1))


@dataclass(frozen=True)
class Constant(Kernel):
    """An unknown level, the same everywhere: k = amplitude²."""

    amplitude: float = 1.0

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        k = np.full((len(a), len(b)), self.amplitude**2)
        return k, lambda dl_dk: {"amplitude": 2 * np.vdot(dl_dk, k)}


@dataclass(frozen=True)
class Combination(Kernel):
    """Built from other kernels. Their parameters are named by position: "1.period"."""

    parts: tuple[Kernel, ...]

    def __post_init__(self) -> None:
        for part in self.parts:
            if not isinstance(part, Kernel):
                raise TypeError(f"Only kernels combine, not {part!r}. To scale a kernel, set its amplitude.")

    @classmethod
    def of(cls, *kernels: Kernel) -> Self:
        return cls(tuple(part for k in kernels for part in (k.parts if isinstance(k, cls) else [k])))

    def parameters(self) -> dict[str, PerInput]:
        return {
            f"{i}.{name}": v for i, part in enumerate(self.parts) for name, v in part.parameters().items()
        }

    def with_parameters(self, values: Mapping[str, ArrayLike]) -> Self:
        by_part: list[dict[str, ArrayLike]] = [{} for _ in self.parts]
        for path, value in values.items():
            position, name = path.split(".", 1)
            by_part[int(position)][name] = value
        return replace(
            self, parts=tuple(p.with_parameters(v) for p, v in zip(self.parts, by_part, strict=True))
        )


@dataclass(frozen=True)
class Sum(Combination):
    """Independent effects that add up: k = k₁ + k₂."""

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        ks, rules = zip(*(part.evaluate(a, b) for part in self.parts), strict=True)
        return sum(ks[1:], ks[0]), lambda dl_dk: by_position([rule(dl_dk) for rule in rules])

    def variance(self, x: Array) -> Array:
        return np.asarray(np.sum([part.variance(x) for part in self.parts], axis=0))


@dataclass(frozen=True)
class Product(Combination):
    """Two points are alike only if every part says so: k = k₁ k₂."""

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        ks, rules = zip(*(part.evaluate(a, b) for part in self.parts), strict=True)

        def chain_rule(dl_dk: Array) -> dict[str, ArrayLike]:
            return by_position(
                [rule(reduce(mul, ks[:i] + ks[i + 1 :], dl_dk)) for i, rule in enumerate(rules)]
            )

        return reduce(mul, ks), chain_rule

    def variance(self, x: Array) -> Array:
        return np.asarray(np.prod([part.variance(x) for part in self.parts], axis=0))


@dataclass(frozen=True)
class OnInputs(Combination):
    """A kernel that sees only some columns of x. `RBF().on(0) + RBF().on(1)` has no interaction."""

    inputs: tuple[int, ...] = (0,)

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        k, rule = self.parts[0].evaluate(a[:, self.inputs], b[:, self.inputs])
        return k, lambda dl_dk: by_position([rule(dl_dk)])

    def variance(self, x: Array) -> Array:
        return self.parts[0].variance(x[:, self.inputs])


def _fade(t: Array) -> Array:
    """exp(-t), stopped at 1e-100: arithmetic on numbers near underflow is many times slower."""
    return np.asarray(np.exp(-np.minimum(t, 230)))


def _per_input(value: PerInput, width: int, name: str) -> Array:
    if isinstance(value, tuple) and len(value) != width:
        raise InputError(
            f"{name} has {len(value)} values but x has {width} input(s). Give one, or one per input."
        )
    return np.full(width, value, dtype=float)


def _in_units(a: Array, b: Array, unit: PerInput, name: str) -> tuple[Array, Array]:
    """Shift before dividing, so that large offsets such as timestamps lose no digits."""
    origin = a[0] if len(a) else 0.0
    units = unit if isinstance(unit, float) else _per_input(unit, a.shape[1], name)
    return (a - origin) / units, (b - origin) / units


def _shared(parameter: PerInput, per_input: ArrayLike) -> ArrayLike:
    """One value shared by all inputs collects the gradient of each."""
    return per_input if isinstance(parameter, tuple) else np.sum(np.asarray(per_input))


def by_position(gradients: list[dict[str, ArrayLike]]) -> dict[str, ArrayLike]:
    """The parts' gradients, named as a Combination names its parameters."""
    return {f"{i}.{name}": value for i, gradient in enumerate(gradients) for name, value in gradient.items()}
