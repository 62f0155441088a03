"""Something that repeats, such as seasons: a periodic term of the kernel."""

from collections.abc import Iterator

import numpy as np

from gpkit.fitting.candidates.evidence import Candidate, Hypothesis, best_of, chance_of
from gpkit.fitting.candidates.grid import stationary
from gpkit.fitting.periodogram import cyclic_kernel, period_of
from gpkit.kernels import OnInputs, Sum
from gpkit.prediction import Finding
from gpkit.predictive.model import PredictiveModel

ODDS = 0.1
FEWEST = 3  # cycles: a longer period only stands in for a smooth curve


def propose(pool: list[Candidate]) -> Iterator[Hypothesis]:
    best = best_of(stationary(pool))
    seen, data = best.hypothesis.observations, best.hypothesis.data
    if any(c.hypothesis.form for c in pool) or data.categories:
        return
    residuals = best.component.posterior.weights * (best.noise_scale * seen.sd) ** 2
    if found := cyclic_kernel(seen.x, seen.y, data.floor, residuals):
        yield best.hypothesis.but(np.log(ODDS / found[1] / seen.x.shape[1]), form=found[0])


def findings(pool: list[Candidate], model: PredictiveModel) -> Iterator[Finding]:
    given = pool[0].hypothesis.form if pool and not pool[0].hypothesis.solver.form else None
    cyclic = [c for c in pool if c.hypothesis.form is not given]
    if chance_of(cyclic, pool) > 0.5 and isinstance(kernel := best_of(cyclic).kernel, Sum):
        cycle, period = kernel.parts[1], period_of(kernel)
        i = cycle.inputs[0] if isinstance(cycle, OnInputs) else 0
        if not model.x_scales[i] and FEWEST * period < pool[0].hypothesis.data.spans[i]:
            yield Finding(
                "cycle",
                f"The curve repeats every {model.inputs[i].interval_text(period)} in {model.names[i]}. "
                "The model goes on repeating it.",
                inputs=(i,),
                value=period,
            )
