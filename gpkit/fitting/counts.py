"""Pass/fail results and small counts, whose noise follows from their mean (Wedderburn's quasi-likelihood)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpkit.arrays import Array, Mask
from gpkit.fitting.outliers import robust_fit
from gpkit.fitting.readings import Readings
from gpkit.fitting.rounding import last_digit, lattice
from gpkit.fitting.search import Search

SMALL, LEAST_SMALL = 2, 0.05  # a count, and the share of rows with no more. Larger counts pass as normal
# On Anscombe's scale a count has an sd of 1, or less if it is rare. A coarse display scatters less.
LEAST_DISPERSION, LEAST_IF_BOUNDED = 0.5, 0.13  # rows at both ends are evidence too
CLEAR_OF_ENDS = 15.0  # a count's variance
EVEN_WINS = 3.0  # in log likelihood, over noise that follows the mean
DEAD_ZONE = 10  # steps: counts do not leap from zero to more, with none between
ROOT_SHIFT = 3 / 8
CODES = ((1, 2), (-1, 1))  # for fail and pass, besides 0 and anything
WHOLES = (1, 100)  # of a fraction and of a percentage
NEAR_TOP, AT_TOP = 0.85, 0.3  # where the curve is above this share of the top, so many rows are at it
UNLIMITED = 1e12  # trials: Poisson's distribution is the binomial's limit
REWEIGHTINGS = 3
SEARCH = Search(plain_only=True)


class Counts(NamedTuple):
    data: Readings  # with the noise of counts. Extra scatter is still learned
    wild: Mask  # the only rows that may be outliers
    most: float | None  # the y at which every trial passes


def as_counts(data: Readings) -> Counts | None:
    """In any unit: a count may have been divided by a time, or multiplied by a dilution."""
    low, high = data.y.min(), data.y.max()
    if data.known or low == high or not (low == 0 or high in WHOLES or (low, high) in CODES):
        return None
    if high < 1 and last_digit(data.y):
        return None
    if np.isin(data.y, (low, high)).all() and (low == 0 or (low, high) in CODES):
        wild, passes = np.zeros(len(data), dtype=bool), (data.y == high).astype(float)
        data = replace(data, is_rate=True)
        sd = _noise(replace(data, y=passes, floor=1 / np.sqrt(len(data))), wild, 1)
        return Counts(replace(data, sd=sd * (high - low), floor=1.0), wild, high)
    if low < 0 or not (step := lattice(np.append(data.y, 0))):
        return None
    k = np.round(data.y / step)
    at_top = k == k.max()
    may_be_all = at_top.sum() > 1 and (low == 0 or high in WHOLES)
    if np.mean((k <= SMALL) * (low == 0) | (k >= k.max() - SMALL) * may_be_all) < LEAST_SMALL:
        return None
    trials = UNLIMITED
    mean, wild, dispersion = _first_fit(replace(data, y=k), trials)
    if may_be_all and at_top[near := mean > NEAR_TOP * k.max()].sum() > max(AT_TOP * near.sum(), 1):
        trials, data = k.max(), replace(data, is_rate=True)
        mean, wild, dispersion = _first_fit(replace(data, y=k), trials)
    variance = mean * (1 - mean / trials) + ROOT_SHIFT
    squares, weights = (k - mean)[~wild] ** 2 + 1e-300, 1 / variance[~wild]
    for_even = np.log(np.mean(squares * weights) / np.mean(squares) / weights).sum() / 2
    if dispersion < (LEAST_IF_BOUNDED if data.is_rate else LEAST_DISPERSION) or for_even > EVEN_WINS:
        return None
    if not data.is_rate and (low > 0 or k[k > 0].min() > DEAD_ZONE):
        return None
    sd = _noise(replace(data, y=k, sd=np.sqrt(variance), floor=1.0), wild, trials)
    return Counts(replace(data, sd=sd * step, floor=1.0), wild, high if data.is_rate else None)


def _first_fit(counts: Readings, trials: float) -> tuple[Array, Mask, float]:
    """On Anscombe's scale: the mean count, the wild rows, and the scatter over that of counts."""
    gain, whole = 2 * np.sqrt(trials + 0.5), trials + 2 * ROOT_SHIFT
    shares = (np.minimum(counts.y, trials) + ROOT_SHIFT) / whole
    roots = replace(counts, y=gain * np.arcsin(np.sqrt(shares)), floor=1.0)
    found = robust_fit(SEARCH.rough(roots), SEARCH, np.zeros(len(counts), dtype=bool))
    fitted, kept = found.fit.mixture.curve(counts.x).mean, ~found.outliers
    mean = np.clip(whole * np.sin(fitted / gain) ** 2 - ROOT_SHIFT, 0, trials)
    variance = mean * (1 - mean / trials)
    # Rows near an end count for less: there a coarse display scatters as much as a count.
    weights = np.minimum(variance, CLEAR_OF_ENDS) * kept
    expected = weights @ (variance / (variance + 1)) + 1e-300
    return mean, ~kept, float(weights @ (roots.y - fitted) ** 2 / expected)


def _noise(counts: Readings, wild: Mask, trials: float) -> Array:
    """Each row's sd, by fitting and reweighting in turn."""
    for _ in range(REWEIGHTINGS):
        curve = SEARCH(counts.take(~wild)).mixture.curve(counts.x)
        # Where no event was seen, the rate may still be as high as its band allows.
        rarer = np.maximum(np.minimum(curve.mean, trials - curve.mean), 0) + curve.scale
        rarer = np.minimum(np.maximum(rarer, np.minimum(2 * curve.scale, 0.5)), trials / 2)
        counts = replace(counts, sd=np.sqrt(rarer * (1 - rarer / trials)), floor=1.0)
    return counts.sd
