"""The largest uncertainties, in the unit that a client thinks in. No table holds a larger one."""

from functools import cached_property

import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.budget import Budget
from gpkit.calibration.curve import OK, Conversion, Values
from gpkit.calibration.points import along, default_points, round_cover
from gpkit.calibration.result import Result
from gpkit.calibration.roles import Axis, measurand
from gpkit.calibration.stage import Stage
from gpkit.report import numbers
from gpkit.report.document import Cell

LARGEST_STEP = 0.25  # of the range, between two rows of the table for converting readings


class Headline:
    def __init__(self, result: Result) -> None:
        self.result, self.stated = result, result.last.stated
        data, specification = result.data, result.specification
        self.axis: Axis = "y"
        if not specification.has_error and measurand(data.inputs[0], data.output, specification.roles) == "x":
            slopes = [self._slope(result.stages[at]) for at in result.current]
            if self.stated:
                slopes += [
                    self.stated.calibration.slope(each.x) for each in (self.stated.span, self.stated.points)
                ]
            signs = np.sign(np.concatenate(slopes))
            self.axis = "x" if abs(signs.sum()) == len(signs) else "y"  # a curve that turns has no inverse
        self.quantity = data.inputs[0] if self.axis == "x" else data.output

    def of_measured(self, stage: Stage) -> Budget:
        assert stage.budget
        return stage.budget.times(1 / self._slope(stage)) if self.axis == "x" else stage.budget

    def of_curve(self, values: Values) -> Budget:
        assert self.stated
        is_x = self.axis == "x"
        return values.budget.times(1 / self.stated.calibration.slope(values.x)) if is_x else values.budget

    @property
    def largest(self) -> Cell:
        sizes = [self.largest_of_measured, self.largest_of_curve]
        return max(sizes, key=lambda cell: -1 if cell.value is None else float(cell.text))

    @cached_property
    def largest_of_measured(self) -> Cell:
        stages = (self.result.stages[at] for at in self.result.current)
        return _largest([self.of_measured(stage) for stage in stages if stage.measured])

    @cached_property
    def largest_of_curve(self) -> Cell:
        return _largest(
            [self.of_curve(self.stated.points), self.of_curve(self.stated.span)] if self.stated else []
        )

    @cached_property
    def largest_of_reading(self) -> Cell:
        assert self.stated
        at_points = self.stated.calibration.at(self.stated.points.x, one_reading=True)
        budgets = [self.of_curve(values) for values in (self.one_reading, at_points)]
        if not self.result.specification.roles.is_drift:
            given, conversion = self.lookup
            is_same_unit = given != self.axis or self.result.specification.roles.is_comparison
            budgets += [conversion.budget] * is_same_unit
        return _largest(budgets)

    @cached_property
    def curve(self) -> Values:
        """Along the first input."""
        assert self.stated
        return self.stated.calibration.at(along(self.stated.held, 0, self.stated.grid))

    @cached_property
    def one_reading(self) -> Values:
        """Over the whole span, whose first points are those of `curve`."""
        assert self.stated
        return self.stated.calibration.at(self.stated.span.x, one_reading=True)

    @cached_property
    def lookup(self) -> tuple[Axis, Conversion]:
        """Round readings, converted. From x to y if none of them points to a single x."""
        assert self.stated
        given: Axis
        curve, is_date = (self.stated.grid, self.curve.value), self.result.data.inputs[0].is_date
        for given in (self.result.specification.roles.reading, "x"):
            readings = _round_readings(*(curve if given == "x" else curve[::-1]), given == "x" and is_date)
            conversion = self.stated.calibration.convert(readings, given, self.stated.held[1:])
            if np.any(conversion.status == OK):
                break
        return given, conversion

    def _slope(self, stage: Stage) -> Array:
        if not stage.measured:
            return np.empty(0)
        return stage.stated.calibration.slope(stage.measured.x) if stage.stated else stage.measured.slope


def _round_readings(readings: Array, values: Array, is_date: bool) -> Array:
    """At even steps, unless those would skip much of the values' range, as a thermistor's do."""
    even, order = round_cover(readings.min(), readings.max(), is_date), np.argsort(readings)
    steps = np.abs(np.diff(np.interp(even, readings[order], values[order])))
    is_monotone = np.abs(np.diff(values[order])).sum() <= 1.001 * np.ptp(values)
    if is_date or not is_monotone or steps.max(initial=0) <= LARGEST_STEP * np.ptp(values):
        return even
    order = np.argsort(values)
    wanted = np.interp(default_points(values, False), values[order], readings[order])
    # Short numbers, each within a small share of the way to the next, and rounded into the range.
    wanted = np.sort(wanted)
    place = 10 ** np.floor(np.log10(np.gradient(wanted) / 10))
    inside = np.ceil(readings.min() / place), np.floor(readings.max() / place)
    return np.unique([float(f"{each:.12g}") for each in np.clip(np.round(wanted / place), *inside) * place])


def printed(budget: Budget) -> list[Cell]:
    """U at each point."""
    return list(map(numbers.uncertainty, budget.expanded, np.broadcast_to(budget.floor, len(budget.u))))


def _largest(budgets: list[Budget]) -> Cell:
    cells = (cell for budget in budgets for cell in printed(budget) if cell.value is not None)
    return max(cells, key=lambda cell: float(cell.text), default=Cell(numbers.DASH))
