"""Candidate kernels for one input: a grid of length scales, refined where the evidence is high."""

from collections.abc import Callable, Sequence
from functools import partial
from math import exp, log, pi, sqrt

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel
from gpkit.fitting.repeats import set_points
from gpkit.kernels import RBF, Kernel
from gpkit.predictive.kernels import WarpedMatern52

LONGEST = log(4)
SPACING = 0.9  # of log length scales, before refining
FAR_BEHIND = 4.5  # log evidence this far below the best is not worth a closer look


def explore_grid(hypothesis: Hypothesis) -> list[Candidate]:
    """Candidates whose evidence adds up to the integral over kernels and length scales."""
    x = hypothesis.data.x
    values = np.unique(x[:, 0])
    span = values[-1] - values[0]
    # The curve is judged between set points: what happens inside a tight cluster is not its shape.
    places = np.sort(x[np.unique(set_points(x), return_index=True)[1], 0])
    shortest = np.log(min(1 / len(places), 2 * np.median(np.diff(places)) / span)) - 1e-6
    best = -np.inf
    candidates: list[Candidate] = []

    def explore(
        name: str, kernel: Callable[[float], Kernel], unit: float, chance: float, wanted: list[float]
    ) -> float:
        """Adds one family, beginning at the log length scales `wanted`. Returns the best one."""
        nonlocal best
        grid: dict[float, Candidate] = {}
        while wanted:
            for at in wanted:
                t = (at - log(priors.TYPICAL_LENGTH)) / priors.LOG_LENGTH_SD
                log_prior = log(chance / priors.LOG_LENGTH_SD / sqrt(2 * pi)) - 0.5 * t**2
                grid[at] = score_kernel(name, hypothesis, kernel(float(unit) * exp(at)), log_prior)
                best = max(best, grid[at].log_evidence)
            wanted = _next_nodes(grid, best, shortest)
        nodes = sorted(grid)
        edges = [nodes[0] - SPACING, *nodes, nodes[-1] + SPACING]
        widths = [(after - before) / 2 for before, after in zip(edges, edges[2:], strict=False)]
        candidates.extend(grid[at].weighted(log(width)) for at, width in zip(nodes, widths, strict=True))
        return max(grid, key=lambda at: grid[at].log_evidence)

    # The RBF can have several peaks, so it is tried at every length. The others begin at its best.
    (_, chance), *others = priors.KERNELS_FOR_ONE_INPUT.items()
    at = explore("RBF", RBF, span, chance, np.arange(LONGEST - 0.5, shortest, -0.8).tolist())
    for kernel, chance in others:
        at = explore(kernel.__name__, kernel, span, chance, [min(at + 0.5, LONGEST)])
    sharpest, width = _greatest_curvature(best_of(candidates), values)
    nearer_end = values[0] if sharpest < values[0] + span / 2 else values[-1]
    warps = (nearer_end, 0.08, 3, priors.WARPED_AT_END), (sharpest, width, 2, priors.WARPED_AT_BEND)
    for centre, share, tail, chance in warps[: len(values) // 7]:  # a few points cannot place a warp
        warped = partial(WarpedMatern52, centre=centre, width=share * span, tail=tail * share)
        explore("WarpedMatern52", warped, np.ptp(warped().warp(values)), chance, [-0.5])
    return candidates


def stationary(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those whose kernel cannot mimic a step or a noisy stretch by changing fast in one place."""
    return [c for c in candidates if c.kernel and not isinstance(c.kernel, WarpedMatern52)]


def _greatest_curvature(best: Candidate, values: Array) -> tuple[float, float]:
    """Where the best curve so far bends most, and over what share of the span."""
    low, span = values[0], values[-1] - values[0]
    u = np.unique(np.round(np.append((values - low) / span, np.linspace(0, 1, 41)), 3))
    slopes = np.diff(best.component.posterior.curve(low + span * u).mean) / np.diff(u)
    bends = np.abs(np.diff(slopes)) / (u[2:] - u[:-2])
    weights = ((bends / (bends.max() + 1e-300)) ** 4 + 1e-12) * (u[2:] - u[:-2])
    centre = np.average(u[1:-1], weights=weights)
    width = np.sqrt(np.average((u[1:-1] - centre) ** 2, weights=weights))
    return float(low + span * centre), float(np.clip(width, 0.003, 0.04))


def _next_nodes(grid: dict[float, Candidate], best: float, shortest: float) -> list[float]:
    """More log length scales: beyond an end that is still high, or beside a peak that is still sharp."""
    nodes = sorted(grid)
    evidence = [grid[at].log_evidence for at in nodes]
    top = evidence.index(max(evidence))
    high = max(evidence[top] - 2.0, best - FAR_BEHIND)
    if len(nodes) > 1 and evidence[top] + min(evidence[top] - min(evidence), 50) < best - FAR_BEHIND + 1:
        return []  # far behind, and not catching up
    if nodes[0] - SPACING > shortest and (top == 0 or evidence[0] > high):
        return [nodes[0] - SPACING]
    if nodes[-1] + SPACING <= LONGEST + 0.5 and (top == len(nodes) - 1 or evidence[-1] > high):
        return [nodes[-1] + SPACING]
    beside = [i for i in (top - 1, top + 1) if 0 <= i < len(nodes)]
    drop = sum(evidence[top] - evidence[i] for i in beside) / max(len(beside), 1)
    if drop < 3 or evidence[top] + drop / 4 < best - FAR_BEHIND:
        return []
    return [(nodes[top] + nodes[i]) / 2 for i in beside if abs(nodes[top] - nodes[i]) > 0.04]
