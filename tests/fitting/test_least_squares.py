"""`model="line"` and `"quadratic"` agree with a spreadsheet, whatever the size and the faults of the data."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats
from simulate import codes, drifting

import gpkit


def untidy(n, width, levels):
    """A wild row, exact copies, an empty cell, and a last input that is nearly always zero."""
    rng = np.random.default_rng([n, width])
    x = rng.random((n, width)) if levels is None else np.resize(np.arange(levels) / levels, (n, 1))
    if width > 1:
        x[:-12, -1] = 0
    y = 1 + x.sum(axis=1) + x[:, 0] ** 2 + 0.05 * rng.standard_normal(n)
    y[1] += 30
    x[n // 2 : n // 2 + n // 4], y[n // 2 : n // 2 + n // 4] = x[: n // 4], y[: n // 4]
    y[2] = np.nan
    return x, y


def design(x, degree):
    powers = [p for d in range(degree + 1) for p in combinations_with_replacement(range(x.shape[1]), d)]
    return np.column_stack([x[:, list(power)].prod(axis=1) for power in powers])


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(("name", "degree"), [("line", 1), ("quadratic", 2)])
@pytest.mark.parametrize(
    ("n", "width", "levels"),
    [(8, 1, None), (40, 1, None), (3000, 1, None), (900, 1, 3), (900, 1, 8), (60, 2, None), (5000, 3, None)],
)
def test_every_row_counts(n, width, levels, name, degree, is_weighted):
    x, y = untidy(n, width, levels)
    sd = 0.05 * (1 + np.arange(n) % 3) if is_weighted else np.ones(n)
    model = gpkit.fit(x, y, model=name, noise_sd=sd if is_weighted else None, exclude=[3])
    rows = np.delete(np.arange(n), [2, 3])
    weighted, new = design(x[rows], degree) / sd[rows, None], design(x[-4:], degree)
    coefficients, (misfit,), *_ = np.linalg.lstsq(weighted, y[rows] / sd[rows])
    dof = len(rows) - weighted.shape[1]
    variance, dof = (1.0, np.inf) if is_weighted else (misfit / dof, dof)
    leverage = np.sum(new @ np.linalg.inv(weighted.T @ weighted) * new, axis=1)

    def interval(spread):
        return pytest.approx(np.array(stats.t.interval(0.95, dof, new @ coefficients, np.sqrt(spread))))

    assert np.flatnonzero(model.used).tolist() == rows.tolist()
    assert np.array(model.curve(x[-4:]).interval()) == interval(variance * leverage)
    if not is_weighted:
        assert np.array(model.reading(x[-4:]).interval()) == interval(variance * (1 + leverage))


def test_a_long_log_with_drift_is_told_that_least_squares_ignores_it():
    x = np.linspace(0, 1, 2000)
    model = gpkit.fit(x, x + 0.01 * drifting(np.random.default_rng(0), 2000, 0.8), model="line")
    assert codes(model) == {"residual-structure"}
