"""Whether y was rounded, and the least noise that follows from it."""

from dataclasses import replace

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.candidates.evidence import Hypothesis, score_kernel, total_of
from gpkit.fitting.glance import glance
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.repeats import set_points
from gpkit.fitting.search import Search
from gpkit.fitting.summary import Solver
from gpkit.kernels import RBF, Matern52
from gpkit.predictive.mixture import Mixture

SD_PER_STEP = 12**-0.5  # of a uniform error
ENOUGH_ROWS, ENOUGH_PLACES, ENOUGH_VALUES = 1000, 100, 4000
SHOWS = 0.6  # of rounding's own sd: so much scatter about a stiff curve leaves no doubt
CLEARLY = 4  # log Bayes factor
TINY = 1e-150  # its square is still a number
DOUBLE_PRECISION = 2e-15  # of a value, after a few operations
OVERLOAD, USUAL_GAP = 1e6, 0.6  # a gap so many times this quantile leads to a meter's overload value
FINEST, STEP_TO_ERROR = (
    1e-7,
    1e3,
)  # a step is at least this share of the range, and so many times its own error
MOSTLY_STEADY = 0.45  # the share of neighbours that differ. With more, the bias is under 5%
FLICKER = 0.25  # of y: two values so close are a display's last digit, whatever their step
OFF_LATTICE = 0.1  # steps


def resolution(data: Readings) -> float | None:
    """The step that y is rounded to. Exact values and chosen set points lie on a lattice too, unrounded."""
    if (step := last_digit(data.y)) and data.set_points.max() > 1:
        return step
    step = lattice(data.y)
    if step is None:
        return None
    few = data.take(glance(len(data), ENOUGH_ROWS))
    few = few.take(np.unique(set_points(few.x), return_index=True)[1])
    few = replace(few.take(glance(len(few), ENOUGH_PLACES)), known=False, floor=step * 1e-9)
    few = replace(few, sd=np.ones(len(few)))
    if len(few) < few.x.shape[1] + 3 or np.ptp(few.y) == 0:
        return step
    spans = tuple(np.where(few.spans > 0, few.spans, 1))
    hypothesis, rounding = Hypothesis(Solver(few), polynomial_for(few, 1)), step * SD_PER_STEP
    if all(
        score_kernel("", hypothesis, stiff(spans)).noise_scale > SHOWS * rounding for stiff in (Matern52, RBF)
    ):
        return step
    # Rounding would have left more scatter than is seen, unless this is chance.
    search = Search(plain_only=True)
    return (
        None
        if total_of(search(few).pool) > total_of(search(replace(few, floor=rounding)).pool) + CLEARLY
        else step
    )


def last_digit(y: Array) -> float | None:
    """The step between the only two values, if a display could flicker so. They show no lattice."""
    low, high = y.min(), y.max()
    if low == high or not np.isin(y, (low, high)).all():
        return None
    step = float(f"{high - low:.10g}")
    is_round = f"{step:.6e}".startswith(("1.000000", "2.000000", "5.000000"))
    is_multiple = abs(low / step - round(low / step)) < 1e-6
    return step if step < FLICKER * abs(high) or (is_round and is_multiple) else None


def least_noise(data: Readings, step: float | None, search: Search) -> float:
    """The floor under a learned noise sd. Above zero, so that exact readings have a finite likelihood."""
    floors = [TINY]
    if not data.known and data.y.any():
        floors.append(DOUBLE_PRECISION * float(np.median(np.abs(data.y[data.y != 0]))))
    if step and not (data.known or search.is_least_squares):
        floors.append(step * SD_PER_STEP)
    return max(floors)


def with_rounding_bias(mixture: Mixture, data: Readings, step: float | None) -> Mixture:
    """Where the display stays on one value for many rows, they all have the same rounding error.

    Noise of sd σ steps shrinks that by exp(-2π²σ²), and makes neighbours differ with probability 2σ / √π.
    """
    if not step or data.known or not data.is_one_axis:
        return mixture
    changes = np.mean(np.diff(data.y[data.order]) != 0)
    if changes > MOSTLY_STEADY:
        return mixture
    bias = float(data.floor * np.exp(-(np.pi**3) / 2 * changes**2))
    return mixture.with_members([replace(member, offset_sd=bias) for member in mixture.members])


def lattice(y: Array) -> float | None:
    """The step that all values are multiples of, apart from an offset: Euclid's algorithm on their gaps."""
    levels = np.unique(
        y if len(y) <= ENOUGH_VALUES else y[np.random.default_rng(0).integers(len(y), size=ENOUGH_VALUES)]
    )
    if len(levels) < 3:
        return None
    gaps = np.diff(levels)
    usual = gaps < OVERLOAD * np.quantile(gaps, USUAL_GAP, method="lower")
    error = 8 * np.spacing(np.abs(levels[1:][usual]).max())  # what floating point did to each gap
    gaps = np.sort(gaps[usual & (gaps > max(4 * error, 1e-9 * gaps[usual].sum()))])
    if len(gaps) < 2:
        return None
    step, step_error = float(gaps[0]), error
    while step > max(STEP_TO_ERROR * step_error, FINEST * gaps.sum()):
        multiples = np.round(gaps / step)
        remainders = np.abs(gaps - multiples * step)
        misfits = np.flatnonzero(
            remainders > np.minimum(error + multiples * step_error, OFF_LATTICE * step) + 1e-6 * step
        )
        if len(misfits) == 0:
            return float(f"{gaps.sum() / multiples.sum():.10g}")
        step, step_error = float(remainders[misfits[0]]), error + multiples[misfits[0]] * step_error
    return None
