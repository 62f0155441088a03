"""Kernels and means as a student writes them. The data are simulated."""

from dataclasses import dataclass

import numpy as np
import pytest

from gpkit import GP, fit, tune
from gpkit.average import Average
from gpkit.errors import InputError
from gpkit.kernels import RBF, Kernel, Stationary

X = np.linspace(0.5, 10, 40)
Y = np.sin(X) + np.random.default_rng(0).normal(0, 0.1, 40)


@pytest.mark.parametrize(("unit", "start"), [(1e6, 2e6), (1e-6, 2e-6), (1e3, 1.0), (1e-3, 1.0)])
def test_a_formula_is_tuned_in_any_unit_of_x(unit, start):
    def squared_exponential(a, b, ell=start, sf=1.0):
        return sf**2 * np.exp(-0.5 * (a - b) ** 2 / ell**2)

    best = tune(GP(RBF(), 0.1), X, Y)
    found = tune(GP(squared_exponential, 0.1), X * unit, Y).log_marginal_likelihood
    assert found == pytest.approx(best.log_marginal_likelihood, abs=0.01)
    assert fit(X * unit, Y, kernel=squared_exponential).noise_sd == pytest.approx(best.gp.noise_sd, rel=0.05)


def test_a_search_backs_off_from_parameters_that_give_no_covariance():
    @dataclass(frozen=True)
    class GammaExponential(Stationary):
        gamma: float = 1.5

        def correlation(self, r):
            return np.exp(-(r**self.gamma))

    start = GP(GammaExponential(), 0.1)
    assert tune(start, X, Y).log_marginal_likelihood > start.condition(X, Y).log_marginal_likelihood + 10
    assert fit(X, Y, kernel=GammaExponential()).noise_sd == pytest.approx(0.085, rel=0.2)


def test_a_whole_number_is_held():
    @dataclass(frozen=True)
    class Polynomial(Kernel):
        offset: float = 1.0
        degree: int = 2

        def evaluate(self, a, b):
            return (self.offset + a @ b.T) ** self.degree

    kernel = tune(GP(Polynomial(), 0.1), X, Y).gp.kernel
    assert (kernel.degree, list(kernel.parameters())) == (2, ["offset"])


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_formula_that_is_no_covariance_is_refused():
    with pytest.raises(InputError, match="NaN"):
        GP(lambda a, b: np.sin(a - b) / (a - b)).sample(X)
    with pytest.raises(InputError, match="variance of -3"):
        GP(np.minimum, 0.1).condition(X, Y).curve([-3])
    with pytest.raises(InputError, match="must take arrays"):
        GP(lambda a, b: min(a, b), 0.1).condition(X, Y)


def test_a_mean_may_change_its_argument():
    def mean(x):
        x -= 5
        return 0.1 * x

    found, right = (
        GP(RBF(), 0.1, m).condition(X, Y).curve(1.5).mean for m in (mean, lambda x: 0.1 * (x - 5))
    )
    assert found == pytest.approx(right)


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
def test_an_average_keeps_a_lone_members_band_and_its_members_findings():
    model = fit(X, np.exp(3 * Y), transform={"y": "log"})
    assert np.array(Average([model]).curve(11).interval()) == pytest.approx(
        np.array(model.curve(11).interval())
    )
    assert [finding.code for finding in Average([model, model]).curve(11).findings] == ["extrapolation"]
