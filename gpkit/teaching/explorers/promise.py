"""Lesson 6: does a band hold the share of readings that it promises?"""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gpkit import Prediction, coverage, datasets
from gpkit.plots import BLUE, GREY, ORANGE, VERMILION, band_label, draw_readings
from gpkit.teaching.explorers.common.warmup import warmup_fit
from gpkit.teaching.widgets.explorer import Explorer

LEVELS = (10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99)
STARTS = {"All readings": 0, "The second hour only": 60}


class Promise(Explorer):
    """Each reading against the interval that the others give it, and the share inside at each level."""

    def setup(self, figure: Figure) -> None:
        data = datasets.sensor_warmup()
        model = warmup_fit()
        self.x, self.y, self.left_out = data.x[model.used], data.y[model.used], model.leave_one_out()
        reach = 1.1 * float(np.max(self.left_out.interval(0.99)[1] - self.left_out.mean))
        self.level = self.steps("Level [%]", LEVELS, 95)
        self.which = self.choice("Count", STARTS)
        self.each, self.tally = figure.subplots(1, 2, width_ratios=(2, 1))
        self.each.set(
            xlim=(0, len(self.x) + 1),
            ylim=(-reach, reach),
            xlabel="Readings, in time order",
            ylabel="Reading − prediction [°C]",
        )
        self.tally.set(xlim=(0, 1.03), ylim=(0, 1.03), xlabel="Promised", ylabel="Inside")
        self.tally.plot((0, 1), (0, 1), "--", color=GREY, linewidth=1, label="Promise kept exactly")
        for axis in (self.tally.xaxis, self.tally.yaxis):
            axis.set_major_formatter(PercentFormatter(1))

    def draw(self) -> str:
        rows = np.flatnonzero(self.x >= STARTS[self.which.value])
        miss, level = (self.y - self.left_out.mean)[rows], self.level.value / 100
        dof = np.broadcast_to(self.left_out.dof, len(self.y))[rows]
        expected = Prediction(np.zeros(len(rows)), self.left_out.scale[rows], dof)
        lower, upper = expected.interval(level)
        label = band_label("reading", level)
        self.each.vlines(rows + 1, lower, upper, color=ORANGE, alpha=0.45, linewidth=5, label=label)
        out = np.abs(miss) > upper
        draw_readings(self.each, rows[~out] + 1, miss[~out], label="Inside")
        draw_readings(self.each, rows[out] + 1, miss[out], color=VERMILION, marker="D", label="Outside")
        counts = [coverage(miss, expected, percent / 100) for percent in LEVELS]
        levels, limits = np.divide(LEVELS, 100), np.transpose([count.interval for count in counts])
        self.tally.vlines(levels, *limits, color=BLUE, alpha=0.4, label="True rates that fit the count")
        self.tally.plot(levels, [count.rate for count in counts], "o", color=BLUE, markersize=4)
        count = counts[LEVELS.index(self.level.value)]
        self.tally.plot(level, count.rate, "o", color=BLUE, markersize=11, fillstyle="none")
        return f"{count}."
