import json
import re

import numpy as np
import pytest
from scipy.optimize import curve_fit

import gpkit
from gpkit import make_report
from gpkit.errors import InputError


def saved(file, **options):
    return json.loads(make_report(file, **options).render("json"))


def noise(sd, n, seed=0):
    return np.random.default_rng(seed).normal(0, sd, n)


def platinum(t, r0=100.0, a=3.9083e-3, b=-5.775e-7, c=-4.183e-12):
    return r0 * (1 + a * t + b * t**2 + c * (t < 0) * (t - 100) * t**3)


def celsius(r, a=1.129241e-3, b=2.341077e-4, c=8.775468e-8):
    return 1 / (a + b * np.log(r) + c * np.log(r) ** 3) - 273.15


def logistic(x, lower=0.05, upper=2.4, midpoint=4.0, slope=1.2):
    return lower + (upper - lower) / (1 + (midpoint / x) ** slope)


@pytest.mark.parametrize("degree", range(1, 7))
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_polynomial_is_numpys(csv, degree, is_weighted):
    x, sd = np.linspace(-2, 5, 20), np.linspace(0.01, 0.05, 20)
    y = np.sin(x) + sd * noise(1, 20)
    weights = {"w": 1 / sd, "cov": "unscaled"} if is_weighted else {"cov": True}
    expected, covariance = np.polyfit(x, y, degree, **weights)
    name = {1: "line", 2: "quadratic"}.get(degree, f"poly{degree}")
    file = csv("x,y,sd", x, y, sd) if is_weighted else csv("x,y", x, y)
    found = saved(file, x="x", y="y", model=name, noise_column="sd" if is_weighted else None)["equation"]
    assert found["coefficients"] == pytest.approx(expected[::-1], rel=1e-7)
    assert np.array(found["covariance"]) == pytest.approx(covariance[::-1, ::-1], rel=1e-6)


@pytest.mark.parametrize(
    ("name", "header", "formula", "u", "sd"),
    [
        ("cvd", "T (°C),R (ohm)", platinum, np.linspace(-190, 400, 15), 0.001),
        ("steinhart-hart", "R (ohm),T (°C)", celsius, np.geomspace(340, 336e3, 15), 0.002),
        ("logistic", "Dose,Signal", logistic, np.geomspace(0.05, 50, 15), 0.01),
    ],
)
def test_a_sensor_equation_is_scipys(csv, name, header, formula, u, sd):
    v, truth = formula(u) + noise(sd, len(u)), np.array(formula.__defaults__)
    shares, covariance = curve_fit(lambda u, *p: formula(u, *p * truth), u, v, np.ones(len(truth)))
    expected_u = np.sqrt(covariance.diagonal()) * abs(truth)
    found = saved(csv(header, u, v), model=name)["equation"]
    assert (found["coefficients"] - shares * truth) / expected_u == pytest.approx(0, abs=0.01)
    assert found["u"] == pytest.approx(expected_u, rel=0.01)
    assert found["within_U"]


def test_the_temperature_may_be_in_either_column_and_in_other_units(csv):
    r = np.geomspace(340, 336e3, 12)
    t = celsius(r) + noise(0.002, 12)
    files = csv("R (ohm),T (°C)", r, t), csv("T (K),R (kΩ)", t + 273.15, r / 1000, name="kelvin.csv")
    first, second = (saved(file, model="steinhart-hart")["equation"] for file in files)
    assert first["coefficients"] == pytest.approx(second["coefficients"], rel=1e-7)


def test_a_thermistors_points_and_table_serve_its_whole_range(csv):
    r = np.geomspace(340, 336e3, 12)
    report = make_report(
        csv("Reference (°C),R (ohm)", celsius(r) + noise(0.002, 12), r), model="steinhart-hart"
    )
    stage = report.result.last
    assert (stage.budget.expanded / np.abs(stage.calibration.slope(stage.measured.x))).max() < 0.02
    assert np.abs(np.diff(report.context.headline.lookup[1].value)).max() < 25


