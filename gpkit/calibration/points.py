"""Where results are stated: the user's points, the points that were set, or round numbers."""

from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np

from gpkit.arrays import Array

MAX_STATED = 21
DAY = 86_400


def round_values(low: float, high: float, count: int = 10, is_date: bool = False) -> Array:
    """At most count + 1 round values between low and high."""
    from matplotlib import dates, ticker  # here, so that `apply` starts without them

    if not high > low:
        return np.array([low])
    if is_date and high - low > count:
        locator = dates.AutoDateLocator(minticks=count // 3, maxticks=count + 1)
        ticks = locator.tick_values(*(dates.num2date(seconds / DAY) for seconds in (low, high)))
        values = np.round(np.asarray(ticks) * DAY)
    else:
        ticks = ticker.MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high)
        values = np.round(ticks, 1 - int(np.floor(np.log10((high - low) / count))))
    slack = 1e-9 * (high - low)
    values = np.clip(values[(low - slack <= values) & (values <= high + slack)], low, high) + 0.0
    return values if len(values) else np.array([low, high])


def settable(low: float, high: float, count: int, is_date: bool = False) -> Array:
    """Round values and both ends."""
    return np.union1d(round_values(low, high, count, is_date), [low, high])


def round_cover(low: float, high: float, is_date: bool = False, ends: Array | None = None) -> Array:
    """Round values, and a value at each end of the range that they do not come close to."""
    inner = round_values(low, high, 16, is_date)
    if ends is None:
        ends = round_values(low, high, 500, is_date)[[0, -1]]
    is_needed = np.abs(ends - inner[[0, -1]]) > (high - low) / 100
    return np.union1d(inner, ends[is_needed])


def default_points(x: Array, is_date: bool) -> Array:
    """The values of x if it has few, else round values across its range."""
    distinct = np.unique(x)
    if len(distinct) <= MAX_STATED:
        return distinct
    low, high = ends = distinct[[0, -1]]
    if is_date or not is_logarithmic(distinct):
        return round_cover(low, high, is_date, ends)
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high))
    values = np.outer(decades, [1, 2, 5] if len(decades) < 7 else [1]).ravel()
    return np.union1d(values[(low < values) & (values < high)], ends)


def is_logarithmic(x: Array) -> bool:
    """Spread over decades, so that even steps would skip most of the readings."""
    return bool(x.min() > 0 and x.max() > 100 * x.min() and np.median(x) < x.max() / 15)


def typical(x: Array) -> Array:
    """For each input, a value that was measured, from the middle of its values."""
    return np.asarray(np.quantile(x, 0.5, axis=0, method="lower"))


def along(held: Array, position: int, values: Array) -> Array:
    """Points at which one input takes `values` and the others stay as in `held`."""
    points = np.tile(held, (len(values), 1))
    points[:, position] = values
    return points


def as_datetime(seconds: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=round(seconds, 3))


def as_written(value: float) -> Decimal:
    """The number without what binary arithmetic added to it, as in 0.100000000000023."""
    short = f"{value:.9g}"
    return Decimal(short if abs(float(short) - value) <= 1e-12 * abs(value) else f"{value:.15g}")
