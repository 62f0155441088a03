"""Lesson 5: new inputs, standardised by their own mean and sd."""

import numpy as np
from matplotlib.figure import Figure

from gpkit import GP
from gpkit.diagnostics import rmse
from gpkit.kernels import RBF
from gpkit.plots import GREY, VERMILION, draw_band, draw_mean, draw_readings
from gpkit.teaching import wave
from gpkit.teaching.widgets.explorer import Explorer


class OwnScale(Explorer):
    """Predictions for a batch of new inputs, and where scaling sends those inputs."""

    size = (9.0, 3.5)

    def setup(self, figure: Figure) -> None:
        self.x, y, _, _ = wave.readings()
        scaled = (self.x - self.x.mean()) / self.x.std()
        self.posterior = GP(RBF(1.0), wave.NOISE_SD).condition(scaled, y)
        self.end = self.slider("Batch ends at", 0.15, 0.95, 0.45, step=0.02)
        self.cure = self.switch("Cure: scale by the training mean and sd")
        self.axes, self.mapping = figure.subplots(1, 2, width_ratios=(2, 1))
        self.axes.set(xlim=(0, 1), ylim=(-1.2, 1.3), xlabel="x", ylabel="y")
        self.mapping.set(xlim=(0, 1), ylim=(-2, 2), xlabel="x", ylabel="What the model is given")
        draw_readings(self.axes, self.x, y)
        self.mapping.plot(self.x, scaled, color=GREY, linewidth=5, alpha=0.5, label="Training x")

    def draw(self) -> str:
        x_new = np.linspace(self.x[0], self.end.value, 35)
        source = self.x if self.cure.value else x_new
        scaled = (x_new - source.mean()) / source.std()
        curve = self.posterior.curve(scaled)
        draw_mean(self.axes, x_new, curve, label="Prediction")
        draw_band(self.axes, x_new, curve, "curve")
        self.mapping.plot(x_new, scaled, color=VERMILION, label="New x")
        return f"Error against the true curve: {rmse(wave.truth(x_new), curve):.3f}."
