"""Likely periods. The likelihood has a narrow peak at each, which random starts would miss."""

import numpy as np

from gpkit.arrays import Array
from gpkit.linalg import blocks

MAX_POINTS = 2000
OVERSAMPLING = 8  # frequencies tried across the width of one peak


def likely_periods(x: Array, y: Array, count: int = 6) -> Array:
    """The highest peaks of the periodogram of y along one input, strongest first."""
    order = np.argsort(x, kind="stable")[:MAX_POINTS]
    span = np.ptp(x[order])
    if span == 0:
        return np.ones(1)
    u = (x[order] - x[order[0]]) / span
    quadratic = np.vander(u - 0.5, 3)
    detrended = y[order] - quadratic @ np.linalg.lstsq(quadratic, y[order])[0]
    # Even spacing cannot tell a period under two steps from its alias. Uneven spacing can.
    gaps = np.diff(np.unique(u))
    most_cycles = min(0.5 / np.quantile(gaps, 0.25), 2 * len(u))
    cycles = np.arange(OVERSAMPLING, max(most_cycles, 2) * OVERSAMPLING) / OVERSAMPLING
    power = np.concatenate(
        [
            np.abs(np.exp(2j * np.pi * np.outer(cycles[rows], u)) @ detrended)
            for rows in blocks(len(cycles), len(u))
        ]
    )
    padded = np.pad(power, 1)
    peaks = np.flatnonzero((power >= padded[:-2]) & (power >= padded[2:]))
    return np.asarray(span / cycles[peaks[np.argsort(-power[peaks])[:count]]])
