"""What the effects of shared errors have in common: a search over their size and their reach."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from gpkit.fitting import priors
from gpkit.fitting.candidates.evidence import (
    NEGLIGIBLE,
    Candidate,
    Hypothesis,
    best_of,
    chance_of,
    score_kernel,
    score_trend,
    total_of,
)
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.candidates.laplace import retuned
from gpkit.fitting.candidates.thinning import quantile
from gpkit.kernels import RBF, Kernel, Matern52
from gpkit.prediction import Finding
from gpkit.predictive.noise import SharedErrors, Source

Place = tuple[int, int, int]  # a size, a reach, and the sizes by which the sources found before it grow
MOVES = ((1, 0, 0), (0, 1, 0), (1, -1, 0), (1, 2, 0)), ((0, 0, 1), (1, 0, 1))  # and beside other sources

LOG_RATIO_STEP = 1.2  # between sizes: of the shared variance to the independent one
USUAL_SIZE, RARER = 2, 0.4  # beyond three times the independent sd, the log odds fall so much with each size
LEAST_INFLATION = 0.5  # errors that add less to the variance of a mean are independent ones by another name
ALLOWANCE = 2.0  # in log evidence: any more that uneven noise gained, it may gain here too
HOPELESS = 5.0  # in log evidence: a first try so far behind is not followed up
LEVEL = 1.5  # in log evidence: sizes so near the best are as good
KEPT = 3  # places that are weighed in full, if the effect is likely
LIKELY = 0.85  # the probability above which an effect is named
MOST_GROUPS = 300  # errors of groups beside drift. Each is one more dense column to whiten
LARGEST_SIZE = 9  # 200 times the independent sd


def share_at(size: float) -> float:
    """Size 0 is as large as the independent noise."""
    return float(1 / (1 + np.exp(-LOG_RATIO_STEP * size)))


def sizes_for(rows_alike: float, largest: int = LARGEST_SIZE) -> range:
    """The more rows share an error, the smaller it can be and still matter."""
    return range(int(np.floor(np.log(1 / rows_alike) / LOG_RATIO_STEP)), largest + 1)


def without_noise_effects(pool: list[Candidate]) -> list[Candidate]:
    """With even noise, and no shared errors but those that the pool began with."""
    return [
        c for c in pool if c.hypothesis.shared is pool[0].hypothesis.shared and not c.hypothesis.shape.knots
    ]


def search_grid(
    pool: list[Candidate],
    source_at: Callable[[int, int], Source],
    odds_at: Callable[[int], float],
    grid: tuple[range, range],
    starts: Sequence[tuple[int, int]],
) -> Iterator[Hypothesis]:
    """Climbs from the best of `starts`, of which the last is large. Odds are to having no such source."""
    simple = without_noise_effects(pool)
    base, (sizes, reaches) = best_of(stationary(simple)).hypothesis, grid
    to_beat = min(total_of(pool), total_of(simple) + ALLOWANCE)
    frontier = [
        (int(np.clip(size, sizes[0], sizes[-1])), min(reach, reaches[-1]), 0) for size, reach in starts
    ]
    moves = [*MOVES[0], *MOVES[1] * bool(base.shared)]
    if base.shared:  # what was taken for independent noise may hold the new source
        frontier = [(size, reach, max(size, 0)) for size, reach, _ in frontier] + frontier

    @cache
    def hypothesis_at(place: Place) -> Hypothesis:
        size, reach, growth = place
        shared = _beside(base.sources, growth, source_at(size, reach))
        return base.but(np.log(odds_at(reach)) - RARER * max(size - USUAL_SIZE, 0), shared=shared)

    def matters(hypothesis: Hypothesis) -> bool:
        return bool(hypothesis.inflations_and_looks[0, -1] > LEAST_INFLATION)

    large = hypothesis_at(frontier[-1])
    assert large.shared
    if large.shared.serial and sum(each.factors.shape[1] for each in large.shared.groups) > MOST_GROUPS:
        return
    probes = probes_for(stationary(simple), large)
    tried: dict[Place, Candidate] = {}
    while frontier:
        tried |= {place: attempt(hypothesis_at(place), probes) for place in dict.fromkeys(frontier)}
        size, reach, growth = max(tried, key=lambda place: tried[place].log_evidence)
        if (top := tried[size, reach, growth].log_evidence) < to_beat - HOPELESS:
            return
        around = [(size + s * i, reach + s * j, growth + s * k) for i, j, k in moves for s in (1, -1)]
        # Where the curve can take up errors of any size, the evidence is level. Large ones matter most.
        level = [at for at in tried if at[1:] == (reach, growth) and tried[at].log_evidence > top - LEVEL]
        around += [(at[0] + 1, reach, growth) for at in level]
        frontier = [at for at in around if at[0] in sizes and at[1] in reaches and abs(at[2]) <= LARGEST_SIZE]
        frontier = [at for at in frontier if at not in tried and matters(hypothesis_at(at))]
    notable = [c for c in tried.values() if matters(c.hypothesis)]
    notable = [c for c in notable if c.noise_scale < base.data.largest_shared_error]
    if (total := total_of(notable)) < to_beat - NEGLIGIBLE - 1:
        return
    # A few places stand for all, drawn with a tilt to the large errors that decide the band.
    notable.sort(key=lambda c: c.noise_scale**2 * c.hypothesis.inflation)
    count = int(np.clip(KEPT + total - total_of(simple), 1, KEPT))
    chances = np.exp([c.log_evidence - total for c in notable])
    tilts = np.array([c.noise_scale for c in notable])
    drawn = Counter(quantile(chances * tilts, (k + 0.5) / count) for k in range(count))
    whole = sum(times / tilts[i] for i, times in drawn.items())
    for i, times in drawn.items():
        yield notable[i].hypothesis.but(
            np.log(times / tilts[i] / whole / chances[i]), start=notable[i].kernel
        )


def _beside(earlier: tuple[Source, ...], growth: int, new: Source) -> SharedErrors:
    """Each source keeps its ratio to the independent noise, but for the `growth` of the earlier ones."""
    factor = np.exp(LOG_RATIO_STEP * growth) / (1 - sum(source.share for source in earlier))
    ratios = [*(source.share * factor for source in earlier), new.share / (1 - new.share)]
    shares = (float(ratio / (1 + sum(ratios))) for ratio in ratios)
    return SharedErrors(
        tuple(replace(each, share=share) for each, share in zip((*earlier, new), shares, strict=True))
    )


def attempt(hypothesis: Hypothesis, probes: list[tuple[Kernel, float]]) -> Candidate:
    line = score_trend("", hypothesis).weighted(np.log(priors.POLYNOMIAL_ODDS["line"]))
    return best_of([*(score_kernel("", hypothesis, *probe) for probe in probes), line])


def probes_for(independent: list[Candidate], large: Hypothesis) -> list[tuple[Kernel, float]]:
    """Kernels and their log priors. Shared errors make a fit wiggle, so stiffer curves are tried too."""
    best, x = best_of(independent), large.data.x
    assert best.kernel
    # One kernel stands for all, so it gets the prior that makes it do so under independent errors.
    log_prior = total_of(independent) - best.log_evidence + best.log_prior
    if large.form or not large.data.is_one_axis:
        return [(best.kernel, log_prior), (retuned(best.kernel, large), log_prior + 1)]
    stiff = Matern52(float(np.ptp(x))), RBF(priors.TYPICAL_LENGTH / 2 * float(np.ptp(x)))
    return [(best.kernel, log_prior), *((kernel, max(log_prior, -1.0)) for kernel in stiff)]


def likeliest(pool: list[Candidate], is_kind: Callable[[Source], bool]) -> tuple[Candidate, Source] | None:
    """The best candidate with this kind of source, and that source, if the kind is likely."""
    having = [c for c in pool if any(map(is_kind, c.hypothesis.sources))]
    if chance_of(having, pool) <= LIKELY:
        return None
    return best_of(having), next(filter(is_kind, best_of(having).hypothesis.sources))


def alike(where: str, correlation: float) -> Finding:
    return Finding(
        "correlated-errors",
        f"Errors {where} are alike (correlation {correlation:.3f}), so they average down more slowly "
        "than independent ones. The bands allow for this.",
        value=correlation,
    )
