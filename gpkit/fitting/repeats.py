"""Repeated readings, which look more certain than they are."""

import numpy as np

from gpkit.arrays import Array, Indices

CLUSTER_GAPS = (1e-2, 1e-3, 1e-4)  # of the span, tried in turn. A cluster is under a third as wide
FOR_JITTER = (0.08, 0.05, 0.03, 0.02, 5e-3, 2.5e-3)  # further gaps, where most clusters hold several values
MERGED = 0.25  # the share of clusters that may be wider, with several inputs
SEES_PAST_ROUNDING = 0.45  # steps: noise this large leaves no rounding error that repeats would share
BY_CHANCE = 1e-3  # that every reading's count is a multiple of the same number


def set_points(x: Array, exact: bool = False) -> Indices:
    """A label for each row, shared by rows at the same x.

    A reference varies a little at each set point, so tight clusters that lie far apart count as one x.
    """
    labels = np.zeros(len(x), dtype=np.intp)
    for column in x.T:
        values, position = np.unique(column, return_inverse=True)
        position = position if exact else _clusters(values, position, x.shape[1] > 1)
        labels = (
            position
            if x.shape[1] == 1
            else np.unique(labels * len(values) + position, return_inverse=True)[1]
        )
    return labels


def _clusters(values: Array, position: Indices, may_merge: bool) -> Indices:
    """Among the sorted values, or among their clusters. Other inputs can part a few that merge."""
    gaps = np.diff(values)
    tries = [(gap, 0.0) for gap in (*CLUSTER_GAPS[:1], *FOR_JITTER, *CLUSTER_GAPS[1:])]
    for share_of_span, merged in tries + [(gap, MERGED) for gap in CLUSTER_GAPS[::-1] if may_merge]:
        gap = share_of_span * (values[-1] - values[0])
        is_border = gaps > gap
        if 2 * np.count_nonzero(is_border) >= (len(values) if share_of_span in FOR_JITTER else len(position)):
            continue
        cluster = np.concatenate([[0], np.cumsum(is_border)])
        widths = np.bincount(cluster[1:], np.where(is_border, 0, gaps), minlength=1)
        if np.mean(widths >= gap / 3) <= merged:
            sizes = np.bincount(cluster if share_of_span in FOR_JITTER else cluster[position])
            if np.median(sizes) > 1:
                return np.asarray(cluster[position])
    return position


def originals(x: Array, y: Array, step: float | None) -> Indices:
    """For each row, the first row that it merely repeats; its own position if it is no copy.

    Rounding makes some honest repeats identical, and dropping those would bias their mean. So they count in
    full, unless the scatter is too small for repeats to see past the rounding, or every row was copied alike.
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
    if not step or scatter <= SEES_PAST_ROUNDING * step:
        return first[pair]
    times = np.gcd.reduce(copies)
    if float(times) ** -len(copies) > BY_CHANCE:
        return own
    order = np.argsort(pair, kind="stable")
    own[order] = np.repeat(order[::times], times)
    return own
