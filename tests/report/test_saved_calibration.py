"""The saved calibration: it opens as it was issued, or not at all."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest

import gpkit
from gpkit import datasets
from gpkit.calibration.job_file import make_job
from gpkit.calibration.loading import FORMAT_VERSION, load_calibration
from gpkit.errors import InputError
from gpkit.report.apply import apply

SAMPLES = Path(__file__).with_name("samples")
WITH_TYPE_B = Path(__file__).parents[1] / "saved" / "v1" / "small.json"


def test_load_reproduces_the_model():
    model = gpkit.make_report(datasets.sensor_warmup().path, "saved.json").model
    json.loads(Path("saved.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    loaded, x = gpkit.load("saved.json"), np.linspace(0, 120, 9)
    for method, given in (("curve", x), ("reading", x), ("invert", [25, 30])):
        before, after = (getattr(each, method)(given).interval() for each in (model, loaded))
        assert np.array(after) == pytest.approx(np.array(before), rel=1e-10)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_the_committed_sample_of_each_format_still_loads(version):
    path = SAMPLES / f"calibration-v{version}.json"
    points = json.loads(path.read_text(encoding="utf-8"))["points"]
    values = load_calibration(path).at(np.array([[point["x"]] for point in points]))
    assert values.value == pytest.approx([point["value"] for point in points], rel=1e-8)
    assert values.budget.expanded == pytest.approx([point["U"] for point in points], rel=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not a gpkit"),
        ("[]", "not a gpkit"),
        ('{"format_version": 1}', "damaged"),
        ('{"format_version": 9}', "Upgrade"),
    ],
)
def test_load_says_what_is_wrong(text, message):
    Path("bad.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        gpkit.load("bad.json")


def places(data, path=()):
    """Of every field, at any depth."""
    children = (
        data.items() if isinstance(data, dict) else enumerate(data[:3]) if isinstance(data, list) else ()
    )
    for key, value in children:
        yield (*path, key)
        yield from places(value, (*path, key))


def corruptions(fields):
    for *parents, last in places(fields | {"model": None}):
        for change in ("delete", None, "text", [], lambda value: not value if value is True else value * 2):
            damaged = holder = copy.deepcopy(fields)
            for key in parents:
                holder = holder[key]
            if change == "delete":
                del holder[last]
            elif not callable(change):
                holder[last] = change
            elif isinstance(holder[last], int | float):
                holder[last] = change(holder[last])
            yield (*parents, last), damaged


@pytest.mark.parametrize("version", [1, FORMAT_VERSION])
def test_a_changed_field_gives_an_error_or_the_same_values(csv, version):
    fields = json.loads(WITH_TYPE_B.read_text(encoding="utf-8"))
    if version > 1:
        x = np.arange(1.0, 11)
        file = csv("Reference,Output", x, 1.02 * x + np.cos(9 * x) / 50)
        fields = json.loads(gpkit.make_report(file, job=WITH_TYPE_B, x=1, model="line").render("json"))
    readings = csv("Output", [3.0, 5.0, 8.0], name="new.csv")

    def values(data):
        Path("saved.json").write_text(json.dumps(data))
        return np.array([apply("saved.json", readings, column=1).figures[key] for key in ("value", "U")])

    right, refused = values(fields), 0
    for place, damaged in corruptions(fields):
        try:
            found = values(damaged)
        except InputError:
            refused += 1
        else:
            assert found == pytest.approx(right, abs=2e-3 * right[1].min()), place
    assert refused > 50


def test_a_changed_number_in_a_model_of_version_1_is_found_by_its_recorded_points():
    fields = json.loads(WITH_TYPE_B.read_text(encoding="utf-8"))
    members = [each for each in fields["model"]["objects"] if each["type"] == "Member"]
    max(members, key=lambda each: each["weight"])["noise_scale"] *= 2
    Path("old.json").write_text(json.dumps(fields))
    with pytest.raises(InputError, match="no longer gives"):
        gpkit.load("old.json")


def test_a_job_of_version_1_opens_without_the_keys_that_it_ignored():
    fields = json.loads(WITH_TYPE_B.read_text(encoding="utf-8"))
    fields["job"]["type_b"][0]["k"] = 3.0
    Path("old.json").write_text(json.dumps(fields))
    assert make_job("old.json").type_b[0].standard_uncertainty == pytest.approx(0.02 / 3**0.5)
    assert load_calibration("old.json").uncertainties == load_calibration(WITH_TYPE_B).uncertainties


def test_measured_points_alone_cannot_convert_readings(csv):
    gpkit.make_report(csv("Reference,Reading", [5, 5], [5.1, 5.2]), "saved.json")
    with pytest.raises(InputError, match="no curve"):
        gpkit.load("saved.json")


def test_a_point_that_version_1_recorded_without_a_finite_u_is_no_damage():
    fields = json.loads(WITH_TYPE_B.read_text(encoding="utf-8"))
    fields["points"][0] |= {"U": None, "U_reading": None}
    Path("old.json").write_text(json.dumps(fields))
    assert gpkit.load("old.json").noise_sd == pytest.approx(fields["noise_sd"])
