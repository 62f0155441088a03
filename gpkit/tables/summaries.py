"""Rows that summarise other rows. A label alone is not enough: a sensor may be called "Max"."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from gpkit.arrays import Array, Indices
from gpkit.tables.errors import CellError
from gpkit.tables.grid import Cells, Grid, Mask, groups, sample, start_with
from gpkit.tables.kinds import kind_of
from gpkit.tables.numbers import Marks, by_shape, parse_numbers

Statistic = Callable[[Array], Any]
SD = r"st(?:an)?d(?:ard)?\.?[ _]?(?:dev(?:iation)?|abw(?:eichung)?)|std|s\.?d|[eé]cart.type|标准偏?差"
STATISTICS: dict[str, tuple[Statistic, ...]] = {
    "mean|averages?|avg|mittel(?:wert)?|durchschnitt|moyenne|promedio|m[eé]dia|среднее|平均[值数]?|均值": (
        np.mean,
    ),
    "(?:sub)?totals?|totale|sum|summe|somme|suma|gesamt|итого|[合总小]计|总和": (np.sum,),
    SD: (np.std, lambda values: np.std(values, ddof=1)),
    "summary|slope|intercept|r²|汇总|斜率|截距": (np.mean,),
    "median|中位数": (np.median,),
    "min(?:imum)?|最小值": (np.min,),
    "max(?:imum)?|最大值": (np.max,),
    "count|anzahl|n|计数": (len,),
    "range|span|极差": (np.ptp,),
    "var(?:iance)?|方差": (np.var, lambda values: np.var(values, ddof=1)),
    "overall|rms|rsd|sem|cv": (np.mean,),
}
PLAIN_WORDS = list(STATISTICS)[:4]
# The other words are also names and parts of "n/a" or "max 5", so they must end the label.
ENDING = {True: r"(?![^\W_])", False: r"(?: values?| \(.*\))?\W*$"}
WORDS = {
    re.compile(rf"(?<![^\s_-])(?:{words}){ENDING[words in PLAIN_WORDS]}", re.I): statistics
    for words, statistics in STATISTICS.items()
}
# These name nothing but a summary, when they stand alone under the table.
PLAIN = re.compile(rf"(?:grand |overall )?(?:{'|'.join(PLAIN_WORDS)})(?: values?)?\W*", re.I)
# Above or below the readings, these state something about each column.
ABOUT_COLUMNS = re.compile(
    r"(?i)(\w+ )?(uncertainty|resolution|tolerance|accuracy|不确定度|分辨力)( ?\(.*\))?\W*"
)


def statistics_named(label: str) -> list[Statistic]:
    return [each for words, statistics in WORDS.items() if words.search(label) for each in statistics]


class Summaries:
    """Finds summaries among rows whose value columns look like data. Positions count within `rows`."""

    def __init__(self, grid: Grid, rows: Indices, value_columns: list[int], decimal: str | None) -> None:
        self.grid, self.rows, self.value_columns, self.decimal = grid, rows, value_columns, decimal

    def find(self) -> list[int]:
        found, gaps = self._unlabelled(), [self.grid.column(j, self.rows) == "" for j in self.value_columns]
        incomplete = np.logical_or.reduce(gaps)
        for position in self.grid.positions(self.rows):
            if position not in self.value_columns:
                labels = self.grid.column(position, self.rows)
                found |= self._by_name(labels, position < self.value_columns[0])
                found |= self._by_form(labels, incomplete)
                if position < self.value_columns[0]:
                    found |= self._about_columns(labels)
        return sorted(found)

    def _by_name(self, labels: Cells, leftmost: bool) -> set[int]:
        """Rows labelled "Mean" or the like, which hold that statistic or close the table."""
        worded = np.flatnonzero((labels != "") & ~start_with(labels))
        shapes = by_shape(labels[worded].tolist()).items()
        named = np.sort([row for shape, at in shapes if statistics_named(shape) for row in worded[at]])
        if not len(named):
            return set()
        data, found, closing = np.setdiff1d(np.arange(len(labels)), named), set[int](), {}
        for label, at in groups(labels[named]).items():
            if all(self._holds(row, statistics_named(label), data, named) for row in named[at]):
                found.update(named[at])
            if len(at) == 1 and len(data) and named[at[0]] > data[-1]:
                closing[label] = named[at[0]]
        if found & set(closing.values()) or (leftmost and any(map(PLAIN.fullmatch, closing))):
            found |= set(closing.values())
        return found

    def _about_columns(self, labels: Cells) -> set[int]:
        ends = (range(len(labels)), reversed(range(len(labels))))
        found = {at for end in ends for at in takewhile(lambda at: ABOUT_COLUMNS.fullmatch(labels[at]), end)}
        return found if len(set(labels[list(found)])) == len(found) else set()

    def _by_form(self, labels: Cells, incomplete: Mask) -> set[int]:
        """A logger's second type of record: its own label, a field left out, and the means of a block."""
        odd = np.flatnonzero((labels != "") & incomplete)
        if not 2 <= len(odd) <= len(labels) / 3:
            return set()
        data, found = np.setdiff1d(np.arange(len(labels)), odd), set[int]()
        usual = set(labels[data].tolist())
        for label, at in groups(labels[odd]).items():
            repeated = len(at) > 1 and label not in usual
            if repeated and all(self._holds(row, [np.mean], data, odd, least=2) for row in odd[at]):
                found.update(odd[at])
        return found

    def _unlabelled(self) -> set[int]:
        """A last row, set apart by a gap or by an empty first cell, that holds the totals or the means."""
        last, steps = len(self.rows) - 1, np.diff(self.rows)
        if last < 5:
            return set()
        has_first = self.grid.column(0, self.rows) != ""
        apart = steps[-1] > steps[:-1].max() or (has_first[:-1].all() and not has_first[-1])
        is_summary = apart and self._holds(last, [np.sum, np.mean], np.arange(last), np.array([last]))
        return {last} if is_summary else set()

    def _holds(
        self, row: int, statistics: list[Statistic], data: Indices, others: Indices, least: int = 1
    ) -> bool:
        """Whether each number in a row is that statistic of the block above, the block below, or all data."""
        at = int(np.searchsorted(data, row))
        ends = [0, len(data)]
        if at and (before := np.searchsorted(others, data[at - 1])):
            ends[0] = int(np.searchsorted(data, others[before - 1]))
        if at < len(data) and (after := np.searchsorted(others, data[at])) < len(others):
            ends[1] = int(np.searchsorted(data, others[after]))
        blocks = [data[ends[0] : at], data[at : ends[1]]] + [data] * (at in (0, len(data)))
        cells = self.grid.row(self.rows[row])
        stated = [(values, cells[j]) for j, values in self._numbers.items() if not np.isnan(values[row])]

        def agrees(values: Array, cell: str, statistic: Statistic, block: Indices) -> bool:
            known = values[block][~np.isnan(values[block])]
            return len(known) > 1 and abs(statistic(known) - values[row]) <= _rounding(cell, values[row])

        return len(stated) >= least and any(
            all(agrees(values, cell, statistic, block) for values, cell in stated)
            for block in blocks
            for statistic in statistics
        )

    @cached_property
    def _numbers(self) -> dict[int, Array]:
        numbers = {}
        for position in self.value_columns:
            cells = self.grid.column(position, self.rows)
            if kind_of(sample(cells)) == "number":
                with suppress(CellError):  # reported if the user asks for this column
                    numbers[position] = parse_numbers(cells, Marks(self.decimal)).values
        return numbers


def _rounding(cell: str, value: float) -> float:
    match = re.search(r"(?:[.,](\d*))?(?:[eE]([-+]?\d+))?\D*$", cell)
    places = len(match[1] or "") - int(match[2] or 0) if match else 0
    return float(0.51 * 10.0 ** -max(places, -300) + 1e-12 * abs(value))
