"""Lesson 3: the same readings under each kernel."""

from collections.abc import Callable

from matplotlib.figure import Figure

from gpkit.gp import GP
from gpkit.kernels import (
    RBF,
    Constant,
    Kernel,
    Linear,
    Matern12,
    Matern32,
    Matern52,
    Periodic,
    RationalQuadratic,
)
from gpkit.plots import BLUE, draw_fit
from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.explorers.common.sketch import GRID, draw_curves, draw_points, frame
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import Points

# Each kernel, from one scale along x, and what it assumes.
KERNELS: dict[str, tuple[Callable[[float], Kernel], str]] = {
    "RBF": (RBF, "Smooth without limit."),
    "Matern52": (Matern52, "The slope and the curvature are continuous, but no more."),
    "Matern32": (Matern32, "The slope is continuous, but jittery."),
    "Matern12": (Matern12, "Continuous, but jagged at every magnification."),
    "RationalQuadratic": (
        lambda scale: RationalQuadratic(scale, shape=0.3),
        "Smooth, on many length scales.",
    ),
    "Periodic": (Periodic, "Repeats exactly. The scale is the period."),
    "Linear": (lambda _: Linear(0.2), "A straight line through the origin. It has no scale."),
    "Constant": (lambda _: Constant(), "One unknown level. It has no scale."),
}


class Gallery(Explorer):
    """One kernel at a time: its shape, curves from its prior, and its fit to readings that you edit."""

    size = (9.0, 3.5)
    points: Points

    def setup(self, figure: Figure) -> None:
        self.name = self.choice("Kernel", KERNELS)
        self.scale = self.slider("Scale along x", 0.5, 10, 2, log=True)
        self.play_button()
        self.shape, self.prior, self.fit = figure.subplots(1, 3, width_ratios=(1, 1.8, 1.8))
        self.shape.set(xlim=(0, 10), ylim=(-0.05, 2.05), xlabel="x", title="k(5, x)")
        frame(self.prior, "Prior")
        frame(self.fit, "Posterior: edit the readings").set_ylabel("")
        self.points = Points(self.fit, [0.8, 1.6, 2.3, 3.1, 5.5], [0.2, 0.9, 0.8, 0.3, 0.8])

    def draw(self) -> str:
        make, assumption = KERNELS[self.name.value]
        kernel = make(self.scale.value)
        self.shape.plot(GRID, kernel(5, GRID)[0], color=BLUE)
        draw_curves(self.prior, steady_draws(kernel(GRID), 3, time=self.time), width=1.3)
        draw_fit(self.fit, GP(kernel, 0.1).condition(self.points.x, self.points.y), GRID, bands=("curve",))
        draw_points(self.points)
        return f"{self.name.value}: {assumption}"
