"""What the readings say of an equation that was asked for: how they scatter about it, and where it misses."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import scipy

from gpkit.arrays import Array, Mask
from gpkit.calibration.budget import Term, make_budget
from gpkit.calibration.curve import Calibration, Curve, Values
from gpkit.calibration.equation import Equation, compare, fit_named
from gpkit.calibration.measured import MeasuredPoints
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.set_points import means
from gpkit.equations.model import EquationModel
from gpkit.errors import InputError
from gpkit.fitting.fit import fit

LACK_OF_FIT = 0.01  # the usual p-value for that test


def has_equation(data: Measurements) -> bool:
    return not (len(data.inputs) > 1 or data.transform or data.inputs[0].is_date)


def judge(
    name: str, calibration: Calibration, data: Measurements, used: Mask, measured: MeasuredPoints | None
) -> Equation:
    """Beside a flexible curve, and beside the means of repeats, whose offsets such a curve may call noise."""
    model = calibration.model if isinstance(calibration.model, EquationModel) else fit_named(name, data, used)
    x = data.x[used, 0]
    x = np.union1d(np.linspace(x.min(), x.max(), 100), np.quantile(x, np.linspace(0, 1, 100)))

    def beside(offset: Array, doubt: Array, dof: Array | float) -> Equation:
        value, slope = model.curve(x).mean + offset, calibration.slope(x[:, None])
        term = Term("fit", doubt, dof=dof)
        budget = make_budget(calibration.uncertainties, calibration.roles, x, value, slope, term, None)
        return compare(name, model, Values(x[:, None], value, budget))

    found, unevenness = Equation(name, model, x, *np.empty((3, 0))), 1.0
    with suppress(InputError):  # too few readings
        flexible, size = _fit_residuals(model, data, used), _relative_noise(model, x)
        rest, noise = flexible.curve(x), flexible.noise_at(x)
        found, unevenness = beside(size * rest.mean, size * rest.scale, rest.dof), noise.max() / noise.min()
    if found.is_enough and measured and (offsets := _clear_offsets(model, measured, x)):
        found = beside(*offsets)
    return replace(found, unevenness=unevenness)


def _fit_residuals(model: EquationModel, data: Measurements, used: Mask) -> Curve:
    """With the equation this is a flexible curve, and it is easier to fit than the whole."""
    x, y = data.x[used, 0], data.y[used]
    size = _relative_noise(model, x)
    noise_sd = None if data.noise_sd is None else data.noise_sd[used] / size
    return fit(x, (y - model.curve(x).mean) / size, noise_sd=noise_sd, outliers="keep")


def _relative_noise(model: EquationModel, x: Array) -> Array:
    return model.noise_at(x) / model.noise_sd


def _clear_offsets(
    model: EquationModel, measured: MeasuredPoints, x: Array
) -> tuple[Array, Array, float] | None:
    """(offset, its u, dof) along x, if an F test finds more in the set points' means than in the repeats."""
    at, point, level = measured.data.x[:, 0], measured.point, measured.labels.level
    size = _relative_noise(model, at)
    residuals = (measured.without_hysteresis() - model.curve(at).mean) / size
    within, between = len(at) - len(measured.n), measured.levels - len(model.parameters)
    if min(within, between) < 1:
        return None
    rounding = (
        np.mean((measured.steps[point] / size) ** 2) / 12 * (measured.specification.roles.reference != "y")
    )
    pure = max(np.sum((residuals - means(residuals, point)[point]) ** 2) / within, 1e-300)
    offsets, n = means(residuals, level), np.bincount(level)
    variances = pure / n + rounding  # readings that agree to the last digit still hide a part of it
    if not scipy.special.fdtrc(between, within, np.sum(offsets**2 / variances) / between) < LACK_OF_FIT:
        return None
    places, scale = means(at, level), means(size, level)
    order = np.argsort(places)
    offset, doubt = (np.interp(x, places[order], (scale * each)[order]) for each in (offsets, variances**0.5))
    return offset, doubt, within
