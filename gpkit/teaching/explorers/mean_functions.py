"""Lesson 3: what the curve returns to."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.means import ConstantMean, LinearMean, Trend, ZeroMean
from gpkit.plots import draw_fit, draw_readings
from gpkit.teaching.explorers.common.sketch import GRID
from gpkit.teaching.widgets.explorer import Explorer

X = np.linspace(1, 5, 9)
Y = 6 + 0.8 * X + 0.5 * np.sin(2 * X)
MEANS = {
    "ZeroMean()": ZeroMean(),
    "ConstantMean(8)": ConstantMean(8),
    "LinearMean(0.8, intercept=6)": LinearMean(0.8, intercept=6),
    "Trend(degree=0)": Trend(0),
    "Trend(degree=1)": Trend(1),
}


class MeanFunctions(Explorer):
    """Rising readings, and the forecast that each mean function makes of them."""

    def setup(self, figure: Figure) -> None:
        self.mean = self.choice("Mean", MEANS)
        self.length_scale = self.slider("Length scale", 0.1, 3, 0.8, log=True)
        self.axes = figure.subplots()
        self.axes.set(xlim=(0, 10), ylim=(-3, 20), xlabel="x", ylabel="y")

    def draw(self) -> str:
        posterior = GP(RBF(self.length_scale.value), 0.1, MEANS[self.mean.value]).condition(X, Y)
        draw_fit(self.axes, posterior, GRID, bands=("curve",))
        draw_readings(self.axes, X, Y, markersize=6, label="Readings (simulated)")
        end = posterior.curve(10)
        return f"At x = 10 the curve has mean {end.mean[0]:z.1f} and sd {end.sd[0]:.2f}. The amplitude is 1."
