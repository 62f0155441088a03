"""A noise shape on offer, and the shapes that need no learning: those in proportion to y."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from gpkit.fitting.candidates.evidence import Hypothesis
from gpkit.predictive.noise import NoiseShape, SharedErrors

DECADES, LOW = 30, 0.25  # the largest |y| must be so many times this quantile
ODDS = 1.0  # over decades, such noise is as usual as even noise
FLOOR_STEP = 4  # the factor between the floors that are tried
LOWEST = 0.05  # the quantile of |y| at which the floors begin
UNSURE = 0.05  # the variance of the log sd, since the floor is one of a few
LARGEST_SHARE = 0.1  # of y. The shape is taken from y, so with no limit any peak would pass for noise
KNOTS_PER_GAP, MOST_KNOTS = 4, 400


class Shaped(NamedTuple):
    shape: NoiseShape
    log_odds: float
    largest_scale: float = np.inf

    def given_to(self, even: Hypothesis, has_even_shared: bool = False) -> Hypothesis:
        """With `has_even_shared`, only the independent noise follows the shape."""
        if (shared := even.shared) and has_even_shared:
            sd = self.shape(even.data.x)[:, None]
            evening = np.sqrt(np.mean(sd**2)) / sd
            sources = [
                replace(s, loadings=evening * (1.0 if s.loadings is None else s.loadings))
                for s in shared.sources
            ]
            shared = SharedErrors(tuple(sources))
        return even.but(self.log_odds, shape=self.shape, shared=shared, largest_scale=self.largest_scale)


def proportional_shapes(even: Hypothesis) -> Iterator[Shaped]:
    """sd ∝ √(y² + floor²), for y of either sign. Over decades that is too steep a shape to learn."""
    seen, sizes = even.observations, np.abs(even.observations.y)
    if not even.data.is_one_axis or even.data.is_on_log_y or np.mean(DECADES * sizes < sizes.max()) <= LOW:
        return
    x, place = np.unique(seen.x[:, 0], return_inverse=True)
    ranks, count = np.arange(len(x)), min(KNOTS_PER_GAP * (len(x) - 1) + 1, MOST_KNOTS)
    y = scipy.ndimage.median_filter(
        scipy.ndimage.median(seen.y, place, ranks), 3, mode="nearest"
    )  # no spikes
    knots = np.interp(np.linspace(0, ranks[-1], count), ranks, x)
    least = max(np.quantile(sizes[sizes > 0], LOWEST), 1e-9 * sizes.max())
    for log_floor in np.arange(np.log(least), np.log(sizes.max()), np.log(FLOOR_STEP)):
        log_sd = np.log(np.hypot(np.interp(knots, x, y), np.exp(log_floor)))
        shape = NoiseShape((knots,), (log_sd - log_sd.mean(),), (np.full(count, UNSURE),), UNSURE)
        yield Shaped(shape, np.log(ODDS), LARGEST_SHARE * np.exp(log_sd.mean()))
