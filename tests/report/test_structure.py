"""Directions, stages, wide layouts and the other shapes of a real calibration. All data are simulated."""

import numpy as np
import pytest
from test_verdicts import HEADER, POINTS, at, codes, gauge, saved

from gpkit import make_report
from gpkit.errors import InputError

CYCLES = np.tile([*POINTS, *POINTS[::-1]], 3)
WAYS = np.tile(np.repeat([1, -1], 11), 3)
LOOP = gauge(CYCLES, 0.05 - 0.12 * WAYS * np.sin(np.pi * CYCLES / 100) + 0.02 * (WAYS < 0))
JUDGED = {"tolerance": 0.15, "reference_u": 0.005, "resolution": 0.01}
REPEATS = np.repeat(POINTS[::2], 3)


def stated(fields):
    return [[point[key] for key in ("x", "n", "mean", "U", "hysteresis")] for point in fields["measured"]]


def test_each_direction_is_judged_and_hysteresis_enters_the_budget(csv):
    report = make_report(csv(HEADER, CYCLES, LOOP), **JUDGED)
    fields = saved(csv(HEADER, CYCLES, LOOP), **JUDGED)
    up, down = (at(fields, 50, direction=way) for way in ("up", "down"))
    assert (up["verdict"], down["verdict"], fields["verdict"]) == ("pass", "fail", "fail")
    assert down["mean"] == pytest.approx(LOOP[(CYCLES == 50) & (WAYS < 0)].mean())
    assert up["hysteresis"] == down["hysteresis"] == pytest.approx(down["mean"] - up["mean"])
    assert (
        fields["zero_return"] == at(fields, 0, direction="up")["hysteresis"] == pytest.approx(0.02, abs=0.015)
    )
    assert fields["repeatability"] == pytest.approx(0.01, rel=0.2)
    curve = {term["name"]: term["u"] for term in fields["points"][5]["budget"]}
    assert curve["hysteresis"] == pytest.approx(up["hysteresis"] / 12**0.5)
    assert curve["zero-return"] == {t["name"]: t["u"] for t in up["budget"]}["zero-return"] > 0
    assert fields["points"][5]["U_reading"] > up["hysteresis"] / 2
    assert "hysteresis reaches 0.2" in report.render("html").decode()


@pytest.mark.parametrize("words", [("up", "down"), ("↑", "↓"), ("正行程", "反行程"), ("Rising", "FALLING")])
def test_a_column_of_directions_gives_the_same_in_any_order(csv, words):
    expected = stated(saved(csv(HEADER, CYCLES, LOOP), **JUDGED))
    rows = np.random.default_rng(0).permutation(66)
    file = csv(f"Way,{HEADER}", np.where(WAYS > 0, *words)[rows], CYCLES[rows], LOOP[rows])
    assert np.array(stated(saved(file, **JUDGED))) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("heading", ["M{} {} (bar)", "Reading {} ({})"])
def test_a_wide_file_gives_what_the_long_one_does(csv, heading):
    runs = [run[:: 1 if number % 2 == 0 else -1] for number, run in enumerate(LOOP.reshape(6, 11))]
    names = [heading.format(number, ("up", "down")[number % 2]) for number in range(6)]
    wide = saved(csv(",".join(["Reference (bar)", *names]), POINTS, *runs), x=1, y=range(2, 8), **JUDGED)
    long = saved(csv(HEADER, CYCLES, LOOP), **JUDGED)
    assert np.array(stated(wide)) == pytest.approx(np.array(stated(long)))
    assert (wide["n_used"], wide["verdict"], wide["largest_U"]) == (
        66,
        "fail",
        pytest.approx(long["largest_U"]),
    )


@pytest.mark.parametrize(
    "x", [np.tile(POINTS, 3), np.append(POINTS, 0), np.random.default_rng(0).permutation(np.tile(POINTS, 3))]
)
def test_other_orders_of_rows_have_no_direction(csv, x):
    assert not any("direction" in point for point in saved(csv(HEADER, x, gauge(x)))["measured"])


