"""Lesson 7: tuning switches irrelevant inputs off, and pruning removes them."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.diagnostics import coverage, rmse
from gpkit.gp import GP
from gpkit.plots import BLUE, GREY, ORANGE, draw_readings
from gpkit.teaching.paint_line import NAMES, RELEVANT, batches, tuned
from gpkit.teaching.widgets.explorer import Explorer

X, Y = batches(100, seed=0)
X_NEW, Y_NEW = batches(500, seed=1)
LIMITS = (42, 86)


@cache
def path(inputs: tuple[int, ...]) -> list[GP]:
    return tuned(X[:, inputs], Y).path


def bending(gp: GP, inputs: tuple[int, ...]) -> Array:
    """Each input's sd, in its own length scales."""
    return np.asarray(X[:, inputs].std(axis=0) / gp.kernel.parameters()["length_scale"])


def strongest(count: int) -> tuple[int, ...]:
    everything = tuple(range(len(NAMES)))
    return tuple(sorted(np.argsort(-bending(path(everything)[-1], everything))[:count].tolist()))


class Screening(Explorer):
    """A bar for each of 18 inputs as tuning proceeds, beside predictions for new batches."""

    size = (9.0, 4.9)

    def setup(self, figure: Figure) -> None:
        self.progress = self.slider("Tuning done (%)", 0, 100, 100, step=2)
        self.kept = self.slider("Inputs kept", 1, len(NAMES), len(NAMES), step=1)
        self.reveal = self.switch("Mark the inputs that really matter")
        self.bars, self.check = figure.subplots(1, 2)
        self.bars.set(
            xlim=(-0.025, 0.5), ylim=(len(NAMES) - 0.4, -0.6), xlabel="Input's sd / its length scale"
        )
        self.bars.set_yticks(range(len(NAMES)), NAMES)
        self.check.set(xlim=LIMITS, ylim=LIMITS, xlabel="Predicted hardness", ylabel="Measured hardness")
        self.check.set_title(f"{len(Y_NEW)} new simulated batches")
        self.check.plot(LIMITS, LIMITS, color=GREY, linewidth=1)

    def draw(self) -> str:
        inputs = strongest(self.kept.value)
        steps = path(inputs)
        gp = steps[round((self.progress.value / 100) ** 2 * (len(steps) - 1))]  # the first steps do the most
        new = gp.condition(X[:, inputs], Y).reading(X_NEW[:, inputs])
        self.bars.hlines(inputs, 0, bending(gp, inputs), BLUE, linewidth=10)
        dropped = np.setdiff1d(range(len(NAMES)), inputs)
        self.bars.plot(np.full(len(dropped), 0.012), dropped, "x", color=GREY, label="Dropped")
        marked = RELEVANT if self.reveal.value else []
        self.bars.plot([-0.012] * len(marked), marked, ">", color=ORANGE, label="Really matters")
        draw_readings(self.check, new.mean, Y_NEW, markersize=3, label=None)
        return (
            f"Typical error {rmse(Y_NEW, new):.2f}, of which noise alone gives 1. "
            f"The 95% band for a new reading holds {coverage(Y_NEW, new).rate:.0%} of the new batches."
        )
