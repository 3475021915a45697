"""A scikit-learn estimator as a method, so that it is resampled on the same folds and design matrix as the others."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.core.fitted import Fitted
from rlearn.core.method import Method
from rlearn.core.request import Request, Task, Training
from rlearn.core.tuning import Tuning
from rlearn.errors import ArgumentError, DataError, RlearnError
from rlearn.formula.frame import ModelFrame
from rlearn.models.fitting import request_for
from rlearn.random.stream import stream
from rlearn.report.base import record


def is_estimator(method: Any) -> bool:
    return hasattr(method, "get_params") and hasattr(method, "fit")


def estimator_name(estimator: Any) -> str:
    """The name of its class or, for a pipeline, that of the last step."""
    final = estimator.steps[-1][1] if hasattr(estimator, "steps") and not isinstance(estimator, type) else estimator
    return getattr(final, "__name__", type(final).__name__)


def _run(estimator: Any, step: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    try:
        return step(*arguments, **options)
    except RlearnError:
        raise
    except ValueError as error:
        raise DataError(f"{estimator_name(estimator)} failed: {error}") from error


@record
class _FittedEstimator(Fitted):
    training: Training
    estimator: Any

    def _answer(self, name: str, frame: ModelFrame) -> Any:
        return _run(self.estimator, getattr(self.estimator, name), frame.matrix("predictors", "C"))

    def _codes(self, labels: Any) -> Integers:
        return pd.Index(np.asarray(self.classes.labels)).get_indexer(labels)

    def response_for(self, frame: ModelFrame) -> Floats:
        return np.ravel(self._answer("predict", frame)).astype(float)

    def class_codes_for(self, frame: ModelFrame) -> Integers:
        return self._codes(self._answer("predict", frame))

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        if not hasattr(self.estimator, "predict_proba"):
            raise ArgumentError(
                f"{estimator_name(self.estimator)} gives no probabilities, which this metric or threshold needs. "
                "Wrap it in scikit-learn's CalibratedClassifierCV."
            )
        shares = np.zeros((len(frame), len(self.classes)))  # a fold may lack a class
        shares[:, self._codes(self.estimator.classes_)] = self._answer("predict_proba", frame)
        return shares


def _learn(training: Training, *, estimator: Any, **parameters: Any) -> _FittedEstimator:
    from sklearn.base import clone

    own = _run(estimator, clone(estimator).set_params, **parameters)
    unset = [name for name, value in own.get_params().items() if name.endswith("random_state") and value is None]
    own.set_params(**{name: stream().integer_seed() for name in unset})
    y = training.y if training.classes is None else np.asarray(training.classes.labels)[training.outcome.codes]
    weighted = {} if training.frame.weights is None else {"sample_weight": training.frame.weights}
    _run(own, own.fit, training.frame.matrix("predictors", "C"), y, **weighted)
    return _FittedEstimator(training=training, estimator=own)


def _method(estimator: Any) -> Method[_FittedEstimator]:
    from sklearn.base import is_classifier, is_regressor
    from sklearn.utils.validation import has_fit_parameter

    name = estimator_name(estimator)
    if isinstance(estimator, type):
        raise ArgumentError(f"Give an estimator, not its class: {name}(), with parentheses.")
    if not is_classifier(estimator) and not is_regressor(estimator):
        raise ArgumentError(f"{name} is neither a classifier nor a regressor, so its predictions cannot be scored.")
    task: Task = "classification" if is_classifier(estimator) else "regression"
    accepts = ("contrasts", "weights") if has_fit_parameter(estimator, "sample_weight") else ("contrasts",)
    tuning = Tuning(costly_probabilities=not hasattr(estimator, "predict_proba"))
    return Method(name, name, _learn, (task,), accepts, tuning=tuning)


def request_of(formula: Any, data: Any, method: Any, arguments: dict[str, Any]) -> Request:
    """The request for a method of `fit`, or for an estimator."""
    if not is_estimator(method):
        return request_for(formula, data, method, arguments)
    return Request.read(_method(method), formula, data, arguments | {"estimator": method}, uniform=True)
