"""Errors that successive rows share: AR(1) in the order of the rows, plus independent noise."""

from collections.abc import Iterator

import numpy as np

from gpkit.fitting.autocorrelation import lag_one_correlation, variance_inflation
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, chance_of
from gpkit.fitting.effects import precaution
from gpkit.fitting.effects.shared import (
    LOG_RATIO_STEP,
    alike,
    likeliest,
    search_grid,
    share_at,
    sizes_for,
    without_noise_effects,
)
from gpkit.fitting.summary import independent_part
from gpkit.prediction import Finding
from gpkit.predictive.model import PredictiveModel
from gpkit.predictive.noise import SerialCorrelation

LEAST_ROWS = 30  # with fewer, the odds are too long to matter, and `precaution` takes over
MEMORY_STEP = 1.7
# Shares of the rows. A drift that slow is nearly a trend, and its odds fall with the square of its memory.
SLOW, LONGEST_MEMORY = 0.1, 0.35
LARGEST_SIZE = 4  # beyond it, the independent noise is as good as gone
SLIGHT = 0.01  # a correlation between neighbours
STIFF = 5e-4  # mean leverage: such a curve leaves any drift plain in the residuals
# The longer a file, the likelier that a logger wrote it, faster than its errors change.
ODDS_PER_ROW, MOST_ODDS = 1 / 1200, 0.2
POSSIBLE = 0.6  # the probability above which the user is told what to measure
LONGEST_BLOCK, LEAST_MEMORY = 0.05, 1.5  # for a first guess at the memory: a share of the rows, and rows


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    best = best_of(without_noise_effects(pool))
    n = len(best.hypothesis.data)
    is_binary = np.isin(
        y := best.hypothesis.data.y, (y.min(), y.max())
    ).all()  # a stretch of passes is no drift
    if best.hypothesis.data.known or is_binary or n < LEAST_ROWS or best.is_near_rounding:
        return
    if (shared := best.hypothesis.shared) and shared.serial:
        return
    errors, freedom = best.residuals
    errors = independent_part(errors, shared)
    # The curve takes up some of any drift: the slow part along a sweep, and otherwise a share of all.
    leverage, correlation = 1 - freedom.mean(), lag_one_correlation(errors)
    is_sweep = best.hypothesis.data.swept is not None
    correlation = correlation + leverage if is_sweep else correlation / max(1 - leverage, SLIGHT)
    inflation = variance_inflation(errors, int(n * LONGEST_BLOCK))
    # Drift must show, unless it could hide in the curve of a long sweep. `precaution` weighs short ones.
    could_hide = is_sweep and n > precaution.MOST_ROWS and leverage > STIFF
    least = -1 / np.sqrt(n) if could_hide else max(1 / np.sqrt(n), SLIGHT)
    if inflation == 1 and correlation < least:
        return
    longest = int(np.log(n * LONGEST_MEMORY) / np.log(MEMORY_STEP))
    share = np.clip(correlation, SLIGHT, 1 - SLIGHT)
    size = round(np.log(share / (1 - share)) / LOG_RATIO_STEP)
    reach = round(np.log(max((inflation - 1) / 2 / share, LEAST_MEMORY)) / np.log(MEMORY_STEP))
    yield from search_grid(
        pool,
        lambda size, reach: SerialCorrelation(share_at(size), MEMORY_STEP**reach),
        lambda reach: min(ODDS_PER_ROW * n, MOST_ODDS) * min(SLOW * n / MEMORY_STEP**reach, 1) ** 2,
        (sizes_for(MEMORY_STEP**longest, LARGEST_SIZE), range(longest + 1)),
        [
            (size, reach),
            (max(size + 1, 2), max(longest - 3, 0)),
        ],  # as the residuals say, and hidden in the curve
    )


def findings(pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
    found = likeliest(pool, lambda source: isinstance(source, SerialCorrelation))
    if found and isinstance(errors := found[1], SerialCorrelation) and errors is not precaution.TYPICAL:
        yield alike("in successive rows", errors.between_neighbours)
    elif chance_of([c for c in pool if c.hypothesis.shared and c.hypothesis.shared.serial], pool) > POSSIBLE:
        yield Finding(
            "possible-drift",
            "The errors may drift from row to row, which these readings cannot tell from the curve. "
            "The bands allow for both. Measure in random order, or repeat the run, to separate them.",
        )
