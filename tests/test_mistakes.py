"""A newcomer's usual mistakes get a hint, or just work."""

import warnings

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.errors import warn
from rlearn.running import each

iris, mtcars = rl.data("iris"), rl.data("mtcars")
line = rl.lm("mpg ~ wt + factor(cyl)", mtcars)


@pytest.mark.parametrize(
    ("field", "advice"),
    [("r_squared", r"summary\(model\).r_squared"), ("rsquared", r"\).r_squared"), ("aic", r"aic\(model\)")],
)
def test_a_model_says_where_a_figure_is(field, advice):
    with pytest.raises(rl.UnknownNameError, match=advice):
        getattr(line, field)


@pytest.mark.parametrize(
    ("formula", "method"), [("Sepal.Length ~ .", "lm"), ("Species ~ .", "lda"), ("~ . - Species", "pca")]
)
def test_a_series_can_be_a_row(formula, method):
    model = rl.fit(formula, iris, method)
    assert rl.predict(model, iris.iloc[60]).equals(rl.predict(model, iris.iloc[[60]]))


def test_a_series_can_still_be_a_column():
    model = rl.lm("mpg ~ wt", mtcars)
    assert rl.predict(model, mtcars["wt"]).equals(rl.predict(model, mtcars))
    assert rl.predict(model, pd.Series({"wt": 3})).equals(rl.predict(model, {"wt": [3]}))
    assert rl.augment(line, mtcars.iloc[2])[".fitted"].tolist() == pytest.approx([rl.fitted(line).iloc[2]])


@pytest.mark.parametrize("score", [rl.accuracy, rl.confusion_matrix, rl.f1])
def test_probabilities_are_not_classes(score):
    chances, truth = [0.0, 0.2, 1e-7, 1.0], [0, 0, 1, 1]
    with pytest.raises(rl.DataError, match="predicted holds probabilities"):
        score(chances, truth)
    with pytest.raises(rl.DataError, match="observed holds probabilities"):
        score(truth, chances)


def test_fractions_can_be_classes():
    assert rl.accuracy([0.5, 1.0, 2.0, 2.0], [0.5, 1.0, 1.0, 2.0]) == 0.75


def test_a_power_of_one_variable_warns():
    with pytest.warns(rl.RlearnWarning, match=r"wt\^2 means just wt.*I\(wt\^2\)"):
        assert list(rl.coef(rl.lm("mpg ~ wt + wt^2", mtcars)).index) == ["(Intercept)", "wt"]
    with warnings.catch_warnings(action="error"):
        rl.lm("mpg^2 ~ (wt + hp)^2 + I(wt^2)", mtcars)
        rl.nls("mpg ~ a + b * wt^2", mtcars, start={"a": 1, "b": 1})


def test_methods_prints_whole():
    methods = rl.methods()
    for shown in (repr(methods), methods._repr_html_()):
        assert all(word in shown for row in methods.itertuples() for cell in row for word in cell.split())


def test_result_tables_have_loc():
    assert rl.anova(line).loc["wt", "Df"] == rl.anova(line).iloc[0, 0] == 1
    assert rl.summary(line).loc["wt", "Estimate"] == rl.coef(line)["wt"]
    assert rl.xtabs("~ am + cyl", mtcars).loc["1", "4"] == 8
    assert rl.summary(mtcars["mpg"]).loc["Median"] == 19.2
    assert rl.tukey_hsd(rl.aov("Sepal.Width ~ Species", iris)).loc["versicolor-setosa", "diff"] == pytest.approx(-0.658)
    with pytest.raises(rl.UnknownNameError, match=r"\.tables\['wool'\]\.loc"):
        rl.tukey_hsd(rl.aov("breaks ~ wool + tension", rl.data("warpbreaks"))).loc  # noqa: B018


@pytest.mark.parametrize(
    "work",
    [
        lambda: mtcars.pipe((rl.lm, "data"), "mpg ~ wt^2"),
        lambda: rl.cross_validate("am ~ mpg + hp + wt + qsec", mtcars, "logistic"),
        lambda: each(warn, ["a", "b"], "threads"),
    ],
)
def test_a_warning_points_at_the_users_line(work):
    with pytest.warns(rl.RlearnWarning) as caught:
        work()
    assert {(warning.filename, warning.lineno) for warning in caught} == {(__file__, work.__code__.co_firstlineno)}


def test_qqnorm_has_rs_points_and_line():
    picture = rl.qqnorm([3, 1, 1, None, 7])
    np.testing.assert_allclose(picture.data["x"], [0.2993069105, -1.0491313980, -0.2993069105, 1.0491313980])
    drawn = picture.layers[-1].geom.data
    assert drawn[["intercept", "slope"]].iloc[0].tolist() == pytest.approx([2.5, 1.5 / rl.qnorm(0.75)])
    with pytest.raises(rl.DataError, match="some numbers"):
        rl.qqnorm([np.nan])


def test_the_star_import_leaves_df_alone():
    names = {"df": "mine"}
    exec("from rlearn import *", names)
    assert names["df"] == "mine" and "df" in dir(rl)
    assert round(rl.df(1, 2, 27), 4) == 0.3548


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("randomForest", "mean 'rf'"),
        ("RandomForestClassifier", "mean 'rf'"),
        ("logistic regression", "mean 'logistic'"),
        ("prcomp", "mean 'pca'"),
        ("PCA", "mean 'pca'"),
        ("svmLinear", "method='svm', kernel='linear'"),
        ("nb", "method='naive_bayes'"),
    ],
)
def test_another_name_of_a_method_gets_ours(name, advice):
    with pytest.raises(rl.ArgumentError, match=advice):
        rl.fit("Species ~ .", iris, name)
