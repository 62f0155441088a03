"""An RBF model at every pair of a length scale and a noise sd, quickly enough for a live figure."""

import numpy as np

from gpkit.arrays import Array
from gpkit.gp import LikelihoodParts
from gpkit.kernels import RBF


class LikelihoodGrid:
    """With K = Q diag(values) Qᵀ, noise only shifts the eigenvalues, so one decomposition serves every sd.

    Each result has a row per length scale and a column per noise sd.
    """

    def __init__(
        self, x: Array, y: Array, length_scales: Array, noise_sds: Array, amplitude: float = 1
    ) -> None:
        self.x, self.amplitude = x, amplitude
        self.kernels = [RBF(length_scale, amplitude) for length_scale in length_scales]
        values, self.vectors = np.linalg.eigh([kernel(x) for kernel in self.kernels])
        self.variances = values[:, None, :] + noise_sds[:, None] ** 2
        self.rotated = (y @ self.vectors)[:, None, :]
        misfit = np.sum(self.rotated**2 / self.variances, axis=-1)
        terms = LikelihoodParts.of(misfit, np.sum(np.log(self.variances), axis=-1), len(y))
        self.data_fit, self.complexity, self.constant = terms
        self.log_marginal_likelihood: Array = np.asarray(sum(terms, 0.0))

    def curves(self, x_new: Array) -> tuple[Array, Array]:
        """The curve's mean and variance, with x_new along a third axis."""
        cross = self.vectors.mT @ np.array([kernel(self.x, x_new) for kernel in self.kernels])
        return self.rotated / self.variances @ cross, self.amplitude**2 - 1 / self.variances @ cross**2
