"""Lesson 9: an exact GP on a few of the readings."""

from matplotlib.figure import Figure

from gpkit.plots import draw_readings
from gpkit.subsets import subset
from gpkit.teaching.long_log import GRID, HOURS, PRIOR, Y, draw_against_exact, draw_log
from gpkit.teaching.widgets.explorer import Explorer


class Subsets(Explorer):
    """A fit to a few chosen readings out of 1,500, beside the exact fit to all of them."""

    size = (9.0, 4.2)
    seed = 0

    def setup(self, figure: Figure) -> None:
        self.count = self.steps("Readings kept", (3, 6, 12, 25, 50, 100, 200, 400), 12)
        self.method = self.choice("Chosen", ["random", "even", "clustered"])
        self.button("Choose again", lambda: setattr(self, "seed", self.seed + 1))
        self.axes = figure.subplots()
        self.axes.set_xlabel("Time (hours)")
        draw_log(self.axes)

    def draw(self) -> str:
        rows = subset(HOURS, self.count.value, self.method.value, self.seed)
        draw_readings(
            self.axes, HOURS[rows], Y[rows], markersize=min(7, 2 + 40 / len(rows) ** 0.7), label="Kept"
        )
        return draw_against_exact(self.axes, PRIOR.condition(HOURS[rows], Y[rows]).curve(GRID))
