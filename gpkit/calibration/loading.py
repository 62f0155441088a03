"""A saved calibration, opened for use. Nothing is refitted, and a file that was changed is refused."""

import warnings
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
from gpkit.prediction import GPWarning
from gpkit.saved.model import DAMAGE, checksum

FORMAT_VERSION = 2
# How far a figure may be from version 1's record: shares of U, and of the value, for an exact fit's sake.
SAME, ROUNDING = 1e-3, 1e-7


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
    except DAMAGE as error:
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


def checksum_of(fields: dict[str, Any]) -> str:
    """Of the needed fields. The model has its own."""
    return checksum({key: fields[key] for key in _Needed.__struct_fields__})


def _calibration(fields: dict[str, Any]) -> Calibration | None:
    is_first = fields["format_version"] == 1
    if is_first:
        fields["uncertainties"] = migrate_uncertainties(fields)
    elif fields["checksum"] != checksum_of(fields):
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
    with warnings.catch_warnings(action="ignore", category=GPWarning):
        values, one_reading = calibration.at(x), calibration.at(x, one_reading=True).budget.expanded
    found = [values.value, one_reading, *(np.broadcast_to(term.u, len(x)) for term in values.budget.terms)]
    recorded = np.array(
        [[p["value"], p["U_reading"], *(term["u"] for term in p["budget"])] for p in points]
    ).T
    allowed = SAME * one_reading + ROUNDING * np.abs(values.value).max()
    return np.shape(found) == recorded.shape and bool(np.all(np.abs(found - recorded) <= allowed))
