"""What repeated readings say: which of them the others contradict, and how well their mean is known."""

import numpy as np
import scipy

from gpkit.arrays import Array, Indices, Mask
from gpkit.calibration.set_points import joined, means
from gpkit.prediction import coverage_factor

FALSE_ALARM = 0.002  # the chance that a clean file loses a reading
# More than these shares, of all readings or of one run's, is how the instrument behaves and no slip.
MOST_SLIPS, MOST_OF_A_RUN = 0.1, 0.25
FEW_SLIPS = 2
UNEVEN = 0.1  # below this p-value each point keeps its own scatter
NORMAL_MAD = 0.6745


def contradicted(values: Array, point: Indices, step: float) -> Mask:
    """Readings far from the majority of their own repeats. `step` is the resolution."""
    counts = np.bincount(point)
    members = np.split(np.argsort(point, kind="stable"), np.cumsum(counts)[:-1])
    misses = np.abs(values - np.array([np.median(values[rows]) for rows in members])[point])
    if not np.any(counts > 2):
        return np.zeros(len(values), dtype=bool)
    # The candidates are judged by the scatter of the rest, or a slip would hide itself.
    is_candidate = np.zeros(len(values), dtype=bool)
    for rows in (members[at] for at in np.flatnonzero(counts > 2)):
        usual = np.median(misses[rows]) / NORMAL_MAD
        furthest = rows[np.argsort(-misses[rows], kind="stable")[: (len(rows) - 1) // 2]]
        is_candidate[furthest] = misses[furthest] > max(3 * usual, 2 * step)
    everything, n = scatter(values, point)
    rest, kept = scatter(values[~is_candidate], point[~is_candidate])
    # Other points count whole: without their candidates they would seem quieter than they are.
    typical = float(np.nanmedian(everything)) if np.sum(n > 1) > 2 else 0.0
    beside = np.fmin(np.append(np.nan, everything[:-1]), np.append(everything[1:], np.nan))
    scale = np.fmax(np.fmax(rest, beside), max(typical, step / np.sqrt(12)))
    dof = np.maximum(kept - 1 + ((n - 1).sum() - (n - 1)) // 3, 1)  # a median is worth about a third
    limit = coverage_factor(dof, 1 - FALSE_ALARM / len(values)) * scale * np.sqrt(1 + 1 / kept)
    return np.asarray(is_candidate & (misses > limit[point]))


def slips(is_contradicted: Mask, run: Indices) -> Mask:
    """The contradicted readings, where they are few."""
    is_rare = np.bincount(run, is_contradicted) <= np.maximum(FEW_SLIPS, MOST_OF_A_RUN * np.bincount(run))
    found = is_contradicted & is_rare[run]
    return np.asarray(found & (found.sum() <= max(FEW_SLIPS, MOST_SLIPS * len(run))))


def scatter(values: Array, point: Indices) -> tuple[Array, Indices]:
    """(s, n) at each point. One reading has an s of NaN."""
    n = np.bincount(point)
    squares = np.bincount(point, (values - means(values, point)[point]) ** 2)
    return np.sqrt(np.divide(squares, n - 1, out=np.full(len(n), np.nan), where=n > 1)), n


def mean_uncertainty(values: Array, point: Indices, visit: Indices, step: Array) -> tuple[Array, Array]:
    """(u, dof) of each point's mean, or NaN if nothing is repeated.

    Readings from one visit share its error, so the scatter of the visits' means counts where it says more.
    """
    stay = joined(point, visit)
    of_readings = _standard_error(values, point, step)
    point_of_stay = point[np.unique(stay, return_index=True)[1]]
    if min(np.median(np.bincount(each)) for each in (stay, point_of_stay)) < 2:
        return of_readings  # few visits have several readings, or few points have several visits
    of_visits = _standard_error(means(values, stay), point_of_stay, step)
    u, dof = np.where(of_visits[0] > of_readings[0], of_visits, of_readings)
    return u, dof


def _standard_error(values: Array, point: Indices, step: Array) -> tuple[Array, Array]:
    """From the pooled s (GUM 4.2.4), unless the points differ in scatter."""
    s, n = scatter(values, point)
    repeated = np.flatnonzero(n > 1)
    if not len(repeated):
        return s, s
    dof = n[repeated].astype(float) - 1
    pooled = np.sqrt(dof @ s[repeated] ** 2 / dof.sum())
    if _is_even(np.maximum(s[repeated] ** 2, step[repeated] ** 2 / 12), dof):
        return np.fmax(s, pooled) / np.sqrt(n), np.full(len(n), dof.sum())
    # A single reading takes the scatter of its noisier neighbour.
    places = np.searchsorted(repeated, np.arange(len(n)))
    before, after = (repeated[np.clip(places + shift, 0, len(repeated) - 1)] for shift in (-1, 0))
    source = np.where(n > 1, np.arange(len(n)), np.where(s[before] > s[after], before, after))
    return s[source] / np.sqrt(n), n[source].astype(float) - 1


def _is_even(variances: Array, dof: Array) -> bool:
    """Bartlett's test."""
    if len(dof) < 2 or not variances.any():
        return True
    variances = np.maximum(variances / variances.max(), 1e-30)
    statistic = dof.sum() * np.log(dof @ variances / dof.sum()) - dof @ np.log(variances)
    statistic /= 1 + (np.sum(1 / dof) - 1 / dof.sum()) / (3 * (len(dof) - 1))
    return bool(scipy.special.chdtrc(len(dof) - 1, max(statistic, 0)) > UNEVEN)
