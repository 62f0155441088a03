"""One state of the instrument, such as "as found": its measured points, its curve and its verdict."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpkit.arrays import Indices, Mask
from gpkit.calibration.budget import Budget
from gpkit.calibration.conformity import (
    CONDITIONAL_FAIL,
    CONDITIONAL_PASS,
    PASS,
    VERDICTS,
    Decision,
    Specification,
)
from gpkit.calibration.curve import Calibration
from gpkit.calibration.equation import Equation
from gpkit.calibration.excursions import Excursion, find_excursion, is_common
from gpkit.calibration.groups import MAX_COMPARED, differ
from gpkit.calibration.measured import MeasuredPoints
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.set_points import joined, means
from gpkit.calibration.statement import Statement
from gpkit.calibration.uncertainties import Uncertainties

FAR_OUT = 3  # times the usual scatter: so far outside the tolerance, a reading counts by itself


@dataclass(frozen=True, eq=False)
class Stage:
    data: Measurements
    specification: Specification
    excluded: dict[str, Indices]  # positions in `data`, by reason
    used: Mask
    uncertainties: Uncertainties
    measured: MeasuredPoints | None  # a continuous log has none
    budget: Budget | None  # of the measured points
    calibration: Calibration | None
    stated: Statement | None  # the curve, if enough points support it or it was asked for
    equation: Equation | None  # if one was asked for
    flexible_grade: int = PASS  # with the default curve in place of that equation
    with_excluded: "Stage | None" = None  # the same, had nothing been set aside

    @property
    def set_aside(self) -> Indices:
        """The rows left out by a decision, gpkit's or the user's."""
        return np.flatnonzero(self.data.is_complete & ~self.used)

    @cached_property
    def is_beyond(self) -> Mask:
        """Which readings are themselves outside the tolerance."""
        if self.specification.job.tolerance is None:
            return np.zeros(len(self.used), dtype=bool)
        return np.asarray(self.specification.excess(self.data.x[:, 0], self.data.y).max(axis=0) > 0)

    @cached_property
    def runs_differ(self) -> bool:
        """Whether the runs, or the columns of y, are clearly not alike."""
        points = self.measured
        if not (points and np.ptp(run := points.run)):
            return False
        return differ(
            points.data, self.specification.roles, points.labels, np.where(run < MAX_COMPARED, run, -1), ()
        )

    @cached_property
    def at_measured(self) -> Decision | None:
        points = self.measured
        decision = points and self.budget and self.specification.decide(points.x[:, 0], points.y, self.budget)
        if not (points and decision):
            return None
        # A mean must not hide readings beyond both limits, or a run or a reading that is outside by itself.
        x, y, stay = points.data.x[:, 0], points.data.y, joined(points.point, points.labels.visit)
        is_out = self.specification.excess(means(x, stay), means(y, stay)).max(axis=0) > 0
        is_out &= (np.bincount(stay) > 1) | self.runs_differ
        beyond = self.is_beyond[self.used]
        is_far = self.specification.excess(x, y).max(axis=0) > FAR_OUT * points.usual_scatter
        unseen = np.sum(beyond & (decision.margin >= 0)[points.point])
        counts = points.is_contradicted | is_far | is_common(int(unseen), len(beyond))
        is_hidden = np.bincount(points.point, is_out[stay] | (beyond & counts)) > 0
        is_hidden |= np.bincount(points.point, beyond) >= points.n / 2
        grades = np.maximum(decision.grades, is_hidden * self.specification.likely_fail)
        return replace(decision, grades=grades)

    @cached_property
    def excursion(self) -> Excursion | None:
        """No repeats vouch against a log's outliers, so they are judged with the rest."""
        if self.measured or not self.stated or not self.is_beyond.any():
            return None
        rows = np.union1d(np.flatnonzero(self.used), self.excluded.get("outlier", ())).astype(np.intp)
        x, y = self.data.x[rows], self.data.y[rows]
        misses, largest = (
            y - self.stated.calibration.model.curve(x).mean,
            self.stated.span.budget.expanded.max(),
        )
        found = find_excursion(self.specification, x[:, 0], y, misses, largest)
        if found:
            return replace(found, rows=rows[found.rows])
        outliers = rows[self.is_beyond[rows] & ~self.used[rows]]  # the fit has found them to be no scatter
        return Excursion(outliers, self.specification.likely_fail) if len(outliers) else None

    @cached_property
    def grades(self) -> dict[str, int]:
        """Each thing that bears on the verdict, the most direct first. Empty without a tolerance."""
        grades = {}
        if self.at_measured:
            grades["measured"] = self.at_measured.grade
        if self.stated and self.stated.at_points:
            grades["curve"] = self.stated.grade
        if self.excursion:
            grades["excursion"] = self.excursion.grade
        if self.stated and self.stated.at_points:
            grades["extrapolation"] = self.stated.extrapolated_grade
        if self.flexible_grade >= CONDITIONAL_FAIL:  # an equation must not smooth a fault away
            grades["flexible"] = self.flexible_grade
        return grades

    @property
    def grade(self) -> int:
        """Of the readings that are used."""
        return max(self.grades.values(), default=PASS)

    @property
    def exclusions_change_verdict(self) -> bool:
        return self.with_excluded is not None and self.with_excluded.grade != self.grade

    @property
    def verdict(self) -> str | None:
        """A pass that needs exclusions is conditional, under a rule that has such a thing."""
        job = self.specification.job
        needs_exclusions = self.exclusions_change_verdict and job.rule != "simple"
        return VERDICTS[max(self.grade, CONDITIONAL_PASS * needs_exclusions)] if job.tolerance else None
