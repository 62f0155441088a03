"""The likelihood that tuning follows: against plain conditioning, and against finite differences."""

import numpy as np
import pytest
from example_kernels import KERNELS, Cauchy

from gpkit import GP
from gpkit.deep import DeepKernel, Network
from gpkit.kernels import RBF, Matern12, Matern52
from gpkit.means import Trend, ZeroMean
from gpkit.multi_output import Coregional
from gpkit.multi_output.joint import Joint
from gpkit.tuning.space import Space

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(300, 3)), RNG.normal(size=300)  # enough rows for several blocks
OUTPUTS = np.column_stack([X[:, 0], np.arange(300) % 3])


def assert_gradient(space, at):
    nudges = 1e-6 * np.eye(len(at))
    numeric = [(space.value(at + nudge) - space.value(at - nudge)) / 2e-6 for nudge in nudges]
    np.testing.assert_allclose(space.evaluate(at)[1], numeric, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("kernel", "x"),
    [
        (DeepKernel(Network.random(X, (4, 2)), RBF(0.8, 1.3)), X),
        (DeepKernel(Network.random(X, (3, 3, 2)), Matern52((0.5, 2.0))), X[:30]),
        (DeepKernel(Network.random(X, (1,)), Matern12()) + RBF(), X[:30]),
        (DeepKernel(Network.random(X, (3, 2)), Cauchy()), X[:30]),
        (RBF().on(0) * Coregional((1, -0.5, 0.3, 0.8, -1, 0.2), own=(0.2, 0.5, 0.3)).on(1), OUTPUTS),
    ],
)
def test_deep_and_multi_output_kernels(kernel, x):
    space = Space(GP(kernel, 0.5), x, Y[: len(x)], fixed=["noise_sd"])
    assert_gradient(space, space.start())


@pytest.mark.parametrize(("width", "n"), [(1, 300), (2, 30)])
def test_joint_model_gradient_with_its_priors(width, n):
    joint = Joint(np.split(X[:n, :width], [8, 20]), np.split(Y[:n], [8, 20]), 2, np.random.default_rng(0))
    assert_gradient(joint.space, joint.peak + 0.2)


@pytest.mark.parametrize("kernel", KERNELS, ids=range(len(KERNELS)))
@pytest.mark.parametrize(("mean", "fixed", "n"), [(ZeroMean(), ["noise_sd"], 20), (Trend(1), [], 300)])
def test_gradients_match_finite_differences(kernel, mean, fixed, n):
    rng = np.random.default_rng(0)
    x, y = rng.random((n, 2)), rng.standard_normal(n)
    x[1] = x[0]
    space = Space(GP(kernel, 0.3, mean), x, y, fixed)
    at = space.start()
    result, gradient = space.evaluate(at)
    numeric = [(space.value(at + step) - space.value(at - step)) / 2e-5 for step in 1e-5 * np.eye(len(at))]
    assert gradient == pytest.approx(numeric, rel=1e-5, abs=1e-5)
    assert result.value == pytest.approx(
        space.gp_at(at, result.scale).condition(x, y).log_marginal_likelihood
    )
