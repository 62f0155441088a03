"""Lesson 5: a cycle that the kernel takes for noise."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from gpkit import GP, Posterior, tune
from gpkit.arrays import Array
from gpkit.kernels import RBF, Kernel, Periodic
from gpkit.plots import BLUE, draw_fit, draw_readings
from gpkit.teaching.explorers.common.quiet import quietly
from gpkit.teaching.widgets.explorer import Explorer

NOISE_SD = 0.05
DAYS = np.sort(np.random.default_rng(0).uniform(0, 20, 50))
NOISE = np.random.default_rng(1).normal(0, NOISE_SD, len(DAYS))
PERIODS = np.geomspace(0.6, 4, 500)
WAVES = np.exp(2j * np.pi * DAYS / PERIODS[:, None])


def readings(cycle: float) -> Array:
    return np.asarray(np.sin(DAYS / 4) + cycle * np.sin(2 * np.pi * DAYS) + NOISE)


@cache
def fitted(cycle: float, cured: bool) -> Posterior:
    slow = RBF(5.0)
    kernel: Kernel = slow + Periodic(1.0, 2.0, 0.3) if cured else slow
    with quietly():
        return tune(GP(kernel, 0.2), DAYS, readings(cycle), fixed=["1.period"] * cured, restarts=0)


class MissingPeriod(Explorer):
    """Simulated spot checks over 20 days, and the strength of each period in their residuals."""

    size = (9.0, 3.5)

    def setup(self, figure: Figure) -> None:
        self.cycle = self.steps("Daily cycle", (0, 0.05, 0.1, 0.2, 0.3, 0.4), 0.3)
        self.cure = self.switch("Cure: add a periodic kernel")
        self.axes, self.spectrum = figure.subplots(1, 2, width_ratios=(2, 1))
        self.axes.set(xlim=(0, 20), ylim=(-1.9, 1.9), xlabel="Day", ylabel="y", xticks=range(0, 21, 5))
        self.spectrum.set(
            xlim=(0.6, 4), ylim=(0, 0.45), xlabel="Period [days]", ylabel="Wave in the residuals"
        )

    def draw(self) -> str:
        posterior = fitted(self.cycle.value, self.cure.value)
        draw_fit(self.axes, posterior, np.linspace(0, 20, 400), bands=("reading",))
        draw_readings(self.axes, DAYS, posterior.y)
        residuals = posterior.y - posterior.leave_one_out().mean
        self.spectrum.plot(PERIODS, 2 * np.abs(WAVES @ residuals) / len(DAYS), color=BLUE, linewidth=1.2)
        return f"Learned noise sd {posterior.gp.noise_sd:.3f}. The true one is {NOISE_SD}."
