"""Lesson 3: sums and products."""

from matplotlib.figure import Figure

from gpkit.teaching.explorers.common.draws import steady_draws
from gpkit.teaching.explorers.common.sketch import GRID, draw_curves, frame
from gpkit.teaching.explorers.gallery import KERNELS
from gpkit.teaching.style import SIGNED
from gpkit.teaching.widgets.explorer import Explorer

COARSE = GRID[::2]


class KernelBuilder(Explorer):
    """The covariance matrices of two kernels and of their sum or product, with curves drawn from it."""

    size = (9.0, 4.8)

    def setup(self, figure: Figure) -> None:
        self.first = self.choice("A", KERNELS)
        self.operation = self.choice("combined by", ["+", "×"])
        self.second = self.choice("with B", KERNELS)
        self.second.value = "Periodic"
        self.play_button().layout.margin = "2px 200px 2px 2px"  # starts a new row for the sliders
        self.first_scale = self.slider("Scale of A", 0.5, 20, 4, log=True)
        self.second_scale = self.slider("Scale of B", 0.5, 20, 2, log=True)
        axes = figure.subplot_mosaic("ABC;DDD", height_ratios=(1, 1.3))
        self.matrices, self.curves = [axes[name] for name in "ABC"], frame(axes["D"], height=5)
        for matrix, title in zip(self.matrices, ["A", "B", "Combined"], strict=True):
            matrix.set(xlim=(-0.2, 10.2), ylim=(10.2, -0.2), xticks=[], yticks=[], aspect=1, title=title)
            matrix.spines[:].set_visible(True)

    def draw(self) -> str:
        a = KERNELS[self.first.value][0](self.first_scale.value)
        b = KERNELS[self.second.value][0](self.second_scale.value)
        combined = a + b if self.operation.value == "+" else a * b
        for axes, kernel in zip(self.matrices, (a, b, combined), strict=True):
            matrix = kernel(COARSE)
            axes.pcolormesh(COARSE, COARSE, matrix / matrix.max(), cmap=SIGNED, vmin=-1, vmax=1)
        draw_curves(self.curves, steady_draws(combined(GRID), 3, time=self.time))
        return (
            f"{self.first.value} {self.operation.value} {self.second.value}. "
            "Each covariance matrix is coloured from zero (blank) to its own largest entry (blue)."
        )
