"""Candidate kernels for several inputs: climb to the peak of the evidence."""

from dataclasses import replace
from math import comb, log
from typing import NamedTuple

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.candidates.anova_likelihood import Point
from gpkit.fitting.candidates.evidence import ROUNDING, Candidate, Hypothesis, score_kernel
from gpkit.kernels import RBF, Kernel, Matern32, Matern52, Stationary
from gpkit.predictive.kernels import Anova
from gpkit.tuning.laplace import log_volume

MOST_STEPS, LONGEST_STEP, HALVINGS = 40, 2.0, 4
CLOSE_ENOUGH, PER_POINT = 0.1, 5e-4  # in log evidence: what the next step promises
FIRST_LENGTH, FIRST_LOG_SIGNAL = 0.3, 4.0  # a short start finds fine detail that a long one calls noise
MANY_INPUTS, RANKING_STEPS = (
    10,
    6,
)  # among more inputs, some fit the noise by chance, so only the clear ones stay
PER_INPUT = 2.0  # in log evidence: what the weight and the length of one more input gain by chance
PER_CHOICE = 1.1  # parameters that picking the best of e sets of inputs is worth, measured with 100 inputs
LIKE_LENGTH = {RBF: 0.6, Matern32: 1.5}  # gives curves much like those of Matérn 5/2 with a length of 1
COMMON_LENGTHS, COMMON_ODDS = (0.4, 1.2, 4, 12, 40), 0.02  # in diagonals of the box of x, and for each
PATTERN, SHORT, STIFF = 3.5, 4, 0.1  # standard errors, gaps between rows, and a share of the span
COUNTS_TRIED = 14  # of inputs, in equal ratios


def explore_inputs(hypothesis: Hypothesis, start: Kernel | None = None) -> Candidate:
    """The peak for Matérn 5/2, which stands for every family of kernels until it is refined."""
    peak = _climb(_near(start, hypothesis) if isinstance(start, Anova) else _first_point(hypothesis))
    if finer := _with_detail(peak.point):
        peak = max(peak, _climb(finer), key=lambda each: each.point.value)
    top, point = peak.candidate(), replace(peak.point)  # a copy, without its matrices

    def families(_: int) -> list[Candidate]:
        return [
            (top if family is Matern52 else _climb(_in_family(point, family)).candidate()).weighted(
                log(chance) - top.log_evidence
            )
            for family, chance in priors.KERNELS_FOR_SEVERAL_INPUTS.items()
        ]

    return replace(top, refine=families)


def alike_inputs(hypothesis: Hypothesis) -> list[Candidate]:
    """Where many inputs all matter, none stands out, and one length in spans must serve for all."""
    spans = hypothesis.data.spans
    if (width := np.count_nonzero(spans)) <= MANY_INPUTS:
        return []
    lengths = np.outer(COMMON_LENGTHS, np.where(spans > 0, spans, 1) * np.sqrt(width))
    return [score_kernel("Matern52", hypothesis, Matern52(tuple(each)), log(COMMON_ODDS)) for each in lengths]


class _Peak(NamedTuple):
    point: Point
    root: Array  # of the covariance of the weights and the lengths. `score_kernel` sums over the signal

    def candidate(self) -> Candidate:
        """With Laplace's estimate of the evidence for its whole family."""
        return replace(self.point.candidate(), tuned=self.tuned).weighted(log_volume(self.root))

    @property
    def tuned(self) -> float:
        """The effective number of parameters (MacKay, 1992), and what the choice of inputs adds to it."""
        choices = comb(int(np.count_nonzero(self.point.hypothesis.data.spans)), self.point.width)
        left_to_prior = np.sum(self.root @ self.root * self.point.prior[2])
        return float(len(self.root) - left_to_prior + PER_CHOICE * log(choices))


