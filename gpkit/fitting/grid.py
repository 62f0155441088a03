"""Candidate kernels for one input: a grid of length scales, refined where the evidence is high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import exp, log, pi, sqrt
from typing import ClassVar

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.evidence import Hypothesis, Sweep, best_of, sweep
from gpkit.fitting.member import best_member
from gpkit.fitting.repeats import set_points
from gpkit.kernels import RBF, Kernel, Matern12, Matern32, Matern52

TYPICAL_LENGTH, LENGTH_SPREAD = 0.4, 1.0  # a share of the span of x, and the sd of its log
LONGEST = log(4)
SPACING = 0.9  # of log length scales, before refining
FAR_BEHIND = 4.5  # log evidence this far below the best is not worth a closer look


@dataclass(frozen=True)
class Focused(Matern52):
    """Changes fast within `reach` of `focus` and ever more slowly further off, like a peak or a saturation.

    This is a Matérn 5/2 kernel on a stretched axis. Far from the focus the axis keeps the share `tail`
    of its stretch, so that a thinly measured end is never taken to be featureless.
    """

    focus: float = 0.0
    reach: float = 1.0
    tail: float = 0.25

    signed: ClassVar[frozenset[str]] = frozenset({"focus"})

    def axis(self, x: Array) -> Array:
        z = (x - self.focus) / self.reach
        return np.asarray(np.arcsinh(z) + self.tail * z)

    def distance(self, a: Array, b: Array) -> Array:
        return super().distance(self.axis(a), self.axis(b))


def explore_grid(hypothesis: Hypothesis) -> list[Sweep]:
    """Sweeps whose evidence adds up to the integral over kernels and length scales."""
    x = hypothesis.data.x
    values = np.unique(x[:, 0])
    span = values[-1] - values[0]
    # The curve is judged between set points: what happens inside a tight cluster is not its shape.
    places = np.sort(x[np.unique(set_points(x), return_index=True)[1], 0])
    shortest = np.log(min(1 / len(places), 2 * np.median(np.diff(places)) / span)) - 1e-6
    best = -np.inf
    sweeps: list[Sweep] = []

    def explore(
        name: str, kernel: Callable[[float], Kernel], unit: float, chance: float, wanted: list[float]
    ) -> float:
        """Adds one family, beginning at the log length scales `wanted`. Returns the best one."""
        nonlocal best
        grid: dict[float, Sweep] = {}
        while wanted:
            for at in wanted:
                t = (at - log(TYPICAL_LENGTH)) / LENGTH_SPREAD
                log_prior = log(chance / LENGTH_SPREAD / sqrt(2 * pi)) - 0.5 * t**2
                grid[at] = sweep(name, hypothesis, kernel(float(unit) * exp(at)), log_prior)
                best = max(best, grid[at].log_evidence)
            wanted = _worth_a_look(grid, best, shortest)
        nodes = sorted(grid)
        edges = [nodes[0] - SPACING, *nodes, nodes[-1] + SPACING]
        widths = [(after - before) / 2 for before, after in zip(edges, edges[2:], strict=False)]
        sweeps.extend(grid[at].weighted(log(width)) for at, width in zip(nodes, widths, strict=True))
        return max(grid, key=lambda at: grid[at].log_evidence)

    # The RBF can have several peaks, so it is tried at every length. The others climb from one start.
    at = explore("RBF", RBF, span, 0.33, np.arange(LONGEST - 0.5, shortest, -0.8).tolist())
    for kernel, chance in ((Matern52, 0.33), (Matern32, 0.24), (Matern12, 0.04)):
        at = explore(kernel.__name__, kernel, span, chance, [min(at + 0.5, LONGEST)])
    sharpest, width = _sharpest_bend(best_of(sweeps), values)
    nearer_end = values[0] if sharpest < values[0] + span / 2 else values[-1]
    foci = (nearer_end, 0.08, 3, 0.04), (sharpest, width, 2, 0.01)
    for focus, reach, tail, chance in foci[: len(values) // 7]:  # a few points cannot place a focus
        focused = partial(Focused, focus=focus, reach=reach * span, tail=tail * reach)
        explore("Focused", focused, np.ptp(focused().axis(values)), chance, [-0.5])
    return sweeps


def stationary(sweeps: Sequence[Sweep]) -> list[Sweep]:
    """Those whose kernel cannot mimic a step or a noisy stretch by changing fast in one place."""
    return [s for s in sweeps if s.kernel and not isinstance(s.kernel, Focused)]


def _sharpest_bend(best: Sweep, values: Array) -> tuple[float, float]:
    """Where the best curve so far bends most, and over what share of the span."""
    low, span = values[0], values[-1] - values[0]
    u = np.unique(np.round(np.append((values - low) / span, np.linspace(0, 1, 41)), 3))
    slopes = np.diff(best_member(best).posterior.curve(low + span * u).mean) / np.diff(u)
    bends = np.abs(np.diff(slopes)) / (u[2:] - u[:-2])
    weights = ((bends / (bends.max() + 1e-300)) ** 4 + 1e-12) * (u[2:] - u[:-2])
    centre = np.average(u[1:-1], weights=weights)
    width = np.sqrt(np.average((u[1:-1] - centre) ** 2, weights=weights))
    return float(low + span * centre), float(np.clip(width, 0.003, 0.04))


def _worth_a_look(grid: dict[float, Sweep], best: float, shortest: float) -> list[float]:
    """More log length scales: beyond an end that is still high, or beside a peak that is still sharp."""
    nodes = sorted(grid)
    heights = [grid[at].log_evidence for at in nodes]
    top = heights.index(max(heights))
    high = max(heights[top] - 2.0, best - FAR_BEHIND)
    if len(nodes) > 1 and heights[top] + min(heights[top] - min(heights), 50) < best - FAR_BEHIND + 1:
        return []  # far behind, and not catching up
    if nodes[0] - SPACING > shortest and (top == 0 or heights[0] > high):
        return [nodes[0] - SPACING]
    if nodes[-1] + SPACING <= LONGEST + 0.5 and (top == len(nodes) - 1 or heights[-1] > high):
        return [nodes[-1] + SPACING]
    beside = [i for i in (top - 1, top + 1) if 0 <= i < len(nodes)]
    drop = sum(heights[top] - heights[i] for i in beside) / max(len(beside), 1)
    if drop < 3 or heights[top] + drop / 4 < best - FAR_BEHIND:
        return []
    return [(nodes[top] + nodes[i]) / 2 for i in beside if abs(nodes[top] - nodes[i]) > 0.04]
