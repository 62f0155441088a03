"""Lesson 7's data, all simulated: a paint line that logs 18 inputs, of which 5 set the paint's hardness."""

import numpy as np

from gpkit.arrays import Array
from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.means import Trend
from gpkit.tuning.optimiser import Optimum
from gpkit.tuning.tune import local_optima

RANGES = {
    "hall air (°C)": (15, 30),
    "oven (°C)": (140, 200),
    "mains (V)": (220, 240),
    "fan (rpm)": (800, 1600),
    "bake (min)": (10, 40),
    "nozzle (mm)": (1.2, 1.8),
    "rinse (pH)": (6, 8),
    "hardener (%)": (8, 16),
    "belt (m/s)": (0.02, 0.06),
    "spray (kPa)": (200, 400),
    "humidity (%)": (30, 80),
    "tank (L)": (50, 500),
    "filter (days)": (0, 60),
    "gun gap (cm)": (15, 30),
    "coat (mm)": (0.04, 0.12),
    "stir (min)": (2, 12),
    "steel (mm)": (0.8, 2),
    "light (lux)": (300, 900),
}
NAMES = list(RANGES)
LOW, HIGH = np.array(list(RANGES.values())).T
RELEVANT = [1, 4, 7, 10, 14]
NOISE_SD = 1.0


def cure(oven: Array, bake: Array) -> Array:
    """Hardness from the oven alone. Heat and time multiply, and too much of both burns the paint."""
    return np.asarray(60 + 12 * np.sin(np.pi * (oven - 140) / 60 * (bake - 10) / 30))


def hardness(x: Array) -> Array:
    """Hardener acts in a straight line, while the humidity and the coat bend."""
    oven, bake, hardener, humidity, coat = x[:, RELEVANT].T
    best = 2 * np.sin((coat - 0.04) / 0.016) - (humidity - 50) ** 2 / 125
    return np.asarray(cure(oven, bake) + 2 * (hardener - 12) + best)


def batches(count: int, seed: int) -> tuple[Array, Array]:
    """(x, y): the 18 inputs and the measured hardness of `count` simulated batches."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(LOW, HIGH, (count, len(NAMES)))
    return x, hardness(x) + rng.normal(0, NOISE_SD, count)


def waits(count: int, seed: int) -> tuple[Array, Array]:
    """(hours, hardness): most batches are tested soon after baking, and a few wait overnight."""
    rng = np.random.default_rng(seed)
    hours = np.exp(rng.normal(1, 1.3, 3 * count))
    hours = hours[(hours > 0.1) & (hours < 40)][:count]
    return hours, settled(hours) + rng.normal(0, 0.4, len(hours))


def settled(hours: Array) -> Array:
    """Fresh paint changes within minutes, and old paint only over many hours."""
    return np.asarray(55 + 10 * hours / (hours + 1) + 1.5 * np.sin(2 * np.log(hours)))


def tuned(x: Array, y: Array, *, per_input: bool = True) -> Optimum:
    """An RBF, climbed from a start that treats all inputs alike, whatever their units."""
    lengths = np.sqrt(x.shape[1]) * x.std(axis=0)
    kernel = RBF(tuple(lengths) if per_input else lengths.mean(), y.std())
    return local_optima(GP(kernel, y.std() / 3, Trend(0)), x, y, restarts=0)[0]
