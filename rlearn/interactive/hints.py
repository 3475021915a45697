"""The Python spelling of an R name that was typed at the prompt."""

import re

import rlearn
from rlearn.datasets import bundled
from rlearn.language.registry import python_spelling, snake

_VALUES = {"TRUE": "True", "T": "True", "FALSE": "False", "F": "False", "NULL": "None"}
_VALUES |= {"NA": "np.nan", "NaN": "np.nan", "Inf": "np.inf", "pi": "np.pi"}
# What Python, pandas and numpy do by themselves. `d` is a frame, and `x` a column.
_IDIOMS = {
    **{name: f"d.{name}()" for name in ("head", "tail")},
    **{name: f"x.{name}()" for name in ("mean", "median", "var", "unique", "cumsum", "diff", "rank")},
    **{name: f"np.{name}(x)" for name in ("log", "log2", "log10", "exp", "sqrt", "floor", "sin", "cos")},
    **dict.fromkeys(("names", "colnames"), "d.columns"),
    **dict.fromkeys(("library", "require"), "from rlearn import *"),
    "nrow": "len(d)",
    "ncol": "d.shape[1]",
    "dim": "d.shape",
    "rownames": "d.index",
    "length": "len(x)",
    "sd": "x.std()",
    "levels": "x.cat.categories",
    "sort": "x.sort_values()",
    "c": "[1, 2, 3]",
    "seq": "np.arange(start, stop, step), which leaves out stop",
    "rep": "np.tile(x, times)",
    "ifelse": "np.where(test, yes, no)",
    "subset": 'd[d["x"] > 1]',
    "cbind": "pd.concat([a, b], axis=1)",
    "rbind": "pd.concat([a, b])",
    "merge": "a.merge(b)",
    "colMeans": "d.mean()",
    "colSums": "d.sum()",
    "rowMeans": "d.mean(axis=1)",
    "rowSums": "d.sum(axis=1)",
    "data.frame": 'pd.DataFrame({"x": [1, 2]})',
    "na.omit": "d.dropna()",
    "cat": "print(x)",
    "Anova": "anova(model, type=2)",
    "stargazer": "regression_table(model)",
    "qqline": "qqnorm(x), which draws the line too",
}
_IMPORTS = {"np.": "import numpy as np", "pd.": "import pandas as pd"}


def hint_for(error: BaseException | None, cell: str) -> str | None:
    """Advice on the name that `error` misses, judged by how the cell uses it."""
    if not isinstance(error, NameError | AttributeError) or not error.name:
        return None
    name = re.escape(error.name)
    if isinstance(error, AttributeError):  # `set.seed(1)` finds Python's `set`
        call = re.search(rf"(?<![\w.])(\w+\.{name}[\w.]*)\(", cell)
        return None if call is None else _everyday_function(call[1])
    call = re.search(rf"(?<![\w.])({name}(?:\.\w+)*)\(", cell)
    function = None if call is None else _function(call[1])
    return function or _value(error.name)


def _value(name: str) -> str | None:
    if name in _VALUES:
        return _in_python(name, _VALUES[name])
    if name in bundled():
        return f'Load the data set first: {name} = data("{name}")'
    return None


def _in_python(name: str, spelling: str) -> str:
    needed = _IMPORTS.get(spelling[:3])
    advice = f"For R's {name}, write {spelling}"
    return advice if needed is None else f"{advice} (after {needed})"


def _everyday_function(name: str) -> str | None:
    if name in _IDIOMS:
        return _in_python(name, _IDIOMS[name])
    if name in dir(rlearn):
        return f"Import it first: from rlearn import {name}"
    if snake(name) in dir(rlearn):
        return _in_python(name, snake(name))
    return None


def _function(name: str) -> str | None:
    """The vocabulary of ports is slow to load, so it is asked last."""
    if everyday := _everyday_function(name):
        return everyday
    if re.fullmatch(r"ggplot|aes|labs|(geom|facet|theme|scale|coord)_\w+", name):
        return "Import it first: from rlearn.ggplot import *"
    from rlearn.r.adapter.functions import LINKS, function_named

    if function_named(name) is None:
        return None
    if name in LINKS and LINKS[name].target in dir(rlearn):
        return _in_python(name, str(LINKS[name].target))
    return f"R's {name} is r.{python_spelling(name)}, after from rlearn import r. A %%port cell translates R code."
