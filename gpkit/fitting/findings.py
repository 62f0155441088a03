"""What a user should know about a fit, in plain words."""

from collections.abc import Iterator

import numpy as np
import scipy

from gpkit.arrays import Array, Indices
from gpkit.fitting.autocorrelation import lag_one_correlation
from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, score_kernel
from gpkit.fitting.effects import EFFECTS
from gpkit.fitting.effects.shared import alike
from gpkit.fitting.glance import glance
from gpkit.fitting.input_findings import about_inputs, listed
from gpkit.fitting.leave_one_out import for_component
from gpkit.fitting.model import Model
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.fitting.solvers.binned import Binned
from gpkit.fitting.solvers.inducing import Inducing
from gpkit.fitting.summary import Solver
from gpkit.kernels import Matern52
from gpkit.prediction import Finding
from gpkit.predictive.kernels import Zero
from gpkit.predictive.noise import SharedErrors
from gpkit.predictive.piecewise import Piecewise

NOTABLE = 1.5  # a ratio of standard deviations that is worth a word
OBVIOUS, BY_CHANCE = 3, 0.02  # a signal: noise sds of y that need no test, and the level of the test
LEAST_ROWS = 8  # for residuals to show anything
MISMATCH_ERRORS, PATTERN_ERRORS, SLIGHT_PATTERN = 3, 3.2, 0.15  # over √rows; and a correlation
# Noise that the computer's rounding could have made, as a share of the kernel's amplitude, the range and y.
OF_AMPLITUDE, OF_RANGE, OF_SIZE = 3e-7, 6e-8, 1e-13
ABOUT_ROWS = {
    "missing-values": "Skipped for a missing value: {rows}.",
    "copied-rows": "Identical to an earlier row, so counted once and no evidence of low noise: {rows}.",
    "outlier": "Set aside, as far from the curve that the other readings agree on: {rows}. "
    'Look for the cause. outliers="keep" keeps them in.',
    "suspect-point": "Off the curve, with too few readings nearby to tell a fault from a real bend: {rows}. "
    "The band there allows for both. Measure again close by.",
}
COUNTS = Finding(
    "counts",
    "The readings are counts or pass/fail results, so their noise follows from their mean. The curve is the "
    "mean count or the rate. A band for a single reading is only a rough guide.",
)


def about_rows(code: str, rows: Indices) -> list[Finding]:
    if len(rows) == 0:
        return []
    where = f"position{'s' * (len(rows) > 1)} {listed(rows.tolist())}"
    return [Finding(code, ABOUT_ROWS[code].format(rows=where), tuple(rows.tolist()))]


def about_model(model: Model, pool: list[Candidate], is_least_squares: bool) -> list[Finding]:
    """Least squares is exact at any size, and weighs no effects."""
    if is_least_squares:
        return [*_noise(model), *_signal(model), *_residuals(model), *about_inputs(model)]
    of_effects = [finding for effect in EFFECTS for finding in effect.findings(pool, model)]
    if _is_exact(model):
        of_effects = [finding for finding in of_effects if finding.code == "step"]
    # These two tests take the errors to be independent.
    shared = (
        best_of(pool).hypothesis.shared if pool else model.mixture.representative.observations.correlation
    )
    tests = [] if shared else [*_signal(model), *_residuals(model)]
    if not pool and isinstance(shared, SharedErrors) and shared.serial:
        of_effects.append(alike("in successive rows", shared.serial.between_neighbours))
    return [*_noise(model), *of_effects, *tests, *about_inputs(model), *_method(model, pool)]


def _noise(model: Model) -> Iterator[Finding]:
    data = model.data
    if data.known:
        return
    if _is_exact(model):
        yield Finding(
            "noise-unknown",
            "The readings show no scatter, so they cannot tell the noise, and the band holds none. "
            "If they were rounded or averaged, pass noise_sd.",
        )
        return
    noise = model.noise_at(model.x[model.used][glance(len(data))])
    if model.resolution and model.resolution > NOTABLE * noise.min():
        yield Finding(
            "quantised",
            f"The readings come in steps of {model.resolution:.4g}. That rounding is much of the noise, "
            "and repeats do not average it away.",
            value=model.resolution,
        )


def _signal(model: Model) -> Iterator[Finding]:
    """An F test: does the curve explain more than a constant does, for the freedom that it takes?"""
    data = model.data
    part = data.take(glance(len(data)))
    noise = model.mixture.noise_at(part.x)
    if part.y.std() > OBVIOUS * noise.max() or _is_exact(model):
        return
    curve = (model.mixture if isinstance(model.mixture, Piecewise) else model.mixture.representative).curve(
        part.x
    )
    flat = np.average(part.y, weights=noise**-2.0)
    freedom = max(np.sum(np.minimum(curve.scale / noise, 1) ** 2) - 1, 1)
    explained = np.sum(((curve.mean - flat) / noise) ** 2)
    along = np.linalg.qr(polynomial_for(part, 1).basis(part.x) / noise[:, None])[0][:, 1:].T @ (
        (part.y - flat) / noise
    )
    tests = (explained, freedom), (along @ along, max(len(along), 1))  # for the fitted curve, and for a line
    chances = [scipy.special.fdtrc(dof, max(len(part) - dof - 1, 1), size / dof) for size, dof in tests]
    if min(chances) > BY_CHANCE:
        yield Finding(
            "no-signal", "The readings show no clear change with the input: a constant plus noise would do."
        )


def _residuals(model: Model) -> Iterator[Finding]:
    data = model.data
    if _is_exact(model) or len(data) < LEAST_ROWS:
        return
    z = _errors(model)
    if data.known:
        scatter, representative = float(np.sqrt(np.mean(z**2))), model.mixture.representative
        seen = representative.observations
        if data.is_one_axis and not (isinstance(representative.kernel, Zero) or _is_summarised(model)):
            # A flexible curve can hide excess scatter, so ask what noise a stiff one would find.
            unknown = Readings(seen.x, seen.y, seen.sd, known=False, floor=1e-150)
            stiff = Matern52(float(np.ptp(seen.x)) / 2)
            scatter = score_kernel("", Hypothesis(Solver(unknown), representative.trend), stiff).noise_scale
        if abs(np.log(scatter + 1e-300)) > max(np.log(NOTABLE), MISMATCH_ERRORS / np.sqrt(len(data))):
            yield Finding(
                "noise-mismatch",
                f"The readings scatter {scatter:.2g} times as much as noise_sd says. Check it and its units, "
                "or leave it out to have it learned.",
                value=scatter,
            )
    limit = max(PATTERN_ERRORS / np.sqrt(len(data)), SLIGHT_PATTERN)
    runs = [
        lag_one_correlation(z[np.argsort(column, kind="stable") if not data.is_one_axis else data.order])
        * is_number
        for column, is_number in zip(data.x.T, data.is_number, strict=True)
    ]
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


def _method(model: Model, pool: list[Candidate]) -> Iterator[Finding]:
    representative, n = model.mixture.representative, len(model.data)
    if isinstance(model.mixture, Piecewise):
        kept, how = (
            n,
            f"fitted in {len(model.mixture.members):,} overlapping pieces, to keep their fine detail",
        )
    elif isinstance(pool[0].hypothesis.solver, Inducing):
        kept = len(representative.observations)
        how = f"summarised through {kept:,} inducing points, and what those miss widens the band"
    elif isinstance(pool[0].hypothesis.solver, Binned):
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
        noise < max(min(OF_AMPLITUDE * amplitude, OF_RANGE * np.ptp(y)), OF_SIZE * np.abs(y).max(), 1e-140)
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
