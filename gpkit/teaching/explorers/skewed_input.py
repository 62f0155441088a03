"""Lesson 7: Box-Cox stretches an input until one length scale suits all of it."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.diagnostics import rmse
from gpkit.gp import GP, Posterior
from gpkit.kernels import RBF
from gpkit.means import Trend
from gpkit.plots import draw_band, draw_mean, draw_readings
from gpkit.predictive.scales import BoxCox
from gpkit.teaching.paint_line import waits
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.tuning.tune import local_optima

HOURS, Y = waits(50, seed=0)
HOURS_NEW, Y_NEW = waits(500, seed=1)
ENDS = (0.1, 40.0)
GRID = np.union1d(np.geomspace(*ENDS, 150), np.linspace(*ENDS, 150))


def stretched(hours: Array, power: float) -> Array:
    """Box-Cox, then scaled to run from 0 to 1."""
    transform = BoxCox(power, unit=1)
    low, high = transform(np.array(ENDS))
    return np.asarray((transform(hours) - low) / (high - low))


@cache
def fitted(power: float) -> Posterior:
    x = stretched(HOURS, power)
    found = local_optima(GP(RBF(x.std() / 2, Y.std()), 0.5, Trend(0)), x, Y, restarts=2)
    return max(found, key=lambda climb: climb.log_marginal_likelihood).gp.condition(x, Y)


class SkewedInput(Explorer):
    """One fit drawn twice: against the transformed input that the GP sees, and against hours."""

    def setup(self, figure: Figure) -> None:
        self.power = self.slider("Power λ", -1, 1, 1, step=0.1)
        self.seen, self.plain = figure.subplots(1, 2, sharey=True)
        self.seen.set(xlim=(-0.02, 1.02), ylim=(52, 71), ylabel="Hardness", title="As the GP sees it")
        self.seen.set_xlabel("Transformed wait, scaled from 0 to 1")
        self.plain.set(xlim=(-0.8, 40.8), xlabel="Wait (hours)", title="The same fit, in hours")

    def draw(self) -> str:
        power = round(self.power.value, 1)
        posterior, grid = fitted(power), stretched(GRID, power)
        reading = posterior.reading(grid)
        for axes, along, x in ((self.seen, grid, posterior.x), (self.plain, GRID, HOURS)):
            draw_mean(axes, along, reading)
            draw_band(axes, along, reading, "reading")
            draw_readings(axes, x, Y, label="Simulated readings")
        error = rmse(Y_NEW, posterior.reading(stretched(HOURS_NEW, power)))
        return (
            f"Log marginal likelihood {posterior.log_marginal_likelihood:.1f}. "
            f"Typical error on new readings {error:.2f}, of which noise alone gives 0.4."
        )
