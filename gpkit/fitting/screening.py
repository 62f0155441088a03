"""A quick look for readings that may be outliers. It only flags them; `outliers` tests them."""

import numpy as np
import scipy

from gpkit.arrays import Array, Indices, Mask
from gpkit.fitting.candidates.evidence import Candidate, best_of, score_kernel
from gpkit.fitting.readings import Readings
from gpkit.kernels import RBF
from gpkit.predictive.component import Component

SCREEN = 0.1  # roughly the share of clean files in which one fit flags a row


def flag_rows(candidates: list[Candidate], isolated: Mask) -> Mask:
    """Under the best fit, and under stiffer ones with even noise that cannot bend to a spike."""
    plain, data = candidates[0].hypothesis, candidates[0].hypothesis.data
    components = [best_of(candidates).component]
    if smooth := [
        c for c in candidates if c.kernel and c.hypothesis is plain and c.name == candidates[0].name
    ]:
        best = best_of(smooth)
        components.append(best.at(max(int(np.argmax(best.log_joint)) - 3, 0)))
        if isinstance(best.kernel, RBF):
            components.append(score_kernel("", plain, RBF(float(np.ptp(data.x)) / 4)).component)
    found = np.zeros(len(data), dtype=bool)
    for component in components:
        found[_delete_in_turn(component, data, isolated)] = True
    # Among sparse readings a stiff curve may follow the spike and miss those beside it.
    order = np.argsort(data.x[:, 0], kind="stable")
    found[order] |= isolated[order] & (np.convolve((found & isolated)[order], [1, 1, 1], "same") > 0)
    return found


def isolated_rows(x: Array) -> Mask:
    """Rows whose nearest neighbour is much further away than is usual. One input only."""
    isolated = np.zeros(len(x), dtype=bool)
    if x.shape[1] == 1:
        order = np.argsort(x[:, 0], kind="stable")
        gaps = np.diff(x[order, 0])
        nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        isolated[order] = nearest > max(3 * np.median(gaps[gaps > 0]), gaps.sum() / 30)
    return isolated


def _delete_in_turn(component: Component, data: Readings, isolated: Mask) -> Indices:
    """Remove the worst reading again and again, and return those up to the last that stood out."""
    order = np.argsort(data.x[:, 0], kind="stable")
    root, residual = component.precision_root[:, order], component.posterior.whitened
    n, dof = len(data), len(data) - len(component.posterior.trend.coefficients)
    least = 1e-9 * np.einsum("ij,ij->j", root, root) + 1e-300
    rows: list[int] = []
    t: list[float] = []
    # Several equal spikes inflate the noise and look mild, but never as mild as this.
    while len(rows) < min(max(2, n // 8), 30, dof - 3) and max(t[-2:], default=3) > 2.5:
        precision = np.einsum("ij,ij->j", root, root)
        lengths = np.sqrt(np.where(precision > least, precision, np.inf))
        z = residual @ root / lengths
        # Two spikes side by side each make the other look right, so neighbours are also weighed as a pair.
        overlap = np.einsum("ij,ij->j", root[:, 1:], root[:, :-1]) / (lengths[1:] * lengths[:-1])
        pairs = (z[1:] ** 2 + z[:-1] ** 2 - 2 * overlap * z[1:] * z[:-1]) / (1.000001 - overlap**2)
        worst, pair = int(np.abs(z).argmax()), int(pairs.argmax())
        leftover = (residual @ residual - pairs[pair]) / dof
        is_pair = data.x.shape[1] == 1 and pairs[pair] > z[worst] ** 2 + 4 * leftover
        if is_pair:
            worst = pair + int(abs(z[pair + 1]) > abs(z[pair]))
        if z[worst] == 0:
            break
        direction = root[:, worst] / lengths[worst]
        root, residual = root - np.outer(direction, direction @ root), residual - direction * z[worst]
        rows.append(order[worst])
        variance = max(residual @ residual / (dof - len(rows)), (data.floor / component.noise_scale) ** 2)
        size = abs(z[worst]) / (1.0 if data.known else np.sqrt(variance))
        t.append(max(size, 2.51) if is_pair or (n < 25 and len(rows) == 1) else size)
    chance = 2 * scipy.special.stdtr(dof - 1 - np.arange(len(t)), -np.array(t))
    stood_out = np.flatnonzero(chance * np.where(isolated[rows], isolated.sum(), n) < SCREEN)
    return np.array(rows[: stood_out[-1] + 1] if len(stood_out) else [], dtype=np.intp)
