"""Covariance functions: k(a, b) says how alike the curve's values at a and at b are."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import reduce
from operator import add, mul
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import (
    Array,
    PerInput,
    as_covariance,
    as_inputs,
    as_parameter,
    as_variance,
    in_units,
    per_input,
    positive_defaults,
)
from gpkit.errors import InputError
from gpkit.linalg import distances, exp, in_blocks, sine_of_differences


@dataclass(frozen=True)
class Kernel(ABC):
    """Call a kernel to get a covariance matrix. Combine with + and *. Fields of floats are parameters."""

    signed: ClassVar[frozenset[str]] = frozenset()  # the parameters that need not be positive

    def __post_init__(self) -> None:
        for name in Kernel.parameters(self):
            object.__setattr__(self, name, as_parameter(getattr(self, name), name, name in self.signed))

    def __init_subclass__(cls) -> None:
        if "evaluate" in vars(cls) and "variance" not in vars(cls):
            cls.variance = Kernel.variance  # type: ignore[method-assign]  # a parent's shortcut no longer holds

    def __call__(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        """K[i, j] = k(a[i], b[j]). Without b, the covariance of a with itself."""
        a = as_inputs(a)
        b = a if b is None else as_inputs(b, width=a.shape[1])
        return as_covariance(in_blocks(lambda rows: self.evaluate(rows, b), a, len(b)))

    @abstractmethod
    def evaluate(self, a: Array, b: Array) -> Array:
        """The formula: an n × m matrix, from points of shapes (n, d) and (m, d)."""

    def variance(self, x: Array) -> Array:
        """k(x, x) at each point."""
        return as_variance(in_blocks(lambda rows: self.evaluate(rows, rows).diagonal().copy(), x, width=512))

    def parameters(self) -> dict[str, PerInput]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.type is not int}

    def with_parameters(self, values: Mapping[str, ArrayLike]) -> Self:
        return replace(self, **values) if values else self

    def on(self, *inputs: int) -> "OnInputs":
        """This kernel, looking only at the given columns of x."""
        return OnInputs((self,), inputs)

    def __add__(self, other: "KernelLike") -> "Sum":
        return Sum.of(self, other)

    def __mul__(self, other: "KernelLike") -> "Product":
        return Product.of(self, other)

    def __radd__(self, other: "KernelLike") -> "Sum":
        return Sum.of(other, self)

    def __rmul__(self, other: "KernelLike") -> "Product":
        return Product.of(other, self)


@dataclass(frozen=True)
class Stationary(Kernel):
    """k = amplitude² correlation(r), where r is the distance from a to b in length scales."""

    length_scale: PerInput = 1.0
    amplitude: float = 1.0

    @abstractmethod
    def correlation(self, r: Array) -> Array: ...

    def distance(self, a: Array, b: Array) -> Array:
        return distances(*in_units(a, b, self.length_scale, "length_scale"))

    def evaluate(self, a: Array, b: Array) -> Array:
        return self.amplitude**2 * self.correlation(self.distance(a, b))

    def variance(self, x: Array) -> Array:
        return np.full(len(x), self.amplitude**2 * self.correlation(np.zeros((1, 1)))[0, 0])


class RBF(Stationary):
    """Infinitely smooth. Also called the squared exponential."""

    def correlation(self, r: Array) -> Array:
        return exp(-0.5 * r**2)


class Matern12(Stationary):
    """Continuous but jagged."""

    def correlation(self, r: Array) -> Array:
        return exp(-r)


class Matern32(Stationary):
    """Once differentiable."""

    def correlation(self, r: Array) -> Array:
        s: Array = np.sqrt(3) * r
        return (1 + s) * exp(-s)


class Matern52(Stationary):
    """Twice differentiable."""

    def correlation(self, r: Array) -> Array:
        s: Array = np.sqrt(5) * r
        return (1 + s + s**2 / 3) * exp(-s)


@dataclass(frozen=True)
class RationalQuadratic(Stationary):
    """RBFs of many length scales, mixed: (1 + r² / (2 shape))^-shape."""

    shape: float = 1.0

    def correlation(self, r: Array) -> Array:
        return exp(-self.shape * np.log1p(r**2 / (2 * self.shape)))


@dataclass(frozen=True)
class Periodic(Kernel):
    """Repeats exactly: k = amplitude² exp(-2 sin²(π (a - b) / period) / length_scale²).

    The length scale has no unit: the smaller it is, the more detail one cycle holds. Several inputs
    give a product of such terms, because a sine of Euclidean distance is not a valid covariance.
    """

    period: PerInput = 1.0
    length_scale: PerInput = 1.0
    amplitude: float = 1.0

    def exponents(self, a: Array, b: Array) -> list[Array]:
        """One matrix for each input."""
        a, b = in_units(a, b, self.period, "period")
        inputs = zip(a.T, b.T, per_input(self.length_scale, a.shape[1], "length_scale"), strict=True)
        return [-2 * (sine_of_differences(np.pi * u, np.pi * v) / scale) ** 2 for u, v, scale in inputs]

    def evaluate(self, a: Array, b: Array) -> Array:
        return self.amplitude**2 * exp(reduce(add, self.exponents(a, b)))

    def variance(self, x: Array) -> Array:
        return np.full(len(x), self.amplitude**2)


@dataclass(frozen=True)
class Linear(Kernel):
    """Straight lines through the origin. Add a Constant to free the intercept."""

    amplitude: float = 1.0

    def evaluate(self, a: Array, b: Array) -> Array:
        return self.amplitude**2 * (a @ b.T)

    def variance(self, x: Array) -> Array:
        return np.asarray(self.amplitude**2 * np.sum(x**2, axis=1))


@dataclass(frozen=True)
class Constant(Kernel):
    """An unknown level, the same everywhere."""

    amplitude: float = 1.0

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.full((len(a), len(b)), self.amplitude**2)

    def variance(self, x: Array) -> Array:
        return np.full(len(x), self.amplitude**2)


@dataclass(frozen=True)
class Combination(Kernel):
    """Built from other kernels. Their parameters are named by position: "1.period"."""

    parts: tuple[Kernel, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "parts", tuple(map(as_kernel, self.parts)))

    @classmethod
    def of(cls, *kernels: "KernelLike") -> Self:
        return cls(tuple(p for k in kernels for p in (k.parts if isinstance(k, cls) else [as_kernel(k)])))

    def parameters(self) -> dict[str, PerInput]:
        return {f"{i}.{name}": v for i, p in enumerate(self.parts) for name, v in p.parameters().items()}

    def with_parameters(self, values: Mapping[str, ArrayLike]) -> Self:
        by_part: list[dict[str, ArrayLike]] = [{} for _ in self.parts]
        for path, value in values.items():
            position, name = path.split(".", 1)
            by_part[int(position)][name] = value
        return replace(self, parts=tuple(p.with_parameters(by_part[i]) for i, p in enumerate(self.parts)))


class Sum(Combination):
    """Independent effects that add up: k = k₁ + k₂."""

    def evaluate(self, a: Array, b: Array) -> Array:
        return reduce(add, (part.evaluate(a, b) for part in self.parts))

    def variance(self, x: Array) -> Array:
        return reduce(add, (part.variance(x) for part in self.parts))


class Product(Combination):
    """Two points are alike only if every part says so: k = k₁ k₂."""

    def evaluate(self, a: Array, b: Array) -> Array:
        return reduce(mul, (part.evaluate(a, b) for part in self.parts))

    def variance(self, x: Array) -> Array:
        return reduce(mul, (part.variance(x) for part in self.parts))


@dataclass(frozen=True)
class OnInputs(Combination):
    """A kernel that sees only some columns of x. `RBF().on(0) + RBF().on(1)` has no interaction."""

    inputs: tuple[int, ...] = (0,)

    def evaluate(self, a: Array, b: Array) -> Array:
        return self.parts[0].evaluate(a[:, self.inputs], b[:, self.inputs])

    def variance(self, x: Array) -> Array:
        return self.parts[0].variance(x[:, self.inputs])


@dataclass(frozen=True)
class Formula(Kernel):
    """Your own k(a, b), written with NumPy's elementwise functions: `Formula(np.minimum)`.

    Arguments that default to a positive float are its parameters. The inputs lie along the last axis of
    a and b. If the formula keeps that axis, the result is the product over the inputs.
    """

    function: Callable[..., ArrayLike]
    values: Mapping[str, PerInput] | None = None

    def __post_init__(self) -> None:
        if self.values is None:
            object.__setattr__(self, "values", positive_defaults(self.function))

    def evaluate(self, a: Array, b: Array) -> Array:
        return self._at(a[:, None], b[None], (len(a), len(b)))

    def variance(self, x: Array) -> Array:
        return as_variance(self._at(x[:, None], x[:, None], (len(x), 1))[:, 0])

    def _at(self, a: Array, b: Array, shape: tuple[int, int]) -> Array:
        try:
            k = np.array(self.function(a, b, **self.parameters()), dtype=float)
        except (ValueError, TypeError) as error:
            raise InputError(f"The kernel must take arrays, as np.minimum(a, b) does: {error}") from error
        if k.shape not in (shape, (*shape, a.shape[-1])):
            raise InputError(f"The kernel gave shape {k.shape}, not {shape}. Write it like np.minimum(a, b).")
        return k.prod(axis=2) if k.ndim == 3 else k

    def parameters(self) -> dict[str, PerInput]:
        return dict(self.values or {})

    def with_parameters(self, values: Mapping[str, ArrayLike]) -> Self:
        return replace(self, values=self.parameters() | {k: as_parameter(v, k) for k, v in values.items()})


KernelLike = Kernel | float | Callable[..., ArrayLike]


def as_kernel(given: KernelLike) -> Kernel:
    """A number stands for a Constant of that variance, and a function for its Formula."""
    if isinstance(given, Kernel):
        return given
    if isinstance(given, int | float | np.number):
        return Constant(float(np.sqrt(as_parameter(given, "A kernel's factor or offset"))))
    if isinstance(given, type) or not callable(given):
        raise TypeError(f"kernel is {given!r}. Pass a kernel object, such as RBF(), or a function of (a, b).")
    return Formula(given)
