"""Lesson 7: with many inputs, no point has a near neighbour."""

from functools import cache

import numpy as np
import scipy
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.diagnostics import coverage, rmse
from gpkit.plots import BLUE, GREY, draw_readings
from gpkit.prediction import Prediction
from gpkit.teaching.paint_line import tuned
from gpkit.teaching.widgets.explorer import Explorer

COUNTS = (1, 2, 3, 5, 10, 20, 40)
SEEN = 80  # rows; the rest are the new points
_rng = np.random.default_rng(0)
X, ERRORS = _rng.random((SEEN + 300, max(COUNTS))), _rng.normal(0, 0.1, SEEN + 300)
LIMITS = (-3.2, 3.2)


@cache
def outcome(inputs: int, matter: int, per_input: bool) -> tuple[Array, Prediction]:
    """New readings and their prediction. Each input that matters adds one wave, and y has an sd near 1."""
    x = X[:, :inputs]
    y = np.sqrt(2 / matter) * np.cos(2 * np.pi * x[:, :matter]).sum(axis=1) + ERRORS
    gp = tuned(x[:SEEN], y[:SEEN], per_input=per_input).gp
    return y[SEEN:], gp.condition(x[:SEEN], y[:SEEN]).reading(x[SEEN:])


class HighDimensions(Explorer):
    """The distances between 80 random points as inputs are added, and how well a GP then predicts."""

    def setup(self, figure: Figure) -> None:
        self.inputs = self.steps("Inputs", COUNTS, 2)
        self.which = self.choice("Inputs that matter", ["All", "Only the first two"])
        self.per_input = self.switch("A length scale for each (ARD)")
        self.distances, self.check = figure.subplots(1, 2, width_ratios=(1.3, 1))
        self.distances.set(xlim=(0, 2.5), ylim=(0, 1.05), yticks=[], ylabel="Pairs")
        self.distances.set(xlabel="Distance / the mean distance", title=f"All pairs of {SEEN} random points")
        self.check.set(xlim=LIMITS, ylim=LIMITS, xlabel="Predicted", ylabel="Measured")
        self.check.set_title("New simulated readings")
        self.check.plot(LIMITS, LIMITS, color=GREY, linewidth=1)

    def draw(self) -> str:
        inputs = self.inputs.value
        distances = scipy.spatial.distance.pdist(X[:SEEN, :inputs])
        counts, edges = np.histogram(distances / distances.mean(), np.linspace(0, 2.5, 51))
        self.distances.stairs(counts / counts.max(), edges, fill=True, color=BLUE)
        y, new = outcome(inputs, min(inputs, 2) if self.which.index else inputs, self.per_input.value)
        draw_readings(self.check, new.mean, y, markersize=3, label=None)
        return (
            f"Typical error {rmse(y, new):.2f}: noise alone gives 0.1, "
            f"and guessing the mean gives {y.std():.2f}.\n"
            f"The 95% band for a new reading holds {coverage(y, new).rate:.0%} of them."
        )
