"""Each kind of hard data, over many simulated draws."""

import json

import numpy as np
import pandas as pd
import pytest
from simulate import codes, curve_coverage, drifting, finding, generators, noisy, reading_coverage, sine

import gpkit
from gpkit.kernels import Periodic

GRID = np.linspace(0, 1, 90)
CURVES = (sine, np.sqrt, lambda x: np.tanh(8 * x - 3), lambda x: np.abs(x - 0.6), lambda x: 2 * x)


@pytest.mark.parametrize(("n", "least"), [(6, 0.90), (10, 0.93), (20, 0.93), (60, 0.93)])
def test_95_percent_means_95_percent_and_clean_files_are_left_alone(n, least):
    readings, curves, flagged = [], [], []
    for rng in generators(30):
        for truth in CURVES:
            x, y = noisy(rng, n, truth, 0.08, even=False)
            model, inside = gpkit.fit(x, y), np.linspace(x[0], x[-1], 30)
            readings.append(reading_coverage(model, inside, truth, 0.08))
            curves.append(curve_coverage(model, inside, truth))
            flagged.append(bool(codes(model) & {"outlier", "suspect-point"}))
    assert least < np.mean(readings) < 0.97
    assert np.mean(curves) > least
    assert np.mean(flagged) <= 0.05


@pytest.mark.parametrize("n", [12, 60, 2000])
@pytest.mark.parametrize(
    ("x0", "dx", "y0", "dy"), [(1.75e9, 3600, 21, 1), (0, 1e-7, 0, 1e-9), (-5, 2, 1e7, 0.02)]
)
def test_a_shift_or_a_change_of_unit_only_transforms_the_answer(n, x0, dx, y0, dy):
    x, y = noisy(np.random.default_rng(n), n)
    plain, moved = gpkit.fit(x, y).reading(GRID), gpkit.fit(x0 + dx * x, y0 + dy * y).reading(x0 + dx * GRID)
    assert (moved.mean - y0) / dy == pytest.approx(plain.mean, abs=1e-5)
    assert moved.sd / dy == pytest.approx(plain.sd, rel=1e-4)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e9])
def test_verdicts_do_not_depend_on_the_unit_of_y(unit):
    rng = np.random.default_rng(0)
    x = rng.random((40, 2))
    y = x[:, 0] ** 2 + x[:, 1] + 0.02 * rng.standard_normal(40) + 0.3 * (np.arange(40) == 7)
    assert gpkit.fit(x, unit * y).outliers == [7]
    for n in (40, 2000):
        x, y = noisy(rng, n)
        assert finding(gpkit.fit(x, unit * y, noise_sd=unit * 0.25), "noise-mismatch").value < 0.3


def test_replicates_inform_the_noise():
    x = np.repeat(np.linspace(0, 1, 10), 4)
    models = [gpkit.fit(x, sine(x) + 0.1 * rng.standard_normal(40)) for rng in generators(20)]
    assert np.median([model.noise_sd for model in models]) == pytest.approx(0.1, rel=0.1)
    assert not any("copied-rows" in codes(model) for model in models)


def test_copied_rows_add_nothing():
    x, y = noisy(np.random.default_rng(0), 20)
    once, thrice = gpkit.fit(x, y), gpkit.fit(np.tile(x, 3), np.tile(y, 3))
    assert thrice.reading(GRID).sd == pytest.approx(once.reading(GRID).sd)
    assert finding(thrice, "copied-rows").rows == tuple(range(20, 60))


def test_repeats_that_rounding_happens_to_make_equal_are_not_copies():
    x = np.repeat(np.linspace(0, 1, 6), 12)
    for rng in generators(10):
        assert "copied-rows" not in codes(gpkit.fit(x, np.round(5 * x + 0.1 * rng.standard_normal(72), 1)))


def test_a_coarse_display_does_not_average_away():
    covered = []
    for rng in generators(20):
        x = np.repeat(np.linspace(0, 100, 8) + rng.random(8), 17)
        model = gpkit.fit(x, np.round(16 * (0.99 * x + 0.003 * rng.standard_normal(136))) / 16)
        assert finding(model, "quantised").value % 0.0625 == 0
        assert model.curve(x).sd.min() > 0.0625 / np.sqrt(12 * 16)
        covered.append(curve_coverage(model, x, lambda x: 0.99 * x))
    assert np.mean(covered) > 0.93


