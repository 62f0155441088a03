"""Simulated data whose truth is known, and the exact coverage of a model of them."""

import numpy as np
from scipy import signal, stats

import gpkit


def sine(x):
    return np.sin(2 * np.pi * x)


def generators(count):
    return [np.random.default_rng([2027, seed]) for seed in range(count)]


def noisy(rng, n, truth=sine, sd=0.05, even=True):
    x = np.linspace(0, 1, n) if even else np.sort(rng.random(n))
    return x, truth(x) + (sd(x) if callable(sd) else sd) * rng.standard_normal(n)


def uneven_with_a_gap(rng, n):
    x = rng.beta(0.8, 1.2, 2 * n)
    return x[(x < 0.4) | (x > 0.5)][:n]


def drifting(rng, n, correlation):
    """Errors of sd 1, each correlated with the one before."""
    return signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.standard_normal(n + 500))[
        500:
    ]


def reading_coverage(model, x, truth, sd):
    """At each x, the chance that a new reading falls inside the 95% band."""
    lower, upper = model.reading(x).interval()
    spread = stats.norm(truth(x), sd(x) if callable(sd) else sd)
    return spread.cdf(upper) - spread.cdf(lower)


def curve_coverage(model, x, truth):
    return gpkit.coverage(truth(x), model.curve(x)).rate


def codes(model):
    return {finding.code for finding in model.findings}


def finding(model, code):
    (found,) = (finding for finding in model.findings if finding.code == code)
    return found
