"""Each kernel's matrix K with its chain rule, which turns dL/dK, for any score L, into dL/d(log parameter).

A kernel that has no rule here is differentiated numerically. Rules go by the exact class, since a subclass
may have another formula. The gradient of a signed parameter is by the value itself.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add, mul
from typing import Any, TypeVar

import numpy as np

from gpkit.arrays import Array, PerInput, in_units, per_input
from gpkit.kernels import (
    RBF,
    Constant,
    Kernel,
    Linear,
    Matern12,
    Matern32,
    Matern52,
    OnInputs,
    Periodic,
    Product,
    RationalQuadratic,
    Stationary,
    Sum,
)
from gpkit.linalg import exp, sine_of_differences

Gradient = dict[str, Any]
ChainRule = Callable[[Array], Gradient]
Rule = Callable[[Any, Array, Array], tuple[Array, ChainRule]]
AnyRule = TypeVar("AnyRule", bound=Rule)

STEP = 1e-5  # of a central difference: about the cube root of rounding error, where its two errors balance
RULES: dict[type[Kernel], Rule] = {}
DECAYS: dict[type[Stationary], Callable[[Any, Array], Array | float]] = {
    RBF: lambda _, r: 1.0,
    Matern12: lambda _, r: 1 / np.where(r > 0, r, np.inf),  # coincident points do not feel the length scale
    Matern32: lambda _, r: 3 / (1 + np.sqrt(3) * r),
    Matern52: lambda _, r: 5 / (3 + (s := np.sqrt(5) * r) ** 2 / (1 + s)),
    RationalQuadratic: lambda kernel, r: 1 / (1 + r**2 / (2 * kernel.shape)),
}


def with_gradient(kernel: Kernel, a: Array, b: Array) -> tuple[Array, ChainRule]:
    if rule := RULES.get(type(kernel)):
        return rule(kernel, a, b)
    if is_radial(kernel):
        return _radial(kernel, a, b)
    return kernel.evaluate(a, b), lambda dl_dk: _differences(kernel, kernel.parameters(), a, b, dl_dk)


def rule_for(*classes: type[Kernel]) -> Callable[[AnyRule], AnyRule]:
    """Registers the decorated function as the rule of these kernels."""

    def register(rule: AnyRule) -> AnyRule:
        RULES.update(dict.fromkeys(classes, rule))
        return rule

    return register


def is_radial(kernel: object) -> bool:
    """Whether `correlation` is all that this kernel changes in Stationary."""
    return all(
        getattr(type(kernel), name, None) is vars(Stationary)[name] for name in ("evaluate", "distance")
    )


def decay(kernel: Stationary, r: Array) -> Array | float:
    """-(d log correlation / dr) / r: all that the gradient by any length scale needs to know."""
    if known := DECAYS.get(type(kernel)):
        return known(kernel, r)
    fall = (kernel.correlation(r * (1 - STEP)) - kernel.correlation(r * (1 + STEP))) / (2 * STEP)
    size = kernel.correlation(r) * r**2
    return np.asarray(fall / np.where(size != 0, size, np.inf))


def by_position(gradients: list[Gradient]) -> Gradient:
    """The parts' gradients, named as a Combination names its parameters."""
    return {f"{i}.{name}": value for i, gradient in enumerate(gradients) for name, value in gradient.items()}


def _differences(kernel: Kernel, names: Iterable[str], a: Array, b: Array, dl_dk: Array) -> Gradient:
    def slope(name: str, value: Array, direction: Array) -> float:
        size = np.where(value == 0, 1.0, value)
        up, down = (
            kernel.with_parameters({name: value + step * size * direction}).evaluate(a, b)
            for step in (STEP, -STEP)
        )
        by_log = np.vdot(dl_dk, up - down) / (2 * STEP)
        return float(by_log / np.sum(size * direction) if name in kernel.signed else by_log)

    gradient = {}
    for name in names:
        value = np.array(kernel.parameters()[name])
        directions = np.eye(value.size).reshape(-1, *value.shape)
        gradient[name] = np.reshape([slope(name, value, each) for each in directions], value.shape)
    return gradient


