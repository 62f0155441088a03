"""A series too detailed for one model, fitted in overlapping pieces."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from gpkit.effort import progress
from gpkit.fitting.candidates.evidence import Hypothesis, best_of, score_kernel
from gpkit.fitting.candidates.grid import explore_grid
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.kernels import Kernel, Matern32
from gpkit.predictive.noise import Noise
from gpkit.predictive.piecewise import Piecewise

CORE, MARGIN = 120, 40  # readings that a piece answers for, and more on each side that it learns from
SEARCH_EVERY = 8  # pieces; those between choose among the best kernels of the last search


def fit_pieces(data: Readings, noise: Noise | None = None) -> Piecewise:
    """For readings sorted by x. Without a new reading's `noise`, each piece learns its own."""
    edges = np.linspace(0, len(data), max(round(len(data) / CORE), 1) + 1).astype(int)
    members = []
    kernels: list[Kernel] = []
    with progress("Fitting piece by piece", len(data), len(edges) - 1) as tick:
        for i, (start, stop) in enumerate(pairwise(edges)):
            piece = data.take(slice(max(start - MARGIN, 0), stop + MARGIN))
            hypothesis = Hypothesis(piece, polynomial_for(piece, 1))
            if i % SEARCH_EVERY == 0 or i + 2 == len(edges):
                candidates = sorted(explore_grid(hypothesis), key=lambda c: -c.log_evidence)
                kernels = [c.kernel for c in candidates[:2] if c.kernel]
            else:
                safe = Matern32(float(np.ptp(piece.x)) / 8)
                candidates = [score_kernel(type(k).__name__, hypothesis, k) for k in (*kernels, safe)]
            best = best_of(candidates).component
            members.append(replace(best, noise=noise or best.noise))  # a copy, without cached matrices
            tick()
    x = data.x[:, 0]
    return Piecewise(members, (x[edges[1:-1] - 1] + x[edges[1:-1]]) / 2)
