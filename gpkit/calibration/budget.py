"""The uncertainty budget at each of many points, as in the GUM (JCGM 100:2008), sections 5 and G.4."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from gpkit.arrays import Array, Indices, Mask
from gpkit.calibration.distribution import EDGES, REACH, Distribution, cdf_of_sum
from gpkit.calibration.roles import Axis, Roles
from gpkit.calibration.uncertainties import Source, Uncertainties
from gpkit.prediction import coverage_factor

# The scatter of readings about the curve holds these already.
IN_SCATTER = ("resolution", "hysteresis", "zero-return", "misfit")
# Points whose terms have the same proportions, to one part in this many, share a distribution.
PROPORTIONS = 500


@dataclass(frozen=True, eq=False)
class Term:
    """One source of uncertainty. Its contribution to the result is `u`."""

    source: Source
    size: Array | float  # the standard uncertainty, in its own unit
    axis: Axis = "y"
    sensitivity: Array | float = 1.0
    dof: Array | float = np.inf
    counted: Mask | bool = True
    distribution: Distribution = "normal"
    least_k: float = 0.0
    name: str = ""
    unit: str | None = None

    @property
    def u(self) -> Array:
        return np.asarray(np.abs(self.sensitivity) * self.size * self.counted)

    @property
    def is_type_a(self) -> bool:
        return self.source in ("fit", "repeatability")

    @property
    def is_bounded(self) -> bool:
        """Limits that are themselves in doubt, as finite degrees of freedom say, bound nothing."""
        return self.distribution != "normal" and bool(np.all(np.isinf(self.dof)))


@dataclass(frozen=True, eq=False)
class Budget:
    """The first term is type A: the fit of the curve, or the repeatability of a measured mean."""

    terms: tuple[Term, ...]
    rules: Uncertainties
    floor: Array | float = 0.0

    @cached_property
    def u(self) -> Array:
        return np.asarray(np.sqrt(sum(term.u**2 for term in self.terms)))

    def share(self, term: Term) -> Array:
        """Of the combined variance."""
        return np.asarray(np.divide(term.u, self.u, out=np.zeros_like(self.u), where=self.u > 0) ** 2)

    @cached_property
    def dof(self) -> Array:
        """By the Welch-Satterthwaite formula."""
        share, dof = self._type_a
        others = (self.share(term) ** 2 / term.dof for term in self.terms if not term.is_type_a)
        inverse = share**2 / dof + sum(others)
        return np.divide(1, inverse, out=np.full_like(self.u, np.inf), where=inverse > 1e-12)

    @cached_property
    def k(self) -> Array:
        if self.rules.k:
            return np.full_like(self.u, self.rules.k)
        k = coverage_factor(self.dof, self.rules.level)
        for rows, cdf in self._shaped:
            k[rows] = np.interp((1 + self.rules.level) / 2, cdf, EDGES)
        return np.maximum(k, self._least_k)

    @cached_property
    def expanded(self) -> Array:
        """U."""
        return np.maximum(self.k * self.u, self.floor)

    @property
    def is_floored(self) -> Mask:
        return self.k * self.u < self.floor

    @property
    def is_shaped(self) -> bool:
        """Whether a bounded term, and not Student's t, gave k anywhere."""
        return bool(self._shaped) and not self.rules.k

    def probability(self, lower: Array, upper: Array) -> Array:
        """That the error of each result lies between these."""
        scale = np.maximum(self.expanded / self.k, 1e-150)  # u, or more where a floor raised U
        ends = np.array([lower, upper]) / scale
        below = scipy.special.stdtr(self.dof, ends)
        for rows, cdf in self._shaped:
            below[:, rows] = np.interp(ends[:, rows], EDGES, cdf, left=0, right=1)
        return np.asarray(below[1] - below[0])

    def times(self, factor: Array) -> "Budget":
        """The same budget, for a result that moves `factor` times as far."""
        terms = tuple(replace(term, sensitivity=term.sensitivity * factor) for term in self.terms)
        return replace(self, terms=terms, floor=self.floor * np.abs(factor))

    def with_fit_times(self, factor: Array | float) -> "Budget":
        """What more or fewer readings would do: they change the fit's term and no other."""
        fit, *others = self.terms
        return replace(self, terms=(replace(fit, size=fit.size * factor), *others))

    def without(self, source: Source) -> "Budget":
        return replace(self, terms=tuple(term for term in self.terms if term.source != source))

    @cached_property
    def _type_a(self) -> tuple[Array, Array]:
        """(share, dof). Fit and repeatability rest on one estimate of the scatter, so they are one term."""
        terms = [term for term in self.terms if term.is_type_a]
        dof = np.where(terms[-1].counted, terms[-1].dof, terms[0].dof)
        return np.sum([self.share(term) for term in terms], axis=0), dof

    @cached_property
    def _least_k(self) -> Array:
        """Below about 6 degrees of freedom the formula lets a further term lower U. This does not."""
        share, dof = self._type_a
        own = [term.least_k * np.sqrt(self.share(term)) for term in self.terms if term.least_k]
        return np.asarray(np.max([coverage_factor(dof, self.rules.level) * np.sqrt(share), *own], axis=0))

    @cached_property
    def _shaped(self) -> list[tuple[Indices, Array]]:
        """Points where a bounded term dominates, with the distribution of their error over u."""
        bounded = [term for term in self.terms if term.is_bounded]
        if not bounded or self.rules.dominant_share is None:
            return []
        shares = np.array([self.share(term) for term in bounded])
        dominates = shares.max(axis=0) >= self.rules.dominant_share
        rows = np.flatnonzero(dominates & (self._least_k < REACH / 2))  # beyond that, t's tails decide k
        if not len(rows):
            return []
        rest = np.maximum(1 - shares[:, rows].sum(axis=0), 1e-9)
        inverse_dof = np.minimum(1 / (rest**2 * self.dof[rows]), 1)
        figures = np.vstack([np.sqrt(shares[:, rows]), np.sqrt(rest), inverse_dof])
        steps = np.round(figures * PROPORTIONS).astype(np.intp)
        order = np.lexsort(steps)
        starts = np.flatnonzero(np.diff(steps[:, order], prepend=-1).any(axis=0))
        shaped = []
        for same in np.split(order, starts[1:]):
            *sds, sd_rest, inverse = (steps[:, same[0]] / PROPORTIONS).tolist()
            shapes = tuple((term.distribution, sd) for term, sd in zip(bounded, sds, strict=True))
            shaped.append((rows[same], cdf_of_sum(shapes, sd_rest, 1 / inverse if inverse else np.inf)))
        return shaped


