import numpy as np
import pytest
from scipy import stats

from gpkit import GP, fit
from gpkit.average import Average
from gpkit.kernels import RBF

MEMBERS = [GP(RBF(length), noise).condition([0, 1], [2, -1]) for length, noise in [(0.4, 0.1), (3, 0.8)]]
X = [-1, 0.2, 2]


def test_moments_are_those_of_the_pooled_samples():
    average = Average(MEMBERS, [1, 3])
    pooled = np.vstack([MEMBERS[0].sample(X, 50_000, seed=0), MEMBERS[1].sample(X, 150_000, seed=1)])
    np.testing.assert_allclose(average.curve(X).mean, pooled.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(average.curve(X).sd, pooled.std(axis=0), atol=0.01)
    np.testing.assert_allclose(average.covariance(X), np.cov(pooled.T), atol=0.01)
    np.testing.assert_allclose(average.covariance(X[:1], X), average.covariance(X)[:1])
    np.testing.assert_allclose(np.cov(average.sample(X, 200_000, seed=0).T), np.cov(pooled.T), atol=0.02)
    np.testing.assert_allclose(
        average.reading(X).sd ** 2 - average.curve(X).sd ** 2, (0.1**2 + 3 * 0.8**2) / 4
    )


@pytest.mark.parametrize(("members", "weights"), [([], None), (MEMBERS, [1]), (MEMBERS, [2, -1])])
def test_bad_weights_are_explained(members, weights):
    with pytest.raises(ValueError, match="a weight"):
        Average(members, weights)


def test_members_keep_their_degrees_of_freedom():
    line = fit([0, 1, 2, 3], [0.1, 0.9, 2.2, 2.9], model="line")
    average, x = Average([line, line]), [0.5, 1.5]
    for ours, theirs in ((average.curve(x), line.curve(x)), (average.reading(x), line.reading(x))):
        np.testing.assert_allclose(ours.dof, 2)
        np.testing.assert_allclose(ours.interval(), theirs.interval())
    np.testing.assert_allclose(average.covariance(x), line.covariance(x))
    t = (average.sample([1.5], 5000, seed=0)[:, 0] - line.curve([1.5]).mean) / line.curve([1.5]).scale
    assert stats.kstest(t, stats.t(2).cdf).statistic < 0.03


def test_noise_free_members_agree_exactly_at_a_reading():
    average = Average([GP(RBF(length)).condition([0], [2]) for length in (1, 2)])
    assert np.ravel(average.curve([0]).interval()).tolist() == [2, 2]
    assert average.covariance([0]) == 0
