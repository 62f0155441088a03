import numpy as np
import pytest

import gpkit
from gpkit.predictive.inverse import solve_first_input


def fitted(curve, noise=0.002, n=40, **options):
    x = np.linspace(0, 1, n)
    return gpkit.fit(x, curve(x) + np.random.default_rng(1).normal(0, noise, n), **options)


def rows_by_code(prediction):
    return {finding.code: finding.rows for finding in prediction.findings}


@pytest.mark.parametrize("curve", [np.exp, lambda x: -np.sqrt(x + 0.1)])
def test_inverse_undoes_the_curve_rising_or_falling(curve):
    model, x = fitted(curve), np.linspace(0, 1, 777)
    inverse = model.invert(model.curve(x).mean)
    assert inverse.mean == pytest.approx(x, abs=1e-7)
    assert inverse.findings == ()


def test_a_line_gives_the_textbook_interval():
    model = fitted(lambda x: 2 + 3 * x, model="line")
    x, y = model.x[:, 0], model.y
    slope, intercept = np.polyfit(x, y, 1)
    s = np.sqrt(np.sum((y - intercept - slope * x) ** 2) / 38)
    x0 = (4.4 - intercept) / slope
    inverse = model.invert(4.4)
    assert inverse.mean == pytest.approx([x0])
    expected = s / slope * np.sqrt(1 + 1 / 40 + (x0 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2))
    assert inverse.scale == pytest.approx([expected], rel=1e-5)
    assert inverse.dof == pytest.approx([38])


def test_readings_with_no_single_answer_are_marked_not_guessed():
    inverse = fitted(lambda x: (x - 0.3) ** 2).invert([0.04, 0.25, 0.7, np.nan, -0.1, 0.092])
    assert np.isnan(inverse.mean).tolist() == [True, False, True, True, True, True]
    assert inverse.mean[1] == pytest.approx(0.8, abs=0.01)
    # 0.092 is just above the left arm's end, 0.09, but within the noise of it.
    assert rows_by_code(inverse) == {"ambiguous": (0, 5), "out-of-range": (2, 4), "missing-values": (3,)}


def test_a_flat_curve_has_no_inverse():
    model = fitted(np.zeros_like, noise=1.0)
    assert rows_by_code(model.invert(model.curve([0.5]).mean)) == {"ambiguous": (0,)}


def test_several_inputs_are_refused():
    x = np.random.default_rng(0).random((12, 2))
    with pytest.raises(ValueError, match="one input"):
        gpkit.fit(x, x.sum(axis=1), model="line").invert([1.0])


def test_inverse_intervals_and_the_simultaneous_band_cover():
    """A small run of benchmarks/inverse_coverage.py. Its limits allow for having only 60 bands."""
    rng, grid, hits, held = np.random.default_rng(0), np.linspace(0, 1, 40), [], []
    for _ in range(60):
        x = np.linspace(0, 1, 25)
        model = gpkit.fit(x, np.tanh(1.5 * x) + rng.normal(0, 0.005, 25))
        truth = rng.uniform(0.05, 0.9, 50)
        lower, upper = model.invert(np.tanh(1.5 * truth) + rng.normal(0, 0.005, 50)).interval()
        hits += list((lower <= truth) & (truth <= upper))
        lower, upper = gpkit.simultaneous_band(model, grid)
        held.append(np.all((lower <= np.tanh(1.5 * grid)) & (np.tanh(1.5 * grid) <= upper)))
    assert 0.93 <= np.mean(hits) <= 0.98
    assert np.mean(held) >= 0.85


def test_solving_row_by_row_agrees_with_invert():
    model, readings = fitted(lambda x: (x - 0.3) ** 2), np.array([0.04, 0.15, 0.25, 0.45, 0.7])
    x, count = solve_first_input(model, np.empty((5, 0)), readings)
    assert count.tolist() == [2, 1, 1, 1, 0]
    assert x[1:4] == pytest.approx(model.invert(readings).mean[1:4], abs=1e-7)
