import numpy as np
import pytest
from scipy import stats

import gpkit
from gpkit import Prediction, diagnostics
from gpkit.kernels import RBF
from gpkit.prediction import coverage_factor

UNIT = Prediction(np.zeros(4), np.ones(4))
Y = np.array([0.0, 1.0, -1.0, 3.0])


@pytest.mark.parametrize(("hits", "n"), [(15, 16), (0, 5), (5, 5), (34, 35)])
def test_the_coverage_interval_is_the_exact_binomial_one(hits, n):
    result = gpkit.coverage(10.0 * (np.arange(n) >= hits), Prediction(np.zeros(n), np.ones(n)))
    assert (result.hits, result.n, result.rate) == (hits, n, hits / n)
    assert result.interval == pytest.approx(tuple(stats.binomtest(hits, n).proportion_ci()))


def test_scores_by_hand():
    k = stats.norm.ppf(0.975)
    assert diagnostics.rmse(Y, UNIT) == pytest.approx(np.sqrt(11 / 4))
    assert diagnostics.mae(Y, UNIT) == 1.25
    assert diagnostics.nlpd(Y, UNIT) == pytest.approx(-stats.norm.logpdf(Y).mean())
    assert diagnostics.interval_score(Y, UNIT) == pytest.approx(2 * k + 40 * (3 - k) / 4)
    assert diagnostics.standardised_residuals(Y, Prediction(np.ones(4), np.full(4, 2))) == pytest.approx(
        (Y - 1) / 2
    )


def test_a_prediction_with_few_degrees_of_freedom_is_students_t():
    prediction, t = Prediction(np.ones(4), np.full(4, 2.0), 5), stats.t(5, 1, 2)
    assert prediction.sd == pytest.approx(t.std())
    assert np.array(prediction.interval(0.9))[:, 0] == pytest.approx(t.interval(0.9))
    assert prediction.log_density(Y) == pytest.approx(t.logpdf(Y))


def test_many_coverage_factors_are_as_exact_as_one():
    dof = np.append(np.geomspace(2, 1e4, 5000), np.inf)
    assert coverage_factor(dof) == pytest.approx(stats.t.ppf(0.975, dof), rel=1e-6)


def test_the_simultaneous_band_holds_whole_curves_and_the_pointwise_band_does_not():
    x = np.linspace(0, 1, 60)
    posterior = gpkit.GP(RBF(0.15), 0.1).condition(x[::4], np.sin(6 * x[::4]))
    curves = posterior.sample(x, 5000, seed=7)
    bands = gpkit.simultaneous_band(posterior, x), posterior.curve(x).interval()
    whole, pointwise = (
        np.mean(np.all((lower <= curves) & (curves <= upper), axis=1)) for lower, upper in bands
    )
    assert whole == pytest.approx(0.95, abs=0.015)
    assert pointwise < 0.7


def test_the_split_is_seeded_and_loses_nothing():
    x = np.arange(20.0)
    x_train, x_test, y_train, y_test = diagnostics.train_test_split(x, -x, seed=3)
    assert (len(x_test), sorted([*x_train, *x_test])) == (5, list(x))
    assert np.array_equal(np.append(y_train, y_test), -np.append(x_train, x_test))
    assert np.array_equal(x_test, diagnostics.train_test_split(x, -x, seed=3)[1])
    assert not np.array_equal(x_test, diagnostics.train_test_split(x, -x, seed=4)[1])


def test_eigenvalues_and_condition_number_of_two_points():
    k = np.exp(-0.5)
    assert diagnostics.eigenvalues(RBF(), [0, 1], 0.1) == pytest.approx([1.01 + k, 1.01 - k])
    assert diagnostics.condition_number(RBF(), [0, 1]) == pytest.approx((1 + k) / (1 - k))
