"""Log and Box-Cox scales, where the caller asks for them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gpkit.arrays import Array
from gpkit.errors import InputError
from gpkit.fitting.readings import Readings, polynomial_for
from gpkit.predictive.scales import BoxCox, check_positive, scaled_inputs


def on_scales(
    data: Readings, transform: Mapping[str | int, str], names: tuple[str, ...]
) -> tuple[Readings, tuple[BoxCox | None, ...], BoxCox | None]:
    """The readings on their new scales, each input's scale, and that of y."""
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
    data = replace(data, x=scaled_inputs(data.x, for_x, names))
    if "y" not in transform:
        return data, for_x, None
    regression = polynomial_for(data, 3 if len(names) == 1 and len(data) > 8 else 1).basis(data.x)
    for_y = _choose(transform["y"], data.y, "y", regression)
    sd = data.sd / for_y.slope(data.y) if data.known else data.sd
    return replace(data, y=for_y(data.y), sd=sd), for_x, for_y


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

    return BoxCox(min(np.linspace(-2, 2, 41).round(1).tolist(), key=misfit), unit)
