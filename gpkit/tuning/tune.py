"""Choose a GP's parameters by maximising the log marginal likelihood."""

import warnings
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import as_inputs, as_readings
from gpkit.effort import threads_for
from gpkit.errors import InputError
from gpkit.gp import GP, Posterior
from gpkit.linalg import check_size
from gpkit.prediction import GPWarning
from gpkit.tuning.optimiser import Optimum, best_optimum, local_optimum, starts
from gpkit.tuning.space import Bounds, LogPrior, Space, kind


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
        best = best_optimum(space, starts(space, restarts, seed), max_steps)
        posterior = best.gp.condition(x, y)
    messages = _at_limits(best, posterior)
    for message in messages:
        warnings.warn(message, GPWarning, stacklevel=2)
    return replace(posterior, messages=messages)


def local_optima(
    gp: GP,
    x: ArrayLike,
    y: ArrayLike,
    *,
    fixed: Collection[str] = (),
    restarts: int | None = None,
    seed: int = 0,
) -> list[Optimum]:
    """Where each of `tune`'s starts leads on all the points, and by what path."""
    space = _space(gp, x, y, fixed, None, None)
    return [local_optimum(space, start) for start in starts(space, restarts, seed)]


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


def _at_limits(best: Optimum, posterior: Posterior) -> tuple[str, ...]:
    """The likelihood flattens out towards most limits, so a search that ends near one has run into it."""
    space, messages = best.space, []
    margin = np.minimum(np.log(10), (space.upper - space.lower) / 10)
    values = {**posterior.gp.kernel.parameters(), "noise_sd": posterior.gp.noise_sd}
    for name, place in space.slices.items():
        for i in np.flatnonzero(space.is_log[place]):
            at = place.start + i
            if not space.lower[at] + margin[at] < best.vector[at] < space.upper[at] - margin[at]:
                end = "lower" if best.vector[at] <= space.lower[at] + margin[at] else "upper"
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
