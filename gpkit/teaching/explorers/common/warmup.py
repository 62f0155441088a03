"""The case study's fit, made once for all of its figures."""

from functools import cache

from gpkit import Model, datasets, fit


@cache
def warmup_fit() -> Model:
    data = datasets.sensor_warmup()
    return fit(data.x, data.y)
