"""Repeated readings, which look more certain than they are."""

import numpy as np
import scipy

from gpkit.arrays import Array, Indices


def set_points(x: Array, exact: bool = False) -> Indices:
    """A label for each row, shared by rows at the same x.

    A reference varies a little at each set point, so tight clusters that lie far apart count as one x.
    """
    labels = np.zeros(len(x), dtype=np.intp)
    for column in x.T:
        values, position = np.unique(column, return_inverse=True)
        gaps, span = np.diff(values), np.ptp(values)
        cluster = np.concatenate([[0], np.cumsum(gaps > span / 100)])
        widths = np.bincount(cluster[1:], np.where(gaps > span / 100, 0, gaps), minlength=1)
        if (
            not exact
            and widths.max() < span / 300
            and 2 * cluster[-1] < len(x)
            and np.median(np.bincount(cluster[position])) > 1
        ):
            position = cluster[position]
        labels = (
            position
            if x.shape[1] == 1
            else np.unique(labels * len(values) + position, return_inverse=True)[1]
        )
    return labels


def originals(x: Array, y: Array, step: float | None) -> Indices:
    """For each row, the first row that it merely repeats; its own position if it is no copy.

    Rounding makes some honest repeats identical. Those count in full, unless there are more of them
    than the scatter explains, or the scatter is too small for repeats to see past the rounding.
    """
    own = np.arange(len(y))
    labels = set_points(x, exact=step is None)  # unrounded, an equal y at another x is no copy
    if labels.max() == len(y) - 1:
        return own
    levels = np.unique(y, return_inverse=True)[1]
    _, first, pair, copies = np.unique(
        labels * len(y) + levels, return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) == len(y):
        return own
    counts = np.bincount(labels)
    deviations = y - y[0] - (np.bincount(labels, y - y[0]) / counts)[labels]
    scatter = np.sqrt(deviations @ deviations / (len(y) - len(counts)))
    if step and scatter > 0.45 * step:
        ties = np.sum(copies * (copies - 1) / 2)
        by_chance = np.sum(counts * (counts - 1) / 2) * step / (2 * np.sqrt(np.pi) * scatter)
        if scipy.special.pdtrc(ties - 1, 1.5 * by_chance) > 1e-3:
            return own
    return first[pair]
