import numpy as np
import pytest

import gpkit
from gpkit.datasets.problems import HOURS, three_sensors
from gpkit.design import next_points
from gpkit.diagnostics import rmse
from gpkit.kernels import RBF, Matern52
from gpkit.multi_output import Coregional, fit_together, stack

pytestmark = pytest.mark.filterwarnings("ignore::gpkit.GPWarning", "error::RuntimeWarning")


def together(room):
    return fit_together([sensor.x for sensor in room], [sensor.y for sensor in room])


def against_alone(rooms):
    """The gauge's RMSE together over its RMSE alone, and the coverage of its readings."""
    figures = []
    for room in rooms:
        gauge, model = room[2], together(room)[2]
        errors = [rmse(gauge.f_test, m.curve(HOURS)) for m in (model, gpkit.fit(gauge.x, gauge.y))]
        figures.append([*errors, gpkit.coverage(gauge.y_test, model.reading(HOURS)).rate])
    joint, alone, covered = np.mean(figures, axis=0)
    return joint / alone, covered


def test_coregional_kernel_is_a_kronecker_product():
    x, mixing = [0, 0.5, 2], Coregional((1, -2), own=(0.5, 1))
    kernel = RBF().on(0) * mixing.on(1)
    expected = np.kron([[1.25, -2], [-2, 5]], RBF()(x))
    np.testing.assert_allclose(kernel(stack([x, x])), expected)
    np.testing.assert_allclose(kernel.variance(stack([x, x])), expected.diagonal())


def test_tune_learns_the_sign_of_a_correlation():
    x = np.linspace(0, 10, 15)
    y = np.append(np.sin(x), -2 * np.sin(x + 0.3)) + np.random.default_rng(0).normal(0, 0.05, 30)
    kernel = Matern52().on(0) * Coregional((1, 1), own=(0.5, 0.5)).on(1)
    b = gpkit.tune(gpkit.GP(kernel, 0.1), stack([x, x + 0.3]), y).gp.kernel([[0, 0], [0, 1]])
    assert b[0, 1] / np.sqrt(b[0, 0] * b[1, 1]) < -0.95


def test_a_sparse_sensor_borrows_from_its_relatives():
    ratio, covered = against_alone(three_sensors(seed) for seed in range(4))
    assert ratio <= 0.5 and covered >= 0.9


def test_an_unrelated_sensor_is_not_harmed():
    assert against_alone(three_sensors(seed, likeness=0) for seed in range(4))[0] <= 1.1


def test_it_learns_correlations_and_noise_levels_and_answers_like_any_model():
    model = together(three_sensors(count=30))
    assert model.correlation[0, 1] < -0.8 and model.correlation[0, 2] > 0.8 and model.related.min() > 0.99
    others = [together(three_sensors(seed, count=30)).noise_sd for seed in (1, 2, 3)]
    np.testing.assert_allclose(np.mean([model.noise_sd, *others], axis=0), [0.05, 0.4, 0.1], rtol=0.2)
    np.testing.assert_allclose(model[1].covariance(HOURS[:9]).diagonal(), model[1].curve(HOURS[:9]).sd ** 2)
    plan = next_points(model[1], HOURS[::10])
    assert np.all(plan.sd_after <= plan.sd_before)


def test_two_inputs_odd_units_and_exact_readings():
    x = np.random.default_rng(0).uniform(0, 1, (70, 2))
    f, x = np.sin(4 * x[:, 0]) * x[:, 1], x * [1e-3, 1e5] + [0, 1e9]
    model = fit_together([x[:40], x[40:48]], [1e-6 * f[:40], 300 - 50 * f[40:48]])
    assert rmse(300 - 50 * f[48:], model[1].curve(x[48:])) < 0.1 * np.std(50 * f)


@pytest.mark.parametrize(
    ("xs", "ys", "message"),
    [
        ([range(5)], [range(5)], "2 to 8 outputs"),
        ([range(5)] * 2, [range(5), range(4)], r"ys\[1\] has 4 values"),
        ([range(5), range(3)], [range(5), range(3)], r"ys\[1\] needs at least 4"),
        ([range(5)] * 2, [[1] * 5, range(5)], "not all equal"),
        ([range(5), [0, 1, np.nan, 3, 4]], [range(5)] * 2, r"xs\[1\]\[2\] is nan"),
        ([range(500)] * 2, [range(500)] * 2, "the limit is 600"),
    ],
)
def test_bad_data_is_explained(xs, ys, message):
    with pytest.raises(ValueError, match=message):
        fit_together(xs, ys)


@pytest.mark.parametrize("x", [[2], [-1], [0.5], [[0, 1]]])
def test_coregional_refuses_what_is_no_output_number(x):
    with pytest.raises(ValueError, match="0 to 1"):
        Coregional((1, 1), own=(1, 1))(x)
