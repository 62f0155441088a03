"""Drift that one short pass cannot tell from a curve that wiggles.

The evidence for the two is then about equal, whichever is true. A share in proportion to it would widen every
short file's band and cover neither. So this explanation takes most of the weight where it is as likely as
independent errors, and none where it is less so. docs/coverage.md measures what that costs and buys.
"""

from collections.abc import Iterator

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, chance_of, total_of
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.effects.shared import attempt, probes_for, without_noise_effects
from gpkit.fitting.sweeps import runs_of
from gpkit.predictive.noise import SerialCorrelation, SharedErrors

TYPICAL = SerialCorrelation(0.9, 3.5)  # neighbours correlate at about 0.7
LEAST_ROWS, MOST_ROWS = 8, 150  # more rows tell by themselves
# log odds = log(ODDS) + sharpness × (log Bayes factor + ALLOWANCE). Few rows leave it blunt.
ODDS, MOST_ODDS = 0.05, 7.0
ROWS, SHARPNESS, ALLOWANCE = (12, 26, 60), (1.0, 4.0, 4.0), (1.2, 1.3, 0.8)
# Drift is seldom much of what the readings show. The log odds fall by half the square of its sd over this
# share of theirs, but by no more than MOST_PENALTY, since a flat curve leaves nothing else to show.
USUAL_SHARE, MOST_PENALTY = 0.33, 1.0
# Gaps that change at random from one to the next, by this much in their log, were not planned as a pass. Such
# rows were probably sorted afterwards, and then their order says nothing of time.
HAPHAZARD, IF_SORTED = 0.9, 0.5
HOPELESS = 3.0  # in log evidence, at a first try
SETTLED = 0.5  # with so much probability on other shared errors, the data have told
HIDDEN_PER_LEVERAGE = 3  # of the correlation, which a curve takes up with each unit of mean leverage


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    independent = stationary(without_noise_effects(pool))
    best = best_of(independent)
    data = best.hypothesis.data
    has_told = chance_of([c for c in pool if c.hypothesis.shared], pool) > SETTLED
    is_exact = best.is_near_rounding or data.y.std() == 0
    if data.has_noise_shape or not LEAST_ROWS <= len(data) <= MOST_ROWS or is_exact or has_told:
        return
    if data.swept is None or runs_of(data) is not None:
        return
    errors, freedom = best.residuals
    hidden = HIDDEN_PER_LEVERAGE * (1 - freedom.mean())
    if lag_one_correlation(errors) + hidden + 2 / np.sqrt(len(data)) < TYPICAL.between_neighbours:
        return
    # A reading's noise stays the scatter that is seen, or a clean file's would be put at 1.7 times that.
    hypothesis = best.hypothesis.but(shared=SharedErrors((TYPICAL,)), largest_noise=best.noise_scale)
    if attempt(hypothesis, probes_for(independent, hypothesis)).log_evidence > total_of(pool) - HOPELESS:
        yield hypothesis


def _looks_sorted(column: Array | None) -> bool:
    assert column is not None
    gaps = np.abs(np.diff(column))
    changes = np.abs(np.diff(np.log(gaps[gaps > 0])))
    return bool(changes.sum() > HAPHAZARD * len(changes))


def weighed(added: list[Candidate], pool: list[Candidate]) -> list[Candidate]:
    best, log_factor = (
        best_of(added),
        total_of(added) - total_of([c for c in pool if not c.hypothesis.shared]),
    )
    if best.noise_scale > best.hypothesis.data.largest_shared_error:
        return []
    share = best.noise_scale * best.hypothesis.sd.mean() / best.hypothesis.data.y.std()
    penalty = min((share / USUAL_SHARE) ** 2 / 2, MOST_PENALTY)
    penalty += IF_SORTED * _looks_sorted(best.hypothesis.data.swept)
    sharpness, allowance = (
        np.interp(len(best.hypothesis.data), ROWS, each) for each in (SHARPNESS, ALLOWANCE)
    )
    log_odds = np.log(ODDS) + sharpness * (log_factor + allowance - penalty)
    return [c.weighted(min(log_odds, np.log(MOST_ODDS)) - log_factor) for c in added]
