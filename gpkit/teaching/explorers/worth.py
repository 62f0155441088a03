"""Lesson 11: what a reading is worth, before it is taken."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpkit.design import sd_after
from gpkit.gp import GP
from gpkit.kernels import Matern52
from gpkit.plots import BLUE, GREEN, GREY, VERMILION, draw_band, draw_readings
from gpkit.prediction import Prediction
from gpkit.teaching.widgets.explorer import Explorer

GRID = np.linspace(0, 10, 101)
REGIONS = {"Everywhere": GRID, "From 2 to 5": GRID[20:51], "From 7 to 10": GRID[70:]}
FIRST_READINGS = (0.4, 1.0, 1.6, 5.6)


class Worth(Explorer):
    """The band before and after a reading where you click, and what each place would be worth."""

    size = (9.0, 4.8)
    candidate = 3.0

    def setup(self, figure: Figure) -> None:
        self.region = self.choice("What matters", REGIONS)
        self.noise_sd = self.slider("Noise sd", 0.05, 1.5, 0.2, step=0.05)
        self.button("Take this reading", lambda: self.x.append(self.candidate))
        self.button("Start again", self.restart)
        self.band, self.worth = figure.subplots(2, 1, sharex=True, height_ratios=(1.5, 1))
        self.band.set(xlim=(-0.1, 10.1), ylim=(-2.2, 2.2), ylabel="f(x) − fitted curve")
        self.worth.set(ylim=(0, 1.15), yticks=[0], xlabel="x (click to choose a place)", ylabel="Worth")
        self.restart()

    def restart(self) -> None:
        self.x = list(FIRST_READINGS)

    def click(self, axes: Axes, x: float, y: float) -> None:
        self.candidate = float(np.clip(round(x, 1), 0, 10))

    def draw(self) -> str:
        flat, region = np.zeros(len(GRID)), REGIONS[self.region.value]
        model = GP(Matern52(2.0), self.noise_sd.value).condition(self.x, np.zeros(len(self.x)))
        before, after = model.curve(GRID), Prediction(flat, sd_after(model, [self.candidate], GRID))
        total = np.sum(model.curve(region).sd ** 2)
        removed = np.sum(model.covariance(GRID, region) ** 2, axis=1) / model.reading(GRID).sd ** 2 / total
        draw_band(
            self.band, GRID, before, "curve", color=GREY, alpha=0.25, label="95% band for the curve, now"
        )
        draw_band(self.band, GRID, after, "curve", label="The same, after this reading")
        draw_readings(self.band, self.x, np.zeros(len(self.x)), markersize=7)
        self.worth.axvspan(region[0], region[-1], color=GREEN, alpha=0.1, linewidth=0, label="What matters")
        for worth, style, colour, name in [
            (before.sd**2, "--", BLUE, "Variance"),
            (removed, "-", GREEN, "Reduction"),
        ]:
            self.worth.plot(GRID, worth / worth.max(), style, color=colour, label=f"{name}, scaled")
            self.worth.plot(GRID[worth.argmax()], 1, "v", color=colour, markersize=9)
        for axes in (self.band, self.worth):
            axes.axvline(self.candidate, color=VERMILION)
        return (
            f"A reading at {self.candidate:.1f} removes {np.interp(self.candidate, GRID, removed):.0%} "
            "of the variance that matters. "
            f"The reduction peaks at {GRID[removed.argmax()]:.1f}, with {removed.max():.0%}; "
            f"the variance peaks at {GRID[before.sd.argmax()]:.1f}."
        )
