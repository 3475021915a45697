import numpy as np
import pandas as pd
import pytest

import rlearn as rl

mtcars = rl.data("mtcars")
x, exposure = mtcars[["hp", "qsec"]], np.log(mtcars["wt"])


@pytest.mark.parametrize(("response", "family"), [("mpg", "gaussian"), ("am", "binomial"), ("carb", "poisson")])
def test_without_a_penalty_an_offset_works_as_in_glm(response, family):
    formula = f"{response} ~ hp + qsec + offset(log(wt))"
    model, plain = rl.fit(formula, mtcars, method="lasso", lambda_=0, family=family), rl.glm(formula, family, mtcars)
    assert np.allclose(model.coef(), plain.coef(), rtol=1e-4)
    assert np.allclose(model.predict(mtcars[:5], type="link"), plain.predict(mtcars[:5]), rtol=1e-4)


def test_new_offsets_go_with_their_rows():
    model = rl.glmnet(x, mtcars["carb"], "poisson", offset=exposure)
    expected = model.predict(s=0.1)
    rows, offset = x.copy(), exposure.copy()
    rows.iloc[1, 0] = offset.iloc[3] = expected.iloc[[1, 3]] = np.nan
    pd.testing.assert_series_equal(model.predict(rows, s=0.1, newoffset=offset), expected)
    for options in ({}, {"newoffset": [1, 2]}, {"newoffset": exposure[::-1]}):
        with pytest.raises(rl.RlearnError, match="newoffset"):
            model.predict(x, **options)


def test_an_offset_that_cannot_be_used_is_refused():
    with pytest.raises(rl.RlearnError, match="fitted with an offset"):
        rl.glmnet(x, mtcars["mpg"]).predict(x, newoffset=exposure)
    with pytest.raises(rl.RlearnError, match="multinomial"):
        rl.glmnet(x, mtcars["cyl"], "multinomial", offset=exposure)


def test_tuning_and_storing_keep_the_offset(tmp_path):
    frame = mtcars.assign(rest=mtcars["mpg"] - mtcars["wt"])
    formulas = "mpg ~ hp + qsec + offset(wt)", "rest ~ hp + qsec"
    model, plain = (rl.train(formula, frame, method="lasso", seed=1) for formula in formulas)
    assert np.allclose(model.results["RMSE"], plain.results["RMSE"])
    rl.save_model(model, tmp_path / "model")
    assert np.allclose(rl.load_model(tmp_path / "model").predict(frame), plain.predict(frame) + frame["wt"])
