"""The numbers: published answers, the budget, conformity, exclusions, checks and advice."""

import json

import numpy as np
import pytest
from scipy import stats

from gpkit import datasets, make_report
from gpkit.calibration.drift import change_since_start
from gpkit.calibration.job import Job
from gpkit.calibration.loading import load_calibration
from gpkit.calibration.roles import Quantity, assign_roles

GUM = datasets.gum_thermometer().path


def saved(file, **options):
    return json.loads(make_report(file, **options).render("json"))


def point(file, at, **options):
    return saved(file, at=at, **{"model": "line"} | options)["points"][0]


def test_gum_h3():
    fields = saved(GUM, model="line", at=[30, 24.0085])
    far, centre = fields["points"]
    assert far["value"] == pytest.approx(-0.149377, abs=5e-7)
    assert far["u_fit"] == far["u"] == pytest.approx(0.0041386, abs=5e-8)
    assert far["k"] == pytest.approx(2.262, abs=5e-4)
    assert far["extrapolated"] and "extrapolation" in [finding["code"] for finding in fields["findings"]]
    assert fields["noise_sd"] == pytest.approx(0.0034976, abs=5e-8)
    assert centre["u_fit"] == pytest.approx(0.00105, abs=5e-6)
    assert point(GUM, 24.0085, reference_u=0.005)["u"] == pytest.approx(0.00511, abs=5e-6)
    assert 0.0009 < point(GUM, 24.0085, model="auto")["u_fit"] < 0.0022


def test_nist_norris():
    assert saved(datasets.norris().path, model="line")["noise_sd"] == pytest.approx(0.884796, abs=5e-7)


def test_the_references_error_never_averages_down(csv):
    x = np.linspace(0, 100, 3000)
    file = csv("Reference,Reading", x, x + np.random.default_rng(0).normal(0, 0.01, 3000))
    report = make_report(file, model="line", reference_u=0.02)
    assert report.result.last.stated.points.budget.u == pytest.approx(0.02, rel=1e-3)
    assert len(report.result.advice.x) == 0 and report.result.advice.limit.source == "reference"


def test_each_term_enters_on_its_own_axis(csv, bath):
    x, y = bath
    on_x = csv("Reference [N],Signal [mV]", x, 5 * y)
    terms = {term["name"]: term["u"] for term in point(on_x, 50, reference_u=0.1, resolution=0.3)["budget"]}
    assert terms["reference"] == pytest.approx(0.5005, rel=1e-3)
    assert terms["resolution"] == pytest.approx(0.3 / 12**0.5)
    on_y = csv("Signal [mV],Reference [N]", 5 * y, x)
    terms = {term["name"]: term["u"] for term in point(on_y, 250, reference_u=0.1, resolution=0.3)["budget"]}
    assert terms["reference"] == 0.1
    assert terms["resolution"] == pytest.approx(0.3 / 12**0.5 / 5.005, rel=1e-3)


def test_a_value_read_backwards_keeps_the_references_own_uncertainty(csv, bath):
    file = csv("Reference [N],Signal [mV]", bath[0], 5 * bath[1])
    calibration = make_report(file, model="line", reference_u=0.1).result.last.calibration
    budget = calibration.convert(np.array([250.0]), "y", np.empty(0)).budget
    assert budget.u == pytest.approx(np.hypot(0.1, calibration.model.invert(250).scale))


def test_type_b_terms_and_welch_satterthwaite(bath_file):
    type_b = [
        {"name": "a", "half_width": 0.003},
        {"name": "b", "half_width": 0.003, "distribution": "triangular", "sensitivity": -2},
        {"name": "c", "expanded": 0.006, "k": 3, "dof": 4},
        {"name": "d", "u": 0.002, "percent": True},
    ]
    at = point(bath_file, 50, type_b=type_b)
    parts = np.array([at["u_fit"], 0.003 / 3**0.5, 0.006 / 6**0.5, 0.002, 2e-5 * at["value"]])
    u = np.linalg.norm(parts)
    dof = u**4 / (parts[0] ** 4 / 39 + 0.002**4 / 4)
    assert (at["u"], at["dof"], at["U"]) == pytest.approx((u, dof, stats.t.ppf(0.975, dof) * u))


