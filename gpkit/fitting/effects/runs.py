"""Days, cycles or plates that each have an offset, a gain and a shape of their own."""

from collections.abc import Iterator
from itertools import product
from typing import TypeGuard

import numpy as np

from gpkit.arrays import Array, Indices
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.effects.shared import (
    LOG_RATIO_STEP,
    attempt,
    likeliest,
    probes_for,
    search_grid,
    share_at,
    sizes_for,
    without_noise_effects,
)
from gpkit.fitting.glance import glance
from gpkit.fitting.readings import Readings
from gpkit.fitting.summary import independent_part
from gpkit.fitting.sweeps import runs_of
from gpkit.prediction import Finding
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.model import PredictiveModel
from gpkit.predictive.noise import GroupCorrelation, SharedErrors, Source

ODDS = 0.04  # of each size and shape
DECAYS = (0.1, 0.35, 0.7)  # a run's error is a polynomial; each degree is this much smaller than the last
DEGREE = 4
OFFSET_BESIDE_GAIN = 0.2
LEAST_SHARE = 0.1  # of the largest: along such an input the runs agree
PLAIN_TO_SEE, LEAST_DOF = 3.0, 5  # a ratio of variances, and what must be left within the runs to tell it
SLACK = 6  # sizes, over (runs - 1)²: the scatter of very few runs may be large by chance
ALL_BUT_FREE = 1 - 1e-6  # a share
FIRST_SIZES = (4, 1)  # each as a shift, as a gain, and with the middle decay
NUDGE = 1e-3  # of the span, to find the curve's slope
BENT = {False: 0.4, True: 0.05}  # how far that must stray from a line: less, if the runs plainly differ


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    data = pool[0].hypothesis.data
    if (labels := runs_of(data)) is None or any(map(_is_kind, pool[0].hypothesis.sources)):
        return
    terms = _legendre(data)
    shares = _shares(terms, labels, pool)
    loadings = [_gain(data, shares), *(_loadings(terms, shares, decay) for decay in DECAYS)]
    simple, any_shape = stationary(without_noise_effects(pool)), loadings[-1]
    best = best_of(simple)
    if (ratio := _seen_ratio(best, labels, any_shape)) > PLAIN_TO_SEE:
        # A curve that took the runs for noise is too stiff, and what it misses would pass for noise too.
        errors = GroupCorrelation(min(ratio / (1 + ratio), ALL_BUT_FREE), labels, loadings[2])
        hypothesis = best.hypothesis.but(shared=SharedErrors((errors,)))
        best = attempt(hypothesis, probes_for(simple, hypothesis))
    shift = _shift(data, best, BENT[ratio > PLAIN_TO_SEE]) if data.is_one_axis else []
    loadings, sizes, offset = loadings + shift, sizes_for(len(data) / (labels.max() + 1)), 0.0
    # The likelihood would choose too small a size: it averages over a shape's terms, even those at zero.
    if ratio > PLAIN_TO_SEE or shift:
        slopes = [each[:, 1:] ** [1, 2] for each in shift]  # the square takes up a slope that is a little off
        ratio = _seen_ratio(best, labels, np.hstack([any_shape, *slopes]))
    if ratio > PLAIN_TO_SEE:
        least, offset = divmod(min(np.log(ratio) / LOG_RATIO_STEP - SLACK / labels.max() ** 2, sizes[-1]), 1)
        sizes = range(int(least), sizes.stop)
    yield from search_grid(
        pool,
        lambda size, shape: GroupCorrelation(share_at(size + offset), labels, loadings[shape]),
        lambda _: ODDS,
        (sizes, range(len(loadings))),
        [(sizes[0] // 2, 2), *product(FIRST_SIZES, (4, 0, 2))],
    )


def findings(pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
    if (found := likeliest(pool, _is_kind)) and _is_kind(errors := found[1]):
        best, x = found[0], model.x[model.used][glance(len(errors.labels))]
        own = best.noise_scale * np.sqrt((1 - errors.share) * np.mean(best.hypothesis.sd**2))
        within = min(own * np.sqrt(np.mean(model.y_per_unit(x) ** 2)), model.noise_sd)
        yield Finding(
            "run-to-run",
            f"The {errors.labels.max() + 1} runs differ. The standard deviation is {within:.2g} within a run "
            f"(repeatability) and {model.noise_sd:.2g} across runs (reproducibility). "
            "The band for a reading is for a new run.",
            value=float(model.noise_sd / within),
        )


def _is_kind(source: Source) -> TypeGuard[GroupCorrelation]:
    return isinstance(source, GroupCorrelation) and source.errors_each > 1


def _seen_ratio(fit: Candidate, labels: Indices, columns: Array) -> float:
    """Of the variance between runs to that within them. Zero, if other errors or too few rows blur it."""
    data, runs = fit.hypothesis.data, labels.max() + 1
    groups = [GroupCorrelation(ALL_BUT_FREE / 2, labels, columns)]
    dof = len(labels) - runs * columns.shape[1]
    if data.has_repeats:  # what the curve misses is common to the runs
        groups.append(GroupCorrelation(ALL_BUT_FREE / 2, data.set_points))
        dof -= max(data.set_points.max() + 1 - columns.shape[1], 0)
    if dof < LEAST_DOF or not all(map(_is_kind, fit.hypothesis.sources)):
        return 0.0
    errors = fit.residuals[0]
    left = independent_part(errors, SharedErrors(tuple(groups)))
    return float((np.mean(errors**2) * dof / (left @ left + 1e-300) - 1) * runs / (runs - 1))


def _loadings(terms: Array, shares: Array, decay: float) -> Array:
    """An offset and the polynomials."""
    terms = terms * np.sqrt(shares[:, None]) * decay ** np.arange(1, DEGREE + 1)
    return _normalised(np.hstack([np.ones((len(terms), 1)), *terms.swapaxes(0, 1)[shares > 0]]))


def _gain(data: Readings, shares: Array) -> Array:
    """A run that differs mostly in its gain agrees with the others where x is zero."""
    x = data.x[:, (data.spans > 0) & data.is_number][:, np.argsort(-shares)[:1]]
    return _normalised(
        np.column_stack([np.full(len(x), OFFSET_BESIDE_GAIN), x / np.sqrt(np.mean(x**2, axis=0))])
    )


def _shift(data: Readings, fit: Candidate, least_bend: float) -> list[Array]:
    """A run that is moved along x differs most where the curve is steepest. On a parabola that is a gain."""
    curve = Mixture([fit.component]).curve
    rises = curve(data.x + NUDGE * data.spans).mean - curve(data.x).mean
    size = np.sqrt(np.mean(rises**2))
    line = np.polynomial.Polynomial.fit(data.x[:, 0], rises, 1)
    if np.std(rises - line(data.x[:, 0])) <= least_bend * size:
        return []
    return [_normalised(np.column_stack([np.full(len(data), OFFSET_BESIDE_GAIN), rises / size]))]


def _normalised(loadings: Array) -> Array:
    """So that the mean variance is 1."""
    return np.asarray(loadings / np.sqrt(np.mean(np.sum(loadings**2, axis=1))))


def _legendre(data: Readings) -> Array:
    """Orthonormal polynomials in each input that varies, shape (rows, inputs, DEGREE)."""
    x = data.x[:, (data.spans > 0) & data.is_number]
    terms = np.polynomial.legendre.legvander(2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1, DEGREE)
    return np.asarray(terms[..., 1:] * np.sqrt(2 * np.arange(1, DEGREE + 1) + 1))


def _shares(terms: Array, labels: Indices, pool: list[Candidate]) -> Array:
    """How far the runs differ along each input. The inputs that they agree on must not dilute the others."""
    if terms.shape[1] <= 1:
        return np.ones(terms.shape[1])
    errors = best_of(stationary(without_noise_effects(pool))).residuals[0]
    centred = (terms - terms.mean(axis=0)) / (terms.std(axis=0) + 1e-12)
    sums = [[np.bincount(labels, errors * column) for column in each.T] for each in centred.swapaxes(0, 1)]
    power = np.sum(np.square(sums), axis=(1, 2)) + np.finfo(float).tiny
    shares = power / power.sum()
    return np.where(shares > LEAST_SHARE * shares.max(), shares, 0.0)
