"""Measured points, and verdicts that are no better than the measurements support. The data are simulated."""

import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdicts import covered, trial
from gpkit import datasets, make_report
from gpkit.cli import main
from gpkit.errors import InputError
from gpkit.report.sections.summary import cautions
from gpkit.report.sections.verdict import whole_range

HEADER = "Reference (bar),Reading (bar)"
POINTS = np.arange(0, 101, 10.0)
GAUGE = {"tolerance": 0.25, "reference_u": 0.005, "resolution": 0.01}


def saved(file, **options):
    return json.loads(make_report(file, **options).render("json"))


def at(fields, x, **where):
    (found,) = (
        p for p in fields["measured"] if p["x"] == pytest.approx(x, abs=0.1) and where.items() <= p.items()
    )
    return found


def codes(fields):
    return {finding["code"]: finding for finding in fields["findings"]}


def gauge(x, error=0.0, noise=0.01):
    return (x + error + np.random.default_rng(0).normal(0, noise, len(x))).round(2)


def test_a_planted_fault_never_passes():
    faulty = [each for seed in range(200) if (each := trial(seed, True)).must_not_pass]
    assert len(faulty) > 150
    assert [each.plan for each in faulty if each.passes] == []


def test_sound_instruments_pass_and_u_covers_their_errors():
    sound = [trial(seed, False) for seed in range(200)]
    assert np.mean([each.result.verdict == "pass" for each in sound]) >= 0.98
    assert 0.94 <= np.mean(np.concatenate([covered(each) for each in sound])) <= 0.99


def test_a_point_is_stated_straight_from_its_readings(csv):
    readings = [50.113, 50.131, 50.102, 50.126]
    (point,) = saved(csv(HEADER, [50] * 4, readings), reference_u=0.02)["measured"]
    u = np.hypot(stats.sem(readings), 0.02)
    expected = 50, 4, np.mean(readings), np.std(readings, ddof=1), np.mean(readings) - 50
    assert [point[key] for key in ("x", "n", "mean", "s", "error")] == pytest.approx(expected)
    assert point["U"] == pytest.approx(stats.t.ppf(0.975, 3 * (u / stats.sem(readings)) ** 4) * u)


@pytest.mark.parametrize(("cycles", "place"), [(3, 60), (1, 60), (1, 100), (2, 0)])
def test_a_fault_at_one_point_fails_and_the_point_stays(csv, cycles, place):
    x = np.tile(POINTS, cycles)
    fields = saved(csv(HEADER, x, gauge(x, 0.4 * (x == place))), **GAUGE)
    assert (fields["verdict"], fields["whole_range_verdict"], at(fields, place)["verdict"]) == ("fail",) * 3
    assert (fields["n_used"], fields["range"]) == (len(x), {"low": [0], "high": [100]})
    assert ("single-reading" in codes(fields)) == (cycles == 1)
    curve = next(point for point in fields["points"] if point["x"] == place)
    assert abs(curve["error"] - 0.4) < curve["U"] + 0.05  # the curve may be smoother, but then U says so


@pytest.mark.parametrize("resolution", [0.1, None])
def test_identical_repeats_count_and_claim_no_more_than_their_step(csv, resolution):
    x = np.repeat(POINTS, 3)
    fields = saved(
        csv(HEADER, x, (x + 0.3 * (x == 50) + 0.1 * (x == 20)).round(1)), tolerance=0.2, resolution=resolution
    )
    point = at(fields, 50)
    assert (point["n"], point["s"], point["error"], fields["verdict"]) == (3, 0, pytest.approx(0.3), "fail")
    assert point["U"] == pytest.approx(0.95 * 0.05, rel=2e-3)


def test_the_step_of_steady_readings_enters_the_curve_too(csv):
    x = np.repeat(POINTS, 3)
    points = saved(csv(HEADER, x, (x + 0.2).round(1)))["points"]
    assert [point["U_reading"] for point in points] == pytest.approx([0.95 * 0.05] * 11, rel=0.01)


