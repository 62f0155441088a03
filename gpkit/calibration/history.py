"""The measured points of earlier stages, beside those of the last."""

from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array, Indices, Mask
from gpkit.calibration.measured import MeasuredPoints
from gpkit.calibration.points import DAY
from gpkit.calibration.stage import Stage

YEAR = 365.25 * DAY
SAME_POINT = 0.1  # of the gap to the next set point


@dataclass(frozen=True, eq=False)
class Drift:
    """At each of the last stage's measured points, since the calibration before. NaN at a new point."""

    per_year: Array
    expanded: Array  # its U, with the two calibrations' errors taken as independent


def reach_of(reference: Array, one_sweep: Mask) -> float:
    """How far a reference may be from a set point of another day, and still be the same one."""
    levels = np.unique(reference[one_sweep])
    return SAME_POINT * float(np.diff(levels).min(initial=np.abs(levels).max() or 1.0))


def matches(points: MeasuredPoints, other: MeasuredPoints) -> Indices:
    """For each point, the position of the same one in `other`, or -1."""
    reach = reach_of(
        points.reference, (points.direction == points.direction[0]) & (points.mode == points.mode[0])
    )
    gaps = np.abs(points.reference[:, None] - other.reference)
    gaps[points.direction[:, None] * other.direction < 0] = np.inf
    gaps[points.mode[:, None] != other.mode] = np.inf
    further = np.abs(points.x[:, None, 1:] - other.x[:, 1:]).sum(axis=2)
    nearest = np.where(gaps <= reach, further + gaps, np.inf)
    return np.asarray(np.where(np.isfinite(nearest.min(axis=1)), nearest.argmin(axis=1), -1))


def values_at(points: MeasuredPoints, other: MeasuredPoints) -> Array:
    """What `other` found at each of `points`: its error or, with nothing to take an error from, its y."""
    at = matches(points, other)
    moved = 0.0 if points.specification.has_error else points.slope * (points.x[:, 0] - other.x[at, 0])
    return np.where(at >= 0, other.error[at] + moved, np.nan)


def drift(before: Stage, last: Stage, seconds: float) -> Drift | None:
    if not (before.measured and before.budget and last.measured and last.budget):
        return None
    change = last.measured.error - values_at(last.measured, before.measured)
    expanded = np.hypot(last.budget.expanded, before.budget.expanded[matches(last.measured, before.measured)])
    return Drift(change * YEAR / seconds, np.where(np.isnan(change), np.nan, expanded) * YEAR / seconds)
