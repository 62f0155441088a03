"""Choose a few rows to stand for many."""

from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, as_inputs
from gpkit.errors import InputError

Method = Literal["even", "random", "clustered"]
POOL = 20_000  # rows; a random pool of this size shows where the data lie as well as all of them do


def subset(x: ArrayLike, size: int, method: Method = "even", seed: int = 0) -> Indices:
    """Positions of at most `size` rows of x, in order.

    "even" spreads them over the region that x covers, "random" follows the density of x, and
    "clustered" takes the row nearest to each k-means centre.
    """
    if method not in ("even", "random", "clustered"):
        raise InputError(f"method is {method!r}. Choose 'even', 'random' or 'clustered'.")
    if size < 1:
        raise InputError(f"size is {size}. Ask for at least one row.")
    x = as_inputs(x)
    if size >= len(x):
        return np.arange(len(x))
    shuffled = np.random.default_rng(seed).permutation(len(x))
    if method == "random":
        return np.sort(shuffled[:size])
    pool = np.union1d(shuffled[: max(POOL, size)], [x.argmin(axis=0), x.argmax(axis=0)])
    points = (x[pool] - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    if method == "even" and x.shape[1] > 1:
        return np.unique(pool[_farthest_first(points, size)])
    if method == "even":
        targets = np.linspace(points.min(axis=0), points.max(axis=0), size)
    else:
        targets = scipy.cluster.vq.kmeans(
            points, points[np.searchsorted(pool, shuffled[:size])], thresh=1e-3
        )[0]
    return np.unique(pool[scipy.spatial.KDTree(points).query(targets)[1]])


def _farthest_first(points: Array, size: int) -> list[int]:
    chosen, distances = [int(np.argmin(points.sum(axis=1)))], np.full(len(points), np.inf)
    while len(chosen) < size:
        distances = np.minimum(distances, scipy.spatial.distance.cdist(points[chosen[-1:]], points)[0])
        chosen.append(int(np.argmax(distances)))
    return chosen
