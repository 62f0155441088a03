"""Lesson 13: a deep kernel learns, and then learns too much."""

import warnings
from functools import cache

from matplotlib.figure import Figure

from gpkit.datasets.problems import Simulation, hidden_plane
from gpkit.deep import DeepKernel, tune_deep
from gpkit.diagnostics import coverage, rmse
from gpkit.gp import Posterior
from gpkit.plots import BLUE, GREY, VERMILION
from gpkit.prediction import GPWarning
from gpkit.teaching.widgets.explorer import Explorer


@cache
def trained(n: int, steps: int, restrained: bool) -> tuple[Simulation, Posterior]:
    data = hidden_plane(n)
    with warnings.catch_warnings(action="ignore", category=GPWarning):  # the readout shows a vanishing noise
        return data, tune_deep(data.x, data.y, max_steps=steps, weight_decay=0.1 * restrained)


class Training(Explorer):
    """The two features that a network makes of 30 inputs, and its predictions of seen and unseen readings."""

    def setup(self, figure: Figure) -> None:
        self.progress = self.steps("Steps", (0, 5, 10, 20, 50, 100), 100)
        self.count = self.choice("Readings", ("300", "40"))
        self.restrained = self.switch("Weight decay", True)
        self.features, *self.checks = figure.subplots(1, 3)
        self.features.set(
            xlim=(-3, 3), ylim=(-3, 3), xticks=[], yticks=[], xlabel="Feature 1", ylabel="Feature 2"
        )
        self.features.set_title("Readings: blue low, yellow high")
        for axes, title in zip(self.checks, ("Seen readings", "Unseen readings"), strict=True):
            axes.set(xlim=(-3, 3), ylim=(-3, 3), xlabel="Predicted", ylabel="Measured", title=title)
            axes.plot([-3, 3], [-3, 3], color=GREY, linewidth=1)

    def draw(self) -> str:
        data, model = trained(int(self.count.value), self.progress.value, self.restrained.value)
        assert isinstance(model.gp.kernel, DeepKernel)
        features = model.gp.kernel.network(data.x)
        self.features.scatter(*((features - features.mean(0)) / features.std(0)).T, c=data.y, s=18)
        unseen = model.reading(data.x_test)
        for axes, y, reading in zip(
            self.checks, (data.y, data.y_test), (model.reading(data.x), unseen), strict=True
        ):
            lower, upper = reading.interval(0.95)
            inside = (lower <= y) & (y <= upper)
            axes.plot(
                reading.mean[inside],
                y[inside],
                ".",
                color=BLUE,
                label="Inside the 95% band for a new reading",
            )
            axes.plot(
                reading.mean[~inside], y[~inside], "x", color=VERMILION, markersize=4, label="Outside it"
            )
        return (
            f"Log marginal likelihood {model.log_marginal_likelihood:.0f}, "
            f"noise sd {model.gp.noise_sd:.2g} (truly 0.1). "
            f"Unseen readings: RMSE {rmse(data.y_test, unseen):.2f}, "
            f"{coverage(data.y_test, unseen).rate:.0%} inside."
        )
