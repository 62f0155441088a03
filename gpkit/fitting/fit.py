"""`fit`: from a user's x and y to a model whose intervals hold what they promise."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gpkit.arrays import Array, Indices, Mask, as_floats, as_readings
from gpkit.columns import check_same_order, name_of
from gpkit.effort import threads_for
from gpkit.errors import InputError
from gpkit.fitting.counts import as_counts
from gpkit.fitting.findings import COUNTS, about_model, about_rows
from gpkit.fitting.glance import glance
from gpkit.fitting.model import Model
from gpkit.fitting.noise_in_x import moved_to_set_points
from gpkit.fitting.outliers import RobustFit, robust_fit
from gpkit.fitting.readings import Readings
from gpkit.fitting.recalibration import recalibrated
from gpkit.fitting.reduction import reduced
from gpkit.fitting.repeats import originals
from gpkit.fitting.rounding import least_noise, resolution, with_rounding_bias
from gpkit.fitting.scales import Scales, asked_scales, best_scales
from gpkit.fitting.screening import dropouts
from gpkit.fitting.search import MODELS, Search
from gpkit.inputs import Described, Inputs, describe
from gpkit.kernels import KernelLike, as_kernel
from gpkit.linalg import cholesky
from gpkit.tuning.amplitudes import with_one_amplitude

MAX_INPUTS = 100
LARGEST_VALUE = 1e100
LEAST_ROWS = 4  # a line and its scatter, and one more to show a bend
CHECKED_ROWS = 50


def fit(
    x: ArrayLike | Mapping[str, ArrayLike] | Described,
    y: ArrayLike,
    *,
    kernel: KernelLike | None = None,
    noise_sd: ArrayLike | None = None,
    run: ArrayLike | None = None,
    outliers: str = "exclude",
    model: str = "auto",
    keep: Sequence[int] = (),
    exclude: Sequence[int] = (),
    transform: Mapping[str | int, str] | None = None,
    names: Sequence[str] | None = None,
) -> Model:
    """Fit y against x, of shape (n,) or (n, d). Nothing else is needed; read `.findings` afterwards.

    x may be a DataFrame or a dict of columns. A column of text, or a categorical one, is a category.

    kernel: a form to use, such as `Periodic()` or a function of (a, b), in place of the average over kernels.
    noise_sd: the noise, if it is known: one value or one for each row, in the units of y.
    run: a label for each row, shared by those of one day, cycle or plate. `.reading` is then for a new run.
        Without it, repeated sweeps are recognised from the order of the rows.
    outliers: "keep" sets no reading aside. `keep` and `exclude` settle single rows, by 0-based position.
    model: "gp" leaves the line and the quadratic out of the average; "line" or "quadratic" is plain least
        squares, which sets no reading aside and counts every repeat.
    transform: "log" or "box-cox", for "y" or for an input's position or name: `{"y": "log"}`.
    names: of the inputs, for messages. A DataFrame's own are used.
    """
    search = _search(model, kernel, outliers)
    check_same_order(x, y=y, noise_sd=noise_sd, run=run)
    (inputs, x), y_name = describe(x, names), name_of(y) or "y"
    y = as_readings(y, len(x), allow_missing=True).copy()
    transform = _checked(inputs, search, transform)
    sd = np.ones(len(y)) if noise_sd is None else _given_noise(noise_sd, len(y))
    missing = np.isnan(y) | np.isnan(sd) | np.isnan(x).any(axis=1)
    rows = np.flatnonzero(~missing & ~_marked(exclude, len(y), "exclude"))
    runs = None if run is None else _runs(run, len(y))[rows]
    data = Readings(
        inputs.coded(x[rows]),
        y[rows],
        sd[rows],
        noise_sd is not None,
        floor=0.0,
        run=runs,
        categories=inputs.categories,
    )
    _check_enough(data, search, len(y))

    with threads_for(len(data) if x.shape[1] > 1 else 0):
        counts = None if transform or search.is_least_squares else as_counts(data)
        step = None if counts else resolution(data)
        keeps_all = bool(counts) or search.is_least_squares
        first = np.arange(len(data)) if keeps_all else originals(data.x, data.y, step)
        is_first = first == np.arange(len(rows))
        source = (np.cumsum(is_first) - 1)[first]  # for each of `rows`, its place in `data`
        data = data if is_first.all() else data.take(is_first)
        _check_enough(data, search, len(y))
        if not keeps_all and (moved := moved_to_set_points(data)):
            data, step = moved, None
        data = counts.data if counts else replace(data, floor=least_noise(data, step, search))
        asked = asked_scales(data, transform, inputs.names)
        if search.kernel:
            scaled = asked(data).x
            cholesky(search.kernel(scaled[glance(len(data), CHECKED_ROWS)]))  # refuses what is no covariance
            search = replace(search, kernel=with_one_amplitude(search.kernel, scaled))

        protected = np.full(len(data), outliers == "keep" or keeps_all or np.ptp(data.y) == 0)
        if counts and outliers != "keep":
            protected &= ~counts.wild
        protected[source[_marked(keep, len(y), "keep")[rows]]] = True
        rejected, suspect = dropouts(data) & ~protected, np.zeros(len(data), dtype=bool)
        left = ~rejected
        scales, robust = _on_best_scales(
            data if left.all() else data.take(left), asked, search, protected[left]
        )
        (best, mixture), rejected[left], suspect[left] = (
            robust.completed(search),
            robust.outliers,
            robust.suspects,
        )
        if x.shape[1] > 1:
            mixture = reduced(mixture, best.data)
        if best.pool and not (keeps_all or data.known):
            mixture = recalibrated(mixture, best.data)
        if best.pool and not keeps_all:
            mixture = with_rounding_bias(mixture, best.data, step)
        outlier_rows = rows[rejected[source]]
        places = np.full(len(y), -1)
        places[rows] = np.where(rejected, -1, np.cumsum(~rejected) - 1)[source]
        findings = [
            *about_rows("missing-values", np.flatnonzero(missing)),
            *about_rows("copied-rows", rows[~is_first]),
            *about_rows("outlier", outlier_rows),
            *about_rows("suspect-point", rows[suspect[source]]),
            *([replace(COUNTS, value=counts.most)] if counts else []),
        ]
        fitted = Model(
            x=x,
            y=y,
            given_noise=sd.copy() if data.known else None,
            inputs=inputs,
            places=places,
            outliers=outlier_rows.tolist(),
            findings=findings,
            resolution=step,
            noise_floor=0.0 if counts else best.data.floor,
            mixture=mixture,
            x_scales=scales.x,
            y_scale=scales.y,
            y_name=y_name,
        )
        findings += about_model(fitted, best.pool, search.is_least_squares)
    return fitted


def _on_best_scales(
    data: Readings, asked: Scales, search: Search, protected: Mask
) -> tuple[Scales, RobustFit]:
    """A fault can decide the scales, so they are chosen again without the outliers."""
    scales, full = best_scales(data, asked, search)
    robust = robust_fit(full or search.rough(scales(data)), search, protected)
    if robust.outliers.any():
        again, _ = best_scales(
            data.take(~robust.outliers), asked, search, robust.fit if scales == asked else None
        )
        if again.powers != scales.powers:
            return again, robust_fit(search.rough(again(data)), search, protected)
    return scales, robust


def _search(model: str, kernel: KernelLike | None, outliers: str) -> Search:
    if model not in MODELS:
        raise InputError(f"model is {model!r}. Choose one of: {', '.join(MODELS)}.")
    if outliers not in ("exclude", "keep"):
        raise InputError(f"outliers is {outliers!r}. Choose 'exclude' or 'keep'.")
    if kernel is not None and model in ("line", "quadratic"):
        raise InputError(f"model={model!r} has no kernel. Leave out either model or kernel.")
    return Search(model, None if kernel is None else as_kernel(kernel))


def _checked(
    inputs: Inputs, search: Search, transform: Mapping[str | int, str] | None
) -> Mapping[str | int, str]:
    """The transform, once the options are known to suit these inputs."""
    if len(inputs) > MAX_INPUTS:
        raise InputError(
            f"x has {len(inputs)} columns; the limit is {MAX_INPUTS} inputs. "
            "Each row of x should be one point."
        )
    if search.kernel:
        inputs.refuse_categories("A given kernel", "Leave out the kernel, or fit each level on its own.")
    if search.is_least_squares:
        inputs.refuse_categories(f"A {search.model}", "Leave out the model, or fit each level on its own.")
    if not isinstance(transform, Mapping):
        return transform or {}
    if len(inputs) == 1:  # a lone input is "x", whatever else it is called
        transform = {0 if key == "x" else key: kind for key, kind in transform.items()}
    asked = [
        i for i, name in enumerate(inputs.names) if i in transform or (name != "y" and name in transform)
    ]
    inputs.refuse_categories("A transform", "Leave it out of the transform.", among=asked)
    return transform


def _given_noise(noise_sd: ArrayLike, n: int) -> Array:
    values = as_floats(noise_sd, "noise_sd", allow_missing=np.ndim(noise_sd) > 0)
    sd = as_readings(values if values.ndim else np.full(n, values), n, "noise_sd", allow_missing=True)
    if np.any(sd <= 0):
        raise InputError(
            f"noise_sd holds {np.nanmin(sd):g}. Pass values above zero, or leave it out to have it learned."
        )
    return sd


def _runs(run: ArrayLike, n: int) -> Indices:
    labels = np.asarray(run)
    if labels.shape not in ((n,), (n, 1)):
        raise InputError(f"run has shape {labels.shape}, but there are {n} rows. Give one label for each.")
    return np.unique(
        labels.ravel().astype(str) if labels.dtype == object else labels.ravel(), return_inverse=True
    )[1]


def _marked(positions: Sequence[int] | Indices, n: int, name: str) -> Mask:
    chosen = np.atleast_1d(positions)
    if chosen.size and (chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= n):
        raise InputError(f"{name} is {positions}. Pass whole positions from 0 to {n - 1}.")
    return np.isin(np.arange(n), chosen)


def _check_enough(data: Readings, search: Search, given: int) -> None:
    width = data.x.shape[1]
    needed = {"line": width + 2, "quadratic": (width + 1) * (width + 2) // 2 + 1}.get(
        search.model, LEAST_ROWS
    )
    if len(data) < needed:
        usable = (
            "" if len(data) == given else f", of which {len(data)} are complete, distinct and not excluded"
        )
        raise InputError(f"Got {given} point(s){usable}. This fit needs at least {needed}: add readings.")
    if not np.ptp(data.x, axis=0).any():
        place = "level" if data.categories else f"x, {data.x[0].tolist()}"
        raise InputError(f"Every reading is at the same {place}. A curve needs readings at different x.")
    for name, values in ("x", data.x), ("y", data.y):
        sizes = np.atleast_1d(np.abs(values).max(axis=0))
        if len(extreme := sizes[(sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE))]):
            raise InputError(
                f"{name} reaches {extreme[0]:.3g}, whose square a computer cannot work with. Use another "
                f"unit, so that sizes lie between {1 / LARGEST_VALUE:g} and {LARGEST_VALUE:g}."
            )
    if search.model == "quadratic" and width == 1 and len(np.unique(data.x)) < 3:
        raise InputError("The readings are at only 2 different x. A quadratic needs 3: use model='line'.")
