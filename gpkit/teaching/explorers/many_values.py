"""Lesson 1: from two values to a function."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpkit.kernels import RBF
from gpkit.plots import GREEN, GREY, INK, VERMILION
from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.explorers.common.pairs import draw_ellipse
from gpkit.teaching.style import SIGNED
from gpkit.teaching.widgets.explorer import Explorer

GRID = np.linspace(0, 10, 129)
COUNTS = (2, 3, 5, 9, 17, 33, 65)  # each holds the points of the one before
LIMITS = (-3.4, 3.4)
STYLES = (
    {"color": VERMILION, "marker": "o"},
    {"color": GREEN, "marker": "s"},
    {"color": GREY, "marker": "^"},
)


class ManyValues(Explorer):
    """Three linked views of a few random curves: one pair of values, the covariance matrix, the curves."""

    size = (9.0, 3.5)
    pair = (2.5, 5.0)

    def setup(self, figure: Figure) -> None:
        self.count = self.steps("Values", COUNTS, 5)
        self.length_scale = self.slider("Length scale", 0.3, 10, 2, log=True)
        self.play_button()
        self.plane, self.matrix, self.curves = figure.subplots(1, 3, width_ratios=(1, 1, 1.55))
        self.plane.set(xlim=LIMITS, ylim=LIMITS, xlabel="f(a)", ylabel="f(b)", aspect=1, title="One pair")
        self.matrix.set(
            xlim=(0, 1), ylim=(1, 0), xlabel="a", ylabel="b", aspect=1, title="Covariance: click it"
        )
        self.matrix.set_xticks([0, 0.5, 1], ["0", "5", "10"])
        self.matrix.set_yticks([0, 0.5, 1], ["0", "5", "10"])
        self.curves.set(xlim=(-0.3, 10.3), ylim=LIMITS, xlabel="x", ylabel="f(x)", title="All the values")

    def click(self, axes: Axes, x: float, y: float) -> None:
        if axes is self.matrix:
            cells = np.minimum(np.floor(np.array([x, y]) * self.count.value), self.count.value - 1)
            self.pair = tuple(10 * cells / (self.count.value - 1))

    def draw(self) -> str:
        n = self.count.value
        every = (len(GRID) - 1) // (n - 1)
        fine = RBF(self.length_scale.value)(GRID)
        x, covariance = GRID[::every], fine[::every, ::every]
        curves = steady_draws(fine, len(STYLES), seed=2, time=self.time)[:, ::every]
        a, b = (int(place / 10 * (n - 1) + 0.5) for place in self.pair)

        draw_ellipse(self.plane, covariance[np.ix_([a, b], [a, b])])
        edges = np.linspace(0, 1, n + 1)
        self.matrix.pcolormesh(edges, edges, covariance, cmap=SIGNED, vmin=-1, vmax=1)
        self.matrix.plot((a + 0.5) / n, (b + 0.5) / n, "X", color=INK, markersize=11, markeredgecolor="white")
        self.curves.vlines(x[[a, b]], *LIMITS, INK, ":", linewidth=1, label="The pair's places, a and b")
        for curve, style in zip(curves, STYLES, strict=True):
            self.plane.plot(curve[a], curve[b], markersize=8, **style)
            self.curves.plot(x, curve, markersize=min(6, 100 / n), linewidth=1.2, **style)
            self.curves.plot(x[[a, b]], curve[[a, b]], markersize=8, linestyle="none", **style)
        return (
            f"a = {x[a]:.3g} and b = {x[b]:.3g} have covariance {covariance[a, b]:.2f}. "
            "In the matrix, full blue is 1 and blank is 0."
        )
