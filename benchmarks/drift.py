"""One short pass with simulated AR(1) errors, and what the precaution against them costs other files.

python -m benchmarks.drift [--sets 12] [--seed 3000]
"""

import argparse
from unittest.mock import patch

import numpy as np
from scipy.signal import lfilter

import gpkit
from benchmarks.coverage import CURVES, band_scores
from gpkit.fitting.effects import precaution

CORRELATION = 0.7
NOISES = (0.01, 0.03, 0.1, 0.2)


def trial(name, n, seed, correlation):
    """Coverage of the curve and of readings, their interval scores in sds, and whether drift was named."""
    rng, truth = np.random.default_rng([seed, n, list(CURVES).index(name)]), CURVES[name]
    x, sd = np.linspace(0, 1, n), NOISES[seed % len(NOISES)]
    errors = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.standard_normal(2 * n))[n:]
    model = gpkit.fit(x, truth(x) + sd * errors)
    grid = np.linspace(*np.ravel(model.x_range), 50)
    readings, curve, score = band_scores(model, truth, grid, sd)
    low, high = np.array(model.curve(grid).interval()) - truth(grid)
    curve_score = np.mean(high - low + 40 * (np.maximum(low, 0) + np.maximum(-high, 0)))
    is_named = any(each.code in ("possible-drift", "correlated-errors") for each in model.findings)
    return curve, readings, np.log(score / sd), np.log(curve_score / sd), is_named


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=12, help="data sets for each curve and size")
    parser.add_argument("--seed", type=int, default=3000)
    arguments = parser.parse_args()

    def mean(n, correlation):
        seeds = range(arguments.seed, arguments.seed + arguments.sets)
        return np.mean([trial(name, n, seed, correlation) for name in CURVES for seed in seeds], axis=0)

    print("| rows | curve covered | without | readings covered | without | named", end=" ")
    print("| clean: score of readings | of the curve | named |")
    for n in (10, 15, 25, 40, 60):
        drifting, clean = mean(n, CORRELATION), mean(n, 0.0)
        with patch.object(precaution, "LEAST_ROWS", np.inf):
            bare, cost = mean(n, CORRELATION), np.expm1(clean - mean(n, 0.0))
        print(
            f"| {n} | {drifting[0]:.0%} | {bare[0]:.0%} | {drifting[1]:.0%} | {bare[1]:.0%} "
            f"| {drifting[4]:.0%} | {cost[2]:+.1%} | {cost[3]:+.1%} | {clean[4]:.0%} |"
        )


if __name__ == "__main__":
    main()
