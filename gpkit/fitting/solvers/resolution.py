"""How narrow the bins of a long log must be, so that they hide errors but none of the curve."""

from dataclasses import replace

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.fitting.autocorrelation import SLIGHT, lag_one_correlation, variance_inflation
from gpkit.fitting.candidates.evidence import Hypothesis, best_of, score_kernel, total_of
from gpkit.fitting.candidates.grid import explore_grid
from gpkit.fitting.glance import glance
from gpkit.fitting.noise_shape import fit_noise
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.solvers.bins import NODES, Bins
from gpkit.fitting.summary import Solver
from gpkit.kernels import Matern12
from gpkit.predictive.noise import Noise

FIRST_BINS = 24
MOST_NODES = 450  # the largest summary that is quick to fit
SMALL_BIN = 16  # rows: too few to hide much of the curve
STRETCH, JAGGED = 250, 3.0  # rows, and the log evidence by which a jagged curve may trail
SPIKE = 4.5  # median second differences, or about 7 noise sds
JAGGED_LENGTHS = (0.02, 0.1, 0.5)  # of a stretch
POOLS, MOST_LOOKS = 300, 50  # along x, to learn the noise from; and independent errors that each counts for
MEDIAN_OF, ROWS_PER_BLOCK, MOST_BLOCKS = (
    7,
    100,
    200,
)  # neighbours; and blocks that each have their own typical bend
# A bin is too stiff if its residuals correlate beyond chance, and so many times more than is typical.
BY_CHANCE, MOST_BY_CHANCE, ABOVE_TYPICAL, MOST_TYPICAL = 4, 0.4, 1.5, 0.5
TOO_FEW_TO_SPLIT, FEW_ENOUGH_FOR_ROWS = 8, 48  # in a bin
QUIET, LEAST_DOF = (
    3.5,
    30,
)  # a halving found only noise: standard errors of its power, and dof to know the noise by
CHEAP, LEAST_SAVING = 100, 8  # nodes that can be doubled at no cost; and rows for each node beyond MOST_NODES
GENTLE_FALL, LEAST_HALVINGS = (0.8, 4.5), 3  # of the power of shared errors, from one halving to the next
LEVELS_OFF = 0.3  # the last such fall, over the steepest
JUMP, MOST_STEPS = 10, 8  # median moves; and jumps that one fit can hold
NEAR, WINDOWS = (6, 18), 100  # steps are looked for in windows of so many rows, and in so many windows in all
FALSE_STEP, SD_PER_MEDIAN = 0.05, 1.48  # roughly the chance that noise passes for one; for a normal error
BENT = 0.25  # of the contrast: the two sides of a peak differ more in slope, and those of a step less
TOWERS, BESIDE = 40, (0.7, 1.4)  # times the median power, between these multiples of its frequency


def resolving_bins(data: Readings) -> Bins:
    """They are found on a tidied copy: what one row or one set point shows alone is not the curve."""
    rows = data.order
    if data.has_repeats and data.set_points.max() >= FIRST_BINS * NODES:
        rows = np.unique(data.set_points, return_index=True)[1]
    first = Bins.covering(despiked(data.take(rows)), FIRST_BINS)
    bins = _around_features(first)
    if not data.known:
        shape = noise_within(bins.split_at(np.arange(SMALL_BIN, len(rows), SMALL_BIN))).shape
        bins = Bins(replace(bins.data, sd=shape(bins.data.x)), bins.starts)
    if len(borders := _around_steps(bins.data)):
        bins = bins.split_at(borders)
    coarsest, powers, resolved = _refine(bins)
    finest, residuals = resolved or _single(bins.data), first.residuals
    # Errors follow the order of the rows; a rough curve follows x.
    if lag_one_correlation(residuals[np.argsort(rows)]) < lag_one_correlation(residuals) / 2 - 0.01:
        return finest
    is_errors = _looks_like_errors(powers, resolved is None) or (
        finest.size > MOST_NODES and is_jagged(first.data, first.residuals)
    )
    if is_errors and not (_has_cycle(bins) or has_jumps(bins.data)):
        return coarsest[-1] if coarsest[-1].size <= MOST_NODES else first.halved()
    return finest


