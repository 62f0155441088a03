"""Kernels over outputs. Which output a reading belongs to is just one more input: 0, 1, 2, ..."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, as_inputs
from gpkit.errors import InputError
from gpkit.kernels import Combination, Kernel
from gpkit.tuning.gradients import ChainRule, Gradient, by_position, rule_for, with_gradient


def stack(xs: Sequence[ArrayLike]) -> Array:
    """Every output's points, one block under another, with the output's number as a last column."""
    blocks = [as_inputs(x) for x in xs]
    return np.vstack([np.column_stack([x, np.full(len(x), i)]) for i, x in enumerate(blocks)])


@dataclass(frozen=True)
class Coregional(Kernel):
    """k(i, j) = B[i, j], with B = W Wᵀ + diag(own²). Multiply it by a kernel on the other inputs.

    Output i takes W[i, r] of shared curve r, and `own[i]` of a curve that is its alone.
    `loadings` is W, row after row.
    """

    loadings: tuple[float, ...]
    own: tuple[float, ...]
    signed: ClassVar[frozenset[str]] = frozenset({"loadings"})

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.ndim(self.own) == 0 or np.size(self.loadings) % len(self.own):
            raise InputError("Pass a list with one `own` for each output, and as many loadings for each.")

    @property
    def matrix(self) -> Array:
        w = np.reshape(self.loadings, (len(self.own), -1))
        return np.asarray(w @ w.T + np.diag(np.square(self.own)))

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.asarray(self.matrix[np.ix_(self.outputs(a), self.outputs(b))])

    def variance(self, x: Array) -> Array:
        return self.matrix.diagonal()[self.outputs(x)]

    def outputs(self, x: Array) -> Indices:
        outputs = x[:, 0].astype(np.intp)
        if x.shape[1] != 1 or np.any((outputs != x[:, 0]) | (outputs < 0) | (outputs >= len(self.own))):
            raise InputError(
                f"Coregional needs one column of output numbers, 0 to {len(self.own) - 1}. "
                "Build x with stack, and pick its last column with .on()."
            )
        return outputs


@dataclass(frozen=True)
class PerOutput(Combination):
    """Independent curves: part i serves output i, whose number is the last column of x."""

    def evaluate(self, a: Array, b: Array) -> Array:
        k = np.zeros((len(a), len(b)))
        for part, block, rows, columns in self.blocks(a, b):
            k[block] = part.evaluate(rows, columns)
        return k

    def blocks(self, a: Array, b: Array) -> Iterator[tuple[Kernel, tuple[Indices, ...], Array, Array]]:
        """Each part, its block of the matrix, and its own points among a and b."""
        for i, part in enumerate(self.parts):
            in_a, in_b = a[:, -1] == i, b[:, -1] == i
            yield part, np.ix_(in_a, in_b), a[in_a, :-1], b[in_b, :-1]

    def variance(self, x: Array) -> Array:
        variances = np.array([part.variance(x[:, :-1]) for part in self.parts])
        return np.asarray(variances[x[:, -1].astype(np.intp), np.arange(len(x))])


@dataclass(frozen=True)
class OutputNoise(Kernel):
    """Noise as a kernel, so that each output's level can be tuned. Columns: output, reading's number."""

    noise: tuple[float, ...]

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.asarray(self.variance(a)[:, None] * (a[:, [1]] == b[:, 1]))

    def variance(self, x: Array) -> Array:
        return np.asarray(np.square(self.noise)[x[:, 0].astype(np.intp)])


@rule_for(Coregional)
def _coregional(kernel: Coregional, a: Array, b: Array) -> tuple[Array, ChainRule]:
    def chain_rule(dl_dk: Array) -> Gradient:
        is_a, is_b = (np.eye(len(kernel.own))[kernel.outputs(x)] for x in (a, b))
        dl_db = is_a.T @ dl_dk @ is_b
        by_loading = (dl_db + dl_db.T) @ np.reshape(kernel.loadings, (len(kernel.own), -1))
        return {"loadings": by_loading.ravel(), "own": 2 * dl_db.diagonal() * np.square(kernel.own)}

    return kernel.evaluate(a, b), chain_rule


@rule_for(PerOutput)
def _per_output(kernel: PerOutput, a: Array, b: Array) -> tuple[Array, ChainRule]:
    k, rules = np.zeros((len(a), len(b))), []
    for part, block, rows, columns in kernel.blocks(a, b):
        k[block], rule = with_gradient(part, rows, columns)
        rules.append((block, rule))
    return k, lambda dl_dk: by_position([rule(dl_dk[block]) for block, rule in rules])


@rule_for(OutputNoise)
def _output_noise(kernel: OutputNoise, a: Array, b: Array) -> tuple[Array, ChainRule]:
    k, outputs = kernel.evaluate(a, b), a[:, 0].astype(np.intp)
    return k, lambda dl_dk: {"noise": 2 * np.bincount(outputs, np.sum(dl_dk * k, axis=1), len(kernel.noise))}