@pytest.mark.parametrize("model", ["auto", "line"])
@pytest.mark.parametrize("repeats", [1, 5])
def test_round_set_points_on_y_are_not_rounding(model, repeats):
    y = np.repeat(np.arange(0.0, 101, 10), repeats)
    fits = [gpkit.fit(y + rng.normal(0, 0.02, len(y)), y, model=model) for rng in generators(10)]
    assert np.mean([each.noise_sd for each in fits]) == pytest.approx(0.02, rel=0.3)
    assert not any(codes(each) & {"quantised", "copied-rows"} for each in fits)


def test_an_error_shared_at_each_set_point_does_not_average_away():
    x, covered = np.repeat(np.linspace(0, 1, 12), 8), []
    for rng in generators(20):
        model = gpkit.fit(x, 2 * x + np.repeat(rng.normal(0, 0.05, 12), 8) + rng.normal(0, 0.01, 96))
        covered.append(curve_coverage(model, x, lambda x: 2 * x))
    assert np.mean(covered) > 0.9


@pytest.mark.parametrize(("n", "correlation"), [(150, 0.8), (2000, 0.9)])
def test_errors_correlated_in_time_hold_on_a_held_out_block(n, correlation):
    x, blocks, curves, named = np.linspace(0, 1, n), [], [], []
    block = (x > 0.4) & (x < 0.5)
    for rng in generators(10):
        model = gpkit.fit(x[~block], (sine(x) + 0.1 * drifting(rng, n, correlation))[~block])
        blocks.append(reading_coverage(model, x[block], sine, 0.1))
        curves.append(curve_coverage(model, x, sine))
        named.append("correlated-errors" in codes(model))
    assert np.mean(blocks) > 0.9
    assert np.mean(curves) > 0.9
    assert np.mean(named) >= 0.9


def test_pure_noise_gives_a_flat_curve():
    models = [gpkit.fit(*noisy(rng, 20, np.zeros_like, 1.0)) for rng in generators(40)]
    assert min(model.noise_sd for model in models) > 0.4
    assert np.mean([model.noise_sd for model in models]) == pytest.approx(1, abs=0.1)
    assert np.mean(["no-signal" in codes(model) for model in models]) >= 0.9


@pytest.mark.parametrize("truth", [sine, np.exp, lambda x: 100 + 156 * x - 9 * x**2])
@pytest.mark.parametrize("share", [1e-5, 1e-7])
def test_a_precise_sensor_is_resolved(truth, share):
    sd = share * np.ptp(truth(GRID))
    models = [gpkit.fit(*noisy(rng, 30, truth, sd)) for rng in generators(9)]
    assert 1 / 1.5 < np.median([model.noise_sd for model in models]) / sd < 1.5
    assert not any("noise-unknown" in codes(model) for model in models)


@pytest.mark.parametrize(
    "truth", [np.zeros_like, lambda x: 4 + 0 * x, lambda x: 2 * x + 1, lambda x: 300 * x**3, sine]
)
def test_noise_free_readings_are_interpolated_and_no_noise_is_invented(truth):
    model = gpkit.fit(GRID[::3], truth(GRID[::3]))
    curve = model.curve(GRID[:-2])
    assert curve.mean == pytest.approx(truth(GRID[:-2]), abs=1e-6)
    assert np.all((curve.sd >= 0) & (curve.sd < 1e-6))
    assert codes(model) == {"noise-unknown"}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("n", [6, 40, 1500])
def test_flat_or_switched_readings_at_wildly_uneven_x_stay_finite(n):
    for rng in generators(4):
        x = np.exp(rng.normal(0, 4, n))
        for y in (np.full(n, 3.0), 1e9 * (x > x.max() / 2)):
            assert np.isfinite(gpkit.fit(x, y).reading(x).interval()).all()


