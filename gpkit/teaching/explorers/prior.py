"""Lesson 1: what the length scale and the amplitude do."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.kernels import RBF
from gpkit.plots import BLUE, GREY, draw_band
from gpkit.prediction import Prediction
from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.explorers.common.sketch import GRID, draw_curves
from gpkit.teaching.widgets.explorer import Explorer


class Prior(Explorer):
    """The RBF kernel, and curves drawn from its prior with the 95% band."""

    seed = 0

    def setup(self, figure: Figure) -> None:
        self.length_scale = self.slider("Length scale", 0.2, 20, 1, log=True)
        self.amplitude = self.slider("Amplitude", 0.1, 2, 1, step=0.05)
        self.play_button()
        self.button("New draws", self.reseed)
        self.kernel, self.curves = figure.subplots(1, 2, width_ratios=(1, 2.4))
        self.kernel.set(
            xlim=(0, 10), ylim=(-0.1, 4.1), xlabel="Distance", ylabel="Covariance", title="Kernel"
        )
        self.kernel.set_xticks([0, 5, 10])
        self.curves.set(xlim=(0, 10), ylim=(-5, 5), xlabel="x", ylabel="f(x)", title="Prior")

    def reseed(self) -> None:
        self.seed += 1

    def draw(self) -> str:
        kernel = RBF(self.length_scale.value, self.amplitude.value)
        covariance = kernel(GRID)
        prior = Prediction(np.zeros(len(GRID)), np.sqrt(covariance.diagonal()))
        self.kernel.plot(GRID, covariance[0], color=BLUE)
        self.kernel.axvline(self.length_scale.value, color=GREY, linestyle=":", label="One length scale")
        draw_band(self.curves, GRID, prior, "curve", alpha=0.2)
        draw_curves(self.curves, steady_draws(covariance, 3, self.seed, self.time))
        return (
            f"At any one x, 95% of curves lie within ±{prior.interval()[1][0]:.2f}. "
            f"Values 1 apart have correlation {kernel(0, 1).item() / covariance[0, 0]:.2f}."
        )
