"""Turn what a caller passes into float arrays, or say what is wrong with it."""

from datetime import UTC, date, datetime, time

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpkit.errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def as_floats(values: ArrayLike, name: str, *, allow_missing: bool = False) -> Array:
    """Finite floats of any shape. With `allow_missing`, None, NaN and masked entries become NaN."""
    try:
        raw = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths. Give every row the same length.") from None
    if raw.dtype.kind in "Mm":
        # Dates count seconds since 1970, whatever precision they were stored in.
        elapsed = raw - np.datetime64(0, "s") if raw.dtype.kind == "M" else raw
        floats = np.asarray(elapsed / np.timedelta64(1, "s"))
    elif raw.dtype.kind in "biuf":
        floats = raw.astype(float, copy=False)
    else:
        cells = np.asarray(values, dtype=object)
        floats = np.array([_as_float(cell, name, at) for at, cell in np.ndenumerate(cells)]).reshape(
            raw.shape
        )
    if np.ma.isMaskedArray(values):
        floats = np.where(np.ma.getmaskarray(values), np.nan, floats)
    bad = np.isinf(floats) if allow_missing else ~np.isfinite(floats)
    if bad.any():
        at = tuple(np.argwhere(bad)[0])
        raise InputError(f"{_place(name, at)} is {floats[at]}, not a finite number. Correct or remove it.")
    return floats


def as_inputs(
    x: ArrayLike, name: str = "x", *, width: int | None = None, allow_missing: bool = False
) -> Array:
    """Shape (n, d): a row per point and a column per input. `width` is the d that a model expects."""
    points = as_floats(x, name, allow_missing=allow_missing)
    if points.ndim > 2 or (points.ndim == 2 and points.shape[1] == 0):
        raise InputError(
            f"{name} has shape {points.shape}. Pass shape (n,) for one input or (n, d) for several."
        )
    if points.ndim < 2:
        is_one_point = width is not None and points.size == width
        points = points.reshape((1, -1) if is_one_point else (-1, 1))
    if width is not None and points.shape[1] != width:
        raise InputError(
            f"{name} has shape {np.shape(x)}, but the model has {width} input(s). Pass shape (m, {width})."
        )
    return points


def as_readings(y: ArrayLike, n: int, name: str = "y", *, allow_missing: bool = False) -> Array:
    """Shape (n,): one value per point."""
    values = np.atleast_1d(as_floats(y, name, allow_missing=allow_missing))
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(f"{name} has shape {values.shape}. Pass one value per point: shape ({n},).")
    if len(values) != n:
        raise InputError(
            f"There are {n} points but {name} has {len(values)} values. Pass one value per point."
        )
    return values


def _as_float(cell: object, name: str, at: tuple[int, ...]) -> float:
    if cell is None or str(cell) in ("<NA>", "NaT"):  # how pandas writes an empty cell
        return np.nan
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not isinstance(cell, str | bytes | complex) and hasattr(cell, "__float__"):
        return float(cell)
    raise InputError(
        f"{_place(name, at)} is {cell!r} ({type(cell).__name__}), not a real number. "
        "Convert it, or read the file with gpkit.read_table."
    )


def _place(name: str, at: tuple[int, ...]) -> str:
    return f"{name}[{', '.join(map(str, at))}]" if at else name
