"""Models saved in format 1 must keep their answers. Between them these use every stored class.

Never regenerate a released sample. For a new format, add one: python tests/saved/test_released_models.py FILE
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gpkit
from gpkit.fitting import storage
from gpkit.fitting.mixture import Mixture
from gpkit.fitting.patchwork import Patchwork
from gpkit.kernels import Constant, Linear, Matern12, Periodic, RationalQuadratic

SAMPLES = sorted(Path(__file__).parent.glob("models-*.json"))


def answers(model):
    between = (model.data.x[:-1:5] + model.data.x[1::5]) / 2 if not any(model.x_transforms) else model.x[::5]
    return np.array([model.curve(between).interval(), model.reading(between).interval()])


def simulated_models():
    rng = np.random.default_rng(0)
    x, several, errors = np.linspace(1, 2, 31), rng.random((31, 2)), 0.02 * rng.standard_normal(31)
    plain, repeats = gpkit.fit(x, np.sin(6 * x) + errors), np.repeat(x[::4], 4)[:31]
    sparse = replace(plain.mixture.leader, inducing=x[::3, None])
    hetero = gpkit.fit(x, x + errors * 30 ** (x - 1))
    modulated = replace(sparse, modulation=hetero.mixture.leader.noise[1])
    pieces = Patchwork((plain.mixture.leader, plain.mixture.members[-1]), borders=(1.5,))
    exotic = RationalQuadratic() + Periodic(0.3) * Constant() + Linear() + Matern12()
    return {
        "step and missing": gpkit.fit(x, np.where(x == 1, np.nan, (x > 1.5) + errors)),
        "peak": gpkit.fit(x, np.exp(-((x - 1.4) ** 2) / 0.005) + errors),
        "uneven noise": hetero,
        "shared errors": gpkit.fit(repeats, repeats + np.repeat(10 * errors[:8], 4)[:31] + errors),
        "transforms": gpkit.fit(x, np.exp(x + errors), transform={0: "log", "y": "box-cox"}, model="line"),
        "known noise": gpkit.fit(x, x**2 + errors, noise_sd=0.02 * x, model="quadratic"),
        "two inputs": gpkit.fit(several, np.sin(4 * several.prod(axis=1)) + errors),
        "own kernel": replace(plain, mixture=Mixture((replace(plain.mixture.leader, kernel=exotic),))),
        "inducing points": replace(plain, mixture=Mixture((modulated,))),
        "pieces": replace(plain, mixture=pieces),
    }


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_saved_models_keep_their_answers(path):
    for name, saved in json.loads(path.read_text()).items():
        restored = gpkit.Model.from_dict(saved["model"])
        assert answers(restored) == pytest.approx(np.array(saved["answers"]), rel=1e-7, abs=1e-7), name


def test_the_samples_use_every_class_that_can_be_stored():
    models = json.loads(SAMPLES[-1].read_text()).values()
    used = {each["type"] for saved in models for each in saved["model"]["objects"]}
    assert set(storage.TYPES) - used <= {"Kernel", "Stationary", "Combination"}  # never stored themselves


if __name__ == "__main__":
    made = {
        name: {"model": m.to_dict(), "answers": answers(m).tolist()} for name, m in simulated_models().items()
    }
    Path(sys.argv[1]).write_text(json.dumps(made, separators=(",", ":")) + "\n")