def test_resolution_and_repeatability_are_not_both_counted(bath_file):
    plain = point(bath_file, 50)
    assert point(bath_file, 50, resolution=0.01)["U_reading"] == pytest.approx(plain["U_reading"])
    coarse = point(bath_file, 50, resolution=0.5)
    assert coarse["U_reading"] == pytest.approx(coarse["U"])
    lower, upper = make_report(bath_file, model="line").model.reading([50]).interval()
    assert plain["U_reading"] == pytest.approx((upper - lower)[0] / 2)


def test_a_further_term_never_lowers_u(csv):
    file = csv("x,y", [0, 1, 2, 3], [5.1, 7.03, 8.81, 11.17])
    alone = point(file, 1.5)
    assert point(file, 1.5, reference_u=alone["u"] / 2)["U"] >= alone["U"] * (1 - 1e-12)


def test_floor_and_level(bath_file):
    assert point(bath_file, 50, floor=0.2)["U"] == pytest.approx(0.2, rel=2e-3)
    assert point(bath_file, 50, level=0.99)["k"] == pytest.approx(stats.t.ppf(0.995, 39))


@pytest.mark.parametrize(
    ("x", "y", "follows", "reference", "reading", "is_comparison"),
    [
        (("x", ""), ("y", ""), True, "neither", "y", False),
        (("Anzeige", ""), ("Referenz", ""), True, "y", "x", True),
        (("Set", "bar"), ("Measured", "bar"), True, "x", "y", True),
        (("Reference", "degC"), ("Probe", "°C"), True, "x", "y", True),
        (("Reference revolutions per minute", ""), ("Tachometer", ""), True, "x", "y", True),
        (("Time", "s"), ("Stopwatch reading", "s"), True, "x", "y", True),
        (("DUT value", "°C"), ("ReferenceValue", "°C"), True, "y", "x", True),
        (("Reference", "°C"), ("Probe", "°F"), True, "x", "y", False),
        (("Room", "°C"), ("Reading", "°C"), False, "neither", "y", False),
        (("Reading", "°C"), ("Correction", "°C"), False, "neither", "x", False),
        (("Reference", "°C"), ("示值误差", "°C"), False, "neither", "x", False),
        (("elapsed_days", ""), ("Reference voltage", "V"), False, "neither", "x", False),
        (("Refractive index", ""), ("Signal", ""), False, "neither", "y", False),
    ],
)
def test_roles_follow_names_units_and_values(x, y, follows, reference, reading, is_comparison):
    xs = np.linspace(10, 50, 9)
    roles = assign_roles(Quantity(*x), Quantity(*y), xs, xs + 0.1 if follows else 20 + xs / 1000, Job())
    assert (roles.reference, roles.reading, roles.is_comparison) == (reference, reading, is_comparison)


def test_error_has_one_sign_whichever_way_round(csv, bath):
    one = point(csv("Reference,Reading", *bath), 50)
    other = point(csv("Reading,Reference", *bath[::-1]), one["value"])
    assert one["error"] == pytest.approx(0.15, abs=0.005)
    assert other["error"] == pytest.approx(one["error"], abs=1e-5) == -other["correction"]


def test_ilac_g8_decisions(csv):
    file = csv("Reference,Reading", [10, 20, 30, 40], [10.7, 19.1, 31.1, 38.7])
    options = {"tolerance": 1, "noise_sd": 0.1, "resolution": 0, "k": 2}
    guarded, simple = (saved(file, rule=rule, **options)["measured"] for rule in ("guard-band", "simple"))
    assert [each["verdict"] for each in guarded] == ["pass", "conditional-pass", "conditional-fail", "fail"]
    assert [each["verdict"] for each in simple] == ["pass", "pass", "fail", "fail"]
    assert [each["probability"] for each in guarded] == pytest.approx(stats.norm.cdf([3, 1, -1, -3]))


