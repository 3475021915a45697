"""Smoothing splines and additive models: their laws, their refusals and their plots. R's numbers are in parity/."""

import io

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import splines


def example(seed=0, rows=150):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-2, 2, (rows, 3)).round(2), columns=list("abc"))
    y = np.sin(2 * frame["a"]) + frame["b"] ** 2 + random.normal(0, 0.5, rows)
    return frame.assign(y=y, g=random.choice(list("uvw"), rows), w=random.integers(1, 4, rows), high=y > 1)


@pytest.mark.parametrize("seed", range(4))
def test_banded_leverages_are_those_of_the_whole_matrix(seed):
    random = np.random.default_rng(seed)
    at, weights = np.sort(random.uniform(size=30)), random.uniform(0.5, 2, 30)
    weighted = splines.Weighted(splines.Basis(at, np.r_[0:29:2, 29]), weights)
    smoother = weighted.penalised(weighted.lambda_at(random.uniform()))
    matrix = weighted.basis.matrix @ smoother.coefficients(np.diag(weights))
    np.testing.assert_allclose(smoother.unit_leverages() * weights, matrix.diagonal(), rtol=1e-7)
    assert smoother.trace == pytest.approx(matrix.trace())


def test_derivatives_are_slopes_within_and_beyond_the_data():
    d, at = example(), np.array([-3, -0.513, 1.237, 4])
    spline = rl.smooth_spline(d["a"], d["y"], df=6)
    for order in (0, 1):
        slopes = (spline.predict(at + 1e-5, order) - spline.predict(at - 1e-5, order)) / 2e-5
        np.testing.assert_allclose(spline.predict(at, order + 1), slopes, atol=1e-5)
    assert spline.hatvalues().sum() == pytest.approx(spline.df)
    assert spline.call == "smooth.spline(x = d$a, y = d$y, df = 6)"


@pytest.mark.parametrize("seed", range(3))
def test_whole_weights_are_repeated_rows(seed):
    d, formula = example(seed), "y ~ s(a) + lo(b) + g"
    repeated = rl.gam(formula, data=d.loc[d.index.repeat(d["w"])])
    np.testing.assert_allclose(rl.gam(formula, data=d, weights="w").fitted(), repeated.predict(d), atol=1e-4)


@pytest.mark.parametrize("formula", ["high ~ s(a) + lo(b, degree = 2) + g", "high ~ lo(a, b) + offset(c)"])
def test_new_data_terms_and_stored_models_agree_with_the_fit(formula, tmp_path):
    d = example(rows=300).assign(high=lambda d: d["high"] ^ (d.index % 5 == 0))
    d.loc[3, "a"] = np.nan
    model = rl.gam(formula, rl.binomial, d, na_action="exclude")
    rl.save_model(model, tmp_path / "model")
    stored = rl.load_model(tmp_path / "model")
    pd.testing.assert_series_equal(stored.predict(d), model.predict(), atol=1e-4)
    assert repr(rl.summary(stored)) == repr(rl.summary(model))
    terms = model.predict(d, "terms")
    total = terms.sum(axis=1, skipna=False) + terms.attrs["constant"] + (d["c"] if "offset" in formula else 0)
    np.testing.assert_allclose(total, model.predict(), atol=1e-4)
    assert model.predict(d.iloc[[7]]).item() == pytest.approx(model.predict()[7], abs=1e-4)


def test_the_aic_of_counts_is_that_of_glm():
    arguments = "cbind(carb, gear) ~ wt", rl.binomial, rl.data("mtcars")
    assert rl.gam(*arguments).aic == pytest.approx(rl.glm(*arguments).aic)


def test_x_alone_holds_both_variables_or_the_response():
    assert rl.smooth_spline(rl.data("cars")).df == pytest.approx(2.635278)
    assert rl.smooth_spline([1, 3, 2, 5, 4, 7, 9, 8, 8], df=3).x.tolist() == list(range(1, 10))


def test_a_large_mean_does_not_merge_values():
    d = example()
    far = rl.gam("y ~ s(a)", data=d.assign(a=d["a"] + 1e6))
    np.testing.assert_allclose(far.fitted(), rl.gam("y ~ s(a)", data=d).fitted(), atol=1e-4)


def test_tuning_chooses_the_smoothness():
    assert rl.tune("gam", "y ~ s(a) + s(b)", example(), {"df": [1, 5]}, seed=1).best_parameters["df"] == 5


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ s(w)", "four distinct values"),
        ("y ~ s(g)", "only numbers"),
        ("y ~ s(a, b)", "use lo"),
        ("y ~ s(a, 0.5)", "at least 1"),
        ("y ~ s(a, 500)", "distinct values"),
        ("y ~ s(a, k = 5)", "mgcv"),
        ("y ~ s(a):g", "term of its own"),
        ("y ~ lo(a, 0.5)", "by name"),
        ("y ~ lo(a, span = 0.01)", "larger span"),
        ("y ~ s(a, 55) + s(b, 55) + s(c, 55)", "degrees of freedom"),
    ],
)
def test_bad_terms_are_named(formula, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.gam(formula, data=example())


def test_other_methods_refuse_smooth_terms():
    with pytest.raises(rl.FormulaError, match="Use gam"):
        rl.lm("y ~ s(a)", example())


@pytest.mark.parametrize(
    "options", [{"df": 1}, {"df": 4, "spar": 1}, {"nknots": 900}, {"nknots": 9, "all_knots": True}]
)
def test_bad_spline_settings_are_refused(options):
    with pytest.raises(rl.ArgumentError, match=next(iter(options))):
        rl.smooth_spline(example()["a"], example()["y"], **options)


def test_a_local_fit_warns_beyond_its_data():
    with pytest.warns(rl.RlearnWarning, match="beyond the data"):
        rl.gam("y ~ lo(a)", data=example()).predict({"a": [3]})


@pytest.mark.parametrize("loading", ["library(mgcv)", "require('mgcv')", "pacman::p_load(MASS, mgcv)"])
def test_the_gam_of_mgcv_is_never_ported_as_ours(loading):
    (problem,) = rl.port(f"{loading}\ngam(mpg ~ s(wt), data = mtcars)", literal=True).problems
    assert "another method" in problem.text


def test_each_main_effect_has_a_panel_with_its_band():
    model = rl.gam("y ~ s(a) + lo(b, c) + g + w:g", data=example())
    picture = rl.plot(model, residuals=True)
    picture.save(io.BytesIO(), "png", dpi=30, verbose=False)
    assert list(picture.data["term"].unique()) == ["s(a)", "lo(b, c)", "g"]
    errors = model.predict(type="terms", se_fit=True).se_fit
    np.testing.assert_allclose(picture.data["margin"][:150], 2 * errors["s(a)"])
