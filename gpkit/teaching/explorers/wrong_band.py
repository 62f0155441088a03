"""Lesson 5: counting readings inside the band for the curve."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from gpkit import GP, Posterior, Prediction, coverage
from gpkit.plots import GREY, VERMILION, Kind, draw_band, draw_readings
from gpkit.teaching import wave
from gpkit.teaching.widgets.explorer import Explorer

COUNTS = (35, 70, 140, 280, 560)


def fitted_to(count: int) -> Posterior:
    """The lesson's readings, then repeats at the same x. A mean of r repeats has 1 / √r of the noise."""
    x, y, _, _ = wave.readings()
    repeats = wave.truth(x) + np.random.default_rng(0).normal(0, wave.NOISE_SD, (count // len(x) - 1, len(x)))
    gp = GP(wave.healthy().gp.kernel, wave.NOISE_SD / np.sqrt(count // len(x)))
    return gp.condition(x, np.vstack([y, repeats]).mean(axis=0))


class WrongBand(Explorer):
    """Test readings against a band, and the share inside as the training set grows."""

    size = (9.0, 3.5)

    def setup(self, figure: Figure) -> None:
        _, _, self.x, self.y = wave.readings()
        self.posteriors = {count: fitted_to(count) for count in COUNTS}
        self.count = self.steps("Training readings", COUNTS, 35)
        self.cure = self.switch("Cure: use the reading band")
        self.axes, self.tally = figure.subplots(1, 2, width_ratios=(2, 1))
        self.axes.set(xlim=(0, 1), ylim=(-0.17, 0.17), xlabel="x", ylabel="Test reading − fitted curve")
        self.tally.set(xscale="log", xlim=(28, 700), ylim=(0, 1.05), xlabel="Training readings")
        self.tally.set(title="Test readings inside")
        self.tally.set_xticks(COUNTS, map(str, COUNTS))
        self.tally.xaxis.set_minor_locator(NullLocator())
        self.tally.yaxis.set_major_formatter(PercentFormatter(1))
        self.tally.axhline(0.95, color=GREY, linestyle="--", label="95%")

    def predict(self, count: int) -> Prediction:
        posterior = self.posteriors[count]
        return posterior.reading(self.x, wave.NOISE_SD) if self.cure.value else posterior.curve(self.x)

    def draw(self) -> str:
        kind: Kind = "reading" if self.cure.value else "curve"
        prediction = self.predict(self.count.value)
        miss = self.y - prediction.mean
        out = np.abs(miss) > prediction.interval()[1] - prediction.mean
        draw_band(self.axes, self.x, Prediction(0 * miss, prediction.scale), kind)
        draw_readings(self.axes, self.x[~out], miss[~out], markersize=5, label="Inside")
        draw_readings(self.axes, self.x[out], miss[out], color=VERMILION, marker="D", label="Outside")
        counts = {count: coverage(self.y, self.predict(count)) for count in COUNTS}
        self.tally.plot(COUNTS, [count.rate for count in counts.values()], "o-", markersize=4)
        now = counts[self.count.value]
        self.tally.plot(self.count.value, now.rate, "o", color="C0", markersize=11, fillstyle="none")
        return f"{now}."
