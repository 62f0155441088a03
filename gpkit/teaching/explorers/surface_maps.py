"""Lesson 7: where to put readings in two inputs, and what is then known where."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.means import ConstantMean
from gpkit.plots import VERMILION, draw_readings
from gpkit.teaching.explorers.common.maps import Map
from gpkit.teaching.paint_line import cure
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import MAX_POINTS, Points

NOISE_SD = 0.3
ERRORS = np.random.default_rng(0).normal(0, NOISE_SD, MAX_POINTS)
KERNELS = {
    "Product: inputs may interact": RBF((20, 10), 7),
    "Sum: they may not": RBF(20, 5).on(0) + RBF(10, 5).on(1),
}
_EVEN = np.linspace(0.03, 0.97, 16)
LAYOUTS = {  # 16 places each, as shares of the two ranges
    "Spread out": (_EVEN, _EVEN[(5 * np.arange(16) + 2) % 16]),
    "One input at a time": (np.r_[_EVEN[::2], np.full(8, 0.03)], np.r_[np.full(8, 0.03), _EVEN[1::2]]),
    "Both rise together": (_EVEN, _EVEN),
}


class SurfaceMaps(Explorer):
    """Maps of a fit's mean, its uncertainty and its actual error, from readings that you place."""

    size = (9.0, 4.3)
    points: Points

    def setup(self, figure: Figure) -> None:
        self.layout = self.choice("Readings", LAYOUTS, then=self.load)
        self.kernel = self.choice("Kernel", KERNELS)
        self.button("Clear", lambda: self.points.set([], []))
        panels = figure.subplots(1, 3, sharey=True)
        titles = ("Mean: add and drag here", "Sd of the surface", "Size of the actual error")
        for axes, title in zip(panels, titles, strict=True):
            axes.set(xlim=(140, 200), ylim=(10, 40), xlabel="Oven (°C)", title=title)
        panels[0].set_ylabel("Bake (min)")
        self.mean = Map(panels[0], 58, 74, bar="bottom")
        self.sd, self.error = (Map(axes, 0, 6, "Blues", "bottom") for axes in panels[1:])
        self.points = Points(panels[0])
        self.load()

    def load(self) -> None:
        across, up = LAYOUTS[self.layout.value]
        self.points.set(140 + 60 * across, 10 + 30 * up)

    def draw(self) -> str:
        x = np.column_stack([self.points.x, self.points.y])
        gp = GP(KERNELS[self.kernel.value], NOISE_SD, ConstantMean(64))
        surface = gp.condition(x, cure(*x.T) + ERRORS[: len(x)]).curve(self.mean.places)
        truth = cure(*self.mean.places.T)
        error: Array = np.abs(surface.mean - truth)
        missed = error > 1.96 * surface.sd
        for panel, values in ((self.mean, surface.mean), (self.sd, surface.sd), (self.error, error)):
            panel.fill(values)
            draw_readings(panel.axes, *x.T, markersize=7, markeredgecolor="white", markeredgewidth=1)
        label = "Truth outside the 95% band for the surface"
        self.error.axes.plot(*self.mean.places[missed].T, "x", color=VERMILION, markersize=3, label=label)
        typical_error, typical_sd = np.sqrt(np.mean([error**2, surface.sd**2], axis=1))
        return (
            f"{len(x)} simulated readings. Typical error {typical_error:.1f}, typical sd {typical_sd:.1f}. "
            f"The band holds the truth on {1 - missed.mean():.0%} of the map."
        )