def test_a_single_sweep_up_and_down_with_a_nominal_characteristic(csv):
    x = np.array([0, 2.5, 5, 7.5, 10, 7.5, 5, 2.5, 0])
    errors = np.array([1, 3, 6, 5, 3, 7, 8, 5, 2]) / 1000
    file = csv("Applied (bar),Output (mA)", x, (4 + 1.6 * x + errors).round(3))
    fields = saved(file, nominal="0=4,10=20", tolerance="0.1%FS", reference_u=0.001)
    assert [point["error"] for point in fields["measured"]] == pytest.approx(
        errors[[0, 1, 2, 3, 4, 8, 7, 6, 5]]
    )
    assert {t["name"]: t["u"] for t in fields["measured"][0]["budget"]}["reference"] == pytest.approx(0.0016)
    assert fields["verdict"] == "pass"
    assert (
        saved(file, nominal="0=4,10=20", tolerance="0.04%FS", rule="simple")["verdict"] == "fail"
    )  # ±0.0064


def test_full_scale_is_the_largest_reference_unless_it_is_given(csv):
    file = csv(HEADER, POINTS[1:], POINTS[1:] + 0.15)
    assert saved(file, tolerance="0.16%FS", rule="simple")["verdict"] == "pass"
    assert saved(file, tolerance="0.16%FS", rule="simple", full_scale=90)["verdict"] == "fail"


def test_replicate_columns_all_count(csv):
    rng = np.random.default_rng(0)
    replicates = [np.sqrt(POINTS + 5) + rng.normal(0, 0.01, 11) for _ in range(3)]
    fields = saved(csv("BSA (mg/mL),Rep 1,Rep 2,Rep 3", POINTS, *replicates), x=1, y=[2, 3, 4])
    assert (fields["n_used"], at(fields, 50)["n"], at(fields, 50)["error"]) == (33, 3, None)
    assert "runs-differ" not in codes(fields)
    replicates[2] += 0.5
    assert "runs-differ" in codes(saved(csv("BSA,a,b,c", POINTS, *replicates), x=1, y=[2, 3, 4]))


@pytest.mark.parametrize("layout", ["long", "left first", "written once", "wide", "own words"])
def test_as_found_and_as_left_have_a_verdict_each(csv, layout):
    found, left, options = gauge(REPEATS, 0.007 * REPEATS), gauge(REPEATS), {"tolerance": 0.5}
    states, x, y = np.repeat(["As found", "as-left"], 18), np.tile(REPEATS, 2), np.append(found, left)
    if layout == "own words":
        states, options["stage"] = np.repeat(["Monday", "Friday"], 18), "State"
    if layout == "written once":
        states = np.where(np.arange(36) % 18, "", states)
    rows = np.roll(np.arange(36), 18 * (layout == "left first"))
    file = csv(f"State,{HEADER}", states[rows], x[rows], y[rows])
    if layout == "wide":
        file = csv("Reference,After adjustment,Before adjustment", REPEATS, left, found)
        options |= {"x": 1, "y": [2, 3]}
    fields = saved(file, **options)
    first, last = ("Monday", "Friday") if layout == "own words" else ("As found", "As left")
    assert [(stage["name"], stage["verdict"]) for stage in fields["stages"]] == [
        (first, "fail"),
        (last, "pass"),
    ]
    errors = [at(fields, 100, stage=name)["error"] for name in (first, last)] + [
        fields["points"][-1]["error"]
    ]
    assert (fields["verdict"], errors) == ("pass", pytest.approx([0.7, 0, 0], abs=0.02))


def test_a_point_that_was_not_measured_again_is_named(csv):
    x = np.append(REPEATS, REPEATS[:-3])
    states = ["As found"] * 18 + ["As left"] * 15
    fields = saved(csv(f"State,{HEADER}", states, x, gauge(x, 0.7 * (x == 100))), tolerance=0.5)
    assert "100" in codes(fields)["not-measured-again"]["message"]


