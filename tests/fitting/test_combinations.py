"""Where two explanations meet, each over several simulated draws."""

import numpy as np
import pytest
from simulate import codes, curve_coverage, drifting, finding, generators, noisy, reading_coverage, sine

import gpkit
from gpkit.kernels import Matern52

GRID = np.linspace(0.02, 0.98, 50)


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
@pytest.mark.parametrize(("n", "width"), [(30, 20), (150, 100)])
def test_many_inputs_that_all_matter_are_no_noise(n, width):
    rng = np.random.default_rng(0)
    x, x_new = rng.random((n, width)), rng.random((200, width))
    model = gpkit.fit(x, x.sum(axis=1) + rng.normal(0, 0.1, n))
    assert np.std(model.curve(x_new).mean - x_new.sum(axis=1)) < 0.3
    assert curve_coverage(model, x_new, lambda x: x.sum(axis=1)) > 0.8


def test_a_step_does_not_hide_errors_at_set_points():
    def truth(x):
        return np.sqrt(1 + x) + (x > 5.1)

    places, covered = np.linspace(0, 10, 40), []
    for rng in generators(10):
        y = np.repeat(truth(places) + rng.normal(0, 0.03, 40), 5) + rng.normal(0, 0.005, 200)
        model = gpkit.fit(np.repeat(places, 5), y)
        assert {"step", "correlated-errors"} <= codes(model)
        covered.append(curve_coverage(model, places, truth))
    assert np.mean(covered) > 0.85


@pytest.mark.parametrize("noise_sd", [None, 0.01])
def test_a_run_that_is_off_is_no_set_of_outliers_but_a_spike_in_it_is_one(noise_sd):
    x, run = np.tile(np.linspace(0, 10, 15), 8), np.repeat(range(8), 15)
    y = np.sqrt(1 + x) + 0.3 * (run == 2) + np.random.default_rng(0).normal(0, 0.01, 120)
    y[50] += 2
    assert gpkit.fit(x, y, run=run, noise_sd=noise_sd).outliers == [50]


@pytest.mark.parametrize(
    ("x", "gain", "floor"),
    [(np.geomspace(1, 1e4, 16), -3, 0), (np.repeat([0, *10.0 ** np.arange(-2, 4)], 3), 3, 0.002)],
    ids=["negative", "blanks of either sign"],
)
def test_proportional_noise_needs_no_log(x, gain, floor):
    def sd(x):
        return np.hypot(0.02 * gain * x, floor)

    models = [gpkit.fit(x, gain * x + sd(x) * rng.standard_normal(len(x))) for rng in generators(30)]
    covered = np.mean([reading_coverage(model, x, lambda x: gain * x, sd) for model in models], axis=0)
    assert covered.min() > 0.85


@pytest.mark.parametrize(
    ("n", "mean"),
    [(60, lambda x: 2000 * np.exp(-x) + 0.3), (300, lambda x: 1 + 80 * np.exp(-((x - 4) ** 2) / 0.05))],
    ids=["decay", "peak"],
)
def test_counts_over_a_wide_range_keep_their_mean(n, mean):
    x = np.linspace(0, 10, n)
    models = [gpkit.fit(x, rng.poisson(mean(x))) for rng in generators(4)]
    assert all("counts" in codes(model) for model in models)
    assert np.mean([curve_coverage(model, x, mean) for model in models]) > 0.88
    assert [model.curve(4).mean[0] for model in models] == pytest.approx([mean(4)] * 4, rel=0.25)


def test_a_wild_count_is_set_aside_and_a_rate_stays_between_0_and_1():
    x, rng = np.linspace(0, 10, 100), np.random.default_rng(0)
    assert gpkit.fit(x, np.where(np.arange(100) == 30, 9999, rng.poisson(1 + x / 2))).outliers == [30]
    lower, upper = gpkit.fit(x, rng.random(100) < 1 / (1 + np.exp(15 - 3 * x))).curve(x).interval()
    assert (lower.min(), upper.max()) == (0, 1)
    assert np.all(upper > lower)


