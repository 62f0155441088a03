"""The uncertainty budget, at the point where U is largest."""

from collections.abc import Iterator

import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.budget import Budget, Term
from gpkit.calibration.roles import Quantity
from gpkit.prediction import coverage_factor
from gpkit.report import numbers
from gpkit.report.context import Context
from gpkit.report.document import Block, Bullets, Cell, Heading, Listing, Paragraph
from gpkit.report.headline import printed
from gpkit.report.numbers import DASH


def budget(c: Context) -> Iterator[Block]:
    say, stated, shown = c.say, c.stated, []
    yield Heading(say("budget.title"))
    yield Paragraph(say("budget.intro"))
    if c.measured and c.stage.budget:
        at, shown = int(c.stage.budget.expanded.argmax()), [c.stage.budget]
        caption = say("budget.caption_measured", point=c.point(c.measured.x[at]))
        yield _table(c, caption, {"mean": c.stage.budget}, at)
    if stated:
        outside = stated.is_outside & ~stated.is_outside.all()
        at = int(np.where(outside, -1, stated.points.budget.expanded).argmax())
        reading = stated.calibration.at(stated.points.x, one_reading=True).budget
        caption = say("budget.caption", point=c.point(stated.points.x[at]))
        yield _table(c, caption, {"curve": stated.points.budget, "reading": reading}, at)
        shown += [stated.points.budget, reading]
    yield Bullets(list(_notes(c, shown)))


def _table(c: Context, caption: str, budgets: dict[str, Budget], at: int) -> Listing:
    """The last budget has every term. Those before it lack only the scatter of one reading."""
    say, fullest = c.say, list(budgets.values())[-1]
    header = [say(f"budget.{key}") for key in ("source", "type", "size", "sensitivity", "dof")]
    rows = [_term(c, term, at) for term in fullest.terms]
    totals = {
        key: [Cell(say(f"budget.{key}"), tone="strong"), *[Cell("")] * 4]
        for key in ("combined", "effective", "k", "U")
    }
    for key, each in budgets.items():
        header += [c.label(f"budget.{key}"), say("budget.share")]
        parts = [_part(c, each, term, at) for term in each.terms]
        if len(parts) < len(rows):
            parts.insert(1, [Cell(DASH)] * 2)
        for row, part in zip(rows, parts, strict=True):
            row += part
        figures = (
            numbers.significant(each.u[at], 3),
            numbers.degrees(each.dof[at]),
            numbers.fixed(each.k[at], 2),
        )
        for row, cell in zip(totals.values(), (*figures, printed(each)[at]), strict=True):
            row += [Cell(cell.text, cell.value, "strong"), Cell("")]
    return Listing(caption, header, [*rows, *totals.values()], text_columns=(0, 1))


def _term(c: Context, term: Term, at: int) -> list[Cell]:
    size, sensitivity, dof = (_at(value, at) for value in (term.size, term.sensitivity, term.dof))
    quantity = (c.x if term.axis == "x" else c.y) if term.unit is None else Quantity("", term.unit)
    return [
        Cell(c.source(term)),
        Cell(c.say("budget.A" if term.is_type_a else f"budget.{term.distribution}")),
        Cell(numbers.with_unit(numbers.significant(size, 3).text, quantity)),
        numbers.count(1) if sensitivity == 1 else numbers.significant(sensitivity, 3),
        numbers.degrees(dof),
    ]


def _part(c: Context, whole: Budget, term: Term, at: int) -> list[Cell]:
    if not _at(np.asarray(term.counted, dtype=float), at):
        return [Cell(c.say("budget.not_counted")), Cell(DASH)]
    return [numbers.significant(_at(term.u, at), 3), numbers.percent(whole.share(term)[at])]


def _at(values: Array | float, at: int) -> float:
    """A term's figure may be one for all points."""
    return float(np.ravel(values)[at if np.ndim(values) else 0])


def _notes(c: Context, budgets: list[Budget]) -> Iterator[str]:
    say, sources = c.say, c.stage.uncertainties.sources
    if c.measured:
        yield say("budget.pooled" if c.measured.n.max() > 1 else "budget.single")
    if "reference" in sources:
        yield say.sentences(say(f"budget.reference_{c.roles.reference_axis}"), say("budget.shared"))
    for source in ("hysteresis", "misfit"):
        if source in sources and c.stated:
            yield say(f"budget.{source}_note")
    if c.stated:
        yield say("budget.larger")
    if not c.job.resolution:
        yield say("budget.no_resolution")
    if any(each.is_shaped for each in budgets):
        yield say("budget.shaped")
    if not c.job.k and any(np.any(b.k > coverage_factor(b.dof, c.job.level) + 0.005) for b in budgets):
        yield say("budget.raised_k")