def test_a_multimeters_scatter_grows_with_its_ranges(csv):
    x, held, verdicts = np.array([0.01, 0.1, 0.19, 1, 1.9, 10, 19, 100, 190, 1000]), [], []
    for seed in range(30):
        y = x * (1 + 1e-4 + np.random.default_rng(seed).normal(0, 2e-5, 10))
        fields = saved(csv("Applied (V),Reading (V)", x, [f"{each:.7g}" for each in y]), tolerance="0.05%")
        held.append([abs(point["error"] - 1e-4 * point["x"]) <= point["U"] for point in fields["measured"]])
        verdicts.append(fields["verdict"])
    assert np.mean(held) > 0.93 and np.mean(held, axis=0).min() > 0.8
    assert verdicts.count("pass") >= 28


def test_steady_readings_over_decades_keep_their_number_of_digits(csv):
    x = np.repeat([0.1, 1, 10, 100, 1000], 3)
    y = np.repeat(["0.10002", "1.0001", "10.002", "100.01", "1000.0"], 3)
    y[10] = "100.02"
    measured = saved(csv("Applied (V),Reading (V)", x, y))["measured"]
    assert [measured[at]["U"] for at in (0, -1)] == pytest.approx([0.475e-5, 0.0475], rel=0.05)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_set_points_need_no_curve(csv, count):
    x = np.repeat(POINTS[:count], 5)
    report = make_report(csv(HEADER, x, x + 0.1), "a.pdf", "a.xlsx", "a.html", **GAUGE)
    fields = json.loads(report.render("json"))
    assert ([point["n"] for point in fields["measured"]], fields["points"]) == ([5] * count, [])
    assert fields["verdict"] == "pass"


@pytest.mark.parametrize("points", [[37.0], POINTS, [0.001, 0.01, 0.1, 1, 10, 100]])
def test_a_wavering_reference_is_one_set_point_and_no_scatter(csv, points):
    rng, x = np.random.default_rng(0), np.repeat(points, 6)
    x = x * (1 + rng.normal(0, 1e-4, len(x))) + rng.normal(0, 1e-6, len(x))
    noise = 1e-3 if len(points) == 1 else 1e-8
    measured = saved(csv(HEADER, x, x + 1e-4 + rng.normal(0, noise, len(x))))["measured"]
    assert [point["n"] for point in measured] == [6] * len(points)
    assert max(point["s"] for point in measured) < 2 * noise


def test_nists_three_runs_of_twelve_set_points():
    assert [point["n"] for point in saved(datasets.norris().path)["measured"]] == [6] + [3] * 10


def test_close_set_points_that_were_meant_stay_apart(csv):
    x = np.repeat([0, 50, 99.5, 100, 100.5], 3)
    assert len(saved(csv(HEADER, x, gauge(x)))["measured"]) == 5


def test_readings_of_one_visit_do_not_average_its_error_away(csv):
    rng, x = np.random.default_rng(0), np.repeat(np.tile(POINTS, 3), 10)
    y = x + np.repeat(rng.normal(0, 0.05, 33), 10) + rng.normal(0, 0.005, 330)
    sizes = [point["U"] for point in saved(csv(HEADER, x, y))["measured"]]
    assert np.median(sizes) == pytest.approx(2.07 * 0.05 / np.sqrt(3), rel=0.25)


@pytest.mark.parametrize(("rule", "verdict"), [("guard-band", "conditional-pass"), ("simple", "pass")])
@pytest.mark.parametrize("exclude", [[], [20]])
def test_an_exclusion_that_changes_the_verdict_is_said_everywhere(csv, capsys, rule, verdict, exclude):
    x = np.repeat(POINTS, 3)
    file = csv(HEADER, x, gauge(x, 3 * (np.arange(33) == 18)))
    report = make_report(file, rule=rule, exclude=exclude, **GAUGE)
    fields = json.loads(report.render("json"))
    assert (fields["verdict"], fields["exclusions_change_verdict"], at(fields, 60)["n"]) == (verdict, True, 2)
    assert fields["excluded_by_reason"] == {"user" if exclude else "outlier": [20]}
    assert codes(fields)["excluded-outside-tolerance"]["lines"] == [20]
    main([*report.command.split()[1:-1], "a.html"])
    page, console = report.render("html").decode(), capsys.readouterr().out
    assert "depends on the readings set aside" in page and "depends on the readings set aside" in console
    (caution,) = (text for text in cautions(report.context) if "at 60" in text)
    assert "outside the tolerance" in caution and ("laboratory" if exclude else "contradict") in caution
    assert f"Verdict: {verdict}." in console
    assert rule != "simple" or "onditional " not in page.partition("</style>")[2] + console


