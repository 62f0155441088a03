"""What the explorers of the first lessons share: x from 0 to 10, and how curves and readings look."""

import numpy as np
from matplotlib.axes import Axes

from gpkit.arrays import Array
from gpkit.gp import Posterior
from gpkit.plots import GREEN, INK, PURPLE, VERMILION, draw_readings
from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.widgets.points import Points

GRID = np.linspace(0, 10, 151)


def frame(axes: Axes, title: str = "", height: float = 3.0) -> Axes:
    axes.set(xlim=(0, 10), ylim=(-height, height), xlabel="x", ylabel="y", title=title)
    return axes


def draw_curves(axes: Axes, curves: Array, width: float = 1.6) -> None:
    for curve, colour in zip(curves, (VERMILION, GREEN, PURPLE), strict=True):
        axes.plot(
            GRID, curve, color=colour, linewidth=width, label="Random curves" if colour == GREEN else None
        )


def posterior_curves(posterior: Posterior, count: int, time: float = 0.0) -> Array:
    return posterior.curve(GRID).mean + steady_draws(posterior.covariance(GRID), count, time=time)


def draw_points(points: Points) -> None:
    """Large enough to grab."""
    draw_readings(points.axes, points.x, points.y, markersize=10, markeredgewidth=1, markeredgecolor="white")


def draw_truth(axes: Axes, curve: Array) -> None:
    axes.plot(GRID, curve, "--", color=INK, linewidth=1.3, label="True curve (simulated)")
