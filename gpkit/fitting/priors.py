"""What `fit` believes before it sees the readings. These were chosen on simulated curves."""

import numpy as np

from gpkit.arrays import Array
from gpkit.kernels import RBF, Matern12, Matern32, Matern52, Stationary

Families = dict[type[Stationary], float]

# The probability of each kernel. Real curves are mostly smooth, and a jagged kernel can pass for noise.
KERNELS_FOR_ONE_INPUT: Families = {RBF: 0.33, Matern52: 0.33, Matern32: 0.24, Matern12: 0.04}
WARPED_AT_END, WARPED_AT_BEND = 0.04, 0.01  # a saturation, and a peak
KERNELS_FOR_SEVERAL_INPUTS: Families = {Matern52: 0.45, RBF: 0.3, Matern32: 0.25}

# Odds, to a GP. Few curves are exactly quadratic, and one that nearly is gets a band too narrow.
POLYNOMIAL_ODDS = {"line": 0.15, "quadratic": 0.01}
LINE_ODDS_ON_LOGS = 1.5  # there a line is a power law or an exponential, which nature often follows
LOG_SIZE_RANGE = 12  # a coefficient of unknown size has the density 1 / (this × size)
FAULT_RATE = 0.02  # the share of readings that are faulty

TYPICAL_LENGTH, LOG_LENGTH_SD = 0.4, 1.0  # a share of the span of x, and the sd of its log
# With several inputs each has such a length, and a weight. Where the weights add up to 1, separate effects
# and interactions are about as large. The log weights share as much as each has of its own.
TOTAL_WEIGHT, LOG_WEIGHT_SD, COMMON_LOG_LENGTH_SD = 1.0, 2.5, 0.5
# For the caller's kernel: the sd of a log parameter on each side of its natural size. A long length scale
# only switches its input off, so that side is wide. A short one fits the noise.
LOG_SD_ABOVE, LOG_SD_BELOW, LOG_LENGTH_SD_BELOW = 4.0, 2.5, 1.2

# For log(noise sd) along an input: (typical change, length scale in half spans, probability).
NOISE_SHAPES = ((0.35, 0.8, 0.35), (0.8, 0.8, 0.35), (1.6, 0.8, 0.15), (1.3, 0.25, 0.15))

TYPICAL_LOG_RATIO, LOG_RATIO_SCALE = -7.0, 3.0  # of the noise's variance to the curve's
# A factor on that ratio: where several inputs matter, so do some that went unrecorded.
NOISIER_WITH_SEVERAL = 10.0


def log_ratio_prior(log_ratio: Array) -> tuple[Array, Array]:
    """Log density and its slope. Student's t with 4 degrees of freedom: precise sensors are not rare."""
    t = (log_ratio - TYPICAL_LOG_RATIO) / LOG_RATIO_SCALE
    return np.log(0.375 / LOG_RATIO_SCALE) - 2.5 * np.log1p(t**2 / 4), -5 * t / (4 + t**2) / LOG_RATIO_SCALE
