"""A saved calibration, opened for use. Nothing is refitted, and a file that was changed is refused."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gpkit.calibration.curve import Calibration
from gpkit.calibration.migration import migrate_uncertainties
from gpkit.calibration.roles import Quantity, Roles
from gpkit.calibration.uncertainties import Uncertainties
from gpkit.errors import InputError
from gpkit.fitting.model import Model

FORMAT_VERSION = 2
SAME = 1e-3  # of a figure that version 1 recorded


class _Needed(msgspec.Struct):
    """With the model, these fields make a calibration work again."""

    inputs: tuple[Quantity, ...]
    output: Quantity
    roles: Roles
    uncertainties: Uncertainties


def load(path: str | Path) -> Model:
    """The model in a saved calibration, with curve, reading and invert."""
    return load_calibration(path).model


def load_calibration(path: str | Path) -> Calibration:
    try:
        fields = msgspec.json.decode(Path(path).read_bytes())
        found = msgspec.convert(fields["format_version"], int)
        calibration = _calibration(fields) if 1 <= found <= FORMAT_VERSION else None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a gpkit calibration, or is damaged ({problem}). "
            "`gpkit report DATA -o calibration.json` writes one."
        ) from None
    if not 1 <= found <= FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {found}; this gpkit reads 1 to {FORMAT_VERSION}. Upgrade gpkit."
        )
    if calibration is None:
        raise InputError(
            f"{path} has measured points but no curve, because there were too few. Make it again with more "
            "set points, or with --model line."
        )
    return calibration


def checksum(fields: dict[str, Any]) -> str:
    """Of the needed fields' values, however a JSON tool has since spaced, ordered or written them."""
    needed = json.loads(json.dumps([fields[key] for key in _Needed.__struct_fields__]), parse_int=float)
    return hashlib.sha256(json.dumps(needed, sort_keys=True).encode()).hexdigest()


def _calibration(fields: dict[str, Any]) -> Calibration | None:
    is_first = fields["format_version"] == 1
    if is_first:
        fields["uncertainties"] = migrate_uncertainties(fields)
    elif fields["checksum"] != checksum(fields):
        raise ValueError("its columns, roles or uncertainties have been changed")
    if fields["model"] is None and not is_first and not fields["points"]:
        return None
    saved = msgspec.convert(fields, _Needed)
    model = Model.from_dict(fields["model"])
    calibration = Calibration(model, saved.inputs, saved.output, saved.roles, saved.uncertainties)
    if is_first and not _agrees_with_record(calibration, fields["points"]):
        raise ValueError("it no longer gives the results that it records")
    return calibration


def _agrees_with_record(calibration: Calibration, points: list[dict[str, Any]]) -> bool:
    """Version 1 has no checksum, but it states its own results."""
    roles, names = calibration.roles, tuple(quantity.name for quantity in calibration.inputs)
    is_forward = roles.reference == "y" or roles.is_drift or roles.y_is != "value"
    if (roles.reading == "x", roles.is_comparison, names) != (
        is_forward,
        "error" in points[0],
        tuple(calibration.model.names),
    ):
        return False
    x = np.array([np.ravel(point["x"]) for point in points], dtype=float)
    inside = ~calibration.is_outside(x)
    x, points = x[inside], [point for point, is_inside in zip(points, inside, strict=True) if is_inside]
    if not points:
        return True
    values, one_reading = calibration.at(x), calibration.at(x, one_reading=True).budget.expanded
    found = [one_reading, *(np.broadcast_to(term.u, len(x)) for term in values.budget.terms[1:])]
    recorded = np.array([[p["U_reading"], *(term["u"] for term in p["budget"][1:])] for p in points]).T
    rounding = 1e-7 * np.abs(values.value).max() + SAME * one_reading  # an exact fit's U is only rounding
    return np.shape(found) == recorded.shape and bool(np.all(np.abs(found - recorded) <= rounding))
