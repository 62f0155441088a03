"""Gaussian process regression, for learning and for reporting."""

from importlib import import_module
from typing import Any

from gpkit.diagnostics import coverage, simultaneous_band
from gpkit.fitting.fit import fit
from gpkit.fitting.model import Model
from gpkit.gp import GP, Posterior
from gpkit.prediction import Finding, GPWarning, Prediction
from gpkit.sparse import approximate
from gpkit.subsets import subset
from gpkit.tuning.tune import tune

__all__ = [
    "GP",
    "Finding",
    "GPWarning",
    "Model",
    "Posterior",
    "Prediction",
    "approximate",
    "coverage",
    "fit",
    "load",
    "make_report",
    "read_table",
    "simultaneous_band",
    "subset",
    "tune",
]

# Imported on first use, which keeps `import gpkit` light.
_LAZY = {"load": "gpkit.calibration.loading", "make_report": "gpkit.report", "read_table": "gpkit.tables"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'gpkit' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
