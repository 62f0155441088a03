"""The Gaussian process: a prior over curves, and the posterior that readings leave of it.

Equation numbers are from Rasmussen and Williams, Gaussian Processes for Machine Learning (2006).
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from gpkit.arrays import Array, as_floats, as_inputs, as_readings
from gpkit.errors import InputError
from gpkit.kernels import Kernel
from gpkit.means import Mean, ZeroMean
from gpkit.prediction import Prediction

JITTERS = (0.0, *(10.0**power for power in range(-15, -3)))
MAX_EXACT_POINTS = 20_000  # one matrix of this size takes 3.2 GB
CHUNK_ENTRIES = 2**15  # a block of this size stays in the processor's cache


@dataclass(frozen=True, eq=False)
class GP:
    """reading = curve(x) + noise. `noise_sd` is one value, or one for each reading."""

    kernel: Kernel
    noise_sd: float | Array = 0.0
    mean: Mean = field(default_factory=ZeroMean)

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, Kernel):
            raise TypeError(
                f"kernel is {self.kernel!r}. Pass a kernel object, such as RBF(length_scale=1.0)."
            )
        if not isinstance(self.mean, Mean):
            raise TypeError(
                f"mean is {self.mean!r}. Pass a mean from gpkit.means, such as ConstantMean(20.0)."
            )
        object.__setattr__(self, "noise_sd", as_noise(self.noise_sd))

    def sample(self, x: ArrayLike, count: int = 1, seed: int | None = None) -> Array:
        """Curves drawn from the prior, shape (count, len(x))."""
        x = as_inputs(x)
        check_size(len(x))
        return draw(self.mean.known(x), self.kernel(x), count, seed)

    def condition(self, x: ArrayLike, y: ArrayLike, noise_correlation: Array | None = None) -> "Posterior":
        """Algorithm 2.1. Errors are independent unless their n × n correlation matrix is given."""
        x = as_inputs(x).copy()
        y = as_readings(y, len(x)).copy()
        check_size(len(x))
        noise_sd = (
            self.noise_sd if np.ndim(self.noise_sd) == 0 else as_readings(self.noise_sd, len(x), "noise_sd")
        )
        covariance = np.empty((len(x), len(x)))
        for rows in chunks(len(x), len(x)):
            covariance[rows] = self.kernel.evaluate(x[rows], x)[0]
        if noise_correlation is None:
            covariance.flat[:: len(x) + 1] += np.square(noise_sd)
        else:
            covariance += np.outer(noise_sd, noise_sd) * noise_correlation
        factor, jitter = cholesky(covariance)  # line 2
        whitened = solve_lower(factor, y - self.mean.known(x))  # half of line 3
        return Posterior(self, x, y, factor, jitter, *fit_trend(factor, self.mean.basis(x), whitened))


class LikelihoodTerms(NamedTuple):
    """The three terms that add up to the log marginal likelihood (equation 5.8)."""

    data_fit: float  # -½ yᵀ (K + noise)⁻¹ y
    complexity: float  # -½ log |K + noise|
    constant: float  # -½ n log 2π


class FittedTrend(NamedTuple):
    """The unknown part of the mean (section 2.7), with L⁻¹ basis = Q R. Empty for a known mean."""

    coefficients: Array
    q: Array
    r: Array


@dataclass(frozen=True, eq=False)
class Posterior:
    """A GP that has seen the readings y at x."""

    gp: GP
    x: Array = field(repr=False)
    y: Array = field(repr=False)
    factor: Array = field(repr=False)  # L, with L Lᵀ = K + noise
    jitter: float  # the share by which the diagonal had to be raised to find L; usually 0
    whitened: Array = field(repr=False)  # L⁻¹ (y - mean)
    trend: FittedTrend = field(repr=False)
    messages: tuple[str, ...] = ()  # what `tune` has to say about its result

    def curve(self, x_new: ArrayLike) -> Prediction:
        """The underlying function at x_new."""
        x_new = as_inputs(x_new, "x_new", width=self.x.shape[1])
        mean, variance = np.empty(len(x_new)), np.empty(len(x_new))
        for rows in chunks(len(x_new), len(self.x)):
            x = x_new[rows]
            v, u = self._project(x)
            mean[rows] = self._mean(x, v)
            variance[rows] = self.gp.kernel.variance(x) - squares(v) + squares(u)  # line 6
        return Prediction(mean, np.sqrt(np.maximum(variance, 0)))  # rounding can leave -1e-16

    def reading(self, x_new: ArrayLike, noise_sd: ArrayLike | None = None) -> Prediction:
        """One new noisy observation at each x_new: the curve's variance plus the noise's."""
        if noise_sd is None and np.ndim(self.gp.noise_sd):
            raise InputError("Each reading had its own noise_sd. Pass the noise_sd of the new readings too.")
        curve, noise = self.curve(x_new), as_noise(self.gp.noise_sd if noise_sd is None else noise_sd)
        if np.ndim(noise):
            noise = as_readings(noise, len(curve.mean), "noise_sd")
        return Prediction(curve.mean, np.hypot(curve.scale, noise))

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        """The curve's covariance between the points a and b, or of a with itself (equation 2.24)."""
        a = as_inputs(a, "x_new", width=self.x.shape[1])
        b = a if b is None else as_inputs(b, "x_new", width=self.x.shape[1])
        check_size(min(len(a), len(b)))
        v_a, u_a = self._project(a)
        v_b, u_b = (v_a, u_a) if b is a else self._project(b)
        covariance = self.gp.kernel(a, b) - v_a.T @ v_b + u_a.T @ u_b
        if b is a:
            np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 0))
        return covariance

    def sample(self, x_new: ArrayLike, count: int = 1, seed: int | None = None) -> Array:
        """Curves drawn from the posterior, shape (count, len(x_new))."""
        covariance = self.covariance(x_new)
        return draw(self.curve(x_new).mean, covariance, count, seed)

    @property
    def likelihood_terms(self) -> LikelihoodTerms:
        pivots = np.concatenate([self.factor.diagonal(), np.abs(self.trend.r.diagonal())])
        return LikelihoodTerms(
            data_fit=float(-0.5 * self.whitened @ self.whitened),
            complexity=float(-np.log(pivots).sum()),
            constant=float(-0.5 * (len(self.y) - len(self.trend.r)) * np.log(2 * np.pi)),
        )

    @property
    def log_marginal_likelihood(self) -> float:
        """How well the prior predicted the readings (line 7)."""
        return sum(self.likelihood_terms)

    def leave_one_out(self) -> Prediction:
        """Each reading, predicted from all the others, without refitting (equation 5.12)."""
        root = self.precision_root()
        precision = squares(root)
        return Prediction(self.y - self.whitened @ root / precision, precision**-0.5)

    def precision_root(self) -> Array:
        """The W that turns readings into `whitened`. For a known mean, Wᵀ W = (K + noise)⁻¹."""
        root: Array = lapack.dtrtri(self.factor, lower=True)[0] if len(self.y) else self.factor
        return root - self.trend.q @ (self.trend.q.T @ root)

    def _mean(self, x_new: Array, v: Array) -> Array:
        prior_mean = self.gp.mean.known(x_new) + self.gp.mean.basis(x_new) @ self.trend.coefficients
        return np.asarray(prior_mean + self.whitened @ v)  # line 4

    def _project(self, x_new: Array) -> tuple[Array, Array]:
        """v: what the readings tell of each new point (line 5). u: the trend's doubt (equation 2.41)."""
        v = solve_lower(self.factor, self.gp.kernel.evaluate(x_new, self.x)[0].T)
        return v, solve_lower(self.trend.r.T, self.gp.mean.basis(x_new).T) - self.trend.q.T @ v


