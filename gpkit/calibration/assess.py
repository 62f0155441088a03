"""From one stage's readings to its measured points and its curve."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np

from gpkit.arrays import Array, Indices, Mask
from gpkit.calibration.adequacy import has_equation, judge
from gpkit.calibration.budget import Budget, Term, make_budget
from gpkit.calibration.conformity import Specification
from gpkit.calibration.curve import Calibration, Curve, scatter_of
from gpkit.calibration.distribution import DIVISORS
from gpkit.calibration.equation import fit_named
from gpkit.calibration.groups import check_unused_columns
from gpkit.calibration.measured import ENOUGH_DOF, MeasuredPoints
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.repeats import slips
from gpkit.calibration.roles import Roles
from gpkit.calibration.set_points import find_set_points, means
from gpkit.calibration.stage import Stage
from gpkit.calibration.statement import state
from gpkit.calibration.structure import FALLING, RISING
from gpkit.calibration.uncertainties import Uncertainties, Uncertainty, given_by, profile_of, rectangular
from gpkit.equations.model import EquationModel
from gpkit.errors import InputError
from gpkit.fitting.fit import fit
from gpkit.fitting.search import MODELS
from gpkit.prediction import coverage_factor
from gpkit.units import units_differ

FOR_A_CURVE = 4  # set points
END_OF_RANGE = 0.01  # of the span: a reading further than this beyond all others is never set aside
MOST_WIDENING = 2.5  # beyond this, what a quadratic leaves is the shape of the error and not scatter
MISFIT_LEVEL = 0.99  # for a measured point's own scatter
NO_READING = "No complete reading is left. A result needs at least one."


def assess(data: Measurements, specification: Specification) -> Stage:
    job = specification.job
    wanted = data.is_complete & ~np.isin(data.lines, job.exclude)
    if not wanted.any():
        raise InputError(NO_READING)
    check_unused_columns(data.take(np.flatnonzero(wanted)), specification)
    protected = np.isin(data.lines, job.include) | (job.outliers == "keep" or job.is_least_squares)
    stage = _with_flexible_grade(data, specification, wanted, protected)
    if not len(stage.set_aside):
        return stage
    complete = data.is_complete
    return replace(stage, with_excluded=_with_flexible_grade(data, specification, complete, complete))


def fit_to(
    data: Measurements,
    used: Mask,
    model: str,
    keep: Sequence[int] | None = None,
    cycles: Indices | None = None,
) -> Curve:
    """Sets no reading aside, unless it is told which ones to `keep`."""
    if model not in MODELS:
        return fit_named(model, data, used)
    return fit(
        data.described,
        data.y,
        model=model,
        noise_sd=data.noise_sd,
        run=data.structure.run if cycles is None and data.structure.run.any() else cycles,
        outliers="keep" if keep is None else "exclude",
        keep=keep or (),
        exclude=np.flatnonzero(~used).tolist(),
        transform=data.transform or None,
    )


def _with_flexible_grade(
    data: Measurements, specification: Specification, wanted: Mask, protected: Mask
) -> Stage:
    stage, job = _assess(data, specification, wanted, protected), specification.job
    if job.is_least_squares and job.tolerance:
        by_default = replace(specification, job=msgspec.structs.replace(job, model="auto"))
        with suppress(InputError):
            return replace(stage, flexible_grade=_assess(data, by_default, wanted, protected).grade)
    return stage


def _assess(data: Measurements, specification: Specification, wanted: Mask, protected: Mask) -> Stage:
    job, roles = specification.job, specification.roles
    measured, used = _measure(data, specification, wanted, protected)
    is_asked = not measured or len(data.asked) > 0 or job.model != "auto" or bool(data.transform)
    model = None
    with suppress(*[] if is_asked else [InputError]):  # measured points stand without a curve
        if measured:
            model = fit_to(data, used, job.model, cycles=_cycles(measured, used))
        else:
            model = _fit_log(data, used, job.model, protected)
        used = model.used
    is_stated = is_asked or (measured is not None and measured.levels >= FOR_A_CURVE)

    x = measured.x[measured.point, 0] if measured else data.x[used, 0]
    reference_u = () if data.reference_u is None else profile_of(x, _reference_u(data, roles)[used])
    rules = given_by(job, roles, data.inputs[0], data.output, reference_u)
    calibration = Calibration(model, data.inputs, data.output, roles, rules) if model else None
    budget = stated = None
    if measured:
        curve = calibration if is_stated else None
        repeatability = _repeatability(measured, curve)
        rules = rules.plus(*measured.uncertainties(), *_rounding(measured, repeatability))
        budget = _measured_budget(measured, rules, repeatability, curve)
        if model and not job.is_least_squares:
            rules = rules.plus(*_misfit(measured, budget, model))
    has_asked = job.is_least_squares and has_equation(data)
    equation = judge(job.model, calibration, data, used, measured) if calibration and has_asked else None
    if equation and not equation.is_enough:  # the true curve may be as far off as the flexible one allows
        rules = rules.plus(Uncertainty("misfit", "y", profile=profile_of(equation.x, equation.misfit)))
    if calibration:
        calibration = replace(calibration, uncertainties=rules)
        set_points = means(measured.data.x[:, 0], measured.labels.level) if measured else x
        stated = state(calibration, specification, data.asked, set_points) if is_stated else None

    reasons = {"outlier": wanted & ~used, "user": data.is_complete & ~wanted, "missing": ~data.is_complete}
    excluded = {why: np.flatnonzero(rows) for why, rows in reasons.items() if rows.any()}
    return Stage(data, specification, excluded, used, rules, measured, budget, calibration, stated, equation)


def _measure(
    data: Measurements, specification: Specification, wanted: Mask, protected: Mask
) -> tuple[MeasuredPoints | None, Mask]:
    """The measured points, and the rows that are left once repeats have had their say."""
    rows = np.flatnonzero(wanted)
    labels = find_set_points(data.take(rows), specification)
    if not labels:
        return None, wanted
    every = MeasuredPoints(data.take(rows), labels, specification)
    is_slip = slips(every.is_contradicted, every.run) & ~protected[rows]
    kept = rows[~is_slip]
    measured = MeasuredPoints(data.take(kept), labels.take(np.flatnonzero(~is_slip)), specification)
    return measured, np.isin(np.arange(len(wanted)), kept)


def _fit_log(data: Measurements, used: Mask, kind: str, protected: Mask) -> Curve:
    """Outliers are set aside, but never so that the range shrinks."""
    model = fit_to(data, used, kind, np.flatnonzero(protected).tolist())
    x, (low, high) = data.x[:, 0], (end[0] for end in model.x_range)
    beyond = used & (np.maximum(low - x, x - high) > END_OF_RANGE * (high - low))
    return fit_to(data, used, kind, np.flatnonzero(protected | beyond).tolist()) if beyond.any() else model


def _reference_u(data: Measurements, roles: Roles) -> Array:
    """The column's values, in the unit of the reference."""
    assert data.reference_u is not None
    reference, unit = data.inputs[0] if roles.reference == "x" else data.output, data.reference_u_unit
    if unit == "%" and units_differ(unit, reference.unit or "none"):
        is_x = roles.reference == "x" or roles.y_is != "value"
        return np.asarray(data.reference_u / 100 * np.abs(data.x[:, 0] if is_x else data.y))
    if units_differ(unit, reference.unit):
        raise InputError(
            f'--reference-u-column is in {unit}. Give it in % or in the unit of "{reference.label}".'
        )
    return data.reference_u