@pytest.mark.parametrize("options", [{}, {"x": ["Reference", "Date"], "y": "Reading"}, {"stage": "Date"}])
def test_a_history_states_its_latest_calibration_and_the_drift(csv, options):
    years, x = np.repeat([2, 0, 1], 18), np.tile(REPEATS, 3)
    file = csv(f"Date,{HEADER}", [f"{2024 + year}-03-01" for year in years], x, gauge(x, 0.1 * years))
    fields = saved(file, **options)
    assert [stage["name"] for stage in fields["stages"]] == ["2024-03-01", "2025-03-01", "2026-03-01"]
    assert fields["points"][-1]["error"] == pytest.approx(0.2, abs=0.02)
    assert at(fields, 100, stage="2026-03-01")["per_year"] == pytest.approx(0.1, abs=0.025)


def test_days_of_one_calibration_are_no_history(csv):
    x = np.tile(REPEATS, 3)
    fields = saved(
        csv(f"Date,{HEADER}", np.repeat([f"2026-03-0{day}" for day in (2, 3, 4)], 18), x, gauge(x))
    )
    assert (fields["stages"], at(fields, 0)["n"]) == ([], 9)


@pytest.mark.parametrize(
    "x", [np.tile(REPEATS, 2), np.tile(np.random.default_rng(1).uniform(0, 100, 200), 2)]
)
@pytest.mark.parametrize("labels", [("Old", "New"), (1, 2)])
def test_an_unused_column_stops_the_report_only_if_its_groups_differ(csv, x, labels):
    if len(x) > 100:
        x = x + np.linspace(0, 0.5, len(x))  # a log
    groups, columns = np.repeat(labels, len(x) // 2), {"x": "Reference", "y": "Reading"}
    assert saved(csv(f"Setup,{HEADER}", groups, x, gauge(x)), **columns)["n_used"] == len(x)
    file = csv(f"Setup,{HEADER}", groups, x, gauge(x, 0.002 * x * (groups == labels[0])))
    with pytest.raises(InputError, match=r'"Setup".*--stage'):
        saved(file, **columns)
    assert saved(file, run="Setup", **columns)["n_used"] == len(x)


def test_a_group_that_differs_at_one_point_stops_the_report_and_is_then_judged_apart(csv):
    x, jaws = np.tile(REPEATS, 2), np.repeat(["Outside", "Depth"], 18)
    file = csv(f"Jaw,{HEADER}", jaws, x, gauge(x, 0.4 * (x == 60) * (jaws == "Depth")))
    with pytest.raises(InputError, match=r'"Jaw".*further --x'):
        saved(file)
    fields = saved(file, x=["Reference", "Jaw"], tolerance=0.25, rule="simple")
    assert [at(fields, 60, mode=jaw)["verdict"] for jaw in ("Outside", "Depth")] == ["pass", "fail"]
    assert saved(file, run="Jaw", tolerance=0.25, rule="simple")["verdict"] == "fail"


@pytest.mark.parametrize("layout", ["long", "named", "wide"])
def test_clockwise_and_anticlockwise_are_judged_apart(csv, layout):
    x, cw, ccw = REPEATS[3:], gauge(REPEATS[3:]), gauge(REPEATS[3:], 0.4)
    file = csv(f"Sense,{HEADER}", np.repeat(["CCW", "CW"], 15), np.tile(x, 2), np.append(ccw, cw))
    options = {"direction": "Sense"} if layout == "named" else {}
    if layout == "wide":
        file, options = csv("Reference (bar),CW (bar),CCW (bar)", x, cw, ccw), {"x": 1, "y": [2, 3]}
    fields = saved(file, tolerance=0.25, **options)
    assert [at(fields, 60, mode=sense)["verdict"] for sense in ("CW", "CCW")] == ["pass", "fail"]
    assert fields["verdict"] == "fail" and "hysteresis" not in fields["measured"][0]


def test_one_of_several_runs_that_is_outside_does_not_pass_on_their_mean(csv):
    runs = [gauge(POINTS + shift) for shift in (0.0, 0.01, 0.4)]
    fields = saved(csv("Reference,M1,M2,M3", POINTS, *runs), x=1, y=[2, 3, 4], tolerance=0.25, rule="simple")
    assert fields["verdict"] == "fail"


def test_short_words_in_headings_count_when_every_heading_has_one(csv):
    columns = POINTS, gauge(POINTS), gauge(POINTS, 0.1)
    assert saved(csv("Reference,M1 auf,M2 ab", *columns), x=1, y=[2, 3])["zero_return"] == pytest.approx(0.1)
    assert len(saved(csv("Reference,AF,AL", *columns), x=1, y=[2, 3])["stages"]) == 2
    assert saved(csv("Reference,Rep c,Rep d", *columns), x=1, y=[2, 3])["measured"][0]["n"] == 2


def test_stages_in_time_are_sorted_and_close_dates_are_not_merged_blindly(csv):
    x, errors = np.tile(REPEATS, 3), np.repeat([0.4, 0, 0], 18)
    file = csv(f"Year,{HEADER}", np.repeat([2026, 2025, 2024], 18), x, gauge(x, errors))
    assert saved(file, stage="Year", tolerance=0.25)["verdict"] == "fail"
    dates = np.repeat(["2026-12-22", "2026-12-10", "2025-12-01"], 18)
    with pytest.raises(InputError, match='"Date"'):
        saved(csv(f"Date,{HEADER}", dates, x, gauge(x, errors)))


def test_the_unit_of_a_reference_uncertainty_is_heeded(csv):
    columns = REPEATS, gauge(REPEATS), [0.2] * 18
    fields = saved(csv(f"{HEADER},U (k=2) (%)", *columns), reference_u_column=3)
    assert at(fields, 100)["budget"][1]["u"] == pytest.approx(0.1)
    with pytest.raises(InputError, match="in mbar"):
        saved(csv(f"{HEADER},u (mbar)", *columns), reference_u_column=3)
    with pytest.raises(InputError, match="--reference x"):
        saved(csv("Temperature (°C),Resistance (Ω)", REPEATS, 100 + 0.39 * columns[1]), reference_u=0.01)


def test_columns_that_follow_from_the_readings_split_nothing(csv):
    x = np.repeat(POINTS, 6)
    y = gauge(x, noise=0.006)
    file = csv(f"{HEADER},Error,Result,Step", x, y, (y - x).round(2), np.where(y > x, "high", "ok"), x // 10)
    assert saved(file, x=1, y=2)["n_used"] == 66


def test_several_instruments_are_not_pooled(csv):
    x = np.tile(POINTS, 3)
    with pytest.raises(InputError, match="--by"):
        saved(csv(f"Sensor,{HEADER}", np.repeat(list("ABC"), 11), x, gauge(x, 0.4 * (np.arange(33) == 5))))


@pytest.mark.parametrize(("heading", "k"), [("u (bar)", 1), ("U (k=2)", 2)])
def test_each_point_has_its_own_reference_uncertainty(csv, heading, k):
    sizes = 0.005 + REPEATS / 2000
    file = csv(f"{HEADER},{heading}", REPEATS, gauge(REPEATS, noise=0.004), k * sizes)
    fields = saved(file, reference_u_column=3)
    for point in (at(fields, 100), fields["points"][-1]):
        assert 2 * 0.055 <= point["U"] * (1 + 1e-3) < 0.115
    assert at(fields, 0)["U"] < 0.02
    between = saved(file, reference_u_column=3, at=50)["points"][0]
    assert between["budget"][1]["u"] == pytest.approx(0.03, rel=1e-3)
