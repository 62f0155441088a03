"""Lesson 11: four ways to spend a budget of readings on the warming sensor."""

import numpy as np
from matplotlib.figure import Figure

from gpkit import datasets
from gpkit.design import next_points, sd_after
from gpkit.gp import GP
from gpkit.kernels import Matern52
from gpkit.means import Trend
from gpkit.plots import BLUE, GREEN, GREY, ORANGE, PURPLE
from gpkit.teaching.widgets.explorer import Explorer

MINUTES = np.arange(121.0)
REGIONS = {"The second hour": MINUTES[60:], "Minutes 40 to 60": MINUTES[40:61], "Both hours": MINUTES}
BUDGET = 20
LOOKS = {
    "Reduction": (GREEN, "-"),
    "Variance": (BLUE, "--"),
    "Even, in the region": (ORANGE, "-."),
    "Random, anywhere": (PURPLE, ":"),
}


class Placement(Explorer):
    """Where four strategies put new readings, and the uncertainty that each leaves where it matters."""

    size = (9.0, 4.4)
    seed = 0

    def setup(self, figure: Figure) -> None:
        data = datasets.sensor_warmup()
        x, y = (np.delete(column, list(datasets.WARMUP_JUMPS)) for column in (data.x, data.y))
        self.model = GP(Matern52(70, 8), datasets.WARMUP_NOISE_SD, Trend(1)).condition(x, y)
        self.count = self.slider("New readings", 1, BUDGET, 8, step=1)
        self.region = self.choice("What matters", REGIONS)
        self.button("New random places", self.reseed)
        axes = figure.subplot_mosaic("ac;bc", width_ratios=(2.2, 1), height_ratios=(2, 1))
        self.sd, self.places, self.bars = axes["a"], axes["b"], axes["c"]
        self.sd.set(xlim=(-2, 122), ylim=(0, 0.16), ylabel="sd of the curve [°C]", xticklabels=[])
        self.places.set(
            xlim=(-2, 122), ylim=(3.5, -0.9), yticks=[], xlabel=data.x_label, ylabel="New\nreadings"
        )
        self.bars.set(xlim=(-0.6, 1.6), ylim=(0, 0.16), title="sd where it matters [°C]")
        self.bars.set_xticks([0, 1], ["Typical", "Worst"])
        self.sd.plot(MINUTES, self.model.curve(MINUTES).sd, color=GREY, linewidth=1, label="Now")

    def reseed(self) -> None:
        self.seed += 1

    def draw(self) -> str:
        count, region = self.count.value, REGIONS[self.region.value]
        plans = [
            next_points(self.model, MINUTES, count, region).x,
            next_points(self.model, MINUTES, count, region, rule="variance").x,
            np.linspace(region[-1], region[0], count),
            np.random.default_rng(self.seed).uniform(0, 120, count),
        ]
        self.sd.axvspan(region[0], region[-1], color=GREY, alpha=0.12, linewidth=0)
        said = []
        for i, (x, (name, (colour, style))) in enumerate(zip(plans, LOOKS.items(), strict=True)):
            sd = sd_after(self.model, x, MINUTES)
            inside = sd[region.astype(int)]
            typical, worst = np.sqrt(np.mean(inside**2)), inside.max()
            repeats = np.tril(x[:, None] == x, -1).sum(axis=1)  # stacked, so that each can be seen
            self.sd.plot(MINUTES, sd, style, color=colour, label=name)
            self.places.plot(x, i - 0.15 * repeats, "o", color=colour, markersize=4)
            self.bars.bar(np.arange(2) + 0.2 * (i - 1.5), [typical, worst], 0.18, color=colour)
            said.append(f"{name.partition(',')[0].lower()} {typical:.3f} ({worst:.3f})")
        return f"Typical (worst) sd in °C: {', '.join(said)}."
