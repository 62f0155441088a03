"""A series too detailed for one model, fitted in overlapping pieces."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from gpkit.effort import progress
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel, total_of
from gpkit.fitting.candidates.grid import explore_grid
from gpkit.fitting.effects import drift, steps
from gpkit.fitting.glance import glance
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.solvers.bins import Bins
from gpkit.fitting.solvers.resolution import noise_within
from gpkit.fitting.summary import Solver
from gpkit.fitting.sweeps import runs_of
from gpkit.kernels import Kernel, Matern32
from gpkit.predictive.component import Component
from gpkit.predictive.kernels import Zero
from gpkit.predictive.noise import Noise, SharedErrors
from gpkit.predictive.piecewise import Piecewise

CORE, MARGIN = 120, 40  # readings that a piece answers for, and more on each side that it learns from
ENOUGH_DOF = 30  # left in the bins, to take the noise from there
SEARCH_EVERY = 8  # pieces; those between choose among the best kernels of the last search
LOOKS_FOR_DRIFT, CLEARLY = 3, 2.0  # pieces, and the log evidence by which drift must win in each
SAFE_LENGTH = 1 / 8  # of a piece


def fit_pieces(data: Readings, bins: Bins) -> Piecewise:
    pieces = _through_bins(data, bins)
    if (runs := runs_of(data)) is None:
        return pieces
    # Each run's mean residual is one look at how far runs differ.
    counts, residuals = np.bincount(runs), data.y - pieces.curve(data.x).mean
    offsets = np.bincount(runs, residuals) / counts
    within = float(np.mean((residuals - offsets[runs]) ** 2))
    between = float(np.var(offsets, ddof=1) - np.mean(within / counts))
    if between <= 0:
        return pieces
    return pieces.with_members([_in_runs(each, within, between, len(counts)) for each in pieces.members])


def _in_runs(piece: Component, within: float, between: float, runs: int) -> Component:
    """The curve is the mean of a few runs, and a new reading is in another."""
    so_far = np.mean(piece.noise.at(piece.observations.x) ** 2)
    level = piece.noise.level * np.sqrt(max(1, (within + between) / so_far))
    dof = max(runs - 1, 2)
    noise = Noise(float(level), piece.noise.shape, float(dof * (1 + within / between) ** 2))
    return replace(piece, offset_sd=float(np.sqrt(between / runs)), dof=min(dof, piece.dof), noise=noise)


def _through_bins(data: Readings, bins: Bins) -> Piecewise:
    if data.known:
        return _in_pieces(bins.summary(), data.given_noise)
    if len(data) - bins.size < ENOUGH_DOF or data.has_repeats:  # the scatter of repeats may not be all
        return _in_pieces(bins.summary(), may_drift=data.swept is not None)
    noise = noise_within(bins)
    summary = Bins(replace(bins.data, sd=noise.at(bins.data.x)), bins.starts).summary()
    return _in_pieces(replace(summary, known=True), noise)


def _in_pieces(data: Readings, noise: Noise | None = None, may_drift: bool = False) -> Piecewise:
    """For readings sorted by x. Without a new reading's `noise`, each piece learns its own."""
    edges = np.linspace(0, len(data), max(round(len(data) / CORE), 1) + 1).astype(int)
    pieces = [data.take(slice(max(start - MARGIN, 0), stop + MARGIN)) for start, stop in pairwise(edges)]
    shared = _drift_in(pieces[glance(len(pieces), LOOKS_FOR_DRIFT)]) if may_drift else None
    members = []
    kernels: list[Kernel] = []
    with progress("Fitting piece by piece", len(data), len(pieces)) as tick:
        for i, piece in enumerate(pieces):
            hypothesis = _plain(piece).but(shared=shared)
            if i % SEARCH_EVERY == 0 or i + 1 == len(pieces):
                stepped = _with_steps(hypothesis, _best_of_each_family(explore_grid(hypothesis))).hypothesis
                kernels = _best_of_each_family(explore_grid(stepped))
            best = _with_steps(hypothesis, kernels).component
            members.append(replace(best, noise=noise or best.noise))  # a copy, without cached matrices
            tick()
    x = data.x[:, 0]
    return Piecewise(members, (x[edges[1:-1] - 1] + x[edges[1:-1]]) / 2)


def _plain(piece: Readings) -> Hypothesis:
    return Hypothesis(Solver(piece), polynomial_for(piece, 1))


def _drift_in(pieces: list[Readings]) -> SharedErrors | None:
    """Drift belongs to the instrument, so a few pieces decide for all."""
    pools = [
        explore_grid(_with_steps(h, _best_of_each_family(explore_grid(h))).hypothesis)
        for h in map(_plain, pieces)
    ]
    proposed = [list(drift.propose(pool)) for pool in pools]
    options = [None, *(each[len(each) // 2].shared for each in proposed if each)]

    def log_evidence(shared: SharedErrors | None) -> float:
        return sum(
            total_of(explore_grid(pool[0].hypothesis.but(shared=shared), pool) if shared else pool)
            for pool in pools
        )

    return max(options, key=lambda shared: log_evidence(shared) - CLEARLY * len(pools) * bool(shared))


def _with_steps(hypothesis: Hypothesis, kernels: list[Kernel]) -> Candidate:
    """The best of these kernels, with no prior on the family, which every piece would pay again."""
    pool = [score_kernel(type(kernel).__name__, hypothesis, kernel) for kernel in kernels]
    best = best_of(pool)
    while stepped := next(steps.propose(pool), None):
        pool = [score_kernel(type(kernel).__name__, stepped, kernel) for kernel in kernels]
        best = best_of([best, *pool])
    return best


def _best_of_each_family(candidates: list[Candidate]) -> list[Kernel]:
    """Of the two likeliest, and a rough kernel in case a later piece needs one."""
    best: dict[str, Kernel] = {}
    for candidate in sorted(candidates, key=lambda c: c.log_prior - c.log_evidence):
        best.setdefault(candidate.name, candidate.kernel or Zero())
    return [*list(best.values())[:2], Matern32(SAFE_LENGTH * float(np.ptp(candidates[0].hypothesis.data.x)))]