@rule_for(*DECAYS)
def _radial(kernel: Any, a: Array, b: Array) -> tuple[Array, ChainRule]:
    r = kernel.distance(a, b)
    k = kernel.amplitude**2 * kernel.correlation(r)

    def chain_rule(dl_dk: Array) -> Gradient:
        dl_dlogk = dl_dk * k
        w = dl_dlogk * decay(kernel, r)
        if isinstance(kernel.length_scale, float):
            by_length = np.vdot(w * r, r)
        else:  # the sum of w (u - v)² for each input, expanded to avoid an n × m × d array
            u, v = in_units(a, b, kernel.length_scale, "length_scale")
            by_length = w.sum(1) @ u**2 + w.sum(0) @ v**2 - 2 * np.sum(u * (w @ v), axis=0)
        gradient = {"length_scale": by_length, "amplitude": 2 * dl_dlogk.sum()}
        if type(kernel) is RationalQuadratic:
            t = r**2 / (2 * kernel.shape)
            gradient["shape"] = kernel.shape * np.vdot(dl_dlogk, t / (1 + t) - np.log1p(t))
        if type(kernel) not in DECAYS:
            gradient |= _differences(kernel, kernel.parameters().keys() - gradient, a, b, dl_dk)
        return gradient

    return k, chain_rule


@rule_for(Periodic)
def _periodic(kernel: Periodic, a: Array, b: Array) -> tuple[Array, ChainRule]:
    exponents = kernel.exponents(a, b)
    k = kernel.amplitude**2 * exp(reduce(add, exponents))

    def chain_rule(dl_dk: Array) -> Gradient:
        w = dl_dk * k
        phases = (np.pi * cycles.T for cycles in in_units(a, b, kernel.period, "period"))
        scales = per_input(kernel.length_scale, a.shape[1], "length_scale")
        by_period = [
            2 * np.vdot(w * sine_of_differences(2 * u, 2 * v), u[:, None] - v) / scale**2
            for u, v, scale in zip(*phases, scales, strict=True)
        ]
        return {
            "period": _shared(kernel.period, by_period),
            "length_scale": _shared(kernel.length_scale, [-2 * np.vdot(w, each) for each in exponents]),
            "amplitude": 2 * w.sum(),
        }

    return k, chain_rule


def _shared(parameter: PerInput, by_input: list[Any]) -> Any:
    """One value shared by all inputs collects the gradient of each."""
    return by_input if isinstance(parameter, tuple) else np.sum(by_input)


@rule_for(Linear, Constant)
def _amplitude_alone(kernel: Kernel, a: Array, b: Array) -> tuple[Array, ChainRule]:
    k = kernel.evaluate(a, b)
    return k, lambda dl_dk: {"amplitude": 2 * np.vdot(dl_dk, k)}


@rule_for(Sum)
def _sum(kernel: Sum, a: Array, b: Array) -> tuple[Array, ChainRule]:
    ks, rules = zip(*(with_gradient(part, a, b) for part in kernel.parts), strict=True)
    return reduce(add, ks), lambda dl_dk: by_position([rule(dl_dk) for rule in rules])


@rule_for(Product)
def _product(kernel: Product, a: Array, b: Array) -> tuple[Array, ChainRule]:
    ks, rules = zip(*(with_gradient(part, a, b) for part in kernel.parts), strict=True)
    return reduce(mul, ks), lambda dl_dk: by_position(
        [rule(reduce(mul, ks[:i] + ks[i + 1 :], dl_dk)) for i, rule in enumerate(rules)]
    )


@rule_for(OnInputs)
def _on_inputs(kernel: OnInputs, a: Array, b: Array) -> tuple[Array, ChainRule]:
    k, rule = with_gradient(kernel.parts[0], a[:, kernel.inputs], b[:, kernel.inputs])
    return k, lambda dl_dk: by_position([rule(dl_dk)])