def test_known_noise_is_in_the_users_units_and_is_checked():
    def sd(x):
        return 2 + 20 * x

    def truth(x):
        return 200 * sine(x)

    sets = [noisy(rng, 40, truth, sd) for rng in generators(20)]
    models = [gpkit.fit(x, y, noise_sd=sd(x)) for x, y in sets]
    assert models[0].noise_at(GRID) == pytest.approx(sd(GRID), rel=0.01)
    assert np.mean([reading_coverage(model, GRID, truth, sd) for model in models]) == pytest.approx(
        0.95, abs=0.015
    )
    assert sum("noise-mismatch" in codes(model) for model in models) <= 1
    assert finding(gpkit.fit(*sets[0], noise_sd=sd(sets[0][0]) / 4), "noise-mismatch").value > 2.5


@pytest.mark.parametrize("period", [0.7, 2.3, 4.1])
def test_the_period_is_found_every_time(period):
    for rng in generators(5):
        x = rng.uniform(0, 20, 60)
        y = sine(x / period) + 0.5 * sine(2 * x / period + 0.1) + 0.15 * rng.standard_normal(60)
        assert gpkit.fit(x, y, kernel=Periodic()).kernel.period == pytest.approx(period, rel=0.02)


def test_periods_in_two_inputs():
    def truth(x):
        return sine(x[:, 0] / 1.1) + sine(x[:, 1] / 0.8 + 0.2)

    for rng in generators(3):
        x, x_new = rng.uniform(0, 3, (2, 50, 2))
        model = gpkit.fit(x, truth(x) + 0.05 * rng.standard_normal(50), kernel=Periodic())
        assert np.sqrt(np.mean((model.curve(x_new).mean - truth(x_new)) ** 2)) < 0.06


@pytest.mark.parametrize("sd", [lambda x: 0.01 + 0.4 * x**2, lambda x: 0.3 * 12.0**-x])
def test_the_band_follows_uneven_noise(sd):
    models = [gpkit.fit(*noisy(rng, 80, sd=sd)) for rng in generators(25)]
    thirds = np.mean([reading_coverage(m, GRID, sine, sd).reshape(3, -1) for m in models], axis=(0, 2))
    assert np.all((thirds > 0.9) & (thirds < 0.99))
    assert np.mean(["uneven-noise" in codes(model) for model in models]) >= 0.9
    assert sum(bool(model.outliers) for model in models) <= 2


@pytest.mark.parametrize(
    ("rows", "sizes"), [([11, 27], [10, -10]), ([17, 18], [12, 12]), ([0, 20], [40, 1e38])]
)
def test_spikes_are_set_aside_and_named(rows, sizes):
    found = 0
    for rng in generators(15):
        x, y = noisy(rng, 40)
        y[rows] += 0.05 * np.array(sizes)
        model = gpkit.fit(x, y)
        assert set(rows) <= set(finding(model, "outlier").rows)
        assert model.noise_sd == pytest.approx(gpkit.fit(x, y, exclude=model.outliers).noise_sd, rel=0.05)
        found += model.outliers == rows
    assert found >= 14


@pytest.mark.parametrize("width", [0.02, 0.05])
def test_a_real_peak_is_kept(width):
    for rng in generators(10):
        x, y = noisy(rng, 60, lambda x: x + np.exp(-0.5 * ((x - 0.37) / width) ** 2), 0.02)
        assert np.all(np.abs(x[gpkit.fit(x, y).outliers] - 0.37) > 3 * width)


def test_a_lone_reading_in_a_sparse_region_is_a_suspect():
    x = np.append(np.linspace(0, 0.55, 35), [0.68, 0.8, 0.9, 1])
    for rng in generators(10):
        y = np.sin(4 * x) + 0.05 * rng.standard_normal(39) + 0.9 * (x == 0.8)
        model = gpkit.fit(x, y)
        lower, upper = model.curve(0.8).interval()
        assert finding(model, "suspect-point").rows == (36,)
        assert lower < np.sin(3.2) < y[36] < upper


