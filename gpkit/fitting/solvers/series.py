"""Long logs with one input: summarise them as far as the data allow, then fit as usual."""

from dataclasses import replace

import numpy as np

from gpkit.arrays import Array, Indices
from gpkit.fitting.autocorrelation import variance_inflation
from gpkit.fitting.candidates.thinning import mixture_of
from gpkit.fitting.noise_shape import fit_noise
from gpkit.fitting.readings import Readings
from gpkit.fitting.repeats import set_points
from gpkit.fitting.search import Search
from gpkit.fitting.solvers.bins import NODES, Bins
from gpkit.fitting.solvers.pieces import fit_pieces
from gpkit.fitting.solvers.subset import with_full_scatter
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.noise import EVEN, Noise, SerialCorrelation

FEW_SET_POINTS = 40
FIRST_BINS = 24
MOST_POINTS = 450  # the largest summary that is fitted in one piece


def fit_series(data: Readings, search: Search) -> Mixture:
    # A glance at some rows spares most logs the sorting that labels need.
    may_be_few = set_points(data.x[:: len(data) // 2000 + 1]).max() < FEW_SET_POINTS
    if may_be_few and (labels := set_points(data.x)).max() < FEW_SET_POINTS:
        means = _batch_means(data, labels)
        if not search.is_least_squares:
            return _with_noise(mixture_of(search(means)), data)
        if len(np.unique(data.x)) <= 3:  # bins would leave no more points than coefficients
            return with_full_scatter(search(means)[0].component, data)
    order = np.argsort(data.x[:, 0], kind="stable")
    bins = Bins.covering(data.take(order), FIRST_BINS)
    if search.is_least_squares:  # the summary holds a polynomial's coefficients exactly
        return with_full_scatter(search(bins.summary())[0].component, data)
    bins, shape = _around_features(bins), EVEN
    if not data.known:
        small = bins.split_at(np.arange(16, len(data), 16))  # too small to hide much of the curve
        shape = _noise(bins.data.x, small.residuals, data.floor).shape
        bins = Bins(replace(bins.data, sd=shape(bins.data.x)), bins.starts)
    coarsest, powers, resolved = _refine(bins)
    coarse, hides_errors = coarsest[-1], _looks_like_errors(powers, resolved is None) and not _has_cycle(bins)
    if hides_errors and powers[len(coarsest) - 1][0] > 2 * powers[len(coarsest)][0]:
        # A rough curve, or errors with a memory. Thinning keeps their character, so a few rows can tell.
        thinned = mixture_of(search(data.take(order[np.linspace(0, len(data) - 1, 300).astype(np.intp)])))
        correlations = [member.observations.correlation for member in thinned.members]
        has_short_memory = [
            c and (not isinstance(c, SerialCorrelation) or c.memory < 20) for c in correlations
        ]
        is_noise = thinned.representative.noise_scale**2 > 0.6 * coarse.variance > 2 * powers[-1][0]
        if is_noise or thinned.weights @ np.array(has_short_memory, dtype=bool) > 0.3:
            return _with_noise(thinned, data)
        hides_errors = False
    bins = coarse if hides_errors else resolved or _single(bins.data)
    summary, has_scatter = bins.summary(), len(data) - bins.size > 30
    if bins.size > MOST_POINTS:
        if not (has_scatter or data.known):  # single rows: each piece learns its own noise
            return fit_pieces(replace(summary, sd=summary.sd / shape(summary.x)))
        factor = 1.0 if data.known else np.sqrt(max(bins.variance, data.floor**2))
        noise = data.given_noise if data.known else Noise(factor, shape)
        return fit_pieces(replace(summary, sd=factor * summary.sd, known=True), noise)
    if has_scatter:
        # The summary's precision follows from the scatter in its bins, and from errors shared in time.
        in_time = np.empty(len(data))
        in_time[order] = bins.residuals
        inflation = variance_inflation(in_time, len(data) // 100)
        hides_errors |= inflation > 1
        factor = np.sqrt(inflation) if data.known else max(np.sqrt(bins.variance * inflation), data.floor)
        summary = replace(summary, sd=factor * summary.sd, floor=1.0, known=data.known or not hides_errors)
    return _with_noise(mixture_of(replace(search, expects_shared=hides_errors)(summary)), data)


def _batch_means(data: Readings, labels: Indices) -> Readings:
    """Means of a few batches of successive rows at each set point. Their scatter shows any drift."""
    order, counts = np.argsort(labels, kind="stable"), np.bincount(labels)
    rank = np.arange(len(data)) - np.repeat(np.cumsum(counts) - counts, counts)
    each = max(100 // len(counts), 4)
    batch = np.unique(labels[order] * each + rank * each // counts[labels[order]], return_inverse=True)[1]
    weights = data.sd[order] ** -2.0
    total = np.bincount(batch, weights)
    x, y = (v[0] + np.bincount(batch, weights * (v[order] - v[0])) / total for v in (data.x[:, 0], data.y))
    return replace(data, x=x[:, None], y=y, sd=np.asarray(total**-0.5, dtype=float))


def _around_features(bins: Bins) -> Bins:
    """Split the few bins that hold a step or a narrow peak, down to single rows if need be."""
    typical = max(float(np.median(bins.autocorrelation())), 0.0)
    while bins.size < MOST_POINTS and typical < 0.5:
        by_chance = np.minimum(4 / np.sqrt(bins.counts), 0.4)
        stiff = (bins.autocorrelation() > 1.5 * typical + by_chance) & (bins.counts > 8)
        rows = [(bins.starts + bins.counts // 2)[stiff]]
        for i in np.flatnonzero(stiff & (bins.counts <= 48)):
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
        of_noise = max(finer.variance, data.floor**2) * (1.02 + 3.5 * np.sqrt(3 / gained))
        is_quiet = len(data) - finer.size > 30 and powers[-1][0] < of_noise
        if is_quiet and variance_inflation(finer.residuals, len(data) // finer.size) == 1:
            # The first bins that pass may still smooth a little, so take the next where that is cheap.
            best = bins if len(powers) == 1 or 100 < bins.size <= MOST_POINTS else finer
            return coarsest, powers, best if best.size <= max(MOST_POINTS, len(data) / 8) else _single(data)
        bins = finer
        if len(coarsest) == 1 and bins.size <= MOST_POINTS / 1.5:
            coarsest.append(bins)
    return coarsest, powers, None


def _single(data: Readings) -> Bins:
    """A bin for each x."""
    return Bins(data, np.flatnonzero(np.diff(data.x[:, 0], prepend=-np.inf)))


def _looks_like_errors(powers: list[tuple[float, int]], is_unresolved: bool) -> bool:
    """Shared errors lose power gently from coarse to fine. Cycles give a peak, and smooth detail a drop.

    A logger's own smoothing gives a drop too, but leaves no independent noise beneath it.
    """
    if len(powers) < 3:
        return False
    power, gained = np.transpose(powers)
    falls, slack = power[:-1] / power[1:], np.exp(3 * np.sqrt(3 / gained[:-1]))
    return bool(np.all(falls > 0.8 / slack) and (is_unresolved or np.all(falls < 4.5 * slack)))


def _has_cycle(bins: Bins) -> bool:
    """Whether one frequency of the residuals towers over those beside it. Errors have no such line."""
    x = bins.data.x[:, 0]
    power = np.abs(np.fft.rfft(np.interp(np.linspace(x[0], x[-1], len(x)), x, bins.residuals))) ** 2
    top = int(np.argmax(power))
    return bool(power[top] > 40 * np.median(power[int(0.7 * top) : int(1.4 * top) + 2]))


def _with_noise(mixture: Mixture, data: Readings) -> Mixture:
    """The members saw a summary. The noise of one new reading is learned from the rows themselves."""
    if data.known:
        noise = data.given_noise
    else:
        curve = mixture.curve(data.x)
        noise = _noise(data.x, data.y - curve.mean, data.floor, curve.scale**2)
    return Mixture([replace(member, noise=noise) for member in mixture.members], mixture.weights)


def _noise(x: Array, residuals: Array, floor: float, curve_variance: Array | float = 0.0) -> Noise:
    """Level and shape of the noise, from residuals and the curve's own variance, pooled along x."""
    edges = np.unique(np.quantile(x[:: max(len(x) // 20_000, 1), 0], np.linspace(0, 1, 301)[1:]))
    groups: Indices = np.searchsorted(edges, x[:, 0])
    counts = np.bincount(groups)
    filled = counts > 0
    places, variances = (
        np.bincount(groups, v)[filled] / counts[filled] for v in (x[:, 0], residuals**2 + curve_variance)
    )
    independent = counts[filled] / variance_inflation(residuals, len(x) // 50)
    return fit_noise(places[:, None], np.maximum(variances, floor**2), np.minimum(independent, 50))
