"""A file of new readings, converted with a saved calibration."""

from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.curve import Calibration, Conversion
from gpkit.calibration.measurements import quantity_of
from gpkit.calibration.roles import TIME, Axis, Quantity
from gpkit.calibration.units import unit_symbol, units_differ
from gpkit.tables import Column, Table, TableError
from gpkit.tables.units import folded


@dataclass(frozen=True, eq=False)
class Converted:
    table: Table
    given: Quantity  # what the readings were taken to be
    sought: Quantity
    conversion: Conversion
    figures: dict[str, Array]  # the value, its uncertainty and its interval, a row per reading


def convert_table(
    calibration: Calibration, table: Table, column: str | int | None = None, given: Axis | None = None
) -> Converted:
    """Further inputs are found in the table by their names."""
    readings = _readings(calibration, table, column)
    if given is None:
        given, usual = _axis_of(calibration, quantity_of(readings)), calibration.roles.reading
        if calibration.roles.is_comparison and given != usual:
            raise TableError(
                f'{table.source}: "{readings.name}" is the name of the calibration\'s reference. Add --given '
                f"{usual} if it holds the instrument's readings, or --given {given} if reference values."
            )
    _check_unit(readings, calibration.quantity(given))
    conditions = np.empty((len(table), 0))
    for quantity in calibration.inputs[1:]:
        try:
            further = table.column(quantity.name)
        except TableError as error:
            raise TableError(f'The calibration also depends on "{quantity.name}". {error}') from None
        _check_unit(further, quantity)
        conditions = np.column_stack([conditions, further.values_with_codes])

    # Nothing is fitted here, and an error code is marked as out of range like any other far reading.
    conversion = calibration.convert(readings.values_with_codes, given, conditions)
    value, budget = conversion.value, conversion.budget
    expanded = conversion.spread(budget.expanded)
    figures = {
        "value": value,
        "u": conversion.spread(budget.u),
        "k": conversion.spread(budget.k),
        "U": expanded,
        "lower": value - expanded,
        "upper": value + expanded,
    }
    sought = calibration.quantity("y" if given == "x" else "x")
    figures |= calibration.derived(conversion, given)
    return Converted(table, calibration.quantity(given), sought, conversion, figures)


def _readings(calibration: Calibration, table: Table, column: str | int | None) -> Column:
    if column is not None:
        return table.column(column)
    usual = folded(calibration.quantity(calibration.roles.reading).name)
    named = [each for each in table.numeric if folded(each.name) == usual]
    if len(found := named or table.numeric) != 1:
        raise TableError(f"{table.source}: say with --column which of {table.names} holds the readings.")
    return found[0]


def _axis_of(calibration: Calibration, column: Quantity) -> Axis:
    """By name, then by unit, then as the calibration is normally used."""
    x, y = calibration.inputs[0], calibration.output
    for ours, of_x, of_y in (
        (folded(column.name), folded(x.name), folded(y.name)),
        map(unit_symbol, (column.unit, x.unit, y.unit)),
    ):
        # "Column 1" in a file without names says nothing.
        if ours and not ours.startswith("column") and (ours == of_x) != (ours == of_y):
            return "x" if ours == of_x else "y"
    if calibration.roles.is_drift:
        return "x" if column.is_date or column.is_called(TIME) else "y"
    return calibration.roles.reading


def _check_unit(column: Column, wanted: Quantity) -> None:
    found = quantity_of(column)
    if found.kind != wanted.kind or units_differ(found.unit, wanted.unit):
        raise TableError(
            f'{column.source}: "{column.label}" does not match the calibration\'s "{wanted.label}". '
            "Convert it to the same unit, or choose another --column."
        )
