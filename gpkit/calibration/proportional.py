"""Whether the scatter grows with the value, as a multimeter's does from one range to the next."""

from typing import NamedTuple

import numpy as np
import scipy

from gpkit.arrays import Array
from gpkit.fitting.priors import FAULT_RATE

KNEE_STEP = 0.5  # decades between the values at which a fixed scatter is tried as giving way to a share
FIRST_KNEE = 0.3  # of the largest value; a higher one is hardly different from even scatter


class Scatter(NamedTuple):
    chance: float  # that the scatter is not even, from equal odds
    sd: Array  # of each reading, if so
    dof: int


def weigh_proportional(reference: Array, values: Array, design: Array, step: Array) -> Scatter | None:
    """Even scatter about a linear model, against sd ∝ hypot(knee, reference), by marginal likelihood.

    Any one reading may be a fault instead, or a fault at full scale would pass for scatter.
    """
    size, dof = np.abs(reference), len(values) - design.shape[1]
    if dof < 2 or len(np.unique(size)) < 3:
        return None
    lowest = np.log10(size[size > 0].min() / size.max() / 3)
    knees = 10 ** np.arange(np.log10(FIRST_KNEE), max(lowest, -9) - KNEE_STEP, -KNEE_STEP)
    shapes = np.array([np.ones(len(size)), *(np.hypot(knee, size / size.max()) for knee in knees)])
    evidence, log_scale = np.transpose([_evidence(values, design, shape, step) for shape in shapes])
    evidence[1:] -= np.log(len(knees))
    log_sd = scipy.special.softmax(evidence[1:]) @ (log_scale[1:, None] + np.log(shapes[1:]))
    return Scatter(float(1 - scipy.special.softmax(evidence)[0]), np.exp(log_sd), dof)


def _evidence(values: Array, design: Array, shape: Array, step: Array) -> tuple[float, float]:
    """(log evidence, expected log scale), over no fault and a fault in each reading in turn."""
    q, r = np.linalg.qr(design / shape[:, None])
    residuals = values / shape - q @ (q.T @ (values / shape))
    freedom = np.maximum(1 - np.sum(q**2, axis=1), 1e-9)  # 1 - leverage
    rounding = np.sum(freedom * (step / shape) ** 2) / 12 + 1e-300  # identical repeats do not show it
    squares = np.maximum(residuals @ residuals - np.append(0, residuals**2 / freedom), 0) + rounding
    dof = len(values) - design.shape[1] - np.append(0, np.ones(len(values)))
    log_joint = scipy.special.gammaln(dof / 2) - dof / 2 * np.log(np.pi * squares)
    log_joint -= np.log(shape).sum() + np.log(np.abs(r.diagonal())).sum()
    # A fault is rare, and as likely in one decade of size as the next, from the scatter's own size up.
    misses = np.maximum(np.abs(residuals) / freedom, np.sqrt(squares[1:] / dof[1:] / freedom))
    log_joint[1:] += np.log(FAULT_RATE / (10 * misses)) - np.log(freedom) / 2
    return float(scipy.special.logsumexp(log_joint)), scipy.special.softmax(log_joint) @ np.log(
        squares / dof
    ) / 2
