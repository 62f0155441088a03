"""What lesson 12 says that its figures show."""

import numpy as np

from gpkit.teaching.explorers.two_outputs import TwoOutputs


def test_a_relative_leaves_the_own_part_unknown(states, figures, readout):
    explorer = TwoOutputs()
    explorer.points.set(np.linspace(6, 12, 60), np.zeros(60))
    assert 0.44 in figures(readout(explorer)) and states("12_multi_output", "0.44")
