"""The average of a few weighted components."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, as_inputs
from gpkit.average import Average, mix
from gpkit.linalg import blocks, in_blocks
from gpkit.prediction import Prediction
from gpkit.predictive.component import Component
from gpkit.predictive.interpolation import INTERPOLATE_ABOVE, interpolated
from gpkit.predictive.scales import BoxCox
from gpkit.slopes import has_slope, slope, step_for


class Mixture(Average):
    """An Average that knows its noise, and answers at millions of points in bounded time and memory."""

    members: tuple[Component, ...]

    def __init__(self, members: Sequence[Component], weights: ArrayLike | None = None) -> None:
        super().__init__(members, weights)

    @cached_property
    def representative(self) -> Component:
        """The middle member of the family that weighs most."""

        def family(i: int) -> tuple[str, int]:
            return self.members[i].name, id(self.members[i].observations)

        families = [list(group) for _, group in groupby(range(len(self.members)), family)]
        heaviest = max(families, key=lambda positions: self.weights[positions].sum())
        return self.members[heaviest[len(heaviest) // 2]]

    def with_members(self, members: Sequence[Component]) -> Self:
        return type(self)(members, self.weights)

    def noise_at(self, x: Array) -> Array:
        def variance(rows: Array) -> Array:
            shapes = {shape: shape(rows) ** 2 for shape in {member.noise.shape for member in self.members}}
            return np.asarray(self.weights @ [m.noise.level**2 * shapes[m.noise.shape] for m in self.members])

        return np.sqrt(in_blocks(variance, x, 1))

    def slope(self, x: Array, along: int, y_scale: BoxCox | None) -> Prediction:
        """Of y in the user's units. Jagged members are left out while they are the lesser part."""
        if len(x) > INTERPOLATE_ABOVE and x.shape[1] == 1:
            return interpolated(lambda points: self.slope(points, along, y_scale), x)
        seen = self.representative.observations.x
        step, unscale = step_for(seen, along), y_scale.inverse_and_slope if y_scale else None
        weights = self.weights * [has_slope(member.kernel, seen, step) for member in self.members]
        weights = weights / weights.sum() if weights.sum() > 0.5 else self.weights
        members = [member for member, weight in zip(self.members, weights, strict=True) if weight]
        return mix(
            weights[weights > 0, None], [slope(each, each.kernel, x, step, unscale) for each in members]
        )

    def curve(self, x_new: ArrayLike) -> Prediction:
        x = as_inputs(x_new)
        return self.reading(x, np.zeros(len(x)))

    def reading(self, x_new: ArrayLike, noise_sd: Array | None = None) -> Prediction:
        """The curve plus noise of the given sd at each point; by default the learned noise."""
        x = as_inputs(x_new)
        if len(x) > INTERPOLATE_ABOVE and np.all(x[:, 1:] == x[0, 1:]):
            if noise_sd is None:
                return interpolated(self.reading, x)
            if not noise_sd.any():
                return interpolated(self.curve, x)
        answers = np.empty((3, len(x)))
        for rows in blocks(len(x), max(len(self.members) // 8, 4)):
            noise = None if noise_sd is None else noise_sd[rows]
            parts = [member.reading(x[rows], noise) for member in self.members]
            part = parts[0] if len(parts) == 1 else mix(self.weights[:, None], parts)
            answers[0, rows], answers[1, rows], answers[2, rows] = part.mean, part.scale, part.dof
        return Prediction(*answers)