def test_a_step_is_found_and_the_band_beside_it_holds():
    def truth(x):
        return 0.3 * x + (x > 0.61)

    beside = np.linspace(0.55, 0.67, 60)
    models = [gpkit.fit(*noisy(rng, 40, truth, 0.02)) for rng in generators(20)]
    assert all(finding(model, "step").value == pytest.approx(0.61, abs=1 / 39) for model in models)
    assert np.mean([curve_coverage(model, beside, truth) for model in models]) > 0.9
    assert sum(bool(model.outliers) for model in models) <= 1


def test_extrapolation_follows_the_trend_widens_and_tells():
    def truth(x):
        return 5 * x + 0.3 * sine(1.5 * x)

    beyond, covered = np.linspace(1.1, 1.5, 9), []
    for rng in generators(15):
        model = gpkit.fit(*noisy(rng, 40, truth, 0.1))
        with pytest.warns(gpkit.GPWarning, match="Extrapolation"):
            curve = model.curve(beyond)
        assert [each.code for each in curve.findings] == ["extrapolation"]
        assert curve.mean[-1] > truth(1)
        assert curve.sd[-1] > 3 * model.curve(0.5).sd[0]
        covered.append(gpkit.coverage(truth(beyond), curve).rate)
    assert np.mean(covered) > 0.9
    assert model.curve(GRID).findings == ()


def test_inputs_are_ranked_and_the_irrelevant_ones_named():
    def truth(x):
        return np.sin(5 * x[:, 0]) + x[:, 1] ** 2

    units, named, covered = np.array([0.005, 900, 1, 10, 7]), [], []
    for rng in generators(6):
        x, x_new = rng.random((50, 5)), rng.uniform(0.1, 0.9, (200, 5))
        model = gpkit.fit(x * units, truth(x) + 0.05 * rng.standard_normal(50))
        assert model.ranking[:2] == [0, 1]
        named.append(finding(model, "irrelevant-input").inputs == (2, 3, 4))
        covered.append(reading_coverage(model, x_new * units, lambda x: truth(x / units), 0.05))
    assert sum(named) >= 5
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_constant_and_collinear_inputs_are_named():
    x, y = noisy(np.random.default_rng(0), 40)
    model = gpkit.fit(pd.DataFrame({"celsius": x, "fahrenheit": 32 + 1.8 * x, "volts": 5.0}), y)
    assert "volts" in finding(model, "constant-input").message
    assert finding(model, "collinear-inputs").inputs == (0, 1)
    assert model.noise_sd == pytest.approx(gpkit.fit(x, y).noise_sd, rel=0.05)


def test_a_line_through_a_curve_leaves_structure():
    x, y = noisy(np.random.default_rng(0), 40)
    assert "residual-structure" in codes(gpkit.fit(x, y, model="line"))
    assert codes(gpkit.fit(x, y)) == set()


def test_missing_values_are_skipped_and_named():
    x, y = noisy(np.random.default_rng(0), 40)
    holed_x, holed_y = x.tolist(), pd.Series(y, dtype="Float64")
    holed_x[5], holed_y[20] = None, pd.NA
    model, clean = gpkit.fit(holed_x, holed_y), gpkit.fit(np.delete(x, [5, 20]), np.delete(y, [5, 20]))
    assert finding(model, "missing-values").rows == (5, 20)
    assert np.array_equal(model.curve(GRID).mean, clean.curve(GRID).mean)


@pytest.mark.parametrize("y_of", [lambda x: 0 * x[:, 0], lambda x: np.sin(5 * x[:, 0]) + x[:, 1]])
@pytest.mark.parametrize("options", [{"noise_sd": 0.01}, {"run": np.arange(60) % 3}])
def test_options_with_several_inputs_give_a_model_that_saves(y_of, options):
    x = np.random.default_rng(0).random((60, 2))
    model = gpkit.fit(x, y_of(x), **options)
    opened = gpkit.Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    assert opened.reading(x).scale == pytest.approx(model.reading(x).scale)


def test_an_overload_value_among_counts_is_an_outlier():
    x = np.linspace(0, 1, 40)
    y = np.random.default_rng(0).poisson(0.5 + 3 * x).astype(float)
    y[20] = 9.9e37
    model = gpkit.fit(x, y)
    assert model.outliers == [20]
    assert model.curve([0.5]).mean == pytest.approx(2, abs=0.6)
