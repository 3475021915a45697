"""Jittered plots are the same each time, and leave numpy's shared stream alone."""

import numpy as np
import pandas as pd

import rlearn as rl
from rlearn.plots.scores import fold_plot


def test_jitter_has_a_seed_of_its_own():
    fit = rl.plot_fit(rl.lm("mpg ~ factor(am)", rl.data("mtcars")))
    folds = fold_plot(pd.DataFrame({"a": [1.0, 2, 3], "b": [2.0, 4, 5]}), "RMSE", "Folds")
    np.random.seed(0)
    expected = np.random.random()
    for picture in (fit, folds):
        np.random.seed(0)
        picture.draw()
        assert np.random.random() == expected
