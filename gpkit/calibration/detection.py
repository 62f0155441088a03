"""Decision, detection and quantification limits: DIN 32645's for a line, read from any curve's bands."""

import re
from typing import NamedTuple

import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.curve import Calibration
from gpkit.prediction import coverage_factor

USUAL_ALPHA = 0.01
QUANTIFIED = 3  # a result is this many times its own half-width
AMOUNT = r"\b(conc\w*|konz\w*|amount|dose|analyte)\b|浓度|含量"
AMOUNT_UNIT = re.compile(r"(?i).*(g|mol|u|iu|cfu|copies)/.?l|[pnuµμm]?(mol|M)|pp[mbt]")


class Limits(NamedTuple):
    """In x's unit. NaN for one that lies beyond the range."""

    decision: float
    detection: float
    quantification: float


def is_assay(calibration: Calibration) -> bool:
    """Whether x is an amount of a substance, of which a sample may hold none."""
    x = calibration.inputs[0]
    is_amount = x.is_called(AMOUNT) or bool(AMOUNT_UNIT.fullmatch(x.unit) and not x.unit.endswith("m"))
    return (
        (is_amount or x.unit == "ppm") and calibration.roles.reading == "y" and len(calibration.inputs) == 1
    )


def limits(calibration: Calibration, alpha: float, replicates: int = 1) -> Limits:
    """With α = β, for the mean of `replicates` readings. Type B terms play no part."""
    high = calibration.model.x_range[1][0]
    x = np.union1d(np.linspace(0, high, 1001), np.geomspace(1e-9 * high, high, 1000))
    curve, reading = calibration.model.curve(x), calibration.model.reading(x)
    noise = np.sqrt(np.maximum(reading.scale**2 - curve.scale**2, 0)) * calibration.averaging(replicates)
    dof = np.broadcast_to(reading.dof, x.shape)
    signal = (curve.mean - curve.mean[0]) * np.sign(curve.mean[-1] - curve.mean[0])
    # One-sided. The doubt about the blank is that of the curve at zero, whatever the sample holds.
    margins = coverage_factor(dof, 1 - 2 * alpha) * np.hypot(curve.scale[0], noise)
    half_width = coverage_factor(dof, 1 - alpha) * np.hypot(curve.scale, noise)
    return Limits(
        _first_above(x, signal - margins[0]),
        _first_above(x, signal - margins[0] - margins),
        _first_above(x, signal - np.interp(x - x / QUANTIFIED, x, signal) - half_width),
    )


def _first_above(x: Array, values: Array) -> float:
    """The first x at which the values rise through zero."""
    after = int(np.argmax(values > 0))
    return float(np.interp(0, values[after - 1 : after + 1], x[after - 1 : after + 1])) if after else np.nan
