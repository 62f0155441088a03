"""What a user should know about a fit, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.candidates.evidence import Hypothesis, score_kernel
from gpkit.fitting.leave_one_out import for_component
from gpkit.fitting.model import Model
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.kernels import Matern52
from gpkit.prediction import Finding
from gpkit.predictive.kernels import Zero
from gpkit.predictive.noise import GroupCorrelation
from gpkit.predictive.piecewise import Piecewise

ABOUT_ROWS = {
    "missing-values": "Skipped for a missing value: {rows}.",
    "copied-rows": "Identical to an earlier row, so counted once and no evidence of low noise: {rows}.",
    "outlier": "Set aside, as far from the curve that the other readings agree on: {rows}. "
    'Look for the cause. outliers="keep" keeps them in.',
    "suspect-point": "Off the curve, with too few readings nearby to tell a fault from a real bend: {rows}. "
    "The band there allows for both. Measure again close by.",
}


def about_rows(code: str, rows: Indices) -> list[Finding]:
    if len(rows) == 0:
        return []
    listed = f"position{'s' * (len(rows) > 1)} {_listed(rows.tolist())}"
    return [Finding(code, ABOUT_ROWS[code].format(rows=listed), tuple(rows.tolist()))]


def about_model(model: Model, is_least_squares: bool) -> list[Finding]:
    """Least squares is exact at any size, and makes no allowance for shared errors."""
    noise = [each for each in _noise(model) if not (is_least_squares and each.code == "correlated-errors")]
    is_shared = any(finding.code == "correlated-errors" for finding in noise)
    method = () if is_least_squares else _method(model)
    return [*noise, *_curve(model), *_residuals(model, is_shared), *_inputs(model), *method]


def _noise(model: Model) -> Iterator[Finding]:
    data, representative = model.data, model.mixture.representative
    if data.known:
        return
    if _is_exact(model):
        yield Finding(
            "noise-unknown",
            "The readings show no scatter, so they cannot tell the noise, and the band holds none. "
            "If they were rounded or averaged, pass noise_sd.",
        )
        return
    noise = model.noise_at(model.x[model.used][:: len(data) // 2000 + 1])
    if model.resolution and model.resolution > 1.5 * noise.min():
        yield Finding(
            "quantised",
            f"The readings come in steps of {model.resolution:.4g}. That rounding is much of the noise, "
            "and repeats do not average it away.",
            value=model.resolution,
        )
    is_shaped = _chance(model, [bool(m.noise.shape.knots) for m in model.mixture.members]) > 0.8
    quiet, loud = np.quantile(noise, [0.2, 0.8])
    if (is_shaped and noise.max() > 1.5 * noise.min()) or loud > 2 * quiet:
        yield Finding(
            "uneven-noise",
            f"The noise is uneven: its standard deviation runs from {noise.min():.2g} to {noise.max():.2g}. "
            "The bands follow it.",
            value=float(noise.max() / noise.min()),
        )
    shared = representative.observations.correlation
    correlation = shared.between_neighbours if shared else 0.0
    is_shared = _chance(model, [bool(m.observations.correlation) for m in model.mixture.members]) > 0.7
    if _is_summarised(model) and not isinstance(model.mixture, Piecewise):
        correlation = lag_one_correlation(_errors(model))
        is_shared = correlation > max(0.1, 4 / np.sqrt(len(data)))
    if is_shared and correlation:
        where = "at the same set point" if isinstance(shared, GroupCorrelation) else "in successive rows"
        yield Finding(
            "correlated-errors",
            f"Errors {where} are alike (correlation {correlation:.2f}), so they average down more slowly "
            "than independent ones. The bands allow for this.",
            value=correlation,
        )


def _curve(model: Model) -> Iterator[Finding]:
    representative, data = model.mixture.representative, model.data
    if _chance(model, [bool(m.trend.steps) for m in model.mixture.members]) > 0.5:
        for gap in sorted(representative.trend.steps):
            transform = model.x_scales[0]
            before, after = transform.inverse(np.array(gap)) if transform else gap
            yield Finding(
                "step",
                f"The curve jumps between {model.names[0]} = {before:.6g} and {after:.6g}. "
                "Inside that gap the band covers both sides.",
                value=float(before + after) / 2,
            )
    # An F test: does the curve explain more than a constant does, for the freedom that it takes?
    part = data.take(slice(None, None, len(data) // 5000 + 1))
    noise = model.mixture.noise_at(part.x)
    if part.y.std() > 3 * noise.max() or _is_exact(model):
        return
    curve = model.mixture.curve(part.x)
    flat = np.average(part.y, weights=noise**-2.0)
    freedom = max(np.sum(np.minimum(curve.scale / noise, 1) ** 2) - 1, 1)
    explained = np.sum(((curve.mean - flat) / noise) ** 2)
    along = np.linalg.qr(polynomial_for(part, 1).basis(part.x) / noise[:, None])[0][:, 1:].T @ (
        (part.y - flat) / noise
    )
    tests = (explained, freedom), (along @ along, max(len(along), 1))  # for the fitted curve, and for a line
    chances = [scipy.special.fdtrc(dof, max(len(part) - dof - 1, 1), size / dof) for size, dof in tests]
    if min(chances) > 0.02:
        yield Finding(
            "no-signal", "The readings show no clear change with the input: a constant plus noise would do."
        )


def _residuals(model: Model, is_shared: bool) -> Iterator[Finding]:
    data = model.data
    if _is_exact(model) or len(data) < 8:
        return
    z = _errors(model)
    if data.known:
        scatter, representative = float(np.sqrt(np.mean(z**2))), model.mixture.representative
        seen = representative.observations
        if data.x.shape[1] == 1 and not isinstance(representative.kernel, Zero) and len(seen) < 500:
            # A flexible curve can hide excess scatter, so ask what noise a stiff one would find.
            unknown = Readings(seen.x, seen.y, seen.sd, known=False, floor=1e-150)
            stiff = Matern52(float(np.ptp(seen.x)) / 2)
            scatter = score_kernel("", Hypothesis(unknown, representative.trend), stiff).component.noise_scale
        if abs(np.log(scatter + 1e-300)) > max(np.log(1.5), 3 / np.sqrt(len(data))):
            yield Finding(
                "noise-mismatch",
                f"The readings scatter {scatter:.2g} times as much as noise_sd says. Check it and its units, "
                "or leave it out to have it learned.",
                value=scatter,
            )
    if model.mixture.representative.observations.correlation or is_shared:
        return
    limit = max(3.2 / np.sqrt(len(data)), 0.15)
    runs = [lag_one_correlation(z[np.argsort(column, kind="stable")]) for column in data.x.T]
    if max(runs) > limit:
        i = int(np.argmax(runs))
        yield Finding(
            "residual-structure",
            f"The residuals run in a pattern along {model.names[i]} (neighbours correlate at {runs[i]:.2f}), "
            "so the model misses something, and its bands may be too narrow. "
            "Look for a missing input, or a form that is too simple.",
            inputs=(i,),
            value=runs[i],
        )


def _inputs(model: Model) -> Iterator[Finding]:
    x, names = model.data.x, model.names
    varying = np.flatnonzero(np.ptp(x, axis=0) > 0)

    def naming(code: str, inputs: Sequence[int], message: str) -> list[Finding]:
        listed = _listed([names[i] for i in inputs]) if len(inputs) else ""
        return [Finding(code, message.format(listed), inputs=tuple(map(int, inputs)))] if listed else []

    constant = np.setdiff1d(np.arange(x.shape[1]), varying).tolist()
    yield from naming(
        "constant-input", constant, "Has the same value in every row, so its effect is unknown: {}."
    )
    scores = (x[:, varying] - x[:, varying].mean(axis=0)) / x[:, varying].std(axis=0)
    if len(varying) > 1:
        if len(x) > 2 * len(varying):
            inflation = np.linalg.inv(scores.T @ scores / len(x) + 1e-10 * np.eye(len(varying))).diagonal()
            yield from naming(
                "collinear-inputs",
                varying[inflation > 20].tolist(),
                "These inputs move together and share the credit. The fit holds only while they do: {}.",
            )
        noise = model.mixture.noise_at(x[:2000]).mean()
        faint = max(noise * max(0.15, 3.5 / np.sqrt(len(x))), 1e-5 * model.data.y.std())
        yield from naming(
            "irrelevant-input",
            varying[model.sensitivity[varying] < faint].tolist(),
            "No effect that stands out from the noise: {}. A fit without them may be tighter.",
        )
    crowded = np.quantile(scores, 0.75, axis=0) - scores.min(axis=0) < np.ptp(scores, axis=0) / 5
    yield from naming(
        "skewed-input",
        varying[(np.mean(scores**2 * scores, axis=0) > 2) & crowded].tolist(),
        "Most values crowd at the low end of: {}. A log or Box-Cox transform may fit better.",
    )


def _method(model: Model) -> Iterator[Finding]:
    representative, n = model.mixture.representative, len(model.data)
    if isinstance(model.mixture, Piecewise):
        kept, how = (
            n,
            f"fitted in {len(model.mixture.members):,} overlapping pieces, to keep their fine detail",
        )
    elif representative.inducing is not None:
        kept = len(representative.inducing)
        how = f"summarised through {kept:,} inducing points, and what those miss widens the band"
    elif _is_summarised(model):
        kept = len(representative.observations)
        how = f"represented by {kept:,} points, after a check that finer detail is only noise"
    else:
        return
    yield Finding("approximation", f"The {n:,} readings were {how}.", value=kept)


def _is_exact(model: Model) -> bool:
    """Whether the noise is too small to tell from the computer's own rounding."""
    member, y = model.mixture.representative, model.data.y
    noise, amplitude = member.noise.level, np.sqrt(member.kernel.variance(model.data.x[:1])[0])
    return not model.data.known and bool(
        noise < max(min(3e-7 * amplitude, 6e-8 * np.ptp(y)), 1e-13 * np.abs(y).max(), 1e-140)
    )


def _is_summarised(model: Model) -> bool:
    return all(len(member.observations) < len(model.data) for member in model.mixture.members)


def _errors(model: Model) -> Array:
    """Standardised leave-one-out residuals."""
    representative = model.mixture.representative
    is_whole = np.array_equal(representative.observations.y, model.data.y) and not isinstance(
        model.mixture, Piecewise
    )
    left_out = for_component(representative, model.data.floor) if is_whole else model.left_out
    return (model.data.y - left_out.mean) / left_out.scale


def _chance(model: Model, holds: Sequence[bool]) -> float:
    return float(model.mixture.weights @ np.array(holds))


def _listed(items: Sequence[object], most: int = 12) -> str:
    shown = [str(item) for item in items[:most]] + (
        [f"{len(items) - most:,} more"] if len(items) > most else []
    )
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)
