"""Lesson 4: every point of the likelihood surface is an explanation of the readings."""

from matplotlib.figure import Figure

from gpkit.gp import GP
from gpkit.kernels import RBF
from gpkit.plots import VERMILION, draw_fit, draw_readings
from gpkit.teaching.explorers.common.sketch import GRID, draw_truth, frame
from gpkit.teaching.two_stories import X, Y, draw_surface, true_curve
from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import Points


class LikelihoodSurface(Explorer):
    """The likelihood over length scale and noise, with a marker to drag, and the fit at that marker."""

    size = (9.0, 4.3)
    points: Points

    def setup(self, figure: Figure) -> None:
        self.reveal = self.switch("Reveal the true curve")
        self.surface, self.fit = figure.subplots(1, 2)
        draw_surface(self.surface)
        frame(self.fit, "The fit at the diamond")
        self.points = Points(self.surface, 3.3, 0.29, fixed_count=True)

    def draw(self) -> str:
        length_scale, noise_sd = self.points.x[0], self.points.y[0]
        posterior = GP(RBF(length_scale), noise_sd).condition(X, Y)
        self.surface.plot(
            length_scale, noise_sd, "D", color=VERMILION, markersize=10, markeredgecolor="white"
        )
        draw_fit(self.fit, posterior, GRID)
        draw_readings(self.fit, X, Y)
        if self.reveal.value:
            draw_truth(self.fit, true_curve(GRID))
        return (
            f"Length scale {length_scale:.2f}, noise sd {noise_sd:.2f}: "
            f"log marginal likelihood {posterior.log_marginal_likelihood:.1f}"
        )
