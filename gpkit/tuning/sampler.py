"""Draw plausible parameters instead of picking the best: one Metropolis-Hastings chain, with two proposals.

A random walk needs no gradient and no warm-up, so it is the cheaper for a dozen draws of a few parameters.
Hamiltonian proposals keep their pace among many. `root` is that of `laplace.covariance_root`.
"""

from collections.abc import Callable, Iterator
from itertools import count as counter
from itertools import islice
from typing import NamedTuple

import numpy as np

from gpkit.arrays import Array

WARM_UP, LEAPFROG_STEPS = 15, 6  # few, since the chain starts at the peak and already knows its shape
FIRST_STEP, TARGET_ACCEPTANCE = 0.3, 0.75


class ChainState(NamedTuple):
    point: Array
    log_density: float
    gradient: Array | None = None


def random_walk(
    log_density: Callable[[Array], float],
    start: Array,
    root: Array,
    bounds: tuple[Array, Array],
    count: int,
    rng: np.random.Generator,
) -> list[Array]:
    size = len(start)

    def propose(here: ChainState) -> tuple[ChainState, float]:
        point = np.clip(here.point + root @ rng.standard_normal(size) * 2 / np.sqrt(size), *bounds)
        there = ChainState(point, log_density(point))
        return there, there.log_density - here.log_density

    thinning = 2 * size + 2  # about as many steps as the walk needs to forget where it was
    chain = _metropolis_hastings(ChainState(start, log_density(start)), propose, rng)
    return list(islice(chain, thinning - 1, count * thinning, thinning))


def hamiltonian(
    log_density: Callable[[Array], tuple[float, Array]],
    start: Array,
    root: Array,
    count: int,
    rng: np.random.Generator,
) -> list[Array]:
    """`log_density` gives its gradient too."""
    step, turns = FIRST_STEP, counter(3)

    def propose(here: ChainState) -> tuple[ChainState, float]:
        nonlocal step
        first = momentum = rng.standard_normal(len(start))
        there, size = here, step * rng.uniform(0.6, 1.4)  # a fixed size could fall in step with the orbit
        for _ in range(LEAPFROG_STEPS):
            momentum = momentum + size / 2 * np.asarray(there.gradient) @ root
            point = there.point + size * root @ momentum
            there = ChainState(point, *log_density(point))
            momentum = momentum + size / 2 * np.asarray(there.gradient) @ root
        log_ratio = there.log_density - here.log_density + (first @ first - momentum @ momentum) / 2
        step *= float(np.exp((np.exp(np.minimum(log_ratio, 0)) - TARGET_ACCEPTANCE) * 2 / next(turns)))
        return there, float(log_ratio)

    chain = _metropolis_hastings(ChainState(start, *log_density(start)), propose, rng)
    return list(islice(chain, WARM_UP, WARM_UP + count))


def _metropolis_hastings(
    here: ChainState, propose: Callable[[ChainState], tuple[ChainState, float]], rng: np.random.Generator
) -> Iterator[Array]:
    """`propose` gives a new state, and the log of its acceptance ratio."""
    while True:
        there, log_ratio = propose(here)
        if log_ratio > np.log(rng.random()):
            here = there
        yield here.point