def test_runs_count_in_a_series_that_is_fitted_in_pieces():
    x, run = np.tile(np.linspace(0, 10, 2500), 3), np.repeat(range(3), 2500)
    y = np.sin(3 * x**2) + np.array([0.2, 0, -0.2])[run] + np.random.default_rng(0).normal(0, 0.05, 7500)
    model = gpkit.fit(x, y, run=run)
    assert model.curve([2, 8]).scale == pytest.approx(0.2 / np.sqrt(3), rel=0.1)
    assert model.noise_sd == pytest.approx(np.hypot(0.2, 0.05), rel=0.1)
    restored = gpkit.Model.from_dict(model.to_dict())
    assert restored.curve([2, 8]).scale == pytest.approx(model.curve([2, 8]).scale)


@pytest.mark.parametrize(("n", "sd"), [(140, 0.015), (500, 0.015), (500, 0.025)])
def test_the_sawtooth_of_a_rounded_ramp_is_neither_curve_nor_faults(n, sd):
    x = np.linspace(0, 1, n)
    models = [gpkit.fit(x, (20 + x / 2 + rng.normal(0, sd, n)).round(1)) for rng in generators(4)]
    assert np.mean([curve_coverage(model, x, lambda x: 20 + x / 2) for model in models]) > 0.9
    assert not any(model.outliers for model in models)


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
@pytest.mark.parametrize("days", [30, 250])
def test_a_daily_cycle_is_forecast_from_a_log_of_any_length(days):
    x, later = np.arange(24 * days) / 24, days + np.linspace(0, 3, 50)
    model = gpkit.fit(x, sine(x) + 0.01 * x + np.random.default_rng(0).normal(0, 0.3, len(x)))
    assert "cycle" in codes(model)
    assert model.curve(later).mean == pytest.approx(sine(later) + 0.01 * later, abs=0.15)


@pytest.mark.parametrize("kernel", [None, Matern52()], ids=str)
def test_a_resonance_is_neither_a_step_nor_noise_nor_a_fault(kernel):
    x = np.linspace(0, 10, 200)
    peak = 1 / (1 + ((x - 4) / 0.1) ** 2)
    for rng in generators(3):
        model = gpkit.fit(x, peak + rng.normal(0, 0.01, 200), kernel=kernel)
        assert not codes(model) & {"step", "outlier", "no-signal"}
        assert model.curve(x).mean == pytest.approx(peak, abs=0.1)


def smooth(x):
    return np.sin(3 * x) + x


def mean_coverage(models, x=GRID, truth=smooth):
    return np.mean([curve_coverage(model, x, truth) for model in models])


def test_runs_do_not_average_away_a_lasting_error_at_each_set_point():
    x, run = np.tile(np.linspace(0, 1, 12), 10), np.repeat(range(10), 12)
    models = [
        gpkit.fit(
            x,
            smooth(x)
            + np.tile(rng.normal(0, 0.02, 12), 10)
            + rng.normal(0, 0.02, 10)[run]
            + rng.normal(0, 0.005, 120),
            run=run,
        )
        for rng in generators(20)
    ]
    assert np.mean([{"run-to-run", "correlated-errors"} <= codes(model) for model in models]) > 0.8
    assert mean_coverage(models) > 0.88


def test_drift_within_runs_does_not_hide_how_the_runs_differ():
    x, run = np.tile(np.linspace(0, 1, 60), 4), np.repeat(range(4), 60)
    models = [
        gpkit.fit(x, smooth(x) + rng.normal(0, 0.03, 4)[run] + 0.01 * drifting(rng, 240, 0.8), run=run)
        for rng in generators(10)
    ]
    assert np.mean([{"run-to-run", "correlated-errors"} <= codes(model) for model in models]) > 0.7
    assert mean_coverage(models) > 0.88


