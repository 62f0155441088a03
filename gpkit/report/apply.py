"""Write a file of readings again, with each one's value and uncertainty beside it."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.curve import STATUSES
from gpkit.calibration.loading import load_calibration
from gpkit.calibration.readings import Converted, convert_table
from gpkit.calibration.roles import Axis
from gpkit.errors import InputError
from gpkit.report import files
from gpkit.report.document import printable
from gpkit.report.numbers import settings
from gpkit.tables import Column, TableError, read_table

SUFFIXES = (".csv", ".xlsx", ".json")
CHUNK = 50_000
SHEET_ROWS = 1_048_576
SERIAL = re.compile(r"^(?:0\d+|\d{16,})$", re.MULTILINE)  # as a number it would lose digits
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")  # a spreadsheet skips white space to find one
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+")


def apply(
    calibration: str | PathLike[str],
    readings: str | PathLike[str],
    *outputs: str | PathLike[str],
    column: str | int | None = None,
    given: Axis | None = None,
    **reading_options: Any,
) -> Converted:
    """`given` says whether the column holds values of the calibration's x or y, if its name does not."""
    paths = list(map(Path, outputs))
    files.check_outputs(paths, [Path(calibration), Path(readings)], SUFFIXES)
    saved = load_calibration(Path(calibration))
    converted = convert_table(saved, read_table(readings, **reading_options), column, given)
    for path in paths:
        writer = {".csv": _csv, ".xlsx": _xlsx, ".json": _json}[path.suffix.lower()]
        files.write(path, writer(converted))
    return converted


def _columns(converted: Converted) -> dict[str, Any]:
    """By heading: the line, the file's own columns, the figures and the status."""
    added: dict[str, Any] = dict(converted.figures)
    if converted.sought.is_date:
        for key in ("value", "lower", "upper"):
            added[key] = np.array(
                [cell.text.strip("–") for cell in settings(added[key], converted.sought)], object
            )
    added["status"] = np.array(STATUSES, dtype=object)[converted.conversion.status]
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


def _chunks(columns: dict[str, Any]) -> Iterator[list[Any]]:
    for start in range(0, len(columns["line"]), CHUNK):
        yield [values[start : start + CHUNK] for values in columns.values()]


def _csv(converted: Converted) -> Iterator[bytes]:
    columns = _columns(converted)
    header = ",".join(map(_csv_text, columns)) + "\n"
    texts = (header, *("".join(values) for values in columns.values() if values.dtype == object))
    yield header.encode(
        "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
    )  # Excel needs the mark to see UTF-8
    for chunk in _chunks(columns):
        cells = [_csv_texts(values) if values.dtype == object else _csv_numbers(values) for values in chunk]
        yield b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n"


def _csv_numbers(values: Array) -> list[bytes]:
    """In full precision. A JSON encoder does this ten times faster than repr."""
    return msgspec.json.encode(values.tolist())[1:-1].replace(b"null", b"").split(b",")


def _csv_texts(values: Any) -> list[bytes]:
    written = {text: _csv_text(text).encode() for text in set(values)}
    return [written[text] for text in values]


def _csv_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',"\r\n') else text


def _json(converted: Converted) -> Iterator[bytes]:
    columns = _columns(converted)
    for number, chunk in enumerate(_chunks(columns)):
        rows = zip(*(values.tolist() for values in chunk), strict=True)
        yield b"," if number else b"["
        yield msgspec.json.encode([dict(zip(columns, row, strict=True)) for row in rows])[1:-1]
    yield b"]\n"


def _xlsx(converted: Converted) -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(converted.table) >= SHEET_ROWS:
        raise InputError(f"A sheet holds {SHEET_ROWS:,} rows, fewer than there are readings. Write a .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if value != value else value  # NaN
        text = WriteOnlyCell(sheet, printable(value))
        text.data_type = "s"
        return text

    columns = _columns(converted)
    sheet.append(list(map(cell, columns)))
    for chunk in _chunks(columns):
        for row in zip(*(values.tolist() for values in chunk), strict=True):
            sheet.append(list(map(cell, row)))
    buffer = io.BytesIO()
    book.save(buffer)
    yield buffer.getvalue()
