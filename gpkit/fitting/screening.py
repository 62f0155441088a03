"""A quick look for readings that may be outliers. It only flags them; `outliers` tests them."""

from dataclasses import replace

import numpy as np
import scipy

from gpkit.arrays import Indices, Mask
from gpkit.fitting.candidates.evidence import best_of, score_kernel
from gpkit.fitting.leave_one_out import leave_one_out
from gpkit.fitting.readings import Readings
from gpkit.fitting.search import Fit
from gpkit.kernels import RBF
from gpkit.prediction import coverage_factor
from gpkit.predictive.component import Component

SCREEN = 0.1  # roughly the share of clean files in which one fit flags a row
SCREEN_AMONG_MANY = 0.03  # there the screen is nearly as exact as the test, and a refit is dear
MOST_FLAGGED = 0.15  # of the rows, by one fit
LEAST_FREEDOM = 0.25  # with shared errors, the curve's variance overstates a row's leverage
NOISIER, STIFF = 3, 0.25  # for the stiffer curves: steps up the noise ratios, and a length in spans
ISOLATED_GAPS, ISOLATED_SHARE = (
    3,
    1 / 30,
)  # a nearest neighbour beyond so many usual gaps, and this much of the span
MILD = 2.5  # standard errors. Several equal spikes inflate the noise and look mild, but never as mild as this
PAIR_GAIN = 4  # noise variances that a pair must explain beyond the worst single reading
FEW = 25  # rows, among which even a lone spike can look mild
LEAST_DOF = 3
LEAST_STUCK, FAR_OFF = 3, 25  # rows, and usual moves from one row to the next


def flag_rows(fit: Fit, isolated: Mask) -> Mask:
    """Under the best fit, and under stiffer ones with even noise that cannot bend to a spike."""
    candidates, data = fit.pool, fit.data
    if not candidates or candidates[0].hypothesis.summary.dof:
        return _flag_among_many(fit)
    plain = candidates[0].hypothesis
    components = [best_of(candidates).component]
    if smooth := [
        c for c in candidates if c.kernel and c.hypothesis is plain and c.name == candidates[0].name
    ]:
        best = best_of(smooth)
        components.append(best.at(max(int(np.argmax(best.log_joint)) - NOISIER, 0)))
        if isinstance(best.kernel, RBF):
            components.append(score_kernel("", plain, RBF(STIFF * float(np.ptp(data.x)))).component)
    found = np.zeros(len(data), dtype=bool)
    for component in components:
        found[_delete_in_turn(component, data, isolated)] = True
    # Among sparse readings a stiff curve may follow the spike and miss those beside it.
    order = data.order
    found[order] |= isolated[order] & (np.convolve((found & isolated)[order], [1, 1, 1], "same") > 0)
    return found


def _flag_among_many(fit: Fit) -> Mask:
    """Where no row moves the curve much, deleting the worst in turn is only a matter of sorting."""
    data, n = fit.data, len(fit.data)
    if fit.pool:
        errors, freedom = best_of(fit.pool).residuals
        z = np.abs(errors) / np.sqrt(np.maximum(freedom, LEAST_FREEDOM))
    else:
        left_out = leave_one_out(fit.mixture, data)
        z = np.abs(data.y - left_out.mean) / left_out.scale
    split = np.argpartition(z, n - int(MOST_FLAGGED * n))
    others, worst = split[: n - int(MOST_FLAGGED * n)], split[n - int(MOST_FLAGGED * n) :]
    worst = worst[np.argsort(z[worst])]
    before = z[others] @ z[others] + np.append(0, np.cumsum(z[worst] ** 2)[:-1])
    least = 1.0 if data.known else data.floor / fit.mixture.representative.noise_scale
    scale = np.maximum(np.sqrt(before / (len(others) + np.arange(len(worst)))), min(least, 1.0))
    stands_out = z[worst] > scale * coverage_factor(n, 1 - SCREEN_AMONG_MANY / n)
    found = np.zeros(n, dtype=bool)
    found[worst] = np.maximum.accumulate(stands_out)
    return found


