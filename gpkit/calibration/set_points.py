"""Whether a file has set points, which readings belong to each, and from which side each was reached."""

from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array, Indices
from gpkit.calibration.conformity import Specification
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.roles import Roles
from gpkit.fitting.repeats import set_points

MAX_SET_POINTS = 250
FEW = 30  # this many single readings against a reference are set points, however they are spaced
MAX_EVEN = 101  # and this many if they are evenly spaced
# A reference that is held at a set point wavers by less than these shares of:
OF_GAP, OF_VALUE = 0.1, 0.02  # the gap to the next set point, and its own value
OF_GAP_NEAR_ZERO = 0.05
EVEN = 0.01  # of a step
OF_ONLY_VALUE = 0.005  # its value, where there is no other set point to compare with


@dataclass(frozen=True, eq=False)
class SetPoints:
    """A label for each reading."""

    level: Indices  # the set point of the reference, lowest first
    setting: Indices  # that, with the mode and the set points of any further inputs
    direction: Indices  # RISING, FALLING, or 0 throughout
    visit: Indices  # shared by readings taken in one stay at a set point

    @property
    def point(self) -> Indices:
        """The measured point: rising ones first."""
        return joined(-self.direction + 1, self.setting)

    def take(self, rows: Indices) -> "SetPoints":
        labels = (np.unique(each[rows], return_inverse=True)[1] for each in (self.level, self.setting))
        return SetPoints(next(labels), next(labels), self.direction[rows], self.visit[rows])


def find_set_points(data: Measurements, specification: Specification) -> SetPoints | None:
    """None for a continuous log. Every row of `data` is complete."""
    roles = specification.roles
    has_reference = specification.has_error or roles.reference != "neither" or roles.y_is != "value"
    reference, shown = roles.in_order(data.x[:, 0], data.y)
    level = None if roles.is_drift else _clusters(reference)
    if not roles.is_drift and _is_one_point(reference, shown, roles):
        level = np.zeros(len(reference), dtype=np.intp)
    if not roles.is_drift and (level is None or level.max() >= FEW):
        wider = set_points(reference[:, None])  # a reference that wavers more shows it in many repeats
        level = wider if 2 * wider.max() < (len(wider) if level is None else level.max()) else level
    if level is not None and _are_even_steps(reference, level):
        level = np.unique(reference, return_inverse=True)[1]
    if level is None:
        return None
    counts = np.bincount(level)
    is_repeated = counts[counts > 1].sum() >= len(level) / 2
    is_planned = has_reference and (len(counts) <= FEW or _is_even(means(reference, level)))
    if not (is_repeated or is_planned or len(counts) < 4):
        return None
    setting = joined(data.structure.mode, level)
    for column in data.x.T[1:]:  # an input that only wandered, such as the room's temperature, sets nothing
        further = _clusters(column)
        if further is not None and 2 * further.max() < len(column):
            setting = joined(setting, further)
    if setting.max() >= MAX_SET_POINTS:
        return None
    direction = data.structure.direction if data.structure.direction.any() else _from_order(level)
    if len(np.unique(direction)) == 1:
        direction = 0 * direction
    run = data.structure.run
    # Rows may have been sorted since, so a run that is named counts for more than their order.
    visit = run if run.any() else np.cumsum(np.diff(joined(direction + 1, setting), prepend=0) != 0)
    return SetPoints(level, setting, direction, visit)


