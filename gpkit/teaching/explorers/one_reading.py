"""Lesson 2: conditioning is taking a slice."""

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.plots import BLUE, GREY, VERMILION
from gpkit.teaching.explorers.common.pairs import draw_ellipse
from gpkit.teaching.widgets.explorer import Explorer

VALUES = np.linspace(-3.4, 3.4, 301)


def bell(mean: float, sd: float) -> Array:
    return np.asarray(np.exp(-0.5 * ((VALUES - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi)))


class OneReading(Explorer):
    """A slice through the ellipse of two values, and the distribution that it leaves for the second."""

    def setup(self, figure: Figure) -> None:
        self.first = self.slider("First value", -3, 3, 1.5, step=0.05)
        self.correlation = self.slider("Correlation", -0.98, 0.98, 0.8, step=0.02)
        self.plane, self.density = figure.subplots(1, 2, sharey=True)
        limits = (VALUES[0], VALUES[-1])
        self.plane.set(
            xlim=limits, ylim=limits, xlabel="First value", ylabel="Second value", title="Both values"
        )
        self.density.set(xlim=(0, 2.1), xlabel="Probability density", title="The second value")
        self.density.plot(bell(0, 1), VALUES, "--", color=GREY, label="Before the reading")

    def draw(self) -> str:
        first, correlation = self.first.value, self.correlation.value
        mean, sd = correlation * first, np.sqrt(1 - correlation**2)
        draw_ellipse(self.plane, np.array([[1, correlation], [correlation, 1]]))
        self.plane.axvline(first, color=VERMILION, label="The reading")
        self.plane.plot(first, mean, "o", color=BLUE, markersize=9)
        self.density.plot(bell(mean, sd), VALUES, color=BLUE, linewidth=2.5, label="After")
        return f"The second value had mean 0 and sd 1. Now it has mean {mean:.2f} and sd {sd:.2f}."
