"""Lesson 5: three faults in the data, each met by a tuned RBF and then by gpkit.fit."""

from abc import abstractmethod

import numpy as np
from matplotlib.figure import Figure

from gpkit import GP, Model, Posterior, coverage, fit, tune
from gpkit.arrays import Array
from gpkit.diagnostics import standardised_residuals
from gpkit.kernels import RBF
from gpkit.plots import draw_excluded, draw_fit, draw_readings
from gpkit.teaching import wave
from gpkit.teaching.explorers.common.quiet import quietly
from gpkit.teaching.widgets.explorer import Explorer

X, X_FRESH, GRID = (np.linspace(0.05, 0.95, count) for count in (60, 1500, 240))
ERRORS, FRESH_ERRORS = np.split(np.random.default_rng(0).standard_normal(len(X) + len(X_FRESH)), [len(X)])
ERRORS /= ERRORS.std()  # exactly the stated noise, so that a figure shows the fault and not the luck
Z_LIMIT = 6


class DataFault(Explorer):
    """A subclass says how a fault of a given size enters the readings."""

    size = (9.0, 3.6)
    cause: tuple[str, tuple[float, ...], float]  # the slider's label, its stops, and where it starts
    cure: str
    zones: tuple[tuple[str, float, float], ...] = (("overall", 0, 1),)  # where fresh readings are counted

    @abstractmethod
    def measure(self, x: Array, errors: Array, size: float) -> Array:
        """Readings at x, given standard normal errors."""

    def setup(self, figure: Figure) -> None:
        self.fault = self.steps(*self.cause)
        self.cured = self.switch(f"Cure: {self.cure} (gpkit.fit)")
        self.models: dict[tuple[float, bool], Model | Posterior] = {}
        self.axes, self.residuals = figure.subplots(1, 2, width_ratios=(1.7, 1))
        self.axes.set(xlim=(0, 1), ylim=(-1.9, 1.7), xlabel="x", ylabel="y")
        self.residuals.set_xlim(0, 1)
        wave.residual_panel(self.residuals, "x", Z_LIMIT)

    def model(self, y: Array) -> Model | Posterior:
        key = self.fault.value, self.cured.value
        if key not in self.models:
            with quietly():
                self.models[key] = (
                    fit(X, y) if self.cured.value else tune(GP(RBF(0.1), 0.1), X, y, restarts=1)
                )
        return self.models[key]

    def draw(self) -> str:
        y = self.measure(X, ERRORS, self.fault.value)
        model = self.model(y)
        used = model.used if isinstance(model, Model) else np.full(len(X), True)
        draw_fit(self.axes, model, GRID)
        draw_readings(self.axes, X[used], y[used])
        if not used.all():
            draw_excluded(self.axes, X[~used], y[~used])
        z = standardised_residuals(y[used], model.leave_one_out())
        draw_readings(self.residuals, X[used], np.clip(z, -Z_LIMIT, Z_LIMIT))

        fresh, shares = self.measure(X_FRESH, FRESH_ERRORS, self.fault.value), []
        for name, low, high in self.zones:
            zone = np.clip(X_FRESH, low, high) == X_FRESH
            reading = model.reading(X_FRESH[zone])
            width = np.ptp(reading.interval(), axis=0).mean()
            shares.append(f"{coverage(fresh[zone], reading).rate:.0%} {name} (width {width:.2f})")
        codes = ", ".join(f.code for f in model.findings) or "none" if isinstance(model, Model) else ""
        return f"New readings inside their band: {', '.join(shares)}." + f" Findings: {codes}." * bool(codes)


class Spikes(DataFault):
    """Simulated readings of which two are spoilt, the fit, and its leave-one-out residuals."""

    cause = ("Size of spikes", (0, 0.15, 0.3, 0.5, 1, 1.5), 1.5)
    cure = "set outliers aside"

    def measure(self, x: Array, errors: Array, size: float) -> Array:
        y = wave.truth(x) + wave.NOISE_SD * errors
        if x is X:  # fresh readings are sound
            y[[15, 44]] += (-size, size)
        return y


class UnevenNoise(DataFault):
    """Simulated readings whose noise grows along x, the fit, and its leave-one-out residuals."""

    cause = ("Noise grows by", (1, 2, 4, 8, 16), 8)
    cure = "let the noise vary"
    zones = (("overall", 0, 1), ("on the left", 0, 0.3), ("on the right", 0.75, 1))

    def measure(self, x: Array, errors: Array, size: float) -> Array:
        return np.asarray(wave.truth(x) + 0.025 * size ** ((x - X[0]) / np.ptp(X)) * errors)


class Step(DataFault):
    """Simulated readings with a sudden step, the fit, and its leave-one-out residuals."""

    cause = ("Size of step", (0, 0.2, 0.4, 0.8, 1.2), 1.2)
    cure = "allow a step"
    zones = (("near the step", 0.67, 0.73), ("on the left", 0, 0.55))

    def measure(self, x: Array, errors: Array, size: float) -> Array:
        return np.asarray(wave.truth(x) + size * (x > 0.7) + wave.NOISE_SD * errors)
