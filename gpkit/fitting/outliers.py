"""Readings that the others contradict.

A quick screen flags some rows. The model is then fitted without them, and each is tested as a new
reading would be, so that no spike can hide itself or its neighbour.
"""

from typing import NamedTuple

import numpy as np
import scipy

from gpkit.arrays import Array, Mask
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel, total_of
from gpkit.fitting.candidates.thinning import mixture_of
from gpkit.fitting.priors import FAULT_RATE
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.screening import flag_rows, isolated_rows
from gpkit.fitting.search import Search
from gpkit.kernels import Matern52
from gpkit.predictive.mixture import Mixture

FALSE_ALARM = 0.02  # the chance that a clean file gets an outlier (Bonferroni)
FALSE_SUSPECT = 0.01  # the same for a suspect among the isolated rows
FEATURE = 3  # this many neighbours that stray to the same side are a feature of the curve
GROSS = 25.0  # standard errors
WIDE = 0.24  # of the span of x: a real peak could hide in a gap this wide


class RobustFit(NamedTuple):
    mixture: Mixture  # without the outliers; the average of the fits with and without the suspects
    outliers: Mask
    suspects: Mask  # off the curve, but the data cannot decide why


def robust_fit(data: Readings, search: Search, protected: Mask) -> RobustFit:
    """`protected` rows are never set aside."""
    return _OutlierSearch(data, search).run(protected)


