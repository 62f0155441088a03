"""Lesson 6: a polynomial, a spline and the GP on the same readings."""

import numpy as np
from matplotlib.figure import Figure

from gpkit import Model, datasets
from gpkit.diagnostics import rmse
from gpkit.plots import GREEN, GREY, draw_band, draw_mean, draw_readings
from gpkit.teaching.explorers.common.warmup import warmup_fit
from gpkit.teaching.rivals import DEGREES, KNOTS, LeastSquares, polynomial, spline
from gpkit.teaching.widgets.explorer import Explorer

GRID = np.linspace(30, 120, 120)
NAMES = ("Polynomial", "Spline", "GP")
MISS_LIMIT = 1.2


class Rivals(Explorer):
    """Three fits to the late readings, and below each, how it misses readings that are left out."""

    size = (9.0, 5.0)

    def setup(self, figure: Figure) -> None:
        data = datasets.sensor_warmup()
        model = warmup_fit()
        self.x, self.y = data.x[model.used], data.y[model.used]
        self.degree = self.slider("Polynomial degree", DEGREES[0], DEGREES[-1], 4, step=1)
        self.knots = self.slider("Spline knots", KNOTS[0], KNOTS[-1], 4, step=1)
        self.truth = self.switch("Show the true curve")
        self.fits, self.misses = figure.subplots(2, 3, sharey="row", height_ratios=(1.6, 1))
        for name, top, bottom in zip(NAMES, self.fits, self.misses, strict=True):
            top.set(xlim=(30, 123), ylim=(34.5, 38.7), title=name, xticks=(30, 60, 90, 120))
            bottom.set(xlim=(-3, 123), ylim=(-1.35, 1.35), xlabel=data.x_label, xticks=(0, 60, 120))
            bottom.axhline(0, color=GREY, linewidth=0.8)
            draw_readings(top, self.x, self.y)
        self.fits[0].set_ylabel("Temperature [°C]")
        self.misses[0].set_ylabel("Miss when\nleft out [°C]")
        self.gp_score = self.show(2, model)

    def show(self, column: int, model: LeastSquares | Model) -> str:
        curve, left_out = model.curve(GRID), model.leave_one_out()
        draw_mean(self.fits[column], GRID, curve)
        draw_band(self.fits[column], GRID, curve, "curve")
        miss = self.y - left_out.mean
        beyond = np.abs(miss) > MISS_LIMIT
        draw_readings(self.misses[column], self.x[~beyond], miss[~beyond])
        edge = MISS_LIMIT * np.sign(miss[beyond])
        draw_readings(self.misses[column], self.x[beyond], edge, marker="D", label="Off the scale")
        return f"{NAMES[column]} {rmse(self.y, left_out):.2f} °C"

    def draw(self) -> str:
        first = self.show(0, polynomial(self.x, self.y, self.degree.value))
        second = self.show(1, spline(self.x, self.y, self.knots.value))
        for axes in self.fits if self.truth.value else ():
            axes.plot(GRID, datasets.warmup_curve(GRID), "--", color=GREEN, label="True curve")
        return f"Root mean square miss. {first}, {second}, {self.gp_score}."
