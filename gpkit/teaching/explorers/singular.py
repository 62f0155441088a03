"""Lesson 5: why Cholesky fails, and what jitter costs."""

import numpy as np
from matplotlib.figure import Figure

from gpkit import GP
from gpkit.diagnostics import eigenvalues
from gpkit.kernels import RBF
from gpkit.plots import BLUE, GREY, VERMILION
from gpkit.teaching import wave
from gpkit.teaching.widgets.explorer import Explorer

X = np.linspace(0.05, 0.95, 35)
NOISES = (0, 1e-8, 1e-6, 1e-4, 0.001, 0.01, 0.05)
JITTERS = {"none": 0.0, "always 0.001": 1e-3, "the smallest that works": None}
FLOOR = 3e-20  # where eigenvalues that came out as zero or less are drawn


class Singular(Explorer):
    """The eigenvalues of the readings' covariance, and the band that jitter leaves."""

    size = (9.0, 3.7)

    def setup(self, figure: Figure) -> None:
        self.length_scale = self.slider("Length scale", 0.01, 1, 0.3, log=True)
        self.noise_sd = self.steps("Noise sd", NOISES, 0)
        self.twin = self.switch("Repeat one x")
        self.jitter = self.choice("Jitter", JITTERS)
        self.spectrum, self.band = figure.subplots(1, 2)
        self.spectrum.set(xlim=(0, 37), yscale="log", ylim=(5e-21, 200), xlabel="Rank", ylabel="Eigenvalue")
        self.spectrum.set_yticks([1, 1e-5, 1e-10, 1e-15])
        self.spectrum.axhspan(1e-21, 1e-14, color=GREY, alpha=0.2, linewidth=0, label="Lost in rounding")
        self.band.set(xlim=(0, 1), yscale="log", ylim=(1e-9, 5), xlabel="x")
        self.band.set(title="Half-width of the 95% reading band", yticks=[1, 1e-2, 1e-4, 1e-6, 1e-8])

    def draw(self) -> str:
        x = np.r_[X[0], X] if self.twin.value else X
        kernel, noise_sd = RBF(self.length_scale.value), self.noise_sd.value
        jitter = JITTERS[self.jitter.value]
        acting_sd = float(np.sqrt(noise_sd**2 + (jitter or 0)))
        posterior = GP(kernel, acting_sd).condition(x, wave.truth(x))
        # The posterior records the jitter that it had to add; needing any means that plain Cholesky fails.
        failed = jitter is not None and posterior.jitter > 0
        added = posterior.jitter if jitter is None else jitter
        acting_sd = float(np.sqrt(noise_sd**2 + added))

        values, rank = eigenvalues(kernel, x, acting_sd), np.arange(1, len(x) + 1)
        positive = values > FLOOR
        self.spectrum.plot(rank[positive], values[positive], "o", color=BLUE, markersize=4)
        floor = np.maximum(values[~positive], FLOOR)
        self.spectrum.plot(rank[~positive], floor, "x", color=VERMILION, label="Zero or negative")
        self.band.axhline(1.96 * noise_sd or 1e-12, color=GREY, linestyle="--", label="True noise alone")
        if failed:
            self.band.text(0.5, 1e-4, "Cholesky fails", color=VERMILION, ha="center", size="x-large")
            return (
                f"Not positive definite: the smallest eigenvalue, {values[-1]:.1e}, is only rounding error."
            )
        half_width = 1.96 * posterior.reading(wave.GRID, acting_sd).sd
        self.band.plot(wave.GRID, np.maximum(half_width, 1e-9), color=BLUE)
        return f"Cholesky works, with jitter {added:.0g}. A noise sd of {noise_sd:g} acts as {acting_sd:.2g}."
