"""Candidate kernels where a grid would be too large: find the peak, then sample around it."""

from collections.abc import Mapping, Sequence

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, log_sum, score_kernel
from gpkit.fitting.readings import polynomial_for
from gpkit.gp import GP
from gpkit.kernels import Kernel, Matern52, Periodic, Stationary
from gpkit.tuning.amplitudes import scaled
from gpkit.tuning.laplace import covariance_root, log_volume
from gpkit.tuning.optimiser import SUBSET_ABOVE, best_optimum, local_optimum, starts
from gpkit.tuning.sampler import random_walk
from gpkit.tuning.space import Space, kind

SAMPLE_UP_TO = 200  # points; beyond, the peak is narrow enough to stand for the rest


def explore_inputs(hypothesis: Hypothesis, earlier: Sequence[Candidate]) -> list[Candidate]:
    """One length scale for each input that varies, in each family of kernels."""
    spans = np.ptp(hypothesis.data.x, axis=0)
    varying = np.flatnonzero(spans > 0).tolist()
    known = [c for c in earlier if c.kernel]
    best = best_of(known) if known else None
    start = best.kernel if best and best.kernel else Matern52(tuple(spans[varying])).on(*varying)
    peaks: list[_Peak] = []
    for family, chance in priors.KERNELS_FOR_SEVERAL_INPUTS.items():
        if best and len(hypothesis.data) > SAMPLE_UP_TO and family.__name__ != best.name:
            continue
        lengths = np.resize(start.parameters()["0.length_scale"], len(varying))
        kernel = family(tuple(lengths)).on(*varying)
        peaks.append(_Peak(family.__name__, hypothesis, kernel, 0 if peaks or best else 2, np.log(chance)))
        start = peaks[0].kernel
    total = log_sum([peak.log_evidence for peak in peaks])
    return [c for peak in peaks for c in peak.candidates(np.exp(peak.log_evidence - total))]


def explore_kernel(kernel: Kernel, hypothesis: Hypothesis, earlier: Sequence[Candidate]) -> list[Candidate]:
    """The caller's kernel: its form is kept, and its values are a first guess."""
    known = [c for c in earlier if c.kernel]
    start = best_of(known).kernel if known else None
    if start is None and (width := hypothesis.data.x.shape[1]) > 1:
        columns = Space(GP(kernel), hypothesis.data.x, hypothesis.data.y).leaves
        kernel = kernel.with_parameters(
            {
                name: np.full(min(width, columns[name][1].shape[1]), value)
                for name, value in kernel.parameters().items()
                if kind(name) in ("length_scale", "period")
                and isinstance(value, float)
                and isinstance(columns[name][0], Stationary | Periodic)
            }
        )
    return _Peak(type(kernel).__name__, hypothesis, start or kernel, 0 if start else 6).candidates(1.0)


class _Peak:
    """The best parameters of one kernel, and Laplace's estimate of its evidence."""

    def __init__(
        self, name: str, hypothesis: Hypothesis, kernel: Kernel, restarts: int, log_prior: float = 0
    ) -> None:
        self.name, self.hypothesis, n = name, hypothesis, len(hypothesis.data)
        few = hypothesis.data.take(slice(None, None, n // SAMPLE_UP_TO + 1))
        first = score_kernel(
            name, hypothesis if len(few) == n else Hypothesis(few, polynomial_for(few, 0)), kernel
        )
        at = int(np.argmax(first.log_joint[:20] if restarts else first.log_joint))
        noise_scale = float(np.sqrt(first.noise_variance[at]))
        self.space = _space(hypothesis, scaled(kernel, first.gain[at]), noise_scale)
        if restarts or n <= SAMPLE_UP_TO:
            best = best_optimum(self.space, starts(self.space, restarts), tolerance=100)
        else:  # it begins near its peak, and each step is dear
            best = local_optimum(
                self.space, self.space.start(), max_steps=6 if n > SUBSET_ABOVE else 50, tolerance=100
            )
        self.mode, self.kernel, self.root = best.vector, best.gp.kernel, None
        volume = 0.0  # with many rows the peak is narrow, and the priors' own cost is most of the price
        if n <= SAMPLE_UP_TO:
            self.root = covariance_root(
                lambda vector: self.space.evaluate(vector)[1], self.mode, largest_sd=priors.LOG_SD_ABOVE
            )
            volume = log_volume(self.root)
        self.log_evidence = log_prior + hypothesis.log_prior + best.log_marginal_likelihood + volume
        if (
            hypothesis.correlation
        ):  # the optimiser takes errors as independent, so only score_kernel can weigh this
            shared, alone = (
                score_kernel(name, h, self.kernel) for h in (hypothesis, hypothesis.but(correlation=None))
            )
            self.log_evidence += shared.log_evidence - alone.log_evidence

    def candidates(self, share: float) -> list[Candidate]:
        """The peak and draws around it, equally weighted. `share` is its part in the whole average."""
        kernels = [self.kernel] if share > 0.005 else []
        if self.root is not None:
            count = int(
                share * np.clip(700 / len(self.space.y), 12, 40)
            )  # few readings leave a wider posterior
            # The posterior of the parameters is seldom the ellipse that the Hessian suggests.
            space, rng = self.space, np.random.default_rng(0)
            draws = random_walk(space.value, self.mode, self.root, (space.lower, space.upper), count, rng)
            kernels += [space.gp_at(at).kernel for at in draws]
        found = [score_kernel(self.name, self.hypothesis, kernel) for kernel in kernels]
        return [c.weighted(self.log_evidence - c.log_evidence - np.log(len(found))) for c in found]


def _space(hypothesis: Hypothesis, kernel: Kernel, noise_scale: float) -> Space:
    """The search space, under weak priors: log-normal about each parameter's natural size."""
    data = hypothesis.data
    gp = GP(kernel, noise_scale * hypothesis.sd, hypothesis.trend)
    space = Space(gp, data.x, data.y, fixed=["noise_sd"] if data.known else [])
    lead, typical_noise = space.scaling[0], noise_scale / np.sqrt(np.mean(hypothesis.sd**-2.0))
    centres = {}
    for name, place in space.slices.items():
        if name not in ("noise_sd", lead) and space.is_log[place].all():
            leaf, columns = space.leaves[name]
            is_length = kind(name) == "length_scale" and not isinstance(leaf, Periodic)
            centres[name] = np.log(space.size(name) * (0.5 * np.sqrt(columns.shape[1]) if is_length else 1.0))

    def log_prior(values: Mapping[str, Array]) -> tuple[float, dict[str, Array]]:
        ratio = 2 * np.log(
            values["noise_sd"] * typical_noise / values[lead] * space.size(lead) / space.spread
        )
        density, slope = priors.log_ratio_prior(ratio)
        total, slopes = float(density + np.log(2)), {"noise_sd": 2 * slope, lead: -2 * slope}
        for name, centre in centres.items():
            offset = np.log(values[name]) - centre
            below = priors.LOG_LENGTH_SD_BELOW if kind(name) == "length_scale" else priors.LOG_SD_BELOW
            spread = np.where(offset < 0, below, priors.LOG_SD_ABOVE)
            total += float(
                np.sum(
                    -0.5 * (offset / spread) ** 2 - np.log((below + priors.LOG_SD_ABOVE) * np.sqrt(np.pi / 2))
                )
            )
            slopes[name] = -offset / spread**2
        return total, slopes

    space.log_prior = log_prior
    return space
