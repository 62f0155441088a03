"""A workbook's sheets: XLSX through openpyxl, which also gives formats; XLS and ODS through calamine."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import openpyxl
import python_calamine as calamine
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from gpkit.tables.errors import MAX_COLUMNS, MAX_ROWS, check_limit

ASIAN_DATES = {*range(27, 37), *range(50, 59)}  # built-in formats that openpyxl does not know
LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')  # the parts of a number format that are only shown
ODS_DURATION = re.compile(r"^PT(\d+)H(\d+)M([\d.]+)S$")  # calamine leaves one of 24 hours or more as text
ELAPSED_DAYS = 366  # a "date" in the first year of a workbook's calendar is a time past 24 hours


class Sheet(NamedTuple):
    rows: list[list[object]]
    merged: list[tuple[int, int, int]]  # column, first row and last row, from 0
    hidden: Sequence[int] = ()  # this and the next as in Grid
    uncalculated: Sequence[tuple[int, int]] = ()


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public readers give a formula or its result, and hide merges when they stream."""

    def parse_cell(self, element: Any) -> Any:
        return super().parse_cell(element) | {"is_formula": element.find(FORMULA_TAG) is not None}


class Xlsx:
    def __init__(self, data: bytes, source: str) -> None:
        self.book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        self.source = source
        self.visible = {sheet.title: sheet.sheet_state == "visible" for sheet in self.book.worksheets}
        self.excel_calculated = "xl/calcChain.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()

    def read(self, title: str, most_rows: int | None = None) -> Sheet:
        stored, rows, formulas = self.book[title], list[list[object]](), []
        parser = _Parser(stored._get_source(), stored._shared_strings, data_only=True)
        format_of = cache(partial(_number_format, stored))
        for line, cells in islice(parser.parse(), most_rows):
            formulas += [cell for cell in cells if cell["is_formula"] and cell["data_type"] != "str"]
            if filled := {cell["column"]: cell for cell in cells if cell["value"] is not None}:
                _check_size(self.source, line, max(filled))
                shown = {j: self._shown(c["value"], format_of(c["style_id"])) for j, c in filled.items()}
                rows += [[]] * (line - len(rows))
                rows[line - 1] = [shown.get(j + 1) for j in range(max(filled))]
        merges = parser.merged_cells.mergeCell if parser.merged_cells else []
        merged = [(each.min_col - 1, each.min_row - 1, each.max_row - 1) for each in merges]
        shown_as = parser.row_dimensions.items()
        hidden = [int(line) - 1 for line, row in shown_as if row.get("hidden") in ("1", "true")]
        # A library that writes a formula stores no result for it, or a zero.
        is_calculated = self.excel_calculated or any(cell["value"] for cell in formulas)
        return Sheet(rows, merged, hidden, [(c["row"], c["column"]) for c in formulas if not is_calculated])

    def _shown(self, value: Any, number_format: str) -> object:
        """The stored value in full, but as a percentage, a date or a time where the sheet shows one."""
        if isinstance(value, str):
            return unescape(value)
        if type(value) not in (int, float) or number_format == "General":
            return value
        if not is_date_format(number_format):
            return f"{value * 100:.15g}%" if "%" in LITERAL.sub("", number_format) else value
        try:
            is_elapsed = value < ELAPSED_DAYS or is_timedelta_format(number_format)
            moment = from_excel(value, self.book.epoch, timedelta=is_elapsed)
        except (OverflowError, ValueError):
            return "#VALUE!"
        return moment if is_elapsed or value % 1 or "h" in number_format.lower() else moment.date()


class XlsOrOds:
    def __init__(self, data: bytes, source: str) -> None:
        self.book, self.source = calamine.load_workbook(io.BytesIO(data)), source
        shown = calamine.SheetVisibleEnum.Visible
        self.visible = {sheet.name: sheet.visible == shown for sheet in self.book.sheets_metadata}
        self.has_merges = not zipfile.is_zipfile(io.BytesIO(data))  # calamine finds none in ODS

    def read(self, title: str, most_rows: int | None = None) -> Sheet:
        stored = self.book.get_sheet_by_name(title, load_merged_cells=self.has_merges)
        _check_size(self.source, *(last + 1 for last in stored.end or (0, 0)))
        rows = stored.to_python(skip_empty_area=False, nrows=most_rows, preserve_errors=True)
        merges = stored.merged_cell_ranges if self.has_merges else []
        merged = [(column, first, last) for (first, column), (last, _) in merges]
        return Sheet([list(map(self._shown, row)) for row in rows], merged)

    def _shown(self, value: object) -> object:
        if isinstance(value, date) and 0 < to_excel(value) < ELAPSED_DAYS:
            return timedelta(days=to_excel(value))
        if isinstance(value, str | calamine.CellError):
            return ODS_DURATION.sub(r"\1:\2:\3", value) if isinstance(value, str) else value.value
        return int(value) if isinstance(value, float) and repr(value).endswith(".0") else value


def _number_format(sheet: Any, style: int) -> str:
    cell = ReadOnlyCell(sheet, 1, 1, None, style_id=style)
    return "yyyy-mm-dd" if cell.style_array.numFmtId in ASIAN_DATES else str(cell.number_format)


def _check_size(source: str, rows: int, columns: int) -> None:
    check_limit(source, columns, MAX_COLUMNS, "columns")
    check_limit(source, rows, MAX_ROWS, "rows")
