"""Readings that the others contradict.

A quick screen flags some rows. The model is then fitted without them, and each is tested as a new
reading would be, so that no spike can hide itself or its neighbour.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from gpkit.arrays import Array, Mask
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel
from gpkit.fitting.candidates.thinning import mixture_of
from gpkit.fitting.effects import uneven_noise
from gpkit.fitting.priors import FAULT_RATE
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.screening import flag_rows, isolated_rows
from gpkit.fitting.search import Fit, Search
from gpkit.fitting.summary import Solver
from gpkit.fitting.sweeps import runs_of
from gpkit.kernels import Matern52
from gpkit.predictive.mixture import Mixture

FALSE_ALARM = 0.02  # the chance that a clean file gets an outlier (Bonferroni)
FALSE_SUSPECT = 0.01  # the same for a suspect among the isolated rows
FEATURE = 3  # this many neighbours that stray to the same side are a feature of the curve
SLIGHT = 0.25  # of the sum of squares
FALSE_FEATURE = 0.002  # the chance that scattered faults pass for one
TURNS = 5  # a gross outlier can hide a lesser one
UNLIKELY, BEYOND_DOUBT = -1.5, 8.0  # log odds of a fault; the second is for each row
ENOUGH_MEMBERS = 4  # of a mixture that only tests readings
MANY = 6  # flagged rows
LOOSE = 2.2  # noise sds: a prediction less sure than this is not pinned down by the others
GROSS = 25.0  # standard errors
SLIGHT_BEND = 0.02  # of the range of y, over the span of x: beyond the others, any curve may bend so much
CORNER = 0.7  # of the turn that its neighbours show: a smooth curve can cut a corner by so much
# Readings agree if they span so much of the jump to them, held between these noise sds.
OF_JUMP, LEVEL_WITH = 0.3, (1.5, 4.0)
MUCH_OF_A_RUN = 0.4
WIDE = 0.24  # of the span of x: a real peak could hide in a gap this wide
FAULT_SIZE_RANGE = 10  # in log size
QUICK_ALARM = 3 * FALSE_ALARM  # the quick test must not clear what the full one would keep out
MILDER, CLEAR = 2, 8  # rows so many times less far out than the worst wait a turn, unless this far out
LET_BACK_LAST = 4  # flagged rows that seem sound, and wait until the others are back
MOST_SET_ASIDE, LEAST_LEVELS = 1 / 3, 3
NARROW, USUAL_GAPS = 0.12, 7  # a gap under this share of the span, or so many usual ones, hides no peak
STRAYS = 3  # standard errors


class RobustFit(NamedTuple):
    fit: Fit  # without the outliers
    outliers: Mask
    suspects: Mask  # off the curve, but the data cannot decide why
    without_suspects: Fit | None = None
    chance_of_fault: float = 0.0  # in the suspects

    def completed(self, search: Search) -> tuple[Fit, Mixture]:
        """With every effect weighed, and averaged over the fits with and without the suspects."""
        fit = search.completed(self.fit)
        if self.without_suspects is None:
            return fit, fit.mixture
        kept, without = fit.mixture, search.completed(self.without_suspects).mixture
        weights = [*(1 - self.chance_of_fault) * kept.weights, *self.chance_of_fault * without.weights]
        return fit, Mixture(kept.members + without.members, weights)


def robust_fit(full: Fit, search: Search, protected: Mask) -> RobustFit:
    """From the fit to all the rows. `protected` rows are never set aside."""
    data = full.data
    if not data.known or protected.all() or runs_of(data) is None:
        return _OutlierSearch(full, search).run(protected)
    # A given noise is that within a run. Readings of different runs may lie much further apart.
    at_least = replace(data, known=False, sd=data.sd / data.sd.max(), floor=float(data.sd.max()))
    found = _OutlierSearch(search.rough(at_least), search).run(protected)
    return RobustFit(search(data.take(~found.outliers)), found.outliers, found.suspects)


class _OutlierSearch:
    def __init__(self, full: Fit, search: Search) -> None:
        self.full, self.data, self.search, self.isolated = full, full.data, search, isolated_rows(full.data)
        self.fits = {np.zeros(len(self.data), dtype=bool).tobytes(): full}

    def fit_without(self, rows: Mask, rough: bool = False) -> Fit:
        latest = next(reversed(self.fits.values()))
        fit = self.fits.get(rows.tobytes()) or self.search.rough(self.data.take(~rows), latest.pool)
        self.fits[rows.tobytes()] = fit if rough else self.search.continued(fit)
        return self.fits[rows.tobytes()]

    def evidence_without(self, rows: Mask, rough: bool = False) -> float:
        fit = self.fit_without(rows, rough)
        return fit.log_evidence(float(np.ptp(self.data.y))) if fit.pool else 0.0

    def run(self, protected: Mask) -> RobustFit:
        out, suspects = np.zeros((2, len(self.data)), dtype=bool)
        for turn in range(0 if protected.all() else TURNS):
            rough = turn == 0 and self.full.is_rough  # what a rough fit misses, the next turn finds
            flagged = self.flag(out, protected, rough)
            unflagged = out
            while np.sum(flagged & ~unflagged) >= MANY:  # the rest would make these look sound
                unflagged, flagged = flagged, self.flag(flagged, protected, rough)
            if not np.array_equal(flagged, out):
                outliers, suspects, sizes = self.test(flagged)
                if not np.array_equal(outliers, out) and self.log_odds_of_fault(outliers, out) > UNLIKELY:
                    out, is_slight = outliers, _is_slight(sizes[outliers != out], outliers)
                    if not is_slight:
                        continue
            if not rough:
                break
        fit = self.fit_without(out)
        if fit.pool and suspects.any() and (log_odds := self.log_odds_of_fault(out | suspects, out)) > -2:
            chance = 1 / (1 + np.exp(-min(log_odds, 0)))
            return RobustFit(fit, out, suspects, self.fit_without(out | suspects), chance)
        return RobustFit(fit, out, np.zeros_like(out))

    def log_odds_of_fault(self, rows: Mask, out: Mask) -> float:
        """That `rows` are faulty, against only `out` being so and the curve really going there."""
        new, without = rows & ~out, self.fit_without(rows).pool
        if np.any(out & ~rows) or not (without and self.fit_without(out, rough=True).pool):
            return np.inf  # another set of outliers, not a larger one; or pieces, which have no evidence
        misses = np.abs(self.data.y[new] - best_of(without).component.curve(self.data.x[new]).mean)
        # A fault is rare, and as likely in one decade of size as the next.
        density = np.log(FAULT_RATE / (FAULT_SIZE_RANGE * np.maximum(misses, self.data.floor))).sum()
        with_faults = float(density + self.evidence_without(rows))
        is_clear = with_faults - self.evidence_without(out, rough=True) > BEYOND_DOUBT * new.sum()
        return with_faults - self.evidence_without(out, rough=is_clear)

    def flag(self, out: Mask, protected: Mask, rough: bool) -> Mask:
        """`out`, and any further rows that are worth a fit without them."""
        new = np.zeros_like(out)
        new[~out] = flag_rows(self.fit_without(out, rough), self.isolated[~out])
        new &= ~protected
        apart, flagged = np.flatnonzero(new & self.isolated), out | (new & ~self.isolated)
        if not (new.any() and self.can_spare(flagged)):
            return out
        pool = self.fit_without(out, rough).pool
        t = self.quick_test(flagged, flagged & ~out, pool)
        flagged = out | (t > min(t.max() / MILDER, CLEAR))
        # Without all the isolated ones nothing would fix the curve: take the one whose absence explains most.
        each = (np.arange(len(out)) == row for row in apart)
        options = [
            flagged | row
            for row in each
            if self.can_spare(flagged | row)
            and self.quick_test(flagged | row, row, pool).max() > min(t.max() / MILDER, CLEAR)
        ]
        return max(options, key=partial(self.evidence_without, rough=True), default=flagged)

    def quick_test(self, without: Mask, rows: Mask, pool: list[Candidate]) -> Array:
        """How far out each of `rows` is, or 0 if it is sound. Most are, and two kernels can show it."""
        is_quick = (
            self.data.is_one_axis and pool and not (self.search.kernel or pool[0].hypothesis.summary.dof)
        )
        if not (rows.any() and is_quick and (best := best_of(pool)).kernel):
            return rows * 2.0 * CLEAR
        others = self.data.take(~without)
        hypothesis = Hypothesis(Solver(others), polynomial_for(others, 1))
        found = [
            score_kernel("", hypothesis, kernel)
            for kernel in (best.kernel, Matern52(float(np.ptp(others.x))))
        ]
        found += [score_kernel("", uneven, best.kernel) for uneven in uneven_noise.propose(found)]
        reading = best_of(found).component.reading(self.data.x, self.data.given_sd)
        t = np.abs(self.data.y - reading.mean) / reading.scale
        tries = np.where(self.isolated, self.isolated.sum(), len(t))
        return np.asarray(t * rows * (2 * scipy.special.stdtr(reading.dof, -t) * tries < QUICK_ALARM))

    def test(self, flagged: Mask) -> tuple[Mask, Mask, Array]:
        """As `_classify`. The mildest are let back first: their return may expose the rest."""
        flagged = flagged.copy()
        while flagged.any():
            fit = self.fit_without(flagged)
            others = fit.pieces or mixture_of(fit.pool, ENOUGH_MEMBERS)
            outliers, suspects, size = _classify(self.data, flagged, others, self.isolated)
            sound = np.flatnonzero(flagged & ~outliers & ~suspects)
            if _is_slight(size[sound], flagged):
                return outliers, suspects, size
            flagged[
                sound[np.argsort(size[sound])[: max((len(sound) + 1) // 2, len(sound) - LET_BACK_LAST)]]
            ] = False
        return flagged, flagged, np.zeros(len(flagged))

    def can_spare(self, rows: Mask) -> bool:
        """Whether enough is left without these rows, with some levels of each input that had them."""
        levels = [(len(np.unique(column[~rows])), len(np.unique(column))) for column in self.data.x.T]
        return rows.sum() <= max(len(rows) * MOST_SET_ASIDE, 1) and all(
            left >= min(had, LEAST_LEVELS) for left, had in levels
        )


def _is_slight(t: Array, among: Mask) -> bool:
    """Whether a change of verdict on these rows is too little to change that on the others `among` them."""
    return bool(t @ t < SLIGHT * len(among) or len(t) < SLIGHT * among.sum() / 2)


def _classify(data: Readings, flagged: Mask, others: Mixture, isolated: Mask) -> tuple[Mask, Mask, Array]:
    """(outliers, suspects) among the flagged rows, by a model of the others, and how far out each is."""
    reading = others.reading(data.x, data.given_sd)
    t = (data.y - reading.mean) / reading.scale
    chance = 2 * scipy.special.stdtr(reading.dof, -np.abs(t))
    noise = data.sd if data.known else others.noise_at(data.x)
    gap, alone, inside = _gaps(data, flagged)
    rise = np.ptp(data.y[~flagged])
    is_bend = ~inside & (np.abs(data.y - reading.mean) < SLIGHT_BEND * rise * gap**2)
    is_corner = np.abs(data.y - reading.mean) < CORNER * _bends(data, flagged)
    is_corner |= _is_level_with_neighbours(data, noise)
    deviant = flagged & ~in_feature(data, t, flagged) & ~is_bend & ~is_corner & ~_in_odd_group(data, flagged)
    significant = deviant & (chance * len(data) < FALSE_ALARM)
    # Where the others do not fix the curve, it might really bend that way.
    constrained = (gap < min(WIDE, max(NARROW, USUAL_GAPS / len(data)))) & (
        (reading.scale < LOOSE * noise) | (inside & (np.abs(t) > GROSS / 2))
    )
    gross = (
        alone
        & (np.abs(t) > GROSS)
        & (rise > GROSS * noise)
        & (inside | (np.abs(data.y - reading.mean) > rise / 2))
    )
    outliers = significant & (constrained | gross)
    apart = deviant & isolated & (chance * isolated.sum() < FALSE_SUSPECT)
    return outliers, (significant | apart) & ~outliers, np.abs(t)


def _in_odd_group(data: Readings, flagged: Mask) -> Mask:
    """A run or a level that is off as a whole shows how far they differ."""
    odd = np.zeros_like(flagged)
    for i in data.categories:
        odd |= ~np.isin(data.x[:, i], data.x[~flagged, i])
    if (runs := runs_of(data)) is not None:
        counts = np.bincount(runs, flagged)
        odd |= ((counts > MUCH_OF_A_RUN * np.bincount(runs)) & (counts >= FEATURE))[runs]
    return odd


def _bends(data: Readings, flagged: Mask) -> Array:
    """At each flagged row, how far the curve turns in one step, by the two neighbours on each side."""
    bends = np.zeros(len(data))
    if data.is_one_axis:
        others, here = data.take(data.order[~flagged[data.order]]), data.x[flagged, 0]
        x, y, after = others.x[:, 0], others.y, np.searchsorted(others.x[:, 0], here)
        near, far = (np.clip([after - 1 - skip, after + skip], 0, len(x) - 1) for skip in (0, 1))
        runs = x[near] - x[far]
        slopes = np.divide(y[near] - y[far], runs, out=np.zeros(runs.shape), where=runs != 0)
        bends[flagged] = np.ptp(slopes, axis=0) * np.abs([*runs, *(here - x[near])]).min(axis=0)
    return bends


def _is_level_with_neighbours(data: Readings, noise: Array) -> Mask:
    """Whether a row agrees with the next two on one side, as at the edge of a step."""
    is_level = np.zeros(len(data), dtype=bool)
    for order in (data.order, data.order[::-1]) if data.is_one_axis else ():
        x, rows = data.x[order, 0], order[1:-2]
        before, *three = (data.y[order[i : len(order) - 3 + i]] for i in range(4))
        limit = np.clip(OF_JUMP * np.abs(three[0] - before), *np.outer(LEVEL_WITH, noise[rows]))
        is_level[rows] |= (np.ptp(three, axis=0) < limit) & (x[3:] != x[1:-2])
    return is_level


def _gaps(data: Readings, flagged: Mask) -> tuple[Array, Mask, Mask]:
    """The gap among the others where each flagged row lies: its width, and whether it is alone and inside."""
    x = data.x
    widths, (alone, inside) = np.zeros(len(x)), np.ones((2, len(x)), dtype=bool)
    if data.is_one_axis:
        others, here = np.concatenate([[-np.inf], np.sort(x[~flagged, 0]), [np.inf]]), x[flagged, 0]
        left, right = (
            others[np.searchsorted(others, here, "right") - 1],
            others[np.searchsorted(others, here)],
        )
        inside[flagged] = np.isfinite(right - left)
        widths[flagged] = np.where(inside[flagged], right - left, 2 * np.minimum(here - left, right - here))
        alone[flagged] = (
            np.searchsorted(np.sort(here), right) - np.searchsorted(np.sort(here), left, "right") <= 1
        )
    return widths / np.ptp(x), alone, inside


def in_feature(data: Readings, t: Array, flagged: Mask) -> Mask:
    """Rows in a run of neighbouring x that all stray to one side, as on a peak."""
    if not data.is_one_axis:
        return np.zeros(len(t), dtype=bool)
    x, order = data.x, data.order
    side = np.where(flagged | (np.abs(t) > STRAYS), np.sign(t), 0)[order]
    run = np.concatenate([[0], np.cumsum(side[1:] != side[:-1])])
    places = np.bincount(run, np.diff(x[order, 0], prepend=-np.inf) > 0)
    # Where faults are common, a few fall side by side by chance.
    rate = max(np.mean((side != 0) & flagged[order] & (places[run] < FEATURE)), 1e-9)
    shortest = max(np.log(FALSE_FEATURE / len(t)) / np.log(rate / 2), FEATURE)
    feature = np.empty(len(t), dtype=bool)
    feature[order] = (side != 0) & (places[run] >= shortest)
    return feature
