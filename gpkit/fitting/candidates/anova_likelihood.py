"""Likelihood × prior of an ANOVA kernel, with what a Newton step needs.

The curvature is the average information (Gilmour, Thompson and Cullis, 1995), as cheap as the slope.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, score_kernel
from gpkit.kernels import Stationary
from gpkit.linalg import BLOCK_ENTRIES, blocks, cholesky, invert_lower, log_determinant, solve_lower
from gpkit.predictive.kernels import Anova
from gpkit.trend import whitened_qr
from gpkit.tuning.gradients import decay

LARGEST_LOG_SIGNAL, LARGEST_LOG_WEIGHT = 28.0, 6.0  # beyond these, rounding error and overflow


class Conditioned(NamedTuple):
    k: Array  # its upper triangle
    factor: Array
    q: Array  # of the trend
    whitened: Array
    log_likelihood: float
    variance: float  # s²


@dataclass(frozen=True, eq=False)
class Point:
    """`vector` holds logs: the signal's variance over the noise's, the weights, and the lengths in spans."""

    hypothesis: Hypothesis
    family: type[Stationary]
    spans: Array  # 0 for an input that is left out, and has no parameters
    vector: Array

    def moved(self, step: Array | float) -> Self:
        most = np.repeat([LARGEST_LOG_SIGNAL, LARGEST_LOG_WEIGHT, np.inf], [1, self.width, self.width])
        return replace(self, vector=np.minimum(self.vector + step, most))

    @property
    def width(self) -> int:
        return len(self.vector) // 2

    @property
    def weights_and_lengths(self) -> Array:
        return np.exp(self.vector[1:]).reshape(2, -1)

    @cached_property
    def part(self) -> Stationary:
        lengths = np.ones(len(self.spans))
        lengths[self.spans > 0] = self.weights_and_lengths[1] * self.spans[self.spans > 0]
        return self.family(tuple(lengths), float(np.sqrt(np.exp(self.vector[0]) / self.hypothesis.precision)))

    @cached_property
    def kernel(self) -> Anova:
        weights = np.zeros(len(self.spans))
        weights[self.spans > 0] = self.weights_and_lengths[0]
        return Anova((self.part,), tuple(weights.tolist()))

    def candidate(self) -> Candidate:
        return score_kernel(self.family.__name__, self.hypothesis, self.kernel, self.prior[0])

    @cached_property
    def prior(self) -> tuple[float, Array, Array]:
        """Of the weights and the lengths: the log density, its slope, and the precision."""
        centre, precision, log_height = _normal_prior(self.width)
        slope = precision @ (centre - self.vector[1:])
        return float(log_height + slope @ (self.vector[1:] - centre) / 2), slope, precision

    @cached_property
    def conditioned(self) -> Conditioned:
        hypothesis, seen = self.hypothesis, self.hypothesis.observations
        k = np.zeros((len(seen), len(seen)))
        for rows in blocks(len(k), len(k)):
            k[rows, rows.start :] = self.kernel.evaluate(seen.x[rows], seen.x[rows.start :])
        factor, _ = cholesky(k + seen.covariance)
        q, r = whitened_qr(factor, hypothesis.basis)
        whitened = solve_lower(factor, seen.y - hypothesis.trend.level)
        whitened -= q @ (q.T @ whitened)
        value, variance = hypothesis.log_likelihood(np.array(whitened @ whitened), log_determinant(factor, r))
        return Conditioned(k, factor, q, whitened, float(value), float(variance))

    @cached_property
    def value(self) -> float:
        """Log likelihood × prior, up to a constant."""
        of_signal = float(priors.log_ratio_prior(-self.vector[0])[0])
        return self.conditioned.log_likelihood + self.prior[0] + of_signal

    @property
    def errors(self) -> Array:
        """The residuals, in units of each point's noise."""
        alpha = solve_lower(self.conditioned.factor, self.conditioned.whitened, transposed=True)
        return alpha * self.hypothesis.observations.sd

    def slope_and_information(self) -> tuple[Array, Array]:
        """For each parameter's dK: (αᵀ dK α - trace(P dK)) / 2, and for each pair: αᵀ dK P dK' α / 2."""
        k, factor, q, whitened, _, variance = self.conditioned
        root = invert_lower(factor)
        root -= q @ (q.T @ root)
        precision, alpha = root.T @ root, root.T @ whitened / np.sqrt(variance)
        traces, moves = np.zeros(len(self.vector)), np.zeros((len(self.vector), len(k)))
        for rows, changes in self._changes(k):
            changes[:, :, : changes.shape[1]] /= 2  # the rest of the triangle counts twice
            traces += 2 * changes.reshape(len(changes), -1) @ precision[rows, rows.start :].ravel()
            moves[:, rows] += changes @ alpha[rows.start :]
            moves[:, rows.start :] += alpha[rows] @ changes
        fits, whitened_moves, data = moves @ alpha, moves @ root.T, self.hypothesis.data
        information = whitened_moves @ whitened_moves.T / 2
        if not data.known and variance > data.floor**2:  # the scale s takes up part of any change
            information -= np.outer(fits, fits) / (2 * self.hypothesis.dof)
        information[1:, 1:] += self.prior[2]
        information[0, 0] += priors.LOG_RATIO_SCALE**-2
        of_prior = np.append(-priors.log_ratio_prior(-self.vector[0])[1], self.prior[1])
        return (fits - traces) / 2 + of_prior, information

    def _changes(self, k: Array) -> Iterator[tuple[slice, Array]]:
        """dK by each parameter, less constants, which the trend takes up. In blocks of the upper triangle."""
        (weights, lengths), is_in = self.weights_and_lengths, self.spans > 0
        x = (self.hypothesis.observations.x[:, is_in] / self.spans[is_in] / lengths).T
        top, step = np.expm1(np.log1p(weights).sum()), BLOCK_ENTRIES // x.size + 1
        for rows in (slice(start, start + step) for start in range(0, len(k), step)):
            r, block = np.abs(x[:, rows, None] - x[:, None, rows.start :]), k[rows, rows.start :].copy()
            square = block[:, : len(block)]
            square[:] = np.where(np.tri(len(block), dtype=bool), square.T, square)
            own = weights[:, None, None] * self.part.correlation(r)
            by_log = own / (1 + own) * (block + self.part.amplitude**2 / top)
            by_weight = by_log - (weights / (1 + weights) * (1 + 1 / top))[:, None, None] * block
            yield rows, np.concatenate([block[None], by_weight, by_log * r * r * decay(self.part, r)])


@cache
def _normal_prior(width: int) -> tuple[Array, Array, float]:
    """The centre, the precision and the log height. The weights share a factor, and so do the lengths."""
    centre = np.repeat(np.log([priors.TOTAL_WEIGHT / width, priors.TYPICAL_LENGTH]), width)
    own = np.repeat([priors.LOG_WEIGHT_SD, priors.LOG_LENGTH_SD], width) ** 2
    common = np.diag([priors.LOG_WEIGHT_SD, priors.COMMON_LOG_LENGTH_SD]) ** 2
    covariance = np.diag(own) + np.kron(common, np.ones((width, width)))
    return centre, np.linalg.inv(covariance), float(-np.linalg.slogdet(2 * np.pi * covariance)[1] / 2)
