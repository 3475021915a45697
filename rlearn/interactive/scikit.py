"""The door to scikit-learn's tools."""

from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from rlearn.arguments import checked
from rlearn.core.call import workspace
from rlearn.core.method import SUPERVISED, natural_task
from rlearn.errors import ArgumentError
from rlearn.formula.columns import as_value
from rlearn.formula.terms import Formula
from rlearn.models.registry import find_method
from rlearn.syntax.nodes import Name

if TYPE_CHECKING:
    from rlearn.interactive.estimator import FormulaEstimator


@checked
def as_sklearn(
    formula: str, method: Any = None, *, task: Literal["regression", "classification"] | None = None, **parameters: Any
) -> "FormulaEstimator":
    """An estimator for `cross_val_score`, `GridSearchCV` and pipelines. `X` is a frame, and `y` the response.

    scikit-learn asks whether it classifies before showing it any data. Where the method does both, `task` says so; by
    default it is read from a frame of yours that has the response.

    >>> from sklearn.model_selection import cross_val_score
    >>> iris = data("iris")
    >>> cross_val_score(as_sklearn("Species ~ .", "lda"), iris, iris["Species"]).mean().round(2).item()
    0.98
    """
    from rlearn.interactive.estimator import FormulaEstimator

    left, tasks = Formula.read(formula).left, SUPERVISED if method is None else find_method(method).tasks
    if left is None or tasks[0] not in SUPERVISED:
        raise ArgumentError("as_sklearn needs a supervised method, and a formula with a response.")
    if task is None and len(tasks) > 1 and isinstance(left, Name):
        frames = (
            frame for frame in list(workspace().values()) if isinstance(frame, pd.DataFrame) and left.name in frame
        )
        tasks = tuple({natural_task(as_value(frame[left.name], left.name)) for frame in frames})
    return FormulaEstimator(formula, method, task or (tasks[0] if len(tasks) == 1 else None), **parameters)
