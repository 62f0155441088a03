"""The scales that the model works on: the caller's, or logs where the evidence is for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.fitting.candidates.evidence import Hypothesis, score_kernel, score_trend
from gpkit.fitting.candidates.laplace import pilot_fit
from gpkit.fitting.glance import glance
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.search import Fit, Search
from gpkit.fitting.summary import Solver
from gpkit.kernels import RBF, Matern52, Stationary
from gpkit.predictive.scales import BoxCox, check_positive, scaled_inputs
from gpkit.subsets import subset

LEAST_RATIO = 5  # of the largest value to the smallest. Over a shorter range a log is nearly a straight line
# Odds, to the axis as it is. One scale is chosen, not averaged, so it must win clearly; but values that are
# more evenly spread on a log scale were probably planned on one.
ODDS_IF_PLANNED, ODDS_OTHERWISE = 0.5, 1e-6
# Nobody plans y, and a few readings near zero can favour a log by chance. Beside a planned x it is likelier.
MOST_ODDS_FOR_Y, ODDS_FOR_Y_BESIDE_PLANNED = 1e-4, 0.02
MOST_BLANKS = 0.25  # of the rows. More zeros are a stretch of the curve, which a log would make a cliff
AS_GOOD_AS_ZERO = 1e-15  # of the largest value
ROOT = 0.25  # a power between the axis as it is and its log
MORE_EVEN, PLANNED_RATIO = 3, 20  # times more even, over at least this ratio, to count as planned
STEEPNESS = 6  # the power with which the odds fall short of that
BELOW_LEAST, BELOW_LEAST_WITH_BLANK = 0.01, 0.5  # of the least positive value: where the log turns linear
LARGEST_GIVEN_NOISE = 0.2  # of y: more than this does not carry over to a log scale
ENOUGH_ROWS = 120  # a scale that these do not call for gains little
PROBES = ((RBF, 1.0), (RBF, 0.3), (Matern52, 0.25))  # a first look, with lengths in spans of x
PROBE_SLACK, FAR_BEHIND = 1.0, 5.0  # in log evidence: what a first look may miss, and what it cannot
POWERS = np.linspace(-2, 2, 41).round(1).tolist()  # that "box-cox" chooses among
ROWS_FOR_A_CUBIC = 9


@dataclass(frozen=True)
class Scales:
    x: tuple[BoxCox | None, ...]
    y: BoxCox | None
    names: tuple[str, ...]

    def __call__(self, data: Readings) -> Readings:
        if 0 in self.powers:
            data = replace(data, is_on_log_x=0 in self.powers[:-1], is_on_log_y=self.powers[-1] == 0)
        if any(self.x):
            data = replace(data, x=scaled_inputs(data.x, self.x, self.names))
        if self.y is None:
            return data
        slopes = self.y.slope(data.y)
        sd = data.sd / slopes if data.known else data.sd
        return replace(data, y=self.y(data.y, "y"), sd=sd, floor=max(data.floor / slopes.max(), 1e-150))

    @property
    def powers(self) -> list[float]:
        return [scale.power if scale else 1.0 for scale in (*self.x, self.y)]

    def log_jacobian(self, y: Array) -> float:
        return -float(np.log(self.y.slope(y)).sum()) if self.y else 0.0


def best_scales(
    data: Readings, asked: Scales, search: Search, fit: Fit | None = None
) -> tuple[Scales, Fit | None]:
    """With their fit, if choosing took a fit to all the rows. `fit` is one on the `asked` scales."""
    # A polynomial, a period, a sum of effects and the noise of counts are meant on the caller's scales.
    has_form = search.is_least_squares or not isinstance(search.kernel, Stationary | None)
    options = [] if has_form or (data.has_noise_shape and not data.known) else list(_options(data, asked))
    if not options:
        return asked, fit
    few = data if len(data) <= 2 * ENOUGH_ROWS else data.take(subset(data.x, ENOUGH_ROWS, "random"))
    if np.ptp(few.y) == 0 or not np.ptp(few.x, axis=0).any():
        return asked, fit

    def evidence(option: tuple[Scales, float], found: Fit) -> float:
        scales, log_odds = option
        return log_odds + scales.log_jacobian(few.y) + found.log_evidence(float(np.ptp(found.data.y)))

    first = fit if fit and few is data else search.rough(asked(few))
    plain = Fit(first.data, [c for c in first.pool if c.hypothesis is first.pool[0].hypothesis])
    promise = {option: evidence(option, _first_look(option[0](few), plain)) for option in options}
    to_beat = max(evidence((asked, 0.0), plain), max(promise.values()) - FAR_BEHIND)
    rivals = [
        each
        for each in sorted(promise, key=promise.__getitem__)[-2:]
        if promise[each] + PROBE_SLACK > to_beat
    ]
    fits = {(asked, 0.0): search.continued(first) if rivals else first}
    fits |= {each: search(each[0](few), first.pool if each[0].x == asked.x else ()) for each in rivals}
    best = max(fits, key=lambda option: evidence(option, fits[option]))
    return best[0], fits[best] if few is data else fit if best[0] == asked else None


def _first_look(data: Readings, like: Fit) -> Fit:
    plain = Hypothesis(Solver(data), polynomial_for(data, int(len(like.pool[0].hypothesis.trend.terms) > 1)))
    if data.is_one_axis:
        found = [score_kernel("", plain, family(length * float(np.ptp(data.x)))) for family, length in PROBES]
    else:
        found = [(peak := pilot_fit(plain, None)).weighted(-peak.log_prior)]
    return Fit(data, [score_trend("", plain), *found])


def _options(data: Readings, asked: Scales) -> Iterator[tuple[Scales, float]]:
    """Other scales, with their log odds. Of several inputs, only those that look planned get a log."""
    for_x = [(asked.x, 1.0)]
    logs = [
        _log_for(column) if is_number and not scale else (None, 1.0)
        for scale, column, is_number in zip(asked.x, data.x.T, data.is_number, strict=True)
    ]
    least = ODDS_OTHERWISE if len(logs) == 1 else ODDS_IF_PLANNED
    chosen = tuple(
        scale or (log if odds >= least else None) for scale, (log, odds) in zip(asked.x, logs, strict=True)
    )
    if chosen != asked.x:
        for_x.append((chosen, logs[0][1] if len(logs) == 1 else ODDS_IF_PLANNED))
        yield replace(asked, x=chosen), np.log(for_x[1][1])
    log, odds = _log_for(data.y)
    log = None if np.mean(data.y == 0) > MOST_BLANKS else log
    if log and not asked.y and not (data.known and np.any(data.sd > LARGEST_GIVEN_NOISE * log.slope(data.y))):
        for x, x_odds in for_x:
            beside_planned = max(odds, ODDS_FOR_Y_BESIDE_PLANNED) * x_odds
            both = beside_planned if x_odds == ODDS_IF_PLANNED else min(odds, MOST_ODDS_FOR_Y) * x_odds
            yield replace(asked, x=x, y=log), np.log(both)
        if not data.is_one_axis:  # several inputs seldom make a power law
            yield replace(asked, y=replace(log, power=ROOT)), np.log(min(odds, MOST_ODDS_FOR_Y))


def _log_for(values: Array) -> tuple[BoxCox | None, float]:
    """A log scale and its odds, if these values can have one. A blank at zero is allowed."""
    least = values[values > AS_GOOD_AS_ZERO * values.max()].min(initial=np.inf)
    if values.min() < 0 or values.max() <= LEAST_RATIO * least:
        return None, 0.0
    log = BoxCox(0.0, float(least * (BELOW_LEAST if values.min() == least else BELOW_LEAST_WITH_BLANK)), True)
    levels = np.unique(values[glance(len(values))])
    ranks = np.linspace(0, 1, len(levels))
    as_is, as_log = (
        np.abs(v - v[0] - ranks * np.ptp(v)).mean() / (np.ptp(v) or 1) for v in (levels, log(levels))
    )
    odds = ODDS_IF_PLANNED * (as_is / (MORE_EVEN * as_log + 1e-9)) ** STEEPNESS
    is_wide = values.max() > PLANNED_RATIO * least
    return log, float(np.clip(odds * is_wide, ODDS_OTHERWISE, ODDS_IF_PLANNED))


def asked_scales(data: Readings, transform: Mapping[str | int, str], names: tuple[str, ...]) -> Scales:
    if not isinstance(transform, Mapping):
        raise TypeError(
            f'transform is {transform!r}. Say what it applies to, as in transform={{"y": "log"}}.'
        )
    for key in transform:
        if key not in ("y", *names, *range(len(names))):
            raise InputError(
                f"transform names {key!r}. Use 'y', an input's position, or one of {', '.join(names)}."
            )
    kinds = [transform.get(i, None if name == "y" else transform.get(name)) for i, name in enumerate(names)]
    for_x = tuple(
        _choose(kind, column, name) if kind else None
        for kind, column, name in zip(kinds, data.x.T, names, strict=True)
    )
    scales = Scales(for_x, None, names)
    if "y" not in transform:
        return scales
    data = scales(data)
    regression = polynomial_for(data, 3 if len(names) == 1 and len(data) >= ROWS_FOR_A_CUBIC else 1).basis(
        data.x
    )
    return replace(scales, y=_choose(transform["y"], data.y, "y", regression))


def _choose(kind: str, values: Array, name: str, explained_by: Array | None = None) -> BoxCox:
    """For "box-cox", the power that makes the values most nearly normal about a regression."""
    if kind not in ("log", "box-cox"):
        raise InputError(f"The transform of {name} is {kind!r}. Choose 'log' or 'box-cox'.")
    check_positive(values, name)
    unit = float(np.exp(np.log(values).mean()))  # in units of the geometric mean, powers compare fairly
    if kind == "log":
        return BoxCox(0.0, unit)
    basis = np.linalg.qr(np.ones((len(values), 1)) if explained_by is None else explained_by)[0]

    def misfit(power: float) -> float:
        transformed = BoxCox(power, unit)(values)
        return float(np.linalg.norm(transformed - basis @ (basis.T @ transformed)))

    return BoxCox(min(POWERS, key=misfit), unit)
