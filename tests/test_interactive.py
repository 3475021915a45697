"""IPython, markup, options, scikit-learn and the vignettes."""

import json
import os
import re
import subprocess
import sys
import traceback
from pathlib import Path

import jupytext
import numpy as np
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

import rlearn as rl

iris, mtcars = rl.data("iris"), rl.data("mtcars")


def test_terminal_ipython_saves_plots_and_keeps_tracebacks_short(tmp_path):
    lines = "%load_ext rlearn\nfrom rlearn import *\nhist('~ dist', data('cars'))\nlm('dist ~ sped', data('cars'))\n"
    command = [sys.executable, "-m", "IPython", "--simple-prompt", "--colors=nocolor", "--no-banner"]
    homes = {"TMPDIR": str(tmp_path), "IPYTHONDIR": str(tmp_path)}
    shown = subprocess.run(command, input=lines, capture_output=True, text=True, env=os.environ | homes).stdout
    assert Path(re.search(r"the plot is in (\S+)", shown)[1]).read_bytes().startswith(b"\x89PNG")
    assert "Did you mean 'speed'" in shown and "rlearn/" not in shown


def test_a_traceback_ends_in_the_users_line():
    with pytest.raises(rl.RlearnError) as caught:
        rl.predict(rl.fit("mpg ~ wt", mtcars), {"weight": [1]})
    assert [step.filename for step in traceback.extract_tb(caught.value.__traceback__)] == [__file__]


def test_help_on_fit_lists_every_method():
    assert set(rl.methods().index) <= set(rl.fit.__doc__.split())


def test_options_shape_printouts_and_are_restored():
    model = rl.lm("mpg ~ .", mtcars)
    before = repr(model)
    old = rl.options(width=40)
    narrow = repr(model)
    rl.options(**old)
    assert max(map(len, narrow.splitlines())) <= 40 < max(map(len, before.splitlines()))
    assert repr(model) == before


def test_markup_keeps_names_as_text():
    name = r"<script>|a_b&\input{x}"
    report = rl.summary(rl.lm("mpg ~ .", mtcars[["mpg", "wt"]].rename(columns={"wt": name})))
    assert r"&lt;script&gt;\|a\_b&amp;" in report.to_markdown() and "<script>" not in report.to_markdown()
    assert r"\input" not in report.to_latex() and r"a\_b\&" in report.to_latex()


def test_regression_table():
    small, large = rl.lm("mpg ~ wt", mtcars), rl.glm("am ~ wt + hp", rl.binomial, mtcars)
    rows = [line.split() for line in repr(rl.regression_table({"a": small, "b": large})).splitlines()]
    assert (
        ["wt", "-5.344***", "-8.083**"] in rows and ["hp", "0.0363*"] in rows and ["Observations", "32", "32"] in rows
    )


def test_as_sklearn_scores_as_scikit_learn_does():
    x = mtcars[["wt", "hp"]]
    estimator = rl.as_sklearn("mpg ~ wt + hp", "lm")
    assert is_regressor(clone(estimator))
    np.testing.assert_allclose(*(cross_val_score(one, x, mtcars["mpg"]) for one in (estimator, LinearRegression())))


def test_as_sklearn_searches_parameters_and_formulas():
    shuffled = iris.assign(Species=iris["Species"].cat.reorder_categories(["virginica", "setosa", "versicolor"]))
    estimator = rl.as_sklearn("Species ~ .", "knn", task="classification")
    grid = {"k": [5, 110], "formula": ["Species ~ Sepal.Width", "Species ~ ."]}
    search = GridSearchCV(estimator, grid, scoring="roc_auc_ovr").fit(shuffled, shuffled["Species"])
    assert is_classifier(estimator) and search.best_params_["formula"] == "Species ~ ." and search.best_score_ > 0.98


@pytest.mark.parametrize("name", rl.vignette().index)
def test_a_vignette_is_copied_as_jupytext_reads_it(name, tmp_path):
    copy = rl.vignette(name, tmp_path)
    (source,) = Path(__file__).parent.parent.glob(f"vignettes/??-{name}.md")
    ours = ["".join(cell["source"]) for cell in json.loads(copy.read_text("utf-8"))["cells"] if "outputs" in cell]
    assert ours == [cell.source for cell in jupytext.read(source).cells if cell.cell_type == "code"]
    copy.write_text("mine")
    with pytest.raises(rl.DataError, match="exists already"):
        rl.vignette(name, tmp_path)
    assert copy.read_text() == "mine"