@pytest.mark.parametrize(
    ("tolerance", "verdicts"),
    [
        (0.15, ["pass", "fail"]),
        ("0.5%", ["fail", "pass"]),
        ("0.1+0.5%", ["pass", "pass"]),
        (":0.15", ["pass", "fail"]),
        ("0.15:", ["fail", "pass"]),
        ({"lower": -1, "upper": 0.05}, ["fail", "fail"]),
    ],
)
def test_kinds_of_tolerance(bath_file, tolerance, verdicts):
    points = saved(bath_file, model="line", at=[10, 90], tolerance=tolerance)["points"]
    assert [each["verdict"] for each in points] == verdicts


def test_a_fail_between_round_points_is_found(csv):
    x = np.linspace(0, 100, 120)
    y = x + 0.2 * np.exp(-(((x - 45) / 4) ** 2)) + np.random.default_rng(0).normal(0, 0.004, 120)
    fields = saved(csv("Reference,Reading", x, y), tolerance=0.15)
    assert fields["verdict"] == fields["whole_range_verdict"] == "fail"


def test_lines_are_those_of_the_file(csv, bath):
    x, y = bath[0], list(bath[1])
    y[5], y[20] = "", y[20] + 1
    file = csv("A title\n\nMinute,Reading", x, y)
    fields = saved(file, exclude=[30])
    assert fields["excluded_by_reason"] == {"outlier": [24], "user": [30], "missing": [9]}
    assert any("line 24" in finding["message"] for finding in fields["findings"])
    assert saved(file, include=24)["excluded_rows"] == saved(file, outliers="keep")["excluded_rows"] == [9]


@pytest.mark.parametrize(
    ("bend", "enough"),
    [(lambda t: 0 * t, ["line", "quadratic"]), (np.square, ["quadratic"]), (lambda t: np.sin(9 * t), [])],
)
def test_says_when_a_simpler_curve_is_enough(csv, bath, bend, enough):
    report = make_report(csv("x,y", bath[0], bath[1] + bend(bath[0] / 100)), model="line")
    assert [rival.name for rival in report.result.checks.rivals[1:] if rival.is_enough] == enough
    assert ("too-simple" in [finding.code for finding in report.context.findings]) == ("line" not in enough)


def test_advice_goes_where_readings_are_sparse(csv):
    x = np.concatenate([np.linspace(0, 3, 40), [5, 10]])
    advice = make_report(
        csv("x,y", x, np.sin(x / 2) + np.random.default_rng(0).normal(0, 0.02, 42))
    ).result.advice
    assert advice.x[0, 0] > 5
    assert np.all(np.diff(advice.mean_after) < 0)
    assert advice.surplus.high <= 5


def test_drift_of_a_line_is_its_slope_and_shared_errors_cancel(csv, bath):
    days, volts = bath[0], 10 + (bath[1] - bath[0])
    calibration = make_report(
        csv("Day,Voltage", days, volts), model="line", reference_u=5
    ).result.last.calibration
    change, expanded = change_since_start(calibration, np.array([[100.0]]))
    line = stats.linregress(days, volts)
    assert (change[0], expanded[0]) == pytest.approx(
        (100 * line.slope, 100 * line.stderr * stats.t.ppf(0.975, 39))
    )


def test_noise_column_and_transform_reach_the_fit(csv, bath):
    x, y = bath
    sd = np.where(x < 50, 0.01, 1.0)
    quiet, noisy = saved(csv("x,y,SD", x, y, sd), noise_column="SD", at=[10, 90])["points"]
    assert noisy["U_reading"] > 10 * quiet["U_reading"]
    at = point(csv("x,Signal", x, np.exp(y / 20)), 50, transform={"Signal": "log"})
    assert at["value"] == pytest.approx(np.exp(50.15 / 20), rel=1e-3)


