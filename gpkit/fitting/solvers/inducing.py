"""Nodes for any kernel and any number of inputs: the rows that best predict the others under a pilot fit."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy

from gpkit.arrays import Array
from gpkit.fitting.candidates.anova import explore_inputs
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, score_kernel
from gpkit.fitting.candidates.laplace import pilot_fit, retuned
from gpkit.fitting.glance import glance
from gpkit.fitting.periodogram import cyclic_kernel, period_of
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.solvers.resolution import despiked, has_jumps, is_jagged
from gpkit.fitting.summary import NodeSolver, Solver
from gpkit.kernels import Kernel, Sum
from gpkit.linalg import cholesky, invert_lower, solve
from gpkit.predictive.kernels import Zero
from gpkit.predictive.polynomial import PolynomialTrend
from gpkit.sparse import NUGGET, inducing_points
from gpkit.subsets import subset
from gpkit.tuning.space import kind

PILOT_ROWS, CANDIDATE_ROWS = 400, 3000  # to find the length scales on, and to choose the nodes among
LEAST_NODES = 90  # with so many, the band of a simple surface is within about 1% of the exact one
MOST_ROUNDS, MORE = 2, 1.5  # of choosing them anew, which is worth it if so many times more are wanted
CYCLE_ROWS = 100_000
WORTH_IT = 0.6  # nodes for each row: more would save nothing
CLEARLY, SAME_PERIOD = 5.0, 0.3  # the log evidence by which a cycle must win, and a change of its log period
PHASE_SLIP = 0.03  # cycles, over the span of x
# What the nodes may leave unexplained, as a share of the noise variance. It widens the band.
ROWS, MISSED = (1500, 6000), (1 / 150, 1 / 300)
MOST_NODES = (1000, 500)  # at those rows: the work grows as rows × nodes²
CACHED_ENTRIES = 2**24  # of W, about 130 MB; the rest is worked out again each time
LEAST_PLACES = 100  # for a pilot on set points


@dataclass(frozen=True, eq=False)
class Inducing(NodeSolver):
    """W is universal kriging: the kernel's interpolation, which also holds the trend exactly."""

    kernel: Kernel
    factor: Array  # of the kernel at the nodes
    trend: PolynomialTrend
    cache: dict[int, Array] = field(default_factory=dict)

    @cached_property
    def to_coefficients(self) -> Array:
        """From values at the nodes to the trend's coefficients, by generalised least squares."""
        whiten = invert_lower(self.factor)
        return np.linalg.pinv(whiten @ self.trend.basis(self.nodes)) @ whiten

    def weights(self, rows: slice) -> Array:
        if rows.start in self.cache:
            return self.cache[rows.start]
        x, at_nodes = self.data.x[rows], self.trend.basis(self.nodes)
        weights = solve(self.factor, self.kernel(x, self.nodes).T).T
        weights += (self.trend.basis(x) - weights @ at_nodes) @ self.to_coefficients
        if rows.start * len(self.nodes) < CACHED_ENTRIES:
            self.cache[rows.start] = weights
        return weights


def for_polynomial(data: Readings, trend: PolynomialTrend) -> Solver:
    """Least squares needs one node for each term."""
    return _through(data, np.empty((0, data.x.shape[1])), Zero(), trend)


def for_kernel(data: Readings, kernel: Kernel | None) -> Solver:
    # One row of each set point, or the pilot would follow the errors that repeats share.
    places = data.take(np.unique(data.set_points, return_index=True)[1]) if data.has_repeats else data
    places = places if len(places) > LEAST_PLACES else data
    pilot = pilot_fit(_on_sample(places, 0), kernel)
    cyclic = None if kernel else _cyclic_pilot(places, 0)
    if cyclic and cyclic.log_evidence > pilot.log_evidence + CLEARLY:
        return _guided_by(cyclic, data, keeps_form=True)
    solver = _guided_by(pilot, data)
    # All the rows can show finer detail than the pilot's did, and that takes more nodes.
    for _ in range(MOST_ROUNDS if kernel is None else 0):
        if not isinstance(solver, Inducing):
            break
        found = explore_inputs(Hypothesis(solver, polynomial_for(data, 1)), solver.pilot)
        finer = _guided_by(found, data)
        if isinstance(finer, Inducing) and len(finer.nodes) < MORE * len(solver.nodes):
            return replace(solver, pilot=found.kernel)
        solver = finer
    return solver


