import numpy as np
import pytest
from scipy.optimize import brentq
from simulate import noisy

import gpkit


@pytest.mark.parametrize("truth", [lambda x: np.exp(3 * x), lambda x: -np.sqrt(x + 0.02)], ids=["up", "down"])
@pytest.mark.parametrize("sd", [1e-2, 1e-5])
def test_the_table_of_parabolas_agrees_with_root_finding(truth, sd):
    model = gpkit.fit(*noisy(np.random.default_rng(0), 40, truth, sd))
    readings = truth(np.linspace(0.1, 0.9, 7))
    roots = [brentq(lambda x, y=y: model.curve(x).mean[0] - y, 0, 1, xtol=1e-14) for y in readings]
    assert model.invert(readings).mean == pytest.approx(roots, abs=1e-7)  # of a range of 1