def _cycles(measured: MeasuredPoints, used: Mask) -> Indices | None:
    """Up and down make one run. Their gap is hysteresis, which has a term of its own."""
    direction, run = measured.labels.direction, measured.data.structure.run
    sweep = run if run.any() else np.cumsum(np.diff(direction, prepend=direction[0]) != 0)
    ways = [direction == way for way in (RISING, FALLING)]
    if not all(way.any() for way in ways) or np.isin(sweep[ways[0]], sweep[ways[1]]).any():
        return None
    cycles = np.zeros(len(used), dtype=np.intp)
    for way in ways:
        cycles[np.flatnonzero(used)[way]] = np.unique(sweep[way], return_inverse=True)[1]
    return cycles


def _repeatability(measured: MeasuredPoints, curve: Calibration | None) -> Term:
    """Of each mean: from the repeats or, where they are too few, from the scatter about a curve."""
    repeated = measured.type_a()
    if repeated and np.max(repeated.dof) >= ENOUGH_DOF:
        return repeated
    about = _scatter_about_a_curve(measured, curve)
    if not about or (repeated and np.min(about.dof) <= np.max(repeated.dof)):
        return repeated or Term("repeatability", np.zeros(len(measured.n)), counted=False)
    own = np.where(measured.n > 1, repeated.u, 0.0) if repeated else 0.0
    return replace(about, size=np.maximum(about.u / np.sqrt(measured.n), own))


