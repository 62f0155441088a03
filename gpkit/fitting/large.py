"""Data too large to weigh every explanation on all of it."""

from dataclasses import replace

import numpy as np
import scipy

from gpkit.arrays import Array, Mask
from gpkit.fitting.around import SAMPLE_UP_TO
from gpkit.fitting.condense import clumping
from gpkit.fitting.evidence import Sweep, best_of
from gpkit.fitting.member import Member
from gpkit.fitting.mixture import Mixture
from gpkit.fitting.noise import shape_of
from gpkit.fitting.outliers import FALSE_ALARM, in_feature
from gpkit.fitting.readings import Readings
from gpkit.fitting.search import Search
from gpkit.fitting.series import fit_series
from gpkit.prediction import coverage_factor
from gpkit.sparse import inducing_points
from gpkit.subsets import subset

SERIES_ABOVE = 400  # rows with one input
SEARCH_UP_TO = 1000  # rows, with several inputs or with the caller's kernel
EXACT_UP_TO = 3000
DRAFT_INDUCING, MOST_INDUCING = 300, 1500  # a draft is enough to find the outliers


def is_large(data: Readings) -> bool:
    return len(data) > (SERIES_ABOVE if data.x.shape[1] == 1 else SAMPLE_UP_TO)


def fit_large(data: Readings, search: Search, protected: Mask) -> tuple[Mixture, Mask]:
    """The model, and the outliers that it leaves out."""
    out = _spikes(data) & ~protected if data.x.shape[1] == 1 else np.zeros_like(protected)
    sweeps: list[Sweep] = []
    is_gross = True
    for attempt in range(3):
        kept = data.take(~out) if out.any() else data
        is_draft = False
        if data.x.shape[1] == 1 and search.kernel is None:
            mixture = fit_series(kept, search)
        else:
            if is_gross:  # milder outliers hardly move the hyperparameters
                sample = kept.take(subset(kept.x, SEARCH_UP_TO, "random"))
                sweeps = replace(search, plain_only=True)(sample, sweeps)
            most = DRAFT_INDUCING if attempt == 0 and not protected.all() else MOST_INDUCING
            member = Member.of(best_of(sweeps))
            if search.is_least_squares:  # a sample can lack the rows that fix a term
                member = replace(member, hypothesis=member.hypothesis.but(trend=search.polynomial(kept)))
            mixture = _extend(member, kept, most, search.is_least_squares)
            inducing = mixture.leader.inducing
            is_draft = inducing is not None and len(inducing) == DRAFT_INDUCING
        if protected.all() or attempt == 2:
            break
        t = np.empty(len(data))
        for rows, held_out in ((~out, mixture.left_out(kept)), (out, mixture.reading(data.take(out)))):
            t[rows] = (data.y[rows] - held_out.mean) / held_out.scale
        t /= max(np.quantile(np.abs(t), 0.9) / 1.645, 1)
        # Among many real rows a heavy tail is part of the noise, so the limit is at least 5.
        limit = max(float(coverage_factor(len(data), 1 - FALSE_ALARM / len(data))), 5.0 if sweeps else 0.0)
        strays = (np.abs(t) > limit) & ~protected
        if strays.any():
            strays &= ~in_feature(data.x, t, strays)
        changed = np.abs(t[strays != out]) / limit
        is_gross = bool(np.any(changed > 3))
        if not is_draft and np.all((changed > 0.6) & (changed < 1.5) & (attempt > 0)):
            break
        out = strays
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


def _extend(member: Member, data: Readings, most_inducing: int, keep_even: bool) -> Mixture:
    """The best hyperparameters of a subset, conditioned on all the rows and then checked against them."""
    member = replace(member, hypothesis=member.hypothesis.but(data=data))
    if len(data) > EXACT_UP_TO:
        noise_variance = member.noise_scale**2 / np.mean(member.hypothesis.sd**-2.0)
        pool = data.x[subset(data.x, 3000, "random")]
        member = replace(
            member, inducing=inducing_points(member.kernel, pool, noise_variance / 80, most_inducing)
        )
    if data.known:
        return Mixture((replace(member, noise=data.given_noise),))
    if keep_even:
        return Mixture((member.least_squares_on(data),))
    # Leave-one-out errors show where the bands must be wider or narrower, and whether errors average down.
    left_out = member.left_out()
    z = (data.y - left_out.mean) / left_out.scale
    dof = len(data) - len(member.hypothesis.trend.terms)
    rows = subset(data.x, 20_000, "random")
    squares = np.clip(z[rows] ** 2, 1e-6, 36)
    level, shape = shape_of(data.x[rows], squares, np.full(len(rows), 0.7))
    slowness = clumping(z / shape(data.x), len(z) // 100)
    modulation, noise = shape.times(level), (member.noise_scale * level, shape)
    if slowness > 1:
        stretched = replace(member, noise_scale=member.noise_scale * np.sqrt(slowness))
        return Mixture((replace(stretched, dof=dof / slowness, noise=noise, modulation=modulation),))
    return Mixture((member.with_bands(dof, noise, modulation),))
