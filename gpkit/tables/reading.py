"""From a file to a Table."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from gpkit.tables.asides import find_asides, second_table, title_of, without
from gpkit.tables.column import Column
from gpkit.tables.errors import MAX_BYTES, MAX_COLUMNS, TableError, check_limit, on_lines, quoted
from gpkit.tables.grid import Grid, Indices
from gpkit.tables.kinds import COMMENT, is_value, kind_of, look
from gpkit.tables.layout import Layout, find_layout
from gpkit.tables.numbers import Marks, proven_mark, unit_in
from gpkit.tables.options import DATE_ORDERS, DECIMALS
from gpkit.tables.table import Table
from gpkit.tables.text import SPACES, decode, text_grid
from gpkit.tables.units import split_unit
from gpkit.tables.workbook import SIGNATURES, workbook_grid


def read_table(
    file: str | PathLike[str] | bytes | bytearray | memoryview,
    name: str | None = None,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    names: str | Sequence[str] | None = None,
    header: int | None = None,
    hidden_rows: str | None = None,
) -> Table:
    """Read a CSV, TSV, text or XLSX file, given as a path or as bytes with a `name` for messages.

    The options are needed only when a TableError asks for one. `decimal` is "." or ",";
    `date_order` is "dmy", "mdy" or "ymd"; `names` replaces the file's column names;
    `header` is the line that holds them, or 0 to use none.
    """
    if decimal not in (None, *DECIMALS) or date_order not in (None, *DATE_ORDERS):
        raise TableError('--decimal must be "." or ",", and --date-order must be dmy, mdy or ymd.')
    if isinstance(file, str | PathLike):
        source = name or Path(file).name or str(file)
        data = _load(Path(file), source)
    else:
        source, data = name or "The file", bytes(file)
    check_limit(source, len(data), MAX_BYTES, "bytes")

    separator, sheet_name, sheets = "", None, list[str]()
    if data.startswith(SIGNATURES):
        grid, sheet_name, sheets = workbook_grid(data, source, sheet, decimal)
        source += f', sheet "{sheet_name}"' * (len(sheets) > 1)
    else:
        grid, separator = text_grid(decode(data, source, encoding), source, decimal)
    check_limit(source, int(grid.widths.max()), MAX_COLUMNS, "columns")

    layout = find_layout(grid, source, header)
    asides = find_asides(grid, layout, decimal)
    hidden = sorted(row for row, reason in asides.items() if reason == "hidden")
    if hidden and not hidden_rows:
        raise TableError(
            f"{source}, {on_lines(grid.lines[hidden].tolist())}: {quoted(grid.row(hidden[0])[0])} is a label "
            "of its own, or marks a reading as a comment. Give --hidden-rows use or --hidden-rows skip."
        )
    asides = {row: reason for row, reason in asides.items() if (reason, hidden_rows) != ("hidden", "use")}
    rows = without(layout.body, asides)
    if (second := second_table(grid, layout, asides)) is not None:
        title, names_line = second
        if not header:
            raise TableError(
                f"{source}, line {grid.lines[title]}: {quoted(title_of(grid, title))} starts a second table. "
                f"Give --header {layout.header_line} for the first or --header {names_line} for the second. "
                "To read them as one, delete that title."
            )
        rows, asides = rows[rows < title], {row: why for row, why in asides.items() if row < title}
    if not len(rows):
        raise TableError(f"{source} has no rows of data. Check that it is the right file.")
    if names is not None:
        layout.names = [each.strip() for each in (names.split(",") if isinstance(names, str) else names)]
    if separator or names is not None:  # a sheet's cells can't slip
        _check_widths(grid, rows, layout, source, separator, names is not None)
    columns = _columns(grid, rows, layout, source, separator, decimal, date_order)
    skipped = {int(grid.lines[row]): reason for row, reason in sorted(asides.items())}
    remarks = [f'Read the sheet "{sheet_name}". Choose another with --sheet.'] * (
        len(sheets) > 1 and sheet is None
    )
    if not layout.names and (separator == SPACES or (separator == "," and not decimal)):
        remarks += _one_number_or_two(grid, rows, source, separator)
    return Table(source, tuple(columns), grid.lines[rows], skipped, sheet_name, tuple(sheets), tuple(remarks))


def _one_number_or_two(grid: Grid, rows: Indices, source: str, separator: str) -> list[str]:
    """With no names above it, "20,5" is either. So are "1,250.5" and "1 250", though seldom one."""
    sample = [grid.row(row) for row in rows[:: len(rows) // 200 + 1]]
    if not all(len(cells) > 1 and is_value(separator.join(cells)) for cells in sample):
        return []
    # A program pads all decimals with zeros or none, so 1871,1120 above 1872,963 is two numbers.
    ends = [cells[1] for cells in sample]
    is_uneven = len(set(map(len, ends))) > 1 and any(re.fullmatch(r"\d+0", end) for end in ends)
    line = quoted(separator.join(sample[0]))
    if (
        is_uneven
        or separator == SPACES
        or not all(len(cells) == 2 and cells[1].isdigit() for cells in sample)
    ):
        return [f"Read {line} as {len(sample[0])} numbers. If it is one, put its name on a line above."]
    raise TableError(
        f"{source}, line {grid.lines[rows[0]]}: {line} is one number or two, and no "
        'names show which. Give --decimal "," for one number with a decimal comma, or --decimal "." for two.'
    )


def _load(path: Path, source: str) -> bytes:
    try:
        check_limit(source, path.stat().st_size, MAX_BYTES, "bytes")
        return path.read_bytes()
    except OSError as error:
        raise TableError(f"{path} can't be opened: {error.strerror}. Check the path.") from None


def _columns(
    grid: Grid,
    rows: Indices,
    layout: Layout,
    source: str,
    separator: str,
    decimal: str | None,
    date_order: str | None,
) -> Iterator[Column]:
    positions = sorted({*grid.positions(rows), *(j for j, name in enumerate(layout.names) if name)})
    lines, cells = grid.lines[rows], {j: grid.column(j, rows) for j in positions}
    samples = {j: cells[j].sample() for j in positions}
    kinds = {j: kind_of(samples[j]) for j in positions}
    # One column's "0,5" settles another's "1,250". A sheet's stored numbers say nothing of its text.
    proofs = {proven_mark(cell) for j in positions if kinds[j] == "number" for cell in samples[j]}
    proofs -= {None} if separator else {None, "."}
    marks = Marks(decimal, proofs.pop() if len(proofs) == 1 else None, separator in ("", ",", SPACES))
    headings, units = (row + [""] * (positions[-1] + 1) for row in (layout.names, layout.units))
    for j in positions:
        if headings[j] or samples[j]:
            name, unit = split_unit(headings[j])
            if not unit and look(units[j]) != "empty":
                unit = split_unit(units[j])[1] or units[j]
            unit = unit or (unit_in(samples[j]) if kinds[j] == "number" else "")
            name = name or f"Column {j + 1}"
            yield Column(
                source,
                j + 1,
                headings[j],
                name,
                unit,
                kinds[j],
                lines,
                cells[j],
                marks,
                date_order,
            )


def _check_widths(
    grid: Grid, rows: Indices, layout: Layout, source: str, separator: str, renamed: bool
) -> None:
    """Refuse rows whose fields may have slipped under the wrong names."""
    widths = grid.widths[rows]
    usual = int(np.bincount(widths).argmax())
    names = list(layout.names)
    while usual > len(layout.names) and names and not names[-1]:
        names.pop()  # every line ends in a separator
    expected = len(names) or usual
    wrong = (widths < expected) & (separator == SPACES) | (renamed and expected > widths.max())
    for position in grid.positions(rows):
        if position >= expected:
            wrong |= grid.column(position, rows).filled()
    # A remark after the last number of a few rows pushes nothing aside.
    remarks = expected - 1 in layout.value_columns and 2 * wrong.sum() < len(rows)
    for row in rows[wrong]:
        cells = grid.row(row)
        while len(cells) > expected and not cells[-1]:
            cells.pop()
        if any(COMMENT.match(cell) or (remarks and look(cell) == "word") for cell in cells[expected:][:1]):
            continue
        found = f"{source}, line {grid.lines[row]} has {len(cells)} fields"
        if not names or 2 * wrong.sum() < len(rows):
            remedy = "Write NA for a missing value" if len(cells) < expected else "Look for a stray separator"
            raise TableError(f"{found} where {expected} are expected. {remedy}.")
        giver = "--names gives" if renamed else f"line {layout.header_line} has"
        raise TableError(
            f"{found}, but {giver} {expected} names, so it is unclear which name belongs to which field. "
            f"Give all {len(cells)} names with --names, or ignore the names with --header 0."
            + " If the numbers have decimal commas, save the file with semicolons."
            * (separator == ",")
        )
