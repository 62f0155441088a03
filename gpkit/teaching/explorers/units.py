"""Lesson 5: a default length scale meets inputs in other units."""

import numpy as np
from matplotlib.figure import Figure

from gpkit import GP
from gpkit.diagnostics import rmse
from gpkit.kernels import RBF
from gpkit.plots import draw_fit, draw_readings
from gpkit.teaching import wave
from gpkit.teaching.style import SIGNED
from gpkit.teaching.widgets.explorer import Explorer

SPANS = (0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3600)


class Units(Explorer):
    """A GP with length scale 1, and its kernel matrix, as the unit of x changes."""

    size = (9.0, 3.5)

    def setup(self, figure: Figure) -> None:
        self.x, self.y, self.x_test, self.y_test = wave.readings()
        self.span = self.steps("Multiply x by", SPANS, 3600)
        self.cure = self.switch("Cure: standardise x")
        self.axes, self.matrix = figure.subplots(1, 2, width_ratios=(2, 1))
        self.axes.set(xlim=(0, 1), ylim=(-2.3, 2.3), xlabel="x, before multiplying", ylabel="y")
        self.matrix.set(xlim=(0, 35), ylim=(35, 0), xticks=[], yticks=[], aspect=1, title="Kernel matrix")
        shades = self.matrix.imshow([[0]], cmap=SIGNED, vmin=-1, vmax=1, extent=(0, 35, 35, 0))
        figure.colorbar(shades, boundaries=np.linspace(0, 1, 41), ticks=(0, 1), shrink=0.7)
        draw_readings(self.axes, self.x, self.y)

    def draw(self) -> str:
        # Dividing x by a number is the same as multiplying the length scale by it.
        unit = float(np.std(self.x * self.span.value)) if self.cure.value else 1.0
        kernel = RBF(unit / self.span.value)
        posterior = GP(kernel, wave.NOISE_SD).condition(self.x, self.y)
        draw_fit(self.axes, posterior, np.linspace(self.x[0], self.x[-1], 34 * 8 + 1), bands=("curve",))
        self.matrix.pcolorfast((0, 35), (0, 35), kernel(self.x), cmap=SIGNED, vmin=-1, vmax=1)
        self.matrix.set(xlim=(0, 35), ylim=(35, 0))
        return (
            f"Neighbouring readings are {(self.x[1] - self.x[0]) * self.span.value / unit:.2g} length scales "
            f"apart. Test error {rmse(self.y_test, posterior.curve(self.x_test)):.2f}; "
            f"the noise alone gives {wave.NOISE_SD}."
        )