def test_each_visit_to_a_set_point_may_have_an_error_of_its_own():
    x = np.tile(np.repeat(np.linspace(0, 1, 10), 20), 5)
    models = [
        gpkit.fit(x, smooth(x) + np.repeat(rng.normal(0, 0.02, 50), 20) + rng.normal(0, 0.004, 1000))
        for rng in generators(8)
    ]
    assert mean_coverage(models) > 0.9


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
@pytest.mark.parametrize("layout", ["the reference wanders", "the room's temperature is logged"])
def test_a_set_point_is_one_although_its_rows_differ(layout):
    places, covered = np.linspace(0, 1, 12), []
    for rng in generators(15):
        x, x_new = np.repeat(places, 10)[:, None] + rng.normal(0, 0.002, (120, 1)), places[:, None]
        if "room" in layout:
            x, x_new = np.c_[np.repeat(places, 10), rng.normal(20, 1, 120)], np.c_[places, np.full(12, 20)]
        model = gpkit.fit(
            x, smooth(x[:, 0]) + np.repeat(rng.normal(0, 0.02, 12), 10) + rng.normal(0, 0.005, 120)
        )
        assert "correlated-errors" in codes(model)
        covered.append(curve_coverage(model, x_new, lambda x: smooth(x[:, 0])))
    assert np.mean(covered) > 0.85


def test_runs_may_be_moved_along_x():
    def peak(x):
        return np.exp(-(((x - 0.5) / 0.1) ** 2))

    x, run = np.tile(np.linspace(0, 1, 40), 4), np.repeat(range(4), 40)
    models = [
        gpkit.fit(x, peak(x + rng.normal(0, 0.01, 4)[run]) + rng.normal(0, 0.005, 160), run=run)
        for rng in generators(12)
    ]
    assert all("run-to-run" in codes(model) for model in models)
    assert mean_coverage(models, np.linspace(0.3, 0.7, 40), peak) > 0.85


@pytest.mark.parametrize("unit", [1000, 1 / 60])
def test_counts_give_the_same_answer_in_any_unit(unit):
    x = np.repeat(np.linspace(0, 1, 8), 30)
    counts = np.random.default_rng(0).poisson(0.02 + 0.3 * x)
    plain, scaled = gpkit.fit(x, counts), gpkit.fit(x, unit * counts)
    assert codes(scaled) == codes(plain) >= {"counts"}
    assert np.array(scaled.curve(x).interval()) == pytest.approx(
        unit * np.array(plain.curve(x).interval()), rel=1e-4
    )


@pytest.mark.parametrize(("fail", "good"), [(1, 2), (-1, 1), (0, 100)])
def test_pass_and_fail_give_the_same_answer_in_any_code(fail, good):
    x = np.repeat(np.linspace(0, 1, 8), 20)
    passed = np.random.default_rng(0).random(160) < 0.05 + 0.9 * x**2
    rate = np.array(gpkit.fit(x, passed).curve(x).interval())
    coded = gpkit.Model.from_dict(gpkit.fit(x, np.where(passed, good, fail)).to_dict())
    assert np.array(coded.curve(x).interval()) == pytest.approx(fail + (good - fail) * rate, abs=1e-3 * good)


@pytest.mark.parametrize("whole", [1, 20, 100])
def test_the_share_that_passed_has_the_noise_of_a_binomial(whole):
    def rate(x):
        return 1 / (1 + np.exp(-(x - 0.5) / 0.06))

    x = np.linspace(0, 1, 15)
    models = [gpkit.fit(x, whole * rng.binomial(20, rate(x)) / 20) for rng in generators(15)]
    assert mean_coverage(models, np.linspace(0.3, 0.7, 30), lambda x: whole * rate(x)) > 0.9
    assert max(model.curve(x).interval()[1].max() for model in models) == whole


