"""Noise that changes along the inputs."""

from collections.abc import Iterator

import numpy as np

from gpkit.arrays import Array
from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.candidates.evidence import (
    Candidate,
    Hypothesis,
    best_of,
    chance_of,
    score_kernel,
)
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.effects.noise_shapes import Shaped, proportional_shapes
from gpkit.fitting.effects.shared import attempt
from gpkit.fitting.glance import glance
from gpkit.fitting.noise_shape import ShapeLearner
from gpkit.fitting.summary import independent_part
from gpkit.prediction import Finding
from gpkit.predictive.model import PredictiveModel

ODDS = 0.5
LEAST_DOF = 8
LEAST_GAIN = -0.9  # the log Bayes factor that a first step must foresee
LIKELY_WITHIN = 3.0  # of the best log evidence
EVEN_UNLESS = 1.5  # in log evidence: shared errors have other causes than the noise, and seldom its shape
LARGEST_ERROR = 4.0  # noise sds: a fault must not raise the noise around it, and so hide
SHARED_FREEDOM = 0.8  # estimating the curve and the shared errors uses up some of each row too
MOSTLY_ROUNDING = 1.2  # times the floor: rounding is even
LOUD = 4  # times the median noise
SMOOTH, SMOOTH_AT_END = 0.5, 0.75  # correlations of neighbouring residuals
ENOUGH_ROWS = 20_000  # fix a shape to about 3%
MOST_REFITS, STEPS_BETWEEN_REFITS = 4, 4  # a refit is dear, and a step of Fisher scoring cheap
SETTLED = 0.3  # a step in log sd after which the next is negligible
LEAST_FREEDOM = 0.1
LIKELY, NOTABLE = 0.8, 1.5  # the probability of a shape, and its largest ratio, that are worth a word
TYPICAL_ENDS, NOTABLE_ANYWAY = (0.2, 0.8), 2  # the ratio between these quantiles, where a scale is the cause


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    """One noise shape for every likely hypothesis. With a shape each, small differences would decide."""
    best = best_of(stationary(pool))
    data = best.hypothesis.data
    if (
        data.has_noise_shape
        or best.hypothesis.dof < LEAST_DOF
        or best.noise_scale < MOSTLY_ROUNDING * data.floor
    ):
        return
    if not (shapes := [*_learned(best), *proportional_shapes(best.hypothesis)]):
        return
    shaped = (
        shapes[0]
        if len(shapes) == 1
        else max(shapes, key=lambda each: _promise(each.given_to(best.hypothesis), best))
    )
    has_even_shared = best.hypothesis.shared is not None and (
        _promise(shaped.given_to(best.hypothesis, True), best)
        > _promise(shaped.given_to(best.hypothesis), best) - EVEN_UNLESS
    )
    likely = [c.hypothesis for c in stationary(pool) if c.log_evidence > best.log_evidence - LIKELY_WITHIN]
    yield from (shaped.given_to(each, has_even_shared) for each in dict.fromkeys(likely))


def _learned(best: Candidate) -> Iterator[Shaped]:
    """By Fisher scoring of the marginal likelihood, with the kernel held."""
    assert best.kernel
    even, latest = best.hypothesis, best
    rows = glance(len(even.data), ENOUGH_ROWS)
    x = even.data.x[rows]
    learner = ShapeLearner(x, even.data.categories)
    for refit in range(MOST_REFITS):
        errors, freedom = (each[rows] for each in _errors(latest))
        before = learner.shape(x)
        for step in range(STEPS_BETWEEN_REFITS):
            seen = np.minimum((errors * before / learner.shape(x)) ** 2, LARGEST_ERROR**2)
            seen *= freedom.sum() / (seen.sum() + 1e-300)
            move = learner.step(seen - freedom, 2 * freedom**2 + 1e-9)
            if refit == step == 0 and learner.gain < LEAST_GAIN:
                return
            if move < SETTLED:
                break
        if np.abs(np.log(learner.shape(x) / before)).max() < 2 * SETTLED:
            break
        latest = score_kernel(best.name, even.but(shape=learner.shape), best.kernel)
    if even.data.is_one_axis:
        learner.log_sd = np.maximum(learner.log_sd, np.log(even.data.floor / latest.noise_scale))  # rounding
    yield Shaped(learner.shape, np.log(ODDS) + learner.log_occam)


def _promise(hypothesis: Hypothesis, best: Candidate) -> float:
    return attempt(hypothesis, [(best.kernel, 0.0)] if best.kernel else []).log_evidence


def hides_a_feature(candidate: Candidate) -> bool:
    """Whether it calls a peak a noisy stretch. The residuals there then run smoothly, as noise does not."""
    data, sd = candidate.hypothesis.data, candidate.hypothesis.sd
    if not data.is_one_axis or sd.max() < LOUD * np.median(sd):
        return False
    # Noise that grows towards an end rests on its last few rows, which are often alike by chance.
    limit = SMOOTH
    if sd[data.order[[0, -1]]].max() > sd.max() / 2:
        limit = 1 if candidate.hypothesis.is_proportional else SMOOTH_AT_END
    return lag_one_correlation((candidate.residuals[0] * sd)[data.order]) > limit


def findings(pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
    x = model.x[model.used]
    noise = model.noise_at(x[glance(len(x))])
    is_shaped = chance_of([c for c in pool if c.hypothesis.shape.knots], pool) > LIKELY
    quiet, loud = np.quantile(noise, TYPICAL_ENDS)
    if model.given_noise is None and (
        (is_shaped and noise.max() > NOTABLE * noise.min()) or loud > NOTABLE_ANYWAY * quiet
    ):
        yield Finding(
            "uneven-noise",
            f"The noise is uneven: its standard deviation runs from {noise.min():.2g} to {noise.max():.2g}. "
            "The bands follow it.",
            value=float(noise.max() / noise.min()),
        )


def _errors(candidate: Candidate) -> tuple[Array, Array]:
    """Each row's, and its mean square if the row's noise were right."""
    errors, freedom = candidate.residuals
    if shared := candidate.hypothesis.shared:
        errors = independent_part(errors, shared)
        groups = sum(each.factors.shape[1] for each in shared.groups)
        freedom = np.full(len(errors), SHARED_FREEDOM * max(1 - groups / len(errors), LEAST_FREEDOM))
        errors = errors * np.sqrt(freedom.mean() / (np.mean(errors**2) + 1e-300))
    return errors, freedom
