"""A student's own kernel or mean needs only its formula."""

from dataclasses import dataclass

import numpy as np
import pytest
from example_kernels import Cauchy

import gpkit
from gpkit import GP
from gpkit.errors import InputError
from gpkit.kernels import RBF, Formula, Kernel, RationalQuadratic
from gpkit.means import LinearMean

X = np.linspace(0, 3, 30)
Y = np.sin(2 * X) + np.random.default_rng(0).normal(0, 0.1, 30)
GRID = np.linspace(0.1, 2.9, 8)


def gaussian(a, b, length_scale=1.0, amplitude=1.0):
    return amplitude**2 * np.exp(-0.5 * np.sum((a - b) ** 2, axis=-1) / length_scale**2)


class Brownian(Kernel):
    def evaluate(self, a, b):
        return np.minimum(a, b.T)


@dataclass(frozen=True)
class BrownianByVariance(Kernel):
    amplitude: float = 1.0

    def evaluate(self, a, b):
        return self.amplitude * np.minimum(a, b.T)


def band(model):
    return np.array(model.curve(GRID).interval())


@pytest.mark.parametrize("kernel", [Brownian(), np.minimum, lambda a, b: np.minimum(a, b)])
def test_brownian_motion_spreads_with_the_root_of_the_distance(kernel):
    posterior = GP(kernel).condition([1, 2, 3], [1, 0, 2])
    assert posterior.curve([5, 10, 1.5]).sd == pytest.approx(np.sqrt([2, 7, 0.25]))
    assert posterior.curve([5, 10, 1.5]).mean == pytest.approx([2, 2, 0.5])


@pytest.mark.parametrize(
    ("own", "built_in", "fixed"),
    [(gaussian, RBF(), []), (Cauchy(), RationalQuadratic(0.5**0.5, shape=1.0), ["shape"])],
)
def test_numerical_gradients_reach_the_same_optimum(own, built_in, fixed):
    ours, twin = gpkit.tune(GP(own, 0.3), X, Y), gpkit.tune(GP(built_in, 0.3), X, Y, fixed=fixed)
    assert ours.log_marginal_likelihood == pytest.approx(twin.log_marginal_likelihood, abs=1e-4)
    assert band(ours) == pytest.approx(band(twin), abs=1e-3)


def test_fit_treats_a_function_as_it_does_the_built_in_kernel():
    assert band(gpkit.fit(X, Y, kernel=gaussian)) == pytest.approx(
        band(gpkit.fit(X, Y, kernel=RBF())), abs=1e-3
    )


@pytest.mark.parametrize("kernel", [np.minimum, Brownian(), BrownianByVariance()])
@pytest.mark.parametrize("n", [80, 3100])
def test_fit_learns_the_size_of_a_kernel_that_has_no_amplitude(kernel, n):
    rng = np.random.default_rng(n)
    x = np.arange(n) // (n // 80 + 1) / 10
    walk = np.cumsum(rng.normal(0, 50, n) * np.sqrt(np.diff(x, prepend=0)))
    model = gpkit.fit(x, walk + rng.normal(0, 2, n), kernel=kernel)
    assert np.sqrt(model.kernel([1.0]).item()) == pytest.approx(50, rel=0.3)
    assert gpkit.coverage(walk, model.curve(x)).rate > 0.85


def test_numbers_and_functions_combine_with_kernels():
    assert (2 * RBF())(X) == pytest.approx(2 * RBF()(X))
    assert (RBF() * np.float64(2) + 3)(X) == pytest.approx(2 * RBF()(X) + 3)
    assert (gaussian + RBF() * gaussian)(X) == pytest.approx(RBF()(X) + RBF()(X) ** 2)
    assert list((2 * Formula(gaussian)).parameters()) == ["0.amplitude", "1.length_scale", "1.amplitude"]


@pytest.mark.filterwarnings("error")
def test_a_factor_is_only_a_first_guess_for_tune():
    doubled, plain = (gpkit.tune(GP(kernel, 0.3), X, Y) for kernel in (2 * RBF(), RBF()))
    assert band(doubled) == pytest.approx(band(plain), abs=1e-3)


@pytest.mark.parametrize(
    ("factored", "plain"),
    [(4 * RBF(), RBF(1, 2)), (RBF(0.5).on(0) * 4 + 9 * Cauchy(), RBF(0.5, 2).on(0) + Cauchy(1, 3))],
)
def test_fit_takes_a_factor_as_the_amplitude(factored, plain):
    assert band(gpkit.fit(X, Y, kernel=factored)) == pytest.approx(band(gpkit.fit(X, Y, kernel=plain)))


def test_a_formula_for_one_input_multiplies_over_several():
    x = np.random.default_rng(0).random((5, 3))
    assert Formula(lambda a, b: np.exp(-0.5 * (a - b) ** 2))(x, x[:2]) == pytest.approx(RBF()(x, x[:2]))


@pytest.mark.parametrize("mean", [lambda x: 1 + 2 * x, lambda x: 1 + 2 * x[:, 0]])
def test_a_mean_can_be_a_function(mean):
    ours, twin = (gpkit.tune(GP(RBF(), 0.1, each), X, Y + 2 * X) for each in (mean, LinearMean(2, 1)))
    assert band(ours) == pytest.approx(band(twin))
    assert GP(RBF(), mean=lambda x: 7).condition([0], [0]).curve([50]).mean == pytest.approx([7])


def test_a_faulty_formula_is_explained():
    with pytest.raises(InputError, match="gave shape"):
        GP(lambda a, b: np.sum(a * b)).condition(X, Y)
    with pytest.raises(np.linalg.LinAlgError, match="Check the kernel"):
        gpkit.fit(X, Y, kernel=lambda a, b: np.abs(a - b))
    with pytest.raises(InputError, match=r"mean\(x\) has 2 values"):
        GP(RBF(), mean=lambda x: [1, 2]).condition(X, Y)
