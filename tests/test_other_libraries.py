"""Models handed to scikit-learn and statsmodels."""

import numpy as np
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.ensemble import BaggingClassifier
from sklearn.utils.estimator_checks import check_estimator

import rlearn as rl

cars = rl.data("mtcars").assign(w=[1, 2] * 16)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("method", "task"), [("lm", None), ("lda", None), ("knn", "classification")])
def test_scikit_learn_accepts_the_estimator(method, task):
    results = check_estimator(rl.as_sklearn("y ~ .", method, task=task), on_fail=None, on_skip=None)
    assert len(results) > 40 and [one["check_name"] for one in results if one["status"] == "failed"] == []


def test_the_data_never_change_the_task():
    x, estimator = cars[["wt", "hp"]], rl.as_sklearn("target ~ .", "knn")
    assert is_classifier(estimator) and estimator.fit(x, cars["gear"]).model_.task == "classification"
    assert BaggingClassifier(estimator, random_state=1).fit(x, cars["am"]).score(x, cars["am"]) > 0.6
    for numbers in ("mpg", "hp"):
        with pytest.raises(rl.DataError, match='task="regression"'):
            estimator.fit(x, cars[numbers])
    assert is_regressor(rl.as_sklearn("log(mpg) ~ wt", "knn"))


# R's AIC, first fitted value and standard error of the slope
@pytest.mark.parametrize(
    ("formula", "family", "weights", "expected"),
    [
        ("cbind(gear, carb) ~ wt", "binomial", "w", (124.5597281508, 0.6320676281, 0.1253365993)),
        ("gear/(gear+carb) ~ wt + offset(hp/100)", "binomial", "gear + carb", (116.49412692, 0.5899116, 0.15633438)),
        ("am ~ wt", "binomial", "w", (27.4562053543, 0.8858818091, 1.5925093664)),
        ("carb ~ wt + offset(log(gear))", "poisson", "w", (158.44348948566, 2.36816798119, 0.08533100111)),
    ],
)
def test_statsmodels_keeps_totals_weights_and_offsets(formula, family, weights, expected):
    theirs = rl.to_statsmodels(rl.glm(formula, family, cars, weights=weights))
    np.testing.assert_allclose((theirs.aic, theirs.fittedvalues.iloc[0], theirs.bse.iloc[1]), expected, rtol=1e-3)


def test_statsmodels_keeps_the_offset_of_least_squares():
    theirs = rl.to_statsmodels(rl.lm("mpg ~ wt + offset(hp/100)", cars, weights="w"))
    np.testing.assert_allclose((theirs.fittedvalues.iloc[0], theirs.bse.iloc[1]), (23.6217180441, 0.6170550761))
    np.testing.assert_allclose(theirs.fittedvalues + theirs.resid, cars["mpg"])
    np.testing.assert_allclose(theirs.predict(), theirs.get_robustcov_results("HC3").fittedvalues)
