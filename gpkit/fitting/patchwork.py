"""A series too detailed for one model: overlapping pieces along x, each with its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gpkit.arrays import Array, Indices, Seed
from gpkit.effort import progress
from gpkit.fitting.evidence import Hypothesis, sweep
from gpkit.fitting.grid import explore_grid
from gpkit.fitting.member import Member
from gpkit.fitting.mixture import Mixture
from gpkit.fitting.readings import Readings
from gpkit.fitting.trend import Backbone
from gpkit.kernels import Kernel, Matern32
from gpkit.prediction import Prediction

CORE, MARGIN = 120, 40  # readings that a piece answers for, and more on each side that it learns from
SEARCH_EVERY = 8  # pieces; those between choose among the best kernels of the last search


@dataclass(frozen=True, eq=False)
class Patchwork(Mixture):
    """One member for each piece. Errors in different pieces are taken as independent."""

    borders: tuple[float, ...] = ()

    @classmethod
    def along(cls, data: Readings) -> "Patchwork":
        """For readings sorted by x."""
        edges = np.linspace(0, len(data), max(round(len(data) / CORE), 1) + 1).astype(int)
        members: list[Member] = []
        kernels: list[Kernel] = []
        with progress("Fitting piece by piece", len(data), len(edges) - 1) as tick:
            for i, (start, stop) in enumerate(pairwise(edges)):
                piece = data.take(slice(max(start - MARGIN, 0), stop + MARGIN))
                hypothesis = Hypothesis(piece, Backbone.through(piece, 1))
                if i % SEARCH_EVERY == 0 or i + 2 == len(edges):
                    sweeps = sorted(explore_grid(hypothesis), key=lambda s: -s.log_evidence)
                    kernels = [s.kernel for s in sweeps[:2] if s.kernel]
                else:
                    safe = Matern32(float(np.ptp(piece.x)) / 8)
                    sweeps = [sweep(type(k).__name__, hypothesis, k) for k in (*kernels, safe)]
                member = Member.of(max(sweeps, key=lambda s: s.log_evidence))
                members.append(replace(member, hypothesis=hypothesis.but()))  # drops its cached matrices
                tick()
        x = data.x[:, 0]
        return cls(tuple(members), tuple((x[edges[1:-1] - 1] + x[edges[1:-1]]) / 2))

    def noise_at(self, x: Array) -> Array:
        return self._gather(x, lambda piece, rows: piece.noise_at(x[rows]), np.empty(len(x)))

    def predict(self, x: Array, noise_sd: Array | None = None) -> Prediction:
        def answer(piece: Mixture, rows: Indices) -> Array:
            part = piece.predict(x[rows], None if noise_sd is None else noise_sd[rows])
            return np.array([part.mean, part.scale, part.dof])

        return Prediction(*self._gather(x, answer, np.empty((3, len(x)))))

    def sample(self, x: Array, count: int, seed: Seed) -> Array:
        seeds = np.random.default_rng(seed)
        return self._gather(
            x,
            lambda piece, rows: piece.sample(x[rows], count, int(seeds.integers(2**32))),
            np.empty((count, len(x))),
        )

    def covariance(self, a: Array, b: Array) -> Array:
        total = np.zeros((len(a), len(b)))
        for i, piece, rows in self._pieces(a):
            columns = np.flatnonzero(np.searchsorted(self.borders, b[:, 0]) == i)
            total[np.ix_(rows, columns)] = piece.covariance(a[rows], b[columns])
        return total

    def _gather(self, x: Array, answer: Callable[[Mixture, Indices], Array], out: Array) -> Array:
        for _, piece, rows in self._pieces(x):
            out[..., rows] = answer(piece, rows)
        return out

    def _pieces(self, x: Array) -> Iterator[tuple[int, Mixture, Indices]]:
        owners = np.searchsorted(self.borders, x[:, 0])
        order = np.argsort(owners, kind="stable")
        pieces, firsts = np.unique(owners[order], return_index=True)
        for i, rows in zip(pieces, np.split(order, firsts[1:]), strict=False):
            yield i, Mixture((replace(self.members[i]),)), rows  # a copy, so that no Cholesky factor is kept
