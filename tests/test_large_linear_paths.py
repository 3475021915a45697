"""The paths that large linear, multinomial, penalised and mixed fits take give the answers of the plain ones."""

import warnings

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import least_squares, multinomial_search, sparse_predictors
from rlearn.engines.mixed import system
from rlearn.models.linear import submodels
from rlearn.models.multinomial import estimation


def synthetic(seed=0, rows=2500, strength=1.0):
    random = np.random.default_rng(seed)
    x, g, h = random.normal(size=(rows, 3)), random.integers(12, size=rows), random.integers(30, size=rows)
    scores = strength * x @ random.normal(size=(3, 4)) + random.gumbel(size=(rows, 4))
    level = x[:, 0] + random.normal(size=12)[g] * (1 + x[:, 1]) + random.normal(size=30)[h]
    frame = pd.DataFrame({"u": x[:, 0], "v": 2000 + x[:, 1], "t": 1e-3 * x[:, 2], "slope": x[:, 1]})
    return frame.assign(
        g=[f"g{code}" for code in g],
        h=[f"h{code}" for code in h],
        w=random.integers(3, size=rows),
        kind=np.array(list("abcd"))[scores.argmax(axis=1)],
        y=level + random.normal(size=rows),
        yes=level + random.logistic(size=rows) > 0,
        count=random.poisson(np.exp(level / 4)),
    )


@pytest.mark.parametrize(
    ("formula", "weights", "needs_qr"),
    [
        ("y ~ u * g + t + h", None, False),
        ("y ~ u + g", "w", False),
        ("y ~ u + I(u + slope / 60)", None, False),
        ("y ~ u + late", None, False),
        ("y ~ u + v", None, True),
        ("y ~ u + I(2 * u)", None, True),
        ("y ~ u + I(u + late * 1e-4)", None, True),
        ("y ~ I(u * 1e-152) + g", None, True),
        ("I(u + y * 1e-4) ~ u", None, True),
    ],
)
@pytest.mark.filterwarnings("ignore:I.2 . u. is constant")
def test_lm_takes_cross_products_only_where_they_are_as_good(formula, weights, needs_qr, monkeypatch):
    data = synthetic(rows=50_000).assign(late=np.arange(50_000) > 49_000)
    used = []
    factor = least_squares.triangular_factor
    monkeypatch.setattr(least_squares, "triangular_factor", lambda chunks: used.append(1) or factor(chunks))
    found = rl.lm(formula, data, weights=weights)
    assert bool(used) == needs_qr
    monkeypatch.setattr(submodels, "MANY_ROWS", np.inf)
    expected = rl.lm(formula, data, weights=weights)
    for question in (rl.coef, rl.deviance, rl.hatvalues, lambda model: rl.anova(model).table):
        np.testing.assert_allclose(question(found), question(expected), rtol=1e-9)


def test_manova_joins_responses_that_took_different_paths(monkeypatch):
    data = synthetic(rows=12_000)
    found = rl.summary(rl.manova("cbind(y, v, t) ~ u + g", data))
    monkeypatch.setattr(submodels, "MANY_ROWS", np.inf)
    assert repr(found) == repr(rl.summary(rl.manova("cbind(y, v, t) ~ u + g", data)))


def fitted_with_warnings(formula, data, **arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return rl.fit(formula, data, "multinom", **arguments), [str(warning.message) for warning in caught]


@pytest.mark.parametrize(
    ("formula", "strength", "arguments"),
    [
        ("kind ~ 1", 1, {}),
        ("kind ~ u + v + t", 1, {}),
        ("kind ~ u + v + t", 12, {}),
        ("kind ~ u * g + t", 1, {"weights": "w"}),
        ("kind ~ u + v + g", 1, {"decay": 0.5}),
        ("kind ~ u + I(2 * u) + slope", 1, {}),
        ("yes ~ u + g", 1, {}),
    ],
)
def test_multinom_goes_straight_to_the_same_optimum(formula, strength, arguments, monkeypatch):
    data = synthetic(strength=strength)
    monkeypatch.delattr(estimation, "minimise")
    found, said = fitted_with_warnings(formula, data, **arguments)
    monkeypatch.undo()
    monkeypatch.setattr(estimation, "_MANY_ROWS", np.inf)
    by_r, expected = fitted_with_warnings(formula, data, **arguments)
    assert said == expected
    assert -1e-6 < rl.deviance(by_r) - rl.deviance(found) < 0.01
    monkeypatch.undo()
    monkeypatch.setattr(multinomial_search, "_MOST_STEPS", 0)
    by_newton = fitted_with_warnings(formula, data, **arguments)[0]
    assert rl.deviance(found) == pytest.approx(rl.deviance(by_newton), abs=1e-7)
    np.testing.assert_allclose(rl.fitted(found), rl.fitted(by_newton), atol=1e-5)
    np.testing.assert_allclose(rl.coef(found), rl.coef(by_newton), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rows", [1, 3, 200, 2500])
def test_multinom_finds_separation_in_few_rows_or_all(rows, seed):
    data = synthetic(seed)
    data["flag"] = data.index.isin(data.index[data["kind"] == "b"][:rows])
    assert "separate some classes" in fitted_with_warnings("kind ~ u + flag", data)[1][0]


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("yes ~ v + g + h", {}),
        ("yes ~ u + g + h", {"intercept": False, "standardize": False}),
        ("count ~ u + h + offset(slope / 9)", {"family": "poisson", "weights": "w", "alpha": 0.5}),
        ("kind ~ u + t + h", {}),
    ],
)
def test_sparse_predictors_follow_the_dense_path(formula, arguments, monkeypatch):
    data = synthetic(rows=500)
    expected = rl.glmnet(formula, data, nlambda=12, **arguments)
    monkeypatch.setattr(sparse_predictors, "_MANY_COLUMNS", 0)
    assert sparse_predictors.is_worth_keeping_sparse(expected.frame.matrix("predictors"))
    found = rl.glmnet(formula, data, nlambda=12, **arguments)
    np.testing.assert_allclose(found.lambda_, expected.lambda_, rtol=1e-10)
    np.testing.assert_allclose(found.path.coefficients, expected.path.coefficients, rtol=1e-6, atol=1e-8)


@pytest.mark.filterwarnings("ignore:The fit is singular")
@pytest.mark.parametrize("random", ["(1 | g) + (1 | h)", "(slope | g) + (slope | h)"])
def test_crossed_groups_by_pairs_and_by_matrices(random, monkeypatch):
    data = synthetic(rows=300)
    expected = rl.lmer(f"y ~ u + {random}", data)
    monkeypatch.setattr(system, "DENSE_CELLS", 0)
    monkeypatch.setattr(system, "_PAIRS_WORTH_COMPILING", 0)
    found = rl.lmer(f"y ~ u + {random}", data)
    assert float(rl.log_lik(found)) == pytest.approx(float(rl.log_lik(expected)), abs=1e-8)
    np.testing.assert_allclose(rl.fitted(found), rl.fitted(expected), atol=1e-5)
    np.testing.assert_allclose(rl.vcov(found), rl.vcov(expected), atol=1e-6)
