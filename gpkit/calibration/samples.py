"""Samples of an assay: the mean of each one's replicates, converted, and whether anything was detected."""

from dataclasses import replace

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.calibration.curve import MISSING, NOT_DETECTED, OK, OUT_OF_RANGE, Calibration, Conversion
from gpkit.calibration.detection import limits
from gpkit.calibration.roles import Axis
from gpkit.prediction import coverage_factor
from gpkit.predictive.inverse import nodes

MISMATCH = 0.01  # below this p-value a sample's own scatter overrules the calibration's
BLANK_REACH = 3  # a reading more than this many U below a blank is no blank, but a fault


def convert_means(
    calibration: Calibration, means: Array, n: Indices, s: Array, given: Axis, conditions: Array
) -> Conversion:
    """A mean that scatters past an end of the curve, by no more than its U, goes on along its slope."""
    model, inside = calibration.model, means
    if given == "x" or len(calibration.inputs) == 1:
        ends = np.array(model.x_range)[:, 0] if given == "x" else model.curve(nodes(model)).mean
        inside = np.clip(means, ends.min(), ends.max())
    single = calibration.convert(inside, given, conditions)
    known = ~np.isnan(single.value)
    slope = np.full(len(means), np.nan)  # of the value, by the reading
    first = inside if given == "x" else single.value
    slope[known] = calibration.slope(np.column_stack([first, conditions])[known]) ** (
        1 if given == "x" else -1
    )

    scatter, own = single.budget.terms[1], s * np.abs(slope)
    usual = single.spread(np.abs(scatter.sensitivity) * scatter.size) + 1e-300
    is_noisy = scipy.special.chdtrc(n - 1, (n - 1) * (own / usual) ** 2) < MISMATCH
    level = calibration.uncertainties.level  # so few replicates say little of their own scatter
    own = own * coverage_factor(np.maximum(n - 1.0, 1), level) / single.spread(single.budget.k)
    factors = calibration.averaging(np.maximum(n, 1)) * np.where(is_noisy, own / usual, 1.0)
    beyond = (means - inside) * slope
    is_far = np.abs(beyond) > single.spread(single.budget.expanded)
    conversion = calibration.convert(np.where(is_far, means, inside), given, conditions, factors)
    status = np.where(
        (means != inside) & (conversion.status != OK) & (n > 0), OUT_OF_RANGE, conversion.status
    )
    return replace(conversion, readings=means, value=conversion.value + np.nan_to_num(beyond), status=status)


def mark_undetected(calibration: Calibration, conversion: Conversion, n: Indices, alpha: float) -> Conversion:
    """Under the decision limit. By the reading, since a curve may be too flat at zero to be inverted."""
    model, status = calibration.model, conversion.status.copy()
    expanded = conversion.spread(np.abs(conversion.budget.terms[1].u) * conversion.budget.k)
    for count in np.unique(n[n > 0]):
        decision, detection, _ = limits(calibration, alpha, int(count))
        if np.isnan(decision):
            continue
        at = model.reading([0.0, decision])
        (blank, threshold), (lower, upper) = at.mean, at.interval()
        sign, reach = np.sign(threshold - blank), BLANK_REACH * (upper[0] - lower[0]) / 2
        signal = sign * (conversion.readings - blank)
        is_low = (-reach < signal) & (signal < abs(threshold - blank))
        is_low &= ~(expanded > BLANK_REACH * detection)  # replicates that disagree show nothing
        status[is_low & (n == count) & (status != MISSING)] = NOT_DETECTED
    return replace(conversion, status=status)
