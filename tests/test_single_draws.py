"""One draw at a time takes a shorter way than many, to the same numbers."""

import numpy as np
import pytest

import rlearn as rl


@pytest.mark.parametrize("draw", [rl.rnorm, rl.runif])
@pytest.mark.parametrize("parameters", [(), (0.5,), (-1, 4.5), (0, 0)])
def test_single_draws_are_those_of_one_call(draw, parameters):
    rl.set_seed(1)
    singly = np.concatenate([draw(1, *parameters) for _ in range(500)])
    rl.set_seed(1)
    assert np.array_equal(singly, draw(500, *parameters))
