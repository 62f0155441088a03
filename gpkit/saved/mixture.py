"""A mixture to and from its saved records. This is the only place that ties tags to today's classes."""

from typing import Any

import numpy as np

from gpkit import kernels
from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.predictive.component import Component
from gpkit.predictive.kernels import Anova, WarpedMatern52, Zero
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.model import PredictiveModel
from gpkit.predictive.noise import (
    EVEN,
    Correlation,
    GroupCorrelation,
    Noise,
    NoiseShape,
    Observations,
    SerialCorrelation,
    SharedErrors,
    Source,
    SummaryCorrelation,
)
from gpkit.predictive.piecewise import Piecewise
from gpkit.predictive.polynomial import PolynomialTrend
from gpkit.predictive.scales import BoxCox
from gpkit.saved import schema
from gpkit.saved.schema import require

KERNELS: dict[str, Any] = {
    "rbf": kernels.RBF,
    "matern-1/2": kernels.Matern12,
    "matern-3/2": kernels.Matern32,
    "matern-5/2": kernels.Matern52,
    "warped-matern-5/2": WarpedMatern52,
    "rational-quadratic": kernels.RationalQuadratic,
    "periodic": kernels.Periodic,
    "linear": kernels.Linear,
    "constant": kernels.Constant,
    "zero": Zero,
    "sum": kernels.Sum,
    "product": kernels.Product,
    "on-inputs": kernels.OnInputs,
    "anova": Anova,
}
TAGS = {cls: tag for tag, cls in KERNELS.items()}


def write_mixture(model: PredictiveModel) -> dict[str, Any]:
    """The fields of a SavedModel that describe its mixture. What components share is listed once."""
    mixture = model.mixture
    observations: dict[Observations, int] = {}
    shapes: dict[NoiseShape, int] = {}

    def shape_position(shape: NoiseShape) -> int | None:
        return shapes.setdefault(shape, len(shapes)) if shape.knots else None

    components = [
        schema.SavedComponent(
            label=member.name,
            weight=weight,
            kernel=_write_kernel(member.kernel),
            trend=_write_trend(member.trend),
            observations=observations.setdefault(member.observations, len(observations)),
            noise_scale=float(member.noise_scale),
            dof=float(member.dof) if np.isfinite(member.dof) else None,
            noise_sd=float(member.noise.level),
            rounding=member.rounding,
            noise_shape=shape_position(member.noise.shape),
            noise_dof=member.noise.dof,
            band_factor=shape_position(member.band_factor),
            inducing=None if member.inducing is None else member.inducing.T.tolist(),
            offset_sd=member.offset_sd,
            x_scales=list(map(_write_scale, model.x_scales)) if any(model.x_scales) else [],
            y_scale=_write_scale(model.y_scale),
        )
        for member, weight in zip(mixture.members, mixture.weights.tolist(), strict=True)
    ]
    return {
        "combination": schema.SavedPieces(mixture.borders.tolist())
        if isinstance(mixture, Piecewise)
        else schema.SavedAverage(),
        "components": components,
        "observations": [_write_observations(each, *model.scaled_rows) for each in observations],
        "noise_shapes": list(map(_write_shape, shapes)),
    }


def read_mixture(saved: schema.SavedModel, x: Array, y: Array) -> Mixture:
    """x and y are the model's distinct used rows, on the components' scales."""
    width = x.shape[1]
    observations = [_read_observations(each, x, y) for each in saved.observations]
    shapes = {None: EVEN} | {i: _read_shape(each, width) for i, each in enumerate(saved.noise_shapes)}
    members = [
        Component(
            name=each.label,
            kernel=_read_kernel(each.kernel),
            trend=_read_trend(each.trend, width),
            observations=observations[each.observations],
            noise_scale=each.noise_scale,
            dof=each.dof or np.inf,
            noise=Noise(each.noise_sd, shapes[each.noise_shape], each.noise_dof),
            rounding=each.rounding,
            band_factor=shapes[each.band_factor],
            inducing=None if each.inducing is None else _read_points(each.inducing, width),
            offset_sd=each.offset_sd,
        )
        for each in saved.components
    ]
    if isinstance(saved.combination, schema.SavedAverage):
        return Mixture(members, [each.weight for each in saved.components])
    require(len(saved.combination.borders) == len(members) - 1, "the pieces do not match their borders")
    return Piecewise(members, saved.combination.borders)


def read_scales(saved: schema.SavedModel) -> tuple[tuple[BoxCox | None, ...], BoxCox | None]:
    """Each input's scale, and that of y."""
    first, width = saved.components[0], len(saved.inputs)
    is_shared = all((c.x_scales, c.y_scale) == (first.x_scales, first.y_scale) for c in saved.components)
    require(is_shared, "its components are on different scales, which this gpkit cannot average")
    require(len(first.x_scales) in (0, width), "the scales do not match the inputs")
    *for_x, for_y = (
        None if each is None else BoxCox(each.power, each.unit, each.linear_below)
        for each in (*(first.x_scales or [None] * width), first.y_scale)
    )
    return tuple(for_x), for_y


def _write_scale(scale: BoxCox | None) -> schema.SavedBoxCox | None:
    return None if scale is None else schema.SavedBoxCox(scale.power, scale.unit, scale.linear_below)


def _write_kernel(kernel: kernels.Kernel) -> schema.SavedKernel:
    if type(kernel) not in TAGS:
        raise InputError(
            f"A model that uses {type(kernel).__name__} cannot be saved, since a file holds no code. "
            "Use the built-in kernels."
        )
    if isinstance(kernel, kernels.Combination):
        inputs = list(map(int, kernel.inputs)) if isinstance(kernel, kernels.OnInputs) else []
        own: dict[str, Any] = {"weights": list(kernel.weights)} if isinstance(kernel, Anova) else {}
        return schema.SavedKernel(TAGS[type(kernel)], own, list(map(_write_kernel, kernel.parts)), inputs)
    values = {name: np.asarray(value).tolist() for name, value in kernel.parameters().items()}
    return schema.SavedKernel(TAGS[type(kernel)], values)


