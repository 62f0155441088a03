"""Lesson 4: the tug of war inside the marginal likelihood."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.plots import BLUE, GREEN, GREY, VERMILION, draw_band, draw_mean, draw_readings
from gpkit.teaching.explorers.common.likelihood_grid import LikelihoodGrid
from gpkit.teaching.explorers.common.sketch import GRID, frame
from gpkit.teaching.two_stories import X, Y
from gpkit.teaching.widgets.explorer import Explorer

LENGTH_SCALES = np.geomspace(0.1, 10, 50)


class LikelihoodTerms(Explorer):
    """A fit, beside the three terms of its log marginal likelihood at every length scale."""

    size = (9.0, 4.2)

    def setup(self, figure: Figure) -> None:
        self.length_scale = self.slider("Length scale", 0.1, 10, 0.3, log=True)
        self.noise_sd = self.slider("Noise sd", 0.02, 1, 0.12, log=True)
        self.amplitude = self.slider("Amplitude", 0.1, 10, 1, log=True)
        self.fit, self.terms = figure.subplots(1, 2)
        frame(self.fit, "Simulated readings")
        self.terms.set(xscale="log", xlim=(0.1, 10), ylim=(-45, 35), xlabel="Length scale", title="The score")
        self.terms.set_xticks([0.1, 1, 10], ["0.1", "1", "10"])
        self.terms.minorticks_off()

    def draw(self) -> str:
        length_scale, amplitude = self.length_scale.value, self.amplitude.value
        posterior = GP(RBF(length_scale, amplitude), self.noise_sd.value).condition(X, Y)
        draw_mean(self.fit, GRID, posterior.curve(GRID), label=None)
        draw_band(self.fit, GRID, posterior.reading(GRID), "reading")
        draw_readings(self.fit, X, Y, label=None)

        grid = LikelihoodGrid(X, Y, LENGTH_SCALES, np.array([self.noise_sd.value]), amplitude)
        terms, total = posterior.likelihood_terms, posterior.log_marginal_likelihood
        self.terms.plot(LENGTH_SCALES, grid.data_fit, "--", color=VERMILION, label="Data fit")
        self.terms.plot(LENGTH_SCALES, grid.complexity, "-.", color=GREEN, label="Complexity")
        self.terms.axhline(terms.constant, linestyle=":", color=GREY, label="Constant")
        self.terms.plot(LENGTH_SCALES, grid.log_marginal_likelihood, color=BLUE, linewidth=3, label="Total")
        self.terms.axvline(length_scale, color=GREY, linewidth=1)
        self.terms.plot(length_scale, total, "o", color=BLUE, markersize=10)
        return "Data fit {:.1f}, complexity {:+.1f}, constant {:.1f}. Total: {:.1f}".format(*terms, total)
