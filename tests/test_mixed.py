"""Mixed models: what R's recorded answers cannot show."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines.mixed import system
from rlearn.engines.mixed.search import jacobian
from tests.parity.harness import frame

CROSSED = "y ~ x + (x | g) + (x | h)"


def crossed(seed=0, rows=300):
    random = np.random.default_rng(seed)
    x, g, h = random.normal(size=rows), random.integers(20, size=rows), random.integers(10, size=rows)
    effects = random.normal(size=(4, 20))
    y = effects[0, g] + effects[1, h] + (1 + effects[2, g] + effects[3, h]) * x + random.normal(size=rows)
    return pd.DataFrame({"y": y, "x": x, "g": g, "h": h, "w": random.uniform(1, 3, rows)})


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_is_that_of_the_marginal_normal(seed):
    from scipy.stats import multivariate_normal

    d = crossed(seed, 150)
    model = rl.lmer(CROSSED, d, reml=False, weights="w")
    x = np.column_stack([np.ones(len(d)), d["x"]])
    covariance = np.diag(rl.sigma(model) ** 2 / d["w"])
    for name in "gh":
        is_shared = np.equal.outer(d[name].to_numpy(), d[name].to_numpy())
        covariance += is_shared * (x @ rl.var_corr(model)[name].to_numpy() @ x.T)
    assert rl.log_lik(model) == pytest.approx(multivariate_normal(x @ rl.fixef(model), covariance).logpdf(d["y"]))


@pytest.mark.parametrize("reml", [True, False])
def test_the_gradient_is_exact(reml):
    likelihood = rl.lmer(CROSSED, crossed(), reml, weights="w")._likelihood()
    theta = np.random.default_rng(1).normal(size=6)
    numerical = jacobian(lambda point: likelihood._profiled(point)[0], theta, 1e-6)
    np.testing.assert_allclose(likelihood._profiled(theta)[1], numerical, rtol=1e-5)


def test_sparse_and_dense_products_agree(monkeypatch):
    dense = rl.lmer(CROSSED, crossed())
    monkeypatch.setattr(system, "DENSE_CELLS", 0)
    monkeypatch.setattr(system, "_CELLS_PER_RUN", 200)
    pd.testing.assert_frame_equal(rl.lmer(CROSSED, crossed()).ranef().tidy(), dense.ranef().tidy(), atol=1e-6)


def test_units_and_origins_change_nothing():
    d = crossed()
    moved = d.assign(x=(d["x"] + 2000) * 1e5, y=d["y"] * 1e-6 + 1, w=d["w"] * 1e8)
    expected = rl.fitted(rl.lmer(CROSSED, d, weights="w"))
    np.testing.assert_allclose((rl.fitted(rl.lmer(CROSSED, moved, weights="w")) - 1) * 1e6, expected, atol=1e-5)


@pytest.mark.parametrize("spread", [1, 30, 1000])
def test_a_balanced_design_gives_the_mean_squares(spread):
    random, g = np.random.default_rng(0), np.repeat(np.arange(30), 5)
    d = pd.DataFrame({"g": g, "y": spread * random.normal(size=30)[g] + random.normal(size=150)})
    model, within = rl.lmer("y ~ 1 + (1 | g)", d), d.groupby("g")["y"].var().mean()
    expected = [d.groupby("g")["y"].mean().var() - within / 5, within]
    np.testing.assert_allclose(rl.var_corr(model).tidy()["vcov"], expected, rtol=1e-4)
    assert model.contrast_df([1]) == pytest.approx(29, rel=1e-3)


def test_a_row_of_no_weight_is_left_out():
    d = crossed().assign(w=np.arange(300) % 5)
    kept = rl.lmer(CROSSED, d[d["w"] > 0], weights="w")
    assert rl.log_lik(rl.lmer(CROSSED, d, weights="w")) == pytest.approx(rl.log_lik(kept))


def test_fit_picks_the_mixed_model():
    d = crossed()
    assert rl.fit("y ~ x + (1 | g)", d).method == "lmer"
    assert rl.fit("I(y > 0) ~ x + (1 | g)", d).family.family == "binomial"
    assert rl.fit("round(w) ~ x + (1 | g)", d.assign(w=d["g"]), family="poisson").family.link == "log"


@pytest.mark.parametrize("function", [rl.lm, rl.glm, rl.rpart, rl.model_matrix])
def test_other_functions_point_here(function):
    with pytest.raises(rl.FormulaError, match="Use lmer or glmer"):
        function("y ~ x + (1 | g)", data=crossed())


def test_new_groups():
    model, new = rl.lmer("y ~ x + (1 | g/h)", crossed()), {"x": [0, 0, 0], "g": [99, 3, np.nan], "h": [1, 99, 1]}
    with pytest.raises(rl.DataError, match=r"'1:99'.*allow_new_levels"):
        rl.predict(model, new)
    average = rl.fixef(model).iloc[0]
    expected = [average, average + rl.ranef(model).g.loc["3"].item(), np.nan]
    np.testing.assert_allclose(rl.predict(model, new, allow_new_levels=True), expected)
    assert rl.predict(model, {"x": [0]}, re_form="NA").item() == average
    with pytest.raises(rl.FormulaError, match="re_form"):
        rl.predict(model, re_form="~ (x | g)")


def test_a_singular_fit_warns():
    d = pd.DataFrame({"y": [1.0, 2, 4] * 4, "g": np.repeat(range(4), 3)})
    with pytest.warns(rl.RlearnWarning, match="singular"):
        model = rl.lmer("y ~ (1 | g)", d)
    assert rl.is_singular(model) and rl.var_corr(model).g.iloc[0, 0] == 0
    assert rl.confint(model, ".sig01").iloc[0, 0] == 0


@pytest.mark.parametrize("formula", [CROSSED, "I(y > 0) ~ x + (1 | g)"])
def test_no_convergence_warns(formula):
    with pytest.warns(rl.RlearnWarning, match="did not converge"):
        assert "failed to converge" in repr(rl.fit(formula, crossed(), maxit=1))


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ x", {"method": "lmer"}, "needs a random term"),
        ("y ~ x * (1 | g)", {}, "interaction"),
        ("y ~ (0 | g)", {}, "before the bar"),
        ("y ~ (x | 1)", {}, "must follow the bar"),
        ("y ~ (1 | w)", {}, "300 random effects for 300 rows"),
        ("y ~ (1 | I(w > 0))", {}, "single group"),
        ("x ~ I(2 * x) + (1 | g)", {}, "exactly"),
        ("y ~ (1 | g)", {"pre_process": "scale"}, "pre_process"),
        ("w ~ (1 | g)", {"family": "Gamma"}, "binomial and poisson"),
        ("w ~ (1 | g)", {"family": "poisson"}, "whole counts"),
        ("factor(h) ~ (1 | g)", {}, "two classes"),
        ("I(y > 0) ~ (x | g)", {"n_agq": 5}, "single random effect"),
    ],
)
def test_bad_models_are_named(formula, options, words):
    with pytest.raises(rl.RlearnError, match=words):
        rl.fit(formula, crossed(), **options)


def test_reml_fits_with_other_fixed_effects_are_not_compared():
    large = rl.lmer("y ~ x + (1 | g)", crossed())
    with pytest.raises(rl.ArgumentError, match="refit=True"):
        rl.anova(large, rl.update(large, ". ~ . - x"), refit=False)


def test_a_stored_model_keeps_its_groups(tmp_path):
    sleep = frame("sleepstudy")
    model = rl.lmer("Reaction ~ Days + (Days || Subject)", sleep, satterthwaite=True)
    rl.save_model(model, tmp_path / "model")
    copy = rl.load_model(tmp_path / "model")
    assert repr(rl.summary(copy)) == repr(rl.summary(model))
    pd.testing.assert_series_equal(rl.predict(copy, sleep), rl.fitted(model))


@pytest.mark.parametrize("which", ["qq", "ranef"])
def test_plots_draw(which):
    assert rl.plot(rl.lmer(CROSSED, crossed()), which).draw().axes
