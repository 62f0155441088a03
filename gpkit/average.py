"""Several models answering as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Seed
from gpkit.errors import InputError
from gpkit.prediction import Prediction, Predictor, sd_of_t


class Average:
    """A mixture of models. Each keeps its degrees of freedom, and disagreement widens the band."""

    def __init__(self, members: Sequence[Predictor], weights: ArrayLike | None = None) -> None:
        self.members = tuple(members)
        shares = np.ones(len(members)) if weights is None else np.array(weights, dtype=float)
        if shares.shape != (len(members),) or np.any(shares < 0) or not shares.sum() > 0:
            raise InputError("Pass at least one model, and for each a weight of 0 or more, not all 0.")
        self.weights = shares / shares.sum()

    def curve(self, x_new: ArrayLike) -> Prediction:
        return self._mixed([member.curve(x_new) for member in self.members])

    def reading(self, x_new: ArrayLike) -> Prediction:
        return self._mixed([member.reading(x_new) for member in self.members])

    def covariance(self, a: ArrayLike, b: ArrayLike | None = None) -> Array:
        """Within members and between them, scaled to agree with the sd that `curve` gives."""
        within_a, between_a = self._shares(a)
        within_b, between_b = (within_a, between_a) if b is None else self._shares(b)
        total = between_a.T @ between_b
        for member, for_a, for_b in zip(self.members, within_a, within_b, strict=True):
            total += member.covariance(a, b) * np.outer(for_a, for_b)
        return total

    def sample(self, x_new: ArrayLike, count: int = 1, seed: Seed = None) -> Array:
        """Each curve comes from one member."""
        rng = np.random.default_rng(seed)
        chosen = rng.choice(len(self.members), count, p=self.weights)
        curves = [self.members[i].sample(x_new, int(np.sum(chosen == i)), rng) for i in np.unique(chosen)]
        if not curves:
            return self.members[0].sample(x_new, 0)
        return np.asarray(np.vstack(curves)[np.argsort(np.argsort(chosen, kind="stable"))])

    def _mixed(self, parts: list[Prediction]) -> Prediction:
        if len(parts) == 1:
            return parts[0]
        findings = dict.fromkeys(finding for part in parts for finding in part.findings)
        return replace(mix(self.weights[:, None], parts), findings=tuple(findings))

    def _shares(self, x: ArrayLike) -> tuple[Array, Array]:
        """A row for each member: the factor on its own sd, and its weighted offset from the mean."""
        parts, weights = [member.curve(x) for member in self.members], self.weights[:, None]
        whole = mix(weights, parts)
        offsets = np.array([part.mean for part in parts]) - whole.mean
        spread = np.sqrt(self.weights @ (np.array([part.scale for part in parts]) ** 2 + offsets**2))
        factors = np.sqrt(weights) * whole.sd / np.where(spread > 0, spread, 1)
        return factors / np.array(
            np.broadcast_arrays(spread, *(sd_of_t(p.dof) for p in parts))[1:]
        ), factors * offsets


def mix(weights: Array, parts: Sequence[Prediction]) -> Prediction:
    """One Student's t with the mixture's mean and variance, and heavier tails where the parts disagree.

    `weights` has a row for each part, and one column or one for each point.
    """
    means, scales, dofs = np.empty((3, len(parts), len(parts[0].mean)))
    for i, part in enumerate(parts):
        means[i], scales[i], dofs[i] = part.mean, part.scale, part.dof
    mean = np.sum(weights * means, axis=0)
    squares = scales**2 + (means - mean) ** 2
    variance = np.sum(weights * squares, axis=0)
    disagreement = np.sum(weights * ((squares - variance) / np.where(variance > 0, variance, 1)) ** 2, axis=0)
    extra = disagreement / (2 + 4 * disagreement)  # 1 / dof of the t whose variance varies as much
    with np.errstate(divide="ignore"):
        return Prediction(
            mean, np.sqrt(variance * (1 - 2 * extra)), 1 / (np.sum(weights / dofs, axis=0) + extra)
        )