def make_budget(
    rules: Uncertainties, roles: Roles, x: Array, y: Array, slope: Array, first: Term, scatter: Term | None
) -> Budget:
    """In y's unit, for the values y at x or, given the `scatter` of readings, for one new reading there.

    The type B terms are added to `first`: an error that all points share does not average down.
    """
    # A percentage is of the quantity measured, never of its error.
    values = {"x": x, "y": y if roles.y_is == "value" else x}
    sensitivities: dict[Axis, Array | float] = {"x": slope, "y": 1.0}
    terms = [
        Term(
            given.source,
            given.at(x, values[given.axis]),
            given.axis,
            given.sensitivity * sensitivities[given.axis],
            given.dof or np.inf,
            distribution=given.distribution,
            least_k=given.least_k,
            name=given.name,
            unit=given.unit,
        )
        for given in rules.terms
    ]
    if scatter:  # only the larger counts: the scatter, or the terms that it holds
        shows = scatter.u**2 >= sum(term.u**2 for term in terms if term.source in IN_SCATTER)
        terms = [replace(term, counted=~shows) if term.source in IN_SCATTER else term for term in terms]
        # One reading lies at an edge of the hysteresis loop and not anywhere inside it, so k is not lowered.
        terms = [
            replace(term, distribution="normal") if term.source == "hysteresis" else term for term in terms
        ]
        terms.insert(0, replace(scatter, counted=shows))
    # A comparison states an error, whose unit is the reference's own.
    is_direct = roles.is_comparison and not scatter
    floor = rules.floor * (1.0 if is_direct else np.abs(sensitivities[roles.reference_axis]))
    return Budget((first, *terms), rules, floor)
