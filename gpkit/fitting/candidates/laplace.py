"""Candidate kernels of a given form: find the peak, then sample around it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting import priors
from gpkit.fitting.candidates.anova import explore_inputs, stiffened
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel
from gpkit.fitting.readings import Readings
from gpkit.gp import GP
from gpkit.kernels import Kernel, Periodic, Stationary
from gpkit.predictive.kernels import Anova
from gpkit.tuning.amplitudes import scaled
from gpkit.tuning.laplace import covariance_root, log_volume
from gpkit.tuning.likelihood import NoiseDetail
from gpkit.tuning.optimiser import SUBSET_ABOVE, best_optimum, local_optimum, starts
from gpkit.tuning.sampler import random_walk
from gpkit.tuning.space import Space, kind

SAMPLE_UP_TO = 200  # points; beyond, the peak is narrow enough to stand for the rest
PRECONDITION_ABOVE = 400  # points; beyond, a subset shows the shape of the peak first
MOST_STEPS, TOLERANCE = 20, 100  # a rough peak will do, since the noise ratio is weighed again
OWN_RESTARTS = 6  # the caller's kernel may have many peaks
STEPS_ON_FEW = 200  # where they are cheap, or a restart needs them
NOISY_START = 20  # of the noise ratios: from a start with less noise, a search finds no way out


def explore_kernel(hypothesis: Hypothesis, earlier: Sequence[Candidate], is_guess: bool) -> list[Candidate]:
    """The hypothesis's own form of kernel. If its values are only a guess, others are tried too."""
    form = hypothesis.form
    assert form
    known = [c for c in earlier if c.kernel and c.hypothesis.form is form]
    start = best_of(known).kernel if known else hypothesis.solver.pilot if is_guess else form
    first = start or _for_each_input(form, hypothesis.data)
    peak = _Peak(type(form).__name__, hypothesis, first, 0 if start else OWN_RESTARTS)
    return [peak.candidate()]


def pilot_fit(hypothesis: Hypothesis, kernel: Kernel | None) -> Candidate:
    """The best parameters of the caller's kernel, or of the likeliest family."""
    if kernel is None:
        return explore_inputs(hypothesis)
    best = _Peak("", hypothesis, _for_each_input(kernel, hypothesis.data), OWN_RESTARTS).kernel
    return score_kernel("", hypothesis, best)


def retuned(kernel: Kernel, hypothesis: Hypothesis) -> Kernel:
    """The nearest peak under another hypothesis."""
    if isinstance(kernel, Anova):
        return explore_inputs(hypothesis, stiffened(kernel, hypothesis)).kernel or kernel
    return _Peak("", hypothesis, kernel, 0).kernel if hypothesis.form else kernel


def _for_each_input(kernel: Kernel, data: Readings) -> Kernel:
    """A length scale or a period of its own for each input."""
    if (width := data.x.shape[1]) == 1:
        return kernel
    columns = Space(GP(kernel), data.x, data.y).leaves
    return kernel.with_parameters(
        {
            name: np.full(min(width, columns[name][1].shape[1]), value)
            for name, value in kernel.parameters().items()
            if kind(name) in ("length_scale", "period")
            and isinstance(value, float)
            and isinstance(columns[name][0], Stationary | Periodic)
        }
    )


class _Peak:
    """The best parameters of one kernel, and Laplace's estimate of its evidence."""

    def __init__(self, name: str, hypothesis: Hypothesis, kernel: Kernel, restarts: int) -> None:
        self.name, self.hypothesis, n = name, hypothesis, len(hypothesis.observations)
        first = score_kernel(name, hypothesis, kernel)
        at = int(np.argmax(first.log_joint[:NOISY_START] if restarts else first.log_joint))
        noise_scale = float(np.sqrt(first.noise_variance[at]))
        self.space = _space(hypothesis, scaled(kernel, first.gain[at]), noise_scale)
        # A subset could miss the narrow peak of a period, so restarts stay on all the points while they can.
        subset_above = SUBSET_ABOVE if restarts else PRECONDITION_ABOVE
        steps = (
            MOST_STEPS
            if n > subset_above
            else STEPS_ON_FEW
            if restarts or n <= SAMPLE_UP_TO
            else 2 * MOST_STEPS
        )
        best = best_optimum(self.space, starts(self.space, restarts), steps, TOLERANCE, subset_above)
        if restarts == OWN_RESTARTS and n <= SAMPLE_UP_TO:  # so that it does not matter which start won
            best = local_optimum(self.space, best.vector)
        self.mode, self.gp, self.kernel = best.vector, best.gp, best.gp.kernel
        # The optimiser's noise is stretched by `noise_scale`, and the summary's is not.
        left_over = hypothesis.summary.log_determinant / 2 + hypothesis.summary.dof * np.log(noise_scale)
        self.log_height = hypothesis.log_prior + best.log_marginal_likelihood - left_over

    @cached_property
    def root(self) -> Array | None:
        """With many points the peak is narrow, and the priors' own cost is most of the price."""
        if len(self.space.y) > SAMPLE_UP_TO:
            return None
        return covariance_root(lambda at: self.space.evaluate(at)[1], self.mode, priors.LOG_SD_ABOVE)

    @property
    def log_evidence(self) -> float:
        return float(self.log_height + (0.0 if self.root is None else log_volume(self.root)))

    def candidate(self) -> Candidate:
        top = score_kernel(self.name, self.hypothesis, self.kernel)
        return replace(top.weighted(self.log_evidence - top.log_evidence), refine=self.draws)

    def draws(self, count: int) -> list[Candidate]:
        """By a random walk: the parameters' posterior is seldom the ellipse that the Hessian suggests."""
        space, kernels = self.space, [self.kernel]
        if self.root is not None:
            bounds, rng = (space.lower, space.upper), np.random.default_rng(0)
            sds, axes = np.linalg.eigh(self.root)  # steps along these are the same in any order of the inputs
            root = axes * np.copysign(sds, axes.sum(axis=0))
            kernels += [
                space.gp_at(at).kernel for at in random_walk(space.value, self.mode, root, bounds, count, rng)
            ]
        found = [score_kernel(self.name, self.hypothesis, kernel) for kernel in kernels]
        return [c.weighted(-c.log_evidence - np.log(len(found))) for c in found]


def _space(hypothesis: Hypothesis, kernel: Kernel, noise_scale: float) -> Space:
    """The search space, under weak priors: log-normal about each parameter's natural size."""
    seen, misfit, dof, _ = hypothesis.summary
    gp = GP(kernel, noise_scale * seen.sd, hypothesis.trend)
    space = Space(gp, seen.x, seen.y, fixed=["noise_sd"] if hypothesis.data.known else [])
    space.detail = NoiseDetail(seen.correlation_matrix, misfit / noise_scale**2, dof)
    lead, typical_noise = space.scaling[0], noise_scale / np.sqrt(hypothesis.precision)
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
