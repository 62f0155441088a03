"""Choose a GP's parameters by climbing the log marginal likelihood."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gpkit.arrays import Array, as_inputs, as_readings
from gpkit.errors import InputError
from gpkit.fitting.effort import progress, threads_for
from gpkit.fitting.space import Bounds, LogPrior, Space, kind
from gpkit.gp import GP, Posterior, check_size
from gpkit.prediction import GPWarning

DEFAULT_RESTARTS = 4
SUBSET_ABOVE = 900  # points; above this, climbs begin on a subset and only the best is finished


@dataclass(frozen=True, eq=False)
class Climb:
    """One run of the optimiser: the points that it visited, each with its best overall scale."""

    space: Space = field(repr=False)
    steps: list[tuple[Array, float]] = field(repr=False)
    log_marginal_likelihood: float  # plus the log prior, if the space has one

    @property
    def top(self) -> Array:
        return self.steps[-1][0]

    @property
    def gp(self) -> GP:
        return self.space.gp_at(*self.steps[-1])

    @property
    def path(self) -> list[GP]:
        return [self.space.gp_at(*step) for step in self.steps]


def tune(
    gp: GP,
    x: ArrayLike,
    y: ArrayLike,
    *,
    fixed: Collection[str] = (),
    restarts: int | None = None,
    seed: int = 0,
    bounds: Bounds | None = None,
    log_prior: LogPrior | None = None,
    max_steps: int = 200,
) -> Posterior:
    """The posterior at the best marginal likelihood, found from gp's own values and `restarts` others.

    `fixed` and `bounds` name parameters: "noise_sd", "length_scale", or "1.period" for one part
    of a combined kernel. A parameter that ends at a limit is reported in `.messages` and as a warning.
    """
    space = _space(gp, x, y, fixed, bounds, log_prior)
    with threads_for(len(space.y)):
        best = summit(space, starts(space, restarts, seed), max_steps)
        posterior = best.gp.condition(x, y)
    messages = _at_limits(best, posterior)
    for message in messages:
        warnings.warn(message, GPWarning, stacklevel=2)
    return replace(posterior, messages=messages)


def climbs(
    gp: GP,
    x: ArrayLike,
    y: ArrayLike,
    *,
    fixed: Collection[str] = (),
    restarts: int | None = None,
    seed: int = 0,
) -> list[Climb]:
    """A climb on all the points from each of `tune`'s starts, for seeing where each leads."""
    space = _space(gp, x, y, fixed, None, None)
    return [climb(space, start) for start in starts(space, restarts, seed)]


def starts(space: Space, restarts: int | None, seed: int = 0) -> list[Array]:
    """The caller's values, then random ones. With a period to find, the best of many random ones."""
    count = DEFAULT_RESTARTS if restarts is None else restarts
    if count < 0:
        raise InputError(f"restarts is {restarts}. Pass 0 or more.")
    periods = sum(space.values[name].size for name in space.free if name.endswith("period"))
    tries = count * (6 * min(periods, 3) ** 3 or 1)
    pool = space.random_starts(tries, np.random.default_rng(seed)) if count else []
    if periods:
        pool.sort(key=space.thinned(300).height, reverse=True)
    return [space.start(), *pool[:count]]


