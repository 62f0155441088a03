"""Lesson 9: all the readings speak through a few places that the learner drags."""

from typing import Literal

import numpy as np
from matplotlib.figure import Figure

from gpkit.gp import GP
from gpkit.plots import INK, ORANGE, PURPLE
from gpkit.sparse import approximate
from gpkit.subsets import subset
from gpkit.teaching.long_log import GRID, HOURS, PRIOR, Y, draw_against_exact, draw_log, exact
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import Points

LAYOUTS = {
    "6, crowded": np.linspace(0.2, 4.2, 6),
    "6, spread out": np.linspace(0.2, 9.8, 6),
    "12, spread out": np.linspace(0, 10, 12),
    "24, spread out": np.linspace(0, 10, 24),
}
METHODS: dict[str, Literal["variational", "fitc"]] = {"Variational": "variational", "FITC": "fitc"}


class Inducing(Explorer):
    """A fit through inducing points that you drag, above the share of the prior that they cannot express."""

    size = (9.0, 5.2)
    points: Points

    def setup(self, figure: Figure) -> None:
        self.layout = self.choice("Inducing points", LAYOUTS, then=self.load)
        self.method = self.choice("Method", METHODS)
        self.rival = self.switch("Show an even subset of the same size")
        self.axes, self.below = figure.subplots(2, sharex=True, height_ratios=(3.6, 1))
        draw_log(self.axes)
        self.below.set(ylim=(0, 1.05), xlabel="Time (hours)", ylabel="Missed")
        self.below.set_yticks([0, 1], ["0%", "100%"])
        self.points = Points(self.axes)
        self.load()

    def load(self) -> None:
        self.points.set(LAYOUTS[self.layout.value], 0 * LAYOUTS[self.layout.value])

    def draw(self) -> str:
        z = self.points.x
        if not len(z):
            return "With no inducing points the readings cannot speak. Click to add one."
        posterior = approximate(PRIOR, HOURS, Y, z, METHODS[self.method.value])
        text = draw_against_exact(self.axes, posterior.curve(GRID))
        self.points.y = np.clip(posterior.curve(z).mean, -2.9, 2.9)  # the readings set the heights
        self.axes.plot(z, self.points.y, "D", color=ORANGE, mec=INK, ms=9, zorder=4, label="Inducing points")
        missed = GP(PRIOR.kernel, 1e-5).condition(z, 0 * z).curve(GRID).sd ** 2
        self.below.fill_between(GRID, missed, color=ORANGE, alpha=0.6, linewidth=0)
        if self.rival.value:
            rows = subset(HOURS, len(z))
            rival = PRIOR.condition(HOURS[rows], Y[rows]).curve(GRID).mean
            self.axes.plot(GRID, rival, ":", color=PURPLE, linewidth=2.5, label="Subset's mean")
        score = "Lower bound" if self.method.index == 0 else "FITC's score"
        return (
            f"{text}\n{score} {posterior.log_marginal_likelihood:,.1f}; "
            f"exact log marginal likelihood {exact()[1]:,.1f}."
        )
