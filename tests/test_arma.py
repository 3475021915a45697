"""The filter's shortcut for complete series agrees with the whole state space."""

import numpy as np
import pytest

from rlearn.engines.arma import Orders


@pytest.mark.parametrize(("differences", "seasonal_differences"), [(1, 0), (2, 0), (0, 1), (1, 1)])
def test_the_shortcut_changes_nothing(differences, seasonal_differences):
    y, parameters = 50 + np.random.default_rng(0).normal(size=60).cumsum(), np.array([0.5, -0.3, 0.4])
    form = Orders((1, differences, 1), (0, seasonal_differences, 1), 4)
    for short, whole in zip(form.filtered(y, parameters), form.filtered(y, parameters, ahead=1), strict=True):
        np.testing.assert_allclose(short, whole[:-1], atol=1e-7)
