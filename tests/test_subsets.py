import numpy as np
import pytest

import gpkit


@pytest.mark.parametrize("width", [1, 2])
def test_subsets_spread_as_their_names_say(width):
    x = np.random.default_rng(5).random((3000, width)) ** 4
    centres = {}
    for method in ("even", "clustered", "random"):
        rows = gpkit.subset(x, 60, method)
        assert 55 <= len(set(rows)) == len(rows) <= 60
        centres[method] = x[rows].mean()
    assert centres["even"] == pytest.approx(0.5, abs=0.06)
    assert centres["random"] == pytest.approx(0.2, abs=0.08)
