"""Stretches of a continuous log that lie outside the tolerance, which a smooth curve may pass over."""

from dataclasses import dataclass

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.calibration.conformity import FAIL, PASS, Specification
from gpkit.calibration.repeats import NORMAL_MAD

FALSE_ALARM = 0.01  # for an instrument that is on its limit all the way
SUSTAINED = 4  # this many readings in a row are no glitch
MOST_OUTSIDE = 0.1  # of the readings: twice what a 95% statement lets go
MARGIN = 2  # on the number of readings that scatter should put outside, since its size is only estimated


@dataclass(frozen=True, eq=False)
class Excursion:
    rows: Indices  # of the worst stretch
    grade: int


def find_excursion(
    specification: Specification, x: Array, y: Array, misses: Array, expanded: float
) -> Excursion | None:
    """A scan of 1, 2, 4 ... successive readings, for a mean beyond a limit by more than scatter explains.

    `misses` are from the curve, and `expanded` is its largest U.
    """
    excess = specification.excess(x, y)
    if excess.max() <= 0:
        return None
    orders = np.arange(len(x)), np.argsort(x, kind="stable")  # as taken, and as neighbours on the curve
    noise = min(np.median(np.abs(np.diff(misses[order]))) for order in orders) / (np.sqrt(2) * NORMAL_MAD)
    noise = max(noise, (specification.job.resolution or 0.0) / np.sqrt(12))
    limit = (
        -scipy.special.stdtrit(len(x) / 3, FALSE_ALARM / (2 * len(x))) * noise
    )  # a median is worth a third
    worst, found = (PASS, 0.0), None
    for order in orders:
        for side in (side[order] for side in excess if side.max() > 0):
            sums = np.append(0, np.cumsum(side))
            for length in 2 ** np.arange(int(np.log2(len(x))) + 1):
                beyond = (sums[length:] - sums[:-length]) / length - limit / np.sqrt(length)
                start = int(beyond.argmax())
                is_sure = length >= SUSTAINED and np.median(side[start : start + length]) > expanded + noise
                grade = FAIL if is_sure else specification.likely_fail
                if beyond[start] > 0 and (grade, beyond[start]) > worst:
                    rows = order[start : start + length][side[start : start + length] > 0]
                    worst, found = (grade, beyond[start]), Excursion(np.sort(rows), grade)
    return found or _too_many(specification, excess, specification.excess(x, y - misses), noise)


def is_common(outside: int, readings: int) -> bool:
    """Whether so many readings are outside the tolerance that it does not matter what their mean is."""
    return outside >= SUSTAINED and outside > MOST_OUTSIDE * readings


def _too_many(specification: Specification, excess: Array, of_curve: Array, noise: float) -> Excursion | None:
    """Each may be only a little outside, as on one side of a loop, and the curve runs between the sides."""
    rows, n = np.flatnonzero(excess.max(axis=0) > 0), excess.shape[1]
    chances = scipy.special.stdtr(n / 3, of_curve / max(noise, 1e-300))
    by_chance = scipy.special.pdtrc(len(rows) - 1, MARGIN * chances.sum())
    is_clear = is_common(len(rows), n) or (len(rows) >= SUSTAINED and by_chance < FALSE_ALARM)
    return Excursion(rows, specification.likely_fail) if is_clear else None
