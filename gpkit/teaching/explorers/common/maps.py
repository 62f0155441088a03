"""A function of two inputs, drawn as a coloured map."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize

from gpkit.arrays import Array

SIDE = 41


@dataclass
class Map:
    """Make it in `setup`, after fixing the limits of `axes`. It adds a colour bar from `low` to `high`."""

    axes: Axes
    low: float
    high: float
    colours: Colormap | str = "cividis"
    bar: Literal["right", "bottom"] = "right"

    def __post_init__(self) -> None:
        self.x, self.y = (np.linspace(*ends, SIDE) for ends in (self.axes.get_xlim(), self.axes.get_ylim()))
        self.places = np.column_stack([each.ravel() for each in np.meshgrid(self.x, self.y)])
        scale = ScalarMappable(Normalize(self.low, self.high), self.colours)
        self.axes.figure.colorbar(scale, ax=self.axes, location=self.bar)

    def fill(self, values: Array) -> None:
        """`values` has one entry for each of `places`."""
        heights = np.clip(values, self.low, self.high).reshape(SIDE, SIDE)
        levels = np.linspace(self.low, self.high, 17)
        self.axes.contourf(self.x, self.y, heights, levels, cmap=self.colours, zorder=0)
