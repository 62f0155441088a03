"""An error of its own at each set point, or at each visit to one, which repeats do not average away."""

from collections.abc import Iterator
from typing import TypeGuard

import numpy as np

from gpkit.arrays import Indices
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis
from gpkit.fitting.effects.shared import alike, likeliest, search_grid, share_at, sizes_for
from gpkit.fitting.readings import Readings
from gpkit.prediction import Finding
from gpkit.predictive.model import PredictiveModel
from gpkit.predictive.noise import GroupCorrelation, Source

LEAST_SET_POINTS = 4  # with fewer, the curve can pass through each mean
ODDS_PER_REPEAT, MOST_ODDS = 0.15, 1.0  # the longer a dwell, the likelier that its readings err together
MORE_VISITS, LEAST_DWELL = 1.3, 1.8  # visits for each set point, and rows for each visit
FIRST_SIZES = (6, 3, 1)  # after the smallest


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    data = pool[0].hypothesis.data
    if data.known or not data.is_number.any():  # a level's own error is its effect
        return
    known = [source.labels for source in pool[0].hypothesis.sources if _is_kind(source)]
    for labels in _groupings(data):
        if labels.max() + 1 >= LEAST_SET_POINTS and not any(np.array_equal(labels, each) for each in known):
            yield from _with_errors_by(labels, pool)


def _groupings(data: Readings) -> list[Indices]:
    found = []
    if data.has_repeats:
        visits = np.cumsum(np.diff(data.set_points, prepend=data.set_points[0]) != 0)
        are_revisited = MORE_VISITS * data.set_points.max() < visits[-1] < len(data) / LEAST_DWELL
        found = [data.set_points, visits][: 1 + are_revisited]
    return found if data.settings is None or data.settings is data.set_points else [*found, data.settings]


def _with_errors_by(labels: Indices, pool: list[Candidate]) -> Iterator[Hypothesis]:
    repeats = len(labels) / (labels.max() + 1)
    return search_grid(
        pool,
        lambda size, _: GroupCorrelation(share_at(size), labels),
        lambda _: min(ODDS_PER_REPEAT * repeats, MOST_ODDS),
        (sizes := sizes_for(repeats), range(1)),
        [(size, 0) for size in (sizes[0], *FIRST_SIZES)],
    )


def findings(pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
    if found := likeliest(pool, _is_kind):
        yield alike(
            "at the same set point", sum(each.share for each in found[0].hypothesis.sources if _is_kind(each))
        )


def _is_kind(source: Source) -> TypeGuard[GroupCorrelation]:
    return isinstance(source, GroupCorrelation) and source.errors_each == 1
