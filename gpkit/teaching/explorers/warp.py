"""Lesson 13: warping the input by hand."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.datasets.problems import step
from gpkit.deep import DeepKernel, Network
from gpkit.gp import GP
from gpkit.means import Trend
from gpkit.plots import GREEN, draw_fit, draw_readings
from gpkit.teaching.widgets.explorer import Explorer

GRID = np.linspace(-1, 1, 301)


class Warp(Explorer):
    """One tanh unit warps the input, and an RBF on the warped input fits a step."""

    def setup(self, figure: Figure) -> None:
        self.steepness = self.slider("Steepness w", 0.3, 100, 2, log=True)
        self.centre = self.slider("Centre c", -1, 1, 0, step=0.01)
        self.data = step(60)
        self.warp, self.fit = figure.subplots(1, 2, width_ratios=(1, 2.2))
        self.warp.set(xlim=(-1, 1), ylim=(-1.1, 1.1), xlabel="x", ylabel="g(x)", title="The warp")
        self.fit.set(xlim=(-1, 1), ylim=(-0.6, 1.6), xlabel="x", ylabel="y", title="An RBF on g(x)")
        draw_readings(self.fit, self.data.x, self.data.y)

    def draw(self) -> str:
        w, c = self.steepness.value, self.centre.value
        layers = np.array([[w], [-w * c]]), np.array([[1.0], [0.0]])
        network = Network(layers, centre=np.zeros(1), spread=np.ones(1))
        model = GP(DeepKernel(network), 0.1, Trend(0)).condition(self.data.x, self.data.y)
        self.warp.plot(GRID, network(GRID), color=GREEN)
        draw_fit(self.fit, model, GRID, bands=("curve",))
        return f"Log marginal likelihood: {model.log_marginal_likelihood:.1f}."
