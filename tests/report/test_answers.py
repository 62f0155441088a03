"""Assays, the change since last time, and how long to wait."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import gpkit
from gpkit import datasets, make_report
from gpkit.calibration.curve import STATUSES
from gpkit.errors import InputError
from gpkit.report.apply import apply

AMOUNTS = np.repeat([0.0, 1, 2, 5, 10], 3)
SIGNALS = 0.01 + 0.05 * AMOUNTS + np.random.default_rng(0).normal(0, 0.002, 15)


def saved(file, *outputs, **options):
    return json.loads(make_report(file, *outputs, **options).render("json"))


def classical_u(x, replicates=1):
    (slope, _), (squares,), *_ = np.polyfit(AMOUNTS, SIGNALS, 1, full=True)
    leverage = 1 / 15 + (x - AMOUNTS.mean()) ** 2 / (15 * AMOUNTS.var())
    return np.sqrt(squares / 13 * (1 / replicates + leverage)) / slope


@pytest.fixture
def assay(csv):
    return saved(
        csv("Concentration (mg/L),Absorbance", AMOUNTS, SIGNALS), "c.json", model="line", limits=0.01
    )


def samples(csv, **replicates):
    names = [name for name, each in replicates.items() for _ in each]
    file = csv("Sample,Absorbance", names, np.concatenate([*replicates.values()]), name="samples.csv")
    return apply("c.json", file, by="Sample")


def test_the_limits_of_a_line_are_those_of_din_32645(assay):
    decision = stats.t.ppf(0.99, 13) * classical_u(0)
    quantification = optimize.brentq(lambda x: x - 3 * stats.t.ppf(0.995, 13) * classical_u(x), 0, 10)
    assert list(assay["limits"].values()) == pytest.approx([decision, 2 * decision, quantification], rel=1e-5)


def test_a_samples_mean_has_the_classical_u(csv, assay):
    figures = samples(csv, one=[0.3], four=[0.299, 0.301, 0.302, 0.298]).figures
    assert figures["u"] == pytest.approx(classical_u(figures["value"], np.array([1, 4])), rel=1e-6)


def test_blanks_and_readings_past_the_top(csv, assay):
    top = gpkit.load("c.json").curve(10).mean[0]
    found = samples(csv, blank=[0.007, 0.009], top=[top + 0.001, top - 0.003], far=[0.7, 0.7], broken=[-0.3])
    statuses = [STATUSES[each] for each in found.conversion.status]
    assert statuses == ["below-detection-limit", "ok", "out-of-range", "out-of-range"]
    assert found.figures["value"][1] == pytest.approx(10 - 0.001 / 0.05, abs=1e-3)


def test_replicates_that_disagree_widen_their_samples_u(csv, assay):
    found = samples(csv, spoilt=[0.2, 0.3, 0.4], around_a_blank=[-0.1, 0.12])
    assert found.figures["U"][0] == pytest.approx(stats.t.ppf(0.975, 2) * 2 / np.sqrt(3), rel=0.02)
    assert STATUSES[found.conversion.status[1]] != "below-detection-limit"


def test_a_sample_above_the_decision_limit_is_detected(csv, assay):
    below, above = gpkit.load("c.json").curve(assay["limits"]["decision"] * np.array([0.99, 1.01])).mean
    statuses = samples(csv, below=[below], above=[above]).conversion.status
    assert [STATUSES[each] for each in statuses] == ["below-detection-limit", "ok"]


def test_a_flexible_curves_limits_are_in_order(csv):
    x = np.arange(1, 11) * 0.05  # no blank, so the limits lie at the edge of the range
    for seed in range(8):
        y = 2500 + 9700 * x + np.random.default_rng(seed).normal(0, 190, 10)
        limits = saved(csv("Concentration,Area", x, y), limits=0.01)["limits"]
        assert limits["decision"] < min(limits["detection"], limits["quantification"])


def yearly(csv, year, drift, header="Reference (°C),Reading (°C)", serial="A1", **options):
    x = np.repeat([0.0, 25, 50, 75, 100], 4)
    y = x + drift * x / 100 + np.random.default_rng(year).normal(0, 0.002, 20)
    identity = {"report": {"calibrated": f"{year}-01-01"}, "item": {"serial": serial}}
    return saved(csv(header, x, y), f"{year}.json", reference_u=0.005, **identity, **options)


def test_the_change_since_last_time(csv):
    old, new = yearly(csv, 2021, 0.0), yearly(csv, 2023, 0.1, previous="2021.json", tolerance=0.25)
    for then, now, change in zip(old["measured"], new["measured"], new["previous"], strict=True):
        assert change["change"] == pytest.approx(now["mean"] - then["mean"])
        assert change["U"] == pytest.approx(np.hypot(now["U"], then["U"]))
        assert change["En"] == pytest.approx(change["change"] / change["U"])
        assert change["per_year"] == pytest.approx(change["change"] / 2, rel=0.002)
    likeliest, earliest = new["years_to_tolerance"]
    assert earliest < likeliest == pytest.approx(3, abs=0.15)


def test_one_en_just_above_1_is_no_clear_change(csv):
    yearly(csv, 2021, 0.0)
    change = make_report("data.csv", previous="2021.json").result.change
    for largest, is_clear in ((1.1, False), (1.5, True)):
        assert replace(change, change=change.expanded * [0, 0, 0, 0, largest]).is_clear(0.95) == is_clear


@pytest.mark.parametrize(
    ("difference", "message"),
    [({"serial": "B2"}, "another item"), ({"header": "Reference (°F),Reading (°F)"}, "units must agree")],
)
def test_another_item_or_unit_is_refused(csv, difference, message):
    yearly(csv, 2021, 0.0)
    with pytest.raises(InputError, match=message):
        yearly(csv, 2023, 0.1, previous="2021.json", **difference)


def test_a_saved_job_does_not_compare_with_the_year_before_last(csv):
    yearly(csv, 2021, 0.0)
    assert yearly(csv, 2022, 0.0, previous=str(Path("2021.json").resolve()))["job"]["previous"] == "2021.json"
    assert yearly(csv, 2023, 0.0, job="2022.json")["previous"] is None


def warm_up(csv, minutes):
    t = np.linspace(0, minutes, 80)
    return csv(
        "Time (min),T (°C)", t, 30 - 8 * np.exp(-t / 10) + np.random.default_rng(0).normal(0, 0.02, 80)
    )


def test_how_long_to_wait(csv):
    found = saved(warm_up(csv, 120), settled_within=0.5)["settling"]
    assert found["lower"] < 10 * np.log(8 / 0.5) < found["upper"] < found["lower"] + 5


def test_a_log_that_ends_too_early_gives_no_time(csv):
    report = make_report(warm_up(csv, 25), settled_within=0.5)
    assert json.loads(report.render("json"))["settling"]["x"] is None
    assert "No waiting time can be given" in report.render("html").decode()


def test_a_slow_drift_is_stated_beside_the_time():
    t = np.linspace(0, 120, 121)
    y = -8 * np.exp(-t / 2) + 0.0015 * t + np.random.default_rng(0).normal(0, 0.02, 121)
    (finding,) = gpkit.fit(t, y).settling(within=0.5).findings
    assert (finding.code, finding.value) == ("still-drifting", pytest.approx(0.0015 * 57, abs=2 * 0.02))


def test_a_curve_that_wavers_within_the_limit_has_settled():
    data, t = datasets.sensor_warmup(), np.linspace(0, 120, 10_000)
    truth = t[np.abs(datasets.warmup_curve(t) - datasets.warmup_curve(120)) > 0.5][-1]
    settling = gpkit.fit(data.x, data.y).settling(within=0.5)
    assert not settling.findings
    assert settling.interval()[0] < truth < settling.interval()[1]


def test_the_previous_calibration_may_be_of_version_1(csv):
    old = Path(__file__).parents[1] / "saved" / "v1" / "least-squares.json"
    fields, model = json.loads(old.read_text(encoding="utf-8")), gpkit.load(old)
    header = ",".join(f"{each['name']} ({each['unit']})" for each in (*fields["inputs"], fields["output"]))
    x = np.repeat(np.linspace(*np.ravel(model.x_range), 5), 2)
    found = saved(
        csv(header.replace(" ()", ""), x, model.curve(x).mean + 1 + [0.01, -0.01] * 5), previous=old
    )
    assert [each["change"] for each in found["previous"]] == pytest.approx([1] * 5)
