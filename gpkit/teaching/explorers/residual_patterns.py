"""Lesson 5: what is left over when the model misses a bend, or an input."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from gpkit import GP, Posterior, tune
from gpkit.diagnostics import standardised_residuals
from gpkit.kernels import RBF, Constant, Kernel, Linear
from gpkit.plots import draw_readings
from gpkit.teaching import wave
from gpkit.teaching.explorers.common.quiet import quietly
from gpkit.teaching.widgets.explorer import Explorer

COUNT = 50
X = np.random.default_rng(0).permutation(np.linspace(0, 1, COUNT))  # measured in a shuffled order
TIME = np.linspace(-1, 1, COUNT)
NOISE = np.random.default_rng(1).normal(0, wave.NOISE_SD, COUNT)
SIZES = (0, 0.1, 0.2, 0.3, 0.4)


@cache
def fitted(bend: float, drift: float, may_bend: bool, may_drift: bool) -> Posterior:
    y = 3 * X + bend * np.cos(2 * np.pi * X) + drift * TIME + NOISE
    kernel: Kernel = Constant() + Linear().on(0)
    if may_bend:
        kernel += RBF(0.3, 0.2).on(0)
    if may_drift:
        kernel += Linear(0.2).on(1)
    with quietly():
        return tune(GP(kernel, 0.1), np.column_stack([X, TIME]), y, restarts=0)


class ResidualPatterns(Explorer):
    """Simulated readings from a nearly straight sensor, and their residuals by x and by time."""

    size = (9.0, 3.3)

    def setup(self, figure: Figure) -> None:
        self.bend = self.steps("Bend", SIZES, 0.3)
        self.drift = self.steps("Drift", SIZES, 0.2)
        self.may_bend = self.switch("Cure: add an RBF")
        self.may_drift = self.switch("Cure: add time as an input")
        self.axes, self.by_x, self.by_time = figure.subplots(1, 3)
        self.axes.set(xlim=(-0.03, 1.03), ylim=(-0.7, 4), xlabel="x", ylabel="y")
        self.by_x.set_xlim(-0.03, 1.03)
        self.by_time.set_xlim(-1, COUNT + 2)
        wave.residual_panel(self.by_x, "x", 3.5)
        wave.residual_panel(self.by_time, "Order of measurement", 3.5)

    def draw(self) -> str:
        posterior = fitted(self.bend.value, self.drift.value, self.may_bend.value, self.may_drift.value)
        grid = np.linspace(0, 1, 60)
        curve = posterior.curve(np.column_stack([grid, 0 * grid]))
        self.axes.plot(grid, curve.mean, label="Fitted curve, at the middle time")
        z = standardised_residuals(posterior.y, posterior.leave_one_out())
        draw_readings(self.axes, X, posterior.y)
        draw_readings(self.by_x, X, z)
        draw_readings(self.by_time, np.arange(1, COUNT + 1), z)
        along_x, along_time = (np.corrcoef(run[1:], run[:-1])[0, 1] for run in (z[X.argsort()], z))
        return (
            f"Correlation of neighbouring z: {along_x:+.2f} along x, {along_time:+.2f} in time. "
            f"Learned noise sd {posterior.gp.noise_sd:.3f}; the true one is {wave.NOISE_SD}."
        )
