"""Scales, runs, cycles, counts and noise in x, each over many simulated draws."""

import json

import numpy as np
import pytest
from scipy import stats
from simulate import codes, curve_coverage, drifting, finding, generators, reading_coverage, sine

import gpkit
from gpkit import datasets
from gpkit.errors import InputError
from gpkit.kernels import RBF, Matern52


def width(prediction):
    lower, upper = prediction.interval()
    return upper - lower


def assert_survives_saving(model, x):
    restored = gpkit.Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    assert np.array(restored.reading(x).interval()) == pytest.approx(np.array(model.reading(x).interval()))


@pytest.mark.parametrize(
    ("x", "truth", "sd", "widest"),
    [
        (np.geomspace(1, 1e4, 15), lambda x: 3 * x**0.7, lambda x: 0.06 * x**0.7, 1.5),
        (np.geomspace(1, 1e6, 15), np.log, lambda x: 0.05 + 0 * x, 1.5),
        (np.geomspace(1, 1e3, 10), lambda x: x, lambda x: 0.02 * x, 1.5),
        (np.linspace(233, 393, 15), lambda x: np.exp(3900 / x), lambda x: 0.002 * np.exp(3900 / x), 2),
    ],
    ids=["power law", "log-linear", "proportional noise", "thermistor"],
)
def test_a_log_scale_is_found_and_the_band_is_as_narrow_as_the_noise(x, truth, sd, widest):
    between = np.sqrt(x[1:] * x[:-1])
    models = [gpkit.fit(x, truth(x) + sd(x) * rng.standard_normal(len(x))) for rng in generators(60)]
    covered = np.mean([reading_coverage(model, between, truth, sd) for model in models], axis=0)
    assert covered.min() > 0.9
    assert np.mean([width(model.reading(between)) / (3.92 * sd(between)) for model in models]) < widest
    assert_survives_saving(models[0], between)


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
def test_a_dilution_series_with_a_blank_can_be_inverted():
    def truth(x):
        return 0.05 + 3 * x / (x + 220)

    x, samples, covered = np.repeat([0, *15.625 * 2 ** np.arange(8)], 2), np.array([20.0, 100, 400]), []
    for rng in generators(20):
        model = gpkit.fit(x, truth(x) * rng.normal(1, 0.02, len(x)))
        covered.append(gpkit.coverage(samples, model.invert(truth(samples) * rng.normal(1, 0.02, 3))).rate)
        assert np.isfinite(model.reading([-5.0, 0.0]).interval()).all()
    assert np.mean(covered) >= 0.9


def test_a_fault_does_not_decide_the_scale():
    x = np.geomspace(1, 1e3, 30)
    y = x * np.random.default_rng(0).normal(1, 0.01, 30)
    y[11] = -40
    model = gpkit.fit(x, y)
    assert model.outliers == [11]
    assert model.noise_at([2, 800]) == pytest.approx([0.02, 8], rel=0.4)


def run_error(rng, x):
    return (
        0.05 * rng.standard_normal()
        + 0.05 * rng.standard_normal() * x
        + 0.01 * rng.standard_normal() * sine(x)
    )


@pytest.mark.parametrize("is_labelled", [True, False])
def test_three_runs_cover_a_fourth(is_labelled):
    places, covered, named = np.linspace(0, 1, 11), [], []
    for rng in generators(40):
        x, run = np.tile(places, 3), np.repeat(["Mon", "Tue", "Wed"], 11)
        y = np.concatenate([places**2 + run_error(rng, places) for _ in range(3)]) + rng.normal(0, 0.01, 33)
        rows = rng.permutation(33) if is_labelled else np.arange(33)
        model = gpkit.fit(x[rows], y[rows], run=run[rows] if is_labelled else None)
        lower, upper = model.reading(places).interval()
        new = np.array([places**2 + run_error(rng, places) + rng.normal(0, 0.01, 11) for _ in range(30)])
        covered.append(np.mean((lower < new) & (new < upper)))
        named.append("run-to-run" in codes(model))
    assert 0.92 < np.mean(covered) < 0.98
    assert np.mean(named) > 0.8
    assert_survives_saving(model, places)


