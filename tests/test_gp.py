"""Kernels and conditioning: against scikit-learn, against brute force, and by their properties."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from example_kernels import KERNELS
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import gpkit
from gpkit import GP
from gpkit.kernels import RBF, Constant, Linear, Matern12, Matern32, Matern52, Periodic, RationalQuadratic
from gpkit.means import ConstantMean, LinearMean, Trend, ZeroMean

LENGTHS = (0.4, 0.9, 2.0)
TWINS = {
    "rbf": (RBF(0.5, 1.5), 2.25 * sk.RBF(0.5), 2),
    "rbf-ard": (RBF(LENGTHS), sk.RBF(LENGTHS), 3),
    "matern12": (Matern12(LENGTHS), sk.Matern(LENGTHS, nu=0.5), 3),
    "matern32": (Matern32(0.7), sk.Matern(0.7, nu=1.5), 1),
    "matern52": (Matern52(LENGTHS, 2), 4 * sk.Matern(LENGTHS, nu=2.5), 3),
    "rational": (RationalQuadratic(0.6, shape=0.8), sk.RationalQuadratic(0.6, 0.8), 2),
    "periodic": (Periodic(0.7, 1.3), sk.ExpSineSquared(1.3, 0.7), 1),
    "line": (Linear(2) + Constant(3), 4 * sk.DotProduct(1.5), 2),
    "mixed": (
        RBF(2) * Periodic(0.3) + Matern32(),
        sk.RBF(2) * sk.ExpSineSquared(1, 0.3) + sk.Matern(nu=1.5),
        1,
    ),
}
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
problems = given(kernel=st.sampled_from(KERNELS), seed=st.integers(0, 10**6), n=st.integers(2, 25))


def random_data(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.random((n, d)), rng.standard_normal(n), 1.4 * rng.random((9, d)) - 0.2


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_scikit_learn(name, seed):
    kernel, twin, d = TWINS[name]
    x, y, x_new = random_data(30, d, seed)
    ours = GP(kernel, 0.2).condition(x, y)
    theirs = GaussianProcessRegressor(twin, alpha=0.04, optimizer=None).fit(x, y)
    mean, covariance = theirs.predict(x_new, return_cov=True)
    close = {"rel": 0, "abs": 1e-8}
    assert ours.curve(x_new).mean == pytest.approx(mean, **close)
    assert ours.covariance(x_new) == pytest.approx(covariance, **close)
    assert ours.curve(x_new).sd == pytest.approx(np.sqrt(covariance.diagonal()), **close)
    assert ours.reading(x_new).sd == pytest.approx(np.sqrt(covariance.diagonal() + 0.04), **close)
    assert ours.log_marginal_likelihood == pytest.approx(theirs.log_marginal_likelihood_value_, **close)


@seeded
@problems
def test_kernel_matrices_are_positive_semi_definite(kernel, seed, n):
    x = 5 * random_data(n, 2, seed)[0]
    matrix = kernel(x)
    assert matrix == pytest.approx(matrix.T)
    assert kernel.variance(x) == pytest.approx(matrix.diagonal())
    assert np.linalg.eigvalsh(matrix).min() > -1e-12 * matrix.trace()


@seeded
@problems
def test_a_reading_never_raises_the_variance(kernel, seed, n):
    x, y, x_new = random_data(n, 2, seed)
    sds = [GP(kernel, 0.1).condition(x[:count], y[:count]).curve(x_new).sd for count in (0, n - 1, n)]
    assert np.all(np.diff(sds, axis=0) < 1e-9)


@seeded
@problems
def test_row_order_is_irrelevant(kernel, seed, n):
    x, y, x_new = random_data(n, 2, seed)
    order = np.random.default_rng(seed).permutation(n)
    first, second = GP(kernel, 0.1).condition(x, y), GP(kernel, 0.1).condition(x[order], y[order])
    assert second.curve(x_new).mean == pytest.approx(first.curve(x_new).mean, abs=1e-8)
    assert second.log_marginal_likelihood == pytest.approx(first.log_marginal_likelihood)


@pytest.mark.parametrize("mean", [ZeroMean(), ConstantMean(3), LinearMean((1, -2), 0.5), Trend(1)], ids=str)
def test_leave_one_out_equals_refitting(mean):
    x, y, _ = random_data(12, 2)
    gp = GP(Matern52(0.5), 0.2, mean)
    quick = gp.condition(x, y).leave_one_out()
    slow = [gp.condition(np.delete(x, i, 0), np.delete(y, i)).reading(x[i]) for i in range(12)]
    assert quick.mean == pytest.approx([each.mean[0] for each in slow])
    assert quick.sd == pytest.approx([each.sd[0] for each in slow])


def test_a_trend_is_the_limit_of_a_vague_linear_kernel():
    x, y, x_new = random_data(15, 2)
    trend = GP(RBF(0.4), 0.1, Trend(1)).condition(x, y).curve(x_new)
    vague = GP(RBF(0.4) + Linear(1e3) + Constant(1e3), 0.1).condition(x, y).curve(x_new)
    assert trend.mean == pytest.approx(vague.mean, abs=1e-3)
    assert trend.sd == pytest.approx(vague.sd, abs=1e-3)


def test_far_from_the_data_the_curve_returns_to_its_mean():
    far = GP(RBF(0.1, 2), 0.1, LinearMean(3, 1)).condition([0, 1], [5, 5]).curve([10])
    assert (far.mean[0], far.sd[0]) == pytest.approx((31, 2))


def test_the_three_likelihood_terms():
    x, y, _ = random_data(8, 1)
    matrix = RBF(0.3)(x) + 0.04 * np.eye(8)
    expected = (
        -0.5 * y @ np.linalg.solve(matrix, y),
        -0.5 * np.linalg.slogdet(matrix)[1],
        -4 * np.log(2 * np.pi),
    )
    assert GP(RBF(0.3), 0.2).condition(x, y).likelihood_terms == pytest.approx(expected)


def test_samples_have_the_stated_mean_and_covariance():
    x = np.linspace(0, 1, 40)
    gp = GP(RBF(0.5, 2), 0.3, ConstantMean(7))
    posterior = gp.condition([0.2, 0.9], [6, 9])
    prior_draws, draws = gp.sample(x, 20_000, seed=0), posterior.sample(x, 20_000, seed=0)
    assert prior_draws.shape == (20_000, 40)
    assert np.cov(prior_draws.T) == pytest.approx(gp.kernel(x), abs=0.15)
    assert np.cov(draws.T) == pytest.approx(posterior.covariance(x), abs=0.04)
    assert draws.mean(axis=0) == pytest.approx(posterior.curve(x).mean, abs=0.03)
    assert np.array_equal(gp.sample(x, 2, seed=1), gp.sample(x, 2, seed=1))


def test_jitter_is_relative_recorded_and_used_only_when_needed():
    x = np.linspace(0, 1, 60)
    assert GP(RBF(0.5), 0.1).condition(x, x).jitter == 0
    small, large = (GP(RBF(0.5, size)).condition(x, size * np.sin(x)) for size in (2.0**-30, 2.0**30))
    assert 0 < small.jitter == large.jitter < 1e-12
    assert large.curve(x).mean == pytest.approx(2.0**30 * np.sin(x), abs=2.0**30 * 1e-6)
    assert np.all(large.curve(x).sd >= 0)
    assert np.all(large.covariance(x).diagonal() >= 0)


@pytest.mark.parametrize("kernel", [RBF((90, 90)), Matern12(90), Periodic(700)], ids=str)
def test_timestamps_lose_no_digits(kernel):
    x = np.random.default_rng(0).integers(0, 500, (20, 2)).astype(float)
    assert kernel(x + 1.75e9) == pytest.approx(kernel(x), abs=1e-12)


def test_prediction_memory_is_that_of_the_answer():
    x, y, _ = random_data(200, 1)
    posterior, x_new = GP(RBF(0.1), 0.1).condition(x, y), np.linspace(0, 1, 100_000)
    tracemalloc.start()
    posterior.reading(x_new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * x_new.nbytes


def test_each_reading_can_have_its_own_noise():
    posterior = GP(Constant(1e3), np.array([0.1, 0.3])).condition([0, 1], [1, 2])
    assert posterior.curve([5]).mean[0] == pytest.approx(1.1)
    assert posterior.reading([5], noise_sd=2).sd[0] == pytest.approx(np.sqrt(4.009))
    with pytest.raises(ValueError, match="Pass the noise_sd of the new readings"):
        posterior.reading([5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RBF(-1), "length_scale is -1"),
        (lambda: RBF((1, 2))([1, 2, 3]), "2 values but x has 1"),
        (lambda: -2 * RBF(), "factor or offset is -2"),
        (lambda: RBF() + "1", "Pass a kernel object"),
        (lambda: GP(RBF(), mean=LinearMean((1, 2))).sample([1, 2]), "but x has 1 input"),
        (lambda: GP(RBF()).condition([1], [1]).reading([1, 2], [1, 2, 3]), "noise_sd has 3 values"),
        (lambda: GP(RBF), "Pass a kernel object"),
        (lambda: GP(RBF(), -1), "cannot be negative"),
        (lambda: GP(RBF()).condition([1, 2], [1, np.nan]), r"y\[1\] is nan"),
        (lambda: GP(RBF()).condition([1, 2], [1, 2]).curve(np.ones((3, 2))), r"Pass shape \(m, 1\)"),
        (lambda: GP(RBF()).condition(np.arange(10**6), np.arange(10**6)), "8,000.0 GB.*gpkit.fit"),
        (lambda: GP(RBF()).condition([1], [1]).curve([1]).interval(95), "between 0 and 1"),
    ],
)
def test_bad_calls_name_the_remedy(call, message):
    with pytest.raises((ValueError, TypeError, MemoryError), match=message):
        call()


def test_importing_gpkit_loads_nothing_heavy():
    heavy = {"matplotlib", "ipywidgets", "pandas", "typst", "scipy.stats", "scipy.optimize", "sklearn"}
    code = f"import sys, {gpkit.__name__}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "gpkit.gp" in loaded.split()
    assert not heavy & set(loaded.split())
