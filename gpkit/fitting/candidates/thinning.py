"""From hundreds of weighed candidates to the few components that stand for them."""

from collections.abc import Sequence
from itertools import compress, groupby

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.candidates.evidence import Candidate, total_of
from gpkit.predictive.mixture import Mixture

GOLDEN = (np.sqrt(5) - 1) / 2
FEW = 200  # with more points, a peak is narrow enough to stand for the draws around it
# The least and the most, and between them so many over the points: more leave less uncertainty to represent.
DRAWS, MEMBERS = (8, 24, 360), (5, 10, 150)
WORTH_REFINING = 0.05  # of the evidence
LEAST_WEIGHT = 0.01  # a family with less shares one member with the others like it


def refined(pool: list[Candidate]) -> list[Candidate]:
    """With draws in place of each peak that matters. They are dear, so they are left until the end."""
    total, found = total_of(pool), []
    for peak in pool:
        n, chance = len(peak.hypothesis.observations), np.exp(peak.log_evidence - total)
        if peak.refine and chance > WORTH_REFINING:
            count = _number(n, *DRAWS) * chance
            found += [draw.weighted(peak.log_evidence) for draw in peak.refine(int(np.ceil(count)))]
        else:
            found.append(peak)
    return found


def mixture_of(candidates: Sequence[Candidate], most: float = np.inf) -> Mixture:
    """Components at evenly spread quantiles of length scale and of noise ratio."""
    n, total = len(candidates[0].hypothesis.observations), total_of(list(candidates))
    budget = np.clip(_number(n, *MEMBERS), 1, most)
    families = [list(same) for _, same in groupby(candidates, lambda c: (c.name, id(c.hypothesis)))]
    is_major = [total_of(family) > total + np.log(LEAST_WEIGHT) for family in families]
    minor = [c for family, is_own in zip(families, is_major, strict=True) if not is_own for c in family]
    chosen, shares = [], []
    for family in [*compress(families, is_major), sorted(minor, key=lambda c: c.noise_scale)]:
        chances = np.exp([c.log_evidence - total for c in family])
        if (weight := chances.sum()) >= LEAST_WEIGHT:
            count = int(np.ceil(budget * weight)) if len(family) > 1 or family[0].kernel else 1
            chosen += [family[quantile(chances, (i + 0.5) / count)] for i in range(count)]
            shares += [weight / count] * count
    # A golden-ratio sequence pairs the two sets of quantiles like a lattice.
    weights = np.array(shares) * [bool(c.kernel) + 1e-9 for c in chosen]
    order, levels = np.argsort((0.5 + GOLDEN * np.arange(len(chosen))) % 1), np.empty(len(chosen))
    levels[order] = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    ratios = (
        quantile(np.exp(c.log_joint - c.log_joint.max()), level)
        for c, level in zip(chosen, levels, strict=True)
    )
    return Mixture([c.at(ratio) for c, ratio in zip(chosen, ratios, strict=True)], shares)


def _number(points: int, least: int, most: int, times_points: int) -> float:
    return min(max(times_points / points, least), most) * (points <= FEW)


def quantile(weights: Array, level: float) -> int:
    cumulative = np.cumsum(weights)
    return int(np.searchsorted(cumulative, level * cumulative[-1]))
