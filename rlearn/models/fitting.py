"""The uniform door to every method."""

from collections.abc import Iterator, Mapping
from inspect import Parameter
from pkgutil import resolve_name
from typing import Any, Literal

import pandas as pd

from rlearn.arguments import checked
from rlearn.core.request import Request, Task, natural_task
from rlearn.core.scope import Scope
from rlearn.errors import ArgumentError, FormulaError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.terms import Formula
from rlearn.formula.training import model_frame
from rlearn.formula.variables import as_factor
from rlearn.models.registry import DEFAULTS, METHODS, find_method


@checked
def fit(
    formula: str | Formula,
    data: Any = None,
    method: Any = None,
    *,
    task: Task | None = None,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    pre_process: Any = None,
    env: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> Any:
    """Fit a model by any method. `methods()` lists them with their parameters.

    Methods: <from the registry>

    Without `method`, a numeric response gets "lm", two classes "logistic", and more "multinom". With a random term
    such as `(1 | id)`, they get "lmer" and "glmer", as does any response with a `family`. The response's type
    picks regression or classification, unless `task` says otherwise. `subset`, `weights` and `offset` are R
    expressions in the data's columns, or one value per row. `env` holds more variables and functions for the formula.
    `pre_process` lists steps such as "center", "scale", "impute" or "pca", which are replayed at prediction.
    For "lm", `data` may be an iterable of frames, such as `pandas.read_csv(path, chunksize=100_000)`.

    >>> iris = data("iris")
    >>> fit("Sepal.Length ~ Sepal.Width + Petal.Width", iris)
    <BLANKLINE>
    Call:
    lm(formula = Sepal.Length ~ Sepal.Width + Petal.Width, data = iris)
    <BLANKLINE>
    Coefficients:
    (Intercept)  Sepal.Width  Petal.Width
         3.4573       0.3991       0.9721
    """
    framing = {"subset": subset, "weights": weights, "offset": offset, "contrasts": contrasts, "na_action": na_action}
    arguments = {"task": task, "env": env, "pre_process": pre_process, **framing, **parameters}
    if isinstance(data, Iterator) or (isinstance(data, list | tuple) and data and hasattr(data[0], "columns")):
        request = request_for(formula, None, method or DEFAULTS["numbers"], arguments)
        if request.method.chunked is None:
            able = " or ".join(f'method="{name}"' for name in METHODS if find_method(name).chunked)
            raise ArgumentError(f"Only {able} takes its data in chunks. For some others, see partial_fit.")
        return resolve_name(request.method.chunked)(request, data)
    return request_for(formula, data, method, arguments).run()


fit.__doc__ = (fit.__doc__ or "").replace("<from the registry>", " ".join(METHODS))


def request_for(formula: Any, data: Any, method: Any, arguments: dict[str, Any]) -> Request:
    """The checked request that `fit` makes of these arguments."""
    if method is None:
        method = _default_method(Formula.read(formula), data, arguments)
    request = Request.read(find_method(method), formula, data, arguments, uniform=True)
    request.parameters()
    return request


def _default_method(formula: Formula, data: Any, arguments: Mapping[str, Any]) -> str:
    subset, task, env = map(arguments.get, ("subset", "task", "env"))
    if formula.left is None:
        raise FormulaError('The formula has no response. Write "y ~ x", or choose an unsupervised method.')
    evaluator = Evaluator(None if data is None else as_frame(data), env or {}, Scope.capture())
    is_numeric = (task or natural_task(evaluator.value(formula.left))) == "regression"
    if Formula(None, formula.right).terms([]).random:
        return DEFAULTS["grouped numbers" if is_numeric and "family" not in arguments else "grouped outcomes"]
    if is_numeric:
        return DEFAULTS["numbers"]
    response = model_frame(Formula(formula.left, Formula.read("~ 1").right), evaluator, subset=subset).response
    assert response is not None
    return DEFAULTS["two classes" if len(as_factor(response).levels) <= 2 else "more classes"]


@checked
def methods() -> pd.DataFrame:
    """The methods of `fit`, with their tasks and parameters.

    >>> methods().loc["lm", "tasks"]
    'regression'
    """
    rows = {
        name: {
            "title": method.title,
            "tasks": ", ".join(method.tasks),
            "parameters": ", ".join(
                parameter if default is Parameter.empty else f"{parameter}={default!r}"
                for parameter, default in method.parameters.items()
            ),
        }
        for name, method in zip(METHODS, map(find_method, METHODS), strict=True)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
