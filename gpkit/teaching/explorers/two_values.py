"""Lesson 1: a point in the plane is also a very short curve."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from gpkit.plots import GREY, VERMILION
from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.explorers.common.pairs import draw_ellipse
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import Points

LIMITS = (-3.4, 3.4)


class TwoValues(Explorer):
    """Forty pairs of correlated values, as dots in a plane and as lines between two moments."""

    points: Points

    def setup(self, figure: Figure) -> None:
        self.correlation = self.slider("Correlation", -1, 1, 0.8, step=0.01)
        self.play_button()
        self.plane, self.lines = figure.subplots(1, 2, width_ratios=(1, 1.3))
        self.plane.set(xlim=LIMITS, ylim=LIMITS, xlabel="First value", ylabel="Second value", aspect=1)
        self.plane.set_title("Each pair as a dot")
        self.lines.set(xlim=(-0.25, 1.25), ylim=LIMITS, ylabel="Value", title="The same pairs as lines")
        self.lines.set_xticks([0, 1], ["First", "Second"])
        self.points = Points(self.plane, 1.8, 1.0, fixed_count=True)

    def draw(self) -> str:
        covariance = np.array([[1, self.correlation.value], [self.correlation.value, 1]])
        pairs = steady_draws(covariance, 40, time=self.time)
        yours = np.array([self.points.x[0], self.points.y[0]])
        draw_ellipse(self.plane, covariance)
        self.plane.plot(*pairs.T, "o", color=GREY, markersize=4, label="Random pairs")
        self.plane.plot(*yours, "D", color=VERMILION, markersize=9, label="Your pair: drag it")
        segments = [[(0, first), (1, second)] for first, second in pairs]
        self.lines.add_collection(LineCollection(segments, color=GREY, linewidth=0.8, alpha=0.7))
        self.lines.plot([0, 1], yours, "D-", color=VERMILION, markersize=9, linewidth=2.5)
        step_sd = np.sqrt(2 - 2 * self.correlation.value)
        return f"The step from first to second has sd {step_sd:.2f}. Yours is {yours[1] - yours[0]:.2f}."
