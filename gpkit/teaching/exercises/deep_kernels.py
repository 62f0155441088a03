"""Checks for lesson 13."""

import numpy as np

from gpkit.kernels import RBF
from gpkit.teaching.exercises.checker import Exercise

_A, _B, _K = np.array([-1.0, 0.1, 2.0]), np.array([0.0, 1.5]), RBF(0.7)
warped_kernel = Exercise(
    right=lambda kernel, g, a, b: kernel(g(a), g(b)),
    probe=lambda warped: warped(_K, np.tanh, _A.copy(), _B.copy()),
    lesson="It is a valid kernel for any g, because it is the old kernel asked about other points.",
    hint="Send both sets of points through g, and give the results to the kernel.",
    mistakes={
        "Warp both sides, or the matrix is not even symmetric.": lambda k, g, a, b: k(g(a), b),
        "That warps the covariances. Warp the inputs.": lambda k, g, a, b: g(k(a, b)),
        "That is the plain kernel: g is not used.": lambda k, g, a, b: k(a, b),
    },
)

weight_count = Exercise(
    right=266,
    lesson="That is nearly one for each of 300 readings, and all are picked, not averaged. ARD has 30.",
    hint="A layer has (inputs + 1) × units numbers, counting a bias for each unit. There are two layers.",
    mistakes={
        "Add the biases: one for each hidden unit and one for each feature.": 256,
        "That is the first layer. Add the one from 8 units to 2 features.": 248,
        "The two features have a bias each too.": 264,
        "Each layer has its own matrix: add their sizes, do not multiply.": 480,
    },
)

_MEANS, _SDS = np.array([[1.0, 0.0], [2.0, 0.5], [6.0, -0.2]]), np.array([[0.5, 0.1], [1.0, 0.3], [0.2, 0.9]])
ensemble_sd = Exercise(
    right=lambda means, sds: np.sqrt(np.mean(sds**2, axis=0) + means.var(axis=0)),
    probe=lambda combine: combine(_MEANS.copy(), _SDS.copy()),
    lesson="The second term is the doubt that picking one network hides.",
    hint="Along axis 0, add the mean of the variances to the variance of the means. Then take the root.",
    mistakes={
        "That is the variance. Take its square root.": lambda m, s: np.mean(s**2, axis=0) + m.var(axis=0),
        "Add the networks' disagreement: the variance of their means.": lambda m, s: np.sqrt(
            np.mean(s**2, axis=0)
        ),
        "Average variances, not sds, and add the variance of the means.": lambda m, s: s.mean(axis=0),
        "That is the disagreement alone. Add each network's own variance.": lambda m, s: m.std(axis=0),
        "Add variances, not sds.": lambda m, s: s.mean(axis=0) + m.std(axis=0),
    },
)
