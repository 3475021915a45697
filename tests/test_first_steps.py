"""What a newcomer meets: the package's map, tables that can be indexed, and mistakes that name their remedy."""

import re

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.helping import sections

cars = rl.data("mtcars")
kyphosis = rl.data("kyphosis")
truth = kyphosis["Kyphosis"]


@pytest.fixture(scope="module")
def logistic():
    return rl.glm("Kyphosis ~ Start", "binomial", kyphosis)


def test_the_map_names_real_functions():
    tasks = sections(rl.__doc__)["Functions by task"]
    names = {name for line in tasks.splitlines() for name in line[16:].split()}
    assert len(names) > 100
    assert names <= set(rl.__all__)


def test_the_summary_of_a_frame_is_indexed_by_figure_and_column():
    iris = rl.data("iris")
    result = rl.summary(iris)
    assert result.loc["Mean", "Sepal.Width"] == pytest.approx(iris["Sepal.Width"].mean())
    assert result.loc["setosa", "Species"] == 50
    assert np.isnan(result.loc["Mean", "Species"])
    assert rl.summary(pd.DataFrame({"name": ["a", "b"], "x": [1, None]})).loc["NA's", "x"] == 1
    assert rl.summary(pd.DataFrame()).table.empty


def test_loc_indexes_the_printed_table():
    model = rl.lm("mpg ~ wt", cars)
    validation = rl.cross_validate(model, folds=3, seed=1)
    assert validation.loc["RMSE", "mean"] == validation.scores["RMSE"].mean()
    assert rl.influence_measures(model).loc["Valiant", "hat"] == pytest.approx(rl.hatvalues(model)["Valiant"])
    assert rl.missing_values(rl.data("airquality")).loc["Ozone", "missing"] == 37


def test_a_regression_table_names_its_second_lines():
    models = rl.lm("mpg ~ wt", cars), rl.lm("mpg ~ wt + hp", cars)
    table = rl.regression_table(*models)
    assert table.loc[["wt", "wt (SE)", "hp", "Observations"], "(1)"].tolist() == ["-5.344***", "(0.559)", "", "32"]
    assert rl.regression_table(*models, conf_int=True).loc["wt (CI)", "(1)"] == "[-6.486, -4.203]"


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda _: rl.glm("am ~ wt", cars, family="binomial"), "in this order: formula, family, data"),
        (lambda _: rl.train("mpg ~ wt", cars, "knn", preProcess="scale"), "Did you mean 'pre_process'?"),
        (lambda _: rl.train("mpg ~ wt", cars, "knn", trControl=rl.train_control()), "Did you mean 'tr_control'?"),
        (lambda _: rl.t_test(kyphosis["Age"], truth), 'write "y ~ group"'),
        (lambda _: rl.table(pd.DataFrame({"rank": ["a", "b"]}).rank), 'write ["rank"]'),
        (lambda model: rl.plot_roc(model, model), "in one list"),
        (lambda model: rl.compare([model, model], kyphosis), "fits the models itself"),
        (lambda model: rl.confint(model, level=95), "For 95%, write 0.95."),
        (lambda model: rl.confusion_matrix(rl.predict(model), truth), "log odds"),
        (lambda model: rl.accuracy(rl.fitted(model), truth), "np.where(p > 0.5, 'present', 'absent')"),
        (lambda model: rl.accuracy(rl.fitted(model) > 0.5, truth), "np.where(p > 0.5, 'present', 'absent')"),
        (lambda model: rl.auc(rl.fitted(model), truth), "observed classes first"),
    ],
)
def test_a_natural_mistake_names_its_remedy(logistic, mistake, remedy):
    with pytest.raises(rl.RlearnError, match=re.escape(remedy)):
        mistake(logistic)


def test_the_first_label_of_a_scree_plot_is_clear_of_the_line():
    figure = rl.screeplot(rl.prcomp(cars, scale=True)).draw()
    assert [text.get_ha() for text in figure.axes[0].texts[:2]] == ["right", "center"]