def cholesky(matrix: Array) -> tuple[Array, float]:
    """Lower triangular L with L Lᵀ = matrix, and the smallest relative jitter that made this work."""
    for jitter in JITTERS:
        raised = matrix.T.copy(order="F")  # LAPACK's layout
        raised.flat[:: len(matrix) + 1] += jitter * (matrix.diagonal().mean() if jitter else 0)
        factor, failed = lapack.dpotrf(raised, lower=True, overwrite_a=True)
        # A pivot that is only rounding error lets the factorisation finish, with a useless result.
        if not failed and np.all(factor.diagonal() ** 2 > 4e-16 * matrix.diagonal()):
            return factor, jitter
    raise np.linalg.LinAlgError(
        "The covariance matrix is not positive definite. Check the kernel, or add noise."
    )


def solve_lower(factor: Array, right: Array) -> Array:
    """L⁻¹ right, by forward substitution. No inverse is formed."""
    return lapack.dtrtrs(factor, right, lower=True)[0] if right.size else right


def draw(mean: Array, covariance: Array, count: int, seed: int | None) -> Array:
    """mean + L z for independent normal z. Pivoting lets L exist for a singular covariance too."""
    factor, order, rank, _ = lapack.dpstrf(covariance, lower=True)
    root: Array = np.tril(factor)[np.argsort(order), :rank]
    return mean + np.random.default_rng(seed).standard_normal((count, len(mean)))[:, :rank] @ root.T


def chunks(length: int, width: int) -> list[slice]:
    """Row blocks of a length × width matrix, so that working memory does not grow with length."""
    step = max(CHUNK_ENTRIES // max(width, 1), min(width // 8, 256), 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def check_size(n: int) -> None:
    if n > MAX_EXACT_POINTS:
        raise MemoryError(
            f"An exact GP on {n:,} points needs a matrix of {8 * n**2 / 1e9:,.1f} GB; the limit is "
            f"{MAX_EXACT_POINTS:,} points. Use fewer points, or gpkit.fit, which approximates large data."
        )


def as_noise(noise_sd: ArrayLike) -> float | Array:
    values = as_floats(noise_sd, "noise_sd")
    if np.any(values < 0):
        raise InputError(f"noise_sd holds {values.min()}. A standard deviation cannot be negative.")
    return values.copy() if values.ndim else float(values)


def fit_trend(factor: Array, basis: Array, whitened: Array) -> tuple[Array, FittedTrend]:
    """Generalised least squares. Returns what the trend leaves unexplained, and the trend."""
    if basis.shape[1] == 0:
        return whitened, FittedTrend(np.empty(0), basis, np.empty((0, 0)))
    q, r = np.linalg.qr(solve_lower(factor, basis))
    if len(r) < basis.shape[1] or np.any(np.abs(r.diagonal()) <= 1e-13 * np.abs(r).max(axis=0)):
        raise InputError(
            f"These x cannot fix {basis.shape[1]} trend coefficients. Lower the degree, or centre x."
        )
    along = q.T @ whitened
    return whitened - q @ along, FittedTrend(lapack.dtrtrs(r, along)[0], q, r)


def squares(matrix: Array) -> Array:
    """The sum of squares of each column."""
    return np.asarray(np.einsum("ij,ij->j", matrix, matrix))
