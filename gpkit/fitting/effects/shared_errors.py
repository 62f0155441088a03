"""Errors common to successive rows, or to rows at one set point."""

from collections.abc import Callable, Iterator

import numpy as np

from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.candidates.evidence import (
    NEGLIGIBLE,
    Candidate,
    Hypothesis,
    best_of,
    score_kernel,
    score_trend,
    total_of,
)
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.repeats import set_points
from gpkit.kernels import Matern52
from gpkit.predictive.component import Component
from gpkit.predictive.noise import Correlation, GroupCorrelation, SerialCorrelation

SHARES = (0.12, 0.3, 0.6, 0.85, 0.97, 0.994, 0.999, 0.9998, 0.99997)
MEMORY_STEP = 1.7


def propose(pool: list[Candidate], expected: bool) -> Iterator[Hypothesis]:
    """The best few (share, memory), if the best fit so far hints at shared errors."""
    plain, data = pool[0].hypothesis, pool[0].hypothesis.data
    if data.known:
        return
    independent = [c for c in pool if c.hypothesis is plain]
    best = best_of(stationary(independent))
    to_beat = min(total_of(pool), total_of(independent) + 3)

    def attempt(odds: float, correlation: Correlation) -> Candidate:
        assert best.kernel
        hypothesis = plain.but(np.log(odds), correlation=correlation)
        probes = [
            score_kernel("", hypothesis, best.kernel, best.log_prior + 1),
            score_trend("", hypothesis).weighted(-1),
        ]
        # Shared errors make a fit wiggle, so a kernel that can be stiff is tried too.
        if data.x.shape[1] == 1:
            probes.append(score_kernel("", hypothesis, Matern52(float(np.ptp(data.x)))))
        return best_of(probes)

    if len(data) >= 30 and (expected or len(data) >= 100 or _hints_at_memory(best.component)):
        # The longer a file, the likelier that a logger wrote it, faster than its errors change.
        odds = 400 if expected else len(data) / 800
        longest = int(np.log(len(data) / 10) / np.log(MEMORY_STEP))
        found = _local_search(
            lambda share, memory: attempt(odds, SerialCorrelation(share, memory)),
            longest,
            to_beat - 4 - len(data) / 100,
        )
        if total_of(found) > to_beat - order_margin(len(data)) - 1:
            yield from (c.hypothesis for c in found)
    labels = set_points(data.x)
    if 4 <= (count := labels.max() + 1) <= 0.7 * len(data):
        # The more repeats, the less of an error that they share is needed to matter.
        odds = (len(data) / count) ** 2 / 130
        found = _local_search(lambda share, _: attempt(odds, GroupCorrelation(share, labels)), 0, to_beat - 6)
        yield from (c.hypothesis for c in found if c.log_evidence > to_beat - NEGLIGIBLE)


def order_margin(n: int) -> float:
    """How far errors shared between rows may trail in log evidence and still count. Short files mislead."""
    return 0.7 if n < 100 else 4.0


def _hints_at_memory(component: Component) -> bool:
    """The fit wiggles, or its residuals run in the order of the rows."""
    noise, n = component.noise_scale * component.observations.sd, len(component.observations)
    residuals = component.posterior.whitened @ component.precision_root * noise
    used = 1 - np.sum((component.precision_root * noise) ** 2) / n  # the curve's mean leverage
    return bool(used > 0.22 or lag_one_correlation(residuals) + used > 1.3 / np.sqrt(n))


def _local_search(
    attempt: Callable[[float, float], Candidate], longest: int, give_up_below: float
) -> list[Candidate]:
    tried: dict[tuple[int, int], Candidate] = {}
    frontier = [(1, min(2, longest))]
    while frontier:
        tried |= {(s, m): attempt(SHARES[s], MEMORY_STEP**m) for s, m in frontier}
        share, memory = max(tried, key=lambda place: tried[place].log_evidence)
        if tried[share, memory].log_evidence < give_up_below:
            break
        around = [(share + i, memory + j) for i, j in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1))]
        # A second peak may lie among strong, long memories.
        around += [(4, 3), (4, 5), (2, 5)] if longest else [(each, 0) for each in range(len(SHARES))]
        around += [(4, longest)]
        frontier = [
            (s, m)
            for s, m in set(around) - set(tried)
            if 0 <= s < (6 if longest else len(SHARES)) and 0 <= m <= longest
        ]
    notable = [c for c in tried.values() if _averages_slowly(c.hypothesis)]
    ranked = sorted(notable, key=lambda c: -c.log_evidence)
    return [c for c in ranked[:4] if c.log_evidence > ranked[0].log_evidence - 2]


def _averages_slowly(hypothesis: Hypothesis) -> bool:
    """Errors that average down less than twice as slowly are independent ones by another name."""
    correlation = hypothesis.observations.correlation_matrix
    return correlation is not None and correlation.sum() > 2 * len(hypothesis.data)
