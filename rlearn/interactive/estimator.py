"""A formula and a method as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.metrics import r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from rlearn.core.trimming import trimmed
from rlearn.errors import ArgumentError, DataError
from rlearn.evaluation.confusion import known_rows, paired_classes
from rlearn.formula.columns import as_frame
from rlearn.formula.terms import Formula
from rlearn.models.fitting import fit
from rlearn.pairing import check_same_rows
from rlearn.report.storable import Storable
from rlearn.syntax.nodes import Name

_MOST_ASSUMED_CLASSES = 10


class FormulaEstimator(Storable, BaseEstimator):
    """After `fit`, `model_` is the rlearn model. Any argument of `rlearn.fit` can be set or searched as a parameter.

    It is a classifier unless `task` is "regression", and the data never change that.
    """

    def __init__(self, formula: str, method: Any = None, task: Any = None, **parameters: Any) -> None:
        self.formula, self.method, self.task, self._parameters = formula, method, task, parameters

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: ARG002
        return {"formula": self.formula, "method": self.method, "task": self.task, **self._parameters}

    def set_params(self, **changes: Any) -> Self:
        type(self).__init__(self, **self.get_params() | changes)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Once fitted, it stores only those entries of `env` that its model used."""
        state = dict(vars(self))
        if "model_" in state and "env" in self._parameters:
            state["_parameters"] = self._parameters | {"env": trimmed(self.model_.training).request.env}
        return state

    def __repr__(self, *_: Any) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value is not None)
        return f"as_sklearn({', '.join(given)})"

    def _classifies(self) -> bool:
        return self.task != "regression"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = tags.target_tags.required = True
        if self._classifies():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def _frame(self, X: Any, fitting: bool) -> pd.DataFrame:
        """A frame is read by name. An array is read by position, so it must keep its width."""
        if issparse(X):
            raise DataError("X is sparse, and a formula needs a dense frame or array. Use X.toarray().")
        if hasattr(X, "columns") or isinstance(X, dict):
            frame = as_frame(X, "X")
            if fitting:
                validate_data(self, frame, skip_check_array=True)
            return frame
        rows = validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
        names = getattr(self, "feature_names_in_", None)
        return as_frame(rows if names is None else pd.DataFrame(rows, columns=names), "X").infer_objects()

    def _check_classes(self, y: pd.Series) -> None:
        if y.dtype.kind not in "iuf":
            return
        if (y.dropna() % 1 != 0).any() or (self.task is None and y.nunique() > _MOST_ASSUMED_CLASSES):
            raise DataError(
                'This estimator is a classifier, but the response looks continuous. Give as_sklearn task="regression" '
                'or, for whole numbers that stand for classes, task="classification".'
            )

    def _fit(self, X: Any, y: Any, extra: dict[str, Any]) -> Self:
        check_same_rows({"X": X, "y": y})
        frame, left = self._frame(X, fitting=True), Formula.read(self.formula).left
        if y is not None:
            if not isinstance(left, Name):
                raise ArgumentError("With y, the left of the formula must be a plain name. Transform y itself.")
            response = y if isinstance(y, pd.Series | pd.Categorical) else column_or_1d(y, warn=True)
            if len(response) != len(frame):
                raise DataError(f"y must have one value for each of the {len(frame):,} rows of X.")
            frame[left.name] = pd.Series(response).infer_objects().array
        if isinstance(left, Name):
            if left.name not in frame:
                raise ArgumentError("This estimator requires y to be passed, but the target y is None.")
            if self._classifies():
                self._check_classes(frame[left.name])
        self.model_ = fit(
            self.formula, frame, self.method, task=self.task or "classification", **self._parameters | extra
        )
        if self._classifies():  # scikit-learn's scorers expect sorted classes
            labels = np.asarray(self.model_.classes.labels)
            self.order_ = labels.argsort()
            self.classes_ = labels[self.order_]
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` holds the predictors, and `y` the response."""
        return self._fit(X, y, {})

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.model_.predict(self._frame(X, fitting=False)))

    @available_if(_classifies)
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(self._frame(X, fitting=False), type="prob").to_numpy()[:, self.order_]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy, or R², on the rows that have both a response and a prediction."""
        check_same_rows({"X": X, "y": y, "sample_weight": sample_weight})
        said = self.predict(X)
        truth = np.ravel(self.model_.truth_in(X) if y is None else y)
        if len(truth) != len(said):
            raise DataError(f"y must have one value for each of the {len(said):,} rows of X.")
        known = known_rows(pd.isna(said) | pd.isna(truth))
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        if not self._classifies():
            return float(r2_score(truth[known], said[known], sample_weight=weights))
        predicted, observed = paired_classes(said[known], truth[known])
        return float(np.average(predicted.codes == observed.codes, weights=weights))


class WeightedFormulaEstimator(FormulaEstimator):
    """For a method that takes weights. scikit-learn's ensembles read that from the signature of `fit`."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`X` holds the predictors, and `y` the response."""
        check_same_rows({"X": X, "sample_weight": sample_weight})
        return self._fit(X, y, {} if sample_weight is None else {"weights": np.asarray(sample_weight)})
