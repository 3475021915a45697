"""A formula and a method as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rlearn.errors import ArgumentError, DataError
from rlearn.evaluation.metrics import accuracy, r_squared
from rlearn.formula.columns import as_frame
from rlearn.formula.terms import Formula
from rlearn.models.fitting import fit
from rlearn.syntax.nodes import Name


class FormulaEstimator(BaseEstimator):
    """After `fit`, `model_` is the rlearn model. Any argument of `rlearn.fit` can be set or searched as a parameter."""

    def __init__(self, formula: str, method: Any = None, task: Any = None, **parameters: Any) -> None:
        self.formula, self.method, self.task, self.parameters = formula, method, task, parameters

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: ARG002
        return {"formula": self.formula, "method": self.method, "task": self.task, **self.parameters}

    def set_params(self, **changes: Any) -> Self:
        type(self).__init__(self, **self.get_params() | changes)
        return self

    def __repr__(self, *_: Any) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value is not None)
        return f"as_sklearn({', '.join(given)})"

    def _classifies(self) -> bool:
        return (self.model_.task if hasattr(self, "model_") else self.task) != "regression"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        if self._classifies():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`y` takes the place of the response, whether or not `X` has that column."""
        frame, left = as_frame(X, "X"), Formula.read(self.formula).left
        if y is not None:
            if not isinstance(left, Name):
                raise ArgumentError("With y, the left of the formula must be a plain name. Transform y itself.")
            if np.shape(y) != (len(frame),):
                raise DataError(f"y must have one value for each of the {len(frame):,} rows of X.")
            frame[left.name] = getattr(y, "array", y)
        weights: dict[str, Any] = {} if sample_weight is None else {"weights": np.asarray(sample_weight)}
        self.model_ = fit(self.formula, frame, self.method, task=self.task, **self.parameters | weights)
        if self._classifies():  # scikit-learn's scorers expect sorted classes
            labels = np.asarray(self.model_.classes.labels)
            self.order_ = labels.argsort()
            self.classes_ = labels[self.order_]
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(self.model_.predict(X))

    @available_if(_classifies)
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(X, type="prob").to_numpy()[:, self.order_]

    def score(self, X: Any, y: Any = None) -> float:
        """The accuracy, or R²."""
        truth = self.model_._truth(X).array if y is None else np.asarray(y)
        return (accuracy if self._classifies() else r_squared)(self.predict(X), truth)
