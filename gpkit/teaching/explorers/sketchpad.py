"""Lesson 2: a posterior through readings that the learner places."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.plots import draw_fit
from gpkit.teaching.explorers.common.sketch import GRID, draw_curves, draw_points, frame, posterior_curves
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import Points

SIDES = np.array([0.5, 1.2, 1.9, 2.6, 7.4, 8.1, 8.8, 9.5])
PRESETS: dict[str, tuple[ArrayLike, ArrayLike]] = {
    "Three readings": ([2, 3.2, 6], [1, 1.5, -1]),
    "No readings": ([], []),
    "A gap": (SIDES, 1.3 * np.sin(SIDES)),
    "A steep pair": ([4.8, 5.2], [-0.5, 0.5]),
    "Repeats that disagree": ([5, 5, 5, 5], [0.4, 0.8, 1.2, 1.6]),
}


class Sketchpad(Explorer):
    """The posterior's mean, 95% band and random curves, for readings that you add, drag and remove."""

    points: Points

    def setup(self, figure: Figure) -> None:
        self.length_scale = self.slider("Length scale", 0.2, 10, 1, log=True)
        self.amplitude = self.slider("Amplitude", 0.1, 2, 1, step=0.05)
        self.noise_sd = self.slider("Noise sd", 0, 1, 0, step=0.02)
        self.preset = self.choice("Preset", PRESETS, then=self.load)
        self.button("Reset points", self.load)
        self.play_button()
        self.axes = frame(
            figure.subplots(), "Click to add a reading, drag to move it, Shift-click to remove it"
        )
        self.points = Points(self.axes)
        self.load()

    def load(self) -> None:
        self.points.set(*PRESETS[self.preset.value])

    def draw(self) -> str:
        gp = GP(RBF(self.length_scale.value, self.amplitude.value), self.noise_sd.value)
        posterior = gp.condition(self.points.x, self.points.y)
        draw_fit(self.axes, posterior, GRID, bands=("curve",))
        draw_curves(self.axes, posterior_curves(posterior, 3, self.time), width=1)
        draw_points(self.points)
        sd = posterior.curve(GRID).sd
        line = f"Readings: {len(posterior.x)}. The curve's sd runs from {sd.min():.2f} to {sd.max():.2f}."
        if np.sum(posterior.whitened**2) > 25 * len(posterior.x):
            return f"{line} This prior can hardly explain these readings: try more noise."
        return line
