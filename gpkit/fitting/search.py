"""Weigh every explanation of the readings: kernels first, then steps, uneven noise and shared errors.

Each effect is proposed from the best explanation so far, pays for its freedom, and then
competes on evidence with everything else.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb

import numpy as np

from gpkit.fitting.candidates.evidence import (
    NEGLIGIBLE,
    RATIOS,
    Candidate,
    Hypothesis,
    best_of,
    score_kernel,
    score_trend,
    total_of,
)
from gpkit.fitting.candidates.grid import explore_grid, stationary
from gpkit.fitting.candidates.laplace import explore_inputs, explore_kernel
from gpkit.fitting.effects import shared_errors, steps, uneven_noise
from gpkit.fitting.priors import POLYNOMIAL_ODDS
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.kernels import Kernel
from gpkit.predictive.noise import GroupCorrelation
from gpkit.predictive.polynomial import PolynomialTrend

MODELS = ("auto", "gp", "line", "quadratic")
MAX_STEPS = 8


@dataclass(frozen=True)
class Search:
    """What the caller chose. Call it on readings to get the candidates to average."""

    model: str = "auto"
    kernel: Kernel | None = None
    plain_only: bool = False  # no steps, uneven noise or shared errors
    expects_shared: bool = False  # the readings summarise rows whose errors are known to be shared

    @property
    def is_least_squares(self) -> bool:
        return self.model in POLYNOMIAL_ODDS

    def polynomial(self, data: Readings) -> PolynomialTrend:
        return polynomial_for(data, 1 if self.model == "line" else 2)

    def __call__(self, data: Readings, earlier: Sequence[Candidate] = ()) -> list[Candidate]:
        """`earlier` is the result for nearly the same readings, and saves finding the peak anew."""
        if self.is_least_squares:
            return [score_trend(self.model, Hypothesis(data, self.polynomial(data)))]
        width = data.x.shape[1]  # a slope for each of many inputs would cost more than it explains
        plain = Hypothesis(data, polynomial_for(data, int(width == 1 or len(data) >= 20 * width)))
        pool = self._explore(plain, earlier)
        if not self.kernel and _is_precise(best_of(pool)):
            finer = explore_grid(Hypothesis(data, polynomial_for(data, 5)))
            pool = min(pool, finer, key=lambda candidates: best_of(candidates).component.noise_scale)
        if self.plain_only:
            return pool
        pool = self._with_effects(pool)
        hypotheses = shared_errors.propose(pool, self.expects_shared)
        # A jagged curve and errors with a memory are two names for one thing, so no model has both.
        shared = [c for h in hypotheses for c in self._explore(h, pool) if c.name != "Matern12"]
        if total_of(shared) > total_of(pool) - 2:
            shared = self._with_effects(shared)
        # Without real evidence for it, the order of the rows has no say in the result.
        if total_of(shared) < total_of(pool) - shared_errors.order_margin(len(data)):
            shared = [c for c in shared if isinstance(c.hypothesis.correlation, GroupCorrelation)]
        return pool + shared

    def _with_effects(self, simple: list[Candidate]) -> list[Candidate]:
        """Adds steps, uneven noise, and both. Either can pass for the other, so each is tried alone."""
        stepped = latest = simple
        for _ in range(MAX_STEPS):
            before, latest = latest, [c for h in steps.propose(latest) for c in self._explore(h, simple)]
            stepped = stepped + latest
            if total_of(stationary(latest)) < total_of(stationary(before)) - NEGLIGIBLE:
                break
        bases = [simple] if best_of(stepped) is best_of(simple) else [simple, stepped]
        return stepped + [c for base in bases for c in self._uneven(base)]

    def _uneven(self, even: list[Candidate]) -> list[Candidate]:
        for hypothesis in uneven_noise.propose(even):
            # While uneven noise is the less likely, one kernel can stand for all of them.
            best = best_of(stationary(even))
            assert best.kernel
            quick = score_kernel(best.name, hypothesis, best.kernel, best.log_prior)
            if quick.log_evidence < best.log_evidence:
                return [quick.weighted(total_of(even) - best.log_evidence)]
            return self._explore(hypothesis, even)
        return []

    def _explore(self, hypothesis: Hypothesis, earlier: Sequence[Candidate]) -> list[Candidate]:
        if self.kernel:
            return explore_kernel(self.kernel, hypothesis, earlier)
        is_one_input = hypothesis.data.x.shape[1] == 1
        candidates = explore_grid(hypothesis) if is_one_input else explore_inputs(hypothesis, earlier)
        return candidates + (_polynomials(hypothesis) if self.model == "auto" else [])


def _is_precise(best: Candidate) -> bool:
    """Noise this far below the kernel's amplitude drowns in rounding error, unless the trend takes more."""
    x = best.hypothesis.data.x
    return RATIOS[np.argmax(best.log_joint)] < 1e-12 and x.shape[1] == 1 and len(np.unique(x)) >= 15


def _polynomials(hypothesis: Hypothesis) -> list[Candidate]:
    """A line and a quadratic, where the readings can afford their terms."""
    data, (contrasts, z, _), base = hypothesis.data, hypothesis.contrasts, hypothesis.trend.terms
    found: list[Candidate] = []
    for degree, (name, odds) in enumerate(POLYNOMIAL_ODDS.items(), 1):
        if comb(data.x.shape[1] + degree, degree) - len(base) >= len(z) / 2:
            break
        terms = base if degree == 1 and len(base) > 1 else polynomial_for(data, degree).terms
        if len(terms) < len(base) or (found and terms == found[0].hypothesis.trend.terms):
            break
        if terms == base:
            found.append(score_trend(name, hypothesis).weighted(np.log(odds)))
            continue
        wider = score_trend(name, hypothesis.but(trend=replace(hypothesis.trend, terms=terms)))
        # A flat prior cannot be compared with none, so each new term gets one that is flat in log size.
        q, r = np.linalg.qr(contrasts @ wider.hypothesis.trend.basis(data.x)[:, len(base) : len(terms)])
        densities = np.abs(r.diagonal()) / (12 * np.sqrt((z @ q) ** 2 + wider.noise_variance))
        found.append(wider.weighted(np.log(odds) + np.log(densities + 1e-300).sum()))
    return found