def _climb(here: Point, most_steps: int = MOST_STEPS) -> _Peak:
    """Newton's method, with a step halved until it leads up."""
    enough = max(CLOSE_ENOUGH, PER_POINT * len(here.hypothesis.observations))
    for _ in range(most_steps):
        slope, information = here.slope_and_information()
        step = np.linalg.solve(information, slope)
        if step @ slope / 2 < enough:
            break
        step /= max(np.abs(step).max() / LONGEST_STEP, 1)
        tries = (here.moved(step / 2**halved) for halved in range(HALVINGS))
        before, here = here, next((there for there in tries if there.value > here.value), here)
        if here.value - before.value < enough / 2:
            break
    variances, axes = np.linalg.eigh(np.linalg.inv(information)[1:, 1:])
    return _Peak(here, axes * np.sqrt(np.maximum(variances, ROUNDING)) @ axes.T)


def _with_detail(point: Point) -> Point | None:
    """A start with a short length, for an input along which the residuals run in a pattern."""
    hypothesis, x = point.hypothesis, point.hypothesis.observations.x
    if hypothesis.shared or not 0 < point.width <= MANY_INPUTS:
        return None
    columns, errors = x.T[point.spans > 0], point.errors
    alike = [
        lag_one_correlation(errors[np.lexsort((*x.T, column))]) * (2 * len(np.unique(column)) > len(x))
        for column in columns
    ]
    if max(alike) < PATTERN / np.sqrt(len(x)):
        return None
    vector, i = point.vector.copy(), 1 + int(np.argmax(alike))
    vector[[0, i, i + point.width]] = (
        max(vector[0], FIRST_LOG_SIGNAL),
        vector[1 : 1 + point.width].max(),
        log(SHORT / len(x)),
    )
    return replace(point, vector=vector)


def stiffened(kernel: Anova, hypothesis: Hypothesis) -> Anova:
    """Without the short lengths, which shared errors may have caused."""
    lengths = np.maximum(kernel.parameters()["0.length_scale"], STIFF * hypothesis.data.spans)
    return kernel.with_parameters({"0.length_scale": lengths})


def _in_family(point: Point, family: type[Stationary]) -> Point:
    step = np.repeat([0, 0, log(LIKE_LENGTH[family])], [1, point.width, point.width])
    return replace(point, family=family).moved(step)


def _near(kernel: Anova, hypothesis: Hypothesis) -> Point:
    values, spans = kernel.parameters(), hypothesis.data.spans * np.sign(kernel.weights)
    if not spans.any():
        return _first_point(hypothesis)
    weights, lengths = np.array([kernel.weights, values["0.length_scale"]])[:, spans > 0]
    signal = np.square(values["0.amplitude"]) * hypothesis.precision
    return Point(hypothesis, Matern52, spans, np.log([signal, *weights, *lengths / spans[spans > 0]])).moved(
        0
    )


def _first_point(hypothesis: Hypothesis) -> Point:
    spans = hypothesis.data.spans
    width = int(np.count_nonzero(spans))
    shape = np.repeat(np.log([priors.TOTAL_WEIGHT / width, FIRST_LENGTH]), width)
    point = Point(hypothesis, Matern52, spans, np.append(FIRST_LOG_SIGNAL, shape))
    return point if width <= MANY_INPUTS else _with_clear_inputs(_climb(point, RANKING_STEPS).point)


def _with_clear_inputs(every: Point) -> Point:
    """The inputs that move the curve most: as many as the evidence asks for, if any number is as likely."""
    weights, lengths = every.weights_and_lengths
    moves = weights * (
        1 - every.part.correlation(1 / (3 * lengths))
    )  # two points are a third of a span apart
    ranks = np.zeros(len(every.spans))
    ranks[every.spans > 0] = np.argsort(np.argsort(-moves))

    def first(count: int) -> Anova:
        return replace(every.kernel, weights=tuple(np.where(ranks < count, every.kernel.weights, 0).tolist()))

    def log_evidence(count: int) -> float:
        log_prior = -log(comb(every.width, count)) - PER_INPUT * count
        return score_kernel("", every.hypothesis, first(count), log_prior).log_evidence

    counts = np.unique(np.geomspace(1, every.width, COUNTS_TRIED).round().astype(int)).tolist()
    return _near(first(max(counts, key=log_evidence)), every.hypothesis)
