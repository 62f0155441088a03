"""Lesson 9: the number of inducing points follows the curve's detail, not the number of readings."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.diagnostics import rmse
from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.plots import BLUE, GREY, ORANGE, PURPLE
from gpkit.sparse import approximate
from gpkit.subsets import subset
from gpkit.teaching.widgets.explorer import Explorer

SIZES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
GRID = np.linspace(0, 10, 400)
NOISE_SD = 0.4


def curve(x: Array, length_scale: float) -> Array:
    """Waves whose frequencies are normal add up to nearly a draw from an RBF prior."""
    rng = np.random.default_rng(2)
    waves = np.cos(np.outer(x, rng.standard_normal(100) / length_scale) + rng.uniform(0, 2 * np.pi, 100))
    return np.asarray(waves.sum(axis=1) / np.sqrt(50))


@cache
def errors(length_scale: float, count: int) -> tuple[list[float], list[float]]:
    """Against the true curve, for each of SIZES: of an even subset, and of even inducing points."""
    x, gp, truth = np.linspace(0, 10, count), GP(RBF(length_scale), NOISE_SD), curve(GRID, length_scale)
    y = curve(x, length_scale) + np.random.default_rng(1).normal(0, NOISE_SD, count)
    subsets = [subset(x, m) for m in SIZES]
    return (
        [rmse(truth, gp.condition(x[rows], y[rows]).curve(GRID)) for rows in subsets],
        [rmse(truth, approximate(gp, x, y, x[rows]).curve(GRID)) for rows in subsets],
    )


class HowMany(Explorer):
    """A true curve, and the error of subsets and of inducing points as their number grows."""

    def setup(self, figure: Figure) -> None:
        self.length_scale = self.steps("Length scale", (0.1, 0.25, 0.5, 1, 2), 1)
        self.count = self.steps("Readings", (300, 1000, 3000, 10_000), 1000)
        self.shape, self.axes = figure.subplots(1, 2, width_ratios=(1, 1.4))
        self.shape.set(xlim=(0, 10), ylim=(-3.5, 3.5), xlabel="x", title="The simulated true curve")
        self.axes.set(xscale="log", yscale="log", xlim=(3.5, 110), ylim=(0.005, 2))
        self.axes.set(xlabel="m: readings kept, or inducing points", title="Typical error of the mean")
        self.axes.set_xticks([5, 10, 20, 50, 100], ["5", "10", "20", "50", "100"])
        self.axes.set_yticks([0.01, 0.1, 1], ["0.01", "0.1", "1"])
        self.axes.minorticks_off()

    def draw(self) -> str:
        length_scale = self.length_scale.value
        by_subset, by_inducing = errors(length_scale, self.count.value)
        self.shape.plot(GRID, curve(GRID, length_scale), color=BLUE)
        self.axes.plot(SIZES, by_subset, "o:", color=PURPLE, label="Even subset")
        self.axes.plot(SIZES, by_inducing, "D-", color=ORANGE, label="Inducing points")
        self.axes.vlines(10 / length_scale, 0.005, 2, GREY, "--", label="One point per length scale")
        return (
            f"The range holds {10 / length_scale:g} length scales. At m = {SIZES[-1]} the error is "
            f"{by_subset[-1]:.3f} for the subset and {by_inducing[-1]:.3f} for inducing points."
        )
