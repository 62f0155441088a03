"""What the readings may hold besides a smooth curve and even noise: one explanation a file.

An effect is a module with the two functions of `Effect`. To add one, write it and list it below.
"""

from collections.abc import Iterator
from typing import Protocol

from gpkit.fitting.candidates.evidence import Candidate, Hypothesis
from gpkit.fitting.effects import curvature, cycles, drift, runs, set_points, steps, uneven_noise
from gpkit.prediction import Finding
from gpkit.predictive.model import PredictiveModel


class Effect(Protocol):
    def propose(self, pool: list[Candidate]) -> Iterator[Hypothesis]:
        """Hypotheses with this effect, each with its prior odds, if the pool so far hints at it."""

    def findings(self, pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
        """What to tell the user, once every explanation has been weighed."""


# Weighed for every set of rows that the search for outliers tries:
IN_CURVE: tuple[Effect, ...] = (curvature, cycles, steps)  # each may be added again and again
IN_NOISE: tuple[Effect, ...] = (uneven_noise,)
# Dearer, and weighed once the rows are settled. Each is a source of shared errors, and they can add up.
LAST: tuple[Effect, ...] = (set_points, runs, drift)
EFFECTS = (*IN_NOISE, *LAST, *IN_CURVE)
