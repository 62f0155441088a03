"""Lesson 4: the best setting alone, against all settings in proportion to their likelihood."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.diagnostics import coverage
from gpkit.plots import VERMILION, draw_band, draw_mean, draw_readings
from gpkit.prediction import Prediction
from gpkit.teaching.explorers.common.likelihood_grid import LikelihoodGrid
from gpkit.teaching.explorers.common.sketch import GRID, draw_truth, frame
from gpkit.teaching.style import SIGNED
from gpkit.teaching.two_stories import LENGTH_SCALES, NOISE_SDS, frame_settings, simulate, true_curve
from gpkit.teaching.widgets.explorer import Explorer

LENGTHS, NOISES = LENGTH_SCALES[::2], NOISE_SDS[::2]


class Averaging(Explorer):
    """The weight of every setting, the band from the best one, and the band from their weighted average."""

    size = (9.0, 3.7)
    seed = 0

    def setup(self, figure: Figure) -> None:
        self.count = self.steps("Readings", (4, 6, 8, 10, 14, 20, 30, 50), 8)
        self.button("New readings", self.reseed)
        self.weights, self.picked, self.averaged = figure.subplots(1, 3, width_ratios=(1, 1.3, 1.3))
        frame_settings(self.weights, "Weights")
        frame(self.picked, "Best setting (star)")
        frame(self.averaged, "Averaged").set_ylabel("")

    def reseed(self) -> None:
        self.seed += 1

    def draw(self) -> str:
        x, y = simulate(self.count.value, self.seed)
        grid = LikelihoodGrid(x, y, LENGTHS, NOISES)
        weights = np.exp(grid.log_marginal_likelihood - grid.log_marginal_likelihood.max())
        row, column = np.unravel_index(weights.argmax(), weights.shape)
        self.weights.pcolormesh(LENGTHS, NOISES, weights.T, cmap=SIGNED, vmin=-1, vmax=1)
        self.weights.plot(LENGTHS[row], NOISES[column], "*", color=VERMILION, markersize=14, clip_on=False)

        weights /= weights.sum()
        means, variances = grid.curves(GRID)
        mean = np.tensordot(weights, means)
        picked = Prediction(means[row, column], np.sqrt(variances[row, column]))
        averaged = Prediction(mean, np.sqrt(np.tensordot(weights, variances + (means - mean) ** 2)))
        truth = true_curve(GRID)
        for axes, curve in ((self.picked, picked), (self.averaged, averaged)):
            draw_band(axes, GRID, curve, "curve")
            draw_mean(axes, GRID, curve)
            draw_truth(axes, truth)
            draw_readings(axes, x, y)
        return (
            f"The best setting's band holds the truth at {coverage(truth, picked).rate:.0%} of places, "
            f"and the averaged band at {coverage(truth, averaged).rate:.0%}."
        )
