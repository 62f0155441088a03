"""Cells as dates and times, in seconds since 1970. A time with no zone is taken as UTC."""

import re
from datetime import UTC, datetime
from functools import cache, lru_cache

import numpy as np

from gpkit.arrays import Array
from gpkit.tables.errors import CellError
from gpkit.tables.grid import Cells, cells_of
from gpkit.tables.numbers import TO_ASCII, Parsed, by_shape, is_missing, shape_of

DAY = 86_400
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:size]: n for n, name in enumerate(MONTHS.split(), 1) for size in (3, 4, 9)}
_NAME = rf"(?P<name>{'|'.join(MONTH_NUMBERS)})\.?"
_DATES = [
    r"(?P<year>0000)(?P<mark>[-/.])(?P<month>00?)(?P=mark)(?P<day>00?)",
    r"(?P<year>0000)[-/](?P<month>00)",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)(?=[T ]0)",
    r"(?P<year>0000)年(?P<month>00?)月(?:(?P<day>00?)日)?",
    r"(?P<a>00?)(?P<mark>[-/.])(?P<b>00?)(?P=mark)(?P<c>0000|00)",
    rf"(?P<day>00?)(?:st|nd|rd|th|\.)?[- /]?{_NAME}[- /,]*(?P<year>0000|00)",
    rf"{_NAME}[- ](?:(?P<day>00?)(?:st|nd|rd|th)?,?[- ])?(?P<year>0000)",
]
_TIME = (
    r"(?P<before>上午|下午)? ?(?P<hour>0{1,4}):(?P<minute>00)"
    r"(?::(?P<second>00(?:[.,]0{1,9})?))?"
    r" ?(?P<after>[ap]\.?m\.?)? ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
PATTERNS = [re.compile(rf"{_WEEKDAY}(?P<date>{date})(?:(?:[T_]|,? +){_TIME})?", re.I) for date in _DATES]
PATTERNS.append(re.compile(_TIME, re.I))
NOT_A_DATE = "is not a date. Write it as 2024-03-01 14:30 or leave the cell empty."


@lru_cache(maxsize=4096)
def date_match(shape: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(shape) for pattern in PATTERNS)), None)


def parts_of(cell: str) -> tuple[bool, bool]:
    """Whether a cell has a date, and whether it has a time of day."""
    match = date_match(shape_of(cell))
    return (match.re is not PATTERNS[-1], bool(match["hour"])) if match else (False, False)


def has_offset(cell: str) -> bool:
    return bool((match := date_match(shape_of(cell))) and match["sign"])


def parse_dates(cells: Cells, order: str | None) -> Parsed:
    """NaN for an empty cell. Without `order`, the column must show which field is the day."""
    texts, found = "\0".join(cells.tolist()).translate(TO_ASCII).split("\0"), []
    cells = cells_of(texts)
    for shape, rows in by_shape(texts).items():
        if match := date_match(shape):
            found.append((match, rows, _time_of_day(match, cells[rows])))
        elif not is_missing(shape):
            raise CellError(rows[0], NOT_A_DATE)
    undated = [rows[0] for match, rows, *_ in found if match.re is PATTERNS[-1]]
    if 0 < len(undated) < len(found):
        raise CellError(undated[0], NOT_A_DATE)

    unordered = [match for match, *_ in found if "a" in match.re.groupindex]
    orders = [order or "dmy"] + ["mdy"] * (not order and any(match["mark"] != "." for match in unordered))
    if not order and unordered and all(match["c"] == "00" for match in unordered):
        orders.append("ymd")
    results, invalid = {}, {}
    for each in orders:
        results[each], invalid[each] = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
        for match, rows, times in found:
            results[each][rows] = seconds = times if undated else times + _midnights(match, cells[rows], each)
            invalid[each][rows] = np.isnan(seconds)
    valid = [each for each in orders if not invalid[each].any()]
    if not order and "ymd" in valid:
        # Year first is rare with two digits: consider it only if it packs the dates closer together.
        span = {each: np.fmax.reduce(results[each]) - np.fmin.reduce(results[each]) for each in orders}
        if not all(span[each] > span["ymd"] for each in valid[:-1] or orders[:-1]):
            valid.remove("ymd")
    if not valid:
        nearest = min(invalid.values(), key=lambda rows: (not rows.any(), rows.sum()))
        raise CellError(nearest.argmax(), "is not a real date or time. Correct it, or check --date-order.")
    for other in valid[1:]:
        if (differs := np.abs(results[other] - results[valid[0]]) > 0).any():
            remedy = "Give " + " or ".join(f"--date-order {each}" for each in valid)
            raise CellError(differs.argmax(), f"is ambiguous: no date shows which is the day. {remedy}.")
    values = _past_midnight(results[valid[0]]) if undated else results[valid[0]]
    return Parsed(values, date_order=valid[0] if len(valid) == 1 and unordered else order)


def _midnights(match: re.Match[str], cells: Cells, order: str) -> Array:
    """The start of each cell's day, or NaN where there is no such date."""
    spans = {name: slice(*match.span(name)) for name, text in match.groupdict().items() if text}
    if "a" in spans:
        spans = {name: spans["abc"[order.index(name[0])]] for name in ("year", "month", "day")}

    @cache  # a log has many rows for each day
    def midnight(text: str) -> float:
        year, day = text[spans["year"]], text[spans["day"]] if "day" in spans else 1
        month = text[spans["month"]] if "month" in spans else MONTH_NUMBERS[match["name"].lower()]
        try:
            date = datetime.strptime(f"{year} {month} {day}", "%y %m %d" if len(year) == 2 else "%Y %m %d")
        except ValueError:
            return np.nan
        return date.replace(tzinfo=UTC).timestamp()

    return np.array(list(map(midnight, np.strings.slice(cells, match.end("date")).tolist())))


def _time_of_day(match: re.Match[str], cells: Cells) -> Array:
    """Seconds since midnight in UTC, or NaN where there is no such time."""

    def field(name: str) -> Array:
        if not match[name]:
            return np.zeros(len(cells))
        text = np.strings.slice(cells, *match.span(name))
        return np.asarray(np.strings.replace(text, ",", ".") if "," in match[name] else text, float)

    hour, minute, second = field("hour"), field("minute"), field("second")
    valid = (minute < 60) & (second < 61) & ((hour * 60 + minute <= 24 * 60) | (match.re is PATTERNS[-1]))
    if half := match["before"] or match["after"]:
        valid &= hour <= 12
        hour = hour % 12 + 12 * (half[0] in "pP下")
    zone = (field("zone_hour") * 60 + field("zone_minute")) * (-60 if match["sign"] == "-" else 60)
    return np.where(valid, hour * 3600 + minute * 60 + second - zone, np.nan)


def _past_midnight(times: Array) -> Array:
    """A clock that only runs forward, but for falling back at midnight, has gone on to the next day."""
    rows = np.flatnonzero(~np.isnan(times))
    steps = np.diff(times[rows])
    if (steps > 0).any() and (steps[steps < 0] < -DAY / 2).all() and times[rows].max() < DAY:
        times[rows[1:]] += DAY * np.cumsum(steps < 0)
    return times
