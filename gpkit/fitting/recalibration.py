"""The last check: bands that too many leave-one-out errors escape are widened until 95% are inside.

A kernel is equally rough everywhere, and a real surface is often flat in one region and steep in another.
"""

from dataclasses import replace

import numpy as np
import scipy

from gpkit.fitting.glance import glance
from gpkit.fitting.leave_one_out import leave_one_out
from gpkit.fitting.readings import Readings
from gpkit.prediction import coverage_factor
from gpkit.predictive.mixture import Mixture

LEVEL, BY_CHANCE = 0.95, 0.05  # of the band, and that a sound one is widened
LEAST_ROWS, ENOUGH_ROWS = 80, 20_000  # with fewer, a few misses prove nothing
LARGEST_ERROR, LARGEST_VARIANCE = 3.0, 0.3  # standard errors, and of a log sd: the first order holds so far


def recalibrated(mixture: Mixture, data: Readings) -> Mixture:
    shared, shape = mixture.representative.observations.correlation, mixture.representative.noise.shape
    if len(data) < LEAST_ROWS or (shared and shared.share):  # one row left out says little of shared errors
        return mixture
    data = data.take(glance(len(data), ENOUGH_ROWS))
    left_out = leave_one_out(mixture, data)
    errors = np.abs(data.y - left_out.mean) / left_out.scale
    # Each row's error also helped to set the noise around it, and this takes that back.
    of_noise = np.minimum(mixture.noise_at(data.x) / left_out.scale, 1) ** 2
    leverage = of_noise * replace(shape, largest_variance=LARGEST_VARIANCE).variance_at(data.x)
    errors *= np.exp(leverage * (np.minimum(errors, LARGEST_ERROR) ** 2 - 1))
    errors /= coverage_factor(left_out.dof, LEVEL)
    if scipy.special.bdtrc(np.sum(errors > 1) - 1, len(data), 1 - LEVEL) > BY_CHANCE:
        return mixture
    factor = float(np.quantile(errors, LEVEL))
    return mixture.with_members([member.widened(factor, factor) for member in mixture.members])