def dropouts(data: Readings) -> Mask:
    """Successive rows stuck at one value, such as 0 or -999, far beyond all the others, which do scatter.

    The curve cannot judge these: it would take them for a feature, or for two steps.
    """
    for value in (data.y.min(), data.y.max()):
        stuck: Mask = data.y == value
        if LEAST_STUCK <= stuck.sum() <= MOST_FLAGGED * len(data) and len(set(data.set_points[stuck])) > 1:
            others = data.y[~stuck]
            usual = np.median(np.abs(np.diff(others)))
            if 0 < FAR_OFF * usual < np.abs(others - value).min() and not _is_dead_zone(data, stuck):
                return stuck | dropouts(replace(data, y=np.where(stuck, np.median(data.y), data.y)))
    return np.zeros(len(data), dtype=bool)


def _is_dead_zone(data: Readings, stuck: Mask) -> bool:
    """Whether they fill a range of an input: at its end, or on more than one visit."""
    is_revisited = np.any(np.diff(np.flatnonzero(stuck)) > 1)
    for column in data.x.T:
        below, above = column[~stuck] < column[stuck].min(), column[~stuck] > column[stuck].max()
        if np.all(below | above) and (is_revisited or below.all() or above.all()):
            return True
    return False


def isolated_rows(data: Readings) -> Mask:
    """Rows whose nearest neighbour is much further away than is usual. One input only."""
    x, isolated = data.x, np.zeros(len(data), dtype=bool)
    if data.is_one_axis:
        order = data.order
        gaps = np.diff(x[order, 0])
        nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        isolated[order] = nearest > max(
            ISOLATED_GAPS * np.median(gaps[gaps > 0]), ISOLATED_SHARE * gaps.sum()
        )
    return isolated


def _delete_in_turn(component: Component, data: Readings, isolated: Mask) -> Indices:
    """Remove the worst reading again and again, and return those up to the last that stood out."""
    order = data.order
    root, residual = component.precision_root[:, order], component.posterior.whitened
    n, dof = len(data), len(data) - len(component.posterior.trend.coefficients)
    least = 1e-9 * np.einsum("ij,ij->j", root, root) + 1e-300
    rows: list[int] = []
    t: list[float] = []
    while (
        len(rows) < min(max(2, int(MOST_FLAGGED * n)), dof - LEAST_DOF) and max(t[-2:], default=MILD) >= MILD
    ):
        precision = np.einsum("ij,ij->j", root, root)
        lengths = np.sqrt(np.where(precision > least, precision, np.inf))
        z = residual @ root / lengths
        # Two spikes side by side each make the other look right, so neighbours are also weighed as a pair.
        overlap = np.einsum("ij,ij->j", root[:, 1:], root[:, :-1]) / (lengths[1:] * lengths[:-1])
        pairs = (z[1:] ** 2 + z[:-1] ** 2 - 2 * overlap * z[1:] * z[:-1]) / (1.000001 - overlap**2)
        worst, pair = int(np.abs(z).argmax()), int(pairs.argmax())
        leftover = (residual @ residual - pairs[pair]) / dof
        is_pair = data.is_one_axis and pairs[pair] > z[worst] ** 2 + PAIR_GAIN * leftover
        if is_pair:
            worst = pair + int(abs(z[pair + 1]) > abs(z[pair]))
        if z[worst] == 0:
            break
        direction = root[:, worst] / lengths[worst]
        root, residual = root - np.outer(direction, direction @ root), residual - direction * z[worst]
        rows.append(order[worst])
        variance = max(residual @ residual / (dof - len(rows)), (data.floor / component.noise_scale) ** 2)
        size = abs(z[worst]) / (1.0 if data.known else np.sqrt(variance))
        t.append(max(size, MILD) if is_pair or (n < FEW and len(rows) == 1) else size)
    chance = 2 * scipy.special.stdtr(dof - 1 - np.arange(len(t)), -np.array(t))
    stood_out = np.flatnonzero(chance * np.where(isolated[rows], isolated.sum(), n) < SCREEN)
    return np.array(rows[: stood_out[-1] + 1] if len(stood_out) else [], dtype=np.intp)
