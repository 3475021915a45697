"""Distances and directions on a factor map can be read only if both axes have one scale."""

import numpy as np
import pytest

import rlearn as rl


def test_a_unit_is_as_long_on_the_weak_axis_as_on_the_strong_one():
    counts = rl.xtabs("Freq ~ Hair + Eye", rl.tidy(rl.data("HairEyeColor")))
    figure = rl.plot(rl.ca(counts)).draw()
    figure.canvas.draw()
    width, height = np.diff(figure.axes[0].transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert height == pytest.approx(width, rel=0.01)
