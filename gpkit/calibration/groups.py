"""Columns that were not asked for, but sort the readings into groups that must not be pooled."""

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.calibration.conformity import Specification
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.roles import CORRECTION, ERROR, Roles, has_word
from gpkit.calibration.set_points import SetPoints, find_set_points, joined
from gpkit.calibration.structure import SAMPLE, SERIAL
from gpkit.errors import InputError

INSTRUMENT = rf"{SERIAL}|^(sensor|probe|device|instrument|dut|uut)( (id|no|number))? ?$|传感器"
OUTCOME = (
    rf"{ERROR}|{CORRECTION}|\b(diff\w*|delta|result|verdict|pass|fail|ok)\b|结论"  # made from the readings
)
MAX_KNOTS, MAX_COMPARED = 30, 60
CHANCE = 1e-3
CLEARLY = 4.0  # the groups make the variance this many times what it is within them


def check_unused_columns(data: Measurements, specification: Specification) -> None:
    if not data.structure.unused:
        return
    roles, points = specification.roles, find_set_points(data, specification)
    reference = roles.in_order(data.x[:, 0], data.y)[0]
    for name, groups in data.structure.unused.items():
        if has_word(name, OUTCOME) or len(compared := _overlapping(reference, groups, points)) < 2:
            continue
        if has_word(name, INSTRUMENT):
            raise InputError(
                f'The column "{name}" names several instruments. Add --by "{name}" for a report on each, '
                f'or --run "{name}" if they are repeats of one.'
            )
        if differ(data, roles, points, np.where(np.isin(groups, compared), groups, -1)):
            raise InputError(
                f'The readings differ clearly with the column "{name}", so they are not pooled. Give it to '
                "--stage (before and after an adjustment), --direction (up and down), --by (several "
                "instruments), --run (repeats of one calibration), or as a further --x."
            )


def differ(data: Measurements, roles: Roles, points: SetPoints | None, groups: Indices) -> bool:
    """An F test of one curve for all, against an offset, a gain and a bow for each group. -1 is no group."""
    rows = np.flatnonzero(groups >= 0)
    rows = np.random.default_rng(0).permutation(rows)[:SAMPLE]
    reference, shown = (values[rows] for values in roles.in_order(data.x[:, 0], data.y))
    x = (reference - reference.mean()) / (np.ptp(reference) or 1.0)
    further = data.x[rows, 1:] - data.x[rows, 1:].mean(axis=0)
    further /= np.abs(further).max(axis=0, initial=1e-300)
    label = np.unique(groups[rows], return_inverse=True)[1]
    shapes = np.vander(x, 3 if len(rows) >= 6 * (label.max() + 1) else 2)

    if points:
        curve = _indicators(points.point[rows])
    else:
        knots = np.unique(np.quantile(x, np.linspace(0, 1, np.clip(len(rows) // 6, 2, MAX_KNOTS))))
        curve = np.column_stack([np.interp(x, knots, row) for row in np.eye(len(knots))])
    shared = np.hstack([curve, shapes, further, further**2])
    run = np.unique(data.structure.run[rows], return_inverse=True)[1]
    if not np.array_equal(groups, data.structure.series) and run.max() < MAX_COMPARED:
        shared = np.hstack([shared, _each(run, shapes)])  # the user has said that runs may differ
    pooled, pooled_dof = _residual(shared, shown)
    within, dof = _residual(np.hstack([shared, _each(label, shapes)]), shown)
    if dof < 1 or dof == pooled_dof:
        return False
    step = roles.in_order(*data.last_digits)[1]
    variance = max(within / dof, step**2 / 12, (1e-12 * np.abs(shown).max()) ** 2, 1e-300)
    ratio = max(pooled - within, 0) / (pooled_dof - dof) / variance
    is_significant = scipy.special.fdtrc(pooled_dof - dof, dof, ratio) < CHANCE
    return bool(is_significant and pooled / pooled_dof > CLEARLY * variance)


def _overlapping(reference: Array, groups: Indices, points: SetPoints | None) -> Indices:
    """Groups that cover much of the range. Others, such as one for each set point, are no rivals."""
    found = []
    for group in np.unique(groups[groups >= 0]):
        rows = groups == group
        if points and points.level.max() > 0:
            is_wide = len(np.unique(points.level[rows])) > points.level.max() / 2 + 0.5
        else:
            is_wide = bool(points) or np.ptp(reference[rows]) > np.ptp(reference) / 2
        if is_wide and rows.sum() > 1:
            found.append(group)
    return np.array(found[:MAX_COMPARED], dtype=np.intp)


def _indicators(label: Indices) -> Array:
    label = joined(label, label)
    return np.eye(label.max() + 1)[label]


def _each(label: Indices, shapes: Array) -> Array:
    return np.asarray((_indicators(label)[:, :, None] * shapes[:, None, :]).reshape(len(label), -1))


def _residual(design: Array, y: Array) -> tuple[float, int]:
    """The sum of squares that least squares leaves, and its degrees of freedom."""
    coefficients, _, rank, _ = np.linalg.lstsq(design, y - y.mean(), rcond=1e-10)
    return float(np.sum((y - y.mean() - design @ coefficients) ** 2)), len(y) - int(rank)
