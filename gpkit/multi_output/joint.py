"""The joint GP, on scaled data: each output is a mix of shared curves, plus its own curve and noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gpkit.arrays import Array
from gpkit.gp import GP, Posterior
from gpkit.kernels import Matern52
from gpkit.means import Mean
from gpkit.multi_output.kernels import Coregional, OutputNoise, PerOutput, stack
from gpkit.tuning.laplace import covariance_root, log_volume
from gpkit.tuning.optimiser import best_optimum
from gpkit.tuning.sampler import hamiltonian
from gpkit.tuning.space import Space, kind

# Log-normal priors: the median, and the sd of the log. Each loading has a standard normal one.
PRIORS = {"length_scale": (0.4, 1.0), "amplitude": (0.2, 1.5), "noise": (0.1, 1.5)}
LARGEST_SD = 1.5  # no direction is flatter than the prior
NOISE_FLOOR = 1e-4  # keeps exact data well conditioned
HELD = ("noise_sd", "own", "0.0.0.amplitude")  # the loadings set the size of the shared curves


@dataclass(frozen=True)
class Levels(Mean):
    """An unknown level for each output."""

    outputs: int

    def basis(self, x: Array) -> Array:
        return np.asarray(x[:, [-1]] == np.arange(self.outputs), dtype=float)


class Joint:
    """The most probable parameters for these outputs, the evidence for them, and draws around them."""

    def __init__(
        self, xs: Sequence[Array], ys: Sequence[Array], shared: int, rng: np.random.Generator
    ) -> None:
        self.x, self.y, self.levels, self.rng = stack(xs), np.concatenate(ys), Levels(len(ys)), rng
        outputs, width = len(ys), xs[0].shape[1]
        lengths = (0.4,) * width if width > 1 else 0.4
        # PerOutput gives the own curves a length scale each, so Coregional's `own` is left negligible.
        mixing = Coregional((0.0,) * outputs * shared, own=(1e-6,) * outputs)
        own = PerOutput((Matern52(lengths, 0.3),) * outputs)
        self.kernel = Matern52(lengths).on(*range(width)) * mixing.on(width) + own.on(*range(width + 1))
        noisy = self.kernel + OutputNoise((0.1,) * outputs).on(width, width + 1)
        numbered = np.column_stack([self.x, np.arange(len(self.x))])
        self.space = Space(GP(noisy, NOISE_FLOOR, self.levels), numbered, self.y, HELD, log_prior=_log_prior)
        start = self.space.start()
        origins = np.where(self.space.is_log, start, rng.normal(0, 0.5, (3, len(start))))
        self.peak = best_optimum(self.space, list(origins), max_steps=60).vector
        self.root = covariance_root(lambda at: self._log_density(at)[1], self.peak, LARGEST_SD)

    def log_evidence(self) -> float:
        """Laplace's estimate: the peak's height times its width."""
        return self._log_density(self.peak)[0] + log_volume(self.root)

    def draws(self, count: int) -> list[tuple[Posterior, Array]]:
        """Posteriors under plausible parameters, each with its noise sd for every output."""
        draws = []
        for vector in hamiltonian(self._log_density, self.peak, self.root, count, self.rng):
            values = self.space.decode(vector)
            kernel = self.kernel.with_parameters({name: values[name] for name in self.kernel.parameters()})
            noise_sd = np.hypot(values["2.0.noise"], NOISE_FLOOR)
            gp = GP(kernel, noise_sd[self.x[:, -1].astype(np.intp)], self.levels)
            draws.append((gp.condition(self.x, self.y), noise_sd))
        return draws

    def _log_density(self, vector: Array) -> tuple[float, Array]:
        if np.abs(vector).max() > 15:  # a diverging trajectory, where the priors leave no weight
            return -np.inf, np.zeros(len(vector))
        score, slope = self.space.evaluate(vector)
        return score.value, slope


def _log_prior(values: Mapping[str, Array]) -> tuple[float, dict[str, Array]]:
    density, slopes = 0.0, {}
    for name, value in values.items():
        if kind(name) == "loadings":
            z, sd = value, 1.0
        elif kind(name) in PRIORS and name not in HELD:
            median, sd = PRIORS[kind(name)]
            z = np.log(value / median) / sd
        else:
            continue
        density -= np.vdot(z, z) / 2 + z.size * np.log(sd * np.sqrt(2 * np.pi))
        slopes[name] = -z / sd
    return density, slopes
