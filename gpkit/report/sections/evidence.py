"""The checks on the fit, and advice on where to measure next."""

from collections.abc import Iterator

import numpy as np

from gpkit.calibration.advice import Advice
from gpkit.calibration.checks import Rival
from gpkit.calibration.statement import Statement
from gpkit.report import numbers
from gpkit.report.context import Context
from gpkit.report.document import Block, Bullets, Cell, Heading, Listing, Paragraph
from gpkit.report.figures import Figures
from gpkit.report.numbers import DASH
from gpkit.report.sections import findings
from gpkit.report.sections.columns import Columns

MAX_INPUT_COLUMNS = 7


def checks(c: Context, figures: Figures) -> Iterator[Block]:
    say, checked = c.say, c.result.checks
    if not checked:
        return
    coverage = checked.coverage
    low, high = coverage.interval
    outcome = "low" if checked.coverage_is_low else "near" if high < coverage.level else "ok"
    rates = {"rate": f"{coverage.rate:.1%}", "low": f"{low:.1%}", "high": f"{high:.1%}"}
    counted = say("checks.coverage", hits=coverage.hits, n=coverage.n, **rates)
    yield Heading(say("checks.title"))
    yield Paragraph(
        say.sentences(counted, say(f"checks.coverage_{'high' if low > coverage.level else outcome}"))
    )
    yield figures.residuals()
    if len(checked.rivals) > 1:
        enough = [rival.name for rival in checked.rivals if rival.is_enough and rival.name != "flexible"]
        yield Paragraph(say(f"checks.{enough[0] if enough else 'neither'}_enough"))
        header = [say("checks.model"), *(c.label(f"checks.{key}") for key in ("noise_sd", "rmse", "gap"))]
        rows = [_rival(c, rival) for rival in checked.rivals]
        yield Listing(say("checks.caption"), [*header, say("checks.enough")], rows, text_columns=(0, 4))
    if others := [finding for finding in c.findings if finding not in findings.that_matter(c)]:
        yield Heading(say("checks.findings"), 2)
        yield Bullets(findings.listed(c, others, with_lines=True))


def advice(c: Context) -> Iterator[Block]:
    say, advised = c.say, c.result.advice
    if not (advised and c.stated and c.is_uncertainty_known):
        return
    yield Heading(say("advice.title"))
    if len(advised.x):
        yield Paragraph(say.sentences(say("advice.intro"), say("advice.next_run") * c.roles.is_drift))
        yield _suggestions(c, c.stated, advised)
        if not advised.helps:
            yield Paragraph(say("advice.little"))
    else:
        sizes = {"now": c.size(c.stated.span.budget.expanded.max()), "best": c.size(advised.best_possible)}
        is_reference = advised.limit is not None and advised.limit.source == "reference"
        limit = say("advice.limit", source=c.source(advised.limit), **sizes)
        yield Paragraph(say.sentences(limit, say("advice.reference") * is_reference))
    if surplus := advised.surplus:
        yield Paragraph(
            say("advice.fewer", low=c.setting(surplus.low), high=c.setting(surplus.high), n=surplus.count)
        )


def _rival(c: Context, rival: Rival) -> list[Cell]:
    name, is_flexible = c.say(f"checks.{rival.name}"), rival.name == "flexible"
    is_reported = rival.name == c.job.model or (is_flexible and c.job.model in ("auto", "gp"))
    verdict = [numbers.significant(rival.gap), Cell(c.say("checks.yes" if rival.is_enough else "checks.no"))]
    return [
        Cell(c.say("checks.reported", name=name), tone="strong") if is_reported else Cell(name),
        numbers.significant(rival.noise_sd, 3),
        numbers.significant(rival.rmse, 3),
        *([Cell(DASH)] * 2 if is_flexible else verdict),
    ]


def _suggestions(c: Context, stated: Statement, advised: Advice) -> Listing:
    now = stated.span.budget.expanded
    positions = sorted(stated.calibration.model.ranking[:MAX_INPUT_COLUMNS])
    table = Columns(c)
    ranks = map(numbers.count, range(1, len(advised.x) + 1))
    table.add(c.say("advice.rank"), [Cell(c.say("advice.now")), *ranks], is_text=True)
    for position in positions:
        table.add(c.inputs[position].label, c.settings(np.append(np.nan, advised.x[:, position]), position))
    table.add(c.label("advice.worst"), map(numbers.significant, [now.max(), *advised.worst_after]))
    table.add(c.label("advice.mean"), map(numbers.significant, [now.mean(), *advised.mean_after]))
    return table.table(c.say("advice.caption"))
