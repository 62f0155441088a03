"""What a user should know about the inputs: constant, collinear, irrelevant or skewed."""

from collections.abc import Iterator, Sequence

import numpy as np

from gpkit.arrays import Array, Indices
from gpkit.fitting.glance import glance
from gpkit.fitting.model import Model
from gpkit.fitting.repeats import set_points
from gpkit.prediction import Finding

MOST_INFLATION = 20  # the other inputs then explain 95% of one's variance
FAINT, BY_CHANCE = 0.15, 3.5  # an effect under so many noise sds, or standard errors of a mean
FAINT_IF_EXACT = 1e-5  # of the sd of y
SKEWED, CROWD, CROWDED = 2, 0.75, 0.2  # a skewness, with that share of the rows in this share of the span


def about_inputs(model: Model) -> Iterator[Finding]:
    x, names = model.data.x, model.names
    varying = np.flatnonzero(np.ptp(x, axis=0) > 0)

    def naming(code: str, inputs: Sequence[int], message: str) -> list[Finding]:
        which = listed([names[i] for i in inputs]) if len(inputs) else ""
        return [Finding(code, message.format(which), inputs=tuple(map(int, inputs)))] if which else []

    constant = np.setdiff1d(np.arange(x.shape[1]), varying).tolist()
    yield from naming(
        "constant-input", constant, "Has the same value in every row, so its effect is unknown: {}."
    )
    numbers = varying[model.data.is_number[varying]]
    scores = (x[:, numbers] - x[:, numbers].mean(axis=0)) / x[:, numbers].std(axis=0)
    if len(varying) > 1:
        is_told = len(x) > 2 * len(varying)
        collinear = _collinear(x, scores, numbers, np.setdiff1d(varying, numbers)) if is_told else []
        yield from naming(
            "collinear-inputs",
            collinear,
            "These inputs move together and share the credit. The fit holds only while they do: {}.",
        )
        noise = model.mixture.noise_at(x[glance(len(x))]).mean()
        faint = max(noise * max(FAINT, BY_CHANCE / np.sqrt(len(x))), FAINT_IF_EXACT * model.data.y.std())
        yield from naming(
            "irrelevant-input",
            [i for i in varying.tolist() if model.sensitivity[i] < faint and i not in collinear],
            "No effect that stands out from the noise: {}. A fit without them may be tighter.",
        )
    crowded = np.quantile(scores, CROWD, axis=0) - scores.min(axis=0) < np.ptp(scores, axis=0) * CROWDED
    yield from naming(
        "skewed-input",
        numbers[(np.mean(scores**2 * scores, axis=0) > SKEWED) & crowded].tolist(),
        "Most values crowd at the low end of: {}. A log or Box-Cox transform may fit better.",
    )


def _collinear(x: Array, scores: Array, numbers: Indices, categories: Indices) -> list[int]:
    """By variance inflation. A category counts where its levels all but fix another input."""
    inflation = np.linalg.inv(scores.T @ scores / len(x) + 1e-10 * np.eye(len(numbers))).diagonal()
    found = set(numbers[inflation > MOST_INFLATION].tolist())
    for i in categories.tolist():
        level = np.unique(x[:, i], return_inverse=True)[1]
        counts = np.bincount(level)
        within = [1 - np.sum(np.bincount(level, each) ** 2 / counts) / len(x) for each in scores.T]
        fixed = numbers[np.array(within) < 1 / MOST_INFLATION].tolist()
        fixed += [
            j for j in categories.tolist() if j != i and set_points(x[:, [i, j]], True).max() < len(counts)
        ]
        found |= {i, *fixed} if fixed else set()
    return sorted(found)


def listed(items: Sequence[object], most: int = 12) -> str:
    shown = [str(item) for item in items[:most]] + (
        [f"{len(items) - most:,} more"] if len(items) > most else []
    )
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)
