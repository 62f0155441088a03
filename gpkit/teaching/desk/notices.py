"""What the desk says, as HTML. Every word that a user or their file supplied is escaped here."""

from collections.abc import Iterable
from html import escape

from gpkit.report import Report
from gpkit.report.sections import answers
from gpkit.report.sections.findings import listed, that_matter
from gpkit.report.sections.summary import cautions, lead
from gpkit.report.sections.verdict import banner
from gpkit.tables import Table

SHOWN_ROWS, SHOWN_COLUMNS = 3, 30


def tagged(tag: str, *texts: object) -> str:
    return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)


def problem(message: str) -> str:
    return f'<div class="gpkit-error" role="alert">{escape(message)}</div>'


def about_table(table: Table, credit: str) -> str:
    """Its first rows, so that a misreading is seen before it is fitted."""
    columns = table.columns[:SHOWN_COLUMNS]
    cells = zip(table.lines, *(column.cells[:SHOWN_ROWS] for column in columns), strict=False)
    rows = [
        tagged("th", "Line", *(column.label for column in columns)),
        *(tagged("td", *row) for row in cells),
    ]
    return (
        tagged("p", f"{table.source}: {len(table):,} rows. {credit}", *table.notes())
        + f'<div class="gpkit-cells"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
    )


def about_fit(report: Report) -> str:
    c = report.context
    minor = listed(c, [finding for finding in c.findings if finding not in that_matter(c)], with_lines=True)
    return tagged("p", lead(c)) + _bullets(cautions(c, with_lines=True) + minor + _included(report))


def about_uncertainty(report: Report) -> str:
    c = report.context
    reference = {"x": c.x.name, "y": c.y.name}.get(c.roles.reference)
    taken = (
        f"The reference values are in {reference}. Give the reference's u in that column's unit."
        if reference
        else f"Neither column is taken as the reference. Give the reference's u in the unit of {c.y.name}."
    )
    verdict, answered = banner(c), _bullets(filter(None, answers.sentences(c)))
    result = f"Largest U: {c.largest_u}." + (f" Verdict: {verdict.title}." if verdict else "")
    return (
        tagged("p", taken)
        + f"<p>{tagged('b', result)} {escape(verdict.text) if verdict else ''}</p>{answered}"
    )


def _included(report: Report) -> list[str]:
    lines = report.context.job.include
    return [f"Used at your request: {report.context.say.lines(list(lines))}."] if lines else []


def _bullets(texts: Iterable[str]) -> str:
    return f"<ul>{tagged('li', *texts)}</ul>"
