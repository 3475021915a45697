"""A fit to chunks keeps one example row for each level, and must never answer from those as if they were the data."""

import math

import pytest

import rlearn as rl


def test_chunked_regression_refuses_what_needs_rows():
    cars = rl.data("mtcars")
    model = rl.fit("mpg ~ wt + hp", [cars[:15], cars[15:]])
    for needs_rows in (rl.extract_aic, rl.drop1, rl.to_statsmodels, lambda model: rl.add1(model, "~ . + qsec")):
        with pytest.raises(rl.ArgumentError, match="kept no rows"):
            needs_rows(model)


def test_chunked_bayes_claims_no_training_accuracy():
    iris = rl.data("iris")
    model = rl.partial_fit(rl.fit("Species ~ .", iris[::2], method="naive_bayes"), iris[1::2])
    accuracy, nobs = rl.glance(model).iloc[0]
    assert math.isnan(accuracy)
    assert nobs == 150
    assert "classified rightly" not in str(rl.summary(model))
