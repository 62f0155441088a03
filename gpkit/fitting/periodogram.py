"""A kernel for the strongest cycle in some residuals, if one stands out."""

import numpy as np

from gpkit.arrays import Array
from gpkit.kernels import Kernel, Matern52, Periodic, Sum
from gpkit.tuning.space import kind

LEAST_PLACES, MOST_INPUTS = 12, 10
LEAST_CYCLES = 3.5  # fewer are only bends
OVERSAMPLING = 8  # frequencies across one peak, and cells of the grid for each reading
STANDS_OUT = 5.0  # a sinusoid's log likelihood ratio, beyond the log of the number of frequencies tried
USED_DOF = 6  # by the cubic and the sinusoid
MOST_EXPLAINED = 0.999  # the periodogram's estimate of that share can pass 1
ROUNDING_WAVE = 2.0  # times rounding's sd: the sawtooth that it leaves on a ramp has a lower amplitude
FIRST_DETAIL = 2.0  # the periodic term's length scale: nearly a sinusoid


def _about_cubic(x: Array, y: Array) -> Array:
    cubic = np.vander((x - x.min()) / np.ptp(x) - 0.5, 4)
    return np.asarray(y - cubic @ np.linalg.lstsq(cubic, y)[0])


def cyclic_kernel(
    x: Array, y: Array, floor: float, residuals: Array | None = None
) -> tuple[Sum, float] | None:
    """With the number of cycles. `floor` is the sd of rounding.

    A cycle that the fit so far follows shows about a cubic. Any other shows in its residuals.
    """
    width = x.shape[1]
    for is_about_cubic in (True, False)[: 1 if residuals is None else 2]:
        found = {
            i: _strongest(column, _about_cubic(column, y) if is_about_cubic else np.asarray(residuals), floor)
            for i, column in enumerate(x.T)
            if width <= MOST_INPUTS and len(np.unique(column)) >= LEAST_PLACES
        }
        i = max(found, key=found.__getitem__, default=None)
        if i is not None and (cycles := found[i][1]):
            spans = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)
            cycle = Periodic(spans[i] / cycles, FIRST_DETAIL)
            return Matern52(spans[0]) + cycle if width == 1 else Matern52(tuple(spans)) + cycle.on(i), cycles
    return None


def period_of(kernel: Kernel) -> float:
    """Of a kernel that `cyclic_kernel` began."""
    return next(float(np.sum(value)) for name, value in kernel.parameters().items() if kind(name) == "period")


def _strongest(x: Array, residuals: Array, floor: float) -> tuple[float, float]:
    """The share that a sinusoid explains, and its number of cycles. Zeros, if it does not stand out."""
    places = np.unique(x)
    span, n = places[-1] - places[0], len(x)
    cells = OVERSAMPLING * len(places)
    gridded = np.bincount(np.round((x - places[0]) / span * cells).astype(np.intp), residuals)
    # Even spacing cannot tell a period under two steps from its alias.
    most = min(0.5 * span / np.median(np.diff(places)), len(places))
    power = np.abs(np.fft.rfft(gridded, OVERSAMPLING * cells)[: int(most * OVERSAMPLING)]) ** 2
    top = int(np.argmax(power))
    explained = min(2 * power[top] / n / (residuals @ residuals + 1e-300), MOST_EXPLAINED)
    is_clear = -(n - USED_DOF) / 2 * np.log1p(-explained) > STANDS_OUT + np.log(most)
    cycles, amplitude = top / OVERSAMPLING, 2 * np.sqrt(power[top]) / n
    if not is_clear or cycles < LEAST_CYCLES or amplitude < ROUNDING_WAVE * floor:
        return 0.0, 0.0
    return explained, cycles