def joined(first: Indices, second: Indices) -> Indices:
    """A label for each pair of labels that occurs."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def means(values: Array, label: Indices) -> Array:
    """For each label. Identical values give exactly that value."""
    first = values[np.unique(label, return_index=True)[1]]
    return np.asarray(first + np.bincount(label, values - first[label]) / np.bincount(label))


def _clusters(values: Array, wavering: float = 0.0) -> Indices | None:
    """Split the sorted values at their widest gaps until each part is tight. None if there are too many."""
    distinct, position = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)  # before each value, and after the last
    starts: list[int] = []
    parts = [(0, len(distinct))]
    while parts:
        start, stop = parts.pop()
        width, gap = distinct[stop - 1] - distinct[start], min(gaps[start], gaps[stop])
        allowed = min(OF_GAP * gap, max(OF_VALUE * abs(distinct[start]), OF_GAP_NEAR_ZERO * gap))
        allowed = max(allowed, min(2 * OF_GAP * gap, wavering))
        if width == 0 or (np.isfinite(gap) and width <= allowed):
            starts.append(start)
        else:
            cut = start + 1 + int(gaps[start + 1 : stop].argmax())
            parts += [(cut, stop), (start, cut)]
        if len(starts) + len(parts) > MAX_SET_POINTS:
            return None
    # A reference wavers at most points or at none. A lone tight group, such as 99, 100 and 101, was meant.
    sizes = np.diff([*starts, len(distinct)])
    if np.sum(sizes > 1) < 2 and len(distinct) <= MAX_SET_POINTS:
        return position
    if not wavering and np.mean(sizes > 1) > 0.5:  # close set points may waver as much as the others do
        widths = distinct[np.cumsum(sizes) - 1] - distinct[starts]
        return _clusters(values, 2 * float(np.median(widths)))
    return np.asarray(np.searchsorted(starts, position, side="right") - 1)


def _are_even_steps(reference: Array, level: Indices) -> bool:
    """Whether every cluster is three or more evenly spaced values, read equally often. Those were meant."""
    values, first, counts = np.unique(reference, return_index=True, return_counts=True)
    within, gaps = np.diff(level[first]) == 0, np.diff(values)
    if not level.any() or np.bincount(level[first]).min() < 3:
        return False
    return bool(np.ptp(counts) == 0 and np.ptp(gaps[within]) < EVEN * gaps[within].max())


def _is_one_point(reference: Array, shown: Array, roles: Roles) -> bool:
    """Whether the reference moves too little for the instrument to have been tested at several values."""
    if np.ptp(reference) > OF_ONLY_VALUE * np.abs(reference).min() or not roles.is_comparison:
        return False
    errors = shown - reference
    return bool(np.ptp(reference) <= 20 * np.median(np.abs(errors - np.median(errors))))


def _is_even(levels: Array) -> bool:
    """Each gap is much like the last, as on a linear or a logarithmic scale."""
    return len(levels) <= MAX_EVEN and bool(np.median(np.abs(np.diff(np.log(np.diff(levels))))) < 0.25)


def _from_order(level: Indices) -> Indices:
    """Each reading's direction if the rows sweep up and down; otherwise zeros."""
    starts = np.flatnonzero(np.diff(level, prepend=-1))  # of each stay at a set point
    steps = np.diff(level[starts])
    moves = np.sign(steps)
    turns = np.flatnonzero(np.diff(moves, prepend=0, append=0))
    lengths = np.repeat(np.diff(turns), np.diff(turns))  # of the sweep that each move is in
    in_sweep = lengths >= max(2, level.max() / 3)
    is_reset = (lengths == 1) & (np.abs(steps) > level.max() / 2) & np.append(in_sweep[1:], False)
    if len(set(moves[in_sweep])) < 2 or np.mean(in_sweep | is_reset) < 0.85:
        return np.zeros(len(level), dtype=np.intp)
    leaving = np.append(moves[1:], moves[-1])
    arriving = np.concatenate([moves[:1], np.where(is_reset, leaving, moves)])
    sizes = np.diff(starts, append=len(level))
    direction = np.repeat(arriving, sizes)
    # A stay of twice the usual length at a turn ends one sweep and starts the next.
    usual = np.quantile(sizes, 0.5, method="lower")
    for at in np.flatnonzero((arriving[:-1] != moves) & ~is_reset & (sizes[:-1] == 2 * usual)):
        direction[starts[at] + usual : starts[at + 1]] = moves[at]
    return direction