def test_a_display_that_flips_between_two_values_is_rounded():
    x = np.linspace(0, 1, 60)
    models = [gpkit.fit(x, (20.02 + 0.06 * x + rng.normal(0, 0.01, 60)).round(1)) for rng in generators(10)]
    assert all(model.resolution == 0.1 and not model.outliers for model in models)
    assert mean_coverage(models, truth=lambda x: 20.02 + 0.06 * x) > 0.88


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
@pytest.mark.parametrize("n", [240, 2000])
def test_a_cycle_is_found_beside_another_input(n):
    def truth(x):
        return sine(x[:, 1] / 24) + x[:, 0]

    rng = np.random.default_rng(0)
    x, later = np.c_[rng.random(n), np.arange(n)], np.c_[rng.random(50), n + np.arange(50)]
    model = gpkit.fit(x, truth(x) + rng.normal(0, 0.1, n))
    assert finding(model, "cycle").value == pytest.approx(24, rel=0.01)
    assert model.curve(later).mean == pytest.approx(truth(later), abs=0.15)


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
def test_fine_detail_is_found_beside_another_input():
    def truth(x):
        return sine(8 * x[:, 0] + 4 * x[:, 0] ** 2) + x[:, 1]

    rng = np.random.default_rng(0)
    x = rng.random((250, 2))
    assert gpkit.fit(x, truth(x) + rng.normal(0, 0.1, 250)).noise_sd == pytest.approx(0.1, rel=0.2)


@pytest.mark.parametrize(
    "truth", [lambda x: sine(x / 24), lambda x: sine(x / 40 + x**2 / 160_000)], ids=["a cycle", "in pieces"]
)
def test_drift_is_found_beneath_fine_detail(truth):
    x = np.arange(2000.0)
    models = [gpkit.fit(x, truth(x) + 0.1 * drifting(rng, 2000, 0.7)) for rng in generators(3)]
    assert all("correlated-errors" in codes(model) for model in models)
    assert [model.noise_sd for model in models] == pytest.approx([0.1] * 3, rel=0.4)
    assert mean_coverage(models, x, truth) > 0.88


def test_a_long_log_may_jump_again_and_again():
    rng, x = np.random.default_rng(0), np.arange(2000.0)
    truth = np.searchsorted(np.cumsum(rng.integers(15, 70, 200)) + 0.5, x) % 2 + np.sin(x / 300)
    model = gpkit.fit(x, truth + rng.normal(0, 0.03, 2000))
    assert model.noise_sd == pytest.approx(0.03, rel=0.15)
    assert curve_coverage(model, x, lambda _: truth) > 0.9


@pytest.mark.parametrize(("n", "rows", "value"), [(100, 3, 0), (1000, 10, -999), (1000, 5, 9.9e37)])
def test_a_dropout_is_no_step(n, rows, value):
    x, y = noisy(np.random.default_rng(0), n, lambda x: 20 + smooth(x), 0.02)
    y[40 : 40 + rows] = value
    model = gpkit.fit(x, y)
    assert model.outliers == list(range(40, 40 + rows))
    assert model.noise_sd == pytest.approx(0.02, rel=0.2)


@pytest.mark.parametrize("n", [200, 800])
def test_several_narrow_peaks_are_followed(n):
    def spectrum(x):
        return sum(
            height / (1 + ((x - at) / 0.008) ** 2) for height, at in [(1, 0.2), (0.3, 0.33), (0.6, 0.61)]
        )

    grid, model = np.linspace(0, 1, 1000), gpkit.fit(*noisy(np.random.default_rng(0), n, spectrum, 0.005))
    assert curve_coverage(model, grid, spectrum) > 0.88
    assert np.median(model.reading(grid).scale) < 2 * 0.005
    assert gpkit.Model.from_dict(model.to_dict()).curve(grid).mean == pytest.approx(model.curve(grid).mean)