class _OutlierSearch:
    def __init__(self, data: Readings, search: Search) -> None:
        self.data, self.search, self.isolated = data, search, isolated_rows(data.x)
        self.full = search(data)
        self.fits = {np.zeros(len(data), dtype=bool).tobytes(): self.full}

    def fit_without(self, rows: Mask) -> list[Candidate]:
        if rows.tobytes() not in self.fits:
            self.fits[rows.tobytes()] = self.search(self.data.take(~rows), self.full)
        return self.fits[rows.tobytes()]

    def evidence_without(self, rows: Mask) -> float:
        """The trend's flat prior is spread over the range of y, so unequal trends compare in any unit."""
        candidates = self.fit_without(rows)
        return float(
            total_of(candidates) - len(candidates[0].hypothesis.trend.terms) * np.log(np.ptp(self.data.y))
        )

    def run(self, protected: Mask) -> RobustFit:
        out, suspects = np.zeros((2, len(self.data)), dtype=bool)
        for _ in range(0 if protected.all() else 4):  # a gross outlier can hide a lesser one
            flagged = self.flag(out, protected)
            if np.array_equal(flagged, out):
                break
            outliers, suspects = self.test(flagged)
            if np.array_equal(outliers, out) or self.log_odds_of_fault(outliers, out) < -1.5:
                break
            out = outliers
        mixture = mixture_of(self.fit_without(out))
        if suspects.any() and (log_odds := self.log_odds_of_fault(out | suspects, out)) > -2:
            without, share = mixture_of(self.fit_without(out | suspects)), 1 / (1 + np.exp(-min(log_odds, 0)))
            weights = [*(1 - share) * mixture.weights, *share * without.weights]
            return RobustFit(Mixture(mixture.members + without.members, weights), out, suspects)
        return RobustFit(mixture, out, np.zeros_like(out))

    def log_odds_of_fault(self, rows: Mask, out: Mask) -> float:
        """That `rows` are faulty, against only `out` being so and the curve really going there."""
        new, without = rows & ~out, self.fit_without(rows)
        if np.any(out & ~rows):
            return np.inf  # another set of outliers, not a larger one
        misses = np.abs(self.data.y[new] - best_of(without).component.curve(self.data.x[new]).mean)
        # A fault is rare, and as likely in one decade of size as the next.
        density = np.log(FAULT_RATE / (10 * misses)).sum()
        return float(density + self.evidence_without(rows) - self.evidence_without(out))

    def flag(self, out: Mask, protected: Mask) -> Mask:
        """`out`, and any further rows that are worth a fit without them."""
        new = np.zeros_like(out)
        new[~out] = flag_rows(self.fit_without(out), self.isolated[~out])
        new &= ~protected
        apart, flagged = np.flatnonzero(new & self.isolated), out | (new & ~self.isolated)
        if not self.can_spare(flagged):
            return out
        if np.any(flagged & ~out):
            flagged = out | (flagged & self.quick_test(flagged, best_of(self.fit_without(out))))
        # Without all the isolated ones nothing would fix the curve: take the one whose absence explains most.
        options = [rows for row in apart if self.can_spare(rows := flagged | (np.arange(len(out)) == row))]
        return max(options, key=self.evidence_without) if options else flagged

    def quick_test(self, flagged: Mask, best: Candidate) -> Mask:
        """Most flagged rows are sound, and two kernels are enough to show it."""
        if self.data.x.shape[1] > 1 or self.search != Search(self.search.model) or not best.kernel:
            return flagged
        others = self.data.take(~flagged)
        hypothesis = Hypothesis(others, polynomial_for(others, 1))
        kernels = best.kernel, Matern52(float(np.ptp(others.x)))
        component = best_of([score_kernel("", hypothesis, kernel) for kernel in kernels]).component
        reading = component.reading(self.data.x, self.data.given_sd)
        chance = 2 * scipy.special.stdtr(component.dof, -np.abs(self.data.y - reading.mean) / reading.scale)
        return np.asarray(chance * len(self.data) < 3 * FALSE_ALARM)

    def test(self, flagged: Mask) -> tuple[Mask, Mask]:
        """(outliers, suspects). The mildest are let back first: their return may expose the rest."""
        flagged = flagged.copy()
        while flagged.any():
            others = mixture_of(self.fit_without(flagged))
            outliers, suspects, size = _classify(self.data, flagged, others, self.isolated)
            sound = np.flatnonzero(flagged & ~outliers & ~suspects)
            if len(sound) == 0:
                return outliers, suspects
            flagged[sound[np.argsort(size[sound])[: (len(sound) + 1) // 2]]] = False
        return flagged, flagged

    def can_spare(self, rows: Mask) -> bool:
        """Whether enough is left without these rows, with three levels of each input that had them."""
        levels = [(len(np.unique(column[~rows])), len(np.unique(column))) for column in self.data.x.T]
        return rows.sum() <= max(len(rows) / 3, 1) and all(left >= min(had, 3) for left, had in levels)


def _classify(data: Readings, flagged: Mask, others: Mixture, isolated: Mask) -> tuple[Mask, Mask, Array]:
    """(outliers, suspects) among the flagged rows, by a model of the others, and how far out each is."""
    curve, reading = others.curve(data.x), others.reading(data.x, data.given_sd)
    t = (data.y - reading.mean) / reading.scale
    chance = 2 * scipy.special.stdtr(reading.dof, -np.abs(t))
    noise = data.sd if data.known else others.noise_at(data.x)
    deviant = flagged & ~in_feature(data.x, t, flagged)
    significant = deviant & (chance * len(data) < FALSE_ALARM)
    gaps = np.array([_gap(data.x, flagged, int(row)) for row in np.flatnonzero(flagged)])
    gap, alone, inside = np.zeros(len(data)), *np.zeros((2, len(data)), dtype=bool)
    gap[flagged], alone[flagged], inside[flagged] = gaps.T
    # Where the others do not fix the curve, it might really bend that way.
    constrained = (gap < min(WIDE, max(0.12, 7 / len(data)))) & (
        (curve.scale < 2 * noise) | (inside & (np.abs(t) > GROSS / 2))
    )
    rise = np.ptp(data.y[~flagged])
    gross = (
        alone
        & (np.abs(t) > GROSS)
        & (rise > GROSS * noise)
        & (inside | (np.abs(data.y - curve.mean) > rise / 2))
    )
    outliers = significant & (constrained | gross)
    apart = deviant & isolated & (chance * isolated.sum() < FALSE_SUSPECT)
    return outliers, (significant | apart) & ~outliers, np.abs(t)


def _gap(x: Array, flagged: Mask, row: int) -> tuple[float, bool, bool]:
    """The gap among the other rows where this one lies: its width, and whether it is alone and inside."""
    if x.shape[1] > 1:
        return 0.0, True, True
    others, here = x[~flagged, 0], x[row, 0]
    left, right = others[others <= here].max(initial=-np.inf), others[others >= here].min(initial=np.inf)
    inside = bool(np.isfinite(right - left))
    width = right - left if inside else 2 * min(here - left, right - here)
    return width / np.ptp(x), np.sum((left < x) & (x < right)) <= 1, inside


def in_feature(x: Array, t: Array, flagged: Mask) -> Mask:
    """Rows in a run of neighbouring x that all stray to one side, as on a peak."""
    if x.shape[1] > 1:
        return np.zeros(len(t), dtype=bool)
    order = np.argsort(x[:, 0], kind="stable")
    side = np.where(flagged | (np.abs(t) > 3), np.sign(t), 0)[order]
    run = np.concatenate([[0], np.cumsum(side[1:] != side[:-1])])
    places = np.bincount(run, np.diff(x[order, 0], prepend=-np.inf) > 0)
    feature = np.empty(len(t), dtype=bool)
    feature[order] = (side != 0) & (places[run] >= FEATURE)
    return feature
