"""The door to scikit-learn's tools."""

from contextlib import suppress
from inspect import ismodule
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from rlearn.arguments import checked
from rlearn.core.request import SUPERVISED, Task, natural_task
from rlearn.core.scope import Scope
from rlearn.errors import ArgumentError, RlearnError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.terms import Formula
from rlearn.models.registry import find_method
from rlearn.syntax.nodes import Call, Node, names_in, walk

if TYPE_CHECKING:
    from rlearn.interactive.estimator import FormulaEstimator


@checked
def as_sklearn(
    formula: str, method: Any = None, *, task: Literal["regression", "classification"] | None = None, **parameters: Any
) -> "FormulaEstimator":
    """Wrap a formula and a method as a scikit-learn estimator.

    Use it with `cross_val_score`, `GridSearchCV` and pipelines. `X` holds the predictors, and `y`
    the response.

    Parameters
    ----------
    method : str
        The name of a supervised method, such as "lda", as for `fit`.
    task
        scikit-learn asks whether it classifies before showing it any data. Where the method does
        both, this says so. By default it is read from a frame of yours that has the response; with
        none, the estimator is a classifier.
    **parameters
        Go to `fit`, such as `k=5`.

    Returns
    -------
    FormulaEstimator
        An estimator that is not yet fitted, with scikit-learn's `fit`, `predict` and `score`.

    Notes
    -----
    In R: there is no counterpart.

    See Also
    --------
    cross_validate, compare : Take scikit-learn's estimators as methods.

    References
    ----------
    Buitinck and others (2013), API design for machine learning software: experiences from the
    scikit-learn project.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> iris = data("iris")
    >>> X, y = iris.drop(columns="Species"), iris["Species"]
    >>> cross_val_score(as_sklearn("Species ~ .", "lda"), X, y).mean().round(2).item()
    0.98
    """
    from rlearn.interactive.estimator import FormulaEstimator, WeightedFormulaEstimator

    left, tasks = Formula.read(formula).left, SUPERVISED if method is None else find_method(method).tasks
    if left is None or tasks[0] not in SUPERVISED:
        raise ArgumentError("as_sklearn needs a supervised method, and a formula with a response.")
    if task is not None and task not in tasks:
        raise ArgumentError(f"The method {method!r} does {tasks[0]}, not {task}.")
    scope = Scope.capture()
    settled = task or (tasks[0] if len(tasks) == 1 else _task_of(left, scope))
    settings = _settings(Formula.read(formula), scope)
    if settings:
        parameters["env"] = settings | dict(parameters.get("env") or {})
    takes_weights = method is None or "weights" in find_method(method).accepts
    kind = WeightedFormulaEstimator if takes_weights else FormulaEstimator
    return kind(formula, method, settled, **parameters)


def _settings(formula: Formula, scope: Scope) -> dict[str, Any]:
    """The caller's variables in a formula's calls, such as a degree, for copies in other processes."""
    calls = [node for node in walk(formula.node) if isinstance(node, Call)]
    variables = scope.pick({name for call in calls for name in names_in(call)})
    return {name: value for name, value in variables.items() if not callable(value) and not ismodule(value)}


def _task_of(response: Node, scope: Scope) -> Task | None:
    """The task that this response calls for in the user's frames, if they agree."""
    tasks = set()
    for frame in scope.readable().values():
        if isinstance(frame, pd.DataFrame) and all(name in frame for name in names_in(response)):
            with suppress(RlearnError):  # some other frame, whose column only shares the name
                tasks.add(natural_task(Evaluator(as_frame(frame), {}, {}).value(response)))
    return tasks.pop() if len(tasks) == 1 else None