def test_runs_that_agree_cost_little_and_given_noise_is_the_repeatability():
    x, run = np.tile(np.linspace(0, 1, 11), 3), np.repeat([0, 1, 2], 11)
    models = [gpkit.fit(x, x**2 + rng.normal(0, 0.01, 33), run=run) for rng in generators(20)]
    assert np.mean([width(model.reading(x)) for model in models]) < 1.25 * 3.92 * 0.01
    assert sum("run-to-run" in codes(model) for model in models) <= 1
    y = x**2 + 0.1 * run + np.random.default_rng(0).normal(0, 0.01, 33)
    assert gpkit.fit(x, y, run=run, noise_sd=0.01).reading(x).scale.min() > 0.05
    with pytest.raises(InputError, match="one label for each"):
        gpkit.fit(x, y, run=run[1:])


def test_the_blocks_of_a_factorial_design_are_no_runs():
    x = np.mgrid[0:1:4j, 0:1:9j].reshape(2, -1).T
    y = sine(0.7 * x[:, 0]) + x[:, 1] + np.random.default_rng(0).normal(0, 0.01, 36)
    assert gpkit.fit(x, y).noise_sd < 0.02


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
@pytest.mark.parametrize("period", [3, 4, 7.3])
def test_a_cycle_of_a_few_rows_is_found_and_forecast(period):
    x, later = np.arange(36.0), np.arange(36.0, 48)
    for rng in generators(3):
        model = gpkit.fit(x, sine(x / period + 0.1) + rng.normal(0, 0.1, 36))
        assert finding(model, "cycle").value == pytest.approx(period, rel=0.01)
        assert np.abs(model.curve(later).mean - sine(later / period + 0.1)).max() < 0.3


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
def test_mauna_loa_is_forecast_with_its_seasons():
    data = datasets.mauna_loa()
    errors = gpkit.fit(data.x[-264:-24], data.y[-264:-24]).curve(data.x[-24:]).mean - data.y[-24:]
    assert np.std(errors) < 0.7  # the seasons alone have an sd of 2.1


@pytest.mark.parametrize("scatter", [0.0005, 0.012])
def test_exact_set_points_in_y_give_no_staircase(scatter):
    y, between, covered = np.repeat(np.linspace(0, 1, 11), 5), np.linspace(0.02, 0.98, 40), []
    for rng in generators(20):
        model = gpkit.fit(y + rng.normal(0, scatter, 55), y)
        covered.append(curve_coverage(model, between, lambda x: x))
        assert model.noise_sd == pytest.approx(scatter, rel=0.4)
    assert np.mean(covered) > 0.9


@pytest.mark.parametrize(
    ("mean", "draw", "repeats"),
    [
        (lambda x: 0.4 + 6 * x**2, "poisson", 200),
        (lambda x: 0.01 + 0.2 * x, "poisson", 40),
        (lambda x: stats.norm.cdf(5 * x - 2.5), "binomial", 15),
        (lambda x: 0.02 + 0.05 * x, "binomial", 60),
    ],
    ids=["counts", "rare counts", "pass/fail", "rare failures"],
)
def test_counts_all_count_and_their_mean_is_covered(mean, draw, repeats):
    levels, covered = np.linspace(0, 1, 8), []
    x = np.repeat(levels, repeats)
    for rng in generators(15):
        model = gpkit.fit(x, rng.poisson(mean(x)) if draw == "poisson" else rng.random(len(x)) < mean(x))
        assert "counts" in codes(model)
        assert not codes(model) & {"copied-rows", "outlier", "noise-unknown"}
        covered.append(curve_coverage(model, levels, mean))
    assert np.mean(covered) > 0.9
    assert_survives_saving(model, levels)


def test_ties_in_rounded_readings_do_not_bias_their_mean_but_a_second_copy_adds_nothing():
    x = np.repeat(np.linspace(0, 1, 8), 40)
    y = 10 + np.random.default_rng(0).poisson(0.4 + 6 * x**2)
    once, twice = gpkit.fit(x, y, outliers="keep"), gpkit.fit(np.tile(x, 2), np.tile(y, 2), outliers="keep")
    assert "copied-rows" not in codes(once)
    assert once.curve(0).mean == pytest.approx(10.4, abs=0.25)
    assert len(finding(twice, "copied-rows").rows) == len(x)


