"""Kernels over outputs. Which output a reading belongs to is just one more input: 0, 1, 2, ..."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, as_inputs
from gpkit.errors import InputError
from gpkit.kernels import ChainRule, Combination, Kernel, by_position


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

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        is_a, is_b = (np.eye(len(self.own))[self._outputs(x)] for x in (a, b))

        def chain_rule(dl_dk: Array) -> dict[str, ArrayLike]:
            dl_db = is_a.T @ dl_dk @ is_b
            by_loading = (dl_db + dl_db.T) @ np.reshape(self.loadings, (len(self.own), -1))
            return {"loadings": by_loading.ravel(), "own": 2 * dl_db.diagonal() * np.square(self.own)}

        return is_a @ self.matrix @ is_b.T, chain_rule

    def variance(self, x: Array) -> Array:
        return self.matrix.diagonal()[self._outputs(x)]

    def _outputs(self, x: Array) -> Indices:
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

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        k, blocks = np.zeros((len(a), len(b))), []
        for i, part in enumerate(self.parts):
            in_a, in_b = a[:, -1] == i, b[:, -1] == i
            block = np.ix_(in_a, in_b)
            k[block], rule = part.evaluate(a[in_a, :-1], b[in_b, :-1])
            blocks.append((block, rule))
        return k, lambda dl_dk: by_position([rule(dl_dk[block]) for block, rule in blocks])

    def variance(self, x: Array) -> Array:
        variances = np.array([part.variance(x[:, :-1]) for part in self.parts])
        return np.asarray(variances[x[:, -1].astype(np.intp), np.arange(len(x))])


@dataclass(frozen=True)
class OutputNoise(Kernel):
    """Noise as a kernel, so that each output's level can be tuned. Columns: output, reading's number."""

    noise: tuple[float, ...]

    def evaluate(self, a: Array, b: Array) -> tuple[Array, ChainRule]:
        outputs = a[:, 0].astype(np.intp)
        k = self.variance(a)[:, None] * (a[:, [1]] == b[:, 1])
        return k, lambda dl_dk: {
            "noise": 2 * np.bincount(outputs, np.sum(dl_dk * k, axis=1), len(self.noise))
        }

    def variance(self, x: Array) -> Array:
        return np.asarray(np.square(self.noise)[x[:, 0].astype(np.intp)])
