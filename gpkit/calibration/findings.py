"""What the reader of a calibration should know. The report words each code; rows are those of its data."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import ArrayLike

from gpkit.calibration import history
from gpkit.calibration.conformity import CONDITIONAL_FAIL
from gpkit.calibration.dates import calibration_days, days_meant
from gpkit.calibration.result import Result
from gpkit.prediction import Finding

LARGE_SHARE = 0.05  # of the range: such a U leaves ten values or fewer to tell apart
UNEVEN = 3  # the largest noise over the least. Below this, weights change little
# The report finds these itself, for every stage.
OWN = ("outlier", "missing-values")
# Measured points count every repeat, and bound the scatter by the resolution.
NOT_OF_SET_POINTS = ("copied-rows", "noise-unknown")


def findings_of(result: Result) -> tuple[Finding, ...]:
    return (*_readings(result), *_measured(result), *_curve(result), *_job(result))


def _about(code: str, rows: ArrayLike) -> list[Finding]:
    positions = tuple(np.asarray(rows, dtype=int).tolist())
    return [Finding(code, code, positions)] if positions else []


def _readings(result: Result) -> Iterator[Finding]:
    stage, rows = result.last, result.rows(-1)
    for why, code in (("missing", "missing-values"), ("outlier", "outlier"), ("user", "excluded")):
        yield from _about(code, result.excluded.get(why, ()))
    yield from _about(
        "excluded-outside-tolerance", rows[stage.is_beyond & stage.data.is_complete & ~stage.used]
    )
    yield from _about("outside-tolerance", rows[stage.is_beyond & stage.used])
    if stage.excursion:
        yield from _about("excursion", rows[stage.excursion.rows])


def _measured(result: Result) -> Iterator[Finding]:
    stage, points = result.last, result.last.measured
    if not (points and stage.budget):
        return
    rows = result.rows(-1)[stage.used]
    if stage.at_measured:
        is_alone = (points.n == 1) & (stage.at_measured.grades >= CONDITIONAL_FAIL)
        if is_alone.sum() <= len(is_alone) / 4:  # many such points confirm each other
            yield from _about("single-reading", rows[is_alone[points.point]])
    if not np.all(stage.budget.terms[0].counted):
        yield Finding("no-repeatability", "no-repeatability")
    if stage.runs_differ:
        yield Finding("runs-differ", "runs-differ")
    if len(result.stages) > 1 and (before := result.stages[-2]).measured:
        is_lost = history.matches(before.measured, points) < 0
        firsts = np.unique(before.measured.point, return_index=True)[1]
        yield from _about("not-measured-again", result.rows(-2)[before.used][firsts[is_lost]])


def _curve(result: Result) -> Iterator[Finding]:
    stage, stated, checks = result.last, result.last.stated, result.checks
    if not (stated and checks):
        return
    rows = result.rows(-1)
    for finding in stated.calibration.model.findings:
        if finding.code == "noise-mismatch" and stage.data.noise_sd is None:
            continue  # the user gave no noise to be mistaken about
        if finding.code not in OWN and not (stage.measured and finding.code in NOT_OF_SET_POINTS):
            yield replace(finding, rows=tuple(rows[list(finding.rows)].tolist()))
    if outside := int(stated.is_outside.sum()):
        yield Finding("extrapolation", "extrapolation", value=outside)
    if checks.coverage_is_low:
        yield Finding("low-coverage", "low-coverage", value=checks.coverage.rate)
    if stage.equation and stage.equation.unevenness > UNEVEN:
        yield Finding("unweighted", "unweighted", value=float(stage.equation.unevenness))
    if stage.equation and not stage.equation.is_enough:
        yield Finding("too-simple", "too-simple", value=float(stage.equation.gaps.max()))
    for rival in checks.rivals if not stage.equation else ():  # with several inputs, a transform or dates
        if rival.name == result.specification.job.model and not rival.is_enough:
            yield Finding("too-simple", "too-simple", value=rival.gap)


def _job(result: Result) -> Iterator[Finding]:
    stage, job, roles = result.last, result.specification.job, result.specification.roles
    if roles.is_unsettled and not result.specification.has_error:
        yield Finding("reference-unsettled", "reference-unsettled")
    if "reference" not in stage.uncertainties.sources:
        yield Finding("no-reference-u", "no-reference-u")
    budgets = [each for each in (stage.budget, stage.stated and stage.stated.span.budget) if each]
    span = np.ptp(stage.data.y[stage.used] if roles.y_is == "value" else stage.data.x[stage.used, 0])
    has_range = not roles.is_drift and (stage.measured is None or stage.measured.levels > 1)
    if has_range and span and (share := max(each.expanded.max() for each in budgets) / span) > LARGE_SHARE:
        yield Finding("large-uncertainty", "large-uncertainty", value=float(share))
    used_on = max(calibration_days(job.report, result.names[-1].day), default=date.today())
    for position, standard in enumerate(job.standards):
        if standard.valid_until:
            ends = days_meant(standard.valid_until)
            if not ends or min(ends) < used_on:
                code = "expired-standard" if ends and max(ends) < used_on else "unclear-expiry"
                yield Finding(code, code, value=position)
