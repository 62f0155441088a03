"""Candidate kernels for one input: a grid of length scales, refined where the evidence is high."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from math import exp, log, pi, sqrt
from typing import cast

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel
from gpkit.fitting.candidates.warps import warps
from gpkit.fitting.repeats import set_points
from gpkit.kernels import RBF, Kernel, Matern12, Stationary
from gpkit.predictive.kernels import WarpedMatern52

LONGEST = log(4)  # spans
LOST = 1.5  # in log evidence: a family this far behind leaves no hope for a rougher one
SPACING = 0.9  # of log length scales, before refining
FAR_BEHIND = 3.5  # log evidence this far below the best is not worth a closer look
RBF_SPACING, FINEST = 0.8, 0.04  # the same for the first sweep, and after refining
LONGER = 0.5  # in log length: a rougher family fits the same curve with a longer one
HIGH, SHARP = 2.0, 3.0  # below a peak's log evidence: an end to go beyond, and neighbours to go between
MOST_CATCHING_UP = 50  # in log evidence: what a family may yet gain, going by its gain so far


def first_family(hypothesis: Hypothesis) -> list[Candidate]:
    """The RBF alone. It can have several peaks, so it is tried at every length."""
    grid = _Grid(hypothesis, -np.inf)
    (_, chance), *_ = priors.KERNELS_FOR_ONE_INPUT.items()
    return grid.explore(
        "RBF", RBF, grid.span, chance, np.arange(LONGEST - LONGER, grid.shortest, -RBF_SPACING).tolist()
    )


def explore_grid(hypothesis: Hypothesis, earlier: Sequence[Candidate] = ()) -> list[Candidate]:
    """Candidates whose evidence adds up to the integral over kernels and length scales."""
    found = [c for c in earlier if c.hypothesis is hypothesis and c.kernel] or first_family(hypothesis)
    rivals = [c for c in earlier if c.hypothesis.data is hypothesis.data]
    grid, latest = _Grid(hypothesis, best_of(found + rivals).log_evidence), found
    for kernel, chance in list(priors.KERNELS_FOR_ONE_INPUT.items())[1:]:
        # A jagged curve and drift are two names for one thing. Nor is it worth a try if less jagged lost.
        if kernel is Matern12 and (hypothesis.shared or best_of(latest).log_evidence < grid.best - LOST):
            continue
        at = log(np.sum(cast(Stationary, best_of(latest).kernel).length_scale) / grid.span)
        latest = grid.explore(kernel.__name__, kernel, grid.span, chance, [min(at + LONGER, LONGEST)])
        found = found + latest
    values = grid.values
    for warped, chance in warps(best_of(found), values):
        unit = float(np.ptp(warped.warp(values[[0, -1], None])))
        found += grid.explore("WarpedMatern52", partial(_with_length, warped), unit, chance, [-LONGER])
    return found


def _with_length(kernel: Stationary, length_scale: float) -> Kernel:
    return replace(kernel, length_scale=length_scale)


class _Grid:
    """Of log length scales, in spans. `best` is the highest log evidence so far."""

    def __init__(self, hypothesis: Hypothesis, best: float) -> None:
        self.hypothesis, self.best = hypothesis, best
        self.values, self.shortest = _places(hypothesis.observations.x[:, 0].tobytes())
        self.span = float(self.values[-1] - self.values[0])

    def explore(
        self, name: str, kernel: Callable[[float], Kernel], unit: float, chance: float, wanted: list[float]
    ) -> list[Candidate]:
        """One family, beginning at the nodes `wanted`."""
        grid: dict[float, Candidate] = {}
        while wanted:
            for at in wanted:
                t = (at - log(priors.TYPICAL_LENGTH)) / priors.LOG_LENGTH_SD
                log_prior = log(chance / priors.LOG_LENGTH_SD / sqrt(2 * pi)) - 0.5 * t**2
                grid[at] = score_kernel(name, self.hypothesis, kernel(float(unit) * exp(at)), log_prior)
                self.best = max(self.best, grid[at].log_evidence)
            wanted = _next_nodes(grid, self.best, self.shortest)
        nodes = sorted(grid)
        edges = [nodes[0] - SPACING, *nodes, nodes[-1] + SPACING]
        widths = [(after - before) / 2 for before, after in zip(edges, edges[2:], strict=False)]
        return [grid[at].weighted(log(width)) for at, width in zip(nodes, widths, strict=True)]


@lru_cache(maxsize=4)
def _places(column: bytes) -> tuple[Array, float]:
    """The distinct x, and the shortest log length scale that they can show."""
    x = np.frombuffer(column)
    # The curve is judged between set points: what happens inside a tight cluster is not its shape.
    places = np.sort(x[np.unique(set_points(x[:, None]), return_index=True)[1]])
    return np.unique(x), log(min(1 / len(places), 2 * np.median(np.diff(places)) / np.ptp(x))) - 1e-6


def stationary(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those whose kernel cannot mimic a step or a noisy stretch by changing fast in one place."""
    return [c for c in candidates if c.kernel and not isinstance(c.kernel, WarpedMatern52)]


def _next_nodes(grid: dict[float, Candidate], best: float, shortest: float) -> list[float]:
    """More log length scales: beyond an end that is still high, or beside a peak that is still sharp."""
    nodes = sorted(grid)
    evidence = [grid[at].log_evidence for at in nodes]
    top = evidence.index(max(evidence))
    high = max(evidence[top] - HIGH, best - FAR_BEHIND)
    if (
        len(nodes) > 1
        and evidence[top] + min(evidence[top] - min(evidence), MOST_CATCHING_UP) < best - FAR_BEHIND + 1
    ):
        return []  # far behind, and not catching up
    if nodes[0] - SPACING > shortest and (top == 0 or evidence[0] > high):
        return [nodes[0] - SPACING]
    if nodes[-1] + SPACING <= LONGEST + LONGER and (top == len(nodes) - 1 or evidence[-1] > high):
        return [nodes[-1] + SPACING]
    beside = [i for i in (top - 1, top + 1) if 0 <= i < len(nodes)]
    drop = sum(evidence[top] - evidence[i] for i in beside) / max(len(beside), 1)
    if drop < SHARP or evidence[top] + drop / 4 < best - FAR_BEHIND:
        return []
    return [(nodes[top] + nodes[i]) / 2 for i in beside if abs(nodes[top] - nodes[i]) > FINEST]
