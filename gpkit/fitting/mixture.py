"""The average over hyperparameters: a few weighted members, and how their answers combine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpkit.arrays import Array, Seed
from gpkit.fitting.evidence import Sweep, log_sum
from gpkit.fitting.member import Member
from gpkit.fitting.readings import Readings
from gpkit.linalg import blocks, draw
from gpkit.prediction import Prediction

GOLDEN = (np.sqrt(5) - 1) / 2
LEAST_WEIGHT = 0.01
TABLE = 1500  # cells


@dataclass(frozen=True, eq=False)
class Mixture:
    members: tuple[Member, ...]

    @classmethod
    def of(cls, sweeps: Sequence[Sweep]) -> "Mixture":
        """Stand-ins for the whole grid, at evenly spread quantiles of length scale and of noise ratio."""
        n = len(sweeps[0].hypothesis.data)
        budget = min(480 / n, 48)  # more readings leave less doubt to represent
        total = log_sum([s.log_evidence for s in sweeps])
        members: list[Member] = []
        for _, same_family in groupby(sweeps, lambda s: (s.name, id(s.hypothesis))):
            family = list(same_family)
            chances = np.exp([s.log_evidence - total for s in family])
            if (weight := chances.sum()) < LEAST_WEIGHT:
                continue
            count = int(np.ceil(budget * weight)) if family[0].kernel else 1
            if len(family) > 1 and n <= 200:
                count = max(count, int(np.ceil(8 * weight)))
            # Ranks of a golden-ratio sequence pair the two sets of quantiles like a lattice.
            ranks = np.argsort(np.argsort((0.5 + GOLDEN * np.arange(count)) % 1))
            for i, rank in enumerate(ranks):
                sweep = family[_quantile(chances, (i + 0.5) / count)]
                ratio = _quantile(np.exp(sweep.log_joint - sweep.log_joint.max()), (rank + 0.5) / count)
                members.append(Member.of(sweep, ratio, weight / count))
        return cls(tuple(members))

    def blended(self, other: "Mixture", share: float) -> "Mixture":
        parts = (self, 1 - share), (other, share)
        return Mixture(
            tuple(replace(m, weight=m.weight * factor) for part, factor in parts for m in part.members)
        )

    @cached_property
    def weights(self) -> Array:
        weights = np.array([member.weight for member in self.members])
        return np.asarray(weights / weights.sum())

    @cached_property
    def leader(self) -> Member:
        """The middle member of the family that weighs most."""
        families = [list(group) for _, group in groupby(self.members, lambda m: (m.name, id(m.hypothesis)))]
        family = max(families, key=lambda members: sum(m.weight for m in members))
        return family[len(family) // 2]

    def noise_at(self, x: Array) -> Array:
        sd = np.empty(len(x))
        for rows in blocks(len(x), 1):
            sd[rows] = np.sqrt(self.weights @ self._noise(x[rows])[0])
        return sd

    def predict(self, x: Array, noise_sd: Array | None = None) -> Prediction:
        """The curve plus noise of the given sd: zero for the curve itself, None for the learned noise."""
        if len(x) > 4 * TABLE and x.shape[1] == 1 and (noise_sd is None or not noise_sd.any()):
            return self._through_table(x, noise_sd)
        mean, scale, dof = np.empty((3, len(x)))
        for rows in blocks(len(x), len(self.members) // 8):
            curves = [member.curve(x[rows]) for member in self.members]
            variances = np.array([curve.scale for curve in curves]) ** 2
            inverse_dofs = np.array([[1 / member.dof] for member in self.members])
            if noise_sd is None:
                noise, doubt = self._noise(x[rows])
                variances += noise
                inverse_dofs = inverse_dofs + 2 * doubt * (noise / variances) ** 2
            else:
                variances += noise_sd[rows] ** 2
            means = np.array([curve.mean for curve in curves])
            mean[rows], scale[rows], dof[rows] = _blend(self.weights[:, None], means, variances, inverse_dofs)
        return Prediction(mean, scale, dof)

    def curve(self, x: Array) -> Prediction:
        return self.predict(x, np.zeros(len(x)))

    def covariance(self, a: Array, b: Array) -> Array:
        """Within members and between them, scaled to agree with the sd that `curve` gives."""
        centre_a, centre_b = self.curve(a), self.curve(b)
        total, spread_a, spread_b = np.zeros((len(a), len(b))), np.zeros(len(a)), np.zeros(len(b))
        for weight, member in zip(self.weights, self.members, strict=True):
            at_a, at_b = member.curve(a), member.curve(b)
            off_a, off_b = at_a.mean - centre_a.mean, at_b.mean - centre_b.mean
            total += weight * (member.covariance(a, b) + np.outer(off_a, off_b))
            spread_a += weight * (at_a.scale**2 + off_a**2)
            spread_b += weight * (at_b.scale**2 + off_b**2)
        return np.asarray(total * np.outer(centre_a.sd / np.sqrt(spread_a), centre_b.sd / np.sqrt(spread_b)))

    def sample(self, x: Array, count: int, seed: Seed) -> Array:
        """Each curve comes from one member, with its own draw of that member's uncertain scale."""
        rng = np.random.default_rng(seed)
        chosen, curves = rng.choice(len(self.members), count, p=self.weights), np.empty((count, len(x)))
        for i in np.unique(chosen):
            member, size = self.members[i], int(np.sum(chosen == i))
            errors = draw(np.zeros(len(x)), member.covariance(x, x), size, int(rng.integers(2**32)))
            if np.isfinite(member.dof):
                errors /= np.sqrt(rng.chisquare(member.dof, (size, 1)) / member.dof)
            curves[chosen == i] = member.curve(x).mean + errors
        return curves

    def reading(self, data: Readings) -> Prediction:
        """New readings at the same x as these, with the same noise."""
        return self.predict(data.x, data.sd if data.known else None)

    def left_out(self, data: Readings) -> Prediction:
        """Each of the readings behind this model, predicted from the others."""
        members = [m for m in self.members if np.array_equal(m.hypothesis.data.y, data.y)]
        if not members:  # they saw a summary, so undo each row's pull by its leverage
            curve, noise = self.curve(data.x), data.sd if data.known else self.noise_at(data.x)
            free = np.maximum(1 - (curve.scale / noise) ** 2, 0.02)
            if any(member.hypothesis.sharing for member in self.members):
                free = np.ones(len(data))  # here the curve's doubt is not the row's own pull
            return Prediction(data.y - (data.y - curve.mean) / free, noise / np.sqrt(free), len(data) - 1)
        predictions = [member.left_out() for member in members]
        # A member's weight owes something to the reading that is left out, and this takes it back.
        surprise = -np.array([prediction.log_density(data.y) for prediction in predictions])
        weights = np.array([[m.weight] for m in members]) * np.exp(surprise - surprise.max(axis=0))
        means, scales = np.array([p.mean for p in predictions]), np.array([p.scale for p in predictions])
        inverse_dofs = np.array([[1 / prediction.dof] for prediction in predictions])
        return Prediction(*_blend(weights / weights.sum(axis=0), means, scales**2, inverse_dofs))

    def _through_table(self, x: Array, noise_sd: Array | None) -> Prediction:
        """Very many points on one input: interpolate between exact answers, wherever that is seen to work."""
        low, high = x.min(), x.max() + 1e-300
        nodes = np.linspace(low, high, 3 * TABLE + 1)
        exact = self.predict(nodes[:, None], None if noise_sd is None else np.zeros(len(nodes)))
        # A cubic through four nodes in each cell. A kink or a jump shows in the fourth differences.
        tables = exact.mean, exact.scale, 1 / np.asarray(exact.dof)
        rough = np.pad(np.abs(np.diff(tables[:2], 4)).max(axis=0), 2, "edge") > 0.01 * exact.scale
        rough_cells = sliding_window_view(rough, 4)[::3].sum(axis=1) > 0
        cubics = [
            np.linalg.solve(np.vander(np.linspace(0, 1, 4)), sliding_window_view(t, 4)[::3].T) for t in tables
        ]
        answers, redo = np.empty((3, len(x))), np.empty(len(x), dtype=bool)
        for rows in blocks(len(x), 1):
            place = (x[rows, 0] - low) * (TABLE / (high - low or 1))
            cell = np.minimum(place.astype(np.intp), TABLE - 1)
            u, redo[rows] = place - cell, rough_cells[cell]
            for answer, (a, b, c, d) in zip(answers, cubics, strict=True):
                answer[rows] = ((a[cell] * u + b[cell]) * u + c[cell]) * u + d[cell]
        with np.errstate(divide="ignore"):
            np.reciprocal(np.abs(answers[2], out=answers[2]), out=answers[2])
        positions = np.flatnonzero(redo)
        for at in np.array_split(positions, len(positions) // TABLE + 1):
            exact = self.predict(x[at], None if noise_sd is None else noise_sd[at])
            answers[:, at] = exact.mean, exact.scale, exact.dof
        return Prediction(*answers)

    def _noise(self, x: Array) -> tuple[Array, Array]:
        """Each member's noise variance at x, and the variance of its log sd."""
        shapes = {id(member.noise[1]): member.noise[1] for member in self.members}
        at_x = {key: (shape(x) ** 2, shape.doubt_at(x)) for key, shape in shapes.items()}
        variances = [member.noise[0] ** 2 * at_x[id(member.noise[1])][0] for member in self.members]
        return np.array(variances), np.array([at_x[id(member.noise[1])][1] for member in self.members])


def _blend(weights: Array, means: Array, variances: Array, inverse_dofs: Array) -> tuple[Array, Array, Array]:
    """One Student's t with the mixture's mean and variance, and heavier tails where members disagree."""
    mean = np.sum(weights * means, axis=0)
    squares = variances + (means - mean) ** 2
    variance = np.sum(weights * squares, axis=0)
    disagreement = np.sum(weights * (squares / variance - 1) ** 2, axis=0)
    extra = disagreement / (2 + 4 * disagreement)  # 1 / dof of the t whose variance wavers as much
    inverse_dof = np.sum(weights * inverse_dofs, axis=0) + extra
    with np.errstate(divide="ignore"):
        return mean, np.sqrt(variance * (1 - 2 * extra)), 1 / inverse_dof


def _quantile(weights: Array, level: float) -> int:
    cumulative = np.cumsum(weights)
    return int(np.searchsorted(cumulative, level * cumulative[-1]))
