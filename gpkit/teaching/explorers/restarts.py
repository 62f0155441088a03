"""Lesson 4: where an optimiser ends depends on where it starts."""

from collections import Counter
from functools import lru_cache

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.plots import GREY, INK, VERMILION
from gpkit.teaching.two_stories import LENGTH_SCALES, NOISE_SDS, X, Y, draw_surface, frame_settings
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import Points
from gpkit.tuning.tune import local_optima

MOST_RESTARTS = 12
LOW, HIGH = np.log([[LENGTH_SCALES[0], NOISE_SDS[0]], [LENGTH_SCALES[-1], NOISE_SDS[-1]]])
STARTS = np.exp(np.random.default_rng(0).uniform(LOW, HIGH, (MOST_RESTARTS, 2)))


@lru_cache(maxsize=4 * MOST_RESTARTS)
def climb_from(length_scale: float, noise_sd: float) -> tuple[Array, float]:
    """The length scales and noise sds visited, as two rows, and the height reached."""
    (climb,) = local_optima(GP(RBF(length_scale), noise_sd), X, Y, fixed=["amplitude"], restarts=0)
    path = np.array([(gp.kernel.parameters()["length_scale"], gp.noise_sd) for gp in climb.path])
    return path.T, climb.log_marginal_likelihood


class Restarts(Explorer):
    """The optimiser's path up the likelihood surface, from a start that you drag and from random ones."""

    size = (9.0, 4.3)
    points: Points

    def setup(self, figure: Figure) -> None:
        self.count = self.slider("Random restarts", 0, MOST_RESTARTS, 3, step=1)
        self.log_axes = self.switch("Logarithmic axes", True, then=self.rescale)
        self.surface = figure.subplots()
        draw_surface(self.surface)
        self.surface.plot([], [], "o-", color=GREY, markersize=5, linewidth=1.2, label="A random start")
        self.points = Points(self.surface, 12, 1.2, fixed_count=True)

    def rescale(self) -> None:
        frame_settings(self.surface, self.surface.get_title(), "log" if self.log_axes.value else "linear")

    def draw(self) -> str:
        yours, height = climb_from(self.points.x[0], self.points.y[0])
        others = [climb_from(*start) for start in STARTS[: self.count.value]]
        for path, _ in others:
            self.surface.plot(*path, "o-", color=GREY, markersize=5, linewidth=1.2, markevery=[0])
        self.surface.plot(*yours, ".-", color=VERMILION, linewidth=2)
        self.surface.plot(*yours[:, 0], "D", color=VERMILION, markersize=10, label="Your start: drag it")
        ends = np.array([path[:, -1] for path, _ in [(yours, height), *others]])
        self.surface.plot(
            *ends.T, "*", color=INK, markersize=15, markeredgecolor="white", label="Where a climb ends"
        )
        tally = sorted(Counter(round(top, 1) for _, top in others).items(), reverse=True)
        random = ", ".join(f"{count} at {top}" for top, count in tally)
        return f"Your climb ends at {height:.1f}." + (f" Random starts: {random}." if others else "")
