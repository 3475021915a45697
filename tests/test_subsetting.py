"""Which rows a fit uses, and what survives an update."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl

CARS = rl.data("mtcars")


@pytest.mark.parametrize(
    ("subset", "rows", "missing"),
    [
        ("1:20", range(20), 0),
        ("-c(1, 2, 40)", range(2, 32), 0),
        ("-(1:29)", range(29, 32), 0),
        ("c(1, 1, 2, 32)", [0, 0, 1, 31], 0),
        ("c(1:5, NA, 40)", range(5), 2),
        ("c(TRUE, FALSE)", range(0, 32, 2), 0),
        ("ifelse(cyl == 6, NA, cyl == 4)", np.flatnonzero(CARS.cyl == 4), 7),
        ('c("Valiant", "Mazda RX4", "Datsun 710")', [5, 0, 2], 0),
        (["Valiant", "Mazda RX4", "Datsun 710"], [5, 0, 2], 0),
        ([0, 1, 2], range(3), 0),
        (np.arange(1, 20), range(1, 20), 0),
    ],
)
def test_subset_picks_the_rows_that_r_picks(subset, rows, missing):
    frame = rl.lm("mpg ~ wt", CARS, subset=subset).frame
    assert (frame.index.tolist(), frame.n_missing) == (CARS.index[list(rows)].tolist(), missing)


def test_every_function_counts_an_expression_from_one():
    assert rl.t_test("mpg ~ am", CARS, subset="1:20").p_value == rl.t_test("mpg ~ am", CARS[:20]).p_value
    assert rl.aggregate("mpg ~ am", CARS, "sum", subset="1:20").equals(rl.aggregate("mpg ~ am", CARS[:20], "sum"))
    assert "subset = c(1, 2, 3)" in rl.lm("mpg ~ wt", CARS, subset=[0, 1, 2]).call


def test_zero_picks_no_row():
    with pytest.warns(rl.RlearnWarning, match="counts rows from 1"):
        assert rl.lm("mpg ~ wt", CARS, subset="0:5").frame.index.equals(CARS.index[:5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subset": "c(-1, 2)"}, "cannot be mixed"),
        ({"subset": [-1, 2]}, "from 0 to 31"),
        ({"subset": ["Valient"]}, "Did you mean 'Valiant'"),
        ({"subset": "c(1:9, NA)", "na_action": "fail"}, "subset is missing in 1 row"),
    ],
)
def test_a_bad_subset_is_named(options, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.lm("mpg ~ wt", CARS, **options)


def test_a_missing_condition_is_counted_in_a_ported_script():
    from rlearn import r

    air = r.data("airquality")
    assert rl.lm("Ozone ~ Temp", air, subset=r.rows(air["Solar.R"] > 150, air)).frame.n_missing == 27


def test_contrasts_outlast_their_factor():
    model = rl.lm("breaks ~ wool * tension", rl.data("warpbreaks"), contrasts={"tension": "contr.sum"})
    smaller = rl.update(model, ". ~ wool")
    np.testing.assert_allclose(rl.coef(smaller), [31.037037037, -5.777777778])
    assert "tension1" in rl.coef(rl.update(smaller, ". ~ . + tension"))
    assert rl.update(rl.step(model, k=100, trace=False), subset="1:50").nobs() == 50
    with pytest.raises(rl.ArgumentError, match="not a factor"):
        rl.update(model, ". ~ wool", contrasts={"tensoin": "contr.sum"})


@pytest.mark.parametrize("family", [None, "poisson"])
def test_a_row_of_zero_weight_changes_no_measure(family):
    def fitted(rows):
        formula = "carb ~ wt + hp"
        return rl.lm(formula, rows, weights="w") if family is None else rl.glm(formula, family, rows, weights="w")

    weighted = CARS.assign(w=[0, 0] + [1, 2] * 15)
    whole, rest = fitted(weighted), fitted(weighted[2:])
    for name in "hatvalues rstandard rstudent cooks_distance dffits dfbetas covratio vif vcov confint nobs".split():
        np.testing.assert_allclose(getattr(rl, name)(whole), getattr(rl, name)(rest), rtol=1e-4, err_msg=name)
    np.testing.assert_allclose(whole.influence_measures().infmat, rest.influence_measures().infmat, rtol=1e-4)
    same = rl.glance(whole).columns.drop("BIC" if family else [])  # R's BIC of a glm counts every row
    pd.testing.assert_frame_equal(rl.glance(whole)[same], rl.glance(rest)[same])
    pd.testing.assert_frame_equal(rl.augment(whole)[2:], rl.augment(rest), rtol=1e-4)
    assert rl.augment(whole)[".std.resid"][:2].isna().all()


def test_an_excluded_row_has_no_leverage():
    gappy = CARS.assign(mpg=CARS.mpg.mask(CARS.index == "Valiant"))
    assert rl.hatvalues(rl.lm("mpg ~ wt", gappy, na_action="exclude"))["Valiant"] == 0


def test_counts_by_several_keys_make_a_table():
    shares = rl.prop_table(CARS.groupby(["am", "cyl"]).size(), 1)
    np.testing.assert_allclose(shares.values, rl.prop_table(rl.table(CARS.am, CARS.cyl), 1).values)


def test_wrong_kinds_of_argument_are_named():
    model = rl.lm("mpg ~ wt", CARS)
    assert rl.coef(model=model).equals(rl.coef(model))
    for call, message in [
        (lambda: rl.confint(model, CARS), "parm must be a string or a list"),
        (lambda: rl.lm("mpg ~ wt", CARS, env=CARS), "env must be a dict"),
        (lambda: rl.grid_world(None), "rows must be a list"),
        (lambda: rl.table(CARS.am, dnn=3), "dnn must be a list"),
        (lambda: rl.boot(CARS, "mean", 10), "statistic must be a function"),
    ]:
        with pytest.raises(rl.ArgumentError, match=message):
            call()


def reopened(model, folder):
    rl.save_model(model, folder / "model")
    return rl.load_model(folder / "model")


@pytest.mark.parametrize(
    ("subset", "length", "missing", "first_gap", "squares"),
    [
        ("Month == 6", 30, 21, 0, 2313.716841),
        ("Solar.R > 300", 16, 9, 1, 571.3457915),
        ("c(7, 5, 1, 1, 2, 3)", 6, 1, 1, 96.32394958),
    ],
)
def test_exclude_pads_to_the_rows_of_the_subset_as_in_r(subset, length, missing, first_gap, squares, tmp_path):
    model = rl.lm("Ozone ~ Wind", rl.data("airquality"), subset=subset, na_action="exclude")
    residuals = rl.residuals(model)
    assert (len(residuals), residuals.isna().sum(), residuals.isna().argmax()) == (length, missing, first_gap)
    assert (residuals**2).sum() == pytest.approx(squares)
    assert rl.augment(model).index.equals(residuals.index) and rl.hatvalues(model).index.equals(residuals.index)
    stored = reopened(model, tmp_path)
    pd.testing.assert_series_equal(rl.residuals(stored), residuals)
    assert set(rl.residuals(rl.update(stored)).index) == set(residuals.index)


@pytest.mark.parametrize(
    ("function", "response", "settings", "options", "in_r"),
    [
        ("pcr", "breaks", {"ncomp": 1}, {}, 24.1094332749),
        ("plsr", "breaks", {"ncomp": 1}, {}, 24.6341187634),
        ("svm", "breaks", {}, {}, 22.8803115649),
        ("nnet", "long", {"size": 1, "maxit": 3, "seed": 1, "trace": False}, {}, 0.4247227451),
        ("naive_bayes", "long", {"laplace": 1}, {"type": "raw"}, 0.6137903547),
    ],
)
@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
def test_a_level_without_rows_counts_where_it_does_in_r(function, response, settings, options, in_r, tmp_path):
    looms = rl.data("warpbreaks")
    looms["long"] = rl.factor(looms["breaks"] > 25)
    tight = looms[looms["tension"] != "L"].iloc[3:]
    new = tight.head(1) if function == "naive_bayes" else looms.head(1)
    model = getattr(rl, function)(f"{response} ~ wool + tension", data=tight, **settings)
    for version in (model, rl.update(reopened(model, tmp_path))):
        assert np.ravel(rl.predict(version, new, **options))[-1] == pytest.approx(in_r, rel=1e-5)
