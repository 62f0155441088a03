"""Models and calibrations saved by earlier releases, rewritten as data of today's version.

Version 1, from 0.1.0, listed that release's objects by class and field name, and left some of its rules to be
applied again on loading. They are frozen here. This file must not follow the rest of gpkit as it changes.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.saved.schema import require

Fields = dict[str, Any]

KERNELS = {
    "RBF": "rbf",
    "Matern12": "matern-1/2",
    "Matern32": "matern-3/2",
    "Matern52": "matern-5/2",
    "Focused": "warped-matern-5/2",
    "RationalQuadratic": "rational-quadratic",
    "Periodic": "periodic",
    "Linear": "linear",
    "Constant": "constant",
    "Nothing": "zero",
    "Sum": "sum",
    "Product": "product",
    "OnInputs": "on-inputs",
}
RENAMED = {"Focused": "WarpedMatern52", "focus": "centre", "reach": "width"}
ROUNDING, LARGEST_LOG_SD_VARIANCE, MOST_INPUTS = 2e-16, 0.12, 100


def is_version_1(data: object) -> bool:
    return isinstance(data, Mapping) and "objects" in data and "format_version" not in data


def from_version_1(data: Mapping[str, Any]) -> Fields:
    model = _linked(data)
    x, y, places, mixture = model["x"], model["y"], model["places"], model["mixture"]
    used = np.flatnonzero(places >= 0)
    originals = used[np.unique(places[used], return_index=True)[1]][places[used]]
    _check_rows(model, used)
    require((mixture["type"] == "Patchwork") == ("borders" in mixture), "its pieces have no borders")
    # Components refer to these lists by position.
    hypotheses = {id(each["hypothesis"]): each["hypothesis"] for each in mixture["members"]}
    shapes = {
        id(s): s
        for each in mixture["members"]
        for s in (each["noise"][1], each["modulation"])
        if s["knots"] != []
    }
    positions = {key: i for listed in (hypotheses, shapes) for i, key in enumerate(listed)}
    return {
        "format_version": 2,
        "inputs": [
            {"name": name, "values": _cells(column)}
            for name, column in zip(_items(model["names"]), x.T, strict=True)
        ],
        "y": _cells(y),
        "given_noise": _given_noise(model, used),
        "unused_rows": np.flatnonzero(places < 0).tolist(),
        "copies": np.column_stack([used, originals])[used != originals].tolist(),
        "outliers": model["outliers"],
        "findings": list(map(_finding, model["findings"])),
        "resolution": model["resolution"],
        "noise_floor": model["data"]["floor"],
        "combination": {"kind": "pieces", "borders": mixture["borders"]}
        if "borders" in mixture
        else {"kind": "matched-moments"},
        "components": [_component(each, model, positions) for each in mixture["members"]],
        "observations": list(map(_observations, hypotheses.values())),
        "noise_shapes": list(map(_noise_shape, shapes.values())),
        "checks": [],
    }


def job_of(fields: Fields) -> Fields:
    """The keys of the job in a saved calibration."""
    job: Fields = fields["job"]
    if fields.get("format_version") != 1:
        return job
    terms = [_meant(term) for term in job.get("type_b", [])]
    return job | {"type_b": terms}


def uncertainties_of_version_1(fields: Fields) -> Fields:
    """Version 1 kept its type B terms only in the job, and took k from Student's t whatever their shape."""
    job, reference = job_of(fields), fields["roles"]["reference"]
    terms: list[Fields] = []
    if "reference_u" in job or "reference_percent" in job:
        sizes = {"size": job.get("reference_u", 0.0), "percent": job.get("reference_percent", 0.0)}
        terms.append({"source": "reference", "axis": "x" if reference == "x" else "y", **sizes})
    if job.get("resolution"):
        size = job["resolution"] / 12**0.5
        terms.append({"source": "resolution", "axis": "x" if reference == "y" else "y", "size": size})
    for term in job["type_b"]:
        shape = {"rectangular": 3, "triangular": 6, "u-shaped": 2}[term.get("distribution", "rectangular")]
        divisors = {"u": 1, "expanded": term.get("k", 2), "half_width": shape**0.5}
        (size,) = (term[key] / divisor for key, divisor in divisors.items() if key in term)
        kept = {key: term[key] for key in ("name", "sensitivity", "dof") if key in term}
        sizes = {"percent" if term.get("percent") else "size": size}
        terms.append({"source": "other", "axis": term.get("axis", "y"), **sizes, **kept})
    rules = {
        "level": job.get("level", 0.95),
        "k": None,
        "floor": job.get("floor", 0.0),
        "dominant_share": None,
    }
    return {"terms": terms, **rules}


def _meant(term: Fields) -> Fields:
    """Without the keys that version 1 accepted and ignored."""
    ignored = (
        {"k"} if "half_width" in term else {"distribution"} if "expanded" in term else {"k", "distribution"}
    )
    return {key: value for key, value in term.items() if key not in ignored}


def _linked(data: Mapping[str, Any]) -> Fields:
    """The model's fields, with each reference replaced by the earlier object that it names."""
    objects: dict[int, Any] = {}
    largest = MOST_INPUTS * max(len(record["values"]) for record in data["objects"] if "values" in record)

    def value_of(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(value_of, item))
        if isinstance(item, dict):
            return np.inf if item == {"infinite": True} else objects[item["object"]]
        return item

    def fields_of(record: Mapping[str, Any]) -> Fields:
        return {name: value_of(record[name]) for name in record if name != "objects"}

    for position, record in enumerate(data["objects"]):
        if record["type"] in ("floats", "integers"):
            values = np.array(
                _items(record["values"]), dtype=float if record["type"] == "floats" else np.intp
            )
            require(0 < np.prod(record["shape"]) <= largest, "an array has an impossible shape")
            objects[position] = np.broadcast_to(values, np.prod(record["shape"])).reshape(record["shape"])
        else:
            objects[position] = fields_of(record)
    return fields_of(data)


