"""How far the curve has moved since the start of its range."""

import numpy as np

from gpkit.arrays import Array
from gpkit.calibration.budget import Budget, Term
from gpkit.calibration.curve import Calibration
from gpkit.prediction import sd_of_t


def change_since_start(calibration: Calibration, x: Array) -> tuple[Array, Array]:
    """The change at each point, and its U. Errors that both times share cancel. Rounding is not one."""
    model = calibration.model
    points = np.vstack([[model.x_range[0][0], *x[0, 1:]], x])
    curve, covariance = model.curve(points), model.covariance(points)
    sd = np.sqrt(np.maximum(covariance[0, 0] + covariance.diagonal() - 2 * covariance[0], 0))
    scale = sd / sd_of_t(curve.dof)
    rules, has_moved = calibration.uncertainties, points[:, 0] != points[0, 0]
    rounding = sum(term.size for term in rules.terms if (term.source, term.axis) == ("resolution", "y"))
    at_both_times = Term("resolution", rounding, sensitivity=np.sqrt(2), counted=has_moved)
    budget = Budget((Term("fit", scale, dof=curve.dof), at_both_times), rules)
    return (curve.mean - curve.mean[0])[1:], budget.expanded[1:]
