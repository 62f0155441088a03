"""Columns of numbers and text, written as CSV, XLSX or JSON. Text stays text."""

import io
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.report.document import printable

Sheet = dict[str, Any]  # an array for each heading

CHUNK = 50_000
SHEET_ROWS = 1_048_576
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")  # a spreadsheet skips white space to find one
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+")


def _length(columns: Sheet) -> int:
    return len(next(iter(columns.values())))


def _chunks(columns: Sheet) -> Iterator[list[Any]]:
    for start in range(0, _length(columns), CHUNK):
        yield [values[start : start + CHUNK] for values in columns.values()]


def _csv(columns: Sheet) -> Iterator[bytes]:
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


def _json(columns: Sheet) -> Iterator[bytes]:
    for number, chunk in enumerate(_chunks(columns)):
        rows = zip(*(values.tolist() for values in chunk), strict=True)
        yield b"," if number else b"["
        yield msgspec.json.encode([dict(zip(columns, row, strict=True)) for row in rows])[1:-1]
    yield b"]\n"


def _xlsx(columns: Sheet) -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if _length(columns) >= SHEET_ROWS:
        raise InputError(f"A sheet holds {SHEET_ROWS:,} rows, fewer than there are readings. Write a .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if value != value else value  # NaN
        text = WriteOnlyCell(sheet, printable(value))
        text.data_type = "s"
        return text

    sheet.append(list(map(cell, columns)))
    for chunk in _chunks(columns):
        for row in zip(*(values.tolist() for values in chunk), strict=True):
            sheet.append(list(map(cell, row)))
    buffer = io.BytesIO()
    book.save(buffer)
    yield buffer.getvalue()


WRITERS = {".csv": _csv, ".xlsx": _xlsx, ".json": _json}