@pytest.mark.parametrize("error", [lambda x: np.ones(len(x)), lambda x: 1 + 2 / np.cosh(8 * x - 4) ** 2])
def test_runs_that_differ_in_one_way_only_get_their_whole_scatter(error):
    """An offset, and a shift along x."""
    places, ratios = np.linspace(0, 1, 15), []
    for rng in generators(6):
        x, sizes = np.tile(places, 10), rng.normal(0, 0.1, 10)
        y = 4 * x + np.tanh(8 * x - 4) + np.repeat(sizes, 15) * error(x) + rng.normal(0, 0.01, 150)
        ratios.append(gpkit.fit(x, y).noise_at(places) / (sizes.std(ddof=1) * error(places)))
    assert np.mean(ratios, axis=0) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("is_dead", [lambda x: x < 0.1, lambda x: x > 0.9])
def test_a_dead_zone_is_no_dropout(is_dead):
    x, y = noisy(np.random.default_rng(0), 60, lambda x: 20 + x, 0.02)
    model = gpkit.fit(x, np.where(is_dead(x), 0, y))
    assert model.outliers == []
    assert model.curve(x[is_dead(x)]).mean == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("step", [-1, 0.1])
def test_a_display_that_flickers_beside_zero_is_rounded(step):
    x = np.linspace(0, 1, 200)
    models = [gpkit.fit(x, step * np.round(0.9 * x + rng.normal(0, 0.2, 200))) for rng in generators(5)]
    assert all(model.resolution == abs(step) and model.outliers == [] for model in models)
    assert np.mean([curve_coverage(model, GRID, lambda x: 0.9 * step * x) for model in models]) > 0.9


def test_a_percentage_that_saturates_is_no_count():
    x = np.linspace(0, 1, 100)
    for rng in generators(5):
        model = gpkit.fit(x, np.clip(np.round(130 * x + rng.normal(0, 1, 100)), 0, 100))
        assert "counts" not in codes(model)
        assert model.noise_at([0.4]) == pytest.approx(1, rel=0.4)


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
def test_a_nearly_flat_surface_may_still_ripple():
    def truth(x):
        return x[:, 0] + 0.5 * x[:, 1] + 0.06 * np.sin(6 * x[:, 0])

    x_new, covered = np.random.default_rng(0).uniform(0.1, 0.9, (60, 3)), []
    for rng in generators(30):
        x = rng.random((40, 3))
        model = gpkit.fit(x, truth(x) + rng.normal(0, 0.04, 40))
        covered.append(curve_coverage(model, x_new, truth))
    assert np.mean(covered) > 0.88


def test_a_log_of_the_room_does_not_hide_errors_at_set_points():
    places, covered = np.linspace(0, 1, 20), []
    between = np.column_stack([(places[1:] + places[:-1]) / 2, np.full(19, 22.0)])
    for rng in generators(8):
        x = np.column_stack([np.tile(places, 4), rng.normal(22, 0.3, 80).round(1)])
        y = 5 * x[:, 0] + np.tile(rng.normal(0, 0.15, 20), 4) + rng.normal(0, 0.05, 80)
        covered += [reading_coverage(gpkit.fit(x, y), between, lambda x: 5 * x[:, 0], np.hypot(0.15, 0.05))]
    assert np.mean(covered) > 0.88


@pytest.mark.parametrize("n", [450, 3000])
def test_steps_of_a_few_sds_are_found_within_bins(n):
    x, y = noisy(np.random.default_rng(0), n, lambda x: x + (x > 0.233) - 0.6 * (x > 0.611), 0.1)
    found = [each.value for each in gpkit.fit(x, y).findings if each.code == "step"]
    assert found == pytest.approx([0.233, 0.611], abs=1.5 / n)


def test_zeros_below_a_threshold_are_no_counts():
    x = np.linspace(0, 100, 100)
    for rng in generators(5):
        assert "counts" not in codes(gpkit.fit(x, np.where(x < 6, 0, x + rng.normal(0, 0.5, 100)).round(3)))
