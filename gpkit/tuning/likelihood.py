"""The log marginal likelihood and its gradient, in the form that an optimiser calls many times.

The value is that of `Posterior.log_marginal_likelihood`. Here one triangle of one matrix is reused
for K, its Cholesky factor, its inverse and dL/dK in turn.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from gpkit.arrays import Array
from gpkit.gp import LikelihoodParts
from gpkit.kernels import Kernel
from gpkit.linalg import blocks, cholesky_of, log_determinant, solve_lower
from gpkit.trend import whitened_qr
from gpkit.tuning.gradients import ChainRule, with_gradient


class Score(NamedTuple):
    value: float
    gradient: dict[str, Array]  # by log parameter; "noise_sd" stretches every reading's noise alike
    scale: float  # the factor on every standard deviation that `value` assumes


def score(
    kernel: Kernel,
    noise_sd: float | Array,
    x: Array,
    y: Array,
    basis: Array,
    *,
    best_scale: bool = False,
    value_only: bool = False,
) -> Score:
    """With `best_scale`, signal and noise are first multiplied by the factor that fits y best.

    That factor has a closed form, so the optimiser has one dimension less to search.
    """
    noise_variance = np.square(noise_sd)
    factor, rules = _factorise(kernel, noise_variance, x, value_only)
    whitened, (q, r) = solve_lower(factor, y), whitened_qr(factor, basis)
    if basis.size:
        whitened -= q @ (q.T @ whitened)
    dof, misfit = len(y) - basis.shape[1], float(whitened @ whitened)
    variance = max(misfit / dof, 1e-300) if best_scale else 1.0
    value = sum(
        LikelihoodParts.of(misfit / variance, log_determinant(factor, r) + dof * np.log(variance), dof)
    )
    if value_only:
        return Score(float(value), {}, float(np.sqrt(variance)))

    # -2 dL/dK = K⁻¹ - α αᵀ (equation 5.9); an unknown trend adds a column beside α for each coefficient.
    columns = np.column_stack([whitened / np.sqrt(variance), q])
    columns = solve_lower(factor, columns, transposed=True)
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    weights = blas.dsyrk(-1.0, columns, beta=1.0, c=inverse, lower=True, overwrite_c=True).T
    gradient = {"noise_sd": -np.sum(weights.diagonal() * noise_variance)}
    weights.flat[:: len(y) + 1] *= 0.5  # every other entry of the triangle stands for two
    for rows, rule in rules:
        for name, part in rule(weights[rows, rows.start :]).items():
            gradient[name] = gradient.get(name, 0.0) - np.asarray(part)
    return Score(float(value), gradient, float(np.sqrt(variance)))


def _factorise(
    kernel: Kernel, noise_variance: float | Array, x: Array, value_only: bool
) -> tuple[Array, list[tuple[slice, ChainRule]]]:
    """The Cholesky factor, and the chain rule of each block of rows in K's upper triangle."""
    matrix = np.empty((len(x), len(x)))
    rules: list[tuple[slice, ChainRule]] = []

    def build() -> Array:
        rules.clear()
        for rows in blocks(len(x), len(x) // 2):
            if value_only:
                matrix[rows, rows.start :] = kernel.evaluate(x[rows], x[rows.start :])
            else:
                matrix[rows, rows.start :], rule = with_gradient(kernel, x[rows], x[rows.start :])
                rules.append((rows, rule))
        matrix.flat[:: len(x) + 1] += noise_variance
        return matrix

    return cholesky_of(build)[0], rules
