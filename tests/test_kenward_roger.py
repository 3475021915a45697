"""The choice of degrees of freedom for the means of lmer. R's numbers are in tests/parity."""

import numpy as np
import pytest

import rlearn as rl
from rlearn.errors import ArgumentError, LimitError


def test_weights_act_as_a_scaling_of_the_rows():
    cars = rl.data("mtcars")
    root = np.sqrt(cars["carb"])
    scaled = cars.assign(root=root, mpg=root * cars["mpg"], wt=root * cars["wt"])
    weighted = rl.lmer("mpg ~ wt + (1 | cyl)", cars, weights=cars["carb"])
    plain = rl.lmer("mpg ~ 0 + root + wt + (0 + root | cyl)", scaled)
    found = rl.emmeans(weighted, "wt", at={"wt": 3}).table
    expected = rl.emmeans(plain, "wt", at={"wt": 3, "root": 1}).table
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_the_method_follows_the_size_and_the_covariance(monkeypatch):
    model = rl.lmer("mpg ~ factor(am) + (1 | cyl)", rl.data("mtcars"))
    assert "method: satterthwaite" in repr(rl.emmeans(model, "am", vcov=rl.vcov(model)))
    with pytest.raises(ArgumentError, match="lmer_df must be"):
        rl.emmeans(model, "am", lmer_df="exact")
    monkeypatch.setattr("rlearn.models.mixed.kenward_roger.MOST_ROWS", 31)
    assert "method: asymptotic" in repr(rl.emmeans(model, "am"))
    with pytest.raises(LimitError):
        rl.emmeans(model, "am", lmer_df="kenward-roger")
