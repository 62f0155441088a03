"""Weigh every explanation of the readings: kernels first, then the effects.

Each effect is proposed from the best explanation so far, pays for its freedom, and then
competes on evidence with everything else.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

import numpy as np

from gpkit.fitting import effects
from gpkit.fitting.candidates.anova import MANY_INPUTS, alike_inputs, explore_inputs
from gpkit.fitting.candidates.evidence import (
    NEGLIGIBLE,
    Candidate,
    Hypothesis,
    best_of,
    chance_of,
    score_kernel,
    score_trend,
    total_of,
)
from gpkit.fitting.candidates.grid import explore_grid, first_family, stationary
from gpkit.fitting.candidates.laplace import explore_kernel
from gpkit.fitting.candidates.thinning import mixture_of, refined
from gpkit.fitting.effects import precaution, uneven_noise
from gpkit.fitting.priors import LINE_ODDS_ON_LOGS, LOG_SIZE_RANGE, POLYNOMIAL_ODDS
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.solvers.choice import solver_for, solver_for_polynomial
from gpkit.kernels import Kernel
from gpkit.predictive.kernels import Anova
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.piecewise import Piecewise
from gpkit.predictive.polynomial import PolynomialTrend

MODELS = ("auto", "gp", "line", "quadratic")
MOST_REPEATS = 8  # of one effect in the curve
MOST_SOURCES, LIKELY = 3, 0.6  # of shared errors; and how likely one must be for a further one to be tried
ROWS_PER_SLOPE = 20  # with so many, a slope for each of several inputs is cheap
NEARLY_FLAT, LEAST_DOF = 0.3, 2  # what a plane leaves of the sd of y, and the spare rows for each input


@dataclass(frozen=True, eq=False)
class Fit:
    """The explanations of some readings. A series that was fitted in pieces has only its pieces."""

    data: Readings
    pool: list[Candidate]
    pieces: Piecewise | None = None
    is_rough: bool = False

    @cached_property
    def mixture(self) -> Mixture:
        return self.pieces or mixture_of(self.pool)

    def log_evidence(self, range_of_y: float) -> float:
        """The trend's flat prior is spread over the range of y, so unequal trends compare in any unit."""
        return float(total_of(self.pool) - len(self.pool[0].hypothesis.trend.terms) * np.log(range_of_y))


