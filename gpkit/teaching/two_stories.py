"""Lesson 4's readings, and the map of their likelihood."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from gpkit.arrays import Array
from gpkit.plots import BLUE
from gpkit.teaching.explorers.common.likelihood_grid import LikelihoodGrid

LENGTH_SCALES, NOISE_SDS = np.geomspace(0.1, 30, 60), np.geomspace(0.01, 2, 60)
NOISE_SD = 0.12


def true_curve(x: Array) -> Array:
    return np.asarray(np.sin(x / 2) + 0.45 * np.sin(2.6 * x))


def simulate(count: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 10, count))
    return x, true_curve(x) + rng.normal(0, NOISE_SD, count)


X, Y = simulate(14, seed=4)  # chosen because its two optima are almost equally high


def frame_settings(axes: Axes, title: str, scale: str = "log") -> None:
    axes.set(xscale=scale, yscale=scale, xlabel="Length scale", ylabel="Noise sd", title=title)
    axes.set(xlim=LENGTH_SCALES[[0, -1]], ylim=NOISE_SDS[[0, -1]])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_locator=NullLocator())


def draw_surface(axes: Axes) -> None:
    heights = LikelihoodGrid(X, Y, LENGTH_SCALES, NOISE_SDS).log_marginal_likelihood.T
    levels = heights.max() - np.array([64, 32, 16, 12, 8, 4, 2, 1, 0])
    colours = [(BLUE, alpha) for alpha in np.linspace(0.05, 0.9, len(levels) - 1)]
    axes.contourf(LENGTH_SCALES, NOISE_SDS, heights, levels, colors=colours)
    lines = axes.contour(LENGTH_SCALES, NOISE_SDS, heights, levels[:-1], colors=BLUE, linestyles="-")
    lines.set(linewidth=0.4)
    frame_settings(axes, "Log marginal likelihood: bluer is higher")