def is_jagged(data: Readings, residuals: Array) -> bool:
    """Whether drift explains the liveliest stretch of residuals about as well as any smooth curve."""
    power = np.cumsum(residuals**2)
    start = int(np.argmax(power[STRETCH:] - power[:-STRETCH]))
    rows = slice(start, start + STRETCH)
    stretch = replace(data.take(rows), known=False)
    hypothesis, span = Hypothesis(Solver(stretch), polynomial_for(stretch, 1)), float(np.ptp(stretch.x))
    jagged = best_of([score_kernel("", hypothesis, Matern12(share * span)) for share in JAGGED_LENGTHS])
    return jagged.log_evidence > total_of(explore_grid(hypothesis)) - JAGGED


def noise_within(bins: Bins) -> Noise:
    """Level and shape of the scatter about the bins' cubics, pooled along x."""
    x, residuals = bins.data.x[:, 0], bins.residuals * bins.data.sd
    starts: Indices = np.unique(np.linspace(0, len(x), POOLS, endpoint=False).astype(np.intp))
    counts = np.diff(starts, append=len(x))
    places, variances = (np.add.reduceat(values, starts) / counts for values in (x, residuals**2))
    variances *= len(x) / max(len(x) - bins.size, 1)
    independent = np.minimum(counts / variance_inflation(residuals, len(x) // MOST_LOOKS), MOST_LOOKS)
    return fit_noise(places[:, None], np.maximum(variances, bins.data.floor**2), independent)


def despiked(data: Readings) -> Readings:
    """Rows far from the median of their neighbours take that median's value."""
    bends: Array = np.abs(np.diff(data.y, 2))
    blocks = np.array_split(bends, np.clip(len(data) // ROWS_PER_BLOCK, 1, MOST_BLOCKS))
    typical = np.repeat([np.median(block) for block in blocks], [len(block) for block in blocks])
    limit = SPIKE * np.maximum(np.pad(typical, 1, "edge"), 2 * data.floor)
    median = scipy.ndimage.median_filter(data.y, MEDIAN_OF, mode="mirror")
    return replace(data, y=np.where(np.abs(data.y - median) > limit, median, data.y))


def _around_steps(data: Readings) -> Indices:
    """Borders that leave the rows beside each likely step as they are. A cubic would hide a small one."""
    sums, found = np.cumsum(np.append(0, data.y - data.y.mean())), []
    limit = np.sqrt(2 * np.log(len(data) / FALSE_STEP)) * SD_PER_MEDIAN
    for width in {*NEAR, max(len(data) // WINDOWS, *NEAR)}:
        # Sums over four windows in a row, combined so that a parabola gives zero.
        each, count = sums[width:] - sums[:-width], len(sums) - 4 * width
        a, b, c, d = (each[i * width :][:count] for i in range(4))
        contrasts = np.abs(a - d + 3 * (c - b))
        sizes = contrasts / data.sd[2 * width :][:count]
        usual = np.median(sizes[glance(count)])
        sizes[np.abs(a - b - c + d) > BENT * contrasts] = 0
        for _ in range(MOST_STEPS):
            if sizes[at := int(np.argmax(sizes))] <= limit * usual:
                break
            found.append(at + 2 * width + NODES * np.arange(-2, 3))
            sizes[max(at - 2 * width, 0) : at + 2 * width] = 0
    return np.array(found, dtype=np.intp).ravel()


def _around_features(bins: Bins) -> Bins:
    """Split the few bins that hold a step or a narrow peak, down to single rows if need be."""
    typical = max(float(np.median(bins.autocorrelation())), 0.0)
    while bins.size < MOST_NODES and typical < MOST_TYPICAL:
        by_chance = np.minimum(BY_CHANCE / np.sqrt(bins.counts), MOST_BY_CHANCE)
        stiff = (bins.autocorrelation() > ABOVE_TYPICAL * typical + by_chance) & (
            bins.counts > TOO_FEW_TO_SPLIT
        )
        rows = [(bins.starts + bins.counts // 2)[stiff]]
        for i in np.flatnonzero(stiff & (bins.counts <= FEW_ENOUGH_FOR_ROWS)):
            rows.append(bins.starts[i] + np.arange(0, bins.counts[i], NODES))
        finer = bins.split_at(np.concatenate(rows)) if stiff.any() else bins
        if finer.size == bins.size:
            break
        bins = finer
    return bins


def _refine(bins: Bins) -> tuple[list[Bins], list[tuple[float, int]], Bins | None]:
    """Halve the bins until they hide nothing but noise.

    Returns the coarsest bins, the (variance per coefficient, coefficients) that each halving found,
    and the bins that resolve the data, if there are any.
    """
    data, coarsest, powers = bins.data, [bins], []
    while (finer := bins.halved()).size > bins.size and len(data) - bins.size > len(data) / 4:
        gained = finer.size - bins.size
        powers.append((max(bins.misfit - finer.misfit, 0) / gained + data.floor**2 / 100, gained))
        of_noise = max(finer.variance, data.floor**2) * (SLIGHT + QUIET * np.sqrt(3 / gained))
        is_quiet = len(data) - finer.size > LEAST_DOF and powers[-1][0] < of_noise
        if is_quiet and variance_inflation(finer.residuals, len(data) // finer.size) == 1:
            # The first bins that pass may still smooth a little, so take the next where that is cheap.
            best = bins if len(powers) == 1 or CHEAP < bins.size <= MOST_NODES else finer
            return (
                coarsest,
                powers,
                best if best.size <= max(MOST_NODES, len(data) / LEAST_SAVING) else _single(data),
            )
        bins = finer
        if len(coarsest) == 1 and bins.size <= MOST_NODES / 1.5:
            coarsest.append(bins)
    return coarsest, powers, None


def _single(data: Readings) -> Bins:
    """A bin for each x."""
    return Bins(data, np.flatnonzero(np.diff(data.x[:, 0], prepend=-np.inf)))


def _looks_like_errors(powers: list[tuple[float, int]], is_unresolved: bool) -> bool:
    """Shared errors lose power gently from coarse to fine. Cycles give a peak, and smooth detail a drop.

    A logger's own smoothing gives a drop too, but leaves neither noise nor drift beneath it.
    """
    if len(powers) < LEAST_HALVINGS:
        return False
    power, gained = np.transpose(powers)
    falls, slack = power[:-1] / power[1:], np.exp(3 * np.sqrt(3 / gained[:-1]))
    is_gentle, goes_on = np.all(falls < GENTLE_FALL[1] * slack), falls[-1] > LEVELS_OFF * falls.max()
    return bool(np.all(falls > GENTLE_FALL[0] / slack) and (is_gentle or (is_unresolved and goes_on)))


def has_jumps(data: Readings) -> bool:
    """Whether a few large moves make most of the change from row to row. Errors move a little at each."""
    moves = np.abs(np.diff(data.y))
    is_jump = moves > JUMP * max(np.median(moves), 2 * data.floor)
    return bool(is_jump.sum() > MOST_STEPS and np.sum(moves[is_jump] ** 2) > np.sum(moves**2) / 2)


def _has_cycle(bins: Bins) -> bool:
    """Whether one frequency of the residuals towers over those beside it. Errors have no such line."""
    x = bins.data.x[:, 0]
    power = np.abs(np.fft.rfft(np.interp(np.linspace(x[0], x[-1], len(x)), x, bins.residuals))) ** 2
    top = int(np.argmax(power))
    return bool(power[top] > TOWERS * np.median(power[int(BESIDE[0] * top) : int(BESIDE[1] * top) + 2]))
