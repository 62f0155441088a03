"""Write a file of readings again, with each one's value and uncertainty beside it."""

import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gpkit.calibration.curve import STATUSES
from gpkit.calibration.loading import load_calibration
from gpkit.calibration.readings import Converted, convert_table
from gpkit.calibration.roles import Axis
from gpkit.report import files, sheets
from gpkit.report.numbers import settings
from gpkit.tables import Column, TableError, read_table

SERIAL = re.compile(r"^(?:0\d+|\d{16,})$", re.MULTILINE)  # as a number it would lose digits


def apply(
    calibration: str | PathLike[str],
    readings: str | PathLike[str],
    *outputs: str | PathLike[str],
    column: str | int | None = None,
    given: Axis | None = None,
    by: str | int | None = None,
    **reading_options: Any,
) -> Converted:
    """`given` says whether the column holds values of the calibration's x or y, if its name does not.

    With `by`, the column that names the samples, each sample's mean is converted.
    """
    paths = list(map(Path, outputs))
    files.check_outputs(paths, [Path(calibration), Path(readings)], sheets.WRITERS)
    saved = load_calibration(Path(calibration))
    converted = convert_table(saved, read_table(readings, **reading_options), column, given, by)
    for path in paths:
        files.write(path, sheets.WRITERS[path.suffix.lower()](columns_of(converted)))
    return converted


def in_brief(converted: Converted) -> str:
    counts = zip(np.bincount(converted.conversion.status), STATUSES, strict=False)
    statuses = ", ".join(f"{count:,} {status}" for count, status in counts if count)
    return f"From {converted.given.label} to {converted.sought.label}: {statuses}"


def columns_of(converted: Converted) -> dict[str, Any]:
    """By heading: the line, the file's own columns, the figures and the status."""
    added: dict[str, Any] = dict(converted.figures)
    if converted.sought.is_date:
        for key in ("value", "lower", "upper"):
            added[key] = np.array(
                [cell.text.strip("–") for cell in settings(added[key], converted.sought)], object
            )
    added["status"] = np.array(STATUSES, dtype=object)[converted.conversion.status]
    if converted.samples:
        return {
            f"{key} (sample)" if key in added else key: each for key, each in converted.samples.items()
        } | added
    columns = {"line": converted.table.lines}
    for column in converted.table.columns:
        heading = column.heading or column.name
        is_taken = heading in columns or heading in added
        columns[f"{heading} (column {column.number})" if is_taken else heading] = _cells(column)
    return columns | added


def _cells(column: Column) -> Any:
    if column.kind == "number":
        with suppress(TableError):  # a bad cell in a column that is only carried along
            values = column.values_with_codes
            if np.any(values % 1 > 0):
                return values
            if not SERIAL.search("\n".join(column.text)):
                return values.astype(np.int64) if np.all(np.abs(values) < 1e15) else values
    return np.array(column.text, dtype=object)
