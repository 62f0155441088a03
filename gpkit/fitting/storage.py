"""A fitted model as plain data: tables of objects that refer to one another by position.

Only the classes in `TYPES` can be rebuilt, so opening a file never runs anything that it names.
The field names of those classes are part of the saved format.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from gpkit import kernels
from gpkit.errors import InputError
from gpkit.fitting.evidence import Hypothesis
from gpkit.fitting.grid import Focused
from gpkit.fitting.member import Member, Nothing
from gpkit.fitting.mixture import Mixture
from gpkit.fitting.noise import NoiseShape, Sharing
from gpkit.fitting.patchwork import Patchwork
from gpkit.fitting.readings import Readings
from gpkit.fitting.transform import BoxCox
from gpkit.fitting.trend import Backbone
from gpkit.prediction import Finding

_KERNELS = [k for k in vars(kernels).values() if isinstance(k, type) and issubclass(k, kernels.Kernel)]
_PARTS = [
    Backbone,
    BoxCox,
    Finding,
    Hypothesis,
    Member,
    Mixture,
    NoiseShape,
    Nothing,
    Patchwork,
    Readings,
    Focused,
    Sharing,
]
TYPES: dict[str, Any] = {cls.__name__: cls for cls in (*_KERNELS, *_PARTS)}
del TYPES["Formula"]  # a function is no data


def pack(model: Any) -> dict[str, Any]:
    objects: list[dict[str, Any]] = []
    positions: dict[int, int] = {}  # members share their readings, which are stored once

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray) or is_dataclass(value):
            if id(value) not in positions:
                objects.append(_array(value) if isinstance(value, np.ndarray) else record(value))
                positions[id(value)] = len(objects) - 1
            return {"object": positions[id(value)]}
        if isinstance(value, tuple | list):
            return [plain(item) for item in value]
        value = value.item() if isinstance(value, np.generic) else value
        return {"infinite": True} if value == np.inf else value

    def record(value: Any) -> dict[str, Any]:
        name = type(value).__name__
        if value is not model and TYPES.get(name) is not type(value):
            raise InputError(f"A model that uses {name} cannot be saved. Use the kernels in gpkit.kernels.")
        return {"type": name} | {field.name: plain(getattr(value, field.name)) for field in fields(value)}

    top = record(model)
    return top | {"objects": objects}


def unpack(saved: Mapping[str, Any]) -> dict[str, Any]:
    """The model's fields by name."""
    objects: list[Any] = []

    def value_of(item: Any) -> Any:
        if isinstance(item, list):
            return tuple(value_of(part) for part in item)
        if isinstance(item, dict):
            return objects[item["object"]] if "object" in item else np.inf
        return item

    def arguments(record: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value_of(item) for name, item in record.items() if name not in ("type", "objects")}

    for record in saved["objects"]:
        if record["type"] in ("floats", "integers"):
            values = np.array(record["values"], dtype=float if record["type"] == "floats" else np.intp)
            objects.append(np.broadcast_to(values, np.prod(record["shape"])).reshape(record["shape"]).copy())
        else:
            objects.append(TYPES[record["type"]](**arguments(record)))
    top = arguments(saved)
    return top | {"outliers": list(top["outliers"]), "findings": list(top["findings"])}


def _array(array: np.ndarray) -> dict[str, Any]:
    flat = array.ravel()
    flat = flat[:1] if np.all(flat == flat[:1]) else flat  # one value stands for a constant array
    values = np.where(np.isnan(flat), None, flat) if np.isnan(flat).any() else flat  # type: ignore[call-overload]
    return {
        "type": "floats" if array.dtype.kind == "f" else "integers",
        "shape": list(array.shape),
        "values": values.tolist(),
    }
