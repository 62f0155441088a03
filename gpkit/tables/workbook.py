"""One sheet of a workbook as a grid."""

import io
import re
import warnings
import zipfile
from datetime import timedelta

from gpkit.tables.errors import MAX_BYTES, SheetError, TableError, check_limit, listed, quoted
from gpkit.tables.grid import SAMPLE, Grid
from gpkit.tables.kinds import is_value
from gpkit.tables.sheets import XlsOrOds, Xlsx
from gpkit.tables.units import folded


def workbook_grid(
    data: bytes, source: str, wanted: str | int | None, decimal: str | None
) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells, the sheet's name, and the names of all sheets."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist() if data.startswith(b"PK") else []
        check_limit(source, sum(part.file_size for part in parts), MAX_BYTES, "bytes once unpacked")
        is_xlsx = any(part.filename == "[Content_Types].xml" for part in parts)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not read
            book = Xlsx(data, source) if is_xlsx else XlsOrOds(data, source)
            title = _with_a_table(book) if wanted is None else _named(book, wanted)
            sheet = book.read(title)
    except TableError:
        raise
    except Exception as error:  # the libraries have no common base for the ways that a file can be damaged
        raise TableError(
            f"{source} is not a readable XLSX, XLS or ODS workbook. It may be damaged, locked by a password "
            "or in another format. Open it in a spreadsheet program and save it as XLSX or CSV."
        ) from error
    texts = (cell for row in sheet.rows for cell in row if isinstance(cell, str))
    commas = decimal == "," or any(re.search(r"\d,\d", text) for text in texts)
    rows = [[_text(cell, commas) for cell in row] for row in sheet.rows]
    for column, first, last in sheet.merged:
        # A row with nothing of its own is only the lower half of a tall row.
        for row in filter(any, rows[first + 1 : last + 1] if rows[first:] and rows[first][column:] else []):
            row += [""] * (column + 1 - len(row))
            row[column] = rows[first][column]
    grid = Grid(rows, source + f', sheet "{title}"' * (len(book.visible) > 1))
    grid.hidden, grid.uncalculated = sheet.hidden, sheet.uncalculated
    if len(book.visible) > 1 and wanted is None:
        grid.remarks.append(f'Read the sheet "{title}". Choose another with --sheet.')
    if not is_xlsx:
        unseen = "hidden rows, merged cells" if parts else "hidden rows"
        grid.remarks.append(f"Save as XLSX if the sheet has {unseen} or percentages: 45% is read as 0.45.")
    return grid, title, tuple(book.visible)


def _named(book: Xlsx | XlsOrOds, wanted: str | int) -> str:
    titles = list(book.visible)
    found = [title for title in titles if title == wanted]
    found += [title for number, title in enumerate(titles, 1) if str(number) == str(wanted)]
    found += [title for title in titles if folded(title) == folded(str(wanted))]
    if not found:
        choices = listed(list(map(quoted, titles)))
        raise TableError(f"{book.source} has no sheet {quoted(str(wanted))}. Give --sheet one of {choices}.")
    return found[0]


def _with_a_table(book: Xlsx | XlsOrOds) -> str:
    titles = [title for title, visible in book.visible.items() if visible] or list(book.visible)
    if len(titles) == 1:
        return titles[0]
    counts = {
        title: [sum(is_value(_text(cell, False)) for cell in row) for row in book.read(title, SAMPLE).rows]
        for title in titles
    }
    # A cover sheet has a few numbers too, but not rows of them.
    for least in (2, 1):
        tables = [title for title in titles if sum(count >= least for count in counts[title]) >= 3]
        if len(tables) > 1:
            choices = listed(list(map(quoted, tables)))
            error = SheetError(f"{book.source} has a table on each of {choices}. Choose one with --sheet.")
            error.sheets = list(book.visible)
            raise error
        if tables:
            return tables[0]
    return max(titles, key=lambda title: sum(counts[title]))


def _text(value: object, commas: bool) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, str):
        return value.encode(errors="replace").decode().replace("\0", "").strip()
    text = "" if value is None else str(value)
    # Beside text with decimal commas, a stored 1.125 must not pass for thousands.
    return text + "0" * (commas and isinstance(value, float) and text[-4:-3] == "." and "e" not in text)
