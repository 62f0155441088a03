"""Each solver against the exact one, and the same answers on both sides of each switch."""

from dataclasses import replace

import numpy as np
import pytest
from simulate import codes, curve_coverage, drifting, generators, sine

import gpkit
from gpkit.fitting.candidates.evidence import Hypothesis, score_kernel
from gpkit.fitting.candidates.laplace import _space
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.solvers import choice
from gpkit.fitting.solvers.binned import Binned, SetPoints
from gpkit.fitting.solvers.inducing import Inducing
from gpkit.fitting.summary import Solver
from gpkit.kernels import RBF, Matern52, Periodic
from gpkit.predictive.noise import GroupCorrelation, NoiseShape, SerialCorrelation, SharedErrors

N = 600
RNG = np.random.default_rng(0)
LAYOUTS = {
    SetPoints: np.repeat(RNG.random((30, 2)), 20, axis=0),
    Binned: RNG.random((N, 1)),
    Inducing: RNG.random((N, 2)),
}
SOURCES = {
    "drift": [SerialCorrelation(0.8, 6.0)],
    "drift with loadings": [SerialCorrelation(0.8, 6.0, RNG.uniform(0.5, 2, (N, 1)))],
    "set points": [GroupCorrelation(0.9, np.arange(N) // 20)],
    "runs": [GroupCorrelation(0.5, np.arange(N) % 3, RNG.normal(size=(N, 3)))],
    "runs and set points": [
        GroupCorrelation(0.3, np.arange(N) % 3),
        GroupCorrelation(0.5, np.arange(N) // 20),
    ],
    "runs and drift": [GroupCorrelation(0.3, np.arange(N) // 200), SerialCorrelation(0.5, 6.0)],
}
SHARED = {"independent": None} | {name: SharedErrors(tuple(each)) for name, each in SOURCES.items()}
UNEVEN = NoiseShape((np.array([0.0, 1.0]),), (np.array([-0.5, 0.5]),))


def surface(x):
    return np.sin(3 * x[:, 0]) + x[:, -1] ** 2


@pytest.mark.parametrize("shared", SHARED)
@pytest.mark.parametrize("kind", LAYOUTS, ids=lambda kind: kind.__name__)
def test_a_summary_has_the_likelihood_and_the_posterior_of_its_rows(kind, shared, monkeypatch):
    monkeypatch.setattr("gpkit.fitting.summary.BLOCK_ENTRIES", 9000)  # several blocks
    x = LAYOUTS[kind]
    data = Readings(x, surface(x) + np.random.default_rng(1).normal(0, 0.05, N), np.ones(N), False, 1e-9)
    solver = choice.solver_for(data, None)
    assert type(solver) is kind
    rows, summary = (
        Hypothesis(each, polynomial_for(data, 1), UNEVEN, SHARED[shared]) for each in (Solver(data), solver)
    )
    assert len(summary.observations) < N / 5
    exact, quick = (score_kernel("", hypothesis, RBF(0.8)) for hypothesis in (rows, summary))
    assert quick.log_evidence == pytest.approx(exact.log_evidence, abs=0.5 if kind is Inducing else 0.01)
    exact, quick = (each.at(np.argmax(exact.log_joint)).curve(x[::7]) for each in (exact, quick))
    assert np.abs((quick.mean - exact.mean) / exact.sd).max() < 0.2
    assert quick.sd == pytest.approx(exact.sd, rel=0.03)


@pytest.mark.parametrize("shared", ["independent", "drift"])
def test_the_optimiser_sees_the_same_likelihood_and_gradient_through_a_summary(shared):
    x = LAYOUTS[SetPoints]
    data = Readings(x, surface(x) + np.random.default_rng(1).normal(0, 0.05, N), np.ones(N), False, 1e-9)
    rows = Hypothesis(Solver(data), polynomial_for(data, 1), shared=SHARED[shared])
    spaces = [
        _space(each, Matern52((0.5, 0.9)), 0.05)
        for each in (rows, replace(rows, solver=choice.solver_for(data, None)))
    ]
    changes = []
    for space in spaces:
        space.log_prior, start = None, space.start()
        steps = 1e-5 * np.eye(len(start))
        numerical = [(space.value(start + step) - space.value(start - step)) / 2e-5 for step in steps]
        assert space.evaluate(start)[1] == pytest.approx(numerical, rel=1e-3, abs=1e-3)
        changes.append(space.value(start + 0.3) - space.value(start))
    assert changes[1] == pytest.approx(changes[0], abs=1e-5)


@pytest.mark.parametrize(
    ("levels", "repeats", "kernel"), [(7, 20, None), (41, 20, None), (300, 10, None), (34, 12, Matern52())]
)
def test_errors_at_set_points_are_allowed_for_at_every_size(levels, repeats, kernel):
    places, covered = np.linspace(0, 1, levels), []
    for rng in generators(12):
        y = np.repeat(places + rng.normal(0, 0.02, levels), repeats) + rng.normal(0, 0.005, levels * repeats)
        covered.append(
            curve_coverage(gpkit.fit(np.repeat(places, repeats), y, kernel=kernel), places, lambda x: x)
        )
    assert np.mean(covered) > 0.85  # a line's misses come all at once, so these are about 24 trials


def test_errors_at_the_set_points_of_a_grid():
    grid, covered = np.mgrid[0:1:5j, 0:1:5j].reshape(2, -1).T, []
    for rng in generators(8):
        y = np.repeat(surface(grid) + rng.normal(0, 0.02, 25), 9) + rng.normal(0, 0.005, 225)
        covered.append(curve_coverage(gpkit.fit(np.repeat(grid, 9, axis=0), y), grid, surface))
    assert np.mean(covered) > 0.85


def test_set_points_that_wander_a_little_in_two_inputs():
    covered = []
    for rng in generators(3):
        places = rng.random((40, 2))
        x = np.repeat(places, 12, axis=0) + rng.normal(0, 1e-5, (480, 2))
        y = surface(x) + np.repeat(rng.normal(0, 0.02, 40), 12) + rng.normal(0, 0.005, 480)
        covered.append(curve_coverage(gpkit.fit(x, y), x, surface))
    assert np.mean(covered) > 0.85


def test_all_the_rows_fix_a_period_and_not_only_the_pilots():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 20, 6000)
    model = gpkit.fit(x, sine(x / 2.1) + rng.normal(0, 0.1, 6000), kernel=Periodic())
    assert curve_coverage(model, x, lambda x: sine(x / 2.1)) > 0.85


@pytest.mark.parametrize("n", [201, 401, 3000])
@pytest.mark.parametrize("width", [1, 2])
def test_one_row_in_twenty_is_faulty(n, width):
    rng = np.random.default_rng([n, width])
    x, faults = rng.random((n, width)), np.arange(0, n, 20)
    y = surface(x) + rng.normal(0, 0.05, n)
    y[faults] += rng.choice([-0.05, 0.05], len(faults)) * rng.uniform(10, 20, len(faults))
    assert gpkit.fit(x, y).outliers == faults.tolist()


@pytest.mark.parametrize("n", [500, 5000])
def test_drift_in_a_long_log(n):
    x = np.linspace(0, 1, n)
    models = [gpkit.fit(x, sine(x) + 0.1 * drifting(rng, n, 0.8)) for rng in generators(6)]
    assert np.mean([curve_coverage(model, x, sine) for model in models]) > 0.9
    assert all("correlated-errors" in codes(model) for model in models)


@pytest.mark.parametrize("rows", [15, 40, 450])
@pytest.mark.parametrize("truth", [surface, lambda x: x[:, 0] ** 2 + x[:, 1] * x[:, 2] - x[:, 2]])
def test_the_order_of_the_columns_has_no_say(rows, truth):
    rng = np.random.default_rng(0)
    x, x_new = rng.random((rows, 3)), rng.uniform(0.1, 0.9, (50, 3))
    y = truth(x) + rng.normal(0, 0.05, rows)
    first, second = gpkit.fit(x, y).curve(x_new), gpkit.fit(x[:, [2, 0, 1]], y).curve(x_new[:, [2, 0, 1]])
    assert second.sd == pytest.approx(first.sd, rel=0.01)
    assert second.mean == pytest.approx(first.mean, abs=0.01 * first.sd.min())
