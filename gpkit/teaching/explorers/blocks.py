"""Lesson 7: clusters of points are blocks in the kernel matrix."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpkit.kernels import RBF
from gpkit.plots import GREEN, INK, ORANGE, PURPLE
from gpkit.teaching.style import SIGNED
from gpkit.teaching.widgets.explorer import Explorer

COUNT = 36
_rng = np.random.default_rng(0)
RECIPE = _rng.permutation(COUNT) % 3
X = np.array([[-1.0, -0.9], [-0.3, 1.2], [1.3, -0.3]])[RECIPE] + _rng.normal(0, 0.18, (COUNT, 2))
STYLES = (("o", GREEN), ("s", ORANGE), ("^", PURPLE))


class Blocks(Explorer):
    """Batches from three recipes, beside their kernel matrix, whose rows can be sorted."""

    size = (9.0, 4.2)
    pair = (0, 2)

    def setup(self, figure: Figure) -> None:
        self.length_scale = self.slider("Length scale", 0.02, 20, 0.7, log=True)
        self.by_recipe = self.switch("Sort the rows by recipe", True)
        self.plane, self.matrix = figure.subplots(1, 2)
        self.plane.set(xlim=(-2, 2), ylim=(-2, 2), aspect=1, title="Simulated batches")
        self.plane.set(xlabel="Oven, standardised", ylabel="Bake, standardised")
        self.matrix.set(xlim=(-2, COUNT), ylim=(COUNT, -2), aspect=1, title="Kernel matrix: click it")
        self.matrix.set(xlabel="Column", ylabel="Row")

    @property
    def order(self) -> np.ndarray:
        return np.argsort(RECIPE, kind="stable") if self.by_recipe.value else np.arange(COUNT)

    def click(self, axes: Axes, x: float, y: float) -> None:
        if axes is self.matrix:
            self.pair = tuple(self.order[np.clip([y, x], 0, COUNT - 1).astype(int)])

    def draw(self) -> str:
        covariance, order = RBF(self.length_scale.value)(X), self.order
        edges = np.arange(COUNT + 1)
        self.matrix.pcolormesh(edges, edges, covariance[np.ix_(order, order)], cmap=SIGNED, vmin=-1, vmax=1)
        for recipe, (marker, colour) in enumerate(STYLES):
            self.plane.plot(*X[recipe == RECIPE].T, marker, color=colour, label=f"Recipe {'ABC'[recipe]}")
            rows = np.flatnonzero(RECIPE[order] == recipe) + 0.5
            margin = np.full(len(rows), -1)
            self.matrix.plot([*margin, *rows], [*rows, *margin], marker, color=colour, markersize=4.5)
        row, column = np.argsort(order)[list(self.pair)] + 0.5
        self.matrix.plot(column, row, "X", color=INK, markersize=11, markeredgecolor="white")
        self.plane.plot(*X[list(self.pair)].T, "X-", color=INK, markersize=9, label="The chosen pair")
        same = RECIPE[:, None] == RECIPE
        within, between = covariance[same & ~np.eye(COUNT, dtype=bool)].mean(), covariance[~same].mean()
        return (
            f"The pair's correlation is {covariance[self.pair]:.2f}. "
            f"On average it is {within:.2f} within a recipe and {between:.2f} between recipes."
        )