def _check_rows(model: Fields, used: Indices) -> None:
    """The rows were stored twice, as given and as fitted, so damage to either shows."""
    fitted, places = model["data"], model["places"]
    require(
        model["x"].ndim == 2 and model["y"].shape == places.shape == model["x"].shape[:1],
        "its rows do not match",
    )
    ranks, first = np.unique(places[used], return_index=True)
    require(np.array_equal(ranks, np.arange(len(fitted["y"]))), "its rows do not match")
    given = zip([*model["x"].T, model["y"]], [*model["x_transforms"], model["y_transform"]], strict=True)
    for (values, scale), stored in zip(given, [*fitted["x"].T, fitted["y"]], strict=True):
        values = values[used[first]]
        values = values if scale is None else scipy.special.boxcox(values / scale["unit"], scale["power"])
        require(
            np.allclose(values, stored, 0, 1e-9 * np.ptp(stored)), "its two copies of the readings differ"
        )


def _given_noise(model: Fields, used: Indices) -> list[float | None] | None:
    if not model["data"]["known"]:
        return None
    sd, scale = np.full(len(model["y"]), np.nan), model["y_transform"]
    sd[used] = model["data"]["sd"][model["places"][used]]
    return _cells(sd * scale["unit"] * (model["y"] / scale["unit"]) ** (1 - scale["power"]) if scale else sd)


def _finding(finding: Fields) -> Fields:
    value = None if finding["value"] == np.inf else finding["value"]
    return {name: finding[name] for name in ("code", "message", "rows", "inputs")} | {"value": value}


def _component(member: Fields, model: Fields, positions: dict[int, int]) -> Fields:
    trend, (noise_sd, noise_shape) = member["hypothesis"]["trend"], member["noise"]
    require(member["dof"] is not None, "a component has no degrees of freedom")
    return {
        "label": RENAMED.get(member["name"], member["name"]),
        "weight": member["weight"],
        "kernel": _kernel(member["kernel"]),
        "trend": {name: trend[name] for name in ("level", "centre", "half_span", "terms", "steps")},
        "observations": positions[id(member["hypothesis"])],
        "noise_scale": member["noise_scale"],
        "dof": None if member["dof"] == np.inf else member["dof"],
        "noise_sd": noise_sd,
        "rounding": 0.0 if member["kernel"]["type"] == "Nothing" else ROUNDING,
        "noise_shape": positions.get(id(noise_shape)),
        "band_factor": positions.get(id(member["modulation"])),
        "inducing": None if member["inducing"] is None else member["inducing"].T.tolist(),
        "x_scales": list(map(_scale, model["x_transforms"])),
        "y_scale": _scale(model["y_transform"]),
    }


def _kernel(kernel: Fields) -> Fields:
    kind = KERNELS[kernel["type"]]
    if kind in ("sum", "product", "on-inputs"):
        inputs = kernel["inputs"] if kind == "on-inputs" else []
        return {"kind": kind, "parts": list(map(_kernel, kernel["parts"])), "inputs": inputs}
    return {"kind": kind, "parameters": {RENAMED.get(k, k): v for k, v in kernel.items() if k != "type"}}


def _scale(scale: Fields | None) -> Fields | None:
    return None if scale is None else {"kind": "box-cox", "power": scale["power"], "unit": scale["unit"]}


def _noise_shape(shape: Fields) -> Fields:
    knots, log_sd, variance = (
        [each.tolist() for each in _items(shape[name])] for name in ("knots", "log_sd", "doubt")
    )
    return {
        "knots": knots,
        "log_sd": log_sd,
        "variance": variance,
        "largest_variance": LARGEST_LOG_SD_VARIANCE,
    }


def _observations(hypothesis: Fields) -> Fields:
    data, shape, sharing = hypothesis["data"], hypothesis["shape"], hypothesis["sharing"]
    log_sd = np.zeros(len(data["y"]))
    for i, (knots, values) in enumerate(zip(_items(shape["knots"]), _items(shape["log_sd"]), strict=True)):
        log_sd += np.interp(data["x"][:, i], knots, values)
    points = {"x": data["x"].T.tolist(), "y": data["y"].tolist()}
    observations = {"points": points, "sd": (data["sd"] * np.exp(log_sd)).tolist()}
    if sharing is None:
        return observations
    require(sharing["among"] in ("rows", "set points"), "its errors are shared in an unknown way")
    correlation = (
        {"kind": "serial", "memory": sharing["memory"]}
        if sharing["among"] == "rows"
        else {"kind": "groups", "labels": _set_points(data["x"]).tolist()}
    )
    return observations | {"correlation": correlation | {"share": sharing["share"]}}


def _set_points(x: Array) -> Indices:
    """Rows share a label if each input is equal, or lies in one of a few tight clusters."""
    levels = []
    for column in x.T:
        values, level = np.unique(column, return_inverse=True)
        gaps, span = np.diff(values), np.ptp(values)
        cluster = np.append(0, np.cumsum(gaps > span / 100))
        is_tight = max(np.ptp(values[cluster == each]) for each in set(cluster)) < span / 300
        is_repeated = 2 * cluster[-1] < len(x) and np.median(np.bincount(cluster[level])) > 1
        levels.append(cluster[level] if is_tight and is_repeated else level)
    return np.unique(np.transpose(levels), axis=0, return_inverse=True)[1].ravel()


def _items(value: Any) -> list[Any]:
    require(isinstance(value, list), f"{value!r:.40} should be a list")
    return list(value)


def _cells(values: Array) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]
