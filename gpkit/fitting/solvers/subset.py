"""Hyperparameters that were found on some of the rows, applied to them all."""

from dataclasses import replace

import numpy as np

from gpkit.fitting.autocorrelation import variance_inflation
from gpkit.fitting.leave_one_out import for_component
from gpkit.fitting.noise_shape import fit_noise
from gpkit.fitting.readings import Readings
from gpkit.fitting.search import Search
from gpkit.predictive.component import Component
from gpkit.predictive.mixture import Mixture
from gpkit.predictive.noise import Noise, Observations
from gpkit.sparse import inducing_points
from gpkit.subsets import subset

EXACT_UP_TO = 3000  # rows; more go through inducing points


def extend(component: Component, data: Readings, search: Search, most_inducing: int) -> Mixture:
    """The component, conditioned on all the rows and then checked against them."""
    component = replace(component, observations=Observations(data.x, data.y, data.sd))
    if len(data) > EXACT_UP_TO:
        noise_variance = component.noise_scale**2 / float(np.mean(data.sd**-2.0))
        pool = data.x[subset(data.x, EXACT_UP_TO, "random")]
        inducing = inducing_points(component.kernel, pool, noise_variance / 80, most_inducing)
        component = replace(component, inducing=inducing)
    if search.is_least_squares:  # a sample can lack the rows that fix a term
        return with_full_scatter(replace(component, trend=search.polynomial(data)), data)
    if data.known:
        return Mixture([replace(component, noise=data.given_noise)])
    # Leave-one-out errors show where the bands must be wider or narrower, and whether errors average down.
    left_out = for_component(component, data.floor)
    z = (data.y - left_out.mean) / left_out.scale
    dof = len(data) - len(component.trend.terms)
    rows = subset(data.x, 20_000, "random")
    level, shape = fit_noise(data.x[rows], np.clip(z[rows] ** 2, 1e-6, 36), np.full(len(rows), 0.7))
    inflation = variance_inflation(z / shape(data.x), len(z) // 100)
    noise = Noise(component.noise_scale * level, shape)
    if inflation > 1:
        component = replace(component, noise_scale=component.noise_scale * np.sqrt(inflation))
    return Mixture([component.with_bands(dof / inflation, noise, shape.times(level))])


def with_full_scatter(polynomial: Component, data: Readings) -> Mixture:
    """Least squares whose coefficients are right already. Their scatter comes from all the rows."""
    if data.known:
        return Mixture([replace(polynomial, noise=data.given_noise)])
    residuals, dof = data.y - polynomial.curve(data.x).mean, len(data) - len(polynomial.trend.terms)
    scale = max(float(np.sqrt(residuals @ residuals / dof)), data.floor)
    return Mixture([replace(polynomial, noise_scale=scale, dof=dof, noise=Noise(scale))])
