"""Linear models, beyond what the parity cases show."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import rlearn as rl

mtcars = rl.data("mtcars")


def large(rows=9000):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("yabc"))
    return frame.assign(g=random.choice(list("pqrs"), rows), w=random.uniform(size=rows), ab=frame["a"] + frame["b"])


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize("formula", ["y ~ a + b + ab + c * g", "y ~ ab + (a + b + c + g + poly(w, 9))^2"])
def test_many_chunks_give_the_answer_of_one_dense_solve(formula):
    data = large(30_000)
    model = rl.lm(formula, data, weights="w")
    estimated = rl.coef(model).dropna()
    x, root = rl.model_matrix(model)[estimated.index].to_numpy(), np.sqrt(data["w"].to_numpy())
    assert rl.coef(model).isna().sum() == 1
    np.testing.assert_allclose(estimated, np.linalg.lstsq(x * root[:, None], data["y"] * root)[0], rtol=1e-7, atol=1e-9)
    assert rl.hatvalues(model).sum() == pytest.approx(len(estimated))


@given(st.permutations(range(32)), st.permutations(["wt", "hp", "cyl", "mpg"]))
def test_row_and_column_order_change_nothing(rows, columns):
    formula = "mpg ~ poly(hp, 2) + wt * factor(cyl)"
    shuffled, model = rl.lm(formula, mtcars.iloc[rows][columns]), rl.lm(formula, mtcars)
    pd.testing.assert_series_equal(rl.coef(shuffled), rl.coef(model))
    pd.testing.assert_series_equal(rl.rstudent(shuffled), rl.rstudent(model).iloc[rows])


def test_aliased_columns_warn_at_the_fit_and_where_a_prediction_needs_them():
    data = large(50)
    with pytest.warns(rl.RlearnWarning, match="ab is constant or a combination") as caught:
        model = rl.lm("y ~ a + b + ab", data)
    assert caught[0].filename == __file__
    np.testing.assert_allclose(rl.predict(model, data), rl.fitted(model))
    with pytest.warns(rl.RlearnWarning, match="depend on a coefficient that is NA"):
        rl.predict(model, data.assign(ab=1))
    with pytest.raises(rl.DataError, match="ab is"):
        rl.lm("y ~ a + b + ab", data, singular_ok=False)


def test_to_statsmodels_is_the_same_fit():
    model = rl.lm("mpg ~ 0 + factor(cyl) + wt + offset(hp / 100)", mtcars, weights="carb - 1")
    theirs, summary = rl.to_statsmodels(model), rl.summary(model)
    np.testing.assert_allclose(np.column_stack([theirs.params, theirs.bse]), summary.coefficients.iloc[:, :2])
    assert theirs.df_resid == model.df_residual and theirs.rsquared == pytest.approx(summary.r_squared)


def test_update_changes_arguments_and_the_call():
    manual = mtcars[mtcars["am"] == 1]
    model = rl.update(rl.lm("mpg ~ wt", mtcars, weights="hp"), "log(.) ~ . + qsec", data=manual, weights=None)
    assert model.call == "lm(formula = log(mpg) ~ wt + qsec, data = manual)"
    pd.testing.assert_series_equal(rl.coef(model), rl.coef(rl.lm("log(mpg) ~ wt + qsec", manual)))


def test_step_keeps_its_rows_and_records_its_path():
    air = rl.data("airquality")
    model = rl.step(rl.lm("Wind ~ Ozone + Solar.R + Day", air), trace=0, k=5)
    assert model.formula == "Wind ~ Ozone" and rl.nobs(model) == 111
    assert model.step_path["Step"].tolist() == ["", "- Day", "- Solar.R"]
    assert rl.predict(model, {"Ozone": [30]}).notna().all()
    with pytest.warns(rl.RlearnWarning, match="missing in 37 rows"):
        assert rl.nobs(rl.step(rl.lm("Wind ~ 1", air), "~ Ozone", trace=0)) == 116


def test_models_on_different_rows_are_not_compared():
    air = rl.data("airquality")
    small, big = rl.lm("Temp ~ Wind", air), rl.lm("Temp ~ Wind + Ozone", air)
    with pytest.raises(rl.DataError, match="153 and 116"):
        rl.anova(small, big)
    with pytest.warns(rl.RlearnWarning, match="different numbers of rows"):
        assert rl.aic(small, big).index.tolist() == ["small", "big"]


def test_prediction_interval_uses_the_new_weights():
    model = rl.lm("mpg ~ wt", mtcars, weights="hp")
    own, given = rl.predict(model, interval="prediction"), rl.predict(model, mtcars, interval="pred", weights="hp")
    pd.testing.assert_frame_equal(own, given)


def test_tidy_keeps_aliased_rows_and_augment_pads_excluded_ones():
    with pytest.warns(rl.RlearnWarning):
        table = rl.tidy(rl.lm("mpg ~ wt + I(2 * wt)", mtcars), conf_int=True)
    assert table.iloc[2, 1:].isna().all() and table.columns[-1] == "conf.high"
    augmented = rl.augment(rl.lm("Ozone ~ Wind", rl.data("airquality"), na_action="exclude"))
    assert len(augmented) == 153 and augmented[".cooksd"].isna().sum() == 37
