"""Design matrices, as formulaic builds them."""

import pandas as pd
import pytest

import rlearn as rl


@pytest.mark.parametrize("formula", ["~ poly(wt, 2) * factor(cyl) + hp", "~ 0 + ordered(gear):wt + factor(am)", "~ 1"])
def test_a_matrix_built_in_blocks_is_the_one_built_whole(formula, monkeypatch):
    rows = pd.concat([rl.data("mtcars")] * 200, ignore_index=True)
    whole = rl.model_matrix(formula, rows)
    monkeypatch.setattr("rlearn.formula.design._CELLS_PER_RUN", 1)
    monkeypatch.setattr("rlearn.formula.design._CELLS_PER_BLOCK", 5000 * whole.shape[1])
    pd.testing.assert_frame_equal(rl.model_matrix(formula, rows), whole)
