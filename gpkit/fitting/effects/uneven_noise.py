"""Noise that changes along the inputs."""

from collections.abc import Iterator

import numpy as np

from gpkit.fitting.candidates.evidence import NEGLIGIBLE, Candidate, Hypothesis, best_of, score_kernel
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.noise_shape import ShapeLearner
from gpkit.fitting.priors import UNEVEN_NOISE_ODDS


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    """A noise shape, by Fisher scoring of the marginal likelihood with the best kernel held."""
    best = best_of(stationary(pool))
    even, data, component = best.hypothesis, best.hypothesis.data, best.component
    if data.known or len(even.contrasts[1]) < 8 or component.noise_scale <= 1.000001 * data.floor:
        return
    assert best.kernel
    learner, hypothesis = ShapeLearner(data.x), even
    for iteration in range(12):
        root = component.precision_root * (
            component.noise_scale * hypothesis.sd
        )  # in units of each row's noise
        correlation = hypothesis.observations.correlation_matrix
        coloured = root if correlation is None else root @ correlation
        freedom = np.einsum("ij,ij->j", root, coloured)  # 1 - leverage: how much of its noise a row shows
        seen = (component.posterior.whitened @ root) * (component.posterior.whitened @ coloured)
        move = learner.step(seen - freedom, 2 * freedom**2 + 1e-9)
        if iteration == 0 and learner.gain + np.log(UNEVEN_NOISE_ODDS) < -NEGLIGIBLE + 0.7:
            return
        hypothesis = even.but(np.log(UNEVEN_NOISE_ODDS) + learner.log_occam, shape=learner.shape)
        if move < 0.3:
            break
        component = score_kernel(best.name, hypothesis, best.kernel).component
    yield hypothesis
