"""The uniform door to every method."""

import inspect
import textwrap
from collections.abc import Iterator, Mapping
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
from rlearn.models.method_pages import method_page
from rlearn.models.registry import DEFAULTS, METHODS, find_method
from rlearn.report.base import Text
from rlearn.report.whole import WholeFrame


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
    """Fit a model by any method, and get a result that works the same way for all.

    `methods()` lists the methods. `methods("lasso")` says what one does, and what each of its
    parameters means.

    Methods: <from the registry>

    Parameters
    ----------
    formula : str
        The model in R's notation. "y ~ a + b" explains the column y by the columns a and b,
        "y ~ ." by all the others, and "y ~ a * b" adds their interaction. Text and categorical
        columns count as factors. Clustering and reduction have no response: "~ a + b".
    data : DataFrame
        The table that holds the variables. It is never changed. For "lm" it may be an iterable of
        frames, such as `pandas.read_csv(path, chunksize=100_000)`.
    method : str
        One of the names above. Without it, a numeric response gets "lm", two classes "logistic",
        and more "multinom". With a random term such as `(1 | id)`, numbers get "lmer", and classes
        or any response with a `family` get "glmer".
    task
        What to learn. By default the response's type decides, so classes that are coded as numbers
        need "classification", or `factor(y)` in the formula.
    pre_process : list or dict
        Steps that are learnt from the training rows and replayed at prediction: "impute" or
        "knn_impute" to fill gaps, "center" and "scale" to standardise, "pca" to use components,
        "up" or "down" to balance the classes, and others that `pre_process` describes. A dict
        changes a setting: {"pca": 2}.
    **parameters
        The method's own, such as `k=5` for "knn" or `lambda_=0.1` for "lasso". `methods("knn")`
        explains them, and `tune` chooses them by cross-validation.

    Returns
    -------
    Model
        Every model works with `summary`, `plot`, `tidy` and `glance`. For a model of a response,
        `predict` gives labels or numbers, and with type="prob" the probabilities of the classes.

    Notes
    -----
    In R: each method has its own function, such as `lm` or `randomForest`. The nearest to `fit` is
    caret's `train`, without the tuning.

    See Also
    --------
    methods : What each method does, and its parameters.
    cross_validate : Estimates the error on new rows.
    tune : Chooses the parameters.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning.

    Examples
    --------
    >>> iris = data("iris")
    >>> fit("Sepal.Length ~ Sepal.Width + Petal.Width", iris)
    <BLANKLINE>
    Call:
    lm(formula = Sepal.Length ~ Sepal.Width + Petal.Width, data = iris)
    <BLANKLINE>
    Coefficients:
    (Intercept)  Sepal.Width  Petal.Width
         3.4573       0.3991       0.9721
    >>> model = fit("Species ~ .", iris, method="knn", k=5)
    >>> predict(model, iris.iloc[[0, 50]]).tolist()
    ['setosa', 'versicolor']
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


_NAMES = textwrap.fill(" ".join(METHODS), 88, break_long_words=False)
fit.__doc__ = inspect.cleandoc(fit.__doc__ or "").replace("<from the registry>", _NAMES)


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
def methods(method: str | None = None) -> pd.DataFrame | Text:
    """The methods of `fit`, with their tasks and parameters; or the help page of one.

    Parameters
    ----------
    method
        A method's name, such as "ridge", to read what it does and what each parameter means.

    Returns
    -------
    DataFrame or page
        A row for each method, with its parameters' defaults; or the one method's page.

    Notes
    -----
    In R: `modelLookup`, of the caret package.

    See Also
    --------
    fit : Fits a model by any of them.

    References
    ----------
    Kuhn (2008), Building predictive models in R using the caret package, Journal of Statistical
    Software 28(5).

    Examples
    --------
    >>> methods().loc["lm", "tasks"]
    'regression'
    >>> methods("ridge")
    Ridge regression: fit(formula, data, method="ridge")
    ...
    """
    if method is not None:
        return Text(content=(method_page(find_method(method)),))
    rows = {
        name: {
            "title": method.title,
            "tasks": ", ".join(method.tasks),
            "parameters": ", ".join(
                parameter if default is inspect.Parameter.empty else f"{parameter}={default!r}"
                for parameter, default in method.parameters.items()
            ),
        }
        for name, method in zip(METHODS, map(find_method, METHODS), strict=True)
    }
    return WholeFrame(list(rows.values()), pd.Index(list(rows), name="method"))
