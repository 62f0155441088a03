import numpy as np
import pytest

from gpkit.tuning.laplace import covariance_root
from gpkit.tuning.sampler import hamiltonian, random_walk

PEAK = np.log([3, 3])


def log_density(v):
    """The log of a Gamma(3) variable, beside a narrow normal that follows it."""
    slope = (v[1] - v[0]) / 0.1**2
    return 3 * v[0] - np.exp(v[0]) - slope * (v[1] - v[0]) / 2, np.array([3 - np.exp(v[0]) + slope, -slope])


SAMPLERS = {
    "hamiltonian": lambda root, *rest: hamiltonian(log_density, PEAK, root, *rest),
    "random walk": lambda root, *rest: random_walk(lambda v: log_density(v)[0], PEAK, root, (-50, 50), *rest),
}


@pytest.mark.parametrize("name", SAMPLERS)
def test_each_proposal_finds_a_skewed_density(name):
    root = covariance_root(lambda v: log_density(v)[1], PEAK, largest_sd=1.5)
    draws = np.array(SAMPLERS[name](root, 3000, np.random.default_rng(0)))
    assert len(draws) == 3000
    assert np.exp(draws[:, 0]).mean() == pytest.approx(3, rel=0.05)
    assert draws[:, 0].std() == pytest.approx(0.628, rel=0.08)
    assert np.diff(draws).std() == pytest.approx(0.1, rel=0.08)