def for_cycle(data: Readings, summary: Readings) -> Solver | None:
    """Many cycles take few nodes if they are all alike. They are if they leave only noise and drift."""
    if not (pilot := _cyclic_pilot(summary, 1)):
        return None
    left = replace(summary, y=summary.y - pilot.component.curve(summary.x).mean)
    if has_jumps(despiked(left)) or not is_jagged(left, left.y / left.sd):
        return None
    solver = _guided_by(pilot, data, keeps_form=True)
    return solver if isinstance(solver, Inducing) else None


def _on_sample(data: Readings, degree: int) -> Hypothesis:
    sample = data.take(subset(data.x, PILOT_ROWS, "random"))
    return Hypothesis(Solver(sample), polynomial_for(sample, degree))


def _cyclic_pilot(data: Readings, degree: int) -> Candidate | None:
    some = data.take(glance(len(data), CYCLE_ROWS))
    if data.categories or not (found := cyclic_kernel(some.x, some.y, data.floor)):
        return None
    hypothesis = _on_sample(data, degree).but(form=found[0])
    kernel = retuned(found[0], hypothesis)
    ratio = period_of(kernel) / period_of(found[0])  # far from its peak, it only stands in for a smooth curve
    return score_kernel("", hypothesis, kernel) if abs(np.log(ratio)) < SAME_PERIOD else None


def _guided_by(found: Candidate, data: Readings, keeps_form: bool = False) -> Solver:
    pilot, noise_sd = found.component.kernel, found.noise_scale * float(np.median(data.sd))
    interpolating, candidates = (
        _with_nearby_periods(pilot, data.x),
        data.x[subset(data.x, CANDIDATE_ROWS, "random")],
    )
    most = round(np.interp(len(data), ROWS, MOST_NODES))
    nodes = inducing_points(interpolating, candidates, np.interp(len(data), ROWS, MISSED) * noise_sd**2, most)
    if len(nodes) < LEAST_NODES:  # a fault can leave the pilot seeing nothing but noise
        nodes = np.unique(np.vstack([nodes, data.x[subset(data.x, LEAST_NODES)]]), axis=0)
    if len(nodes) > WORTH_IT * len(data):
        solver = Solver(data)
    else:
        solver = _through(data, nodes, interpolating, polynomial_for(data, 1))
    return replace(solver, pilot=pilot, form=pilot if keeps_form else None)


def _with_nearby_periods(kernel: Kernel, x: Array) -> Kernel:
    """All the rows fix a period better than the pilot's did, so the nodes must leave it free to move."""
    periods = {name: np.array(value) for name, value in kernel.parameters().items() if kind(name) == "period"}
    slip = PHASE_SLIP / np.ptp(x, axis=0).max()
    moved = [
        kernel.with_parameters({name: value * (1 + side * slip * value)})
        for name, value in periods.items()
        for side in (-1, 1)
        if np.all(slip * value < 0.5)
    ]
    return Sum((kernel, *moved)) if moved else kernel


def _through(data: Readings, nodes: Array, kernel: Kernel, trend: PolynomialTrend) -> Inducing:
    basis = trend.basis(data.x)
    if len(nodes) == 0 or np.linalg.matrix_rank(trend.basis(nodes), rtol=1e-4) < len(trend.terms):
        pivots = scipy.linalg.qr(basis.T, mode="r", pivoting=True)[1][: len(trend.terms)]
        nodes = np.unique(np.vstack([nodes, data.x[pivots]]), axis=0)
    factor, _ = cholesky(kernel(nodes) + np.diag(NUGGET * kernel.variance(nodes) + 1e-300))
    values = data.y[scipy.spatial.KDTree(data.x).query(nodes)[1]]
    return Inducing(data, nodes, values, kernel, factor, trend)
