"""The client's further questions: limits of detection, the change since last time, and how long to wait."""

from collections.abc import Iterator

import numpy as np

from gpkit.calibration.previous import years_to_tolerance
from gpkit.calibration.structure import RISING
from gpkit.derived import is_settled
from gpkit.report import numbers
from gpkit.report.context import Context
from gpkit.report.document import Block, Cell
from gpkit.report.sections.columns import Columns

FOLDED_HEIGHT = 6  # rows
FORESEEN = 10  # times the interval between two calibrations; a straight line says nothing further out


def sentences(c: Context) -> Iterator[str]:
    """For page one."""
    if limits := c.result.limits:
        sizes = {
            key: c.say("answers.beyond")
            if np.isnan(size)
            else numbers.with_unit(numbers.significant(size, 3).text, c.x)
            for key, size in limits._asdict().items()
        }
        yield c.say("answers.limits", alpha=numbers.exact(c.job.limits or 0.0), **sizes)
    if c.result.settling:
        yield _settling(c)
    if c.result.change:
        yield from _since_last_time(c)


def changes(c: Context) -> Iterator[Block]:
    if not (change := c.result.change):
        return
    table, points = Columns(c), change.points
    table.add(c.reference.label, c.set_points(points.reference))
    if len(set(points.kinds)) > 1:
        names = (
            [mode, c.say("stage.up" if way == RISING else "stage.down") * bool(way)]
            for way, mode in points.kinds
        )
        table.add(
            c.say("column.direction"),
            (Cell(c.say.listed(filter(None, each))) for each in names),
            is_text=True,
        )
    table.add_values(c.label("column.change", c.indication), change.change, change.expanded)
    table.add(c.label("column.U_change", c.indication), map(numbers.significant, change.expanded))
    table.add(c.say("column.En"), (numbers.fixed(each, 2) for each in change.normalised))
    if not np.isnan(change.years):
        table.add_values(
            c.label("column.per_year", c.indication), change.per_year, change.expanded / change.years
        )
    yield table.table(c.say("answers.changes", previous=_previous(c)), FOLDED_HEIGHT)


def _settling(c: Context) -> str:
    settling, within = c.result.settling, numbers.with_unit(numbers.exact(c.job.settled_within or 0.0), c.y)
    assert settling
    start, end = (each[0] for each in c.x_range)
    if not is_settled(settling):
        return c.say("answers.not_settled", within=within, end=c.setting(end))
    # Dates and clock times count from the first reading. Other times are stated as the file has them.
    times = np.ravel([settling.mean, *settling.interval(c.job.level)])
    times = (times - start) / 60 if c.x.is_date else times
    width = max(times[2] - times[1], np.ptp(c.x_range) / (60 if c.x.is_date else 1) / 200)
    unit = c.say("answers.minutes") if c.x.is_date else f"\u00a0{c.x.unit}" * bool(c.x.unit)
    best, low, high = (numbers.matched(each, width).text + unit for each in times)
    drifting = (c.say("answers.drifting", size=c.size(each.value or 0.0)) for each in settling.findings)
    return c.say.sentences(c.say("answers.settled", within=within, best=best, low=low, high=high), *drifting)


def _since_last_time(c: Context) -> Iterator[str]:
    say, change = c.say, c.result.change
    assert change
    at = int(np.nanargmax(np.abs(change.normalised)))
    yield say(
        "answers.changed" if change.is_clear(c.job.level) else "answers.unchanged",
        previous=_previous(c),
        change=numbers.plus_minus(change.change[at], change.expanded[at], c.indication),
        point=numbers.with_unit(c.set_points(change.points.reference[[at]])[0].text, c.reference),
        En=f"{change.normalised[at]:.2f}",
    )
    if np.isnan(change.years):
        yield say("answers.undated")
    elif years := years_to_tolerance(change, c.stage):
        likeliest, earliest = (numbers.significant(each).text for each in years)
        horizon = FORESEEN * change.years
        key = "reached" if years[0] == 0 else "will_reach" if years[0] < horizon else "far"
        earliest = numbers.significant(horizon).text if years[1] > horizon else earliest
        yield say(f"answers.{key}", likeliest=likeliest, earliest=earliest)
        yield say("answers.assumes") * (key != "reached")


def _previous(c: Context) -> str:
    change = c.result.change
    assert change
    known = c.say.listed(filter(None, [change.number, change.day]))
    return (
        c.say("join.aside", text=c.say("answers.previous"), aside=known)
        if known
        else c.say("answers.previous")
    )
