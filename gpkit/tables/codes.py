"""Numbers that stand for no reading, such as -999. They are only found here: the user decides."""

import re
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

from gpkit.arrays import Array, Indices

# Rows of nines, the ends of 8 and 16 bits, and the overloads of SCPI and of 32-bit floats.
USUAL_CODE = re.compile(r"-99(\.9+)?|-?9{3,}(\.9+)?|-12[78]|-?3276[78]|65535|-?[\d.]+e\+3[78]")
# Gaps, in spans of the other values. Uneven set points are often apart, and seldom far.
APART, FAR = 0.5, 2.0
RELATED = 0.8  # a reading has at least this correlation with its reference, even along a bent curve
SCATTER = 0.05  # values within this share of one another are readings of one set point
MOST_CODES = 2  # at each end of a column


def find_code(values: Array, other_columns: Callable[[], Iterable[Array]]) -> Indices:
    """The rows of a value that is far from all the rest, and is a usual code or is repeated."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for low, high in product(range(MOST_CODES + 1), repeat=2):
        rest, ends = levels[low : max(len(levels) - high, 0)], [*range(low), *range(-high, 0)]
        usual = [i for i in ends if len(rest) and USUAL_CODE.fullmatch(f"{levels[i]:.15g}")]
        usual = [i for i in usual if _is_apart(levels[[i]], rest, APART)]
        others = [i for i in ends if i not in usual]
        # The rest must outnumber them well, or a few set points would look like codes around a cluster.
        if len(rest) > 2 * len(others) and all(counts[i] > 1 and _is_far(levels[i], rest) for i in others):
            for i in usual + others:
                may_be_real = i in others or str(levels[i]).startswith("999")  # 999.9 at a set point of 1000
                if not (may_be_real and _is_confirmed(levels[i], values, rest, other_columns())):
                    return np.flatnonzero(values == levels[i])
    return np.array([], np.intp)


def _is_far(level: float, rest: Array) -> bool:
    """After 1, 10 and 100, a 1000 is not: on a log scale it is within two steps."""
    inwards = rest[::-1] if level > rest[-1] else rest
    outer = inwards[0]
    inner = inwards[np.argmax(np.abs(inwards - outer) > SCATTER * abs(outer))]
    with np.errstate(all="ignore"):
        is_next_step = inner / outer > 0 and 1 < level / outer <= (outer / inner) ** 2
    return not is_next_step and _is_apart(np.array([level]), rest, FAR)


def _is_apart(some: Array, rest: Array, spans: float) -> bool:
    low, high = float(rest.min()), float(rest.max())
    return max(low - float(some.max()), float(some.min()) - high) > spans * (high - low)


def _is_confirmed(level: float, values: Array, rest: Array, other_columns: Iterable[Array]) -> bool:
    """At a far set point or a blank, the related columns are far out too. With none related, all must be."""
    verdicts, related, inside = [], [], (values >= rest[0]) & (values <= rest[-1])
    for other in other_columns:
        some, known = other[(values == level) & ~np.isnan(other)], inside & ~np.isnan(other)
        if len(some) and known.sum() > 1 and np.nanmin(other) < np.nanmax(other):
            is_coded_too = level != 0 and (some == level).all()
            verdicts.append(_is_apart(some, other[known], APART) and not is_coded_too)
            with np.errstate(all="ignore"):
                related += verdicts[-1:] * bool(abs(np.corrcoef(values[known], other[known])[0, 1]) > RELATED)
    return bool(verdicts) and all(related or verdicts)
