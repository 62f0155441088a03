"""From what stands in the boxes to a job's keys, and back."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import msgspec

from gpkit.calibration.job import Job
from gpkit.errors import InputError
from gpkit.teaching.desk.fields import REPEATED, Boxes, field_of

FURTHER = {"x": "further", "y": "replicates"}


class BoxError(InputError):
    def __init__(self, key: str, problem: object) -> None:
        super().__init__(str(problem))
        self.key = key


def value_of(key: str, text: str | tuple[str, ...]) -> Any:
    field = field_of(key)
    if not field or field.read is str or isinstance(text, tuple):
        return text
    try:  # NFKC: a Chinese keyboard types digits and commas at full width
        return field.read(unicodedata.normalize("NFKC", text).replace("−", "-"))
    except InputError as error:
        raise BoxError(key, error) from None


def keys_of(boxes: Boxes) -> dict[str, Any]:
    """As `make_report` takes them."""
    keys: dict[str, Any] = {}
    for key, text in boxes.items():
        *sections, name = key.split(".")
        place = keys
        for section in sections:
            place = place.setdefault(section, {})
        place[name] = value_of(key, text)
    for section in REPEATED.keys() & keys.keys():
        for row, filled in keys[section].items():
            if "name" not in filled:
                raise BoxError(f"{section}.{row}.name", "Give this one a name, or empty its other boxes.")
        keys[section] = list(keys[section].values())
    for axis, key in FURTHER.items():
        if further := keys.pop(key, ()):
            if axis not in keys:
                raise BoxError(axis, "Choose this before further columns.")
            keys[axis] = [keys[axis], *further]
    return keys


def boxes_of(job: Job) -> Boxes:
    """Of every key that has a box."""
    keys = msgspec.to_builtins(job)
    further: Boxes = {}
    for axis, key in FURTHER.items():
        if keys.get(axis):
            keys[axis], *others = keys[axis]
            further |= {key: tuple(map(str, others))} if others else {}
    if job.tolerance:
        keys["tolerance"] = str(job.tolerance)
    if job.names and not isinstance(job.names, str):
        keys["names"] = ", ".join(job.names)
    return {key: text for key, text in _flattened(keys, "") if text and field_of(key)} | further


def written(key: str, value: Any) -> str:
    """As one would type it."""
    if isinstance(value, dict):
        return "; ".join(f"{column}={how}" for column, how in value.items())
    if isinstance(value, list | tuple):
        join = "=" if key == "nominal" else " & "
        points = (each if isinstance(each, list | tuple) else [each] for each in value)
        return "; ".join(join.join(written(key, part) for part in p).replace(";", join) for p in points)
    if isinstance(value, bool):
        return "yes" * value
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _flattened(keys: dict[Any, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in keys.items():
        if key in REPEATED:
            value = dict(enumerate(value))
        if isinstance(value, dict) and key != "transform":
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", written(key, value)
