"""Lesson 2: how wide a band must be to hold a whole curve."""

from functools import lru_cache

import numpy as np
import scipy
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.gp import GP, Posterior
from gpkit.kernels import RBF
from gpkit.plots import BLUE, GREY, VERMILION, draw_readings
from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.explorers.common.sketch import GRID, frame
from gpkit.teaching.widgets.explorer import Explorer

X, Y = [1.0, 2.5, 4.0, 6.5, 9.0], [0.3, 1.0, 0.2, -0.8, 0.4]
SHOWN, COUNTED = 20, 2000


@lru_cache(maxsize=1)
def wanderings(length_scale: float) -> tuple[Posterior, Array, Array]:
    """The posterior, curves drawn from it, and the most sds by which each leaves the mean."""
    posterior = GP(RBF(length_scale), 0.2).condition(X, Y)
    curve, errors = posterior.curve(GRID), steady_draws(posterior.covariance(GRID), COUNTED)
    return posterior, curve.mean + errors, np.abs(errors / curve.sd).max(axis=1)


class WholeCurve(Explorer):
    """Twenty posterior curves and a band whose width you set. Curves that leave it are marked."""

    def setup(self, figure: Figure) -> None:
        self.width = self.slider("Half-width in sds", 1, 4, 1.96, step=0.02)
        self.length_scale = self.slider("Length scale", 0.3, 10, 1.5, log=True)
        self.axes = frame(figure.subplots(), height=3.3)
        self.axes.plot([], [], color=GREY, linewidth=1, label="Always inside")
        self.axes.plot([], [], color=VERMILION, linewidth=1.4, label="Leaves somewhere (dots)")

    def draw(self) -> str:
        posterior, curves, furthest = wanderings(self.length_scale.value)
        curve, k = posterior.curve(GRID), self.width.value
        band = curve.mean - k * curve.sd, curve.mean + k * curve.sd
        self.axes.fill_between(
            GRID, *band, color=BLUE, alpha=0.2, label="Curve's band, level as stated below"
        )
        lines, leaves = np.stack(np.broadcast_arrays(GRID, curves[:SHOWN]), axis=-1), furthest[:SHOWN] > k
        self.axes.add_collection(LineCollection(list(lines[~leaves]), color=GREY, linewidth=0.6))
        self.axes.add_collection(LineCollection(list(lines[leaves]), color=VERMILION, linewidth=1.1))
        outside = np.abs(curves[:SHOWN] - curve.mean) > k * curve.sd
        self.axes.plot(*lines[outside].T, ".", color=VERMILION, markersize=6)
        draw_readings(self.axes, X, Y, markersize=7, label=None)
        return (
            f"At each x, this band's level is {scipy.special.erf(k / np.sqrt(2)):.1%}. "
            f"Of {COUNTED:,} curves, {np.mean(furthest <= k):.0%} stay inside it all the way."
        )
