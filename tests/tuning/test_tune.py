import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import gpkit
from gpkit import GP
from gpkit.kernels import RBF, Matern52, Periodic


def wave(n=40, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    return x, np.sin(6 * x) + 0.1 * rng.standard_normal(n)


def test_the_worked_example():
    x = np.linspace(0.05, 0.95, 70)
    noise = np.random.RandomState(42).normal(0, 0.05, 70)
    y = 0.8 * np.sin(2 * np.pi * x) + 0.3 * np.exp(-20 * (x - 0.4) ** 2) + noise
    best = gpkit.tune(GP(RBF(), 0.05), x[::2], y[::2], fixed=["noise_sd"])
    assert best.gp.noise_sd == 0.05
    assert best.gp.kernel.length_scale == pytest.approx(0.2940, abs=5e-5)
    assert best.gp.kernel.amplitude**2 == pytest.approx(0.7361, abs=2e-4)
    assert best.log_marginal_likelihood == pytest.approx(42.438, abs=5e-4)
    assert gpkit.coverage(y[1::2], best.reading(x[1::2])).hits == 34
    assert gpkit.coverage(y[1::2], best.curve(x[1::2])).hits == 18


@pytest.mark.parametrize(("n", "shortfall"), [(50, 1e-3), (950, 0.05)])
def test_reaches_scikit_learns_likelihood(n, shortfall):
    rng = np.random.default_rng(n)
    x = rng.random((n, 2))
    y = np.sin(5 * x[:, 0]) * x[:, 1] + 0.1 * rng.standard_normal(n)
    theirs = GaussianProcessRegressor(1.0 * sk.Matern([1, 1], nu=2.5) + sk.WhiteKernel(0.1)).fit(x, y)
    ours = gpkit.tune(GP(Matern52((1, 1)), 0.3), x, y)
    assert ours.log_marginal_likelihood > theirs.log_marginal_likelihood_value_ - shortfall


def test_restarts_rescue_a_start_in_the_wrong_units():
    x, y = wave()
    plain = gpkit.tune(GP(RBF(), 0.1), x, y).gp
    stamped = gpkit.tune(GP(RBF(), 0.1), 1.7e9 + 86400 * x, 1e-6 * y).gp
    assert stamped.kernel.length_scale == pytest.approx(86400 * plain.kernel.length_scale, rel=1e-2)
    assert stamped.noise_sd == pytest.approx(1e-6 * plain.noise_sd, rel=1e-2)
    assert gpkit.tune(GP(RBF(), 0.1), x, y).gp.kernel == plain.kernel


@pytest.mark.parametrize("name", ["0.length_scale", "0.amplitude", "1.period", "1.amplitude"])
@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
def test_any_parameter_can_be_fixed(name):
    start = GP(RBF(0.5, 0.7) + Periodic(0.3, 1.1, 0.2), 0.1)
    before = start.kernel.parameters()
    after = gpkit.tune(start, *wave(), fixed=[name], restarts=0).gp.kernel.parameters()
    assert [key for key in before if after[key] == before[key]] == [name]


def test_a_misspelt_parameter_lists_the_real_ones():
    with pytest.raises(ValueError, match=r"no parameter 'noise'.*length_scale, amplitude, noise_sd"):
        gpkit.tune(GP(RBF()), *wave(), fixed=["noise"])


def test_ending_at_a_bound_is_said_plainly():
    x, y = wave()
    with pytest.warns(gpkit.GPWarning, match="noise_sd .* lower bound"):
        assert gpkit.tune(GP(RBF()), x, np.sin(x)).messages
    with pytest.warns(gpkit.GPWarning, match="length_scale ran to the upper bound"):
        gpkit.tune(GP(RBF(0.01), 0.1), x, y, bounds={"length_scale": (0.01, 0.05)})
    assert gpkit.tune(GP(RBF(), 0.1), x, y).messages == ()
