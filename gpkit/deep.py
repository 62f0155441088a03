"""Deep kernels: a small network warps the inputs, and an ordinary kernel measures distance afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, PerInput, as_inputs
from gpkit.errors import InputError
from gpkit.gp import GP, Posterior
from gpkit.kernels import RBF, Kernel, Stationary
from gpkit.linalg import distances
from gpkit.means import Trend
from gpkit.tuning.gradients import ChainRule, Gradient, decay, is_radial, rule_for, with_gradient
from gpkit.tuning.tune import tune


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of tanh units, then a linear one. Each matrix has a last row of biases."""

    layers: tuple[Array, ...] = field(repr=False)
    centre: Array = field(repr=False)
    spread: Array = field(repr=False)

    @classmethod
    def random(cls, x: ArrayLike, widths: Sequence[int], seed: int = 0) -> Self:
        """Small random weights, for inputs like x. The last of `widths` is the number of features."""
        if len(widths) == 0 or min(widths) < 1:
            raise InputError(f"widths is {widths}. Pass the units in each layer, such as (8, 2).")
        x, rng = as_inputs(x), np.random.default_rng(seed)
        if len(x) == 0:
            raise InputError("x is empty. A network needs at least one point to scale its inputs by.")
        sizes = pairwise([x.shape[1], *widths])
        layers = tuple(rng.normal(0, fan_in**-0.5, (fan_in + 1, fan_out)) for fan_in, fan_out in sizes)
        return cls(layers, x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0))

    def __call__(self, x: ArrayLike) -> Array:
        """The features of each point, shape (n, widths[-1])."""
        return self.forward(x)[-1]

    def forward(self, x: ArrayLike) -> list[Array]:
        """What enters each layer, then the features."""
        values = [(as_inputs(x, width=len(self.centre)) - self.centre) / self.spread]
        for layer in self.layers:
            total = values[-1] @ layer[:-1] + layer[-1]
            values.append(total if layer is self.layers[-1] else np.tanh(total))
        return values

    def backward(self, values: list[Array], slope: Array) -> Array:
        """Back-propagation: from dL/d(features) to dL/d(weights)."""
        gradients = []
        for layer, entering in zip(self.layers[::-1], values[-2::-1], strict=True):
            gradients.append(np.vstack([entering.T @ slope, slope.sum(axis=0)]).ravel())
            slope = slope @ layer[:-1].T * (1 - entering**2)  # tanh' = 1 - tanh²
        return np.concatenate(gradients[::-1])

    @property
    def weights(self) -> Array:
        return np.concatenate([layer.ravel() for layer in self.layers])

    def with_weights(self, weights: ArrayLike) -> Self:
        pieces = np.split(np.array(weights), np.cumsum([layer.size for layer in self.layers])[:-1])
        return replace(
            self, layers=tuple(p.reshape(w.shape) for p, w in zip(pieces, self.layers, strict=True))
        )


@dataclass(frozen=True)
class DeepKernel(Kernel):
    """k(a, b) = base(network(a), network(b)). Its parameters are those of `base`, and "weights"."""

    network: Network
    base: Stationary = field(default_factory=RBF)
    signed: ClassVar[frozenset[str]] = frozenset({"weights"})

    def __post_init__(self) -> None:
        if not is_radial(self.base):
            raise TypeError(f"base is {self.base!r}. Pass a kernel of distance, such as RBF() or Matern52().")

    def evaluate(self, a: Array, b: Array) -> Array:
        return self.base.evaluate(self.network(a), self.network(b))

    def variance(self, x: Array) -> Array:
        return self.base.variance(x)

    def parameters(self) -> dict[str, PerInput]:
        return self.base.parameters() | {"weights": tuple(self.network.weights.tolist())}

    def with_parameters(self, values: Mapping[str, ArrayLike]) -> Self:
        others = dict(values)
        network = self.network.with_weights(others.pop("weights", self.network.weights))
        return replace(self, network=network, base=self.base.with_parameters(others))


@rule_for(DeepKernel)
def _through_network(kernel: DeepKernel, a: Array, b: Array) -> tuple[Array, ChainRule]:
    base, values = kernel.base, kernel.network.forward(np.vstack([a, b]))
    features_a, features_b = np.split(values[-1], [len(a)])
    k, base_rule = with_gradient(base, features_a, features_b)

    def chain_rule(dl_dk: Array) -> Gradient:
        # With u and v the features in length scales, dk/du = k decay(r) (v - u).
        u, v = features_a / base.length_scale, features_b / base.length_scale
        w = dl_dk * k * decay(base, distances(u, v))
        slope = np.vstack([w @ v - w.sum(1)[:, None] * u, w.T @ u - w.sum(0)[:, None] * v])
        return base_rule(dl_dk) | {"weights": kernel.network.backward(values, slope / base.length_scale)}

    return k, chain_rule


def tune_deep(
    x: ArrayLike,
    y: ArrayLike,
    widths: Sequence[int] = (8, 2),
    *,
    weight_decay: float = 0.1,
    max_steps: int = 100,
    seed: int = 0,
) -> Posterior:
    """Train a network and a GP together, through the marginal likelihood.

    `weight_decay` is the strength of a normal prior on the weights: 0 is none. One network is picked,
    so its own uncertainty is in no band. Check coverage on readings that it has not seen.
    """
    if not weight_decay >= 0:
        raise InputError(f"weight_decay is {weight_decay}. Pass 0 or more.")
    network = Network.random(x, widths, seed)
    fan_in = np.concatenate([np.full(layer.size, len(layer) - 1) for layer in network.layers])
    precision = weight_decay * fan_in * len(network.centre)  # more inputs give more ways to fit the noise

    def log_prior(values: Mapping[str, Array]) -> tuple[float, dict[str, Array]]:
        slope = -precision * values["weights"]
        return float(slope @ values["weights"] / 2), {"weights": slope}

    gp = GP(DeepKernel(network), noise_sd=0.5, mean=Trend(0))
    # The last layer already sets the features' scale.
    return tune(gp, x, y, fixed=["length_scale"], restarts=0, log_prior=log_prior, max_steps=max_steps)
