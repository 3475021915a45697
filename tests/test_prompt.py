"""Hints and Tab completion, in a real IPython shell."""

import sys

import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    config = Config({"HistoryManager": {"enabled": False}, "Completer": {"use_jedi": False}})
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell puts its own there
        shell = InteractiveShell(config=config, ipython_dir=str(tmp_path_factory.mktemp("ipython")))
        shell.run_line_magic("load_ext", "rlearn")
        shell.run_line_magic("reload_ext", "rlearn")
        shell.run_cell("import rlearn as rl\nfrom rlearn import *").raise_error()
        shell.run_cell("flowers = data('iris')\nd = data('cars').rename(columns={'dist': 'stop ft'})").raise_error()
        yield shell


@pytest.mark.parametrize(
    ("cell", "hint"),
    [
        ("head(d)", "For R's head, write d.head()"),
        ("nrow(d)", "write len(d)"),
        ("mean(d['speed'])", "write x.mean()"),
        ("prcomp(d, scale=TRUE)", "For R's TRUE, write True"),
        ("sqrt(2)", "np.sqrt(x) (after import numpy as np)"),
        ("TukeyHSD(1)", "write tukey_hsd"),
        ("t.test(d)", "For R's t.test, write t_test"),
        ("set.seed(1)", "write set_seed"),
        ("summary(mtcars)", 'mtcars = data("mtcars")'),
        ("ggplot(d)", "from rlearn.ggplot import *"),
        ("paste0('a', 1)", "r.paste0, after from rlearn import r"),
        ("varImpPlot(1)", "write var_imp_plot"),
    ],
)
def test_an_r_name_gets_one_hint(shell, capsys, cell, hint):
    assert not shell.run_cell(cell).success
    assert capsys.readouterr().out.count(hint) == 1


@pytest.mark.parametrize("cell", ["mean + 1", "my_function(1)", "d.nothing()", "1 / 0"])
def test_other_errors_get_none(shell, capsys, cell):
    error = shell.run_cell(cell).error_in_exec
    assert str(error) in capsys.readouterr().out.strip().splitlines()[-1]


def completed(shell, cell):
    """The cell after each completion at the |."""
    cursor, text = cell.index("|"), cell.replace("|", "")
    with provisionalcompleter():
        return {text[: c.start] + c.text + text[c.end :] for c in shell.Completer.completions(text, cursor)}


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('fit("y ~ x", d, method="las|', ["so"]),
        ("rl.cross_validate('log(y) ~ poly(x, 2)', d, 'naive|')", ["_bayes"]),
        ('compare("y ~ x", d, ["lm", "rid|"])', ["ge"]),
        ('methods("kn|', ["n"]),
        ('cor(d, method="k|', ["endall"]),
        ('data("mtc|', ["ars"]),
        ('data("state.x|")', ["77"]),
        ('lm("Sepal.|', ["Length", "Width"]),
        ('lm("Sepal.Width ~ log(Petal.L|', ["ength"]),
        ('# it\'s a note\nm = lm(\n    "Sepal.Width~Spec|",\n    data=flowers)', ["ies"]),
        ('hist("~ spe|', ["ed"]),
        ('lm("speed ~ `stop |', ["ft`"]),
    ],
)
def test_tab_completes_in_quotes(shell, cell, words):
    assert completed(shell, cell) == {cell.replace("|", word) for word in words}


def test_a_formula_gets_the_columns_of_its_own_frame(shell):
    assert completed(shell, 'lm("y ~ |", d)') == {'lm("y ~ speed", d)', 'lm("y ~ `stop ft`", d)'}


def test_other_completions_are_left_alone(shell):
    assert 'print("lasso' not in completed(shell, 'print("las|')
    assert completed(shell, "flowe|") == {"flowers"}