def test_a_good_reading_at_the_end_of_a_precise_curve_is_no_suspect():
    t = np.array([-80.0, -40, 0, 0.01, 50, 100, 150, 200, 300, 400])
    platinum = 100 * (1 + 3.9083e-3 * t - 5.775e-7 * t**2 - 4.183e-12 * (t - 100) * t**3 * (t < 0))
    for rng in generators(10):
        assert not codes(gpkit.fit(t, platinum + rng.normal(0, 3e-4, 10))) & {"outlier", "suspect-point"}


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1e200), (1e200, 1), (1, 1e-200)])
def test_values_whose_squares_a_computer_cannot_hold_are_refused(x_unit, y_unit):
    x = np.linspace(0, 1, 20)
    with pytest.raises(InputError, match="another unit"):
        gpkit.fit(x_unit * x, y_unit * sine(x))


def test_a_precise_curve_that_is_nearly_a_polynomial_is_followed_to_its_noise():
    t = np.array([-80.0, -40, 0, 0.01, 50, 100, 150, 200, 300, 400])
    platinum = 100 * (1 + 3.9083e-3 * t - 5.775e-7 * t**2 - 4.183e-12 * (t - 100) * t**3 * (t < 0))
    misses = [
        gpkit.fit(t, platinum + rng.normal(0, 3e-4, 10)).curve(t).mean - platinum for rng in generators(10)
    ]
    assert np.median(np.abs(misses).max(axis=1)) < 0.002  # a quadratic misses by 0.014


def test_six_points_of_a_saturating_curve_can_be_inverted():
    x = np.array([0, 1.5, 4, 9, 18, 36])
    truth = 0.4 + 0.55 * x / (x + 4)
    found = [gpkit.fit(x, truth + rng.normal(0, 0.008, 6)).invert(truth[1:-1]) for rng in generators(20)]
    assert np.mean([np.isfinite(each.mean) for each in found]) > 0.9


@pytest.mark.parametrize("kernel", [None, Matern52(), RBF()], ids=str)
def test_the_corners_of_a_ramp_are_no_faults(kernel):
    x = np.arange(120.0)
    truth = np.interp(x % 60, [0, 20, 23, 60], [0, 0, 5, 0])
    for rng in generators(3):
        outliers = gpkit.fit(x, truth + rng.normal(0, 0.03, 120), kernel=kernel).outliers
        assert not set(outliers) & {20, 21, 22, 23, 80, 81, 82, 83}


def test_the_edge_of_a_small_step_beside_large_features_is_no_fault():
    x = np.arange(240.0)
    truth = np.interp(x % 96, [0, 28, 31, 50, 96], [0, 0, 5, 1.5, 0.3]) + x / 300
    for rng in generators(6):
        assert not set(gpkit.fit(x, truth + rng.normal(0, 0.03, 240)).outliers) & {95, 96, 191, 192}


def test_a_kernel_of_the_callers_gets_a_log_scale_too():
    x = np.linspace(233, 393, 12)
    truth = np.exp(3900 / x)
    model = gpkit.fit(x, truth * np.random.default_rng(0).normal(1, 0.001, 12), kernel=Matern52())
    assert model.curve(x).mean == pytest.approx(truth, rel=0.005)


def test_runs_that_differ_in_gain_agree_at_zero():
    x, run = np.tile(np.linspace(0, 1, 12), 4), np.repeat(range(4), 12)
    for rng in generators(5):
        model = gpkit.fit(
            x, x * (1 + np.array([0.1, -0.07, 0, -0.03])[run]) + rng.normal(0, 0.005, 48), run=run
        )
        assert model.noise_at([0.0]) < model.noise_at([1.0]) / 3
        assert model.noise_sd / finding(model, "run-to-run").value == pytest.approx(0.005, rel=0.35)


def test_drift_in_one_short_pass_is_mostly_covered_unless_the_order_was_random():
    x = np.linspace(0, 1, 25)
    drifted = [gpkit.fit(x, np.sqrt(0.1 + x) + 0.02 * drifting(rng, 25, 0.7)) for rng in generators(60)]
    assert np.mean([curve_coverage(model, x, lambda x: np.sqrt(0.1 + x)) for model in drifted]) > 0.75
    assert np.mean(["possible-drift" in codes(model) for model in drifted]) > 0.5
    for rng in generators(20):
        shuffled = rng.permutation(x)
        assert "possible-drift" not in codes(gpkit.fit(shuffled, sine(shuffled) + rng.normal(0, 0.02, 25)))
