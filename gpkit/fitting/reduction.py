"""With several inputs every member costs a kernel at each new point, so a few stand for the whole mixture.

Members are added while they bring the answers at some probe points clearly nearer to the whole's. Their
bands are then widened to hold what is left out.
"""

from dataclasses import replace

import numpy as np

from gpkit.arrays import Array
from gpkit.average import mix
from gpkit.fitting.readings import Readings
from gpkit.prediction import Prediction
from gpkit.predictive.mixture import Mixture

PROBES, TOWARDS = 60, 0.4  # each lies this share of the way from one row to another
MOST_MEMBERS, WORTH_IT = 2, 0.02  # and the Kullback-Leibler divergence that one more must remove
SHARES = (0.15, 0.3, 0.49)  # of the weight, that a further member may take


def reduced(mixture: Mixture, data: Readings) -> Mixture:
    members, x = mixture.members, _probes(data)
    if len(members) <= MOST_MEMBERS:
        return mixture
    curves = [member.curve(x) for member in members]
    noises = [Prediction(np.zeros(len(x)), m.noise.at(x), m.noise.dof or m.dof) for m in members]
    own, weights = np.eye(len(members)), np.eye(len(members))[members.index(mixture.representative)]

    def divergences(tries: Array) -> Array:
        return _divergences(curves, mixture.weights, tries) + _divergences(noises, mixture.weights, tries)

    for _ in range(MOST_MEMBERS - 1):
        tries = np.vstack([weights, *((1 - share) * weights + share * own for share in SHARES)])
        weights = tries[np.argmin(divergences(tries) + WORTH_IT * np.count_nonzero(tries, axis=1))]
    (wider, dof), (louder, noise_dof) = (
        _matched(parts, mixture.weights, weights) for parts in (curves, noises)
    )
    of_noise = noise_dof if np.isfinite(noise_dof) else None  # a given noise has none of its own
    kept = [members[i].widened(wider, louder) for i in np.flatnonzero(weights)]
    kept = [replace(each, dof=dof, noise=each.noise._replace(dof=of_noise)) for each in kept]
    return Mixture(kept, weights[weights > 0])


def _probes(data: Readings) -> Array:
    rows = np.argsort(data.y, kind="stable")[np.random.default_rng(0).integers(len(data), size=(2, PROBES))]
    start, end = data.x[rows]
    return np.asarray(start + TOWARDS * data.is_number * (end - start))


def _divergences(parts: list[Prediction], whole: Array, tries: Array) -> Array:
    """From the whole to each row of weights in `tries`, once that is scaled as well as it can be."""
    means, scales = np.array([(part.mean, part.scale) for part in parts]).swapaxes(0, 1)
    means -= whole @ means
    squares, offsets = scales**2 + means**2, tries @ means
    target, variances = whole @ squares, tries @ squares - offsets**2
    factors = np.mean((target + offsets**2) / variances, axis=1)
    return np.asarray((np.log(factors) + np.mean(np.log(variances / target), axis=1)) / 2)


def _matched(parts: list[Prediction], whole: Array, few: Array) -> tuple[float, float]:
    """The factor on the few's scales and their degrees of freedom, with which they mix like the whole."""
    target, found = mix(whole[:, None], parts), mix(few[:, None], parts)
    factor = np.sqrt(np.mean((target.scale**2 + (target.mean - found.mean) ** 2) / found.scale**2))
    inverse_dof = np.mean(1 / target.dof - 1 / found.dof) + few @ [1 / part.dof for part in parts]
    return float(factor), float(1 / inverse_dof) if inverse_dof > 0 else np.inf