@dataclass(frozen=True)
class Search:
    """What the caller chose. Call it on readings to weigh their explanations."""

    model: str = "auto"
    kernel: Kernel | None = None
    plain_only: bool = False  # no effects

    @property
    def is_least_squares(self) -> bool:
        return self.model in POLYNOMIAL_ODDS

    def __call__(self, data: Readings, earlier: Sequence[Candidate] = ()) -> Fit:
        """`earlier` is the pool for nearly the same readings, and saves finding the peak anew."""
        return self.continued(self.rough(data, earlier))

    def rough(self, data: Readings, earlier: Sequence[Candidate] = ()) -> Fit:
        """One family of kernels and no effects: enough to show a gross fault, or a promising scale."""
        if self.is_least_squares:
            trend = polynomial_for(data, 1 if self.model == "line" else 2)
            return Fit(data, [score_trend(self.model, Hypothesis(solver_for_polynomial(data, trend), trend))])
        solver = solver_for(data, self.kernel)
        if isinstance(solver, Piecewise):
            return Fit(data, [], solver)
        plain = Hypothesis(solver, _trend_for(data), form=self.kernel or solver.form)
        return Fit(data, self._explore(plain, earlier, is_rough=True), is_rough=True)

    def continued(self, fit: Fit) -> Fit:
        """With every family, and the effects that decide which readings are outliers."""
        if not fit.is_rough:
            return fit
        pool, plain = fit.pool, fit.pool[0].hypothesis
        if not plain.form and fit.data.is_one_axis:
            pool = explore_grid(plain, pool) + [c for c in pool if not c.kernel]
        return Fit(fit.data, pool if self.plain_only else self._with_effects(pool))

    def completed(self, fit: Fit) -> Fit:
        """With the effects that come last."""
        pool = fit.pool
        if not pool or self.is_least_squares:
            return fit
        for count in range(MOST_SOURCES):  # each further source is tried beside the likeliest so far
            even = [c for c in stationary(pool) if not c.hypothesis.shape.knots]
            if chance_of([c for c in even if len(c.hypothesis.sources) >= count], even) < LIKELY:
                break
            for base in _bases([c for c in even if len(c.hypothesis.sources) == count], pool):
                since = len(pool)
                for effect in effects.LAST:
                    pool = self._with_source(effect, base + pool[since:], pool)
        pool = _latest_shapes(pool)
        for hypothesis in precaution.propose(pool):
            if added := self._explore(hypothesis, pool):
                pool = pool + precaution.weighed(added, pool)
        return Fit(fit.data, refined(pool))

    def _with_source(
        self, effect: effects.Effect, base: list[Candidate], pool: list[Candidate]
    ) -> list[Candidate]:
        """`pool`, and this effect's shared errors on top of the part of it that is `base`."""
        added = [c for hypothesis in effect.propose(base) for c in self._explore(hypothesis, base)]
        even = [c for c in base if not c.hypothesis.shape.knots]
        is_rival = total_of(added) > total_of(even) - NEGLIGIBLE
        return pool + (self._with_effects(added, even) if is_rival else added)

    def _with_effects(self, simple: list[Candidate], rivals: Sequence[Candidate] = ()) -> list[Candidate]:
        """Adds effects in the curve, in the noise, and both. `rivals` get those in the noise too."""
        pool = simple
        for effect in effects.IN_CURVE:
            latest = pool
            for _ in range(MOST_REPEATS):
                before, latest = latest, [c for h in effect.propose(latest) for c in self._explore(h, pool)]
                pool = pool + latest
                if total_of(stationary(latest)) < total_of(stationary(before)) - NEGLIGIBLE:
                    break
        # A step can pass for a noisy stretch, so the noise is learned without the steps too.
        has_steps = len(best_of(pool).hypothesis.trend.steps) > len(simple[0].hypothesis.trend.steps)
        for base in [simple, pool] if has_steps else [[*pool, *rivals]]:
            proposed = [h for effect in effects.IN_NOISE for h in effect.propose(base)]
            pool = pool + self._explore_if_ahead(proposed, base)
        return pool

    def _explore_if_ahead(self, proposed: list[Hypothesis], base: list[Candidate]) -> list[Candidate]:
        """While an effect is the less likely, the best kernel without it can stand for all kernels."""
        families = [[c for c in base if c.hypothesis is hypothesis.parent] for hypothesis in proposed]
        quick, parents = [], [c for family in families for c in family]
        for hypothesis, family in zip(proposed, families, strict=True):
            best = best_of(stationary(family))
            assert best.kernel
            log_prior = best.log_prior + total_of(family) - best.log_evidence
            quick.append(score_kernel(best.name, hypothesis, best.kernel, log_prior))
        lines = [
            score_trend("", hypothesis) for hypothesis in proposed
        ]  # even noise can hide a line altogether
        if max(total_of(quick), total_of(lines) + np.log(POLYNOMIAL_ODDS["line"])) <= total_of(parents):
            return quick
        return [c for h, family in zip(proposed, families, strict=True) for c in self._explore(h, family)]

    def _explore(
        self, hypothesis: Hypothesis, earlier: Sequence[Candidate], is_rough: bool = False
    ) -> list[Candidate]:
        """Nothing, if an effect only hides part of the curve."""
        if hypothesis.form:
            found = explore_kernel(hypothesis, earlier, is_guess=hypothesis.form is self.kernel)
        elif hypothesis.data.is_one_axis:
            found = first_family(hypothesis) if is_rough else explore_grid(hypothesis, earlier)
        else:
            found = [explore_inputs(hypothesis, _start(hypothesis, earlier)), *alike_inputs(hypothesis)]
        found += _polynomials(hypothesis) if self.model == "auto" and not hypothesis.form else []
        return [] if hypothesis.parent and uneven_noise.hides_a_feature(best_of(found)) else found


