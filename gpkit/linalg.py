"""What makes the book's formulas fast and safe: blocks, jitter and direct calls to LAPACK."""

from collections.abc import Callable

import numpy as np
import scipy
from scipy.linalg import lapack

from gpkit.arrays import Array, Seed

JITTERS = (0.0, *(10.0**power for power in range(-15, -3)))  # shares of the mean diagonal, tried in turn
LEAST_PIVOT = 4e-16  # of its diagonal entry. Less is rounding error, and makes the factor useless
LEAST_EXPONENT = -230  # exp of this is 1e-100
MAX_EXACT_POINTS = 20_000  # one matrix of this size takes 3.2 GB
BLOCK_ENTRIES = 2**15  # a block of this size stays in the processor's cache


def exp(values: Array) -> Array:
    """np.exp, stopped at 1e-100: arithmetic on numbers near underflow is many times slower."""
    is_safe = np.size(values) > 2000 and values.min() > LEAST_EXPONENT  # on many, quicker than the maximum
    return np.asarray(np.exp(values if is_safe else np.maximum(values, LEAST_EXPONENT)))


def distances(a: Array, b: Array) -> Array:
    """From each row of a to each row of b."""
    return np.asarray(np.abs(a - b.T) if a.shape[1] == 1 else scipy.spatial.distance.cdist(a, b))


def sine_of_differences(u: Array, v: Array) -> Array:
    """sin(u[i] - v[j]), as sin u cos v - cos u sin v, which takes n + m sines instead of n × m."""
    return np.asarray(np.outer(np.sin(u), np.cos(v)) - np.outer(np.cos(u), np.sin(v)))


def squares(matrix: Array) -> Array:
    """The sum of squares of each column."""
    return np.asarray(np.einsum("ij,ij->j", matrix, matrix))


def cholesky(matrix: Array) -> tuple[Array, float]:
    """Lower triangular L with L Lᵀ = matrix, and the smallest jitter that made this work."""
    return cholesky_of(matrix.copy)


def cholesky_of(build: Callable[[], Array]) -> tuple[Array, float]:
    """The same for the upper triangle that `build` makes anew for each try. L takes over its memory."""
    for jitter in JITTERS:
        matrix = build()
        diagonal = matrix.diagonal().copy()
        if jitter:
            np.fill_diagonal(matrix, diagonal + jitter * diagonal.mean())
        factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        if not failed and (factor.diagonal() ** 2 > LEAST_PIVOT * diagonal).all():
            return factor, jitter
    raise np.linalg.LinAlgError(
        "The covariance matrix is not positive definite. Check the kernel, or add noise."
    )


def solve_lower(factor: Array, right: Array, transposed: bool = False) -> Array:
    """L⁻¹ right, or L⁻ᵀ right, by substitution. No inverse is formed."""
    return lapack.dtrtrs(factor, right, lower=True, trans=transposed)[0] if right.size else right


def solve_upper(factor: Array, right: Array) -> Array:
    return lapack.dtrtrs(factor, right)[0] if right.size else right


def solve(factor: Array, right: Array) -> Array:
    """(L Lᵀ)⁻¹ right, which the book writes Lᵀ \\ (L \\ right)."""
    return solve_lower(factor, solve_lower(factor, right), transposed=True)


def invert_lower(factor: Array) -> Array:
    return lapack.dtrtri(factor, lower=True)[0] if factor.size else factor


def qr(matrix: Array) -> tuple[Array, Array]:
    """As np.linalg.qr, for no more columns than rows, at a fraction of its overhead."""
    packed, reflectors, _, _ = lapack.dgeqrf(matrix)
    index = np.arange(matrix.shape[1])
    return np.ascontiguousarray(lapack.dorgqr(packed, reflectors)[0]), packed[index] * (
        index[:, None] <= index
    )


def log_determinant(*factors: Array) -> float:
    """Of L Lᵀ, summed over these triangular L."""
    return 2 * sum(float(np.log(np.abs(factor.diagonal())).sum()) for factor in factors if factor.size)


def draw(mean: Array, covariance: Array, count: int, seed: Seed) -> Array:
    """mean + L z for independent normal z. Pivoting lets L exist for a singular covariance too."""
    factor, order, rank, _ = lapack.dpstrf(covariance, lower=True)
    root: Array = np.tril(factor)[np.argsort(order), :rank]
    return mean + np.random.default_rng(seed).standard_normal((count, len(mean)))[:, :rank] @ root.T


def blocks(length: int, width: int) -> list[slice]:
    """Row blocks of a length × width matrix, so that working memory does not grow with length."""
    step = max(BLOCK_ENTRIES // max(width, 1), min(width // 8, 256), 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def in_blocks(function: Callable[[Array], Array], x: Array, width: int) -> Array:
    """function(x), which has a row for each row of x, worked out one block of `width` columns at a time."""
    if len(x) * max(width, 1) <= BLOCK_ENTRIES:
        return function(x)
    first, *others = blocks(len(x), width)
    part = function(x[first])
    whole = np.empty((len(x), *part.shape[1:]))
    whole[first] = part
    for rows in others:
        whole[rows] = function(x[rows])
    return whole


def check_size(n: int) -> None:
    if n > MAX_EXACT_POINTS:
        raise MemoryError(
            f"An exact GP on {n:,} points needs a matrix of {8 * n**2 / 1e9:,.1f} GB; the limit is "
            f"{MAX_EXACT_POINTS:,} points. Use fewer points, or gpkit.fit, which approximates large data."
        )
