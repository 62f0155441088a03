"""A file of new readings, converted with a saved calibration."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.curve import Calibration, Conversion
from gpkit.calibration.measurements import quantity_of
from gpkit.calibration.roles import TIME, Axis, Quantity
from gpkit.tables import Column, Table, TableError
from gpkit.tables.units import folded

# A unit's symbol, and its other spellings in any case.
SPELLINGS = {
    "C": r"(?:°|deg(?:rees?)?\.?)?celsius|(?:°|deg(?:rees?)?\.?)c|摄氏度",
    "F": r"(?:°|deg(?:rees?)?\.?)?fahrenheit|(?:°|deg(?:rees?)?\.?)f",
    "K": r"kelvins?|(?:°|deg(?:rees?)?\.?)k",
    "°": r"deg(?:rees?)?|度",
    "%": r"%r\.?h\.?|^rh$|percent",
    "Ω": r"ohms?|欧姆?",
    "V": r"volts?|伏特?",
    "A": r"amp(?:ere)?s?|安培?",
    "Pa": r"pascals?|帕",
    "s": r"sec(?:ond)?s?|秒",
    "min": r"min(?:ute)?s?|分钟",
    "h": r"hours?|hrs?|小时",
    "m": r"milli|met(?:re|er)s?|[毫米]",
    "u": r"μ|micro|微",
    "k": r"kilo|千",
    "M": r"mega|兆",
}
SI_SYMBOL = re.compile(r"[pnumcdhkMG]?(?:[mgsAVWJNFHTSKCΩ]|Pa|Hz|Nm)")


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
        map(_symbols, (column.unit, x.unit, y.unit)),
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


def units_differ(first: str, second: str) -> bool:
    """Case counts where it makes another unit, as in mΩ and MΩ or Pa and pA, but not in KPa or PSI."""
    a, b = _symbols(first), _symbols(second)
    if a.casefold() != b.casefold():
        return bool(a and b)  # a column may not state its unit
    pairs = zip(re.findall(r"[^\W\d]+", a), re.findall(r"[^\W\d]+", b), strict=False)
    return any(
        x != y and ({x[0], y[0]} == {"m", "M"} or all(map(SI_SYMBOL.fullmatch, (x, y)))) for x, y in pairs
    )


def _symbols(unit: str) -> str:
    """One spelling for each unit. Unicode's own rules settle ℃, µ, Ω and m²."""
    unit = re.sub(r"[\s^·*]", "", unicodedata.normalize("NFKC", re.sub("[º˚]", "°", unit)))
    for symbol, others in SPELLINGS.items():
        unit = re.sub(others, symbol, unit, flags=re.IGNORECASE)
    return unit.strip("-")
