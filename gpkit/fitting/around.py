"""Candidate kernels where a grid would be too large: find the peak, then sample around it."""

from collections.abc import Mapping, Sequence

import numpy as np

from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.fitting.evidence import Hypothesis, Sweep, best_of, log_ratio_prior, log_sum, sweep
from gpkit.fitting.space import Space, kind, scaled
from gpkit.fitting.trend import Backbone
from gpkit.fitting.tuning import SUBSET_ABOVE, climb, starts, summit, widths
from gpkit.gp import GP
from gpkit.kernels import RBF, Kernel, Matern32, Matern52, Periodic

FAMILIES = ((Matern52, 0.45), (RBF, 0.3), (Matern32, 0.25))
SAMPLE_UP_TO = 200  # points; beyond, the peak is narrow enough to stand for the rest
ABOVE = 4.0  # the prior sd of a log parameter, above its natural size


def explore_inputs(hypothesis: Hypothesis, earlier: Sequence[Sweep]) -> list[Sweep]:
    """One length scale for each input that varies, in each family of kernels."""
    spans = np.ptp(hypothesis.data.x, axis=0)
    varying = np.flatnonzero(spans > 0).tolist()
    known = [s for s in earlier if s.kernel]
    best = best_of(known) if known else None
    start = best.kernel if best and best.kernel else Matern52(tuple(spans[varying])).on(*varying)
    peaks: list[_Peak] = []
    for family, chance in FAMILIES:
        if best and len(hypothesis.data) > SAMPLE_UP_TO and family.__name__ != best.name:
            continue
        lengths = np.resize(start.parameters()["0.length_scale"], len(varying))
        kernel = family(tuple(lengths)).on(*varying)
        peaks.append(_Peak(family.__name__, hypothesis, kernel, 0 if peaks or best else 2, np.log(chance)))
        start = peaks[0].kernel
    total = log_sum([peak.log_evidence for peak in peaks])
    return [s for peak in peaks for s in peak.sweeps(np.exp(peak.log_evidence - total))]


def explore_kernel(kernel: Kernel, hypothesis: Hypothesis, earlier: Sequence[Sweep]) -> list[Sweep]:
    """The caller's kernel: its form is kept, and its values are a first guess."""
    known = [s for s in earlier if s.kernel]
    start = best_of(known).kernel if known else None
    if start is None and (width := hypothesis.data.x.shape[1]) > 1:
        columns = Space(GP(kernel), hypothesis.data.x, hypothesis.data.y).leaves
        kernel = kernel.with_parameters(
            {
                name: np.full(min(width, columns[name][1].shape[1]), value)
                for name, value in kernel.parameters().items()
                if kind(name) in ("length_scale", "period") and isinstance(value, float)
            }
        )
    return _Peak(type(kernel).__name__, hypothesis, start or kernel, 0 if start else 6).sweeps(1.0)


class _Peak:
    """The best parameters of one kernel, and Laplace's estimate of its evidence."""

    def __init__(
        self, name: str, hypothesis: Hypothesis, kernel: Kernel, restarts: int, log_prior: float = 0
    ) -> None:
        self.name, self.hypothesis, n = name, hypothesis, len(hypothesis.data)
        few = hypothesis.data.take(slice(None, None, n // SAMPLE_UP_TO + 1))
        first = sweep(
            name, hypothesis if len(few) == n else Hypothesis(few, Backbone.through(few, 0)), kernel
        )
        at = int(np.argmax(first.log_joint[:20] if restarts else first.log_joint))
        noise_scale = float(np.sqrt(first.noise_variance[at]))
        self.space = _space(hypothesis, scaled(kernel, first.gain[at]), noise_scale)
        if restarts or n <= SAMPLE_UP_TO:
            best = summit(self.space, starts(self.space, restarts), tolerance=100)
        else:  # it begins near its peak, and each step is dear
            best = climb(
                self.space, self.space.start(), max_steps=6 if n > SUBSET_ABOVE else 50, tolerance=100
            )
        self.top, self.kernel, self.spread = best.top, best.gp.kernel, None
        log_volume = 0.0  # with many rows the peak is narrow, and the priors' own cost is most of the price
        if n <= SAMPLE_UP_TO:
            self.spread = widths(lambda vector: self.space.evaluate(vector)[1], self.top, widest=ABOVE)
            log_volume = np.linalg.slogdet(np.sqrt(2 * np.pi) * self.spread)[1]
        self.log_evidence = log_prior + hypothesis.log_prior + best.log_marginal_likelihood + log_volume
        if hypothesis.sharing:  # the climb takes errors as independent, so only sweeps can weigh this
            shared, alone = (sweep(name, h, self.kernel) for h in (hypothesis, hypothesis.but(sharing=None)))
            self.log_evidence += shared.log_evidence - alone.log_evidence

    def sweeps(self, share: float) -> list[Sweep]:
        """The peak and draws around it, equally weighted. `share` is its part in the whole average."""
        kernels = [self.kernel] if share > 0.005 else []
        if self.spread is not None:
            count = int(share * np.clip(700 / len(self.space.y), 12, 40))  # few readings leave more doubt
            kernels += [
                self.space.gp_at(at).kernel for at in _metropolis(self.space, self.top, self.spread, count)
            ]
        found = [sweep(self.name, self.hypothesis, kernel) for kernel in kernels]
        return [s.weighted(self.log_evidence - s.log_evidence - np.log(len(found))) for s in found]


def _space(hypothesis: Hypothesis, kernel: Kernel, noise_scale: float) -> Space:
    """The search space, under weak priors: log-normal about each parameter's natural size."""
    data = hypothesis.data
    gp = GP(kernel, noise_scale * hypothesis.sd, hypothesis.trend)
    space = Space(gp, data.x, data.y, fixed=["noise_sd"] if data.known else [])
    if not space.scaling:
        raise InputError(
            f"{kernel!r} has no amplitude to scale. Multiply it by Constant(), or use gpkit.tune."
        )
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
        density, slope = log_ratio_prior(ratio)
        total, slopes = float(density + np.log(2)), {"noise_sd": 2 * slope, lead: -2 * slope}
        for name, centre in centres.items():
            offset = np.log(values[name]) - centre
            below = 1.2 if kind(name) == "length_scale" else 2.5  # a long one only switches its input off
            spread = np.where(offset < 0, below, ABOVE)
            total += float(
                np.sum(-0.5 * (offset / spread) ** 2 - np.log((below + ABOVE) * np.sqrt(np.pi / 2)))
            )
            slopes[name] = -offset / spread**2
        return total, slopes

    space.log_prior = log_prior
    return space


def _metropolis(space: Space, peak: Array, root: Array, count: int) -> list[Array]:
    """Draws from the posterior of the parameters, which is seldom the ellipse that the Hessian suggests."""
    rng = np.random.default_rng(0)
    here, height, draws = peak, space.height(peak), []
    for _ in range(count):
        for _ in range(2 * len(peak) + 2):
            there = np.clip(
                here + root @ rng.standard_normal(len(peak)) * 2 / np.sqrt(len(peak)),
                space.lower,
                space.upper,
            )
            rise = space.height(there) - height
            if rise > np.log(rng.random()):
                here, height = there, height + rise
        draws.append(here)
    return draws
