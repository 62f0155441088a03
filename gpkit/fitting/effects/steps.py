"""A jump in the curve: one more column of the trend."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, chance_of
from gpkit.fitting.candidates.grid import stationary
from gpkit.prediction import Finding
from gpkit.predictive.model import PredictiveModel

MIN_POINTS_BESIDE_STEP = 3  # fewer could as well be outliers
STANDS_OUT = 3.5  # standard errors
WIDEST_GAP = 1 / 8  # of the span: a smooth curve can cross a wider one
FLANK = 0.4  # of a jump: what the gaps beside it may rise by
STEP_ODDS = 0.02
LEAST_DOF = 7  # to tell a step from the scatter


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    """A jump in the gap between neighbouring x where one would explain most, if it stands out."""
    best = best_of(stationary(pool))
    hypothesis, data = best.hypothesis, best.hypothesis.data
    if (
        not data.is_one_axis
        or len(hypothesis.observations) - hypothesis.basis.shape[1] < LEAST_DOF
        or np.ptp(data.y) == 0
    ):
        return
    component, order = best.component, np.argsort(hypothesis.observations.x[:, 0], kind="stable")
    x, residual = hypothesis.observations.x[order, 0], component.posterior.whitened
    jumps = np.cumsum(component.precision_root[:, order], axis=1)[:, :-1]  # every possible step, whitened
    sizes = np.sum(jumps**2, axis=0)
    explained = (residual @ jumps) ** 2 / np.maximum(sizes, 1e-12 * sizes.max())
    edges = np.append([0, len(x)], np.searchsorted(x, [after for _, after in hypothesis.trend.steps]))
    room = np.abs(np.arange(1, len(x))[:, None] - edges).min(axis=1)
    explained[(room < MIN_POINTS_BESIDE_STEP) | (np.diff(x) == 0)] = 0
    at = int(np.argmax(explained))
    stands_out = explained[at] > STANDS_OUT**2 * max(residual @ residual - explained[at], 1e-12) / len(x)
    if stands_out and _is_abrupt(best, x[at]) and x[at + 1] - x[at] < WIDEST_GAP * np.ptp(x):
        # Equally likely in any gap, and of any size up to the range of y.
        log_odds = np.log(STEP_ODDS / len(x) / (2 * np.ptp(data.y)))
        steps = (*hypothesis.trend.steps, (float(x[at]), float(x[at + 1])))
        yield hypothesis.but(log_odds, trend=replace(hypothesis.trend, steps=steps))


def _is_abrupt(best: Candidate, before: float) -> bool:
    """On the flank of a peak the gaps on either side rise nearly as much."""
    seen = best.hypothesis.observations
    x, place = np.unique(seen.x[:, 0], return_inverse=True)
    rises = np.diff(np.bincount(place, seen.y) / np.bincount(place))
    rises -= np.median(rises / np.diff(x)) * np.diff(x)
    variances = np.bincount(place, seen.sd**2) / np.bincount(place) ** 2
    errors = np.sqrt(variances[1:] + variances[:-1])  # of the rises, up to a factor
    at = int(np.searchsorted(x, before))
    beside = [i for i in (at - 1, at + 1) if 0 <= i < len(rises)]
    by_chance = STANDS_OUT * np.median(np.abs(rises) / errors) * errors[beside]
    return bool(np.all(np.sign(rises[at]) * rises[beside] < np.maximum(FLANK * abs(rises[at]), by_chance)))


def findings(pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
    stepped = [c for c in pool if c.hypothesis.trend.steps]
    for gap in sorted(best_of(stepped).hypothesis.trend.steps) if chance_of(stepped, pool) > 0.5 else ():
        scale, text = model.x_scales[0], model.inputs[0].text
        before, after = scale.inverse(np.array(gap)) if scale else gap
        yield Finding(
            "step",
            f"The curve jumps between {model.names[0]} = {text(before)} and {text(after)}. "
            "Inside that gap the band covers both sides.",
            value=float(before + after) / 2,
        )
