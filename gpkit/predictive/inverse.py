"""From a reading back to the input that gave it. A reading that has no single answer gets none."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, Mask, as_floats, as_readings
from gpkit.errors import InputError
from gpkit.prediction import Finding, Prediction

CELLS = 400  # each holds a parabola, which follows a smooth curve to about 1e-8 of its range
COARSE_CELLS, SECANT_STEPS = 32, 5  # as exact on a smooth curve, but blind to a narrow turn
FAR = 3  # an input this many half-widths away that also fits the reading is a second answer


class Invertible(Protocol):
    @property
    def x(self) -> Array: ...

    @property
    def x_range(self) -> tuple[Array, Array]: ...

    def curve(self, x_new: ArrayLike, /) -> Prediction: ...

    def reading(self, x_new: ArrayLike, /) -> Prediction: ...


def invert(model: Invertible, readings: ArrayLike) -> Prediction:
    """The x at which the curve equals each reading, with scale = a new reading's scale / |slope|.

    NaN, with a finding that names the rows, where a reading is missing, out of range or ambiguous.
    """
    if model.x.shape[1] != 1:
        raise InputError(f"invert needs a model with one input; this one has {model.x.shape[1]}.")
    y = as_floats(readings, "readings", allow_missing=True)
    y = as_readings(y, len(y) if y.ndim else 1, "readings", allow_missing=True)
    x = nodes(model)
    at_nodes = model.reading(x)
    curve = model.curve(x).mean
    scale, unclear = _scale_of_x(x, curve, at_nodes)

    rounding = 4 * np.spacing(np.abs(curve).max())
    outside = (y < curve.min() - rounding) | (y > curve.max() + rounding)
    level = np.clip(np.nan_to_num(y, nan=curve[0]), curve.min(), curve.max())
    cell, last_cell = _first_cell(curve, level), len(x) - 2 - _first_cell(curve[::-1], level)
    missing = np.isnan(y)
    # A reading that equals the curve at a node lies in two neighbouring cells, and is still one answer.
    ambiguous = ((last_cell - cell > 1) | unclear[cell] | unclear[cell + 1]) & ~outside & ~missing

    share = _solve_parabola(curve, model.curve((x[:-1] + x[1:]) / 2).mean, cell, level)
    share[outside | ambiguous | missing] = np.nan

    def between(values: Array) -> Array:
        return values[cell] + share * np.diff(values)[cell]

    dof = 1 / between(1 / np.minimum(np.broadcast_to(at_nodes.dof, x.shape), 1e12))
    findings = (
        *_finding("missing-values", missing, "are empty"),
        *_finding("out-of-range", outside, f"lie outside the curve's {curve.min():.6g} to {curve.max():.6g}"),
        *_finding("ambiguous", ambiguous, "fit more than one x, because the curve turns or is flat"),
    )
    return Prediction(between(x), between(scale), np.nan_to_num(dof, nan=np.inf, posinf=np.inf), findings)


def solve_first_input(model: Invertible, others: Array, readings: Array) -> tuple[Array, Indices]:
    """The first input that gives each reading at its own row of `others`, and how many values do.

    `invert` tabulates one curve finely. Here every reading has another curve, so each gets a coarse table.
    """

    def miss(first: Array) -> Array:
        return model.curve(np.column_stack([first, others])).mean - readings

    if len(readings) == 0:
        return np.empty(0), np.empty(0, dtype=np.intp)
    low, high = (end[0] for end in model.x_range)
    grid = np.linspace(low, high, COARSE_CELLS + 1)
    misses = np.array([miss(np.full(len(readings), value)) for value in grid])
    crossings = np.diff(misses >= 0, axis=0)
    cell, rows = crossings.argmax(axis=0), np.arange(len(readings))
    a, b, at_a, at_b = grid[cell], grid[cell + 1], misses[cell, rows], misses[cell + 1, rows]
    for _ in range(SECANT_STEPS):  # kept inside the cell
        step = np.divide(at_b * (b - a), at_b - at_a, out=np.zeros(len(b)), where=at_b != at_a)
        a, at_a, b = b, at_b, np.clip(b - step, grid[cell], grid[cell + 1])
        at_b = miss(b)
    return b, crossings.sum(axis=0)


def nodes(model: Invertible) -> Array:
    """Sorted points across a one-input model's range: even, and closer where the readings are."""
    low, high = (float(end[0]) for end in model.x_range)
    if not low < high:
        raise InputError(f"Every reading was taken at x = {low:g}, so there is no curve to invert.")
    taken = model.x[:: len(model.x) // 5000 + 1, 0]
    taken = np.unique(np.append(taken[(low < taken) & (taken < high)], [low, high]))
    position = np.linspace(0, 1, len(taken)) + (taken - low) / (high - low)
    cells = CELLS * int(np.clip(len(taken) // 100, 1, 5))  # more readings can show more turns
    return np.unique(np.interp(np.linspace(0, 2, cells + 1), position, taken))


def _scale_of_x(x: Array, curve: Array, reading: Prediction) -> tuple[Array, Mask]:
    """For a reading equal to the curve at each node: the scale of x, and whether a distant x fits too."""
    lower, upper = reading.interval(0.95)
    k = (upper - lower) / 2 / np.maximum(reading.scale, 1e-300)
    slope = np.abs(np.gradient(curve - curve[0], x, edge_order=2))
    span = x[-1] - x[0]
    scale = reading.scale / np.maximum(slope, (reading.scale + 1e-300) / (1e3 * span))
    # The first and last x whose band holds the reading. Where the curve bends they say more than the slope.
    first = _first_inside(x, lower, upper, curve)
    last = _first_inside(x[::-1], lower[::-1], upper[::-1], curve)
    far = np.maximum(x - first, last - x) > FAR * k * scale + 2 * np.gradient(x)
    anywhere = ((first == x[0]) & (last == x[-1])) | (k * scale > span)
    return np.maximum(scale, (last - first) / 2 / np.maximum(k, 1)), far | anywhere


def _first_inside(x: Array, lower: Array, upper: Array, y: Array) -> Array:
    """The first x at which the band holds each y."""
    rising, falling = _first_as_high(x, upper, y), _first_as_high(x, -lower, -y)
    return np.where(y > upper[0], rising, falling)


def _first_as_high(x: Array, edge: Array, y: Array) -> Array:
    """The first x at which `edge` is as high as each y."""
    after = np.clip(np.searchsorted(np.maximum.accumulate(edge), y), 1, len(x) - 1)
    rise = np.maximum(edge[after] - edge[after - 1], 1e-100)
    share = np.where(y <= edge[0], 0, np.clip((y - edge[after - 1]) / rise, 0, 1))
    return np.asarray(x[after - 1] + share * (x[after] - x[after - 1]))


def _first_cell(curve: Array, y: Array) -> Indices:
    """The first cell, between two nodes, in which the curve passes each y."""
    above = y > curve[0]
    after = np.empty(len(y), dtype=np.intp)
    after[above] = np.searchsorted(np.maximum.accumulate(curve), y[above])
    after[~above] = np.searchsorted(np.maximum.accumulate(-curve), -y[~above])
    return np.maximum(after - 1, 0)


def _solve_parabola(curve: Array, middle: Array, cell: Indices, y: Array) -> Array:
    """How far into its cell each y lies, from 0 to 1, on the parabola through the cell's ends and middle."""
    rise = np.where(np.diff(curve) == 0, np.inf, np.diff(curve))
    curvature = np.clip(2 - 4 * (middle - curve[:-1]) / rise, -0.99, 0.99)[
        cell
    ]  # the limit keeps it monotone
    height = np.clip((y - curve[cell]) / rise[cell], 0, 1)  # = (1 - curvature) t + curvature t²
    return np.asarray(2 * height / (1 - curvature + np.sqrt((1 - curvature) ** 2 + 4 * curvature * height)))


def _finding(code: str, marked: Mask, reason: str) -> tuple[Finding, ...]:
    rows = np.flatnonzero(marked).tolist()
    shown = ", ".join(map(str, rows[:10])) + (", ..." if len(rows) > 10 else "")
    message = f"No x is given for {len(rows):,} reading(s) that {reason}: position {shown}."
    return (Finding(code, message, rows=tuple(rows)),) if rows else ()
