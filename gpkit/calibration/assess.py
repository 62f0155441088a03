"""From one stage's readings to its measured points and its curve."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gpkit.arrays import Mask
from gpkit.calibration.budget import Budget, Term, make_budget
from gpkit.calibration.conformity import Specification
from gpkit.calibration.curve import Calibration, scatter_of
from gpkit.calibration.groups import check_unused_columns
from gpkit.calibration.measured import MeasuredPoints
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.set_points import find_set_points, means
from gpkit.calibration.stage import Stage
from gpkit.calibration.statement import state
from gpkit.calibration.uncertainties import Uncertainties, Uncertainty, given_by, profile_of, rectangular
from gpkit.errors import InputError
from gpkit.fitting.fit import fit
from gpkit.fitting.model import Model
from gpkit.prediction import coverage_factor

FOR_A_CURVE = 4  # set points
ENOUGH_DOF = 4  # with fewer from the repeats, the scatter about a curve says more
END_OF_RANGE = 0.01  # of the span: a reading further than this beyond all others is never set aside
MISFIT_LEVEL = 0.99
NO_READING = "No complete reading is left. A result needs at least one."


def assess(data: Measurements, specification: Specification) -> Stage:
    job = specification.job
    wanted = data.is_complete & ~np.isin(data.lines, job.exclude)
    if not wanted.any():
        raise InputError(NO_READING)
    check_unused_columns(data.take(np.flatnonzero(wanted)), specification)
    protected = np.isin(data.lines, job.include) | (job.outliers == "keep" or job.is_least_squares)
    stage = _assess(data, specification, wanted, protected)
    if not len(stage.set_aside):
        return stage
    return replace(stage, with_excluded=_assess(data, specification, data.is_complete, data.is_complete))


def fit_to(data: Measurements, used: Mask, model: str, keep: Sequence[int] | None = None) -> Model:
    """Sets no reading aside, unless it is told which ones to `keep`."""
    return fit(
        data.x,
        data.y,
        model=model,
        noise_sd=data.noise_sd,
        outliers="keep" if keep is None else "exclude",
        keep=keep or (),
        exclude=np.flatnonzero(~used).tolist(),
        transform=data.transform or None,
        names=[quantity.name for quantity in data.inputs],
    )


def _assess(data: Measurements, specification: Specification, wanted: Mask, protected: Mask) -> Stage:
    job, roles = specification.job, specification.roles
    measured, used = _measure(data, specification, wanted, protected)
    is_asked = not measured or len(data.asked) > 0 or job.model != "auto" or bool(data.transform)
    model = None
    with suppress(*[] if is_asked else [InputError]):  # measured points stand without a curve
        model = fit_to(data, used, job.model) if measured else _fit_log(data, used, job.model, protected)
        used = model.used
    is_stated = is_asked or (measured is not None and measured.levels >= FOR_A_CURVE)

    x = measured.x[measured.point, 0] if measured else data.x[used, 0]
    rules = given_by(job, roles, () if data.reference_u is None else profile_of(x, data.reference_u[used]))
    calibration = Calibration(model, data.inputs, data.output, roles, rules) if model else None
    budget = stated = None
    if measured:
        rules = rules.plus(*measured.uncertainties())
        budget = _measured_budget(measured, rules, calibration if is_stated else None)
        if model and not job.is_least_squares:
            rules = rules.plus(*_misfit(measured, budget, model))
    if calibration:
        calibration = replace(calibration, uncertainties=rules)
        set_points = means(measured.data.x[:, 0], measured.labels.level) if measured else x
        stated = state(calibration, specification, data.asked, set_points) if is_stated else None

    reasons = {"outlier": wanted & ~used, "user": data.is_complete & ~wanted, "missing": ~data.is_complete}
    excluded = {why: np.flatnonzero(rows) for why, rows in reasons.items() if rows.any()}
    return Stage(data, specification, excluded, used, rules, measured, budget, calibration, stated)


def _measure(
    data: Measurements, specification: Specification, wanted: Mask, protected: Mask
) -> tuple[MeasuredPoints | None, Mask]:
    """The measured points, and the rows that are left once repeats have had their say."""
    rows = np.flatnonzero(wanted)
    labels = find_set_points(data.take(rows), specification)
    if not labels:
        return None, wanted
    is_slip = MeasuredPoints(data.take(rows), labels, specification).contradicted() & ~protected[rows]
    kept = rows[~is_slip]
    measured = MeasuredPoints(data.take(kept), labels.take(np.flatnonzero(~is_slip)), specification)
    return measured, np.isin(np.arange(len(wanted)), kept)


def _fit_log(data: Measurements, used: Mask, kind: str, protected: Mask) -> Model:
    """Outliers are set aside, but never so that the range shrinks."""
    model = fit_to(data, used, kind, np.flatnonzero(protected).tolist())
    x, (low, high) = data.x[:, 0], (end[0] for end in model.x_range)
    beyond = used & (np.maximum(low - x, x - high) > END_OF_RANGE * (high - low))
    return fit_to(data, used, kind, np.flatnonzero(protected | beyond).tolist()) if beyond.any() else model


def _measured_budget(measured: MeasuredPoints, rules: Uncertainties, curve: Calibration | None) -> Budget:
    """Hysteresis is no part of it: each point is for one direction."""
    specification, first = measured.specification, measured.type_a()
    roles, job = specification.roles, specification.job
    if first is None or np.max(first.dof) < ENOUGH_DOF:
        about_curve = _scatter_about_a_curve(measured, curve)
        if about_curve and (first is None or np.min(about_curve.dof) > np.max(first.dof)):
            own = 0.0 if first is None else np.where(measured.n > 1, first.u, 0.0)
            first = replace(about_curve, size=np.maximum(about_curve.u / np.sqrt(measured.n), own))
    # Repeats that do not scatter over several steps cannot see past the rounding.
    if job.resolution is None and not measured.repeatability > measured.step / 2:
        rules = rules.plus(rectangular("resolution", roles.instrument_axis, measured.step))
    slope = measured.slope
    if curve and not specification.has_error and roles.reference != "y":
        slope = curve.slope(measured.x)
    if measured.levels == 1 and not slope.any() and any(term.axis == "x" for term in rules.terms):
        raise InputError(
            "One set point gives no slope, which an uncertainty in the unit of x needs. Give the sensor's "
            "characteristic, as in --nominal 0=4,10=20, or measure a second point."
        )
    first = first or Term("repeatability", np.zeros(len(slope)), counted=False)
    return make_budget(rules, roles, measured.x[:, 0], measured.y, slope, first, None).without("hysteresis")


def _scatter_about_a_curve(measured: MeasuredPoints, curve: Calibration | None) -> Term | None:
    """This fit sets outliers aside, or a fault would widen its own U and escape a fail."""
    data = replace(measured.data, y=measured.without_hysteresis())
    model = curve.model if curve else None
    with suppress(InputError):
        if measured.levels >= FOR_A_CURVE or measured.n.sum() > FOR_A_CURVE:
            model = fit_to(data, data.is_complete, "auto", keep=())
    return scatter_of(model.curve(measured.x), model.reading(measured.x)) if model else None


def _misfit(measured: MeasuredPoints, budget: Budget, model: Model) -> list[Uncertainty]:
    """Where a smooth curve clearly misses a measured point, its U takes the difference in."""
    curve, setting = model.curve(measured.x), measured.setting
    gaps = np.abs(means(measured.y - curve.mean, setting))[setting]  # of both directions together
    own = budget.terms[0]
    by_chance = np.hypot(
        coverage_factor(curve.dof, MISFIT_LEVEL) * curve.scale, coverage_factor(own.dof, MISFIT_LEVEL) * own.u
    )
    has_both = ~np.isnan(measured.hysteresis) | (measured.direction == 0)
    sizes = np.where((gaps > by_chance) & has_both, gaps / 2, 0.0)
    return [Uncertainty("misfit", "y", profile=profile_of(measured.x[:, 0], sizes))] if sizes.any() else []
