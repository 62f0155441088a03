"""Lesson 6: find the readings that the others contradict."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpkit import GP, datasets, tune
from gpkit.diagnostics import standardised_residuals
from gpkit.kernels import Matern52
from gpkit.means import Trend
from gpkit.plots import GREY, draw_excluded, draw_fit, draw_readings
from gpkit.teaching.explorers.common.quiet import quietly
from gpkit.teaching.explorers.common.warmup import warmup_fit
from gpkit.teaching.widgets.explorer import Explorer

START = GP(Matern52(50.0, 10.0), noise_sd=0.2, mean=Trend(0))
GRID = np.linspace(0, 120, 240)
MOST_ASIDE = 16
Z_LIMIT = 16
VIEWS: dict[str, dict[str, tuple[float, float]]] = {
    "Both hours": {"xlim": (-2, 122), "ylim": (21, 39.5)},
    "Around the jumps": {"xlim": (8, 45), "ylim": (29, 37.5)},
    "The second hour": {"xlim": (58, 122), "ylim": (35.3, 38.7)},
}


class Jumps(Explorer):
    """The warm-up readings and how surprising each is. Click one to set it aside or put it back."""

    size = (9.0, 5.2)

    def setup(self, figure: Figure) -> None:
        self.data = datasets.sensor_warmup()
        self.aside: set[int] = set()
        self.view = self.choice("Show", VIEWS)
        self.button("Let gpkit choose", self.choose)
        self.button("Put all back", lambda: self.aside.clear())
        self.top, self.bottom = figure.subplots(2, 1, sharex=True, height_ratios=(1.7, 1))
        self.top.set(ylabel="Temperature [°C]", title="Simulated warm-up")
        self.bottom.set(ylim=(-Z_LIMIT - 1, Z_LIMIT + 1), xlabel=self.data.x_label, ylabel="Surprise z")
        self.bottom.axhspan(-2, 2, color=GREY, alpha=0.2, linewidth=0, label="z within ±2")

    def choose(self) -> None:
        self.aside = set(warmup_fit().outliers)

    def click(self, axes: Axes, x: float, y: float) -> None:
        heights = self.data.y if axes is self.top else self.z
        pixels = axes.transData.transform(np.column_stack([self.data.x, heights]))
        nearest = int(np.hypot(*(pixels - axes.transData.transform((x, y))).T).argmin())
        if nearest in self.aside or len(self.aside) < MOST_ASIDE:
            self.aside ^= {nearest}

    def draw(self) -> str:
        x, y = self.data.x, self.data.y
        used = ~np.isin(np.arange(len(x)), list(self.aside))
        with quietly():
            model = tune(START, x[used], y[used], restarts=0)
        z = standardised_residuals(y, model.reading(x))  # right for those set aside
        z[used] = standardised_residuals(y[used], model.leave_one_out())
        self.z = np.clip(z, -Z_LIMIT, Z_LIMIT)
        self.top.set(**VIEWS[self.view.value])
        draw_fit(self.top, model, GRID)
        for axes, heights in ((self.top, y), (self.bottom, self.z)):
            draw_readings(axes, x[used], heights[used], markersize=5)
            draw_excluded(axes, x[~used], heights[~used], markersize=8)
        worst = np.abs(np.where(used, z, 0)).argmax()
        limit = " (the most that this figure allows)" * (len(self.aside) == MOST_ASIDE)
        return (
            f"{len(self.aside)} set aside{limit}. Noise sd {model.gp.noise_sd:.2f} °C. "
            f"The most surprising reading in use is at {x[worst]:g} min, with z = {z[worst]:+.1f}."
        )