def test_the_printed_coefficients_give_the_table(csv):
    x = np.linspace(900, 1100, 25)  # far from zero, so the terms nearly cancel
    report = make_report(csv("x,y", x, np.sin(x / 60) + noise(0.001, 25)), model="poly5")
    cells = re.findall(r">a[₀-₅]</td>\s*<td[^>]*>([^<]+)<", report.render("html").decode())
    typed = np.polyval([float(each.replace("−", "-")) for each in cells[::-1]], x)
    assert len(cells) == 6
    assert typed == pytest.approx(report.model.curve(x).mean, abs=1e-5)


@pytest.mark.parametrize(("bend", "offered"), [(0.0, "line"), (1e-4, "quadratic")])
def test_offers_the_simplest_equation_within_u(csv, bath, bend, offered):
    x, y = bath
    assert saved(csv("x,y", x, y + bend * x**2))["equation"]["form"] == offered


def test_says_when_no_equation_will_do(csv, bath):
    report = make_report(csv("x,y", bath[0], bath[1] + np.sin(bath[0] / 4)))
    assert report.result.equation is None
    assert "No polynomial up to degree 6" in report.render("html").decode()


def test_an_equation_that_does_not_fit_says_so_and_still_covers(csv):
    x = np.linspace(0, 100, 101)
    truth = x + np.exp(-(((x - 30) / 6) ** 2))
    found = saved(csv("x,y", x, truth + noise(0.01, 101)), model="poly3", at=x.tolist())
    assert "too-simple" in codes(found)
    value, expanded = np.array([[point["value"], point["U"]] for point in found["points"]]).T
    assert np.mean(np.abs(value - truth) < expanded) >= 0.95
    assert expanded[30] > abs(value - truth)[30] > 0.5


def codes(found):
    return [each["code"] for each in found["findings"]]


def test_repeats_show_a_lack_of_fit(csv):
    x = np.repeat(np.linspace(0, 100, 6), 3)
    for seed in range(5):
        y = 0.05 * x + 0.05 * np.sin(x / 12) + noise(0.01, 18, seed)
        assert "too-simple" in codes(saved(csv("Reference (°C),Output (V)", x, y), model="quadratic"))


def test_says_when_the_scatter_needs_weights(csv):
    x = np.repeat([0, 1, 2, 5, 10, 20, 50, 100], 3)
    assert "unweighted" in codes(saved(csv("x,y", x, x + (0.1 + 0.02 * x) * noise(1, 24)), model="line"))
    assert "unweighted" not in codes(saved(csv("x,y", x, x + noise(1, 24)), model="line"))


@pytest.mark.parametrize("rule", ["simple", "guard-band"])
def test_an_equation_does_not_pass_a_fault_that_it_smooths_away(csv, rule):
    x = np.linspace(0, 100, 200)
    y = x + 0.13 * np.exp(-(((x - 50) / 4) ** 2)) + noise(0.02, 200)
    assert "fail" in saved(csv("Reference,Reading", x, y), model="line", tolerance=0.1, rule=rule)["verdict"]


def test_a_saved_equation_answers_as_before_and_refuses_an_edit(csv, tmp_path):
    x = np.geomspace(0.05, 50, 15)
    model = make_report(
        csv("Dose,Signal", x, logistic(x) + noise(0.01, 15)), "c.json", model="logistic"
    ).model
    assert np.array_equal(gpkit.load("c.json").invert([1.0]).interval(), model.invert([1.0]).interval())
    fields = json.loads((tmp_path / "c.json").read_text(encoding="utf-8"))
    fields["model"]["parameters"][0] += 0.1
    (tmp_path / "c.json").write_text(json.dumps(fields))
    with pytest.raises(InputError, match="checksum"):
        gpkit.load("c.json")


def test_too_high_a_degree_is_refused(csv):
    x = np.repeat([0, 1, 2, 3, 4], 3)
    with pytest.raises(InputError, match="5 values of x cannot fix 7 coefficients"):
        make_report(csv("x,y", x, x + noise(0.01, 15)), model="poly6")


def test_excluded_readings_are_put_back_under_the_default_curve_too(csv):
    x = np.linspace(0, 100, 200)
    y = x + 0.13 * np.exp(-(((x - 50) / 4) ** 2)) + noise(0.02, 200)
    found = saved(csv("Reference,Reading", x, y), model="line", tolerance=0.1, rule="simple", exclude=[5])
    assert (found["verdict"], found["exclusions_change_verdict"]) == ("fail", False)
