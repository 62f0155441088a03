"""Where to stretch the axis, for a curve that changes fast in a few places: a saturation, or peaks."""

from collections.abc import Iterator

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.evidence import Candidate
from gpkit.predictive.kernels import WarpedMatern52

PLACES_PER_WARP = 7  # fewer cannot place one
# A warp's width as a share of the span, and its tail in widths. At a bend, the curve sets the width.
WIDTH_AT_END, TAIL_AT_END, WIDTHS_AT_BEND, TAIL_AT_BEND = 0.08, 3, (0.003, 0.04), 2
BEND_POINTS, BEND_POWER = (
    41,
    4,
)  # where bends are sought, besides the readings; and how the sharpest is favoured
MOST_PEAKS, STANDS_OUT, LEAST_SHARE = 10, 8, 0.04  # times the median bend, and of the sharpest
PEAK_POINTS, CLEAR_OF = 4, 8  # on each side of a peak's top: that set its width, and that hold no other


def warps(best: Candidate, values: Array) -> Iterator[tuple[WarpedMatern52, float]]:
    """With their probabilities. `values` are the distinct x, and `best` says where the curve bends."""
    if not (most := len(values) // PLACES_PER_WARP):
        return
    low, span = values[0], values[-1] - values[0]
    u = np.unique(np.round(np.append((values - low) / span, np.linspace(0, 1, BEND_POINTS)), 3))
    slopes = np.diff(best.component.posterior.curve(low + span * u).mean) / np.diff(u)
    gaps, u = u[2:] - u[:-2], u[1:-1]
    bends = np.abs(np.diff(slopes)) / gaps
    weights = ((bends / (bends.max() + 1e-300)) ** BEND_POWER + 1e-12) * gaps

    def around(rows: slice) -> tuple[float, float]:
        centre = u[rows] @ weights[rows] / weights[rows].sum()
        width = np.sqrt((u[rows] - centre) ** 2 @ weights[rows] / weights[rows].sum())
        return float(centre), float(min(max(width, WIDTHS_AT_BEND[0]), WIDTHS_AT_BEND[1]))

    def warped(centre: Array | float, width: Array | float, tail: float) -> WarpedMatern52:
        return WarpedMatern52(
            centre=low + span * centre, width=span * width, tail=tail * float(np.mean(width))
        )

    centre, width = around(slice(None))
    yield warped(float(centre > 0.5), WIDTH_AT_END, TAIL_AT_END), priors.WARPED_AT_END
    if most > 1:
        yield warped(centre, width, TAIL_AT_BEND), priors.WARPED_AT_BEND
    if 1 < len(tops := _tops(bends)) < most:
        centres, widths = np.transpose(
            [around(slice(max(i - PEAK_POINTS, 0), i + PEAK_POINTS + 1)) for i in tops]
        )
        yield warped(centres, widths, TAIL_AT_BEND / len(tops)), priors.WARPED_AT_BEND ** len(tops)


def _tops(bends: Array) -> list[int]:
    """The positions of separate bends that stand out."""
    left, least = bends.copy(), max(STANDS_OUT * np.median(bends), LEAST_SHARE * bends.max())
    tops: list[int] = []
    while len(tops) < MOST_PEAKS and left[top := int(left.argmax())] > least:
        tops.append(top)
        left[max(top - CLEAR_OF, 0) : top + CLEAR_OF + 1] = 0
    return tops
