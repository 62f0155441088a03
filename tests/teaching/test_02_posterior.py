"""The figures and claims that lesson 2 states."""

import numpy as np
import pytest

from gpkit import GP
from gpkit.kernels import RBF
from gpkit.teaching.explorers.common.sketch import GRID
from gpkit.teaching.explorers.sketchpad import PRESETS
from gpkit.teaching.explorers.two_bands import TwoBands
from gpkit.teaching.explorers.whole_curve import wanderings


def curve(preset, x_new, length_scale=1, noise_sd=0):
    return GP(RBF(length_scale), noise_sd).condition(*PRESETS[preset]).curve(x_new)


def test_what_the_presets_show():
    assert curve("A gap", 5).sd > 0.95
    assert curve("A gap", 5, length_scale=3).sd < 0.1
    steep = curve("A steep pair", GRID).mean
    assert steep.min() < -1 < 1 < steep.max()
    assert curve("Repeats that disagree", 5, noise_sd=0.4).sd == pytest.approx(0.4 / 2, rel=0.03)


def test_the_curves_band_holds_fewer_readings_as_the_model_improves():
    explorer, hits = TwoBands(), {}
    for count in (20, 200):
        explorer.count.value = count
        hits[count] = [int(word) for word in explorer.canvas.readout.split() if word.isdigit()]
    total, in_curve_band, in_reading_band = hits[200]
    assert in_curve_band < min(hits[20][1], total / 2)
    assert in_reading_band / total == pytest.approx(0.95, abs=0.04)


def test_whole_curves(states):
    furthest = wanderings(1.5)[2]
    assert np.mean(furthest <= 1.96) == pytest.approx(0.5, abs=0.05)
    assert states("02_posterior", f"{np.quantile(furthest, 0.95):.1f}")
    assert np.quantile(wanderings(0.5)[2], 0.95) > np.quantile(furthest, 0.95)