def test_the_whole_range_has_the_curves_own_verdict(csv):
    x = np.repeat(POINTS, 3)
    file = csv(HEADER, x, gauge(x, 3 * (np.arange(33) == 18)))
    report = make_report(file, exclude=[20], details=True, **GAUGE)
    said = whole_range(report.context)
    assert (
        "the curve's verdict is “pass”" in said and "The instrument's verdict is “conditional pass”" in said
    )
    assert (
        "depends on the readings set aside" in said and "for another reason" in report.render("html").decode()
    )


def test_two_readings_cannot_outvote_each_other(csv):
    x = np.repeat(POINTS, 2)
    fields = saved(csv(HEADER, x, gauge(x, 3 * (np.arange(22) == 12))), **GAUGE)
    assert fields["n_used"] == 22 and "fail" in fields["verdict"]


def test_a_used_reading_outside_the_tolerance_is_named_by_its_value(csv):
    x = np.repeat(POINTS, 5)
    y = gauge(x, 0.1, noise=0.03)
    y[22] = 40.21
    report = make_report(csv(HEADER, x, y), tolerance=0.2)
    assert codes(json.loads(report.render("json")))["outside-tolerance"]["lines"] == [24]
    assert "40.21 bar at 40 bar." in report.render("html").decode().replace("\u00a0", " ")


def test_readings_beyond_both_limits_do_not_pass_on_their_mean(csv):
    x = np.repeat(POINTS, 4)
    assert (
        saved(csv(HEADER, x, gauge(x, np.resize([1, -1], 44))), tolerance=0.25, rule="simple")["verdict"]
        == "fail"
    )


@pytest.mark.parametrize(
    "header", [HEADER, "Reference,Reading", "Reference (bar),Gauge (bar)", "a,b", "Reference,b"]
)
@pytest.mark.parametrize("tolerance", [0.25, "5%"])
def test_a_dead_instrument_never_passes(csv, header, tolerance):
    try:
        assert saved(csv(header, POINTS, 0 * POINTS), tolerance=tolerance)["verdict"] == "fail"
    except InputError as error:
        assert "--nominal" in str(error) and not header.endswith(("Reading", ")"))


def test_a_log_has_no_set_points_and_its_faults_are_still_judged(csv):
    x = np.sort(np.random.default_rng(1).uniform(0, 100, 300)).round(3)
    assert saved(csv(HEADER, x, gauge(x)), **GAUGE)["verdict"] == "pass"
    glitch = saved(csv(HEADER, x, gauge(x, 0.6 * (np.arange(300) == 150))), **GAUGE)
    assert (glitch["measured"], glitch["excluded_rows"]) == ([], [152])
    assert (glitch["verdict"], codes(glitch)["excursion"]["lines"]) == ("conditional-fail", [152])
    there_and_back = np.concatenate([x, x[::-1] + 0.01])
    loop = np.repeat([-0.4, 0.4], 300) * np.sin(np.pi * there_and_back / 100)
    assert "fail" in saved(csv(HEADER, there_and_back, gauge(there_and_back, loop)), **GAUGE)["verdict"]


def test_the_range_of_a_log_does_not_shrink(csv):
    x = np.append(np.sort(np.random.default_rng(1).uniform(0, 95, 59)).round(2), 100)
    assert saved(csv(HEADER, x, gauge(x, 0.5 * (x == 100))))["range"]["high"] == [100]


