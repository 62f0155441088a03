"""Lesson 9: what an exact GP costs, measured on this computer and carried on as n³."""

import timeit
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from gpkit.plots import BLUE, GREY, INK, VERMILION
from gpkit.teaching.widgets.explorer import Explorer

SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000)
TIMES = {"ms": 1e-3, "s": 1, "min": 60, "hours": 3600, "days": 86_400, "years": 31_557_600}
BYTES = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}


def in_units(value: float, units: dict[str, float]) -> str:
    """In the largest unit that leaves at least 1."""
    name = max(
        (name for name in units if units[name] <= value), key=units.__getitem__, default=next(iter(units))
    )
    return f"{float(f'{value / units[name]:.2g}'):g} {name}"


def cholesky_seconds(n: int) -> float:
    matrix = np.eye(n) + 1
    return min(timeit.repeat(lambda: np.linalg.cholesky(matrix), number=1, repeat=2))


class Wall(Explorer):
    """The time and the memory of one exact Cholesky factorisation, against the number of readings."""

    def __init__(self, sizes: Sequence[int] = (200, 400, 800), seconds: Sequence[float] = ()) -> None:
        """Without `seconds` it times the `sizes` itself."""
        self.sizes, self.seconds = sizes, seconds or [cholesky_seconds(n) for n in sizes]
        super().__init__()

    def setup(self, figure: Figure) -> None:
        self.count = self.steps("Readings", SIZES, 10_000)
        self.speed = self.steps("Computer speed ×", (1, 10, 100, 1000), 1)
        self.clock, self.memory = figure.subplots(1, 2)
        for axes, title in ((self.clock, "Time"), (self.memory, "Memory for one matrix")):
            axes.set(xscale="log", yscale="log", xlim=(70, 1.5e6), xlabel="Readings", title=title)
            axes.set_xticks([1e2, 1e4, 1e6], ["100", "10,000", "1,000,000"])
            axes.minorticks_off()
        self.clock.set_yticks(list(TIMES.values()), ["1 ms", "1 s", "1 min", "1 hour", "1 day", "1 year"])
        self.memory.set_yticks([1e6, 1e9, 1e12], ["1 MB", "1 GB", "1 TB"])
        self.clock.set_ylim(1e-5, 2e8)
        self.memory.set_ylim(5e4, 3e13)
        self.clock.plot(self.sizes, self.seconds, "o", color=INK, label="Measured here")
        self.memory.plot(SIZES, 8 * np.square(SIZES, dtype=float), color=BLUE)
        self.memory.axhline(16e9, color=GREY, linestyle=":", label="A laptop's 16 GB")

    def time_for(self, n: float) -> float:
        return float(self.seconds[-1] * (n / self.sizes[-1]) ** 3 / self.speed.value)

    def draw(self) -> str:
        n = self.count.value
        self.clock.plot(SIZES, [self.time_for(size) for size in SIZES], color=BLUE, label="Projected")
        for axes, cost in ((self.clock, self.time_for(n)), (self.memory, 8 * n**2)):
            axes.plot(n, cost, "D", color=VERMILION, markersize=9, label="Your data")
        return (
            f"{n:,} readings: about {in_units(self.time_for(n), TIMES)} for one factorisation, "
            f"{in_units(100 * self.time_for(n), TIMES)} for 100 steps of tuning, "
            f"and {in_units(8 * n**2, BYTES)} for the matrix."
        )
