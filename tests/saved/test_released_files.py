"""Calibrations that were written by a release keep their answers. See make_samples.py."""

import json
from pathlib import Path

import numpy as np
import pytest
from make_samples import answers

SAMPLES = sorted(Path(__file__).parent.glob("v*/*.json"))


def recorded_answers(path):
    return json.loads(path.parent.with_name(f"{path.parent.name}-answers.json").read_text())[path.stem]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_calibration_answers_as_it_did(path, tmp_path):
    found, recorded = answers(path, tmp_path), recorded_answers(path)
    assert list(found) == list(recorded)
    for question, interval in recorded.items():
        lower, upper = expected = np.array(interval, dtype=float)
        assert np.array_equal(np.isnan(found[question]), np.isnan(expected)), question
        assert np.nanmax(np.abs(found[question] - expected) / (upper - lower)) < 1e-3, question
