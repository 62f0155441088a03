"""What lesson 9 says that the learner will see."""

import numpy as np
import pytest

from gpkit import approximate, subset
from gpkit.teaching.explorers.how_many import SIZES, errors
from gpkit.teaching.explorers.inducing import LAYOUTS, Inducing
from gpkit.teaching.explorers.wall import BYTES, Wall, in_units
from gpkit.teaching.long_log import GRID, HOURS, PRIOR, Y, exact


def bound(z, method="variational"):
    return approximate(PRIOR, HOURS, Y, z, method).log_marginal_likelihood


def test_figures_in_the_prose(prose, states):
    assert all(in_units(8 * n**2, BYTES) in prose("09_large_data") for n in (10**6, 50_000))
    assert states("09_large_data", f"{len(HOURS)}")
    assert states("09_large_data", f"{PRIOR.kernel.length_scale}, {PRIOR.noise_sd}")


def test_the_wall_carries_the_last_measurement_on_as_a_cube(figures):
    wall = Wall([1000, 2000], [0.03, 0.1])
    assert figures(wall.canvas.readout)[:3] == [10_000, 12, 21]
    wall.speed.value = 1000
    assert wall.time_for(100_000) == pytest.approx(12.5)


def test_subsets_cover_the_range_in_the_order_stated():
    def width(size, method):
        chosen = (subset(HOURS, size, method, seed) for seed in range(4))
        return np.mean([PRIOR.condition(HOURS[rows], Y[rows]).curve(GRID).sd for rows in chosen])

    assert width(12, "even") < width(12, "clustered") < width(12, "random")
    assert width(25, "even") / width(100, "even") == pytest.approx(2, abs=0.3)


def test_six_points_can_meet_the_challenge(states):
    assert states("09_large_data", "-1700")
    assert bound(LAYOUTS["6, crowded"]) < -1700 < bound(LAYOUTS["6, spread out"])


def test_the_bound_stays_below_the_exact_value_and_fitc_does_not():
    assert all(bound(z) < exact()[1] for z in LAYOUTS.values())
    assert bound(LAYOUTS["24, spread out"]) == pytest.approx(exact()[1], abs=0.2)
    assert bound(LAYOUTS["12, spread out"], "fitc") > exact()[1]


def test_too_few_points_pinch_the_band_off_the_exact_mean():
    z = LAYOUTS["6, spread out"]
    curve = approximate(PRIOR, HOURS, Y, z).curve(z)
    assert np.any(np.abs(np.interp(z, GRID, exact()[0].mean) - curve.mean) > 2 * curve.sd)


def test_dragging_a_point_sideways_changes_the_fit(figures):
    explorer = Inducing()
    before = bound(explorer.points.x)
    to_share = explorer.axes.transData + explorer.figure.transFigure.inverted()
    for kind, place in [("press", (explorer.points.x[1], explorer.points.y[1])), ("move", (7, 2.5))]:
        explorer.handle({"kind": kind, "at": to_share.transform(place).tolist()})
    assert explorer.points.x == pytest.approx([0.2, 7, 1.8, 2.6, 3.4, 4.2])
    assert bound(explorer.points.x) != before
    assert round(bound(explorer.points.x), 1) in figures(explorer.canvas.readout)


@pytest.mark.parametrize("length_scale", [0.25, 0.5, 1])
def test_the_bend_follows_the_length_scale_and_not_the_count(length_scale):
    few, many = (np.array(errors(length_scale, count)[1]) for count in (1000, 10_000))
    for error in (few, many):
        assert 0.75 <= SIZES[np.argmax(error < 1.2 * error[-1])] * length_scale / 10 <= 2
    assert many[-1] < few[-1] / 2