def _rounding(measured: MeasuredPoints, repeatability: Term) -> list[Uncertainty]:
    """Readings that do not scatter over several steps cannot see past them, whether or not one was given."""
    specification, steps = measured.specification, measured.steps
    axis = specification.roles.instrument_axis
    in_y = steps * (np.abs(measured.slope) if axis == "x" else 1.0)
    is_steady = repeatability.u * np.sqrt(measured.n) < in_y / 2
    if specification.job.resolution is not None or np.mean(is_steady) < 0.5:
        return []
    if np.ptp(steps):
        return [rectangular("resolution", axis, widths=profile_of(measured.x[:, 0], steps))]
    return [rectangular("resolution", axis, measured.step)]


def _measured_budget(
    measured: MeasuredPoints, rules: Uncertainties, first: Term, curve: Calibration | None
) -> Budget:
    """Hysteresis is no part of it: each point is for one direction."""
    specification, roles = measured.specification, measured.specification.roles
    slope = measured.slope
    if curve and not specification.has_error and roles.reference != "y":
        slope = curve.slope(measured.x)
    if measured.levels == 1 and not slope.any() and any(term.axis == "x" for term in rules.terms):
        raise InputError(
            "One set point gives no slope, which an uncertainty in the unit of x needs. Give the sensor's "
            "characteristic, as in --nominal 0=4,10=20, or measure a second point."
        )
    return make_budget(rules, roles, measured.x[:, 0], measured.y, slope, first, None).without("hysteresis")


def _scatter_about_a_curve(measured: MeasuredPoints, curve: Calibration | None) -> Term | None:
    """This fit sets outliers aside, or a fault would widen its own U and escape a fail."""
    data, growth = replace(measured.data, y=measured.without_hysteresis()), measured.growth_of_errors
    x, shape, model = measured.x, np.ones(len(measured.n)), curve.model if curve else None
    if growth and growth is measured.growth_over_decades:
        # Relative errors have even scatter, along a logarithmic axis.
        knee, shape, model = np.abs(x[x[:, 0] != 0, 0]).min(), growth.sd, None
        errors = measured.specification.error(data.x[:, 0], data.y) / shape[measured.point]
        is_level = [bool(quantity.levels) for quantity in data.inputs]
        rows, x = (np.where(is_level, each, np.arcsinh(each / knee)) for each in (data.x, x))
        data = replace(data, x=rows, y=errors, transform={})
    elif isinstance(model, EquationModel):  # it takes up the bend, which leaves less to be taken for scatter
        at, free = data.x[:, 0], max(len(data.y) - len(model.parameters), 1)
        residuals = (data.y - model.curve(at).mean) / model.noise_at(at)
        shape = model.noise_at(x) * np.sqrt((len(data.y) - 1) / free)  # it also takes up some scatter
        data, model = replace(data, y=residuals), None
    with suppress(InputError):
        if measured.levels >= FOR_A_CURVE or measured.n.sum() > FOR_A_CURVE:
            model = fit_to(data, data.is_complete, "auto", keep=())
    if not model:
        return None
    scatter = scatter_of(model.curve(x), model.reading(x))
    sd = scatter.u * shape
    if growth and growth.chance > 0.5:  # a flexible curve seldom learns that from so few readings
        grown = np.clip(growth.sd, sd, MOST_WIDENING * sd)
        sd = np.sqrt((1 - growth.chance) * sd**2 + growth.chance * grown**2)
    return replace(scatter, size=sd)


def _misfit(measured: MeasuredPoints, budget: Budget, model: Curve) -> list[Uncertainty]:
    """Where a smooth curve clearly misses a measured point, its U takes the difference in."""
    curve, setting = model.curve(measured.x), measured.setting
    gaps = np.abs(means(measured.y - curve.mean, setting))[setting]  # of both directions together
    own = budget.terms[0]
    by_chance = np.hypot(
        coverage_factor(curve.dof) * curve.scale, coverage_factor(own.dof, MISFIT_LEVEL) * own.u
    )
    has_both = ~np.isnan(measured.hysteresis) | (measured.direction == 0)
    sizes = np.where((gaps > by_chance) & has_both, gaps / DIVISORS["rectangular"], 0.0)
    return [Uncertainty("misfit", "y", profile=profile_of(measured.x[:, 0], sizes))] if sizes.any() else []
