"""The picture of two correlated values."""

import numpy as np
from matplotlib.axes import Axes

from gpkit.arrays import Array
from gpkit.plots import BLUE
from gpkit.teaching.explorers.common.draws import square_root

RADIUS = np.sqrt(-2 * np.log(0.05))  # the circle that holds 95% of two independent standard normals


def ellipse(covariance: Array) -> Array:
    """Shape (2, 80): the outline that holds 95% of pairs with this 2 × 2 covariance."""
    angle = np.linspace(0, 2 * np.pi, 80)
    return np.asarray(RADIUS * square_root(covariance) @ [np.cos(angle), np.sin(angle)])


def draw_ellipse(axes: Axes, covariance: Array) -> None:
    # The outline keeps the ellipse visible when a correlation of 1 flattens it.
    axes.fill(*ellipse(covariance), color=BLUE, alpha=0.3, linewidth=1.5, label="Holds 95% of pairs")
