"""The ANOVA kernel, the Newton steps that tune it, and the choice among many inputs."""

from dataclasses import replace

import numpy as np
import pytest
from simulate import generators, reading_coverage

import gpkit
from gpkit import GP
from gpkit.fitting.candidates.anova_likelihood import Point
from gpkit.fitting.candidates.evidence import Hypothesis
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.summary import Solver
from gpkit.kernels import RBF, Matern32, Matern52
from gpkit.predictive.kernels import Anova
from gpkit.predictive.noise import SerialCorrelation, SharedErrors


def test_the_kernel_is_every_effect_and_every_interaction():
    x = np.random.default_rng(0).random((6, 3))
    first, second = 0.5 * Matern52(0.3).on(0), 2.0 * Matern52(0.7).on(2)
    expected = (first + second + first * second)(x) / 3.5
    assert Anova((Matern52((0.3, 1.0, 0.7), 2.0),), (0.5, 0.0, 2.0))(x) == pytest.approx(4 * expected)


@pytest.mark.parametrize("family", [RBF, Matern32, Matern52])
@pytest.mark.parametrize(("n", "known"), [(20, False), (20, True), (220, False)])  # 220 takes several blocks
def test_the_slope_is_that_of_the_value_and_the_value_that_of_the_book(family, n, known):
    rng = np.random.default_rng(0)
    x = rng.random((n, 3)) * [1, 0, 50]
    data = Readings(
        x, np.sin(4 * x[:, 0]) * x[:, 2] / 50 + rng.normal(0, 0.1, n), np.full(n, 0.1), known, 1e-9
    )
    hypothesis = Hypothesis(
        Solver(data), polynomial_for(data, 1), shared=SharedErrors((SerialCorrelation(0.3, 2.0),))
    )
    point = Point(hypothesis, family, data.spans, np.array([2, -0.5, 0.3, -1, -0.2]))
    numerical = [(point.moved(step).value - point.moved(-step).value) / 2e-5 for step in 1e-5 * np.eye(5)]
    assert point.slope_and_information()[0] == pytest.approx(numerical, rel=1e-5, abs=1e-6)
    if known:
        points = [replace(each, hypothesis=hypothesis.but(shared=None)) for each in (point, point.moved(0.4))]
        book = [GP(each.kernel, 0.1, hypothesis.trend).condition(x, data.y) for each in points]
        change = np.diff([each.conditioned.log_likelihood for each in points])
        assert change == pytest.approx(np.diff([each.log_marginal_likelihood for each in book]))


@pytest.mark.filterwarnings("ignore::gpkit.GPWarning")
@pytest.mark.parametrize(("n", "width"), [(30, 10), (30, 11), (60, 30), (150, 100)])
def test_inputs_that_fit_the_noise_by_chance_do_not_narrow_the_band(n, width):
    def truth(x):
        return np.sin(4 * x[:, 2]) + 2 * x[:, 5] * x[:, 7]

    covered = []
    for rng in generators(10 if width < 100 else 2):
        x = rng.random((n, width))
        model = gpkit.fit(x, truth(x) + rng.normal(0, 0.1, n))
        covered.append(reading_coverage(model, rng.uniform(0.05, 0.95, (200, width)), truth, 0.1).mean())
    assert 0.9 < np.mean(covered) < 0.99
    assert set(model.ranking[:3]) == {2, 5, 7}
