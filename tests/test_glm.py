"""Generalized linear models: the doors, warnings, errors and the path for large data."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import scoring

CARS = rl.data("mtcars")


def test_call_reads_as_in_r():
    mtcars = rl.data("mtcars")
    expected = "glm(formula = am ~ wt, family = binomial, data = mtcars)"
    assert rl.glm("am ~ wt", rl.binomial, mtcars).call == rl.fit("am ~ wt", mtcars, "logistic").call == expected
    assert 'family = "Gamma"' in rl.glm("mpg ~ wt", "Gamma", mtcars).call


@pytest.mark.parametrize("response", ["am", "factor(am)", "I(am == 1)", "cbind(am, 1 - am)", "ifelse(am, 'y', 'n')"])
def test_spellings_of_two_classes_agree(response):
    np.testing.assert_allclose(rl.coef(rl.glm(f"{response} ~ wt", "binomial", CARS)), [12.04037, -4.02397], rtol=1e-6)


def test_each_door_has_its_default_prediction():
    model, classifier = rl.glm("am ~ wt", rl.binomial, CARS), rl.fit("am ~ wt", CARS, "logistic")
    assert (rl.predict(classifier, CARS) == CARS["am"]).sum() == 29
    assert rl.predict(model, type="class").equals(rl.predict(classifier))
    np.testing.assert_allclose(1 / (1 + np.exp(-rl.predict(model))), rl.predict(classifier, type="prob")["1"])
    assert rl.fit("factor(am) ~ wt", CARS, "glm").family.family == "binomial"


def test_odds_ratios_and_band():
    model = rl.glm("am ~ wt", rl.binomial, CARS)
    table = rl.tidy(model, conf_int=True, exponentiate=True)
    np.testing.assert_allclose(table[["conf.low", "conf.high"]], np.exp(rl.confint(model)))
    band = model.band_for(pd.DataFrame({"wt": [1.0, 3.0, 6.0]}), 0.95)
    assert ((band.lwr > 0) & (band.lwr < band.fit) & (band.fit < band.upr) & (band.upr < 1)).all()


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("I(wt > 3) ~ wt", {"maxit": 100}, "separation"),
        ("vs ~ factor(cyl)", {}, "separation"),
        ("am ~ wt", {"maxit": 2}, "did not converge in 2"),
        ("I(mpg / 40) ~ wt", {}, "not all whole"),
        ("factor(gear) ~ qsec", {}, "3 classes"),
    ],
)
def test_warnings(formula, options, words):
    with pytest.warns(rl.RlearnWarning, match=words):
        rl.glm(formula, rl.binomial, CARS, **options)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: rl.glm("am ~ wt", CARS), "write data="),
        (lambda: rl.glm("am ~ wt", "binomal", CARS), "Did you mean 'binomial'"),
        (lambda: rl.binomial("logt"), "Did you mean 'logit'"),
        (lambda: rl.glm("gear ~ wt", rl.binomial, CARS), "outside 0 to 1"),
        (lambda: rl.glm("am ~ wt", rl.gamma, CARS), "positive values"),
        (lambda: rl.glm("I(-am) ~ wt", rl.poisson, CARS), "negative"),
        (lambda: rl.glm("factor(am) ~ wt", data=CARS), "family=binomial"),
        (lambda: rl.glm("cbind(am, vs) ~ wt", rl.poisson, CARS), "one column"),
        (lambda: rl.glm("am ~ wt", rl.binomial("log"), CARS), "start="),
        (lambda: rl.glm("am ~ wt", rl.binomial, CARS, start=[0]), "needs 2 numbers"),
        (lambda: rl.fit("gear ~ wt", CARS, "logistic"), "multinom"),
        (lambda: rl.step(rl.glm("carb ~ wt", rl.quasipoisson, CARS)), "quasi"),
        (lambda: rl.predict(rl.glm("carb ~ wt", rl.poisson, CARS), type="class"), "two classes"),
    ],
)
def test_errors(attempt, words):
    with pytest.raises(rl.RlearnError, match=words):
        attempt()


@pytest.mark.parametrize(
    ("formula", "family"),
    [("am ~ wt", rl.binomial("probit")), ("carb ~ wt", rl.quasipoisson), ("mpg ~ wt", rl.inverse_gaussian)],
)
def test_statsmodels_agrees(formula, family):
    model = rl.glm(formula, family, CARS, weights="gear", epsilon=1e-13)
    theirs = rl.to_statsmodels(model)
    np.testing.assert_allclose(np.column_stack([theirs.params, theirs.bse]), rl.summary(model).coef().iloc[:, :2], 1e-4)


@pytest.mark.parametrize("shift", [0, 50, 1e6])
def test_cross_products_lose_nothing_against_qr(shift, monkeypatch):
    random = np.random.default_rng(3)
    x, z = random.normal(size=(2, 40_000))
    frame = pd.DataFrame({"x": x + shift, "z": z, "y": x - z + random.logistic(size=len(x)) > 0})
    fast = rl.summary(rl.glm("y ~ x + z", rl.binomial, frame))
    monkeypatch.setattr(scoring, "MANY_ROWS", np.inf)
    exact = rl.summary(rl.glm("y ~ x + z", rl.binomial, frame))
    assert fast.iter == exact.iter
    np.testing.assert_allclose(fast.coef().iloc[:, :2], exact.coef().iloc[:, :2], rtol=1e-10)


def test_unconverged_fit_has_no_profile():
    with pytest.warns(rl.RlearnWarning):
        model = rl.glm("I(wt > 3) ~ wt", rl.binomial, CARS)
    with pytest.raises(rl.DataError, match="no profile intervals"):
        rl.confint(model)
