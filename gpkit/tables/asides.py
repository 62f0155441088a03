"""Rows among the data that are not data. A row in doubt is kept, so that its bad cell is reported."""

import re
from collections import defaultdict
from itertools import takewhile

import numpy as np

from gpkit.tables.grid import Grid, Indices
from gpkit.tables.kinds import COMMENT, VALUES, is_setting, is_value, look
from gpkit.tables.layout import Layout
from gpkit.tables.summaries import Summaries, statistics_named

PAGE_OR_TIME = re.compile(r"(?i)\bpage\b|页|\d:\d\d")


def find_asides(grid: Grid, layout: Layout, decimal: str | None) -> dict[int, str]:
    """Row -> "comment", "hidden", "note", "repeated header" or "summary"."""
    body, columns = layout.body, layout.value_columns
    if not len(body):
        return {}
    first = grid.column(columns[0], body)
    suspect = ~first.start_like_numbers()
    unusual = np.flatnonzero(suspect)
    for shape, rows, _ in first[unusual].by_shape():
        suspect[unusual[rows]] = not is_value(shape)
    suspect |= grid.widths[body] <= min(1, columns[-1])

    # The footer is what follows the last row that starts with a value.
    footer = len(body)
    while footer and (suspect[footer - 1] or look(first[footer - 1 : footer].text()[0]) == "word"):
        footer -= 1
    suspect[footer:] = True
    steps = np.diff(grid.lines[body], prepend=0)
    gaps = np.flatnonzero(steps[footer:] > np.median(steps[-1000:])) + footer
    apart = int(gaps[0]) if len(gaps) else len(body)

    marked = _marked(grid, layout)
    asides = {row: reason for row, reason in marked.items() if reason}
    for at in np.flatnonzero(suspect).tolist():
        row = int(body[at])
        if row not in marked and (reason := _reason(grid.row(row), layout, at >= footer, at >= apart)):
            asides[row] = reason
    rest = without(body, asides)
    if len(rest):
        asides |= dict.fromkeys(rest[Summaries(grid, rest, columns, decimal).find()].tolist(), "summary")
    return asides


def second_table(grid: Grid, layout: Layout, asides: dict[int, str]) -> tuple[int, int] | None:
    """(its title's row, its names' line). Names under a new title, such as "As left", start another table.

    Names that come again with no title, or the same one, are a new page or a logger's restart.
    """
    repeats = sorted(row for row, reason in asides.items() if reason == "repeated header")
    if not repeats:
        return None
    columns, above = layout.value_columns, np.flatnonzero(grid.lines < layout.header_line)[::-1].tolist()
    preamble = takewhile(lambda row: sum(map(is_value, grid.row(row))) < len(columns), above)
    first_titles = {title_of(grid, row) for row in preamble}
    for repeat in repeats:
        for row in reversed(layout.body[: np.searchsorted(layout.body, repeat)]):
            if asides.get(row) not in ("note", "comment"):
                break
            title, cells = title_of(grid, row), grid.row(row)
            is_routine = title in first_titles or (is_setting(cells, columns) and title not in cells)
            if not (is_routine or PAGE_OR_TIME.search(title)):
                return int(row), int(grid.lines[repeat])
    return None


def title_of(grid: Grid, row: int) -> str:
    return " ".join(filter(None, grid.row(row)))


def without(rows: Indices, asides: dict[int, str]) -> Indices:
    return rows[~np.isin(rows, list(asides))] if asides else rows


def _marked(grid: Grid, layout: Layout) -> dict[int, str | None]:
    """Rows that start with a comment mark. None for data: "#B2" may be the name of a sensor."""
    body, columns = layout.body, layout.value_columns
    labels = grid.column(0, body)
    groups = defaultdict(list)
    for row in body[np.isin(labels.first_bytes(), list(b"#/%"))].tolist():
        groups[grid.row(row)[0]].append(row)
    usual = set(labels.text()) if groups else set()

    def is_data(cells: list[str]) -> bool:
        looks = {look(cells[j]) if j < len(cells) else "word" for j in columns}
        return "word" not in looks and bool(looks & VALUES)

    reasons: dict[int, str | None] = {}
    for label, rows in groups.items():
        if mark := COMMENT.match(label):
            if columns[0] == 0 or not any(is_data(grid.row(row)) for row in rows):
                reasons |= dict.fromkeys(rows, "comment")
            else:
                reasons |= dict.fromkeys(rows, "hidden" if label[mark.end() :] in usual - {""} else None)
    return reasons


def _reason(cells: list[str], layout: Layout, in_footer: bool, apart: bool) -> str | None:
    columns = layout.value_columns
    filled = [j for j, cell in enumerate(cells) if cell]
    looks = {look(cells[j]) for j in filled if j in columns} - {"empty"}
    if cells in (layout.names, layout.units):
        return "repeated header"
    if not filled or (COMMENT.match(cells[filled[0]]) and (filled[0] in columns or looks <= {"word"})):
        return "comment"
    labels = list(takewhile(lambda j: not is_value(cells[j]), filled))
    if any(j in columns and statistics_named(cells[j]) for j in labels):
        return "summary"
    if look(cells[filled[0]]) != "word":
        return None
    if is_setting(cells, columns):
        return "note"
    if filled[0] < columns[0]:
        # A label in its own column is a row of data, even with no readings, unless it stands apart.
        return "note" if len(cells) == 1 or (apart and looks <= {"word"}) else None
    # In a table of one column, a lone word may stand for a reading.
    lone = len(filled) == 1 and (len(columns) > 1 or filled[0] not in columns)
    return (
        "note"
        if lone
        or apart
        or (in_footer and looks == {"word"} and len(filled) + len(cells[filled[0]].split()) > 2)
        else None
    )
