"""Lesson 7: inputs that move together share the credit by chance."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from gpkit.arrays import Array
from gpkit.gp import Posterior
from gpkit.plots import BLUE, ORANGE, VERMILION, draw_readings
from gpkit.teaching.explorers.common.maps import Map
from gpkit.teaching.paint_line import NOISE_SD, cure, tuned
from gpkit.teaching.widgets.explorer import Explorer

EXPERIMENTS = np.arange(1, 9)
AGREEING, APART = (160, 160), (180, 150)


def truth(x: Array) -> Array:
    """Only the oven's own temperature matters."""
    return cure(x[:, 0], np.full(len(x), 30))


@cache
def experiment(gap: float, number: int) -> Posterior:
    rng = np.random.default_rng(number)
    oven = rng.uniform(143, 197, 25)
    x = np.column_stack([oven, oven + gap * rng.standard_normal(25)])
    y = truth(x) + rng.normal(0, NOISE_SD, 25)
    return tuned(x, y).gp.condition(x, y)


def oven_share(posterior: Posterior) -> float:
    """Of the change in the fit when one input at a time is shuffled."""
    x = posterior.x
    shuffled = (np.where(moved, np.roll(x, 1, axis=0), x) for moved in np.eye(2, dtype=bool))
    oven, wall = (np.mean((posterior.curve(each).mean - posterior.curve(x).mean) ** 2) for each in shuffled)
    return float(oven / (oven + wall))


@cache
def oven_shares(gap: float) -> Array:
    return np.array([oven_share(experiment(gap, int(number))) for number in EXPERIMENTS])


class Collinear(Explorer):
    """A fit to two thermometers that nearly agree, and the credit that each gets in eight experiments."""

    size = (9.0, 4.1)

    def setup(self, figure: Figure) -> None:
        self.gap = self.steps("Sd of the gap (°C)", (0.1, 0.3, 1, 3, 10), 0.3)
        self.number = self.slider("Experiment", 1, len(EXPERIMENTS), 1, step=1)
        plane, self.credit = figure.subplots(1, 2)
        plane.set(xlim=(140, 200), ylim=(140, 200), xlabel="Oven (°C)", ylabel="Wall (°C)", title="Mean")
        self.map = Map(plane, 58, 74)
        self.credit.set(xlim=(0.4, 8.6), ylim=(0, 1.1), xticks=EXPERIMENTS)
        self.credit.set(xlabel="Simulated experiment", ylabel="Relevance")

    def draw(self) -> str:
        posterior = experiment(self.gap.value, self.number.value)
        self.map.fill(posterior.curve(self.map.places).mean)
        draw_readings(self.map.axes, *posterior.x.T, markersize=6, markeredgecolor="white", markeredgewidth=1)
        shares = oven_shares(self.gap.value)
        self.credit.vlines(EXPERIMENTS, 0, shares, BLUE, linewidth=20, label="Oven")
        self.credit.vlines(EXPERIMENTS, shares, 1, ORANGE, linewidth=20, label="Wall")
        self.credit.plot(self.number.value, 1.05, "kv")
        lines = []
        for name, marker, place in (("square", "s", AGREEING), ("diamond", "D", APART)):
            self.map.axes.plot(*place, marker, color=VERMILION, markersize=9, mec="white", zorder=4)
            x = np.array([place], dtype=float)
            lower, upper = posterior.curve(x).interval()
            lines.append(
                f"At the {name} the 95% band for the surface is {lower[0]:.1f} to {upper[0]:.1f}, "
                f"and the truth is {truth(x)[0]:.1f}."
            )
        return "\n".join(lines)