def test_names_that_leave_the_reference_open_give_no_error_and_no_verdict(csv):
    file = csv("Probe,Meter", gauge(POINTS, 0.5), POINTS)
    fields = saved(file)
    assert "error" not in fields["points"][0] and "reference-unsettled" in codes(fields)
    with pytest.raises(InputError, match="--reference y"):
        saved(file, tolerance=":0.2")
    fields = saved(file, tolerance=":0.2", reference="y")
    assert (fields["verdict"], at(fields, 50)["error"]) == ("fail", pytest.approx(0.5, abs=0.03))


def up_and_down(cycles):
    """The set points, whether each is on the way down, and its cycle."""
    each = len(POINTS)
    x, is_falling = np.tile([*POINTS, *POINTS[::-1]], cycles), np.tile(np.repeat([0, 1], each), cycles)
    return x, is_falling, np.repeat(np.arange(cycles), 2 * each)


@pytest.mark.parametrize(("wavering", "points"), [(0.2, 22), (0.3, 22), (1.0, 0)])
def test_hysteresis_beyond_the_tolerance_never_passes_however_the_reference_wavers(csv, wavering, points):
    x, is_falling, _ = up_and_down(10)
    loop, x = (
        0.31 * is_falling * np.sin(np.pi * x / 100),
        x + np.random.default_rng(1).normal(0, wavering, 220),
    )
    fields = saved(csv(HEADER, x.round(3), gauge(x, loop)), **GAUGE)
    assert "fail" in fields["verdict"]
    assert len(fields["measured"] or []) == points


@pytest.mark.parametrize("cycles", [5, 12])
@pytest.mark.parametrize("rule", ["guard-band", "simple"])
def test_one_cycle_outside_the_tolerance_never_passes_though_no_column_names_it(csv, cycles, rule):
    x, _, cycle = up_and_down(cycles)
    fields = saved(csv(HEADER, x, gauge(x, 0.35 * (cycle == 3))), rule=rule, **GAUGE)
    assert "fail" in fields["verdict"]
    assert fields["n_used"] == len(x)
    assert "runs-differ" in codes(fields)


def test_a_slip_outside_the_tolerance_makes_a_pass_conditional_however_many_repeats_there_are(csv):
    x, _, cycle = up_and_down(12)
    fields = saved(csv(HEADER, x, gauge(x, 0.4 * (cycle == 3) * (x == 60))), **GAUGE)
    assert (fields["verdict"], fields["n_used"]) == ("conditional-pass", len(x) - 2)


LOG = np.sort(np.random.default_rng(0).uniform(0, 100, 300)).round(3)
CYCLES, DWELLS = np.tile(POINTS[::2], 20), np.repeat(POINTS[::2], 40)
HIDDEN_BY_A_MEAN = {
    "a gear's error, too fast to follow": (LOG, 0.35 * np.sin(61 * LOG)),
    "the last cycle, with rows missing": (
        np.delete(CYCLES, [7, 26, 51]),
        0.05 + 0.3 * (np.arange(117) > 110),
    ),
    "drift at full scale": (CYCLES, 0.35 * np.linspace(0, 1, 120) * (CYCLES == 100)),
    "a loose contact": (DWELLS, 0.35 * (np.random.default_rng(0).random(240) < 0.25)),
}


@pytest.mark.parametrize("rule", ["guard-band", "simple"])
@pytest.mark.parametrize("fault", HIDDEN_BY_A_MEAN)
def test_a_mean_within_the_tolerance_hides_no_fault(csv, fault, rule):
    x, error = HIDDEN_BY_A_MEAN[fault]
    assert "fail" in saved(csv(HEADER, x, gauge(x, error)), rule=rule, **GAUGE)["verdict"]


def test_close_set_points_in_even_steps_are_no_wavering(csv):
    x = np.repeat(np.add.outer([10, 50, 90], [-0.5, 0, 0.5]), 10)
    fields = saved(csv(HEADER, x, gauge(x, 0.35 * (x == 50.5))), **GAUGE)
    assert (len(fields["measured"]), at(fields, 50.5)["verdict"]) == (9, "fail")
