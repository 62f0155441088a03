"""Lesson 7: a product of kernels lets inputs interact, and a sum does not."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.kernels import RBF
from gpkit.plots import GREEN, INK, PURPLE
from gpkit.teaching.explorers.common.draws import square_root
from gpkit.teaching.explorers.common.maps import SIDE, Map
from gpkit.teaching.style import SIGNED
from gpkit.teaching.widgets.explorer import Explorer

SLICES = ((GREEN, "--", "x₂ = 0.1"), (PURPLE, ":", "x₂ = 0.9"), (INK, "-", "Your slice"))


class Interactions(Explorer):
    """A random surface over two inputs, beside three slices through it along the first input."""

    seed = 0
    height = 0.5  # of the slice that the learner moves

    def setup(self, figure: Figure) -> None:
        self.lengths = [self.slider(f"Length scale {i}", 0.08, 30, 0.3, log=True) for i in (1, 2)]
        self.kind = self.choice("Kernel", ["Product: k₁ × k₂", "Sum: k₁ + k₂"])
        self.button("Another draw", lambda: setattr(self, "seed", self.seed + 1))
        plane, self.slices = figure.subplots(1, 2)
        plane.set(xlim=(0, 1), ylim=(0, 1), xlabel="x₁", ylabel="x₂", title="One draw of f: click it")
        self.map = Map(plane, -3, 3, SIGNED)
        self.slices.set(xlim=(0, 1), ylim=(-3.5, 3.5), xlabel="x₁", ylabel="f", title="Slices, with x₂ held")

    def click(self, axes: Axes, x: float, y: float) -> None:
        if axes is self.map.axes:
            self.height = y

    def surface(self) -> Array:
        """A row for each x₂. Either kernel gives every value a variance of 1."""
        across, up = (square_root(RBF(length.value)(self.map.x)) for length in self.lengths)
        z = np.random.default_rng(self.seed).standard_normal((SIDE, SIDE))
        if self.kind.index == 0:
            return up @ z @ across.T
        return np.asarray((across @ z[0] + (up @ z[1])[:, None]) / np.sqrt(2))

    def draw(self) -> str:
        f = self.surface()
        self.map.fill(f)
        rows = [round(height * (SIDE - 1)) for height in (0.1, 0.9, self.height)]
        for row, (colour, dashes, label) in zip(rows, SLICES, strict=True):
            self.map.axes.plot([0, 1], self.map.y[[row, row]], dashes, color=colour, linewidth=2.5)
            self.slices.plot(self.map.x, f[row], dashes, color=colour, linewidth=2.5, label=label)
        low, high, yours = f[rows, -1] - f[rows, 0]
        return (
            f"Raising x₁ from 0 to 1 changes f by {low:+.2f} at x₂ = 0.1, by {high:+.2f} at x₂ = 0.9, "
            f"and by {yours:+.2f} on your slice."
        )