def summit(space: Space, origins: list[Array], max_steps: int = 200, tolerance: float = 1.0) -> Climb:
    """The highest climb. On many points, most of the way is walked on subsets, where steps are cheap."""
    n = len(space.y)
    if n <= SUBSET_ABOVE or len(origins[0]) == 0:
        return max((climb(space, start, max_steps, tolerance) for start in origins), key=_height)
    smaller = space.thinned(250)
    rough = [climb(smaller, start, max_steps, 100) for start in origins]
    # A subset may switch off an input that matters on more rows, and from far out no slope leads back.
    edge = space.upper - np.minimum(np.log(300), (space.upper - space.lower) / 4)
    for larger in [space.thinned(n // 3), space] if n > 2 * SUBSET_ABOVE else [space]:
        tops = {round(_height(each)): np.minimum(each.top, edge) for each in sorted(rough, key=_height)}
        # It can also miss fine detail that the caller's own values describe, so those compete too.
        start = max([*list(tops.values())[-2:], origins[0]], key=larger.height)
        axes = _foreseen_widths(smaller, start, len(larger.y)) if len(start) <= 40 else None
        rough, smaller = (
            [climb(larger, start, max_steps, tolerance if larger is space else 100, axes)],
            larger,
        )
    return rough[0]


def _foreseen_widths(smaller: Space, peak: Array, n: int) -> Array:
    """On n rows a peak has much the same shape as on fewer, only narrower."""
    return widths(lambda at: (n / len(smaller.y)) ** 0.8 * smaller.evaluate(at)[1], peak, widest=1.5)


def climb(
    space: Space, start: Array, max_steps: int = 200, tolerance: float = 1.0, axes: Array | None = None
) -> Climb:
    """L-BFGS from one start. `axes`, if known, are the widths of the peak."""
    first, slope = space.evaluate(start)
    steps, height, n = [(start, first.scale)], first.value, len(space.y)
    if axes is not None and np.mean((slope @ axes) ** 2) > 15:
        axes = None  # the peak is far from here, and may have another shape
    if axes is None:
        unit = max(float(np.linalg.norm(slope)), 1.0)  # L-BFGS takes the gradient itself as its first step
        bounds = list(zip(space.lower - start, space.upper - start, strict=True))
        flat = min(tolerance * (1e-3 if n <= 100 else 1e-4 * n), 0.3)
    else:
        unit, bounds, flat = 1.0, [(-1e3, 1e3)] * len(start), min(0.05 * tolerance, 0.3)

    def descent(move: Array) -> tuple[float, Array]:
        nonlocal height
        wanted = start + (move if axes is None else axes @ move)
        vector = np.minimum(np.maximum(wanted, space.lower), space.upper)
        result, gradient = space.evaluate(vector) if move.any() else (first, slope)
        if result.value > height:
            height = result.value
            steps.append((vector, result.scale))
        tick()
        if axes is not None:
            gradient = np.where(vector == wanted, gradient, 0) @ axes
        return (first.value - result.value) / unit, -gradient / unit

    if len(start) and max_steps:
        with progress(f"Tuning on {n:,} points", n) as tick:
            options = {"m": 30, "pgtol": flat / unit, "factr": 1e5, "maxiter": max_steps, "maxls": 10}
            scipy.optimize.fmin_l_bfgs_b(descent, np.zeros(len(start)), bounds=bounds, **options)
    return Climb(space, steps, height)


def _height(result: Climb) -> float:
    return result.log_marginal_likelihood


def widths(gradient: Callable[[Array], Array], peak: Array, widest: float) -> Array:
    """The matrix that stretches a unit ball to the shape of a peak in a log density, up to `widest`."""
    slope = gradient(peak)
    bend = np.array([slope - gradient(peak + nudge) for nudge in 1e-3 * np.eye(len(peak))]) / 1e-3
    curvatures, axes = np.linalg.eigh((bend + bend.T) / 2)
    return np.asarray(axes / np.sqrt(np.maximum(curvatures, widest**-2)) @ axes.T)


def _space(
    gp: GP,
    x: ArrayLike,
    y: ArrayLike,
    fixed: Collection[str],
    bounds: Bounds | None,
    log_prior: LogPrior | None,
) -> Space:
    x = as_inputs(x)
    y = as_readings(y, len(x))
    check_size(len(x))
    fixed = [fixed] if isinstance(fixed, str) else fixed
    if np.ndim(gp.noise_sd):
        as_readings(gp.noise_sd, len(x), "noise_sd")
        fixed = [*fixed, "noise_sd"]  # one for each reading: these are facts, not parameters
    needed = gp.mean.basis(x).shape[1] + 2
    if len(x) < needed:
        raise InputError(f"Tuning needs at least {needed} points, and got {len(x)}. Add readings.")
    return Space(gp, x, y, fixed, bounds, log_prior)


def _at_limits(best: Climb, posterior: Posterior) -> tuple[str, ...]:
    """The likelihood flattens out towards most limits, so a climb that ends near one has run into it."""
    space, messages = best.space, []
    margin = np.minimum(np.log(10), (space.upper - space.lower) / 10)
    values = {**posterior.gp.kernel.parameters(), "noise_sd": posterior.gp.noise_sd}
    for name, place in space.slices.items():
        for i in np.flatnonzero(space.is_log[place]):
            at = place.start + i
            if not space.lower[at] + margin[at] < best.top[at] < space.upper[at] - margin[at]:
                end = "lower" if best.top[at] <= space.lower[at] + margin[at] else "upper"
                label = f"{name}[{i}]" if space.values[name].ndim else name
                meaning = MEANINGS.get((kind(name), end), "the data do not settle it")
                value = np.ravel(values[name])[i]
                messages.append(f"{label} ran to the {end} bound of the search ({value:.3g}): {meaning}.")
    if "noise_sd" in space.free and not any(message.startswith("noise_sd") for message in messages):
        noise_sd = float(np.mean(posterior.gp.noise_sd))
        if len(posterior.y) <= 100 and noise_sd < 0.01 * np.sqrt(np.mean(posterior.leave_one_out().sd ** 2)):
            meaning = MEANINGS["noise_sd", "lower"]
            messages.append(f"noise_sd neared the lower bound of the search ({noise_sd:.3g}): {meaning}.")
    return tuple(messages)


MEANINGS = {
    ("noise_sd", "lower"): "the curve passes through every reading. If they are noisy, use gpkit.fit",
    ("noise_sd", "upper"): "the readings look like noise alone",
    ("length_scale", "lower"): "neighbouring readings look unrelated. Check the units of x",
    ("length_scale", "upper"): "the curve hardly bends along this input, which may be irrelevant",
    ("amplitude", "lower"): "this kernel explains nothing, and can be dropped",
}
