"""From hundreds of weighed candidates to the few components that stand for them."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.candidates.evidence import Candidate, log_sum
from gpkit.predictive.mixture import Mixture

GOLDEN = (np.sqrt(5) - 1) / 2
LEAST_WEIGHT = 0.01  # a family with less hardly moves a 95% band


def mixture_of(candidates: Sequence[Candidate]) -> Mixture:
    """Components at evenly spread quantiles of length scale and of noise ratio."""
    n = len(candidates[0].hypothesis.data)
    budget = min(480 / n, 48)  # more readings leave less uncertainty to represent
    total = log_sum([c.log_evidence for c in candidates])
    members, weights = [], []
    for _, same_family in groupby(candidates, lambda c: (c.name, id(c.hypothesis))):
        family = list(same_family)
        chances = np.exp([c.log_evidence - total for c in family])
        if (weight := chances.sum()) < LEAST_WEIGHT:
            continue
        count = int(np.ceil(budget * weight)) if family[0].kernel else 1
        if len(family) > 1 and n <= 200:
            count = max(count, int(np.ceil(8 * weight)))
        # Ranks of a golden-ratio sequence pair the two sets of quantiles like a lattice.
        ranks = np.argsort(np.argsort((0.5 + GOLDEN * np.arange(count)) % 1))
        for i, rank in enumerate(ranks):
            chosen = family[_quantile(chances, (i + 0.5) / count)]
            ratio = _quantile(np.exp(chosen.log_joint - chosen.log_joint.max()), (rank + 0.5) / count)
            members.append(chosen.at(ratio))
            weights.append(weight / count)
    return Mixture(members, weights)


def _quantile(weights: Array, level: float) -> int:
    cumulative = np.cumsum(weights)
    return int(np.searchsorted(cumulative, level * cumulative[-1]))