def _trend_for(data: Readings) -> PolynomialTrend:
    """A line, unless its slopes would cost more than they explain.

    Without it, the kernel for a nearly flat surface is too stiff to allow for slight ripples.
    """
    if data.is_rate:
        return polynomial_for(data, 0)
    line, width = polynomial_for(data, 1), data.x.shape[1]
    if width == 1 or len(data) >= ROWS_PER_SLOPE * width:
        return line
    if (dof := len(data) - len(line.terms)) >= LEAST_DOF * width:
        left = np.linalg.lstsq(line.basis(data.x), data.y - line.level)[1].sum()
        if left / dof < NEARLY_FLAT**2 * data.y.var():
            return line
    return polynomial_for(data, 0)


def _bases(even: list[Candidate], pool: list[Candidate]) -> list[list[Candidate]]:
    """The likeliest hypothesis, and the likeliest without steps or a cycle, which shared errors can pass for.

    Each comes with its versions that have uneven noise.
    """
    smooth = [
        c for c in even if not c.hypothesis.trend.steps and c.hypothesis.form is pool[0].hypothesis.form
    ]
    return [
        [
            c
            for c in pool
            if c.hypothesis is base or (c.hypothesis.parent is base and c.hypothesis.shape.knots)
        ]
        for base in dict.fromkeys(best_of(each).hypothesis for each in (smooth, even) if each)
    ]


def _latest_shapes(pool: list[Candidate]) -> list[Candidate]:
    """A hypothesis that was given a noise shape more than once keeps the last, which its rivals share."""
    latest = {c.hypothesis.parent: c.hypothesis.shape for c in pool if c.hypothesis.shape.knots}
    return [c for c in pool if not (h := c.hypothesis).shape.knots or latest[h.parent] is h.shape]


def _start(hypothesis: Hypothesis, earlier: Sequence[Candidate]) -> Kernel | None:
    """The best kernel so far. One from other rows may have had faults in them, and have dropped inputs."""
    if hypothesis.start:
        return hypothesis.start
    known = [c for c in earlier if isinstance(c.kernel, Anova)]
    if known and known[0].hypothesis.data is hypothesis.data:
        return best_of(known).kernel
    is_of_use = known and hypothesis.data.x.shape[1] <= MANY_INPUTS
    return hypothesis.solver.pilot or (best_of(known).kernel if is_of_use else None)


def _polynomials(hypothesis: Hypothesis) -> list[Candidate]:
    """A line and a quadratic, where the readings can afford their terms."""
    seen, whitening, base = hypothesis.observations, hypothesis.whitening, hypothesis.trend.terms
    if len(base) > 1 + seen.x.shape[1] or hypothesis.data.categories or hypothesis.data.is_rate:
        return []
    found: list[Candidate] = []
    spans_decades = hypothesis.data.is_on_log_x or hypothesis.data.is_on_log_y or hypothesis.is_proportional
    places = len(seen) if seen.x.shape[1] == 1 else len(np.unique(seen.x, axis=0))
    for degree, (name, odds) in enumerate(POLYNOMIAL_ODDS.items(), 1):
        odds = LINE_ODDS_ON_LOGS if degree == 1 and spans_decades else odds
        if comb(seen.x.shape[1] + degree, degree) - len(base) >= (places - len(base)) / 2:
            break
        terms = base if degree == 1 and len(base) > 1 else polynomial_for(seen, degree).terms
        if len(terms) < len(base) or (found and terms == found[0].hypothesis.trend.terms):
            break
        if terms == base:
            found.append(score_trend(name, hypothesis).weighted(np.log(odds)))
            continue
        wider = score_trend(name, hypothesis.but(trend=replace(hypothesis.trend, terms=terms)))
        # A flat prior cannot be compared with none, so each new term gets one that is flat in log size.
        # Löwdin's orthogonalisation treats the terms alike, whatever their order.
        columns = whitening.of(wider.hypothesis.basis[:, len(base) : len(terms)])
        u, lengths, vt = np.linalg.svd(columns, full_matrices=False)
        sizes = np.sqrt((whitening.residuals @ u @ vt) ** 2 + wider.noise_variance)
        found.append(wider.weighted(np.log(odds) + np.log(lengths / (LOG_SIZE_RANGE * sizes) + 1e-300).sum()))
    return found
