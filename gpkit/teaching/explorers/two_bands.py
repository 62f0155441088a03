"""Lesson 2: the band for the curve against the band for a new reading."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.diagnostics import coverage
from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.plots import VERMILION, draw_fit, draw_readings
from gpkit.teaching.explorers.common.sketch import GRID, draw_truth, frame
from gpkit.teaching.widgets.explorer import Explorer

KERNEL = RBF(1.5)
COUNTS = (3, 5, 10, 20, 50, 100, 200)


class TwoBands(Explorer):
    """Both 95% bands around simulated readings, and how many new readings each one holds."""

    size = (9.0, 4.2)
    seed = 0

    def setup(self, figure: Figure) -> None:
        self.count = self.steps("Readings", COUNTS, 20)
        self.noise_sd = self.slider("Noise sd", 0.02, 0.8, 0.4, step=0.02)
        self.show_new = self.switch("Show new readings")
        self.button("Another curve", self.reseed)
        self.axes = frame(figure.subplots(), height=3.2)

    def reseed(self) -> None:
        self.seed += 1

    def draw(self) -> str:
        gp, rng = GP(KERNEL, self.noise_sd.value), np.random.default_rng([self.seed, 1])
        truth = gp.sample(GRID, seed=self.seed)[0]
        at = rng.integers(len(GRID), size=max(COUNTS))
        x, y = GRID[at], truth[at] + gp.noise_sd * rng.standard_normal(len(at))
        new = truth + gp.noise_sd * rng.standard_normal(len(GRID))
        posterior = gp.condition(x[: self.count.value], y[: self.count.value])

        draw_fit(self.axes, posterior, GRID)
        draw_truth(self.axes, truth)
        draw_readings(self.axes, posterior.x, posterior.y)
        if self.show_new.value:
            self.axes.plot(GRID, new, "+", color=VERMILION, markersize=6, label="New readings")
        curve, reading = coverage(new, posterior.curve(GRID)), coverage(new, posterior.reading(GRID))
        return (
            f"Of {len(new)} new readings, the curve's band holds {curve.hits} ({curve.rate:.0%}) "
            f"and the reading band {reading.hits} ({reading.rate:.0%})."
        )
