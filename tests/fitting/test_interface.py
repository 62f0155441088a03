"""What `fit` accepts, what it refuses, and what a model answers."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulate import codes, drifting, finding, generators, noisy, reading_coverage, sine

import gpkit
from gpkit.errors import InputError
from gpkit.fitting.candidates.evidence import RATIO_PRIOR, Hypothesis, score_kernel
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.summary import Solver
from gpkit.kernels import Matern52, Periodic
from gpkit.predictive.noise import GroupCorrelation, SerialCorrelation, SharedErrors

RNG = np.random.default_rng(0)
X, Y = noisy(RNG, 40, lambda x: 3 + 2 * x + 0.3 * sine(x))
GRID = np.linspace(0.05, 0.95, 7)
LONG = noisy(RNG, 3000, even=False)
BUILDERS = {
    "posterior": lambda: gpkit.GP(Matern52(0.3), 0.05).condition(X, Y),
    "inducing": lambda: gpkit.approximate(gpkit.GP(Matern52(0.3), 0.05), X, Y, X[::4]),
    "auto": lambda: gpkit.fit(X, Y),
    "line": lambda: gpkit.fit(X, Y, model="line"),
    "kernel": lambda: gpkit.fit(X, Y, kernel=Matern52() + Periodic()),
    "known-noise": lambda: gpkit.fit(X, Y, noise_sd=0.03 + 0.04 * X),
    "transformed": lambda: gpkit.fit(X, Y, transform={"y": "log"}),
    "step-and-gaps": lambda: gpkit.fit(X, np.where(np.arange(40) == 3, np.nan, Y + 2 * (X > 0.5))),
    "condensed": lambda: gpkit.fit(*LONG),
    "drift": lambda: gpkit.fit(
        LONG[0][::5], LONG[1][::5] + 0.1 * drifting(np.random.default_rng(1), 600, 0.8)
    ),
    "chosen-scale": lambda: gpkit.fit(X, np.exp(2 * Y)),
    "pieces": lambda: gpkit.fit(LONG[0], LONG[1] + sine(100 * LONG[0] * (1 + LONG[0]))),
    "runs-and-set-points": lambda: gpkit.fit(
        np.tile(X, 4),
        np.tile(Y, 4)
        + np.repeat([0, 0.2, -0.1, 0.1], 40)
        + noisy(np.random.default_rng(1), 160, np.zeros_like, 0.01)[1],
    ),
}


@pytest.mark.parametrize("name", BUILDERS)
def test_every_model_answers_in_the_same_words(name):
    model = BUILDERS[name]()
    curve, reading = model.curve(GRID), model.reading(GRID)
    assert curve.mean.shape == curve.sd.shape == reading.interval()[0].shape == (7,)
    assert reading.mean == pytest.approx(curve.mean)
    assert np.all(reading.sd > curve.sd)
    assert np.all(curve.interval(0.99)[0] < curve.interval(0.95)[0])
    assert model.curve(GRID[2]).mean == pytest.approx(curve.mean[2:3])
    assert model.curve([]).mean.shape == (0,)
    assert np.sqrt(model.covariance(GRID).diagonal()) == pytest.approx(curve.sd)
    assert model.sample(GRID, 4000, seed=0).std(axis=0) == pytest.approx(curve.sd, rel=0.15)
    if isinstance(model, gpkit.Model):
        assert len(model.leave_one_out().mean) == model.used.sum()
        restored = gpkit.Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
        assert np.array(restored.reading(GRID).interval()) == pytest.approx(
            np.array(reading.interval()), rel=1e-12
        )
        assert (restored.findings, restored.outliers) == (model.findings, model.outliers)


@pytest.mark.parametrize("name", ["auto", "step-and-gaps", "condensed"])
def test_very_many_points_get_the_same_answers_as_a_few(name):
    model, x = BUILDERS[name](), np.random.default_rng(1).uniform(0.01, 0.99, 50_000)
    many, few = model.reading(x), model.reading(x[:3000])
    assert np.abs(many.mean[:3000] - few.mean).max() < 1e-3 * few.sd.min()
    assert many.interval()[1][:3000] == pytest.approx(few.interval()[1], abs=1e-3 * few.sd.min())


@pytest.mark.parametrize(
    "correlation",
    [
        None,
        SharedErrors((SerialCorrelation(0.6, 3.0),)),
        SharedErrors((GroupCorrelation(0.6, np.arange(40) // 4),)),
    ],
)
def test_the_likelihood_at_every_noise_ratio_equals_direct_conditioning(correlation):
    data = Readings(X[:, None], Y, 1 + X, known=False, floor=0.0)
    result = score_kernel(
        "", Hypothesis(Solver(data), polynomial_for(data, 1), shared=correlation), Matern52(0.4)
    )
    direct = [result.at(ratio).posterior.log_marginal_likelihood for ratio in range(25)]
    assert result.log_joint[:25] - RATIO_PRIOR[:25] == pytest.approx(direct, abs=1e-5)


def test_lists_arrays_and_pandas_give_the_same_answer_each_time():
    expected = gpkit.fit(X, Y).reading(GRID).interval()
    frame = pd.DataFrame({"t": X, "y": Y}, index=np.arange(40)[::-1])
    for x, y in ((X, Y), (list(X), tuple(Y)), (X[:, None], Y[:, None]), (frame[["t"]], frame["y"])):
        assert np.array_equal(gpkit.fit(x, y).reading(GRID).interval(), expected)


def test_dates_are_an_input():
    dates = pd.Series(pd.date_range("2026-01-01", periods=40, freq="h"))
    expected = gpkit.fit(X, Y).curve(X).mean
    for form in (dates, dates.dt.to_pydatetime().tolist(), dates.dt.tz_localize("UTC")):
        assert gpkit.fit(form, Y).curve(form).mean == pytest.approx(expected)


def test_rows_can_be_forced_in_or_out():
    y = Y + 2.0 * (np.arange(40) == 11)
    assert gpkit.fit(X, y).outliers == [11]
    assert gpkit.fit(X, y, keep=[11]).used.all()
    assert gpkit.fit(X, y, outliers="keep").used.all()
    assert np.flatnonzero(~gpkit.fit(X, y, exclude=[3]).used).tolist() == [3, 11]


def test_a_log_transform_gives_lopsided_intervals_in_the_users_units():
    covered = []
    for rng in generators(20):
        x, log_y = noisy(rng, 40, lambda x: 6 * x, 0.4)
        model = gpkit.fit(x, np.exp(log_y), transform={"y": "box-cox"})
        lower, upper = model.reading(GRID).interval()
        covered.append(np.diff(stats.norm(6 * GRID, 0.4).cdf(np.log([lower, upper])), axis=0))
        assert np.all(upper - model.reading(GRID).mean > model.reading(GRID).mean - lower)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("transform", [None, {0: "log"}])
def test_a_skewed_input_is_named_unless_a_log_scale_cures_it(transform):
    rng = np.random.default_rng(0)
    x = np.exp(rng.normal(0, 2, 60))
    y = np.sin(np.log(x)) + 0.05 * rng.standard_normal(60)
    assert finding(gpkit.fit(x, y, model="line"), "skewed-input").inputs == (0,)
    model = gpkit.fit(x, y, transform=transform)
    assert "skewed-input" not in codes(model)
    assert reading_coverage(model, x, lambda x: np.sin(np.log(x)), 0.05).mean() > 0.88


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (X, Y[:-1], {}, "40 points but y has 39"),
        (np.ones((4, 2, 2)), Y[:4], {}, r"shape \(4, 2, 2\)"),
        (X, np.ones((40, 2)), {}, r"y has shape \(40, 2\)"),
        ([[1, 2], [3]], [1, 2], {}, "different lengths"),
        (X, np.where(X == 1, np.inf, Y), {}, r"y\[39\] is inf"),
        ([1, 2, "three", 4], Y[:4], {}, r"x\[2\] is 'three'"),
        (X, Y + 1j, {}, "not a real number"),
        ([], [], {}, "Got 0 point"),
        ([1, 2], [1, 2], {}, "needs at least 4"),
        (X, np.full(40, np.nan), {}, "of which 0 are complete"),
        (np.ones(40), Y, {}, "same x"),
        (X.round(), Y, {"model": "quadratic"}, "only 2 different x"),
        (X, Y, {"noise_sd": 0}, "above zero"),
        (X, Y, {"noise_sd": [1, 2]}, "noise_sd has 2 values"),
        (X, Y, {"outliers": "drop"}, "'exclude' or 'keep'"),
        (X, Y, {"model": "cubic"}, "auto, gp, line, quadratic"),
        (X, Y, {"exclude": [40]}, "from 0 to 39"),
        (X, Y, {"transform": {0: "log"}}, "above zero"),
        (X, Y, {"transform": {"z": "log"}}, "names 'z'"),
        (np.ones((5, 500)), Y[:5], {}, "limit is 100 inputs"),
    ],
)
def test_bad_input_says_what_came_in_and_what_to_do(x, y, options, message):
    with pytest.raises(InputError, match=message):
        gpkit.fit(x, y, **options)
