import numpy as np
import pytest
from simulate import sine, uneven_with_a_gap

import gpkit
from gpkit import GP
from gpkit.kernels import Matern52
from gpkit.means import Trend

GRID = np.linspace(0.002, 0.998, 1500)


@pytest.mark.parametrize("method", ["variational", "fitc"])
def test_inducing_points_approach_exact_conditioning(method):
    rng = np.random.default_rng(4)
    x = uneven_with_a_gap(rng, 2000)
    y = 5 * x + sine(2 * x) + 0.1 * rng.standard_normal(2000)
    gp = GP(Matern52(0.3), 0.1, Trend(1))
    exact = gp.condition(x, y)
    few, many = (gpkit.approximate(gp, x, y, np.linspace(0, 1, m), method) for m in (6, 100))
    assert np.abs((many.curve(GRID).mean - exact.curve(GRID).mean) / exact.curve(GRID).sd).max() < 0.05
    assert many.curve(GRID).sd == pytest.approx(exact.curve(GRID).sd, rel=0.01)
    assert many.leave_one_out().mean == pytest.approx(exact.leave_one_out().mean, abs=1e-3)
    assert many.log_marginal_likelihood == pytest.approx(exact.log_marginal_likelihood, abs=0.05)
    assert few.curve(GRID).sd.mean() > 3 * exact.curve(GRID).sd.mean()
    if method == "variational":
        assert few.log_marginal_likelihood < many.log_marginal_likelihood < exact.log_marginal_likelihood