def _read_kernel(saved: schema.SavedKernel) -> kernels.Kernel:
    require(saved.kind in KERNELS, f"this gpkit has no kernel {saved.kind!r}")
    cls, parts = KERNELS[saved.kind], tuple(map(_read_kernel, saved.parts))
    kernel: kernels.Kernel
    if cls is Anova:
        require(
            len(parts) == 1 and isinstance(parts[0], kernels.Stationary), "an ANOVA kernel has the wrong part"
        )
        kernel = Anova(parts, tuple(np.atleast_1d(saved.parameters.get("weights", [])).tolist()))
    elif issubclass(cls, kernels.Combination):
        require(parts, "a combined kernel has no parts")
        kernel = cls(parts, tuple(saved.inputs)) if cls is kernels.OnInputs else cls(parts)
    else:
        require(saved.parameters.keys() == cls().parameters().keys(), "a kernel has the wrong parameters")
        kernel = cls(**saved.parameters)
    return kernel


def _write_trend(trend: PolynomialTrend) -> schema.SavedTrend:
    terms = list(map(list, trend.terms))
    return schema.SavedTrend(trend.level, list(trend.centre), list(trend.half_span), terms, list(trend.steps))


def _read_trend(saved: schema.SavedTrend, width: int) -> PolynomialTrend:
    require(len(saved.centre) == len(saved.half_span) == width, "a trend does not match the inputs")
    terms = tuple(map(tuple, saved.terms))
    return PolynomialTrend(
        saved.level, tuple(saved.centre), tuple(saved.half_span), terms, tuple(saved.steps)
    )


def _write_shape(shape: NoiseShape) -> schema.SavedNoiseShape:
    knots, log_sd, variance = (
        [each.tolist() for each in part] for part in (shape.knots, shape.log_sd, shape.variance)
    )
    return schema.SavedNoiseShape(knots, log_sd, variance, shape.largest_variance)


def _read_shape(saved: schema.SavedNoiseShape, width: int) -> NoiseShape:
    require(len(saved.knots) <= width, "a noise shape does not match the inputs")
    knots, log_sd, variance = (
        tuple(map(np.array, part)) for part in (saved.knots, saved.log_sd, saved.variance)
    )
    return NoiseShape(knots, log_sd, variance, saved.largest_variance)


def _write_observations(seen: Observations, x: Array, y: Array) -> schema.SavedObservations:
    saved = schema.SavedObservations(seen.sd.tolist() if np.ptp(seen.sd) else float(seen.sd[0]))
    if not (np.array_equal(seen.x, x) and np.array_equal(seen.y, y)):
        saved.points = schema.SavedPoints(seen.x.T.tolist(), seen.y.tolist())
    match seen.correlation:
        case SharedErrors(sources):
            each = list(map(_write_source, sources))
            saved.correlation = each[0] if len(each) == 1 else schema.SavedSumOfCorrelations(each)
        case SummaryCorrelation(share, entries):
            rows = [np.trim_zeros(row[: i + 1], "f").tolist() for i, row in enumerate(entries)]
            saved.correlation = schema.SavedSummaryCorrelation(share, rows)
    return saved


def _read_observations(saved: schema.SavedObservations, x: Array, y: Array) -> Observations:
    if saved.points:
        x, y = _read_points(saved.points.x, x.shape[1]), np.array(saved.points.y)
    sd = np.array(saved.sd) if isinstance(saved.sd, list) else np.full(len(y), saved.sd)
    require(len(x) == len(y) == len(sd) > 0, "a component's x, y and sd differ in length")
    correlation: Correlation | None = None
    match saved.correlation:
        case schema.SavedSerialCorrelation() | schema.SavedGroupCorrelation():
            correlation = SharedErrors((_read_source(saved.correlation, len(y)),))
        case schema.SavedSumOfCorrelations(sources):
            correlation = SharedErrors(tuple(_read_source(each, len(y)) for each in sources))
        case schema.SavedSummaryCorrelation(share, rows):
            require(len(rows) == len(y), "a component's correlations do not match its points")
            lower = np.array([np.pad(row, (i + 1 - len(row), len(y) - i - 1)) for i, row in enumerate(rows)])
            correlation = SummaryCorrelation(share, lower + np.tril(lower, -1).T)
    return Observations(x, y, sd, correlation)


def _write_source(source: Source) -> schema.SavedSerialCorrelation | schema.SavedGroupCorrelation:
    loadings = [] if source.loadings is None else source.loadings.T.tolist()
    if isinstance(source, SerialCorrelation):
        return schema.SavedSerialCorrelation(source.share, source.memory, loadings)
    return schema.SavedGroupCorrelation(source.share, source.labels.tolist(), loadings)


def _read_source(saved: schema.SavedSerialCorrelation | schema.SavedGroupCorrelation, n: int) -> Source:
    require(all(len(each) == n for each in saved.loadings), "a component's loadings do not match its points")
    loadings = np.column_stack(saved.loadings) if saved.loadings else None
    if isinstance(saved, schema.SavedSerialCorrelation):
        return SerialCorrelation(saved.share, saved.memory, loadings)
    require(len(saved.labels) == n, "a component's group labels do not match its points")
    return GroupCorrelation(saved.share, np.array(saved.labels), loadings)


def _read_points(columns: schema.Columns, width: int) -> Array:
    require(len(columns) == width, "a component's points do not match the inputs")
    return np.column_stack(columns)