@pytest.mark.parametrize(
    ("at", "tolerance", "verdict", "is_extrapolated"),
    [
        ([50], 0.5, "pass", False),
        ([50, 130], 0.5, "conditional-pass", True),
        ([50, 300], 0.3, "conditional-fail", True),
        ([50, 300], 0.1, "fail", False),
        ([10], 0.15, "fail", False),  # the point that was asked for passes, and others do not
    ],
)
def test_extrapolation_settles_no_verdict(bath_file, at, tolerance, verdict, is_extrapolated):
    report = make_report(bath_file, model="line", at=at, tolerance=tolerance)
    assert report.result.verdict == verdict
    assert ("rests on points outside" in report.render("html").decode()) == is_extrapolated


def test_rounding_does_not_cancel_in_a_change(csv):
    file = csv("Day,Voltage", range(30), [10.0] * 30)
    calibration = make_report(file, model="line", resolution=0.01).result.last.calibration
    expanded = change_since_start(calibration, np.array([[0.0], [29.0]]))[1]
    assert expanded == pytest.approx([0, stats.norm.ppf(0.975) * 0.01 / np.sqrt(6)], abs=1e-9)


def test_least_squares_agrees_with_a_spreadsheet(csv):
    x = np.repeat(np.arange(8.0), 4)
    y = (x + 0.01 * x**2 + np.random.default_rng(0).normal(0, 0.02, 32)).round(1)
    y[13] += 2
    fields = saved(csv("Reference,Reading", x, y), model="quadratic", exclude=[2], at=3.5)
    coefficients, (squares,), *_ = np.polyfit(x[1:], y[1:], 2, full=True)
    assert fields["n_used"] == 31
    assert fields["points"][0]["value"] == pytest.approx(np.polyval(coefficients, 3.5))
    assert fields["noise_sd"] == pytest.approx(np.sqrt(squares / 28))


@pytest.mark.parametrize(
    ("shapes", "scatter", "level"),
    [
        ({"rectangular": 0.1}, 1e-4, 0.95),
        ({"rectangular": 0.1}, 0.05, 0.99),
        ({"u-shaped": 0.1}, 0.02, 0.95),
        ({"triangular": 0.1, "rectangular": 0.03}, 0.01, 0.95),
    ],
)
def test_k_and_the_probability_of_conformity_against_monte_carlo(csv, shapes, scatter, level):
    readings = 50.04 + scatter * np.array([-1, 0, 1, 0.5, -0.5])
    type_b = [{"name": shape, "half_width": size, "distribution": shape} for shape, size in shapes.items()]
    file = csv("Reference,Reading", [50] * 5, readings)
    (at,) = saved(file, type_b=type_b, tolerance=0.1, level=level, resolution=0)["measured"]
    rng, count = np.random.default_rng(0), 2_000_000
    draws = {
        "rectangular": rng.uniform(-1, 1, count),
        "triangular": rng.triangular(-1, 0, 1, count),
        "u-shaped": np.sin(rng.uniform(0, 2 * np.pi, count)),
    }
    errors = stats.sem(readings) * rng.standard_t(4, count) + sum(
        draws[k] * size for k, size in shapes.items()
    )
    assert at["U"] == pytest.approx(np.quantile(np.abs(errors), level), rel=0.005)
    assert at["probability"] == pytest.approx(np.mean(np.abs(0.04 + errors) <= 0.1), abs=0.002)


def test_a_dominant_rectangle_shapes_the_curves_u_and_survives_saving(bath_file):
    report = make_report(bath_file, "saved.json", model="line", type_b=[{"name": "a", "half_width": 0.1}])
    for calibration in (report.result.last.calibration, load_calibration("saved.json")):
        assert calibration.at(np.array([[50.0]])).budget.expanded == pytest.approx(0.095, abs=2e-4)


def test_a_fixed_k_states_the_coverage_that_it_gives(csv):
    report = make_report(csv("Reference,Reading", [5] * 3, [5.013, 5.121, 5.064]), k=2)
    (at,) = json.loads(report.render("json"))["measured"]
    assert (at["k"], at["U"]) == (2, pytest.approx(2 * stats.sem([5.013, 5.121, 5.064])))
    assert "about 82%" in report.render("html").decode()  # Student's t with 2 degrees of freedom
