"""The machinery that every explorer shares."""

import numpy as np
import pytest

from gpkit.teaching.widgets.explorer import Explorer
from gpkit.teaching.widgets.points import MAX_POINTS, Points


class Dots(Explorer):
    """Dots."""

    size = (3, 2)
    draws = 0

    def setup(self, figure):
        self.top = self.slider("Top", 0, 10, 10)
        self.divisor = self.slider("Divisor", 0, 5, 1, step=1)
        self.preset = self.button("Preset", lambda: (self.top.set_trait("value", 7), self.points.set(1, 1)))
        self.axes = figure.subplots()
        self.points = Points(self.axes, [5], [5])

    def draw(self):
        self.draws += 1
        self.axes.set(xlim=(0, 10), ylim=(-1, self.top.value))
        self.axes.plot(self.points.x, self.points.y, "o")
        self.axes.bar([2], [1 / self.divisor.value], label="Bar")

    def send(self, kind, x, y):
        self.handle({"kind": kind, "at": self.axes.transData.transform((x, y)) / self.figure.bbox.size})


@pytest.fixture
def dots():
    return Dots()


@pytest.mark.parametrize("pixels", [300, 900])
def test_points_are_added_dragged_and_removed_at_any_resolution(dots, pixels):
    dots.handle({"kind": "resize", "pixels": pixels})
    assert dots.figure.bbox.width == pixels
    dots.send("press", 8, 2)
    dots.send("press", 5.2, 5)
    dots.send("move", 30, 7)
    assert (dots.points.x, dots.points.y) == (pytest.approx([10, 8]), pytest.approx([7, 2]))
    dots.send("remove", 1, 1)
    dots.send("press", -3, 1)
    dots.send("remove", 8, 2)
    assert dots.points.x == pytest.approx([10])


def test_a_frame_leaves_nothing_behind(dots):
    first = dots.canvas.frame
    dots.divisor.value = 3
    assert dots.canvas.frame != first
    dots.divisor.value = 1
    assert dots.canvas.frame == first


def test_the_background_is_redrawn_only_when_the_axes_change(dots):
    background = dots.painter.background
    dots.divisor.value = 2
    assert dots.painter.background is background
    dots.top.value = 4
    assert dots.painter.background is not background


def test_an_error_shows_beside_the_last_good_frame_and_then_clears(dots):
    frame = dots.canvas.frame
    dots.divisor.value = 0
    assert dots.canvas.error.startswith("ZeroDivisionError")
    assert dots.canvas.frame == frame
    dots.divisor.value = 1
    assert (dots.canvas.error, dots.canvas.frame) == ("", frame)


def test_an_action_that_moves_controls_draws_once(dots):
    dots.preset.click()
    assert (dots.draws, dots.top.value) == (2, 7)


def test_too_many_points_are_refused_in_words(dots):
    dots.points.set(np.zeros(MAX_POINTS), np.zeros(MAX_POINTS))
    dots.send("press", 5, 5)
    assert "Remove one" in dots.canvas.error
    assert len(dots.points.x) == MAX_POINTS
