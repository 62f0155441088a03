"""Data too large to weigh every explanation on all of it."""

from dataclasses import replace

import numpy as np
import scipy

from gpkit.arrays import Array, Mask
from gpkit.fitting.candidates.evidence import Candidate, best_of
from gpkit.fitting.candidates.laplace import SAMPLE_UP_TO
from gpkit.fitting.leave_one_out import leave_one_out
from gpkit.fitting.outliers import FALSE_ALARM, in_feature
from gpkit.fitting.readings import Readings
from gpkit.fitting.search import Search
from gpkit.fitting.solvers.series import fit_series
from gpkit.fitting.solvers.subset import extend
from gpkit.prediction import coverage_factor
from gpkit.predictive.mixture import Mixture
from gpkit.subsets import subset

SERIES_ABOVE = 400  # rows with one input
SEARCH_UP_TO = 1000  # rows, with several inputs or with the caller's kernel
DRAFT_INDUCING, MOST_INDUCING = 300, 1500  # a draft is enough to find the outliers


def is_large(data: Readings) -> bool:
    return len(data) > (SERIES_ABOVE if data.x.shape[1] == 1 else SAMPLE_UP_TO)


def fit_large(data: Readings, search: Search, protected: Mask) -> tuple[Mixture, Mask]:
    """The model, and the outliers that it leaves out."""
    out = _spikes(data) & ~protected if data.x.shape[1] == 1 else np.zeros_like(protected)
    candidates: list[Candidate] = []
    is_gross = True
    for attempt in range(3):
        kept = data.take(~out) if out.any() else data
        is_draft = False
        if data.x.shape[1] == 1 and search.kernel is None:
            mixture = fit_series(kept, search)
        else:
            if is_gross:  # milder outliers hardly move the hyperparameters
                sample = kept.take(subset(kept.x, SEARCH_UP_TO, "random"))
                candidates = replace(search, plain_only=True)(sample, candidates)
            most = DRAFT_INDUCING if attempt == 0 and not protected.all() else MOST_INDUCING
            mixture = extend(best_of(candidates).component, kept, search, most)
            inducing = mixture.representative.inducing
            is_draft = inducing is not None and len(inducing) == DRAFT_INDUCING
        if protected.all() or attempt == 2:
            break
        t = np.empty(len(data))
        aside = data.take(out)
        for rows, held_out in (
            (~out, leave_one_out(mixture, kept)),
            (out, mixture.reading(aside.x, aside.given_sd)),
        ):
            t[rows] = (data.y[rows] - held_out.mean) / held_out.scale
        t /= max(np.quantile(np.abs(t), 0.9) / 1.645, 1)
        # Among many real rows a heavy tail is part of the noise, so the limit is at least 5.
        limit = max(
            float(coverage_factor(len(data), 1 - FALSE_ALARM / len(data))), 5.0 if candidates else 0.0
        )
        deviant = (np.abs(t) > limit) & ~protected
        if deviant.any():
            deviant &= ~in_feature(data.x, t, deviant)
        changed = np.abs(t[deviant != out]) / limit
        is_gross = bool(np.any(changed > 3))
        if not is_draft and np.all((changed > 0.6) & (changed < 1.5) & (attempt > 0)):
            break
        out = deviant
    return mixture, out


def _spikes(data: Readings) -> Mask:
    """Rows far from the median of their neighbours. They would bend the first fit, so it omits them."""
    order = np.argsort(data.x[:, 0], kind="stable")
    y, spikes = data.y[order], np.empty(len(data), dtype=bool)
    bends: Array = np.abs(np.diff(y, 2))
    blocks = np.array_split(bends, min(len(y) // 100, 200))
    typical = np.repeat([np.median(block) for block in blocks], [len(block) for block in blocks])
    limit = 4.5 * np.maximum(np.pad(typical, 1, "edge"), 2 * data.floor)  # about 7 noise sds
    spikes[order] = np.abs(y - scipy.ndimage.median_filter(y, 5, mode="nearest")) > limit
    return spikes
