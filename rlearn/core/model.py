"""The base classes of fitted models."""

import inspect
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose, unpaired
from rlearn.core.decisions import with_threshold
from rlearn.core.fitted import Fitted
from rlearn.core.method import ByDoor
from rlearn.core.request import Task, Training, call_text
from rlearn.errors import ArgumentError, DataError, counted, listing
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula
from rlearn.report.base import Block, Report, Text, record
from rlearn.syntax.nodes import names_in

if TYPE_CHECKING:
    from plotnine import ggplot


def _is_for_users(name: str) -> bool:
    """The array-level methods, such as `response_for`, get only what is already checked."""
    return not name.startswith("_") and not name.endswith("_for")


@record
class Model(Report):
    """A fitted model. It is immutable, and exists only once fitted.

    A subclass supplies `blocks` (its printout), `plot` and `tidy`, and may add `_details` to the summary and `_figures`
    to the glance. Its public methods are checked against their annotations, like public functions.

    Attributes
    ----------
    formula
        The formula, with a dot spelled out.
    method
        The method's name in `fit`.

    Examples
    --------
    >>> model = fit("mpg ~ wt", data("mtcars"))
    >>> isinstance(model, Model), model.task, model.formula
    (True, 'regression', 'mpg ~ wt')
    """

    training: Training

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if type(member).__name__ == "function" and not hasattr(member, "__wrapped__") and _is_for_users(name):
                setattr(cls, name, checked(member))

    @property
    def frame(self) -> ModelFrame:
        """The formula's variables on the training rows."""
        return self.training.frame

    @property
    def task(self) -> Task:
        return self.training.task

    @property
    def method(self) -> str:
        return self.training.request.method.name

    @property
    def formula(self) -> str:
        """The formula, with its dot spelled out."""
        return str(self.frame.terms.formula)

    @property
    def call(self) -> str:
        """The call, as R would print it."""
        return call_text(self.training.request.call())

    def _tables(self) -> dict[str, Any]:
        return {}

    def _advice_on(self, name: str) -> str:
        """Where to find what is not a field of the model. The summary's class says, so nothing is computed."""
        kind = inspect.signature(type(self).summary).return_annotation
        if isinstance(kind, str):
            kind = vars(sys.modules[type(self).summary.__module__]).get(kind)
        for field in (*getattr(kind, "__dataclass_fields__", ()), *dir(kind)):
            if field[0] != "_" and field.replace("_", "") == name.replace("_", "").lower():
                return f" Its summary has: summary(model).{field}"
        if name in ("aic", "bic"):
            return f" Use {name}(model)."
        return super()._advice_on(name)

    def _details(self) -> Iterable[Block]:
        """What the summary adds to the printout."""
        return ()

    def _figures(self) -> dict[str, Any]:
        """What the glance has before the number of rows."""
        return {}

    def summary(self) -> Report:
        """The printout, with further details."""
        return Text(content=(*self.blocks(), *self._details()))

    def predict(self, newdata: Any = None) -> Any:
        raise NotImplementedError

    def plot(self) -> "ggplot":
        raise NotImplementedError

    def tidy(self) -> pd.DataFrame:
        """A row for each component of the model."""
        raise NotImplementedError

    def glance(self) -> pd.DataFrame:
        """One row about the whole fit."""
        return pd.DataFrame([self._figures() | {"nobs": self.nobs()}])

    def augment(self, newdata: Any = None) -> pd.DataFrame:
        """A row for each observation."""
        raise NotImplementedError

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        weights = self.frame.weights
        return len(self.frame) if weights is None else int(np.count_nonzero(weights))

    @checked
    @unpaired("self")
    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Fit again with a changed formula, in which a dot stands for what was there, or with other arguments."""
        self.training.require_rows()
        change = None if formula is None else Formula.read(formula)
        request = self.training.request.asked_again(change, changes)
        if change is not None:
            request = request.with_formula(self.frame.terms.formula.updated(change))
        return request.changed(**changes).run()

    def frame_for(self, newdata: Any) -> ModelFrame:
        """The rows to predict: the training rows, or new data through the blueprint."""
        if newdata is None:
            self.training.require_rows()
            return self.frame
        if isinstance(newdata, np.ndarray) and self.training.request.from_xy:
            newdata = self._by_position(np.atleast_2d(newdata))
        return self.frame.blueprint.frame(newdata, keep_missing=self.training.request.method.keeps_missing)

    def _by_position(self, rows: np.ndarray) -> pd.DataFrame:
        """A bare array as new data: its columns are those of x, in order."""
        names = [name for node in self.frame.blueprint.source.terms.variables.values() for name in names_in(node)]
        if rows.shape[1] != len(names):
            raise DataError(
                f"newdata has {counted(rows.shape[1], 'column')}, but the model was fitted on {len(names):,}."
            )
        return pd.DataFrame(rows, columns=names)

    def _augmented(self, newdata: Any, added: Mapping[str, pd.Series]) -> pd.DataFrame:
        """The model frame, or `newdata`, with these columns after it."""
        rows = self.frame.to_pandas(padded=True) if newdata is None else self.frame.blueprint.as_rows(newdata)
        return rows.assign(**{name: column.array for name, column in added.items()})


@record
class SupervisedModel(Model, Fitted):
    """A model of a response. A subclass supplies `response_for` for regression, `probabilities_for` for classification.

    Every one answers `predict` with type "response" (regression), or "class" and "prob" (classification).
    `type_aliases` maps R's own names of these types, and `r_default_type` is what the R-named function's model
    predicts, if not labels or the response. Given `probabilities_for`, `predict` gains `threshold` and `positive`.

    Attributes
    ----------
    task
        "regression" or "classification".
    """

    type_aliases: ClassVar[Mapping[str, str]] = {}
    r_default_type: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        has_probabilities = cls.probabilities_for is not Fitted.probabilities_for
        if has_probabilities and "positive" not in inspect.signature(cls.predict).parameters:
            cls.predict = checked(with_threshold(cls.predict))  # type: ignore[method-assign]
        super().__init_subclass__()

    def predict(self, newdata: Any = None, type: str | None = None) -> Any:
        """Predictions for `newdata`, or for the training rows: response values, labels or probabilities."""
        return self.predictions_for(self._prediction_type(type), newdata)

    def _prediction_type(self, type: str | None, *others: str) -> str:
        """The type asked for, or the default of the door that the model came through. `others` are also allowed."""
        plain = ("response",) if self.task == "regression" else ("class", "prob")
        if type is None:
            default = ByDoor(r=self.r_default_type, fit=None).of(self.training)
            if default is None or (default == "prob" and self.task == "regression"):
                return plain[0]
            return default
        allowed = (*plain, *others)
        aliases = {alias: meaning for alias, meaning in self.type_aliases.items() if meaning in allowed}
        chosen = choose("type", type, dict.fromkeys((*allowed, *aliases)))
        return chosen if chosen in allowed else aliases[chosen]

    def fitted(self) -> Any:
        """Predictions for the training rows."""
        return self.predictions_for("response" if self.task == "regression" else "class", None)

    def residuals(self) -> Any:
        """The response less the fitted values."""
        if self.task != "regression":
            raise ArgumentError("A classifier has no residuals. Compare predict(model) with the response instead.")
        return self.frame.label(self.training.y - self.response_for(self.frame))

    def augment(self, newdata: Any = None) -> pd.DataFrame:
        """The data with `.fitted`, and `.resid` on the training rows or a `.prob_` column for each class."""
        if self.task == "regression":
            added = {".fitted": self.predictions_for("response", newdata)}
            return self._augmented(newdata, added | ({".resid": self.residuals()} if newdata is None else {}))
        probabilities = self.predictions_for("prob", newdata).add_prefix(".prob_")
        return self._augmented(newdata, {".fitted": self.predictions_for("class", newdata), **probabilities})


def alike_models(given: Any, caller: str) -> dict[Any, SupervisedModel]:
    """One model or a dict of them, as a dict of models that all predict the same thing."""
    models = dict(given) if isinstance(given, Mapping) else {"": given}
    if not models:
        raise ArgumentError(f"{caller} needs at least one model, but the dict is empty.")
    for model in models.values():
        if not isinstance(model, SupervisedModel):
            raise ArgumentError(
                f"{caller} needs a model of one response, or a dict of them, not a {type(model).__name__}."
            )
    responses = dict.fromkeys(
        f"{m.frame.terms.response} ({'numbers' if m.training.classes is None else listing(m.classes.levels)})"
        for m in models.values()
    )
    if len(responses) > 1:
        raise DataError(f"The models must predict the same response, not {listing(responses)}.")
    return models


def call_block(call: str) -> str:
    """R's usual opening of a printout."""
    return f"\nCall:\n{call}\n"


def missing_note(count: int) -> str:
    """R's words for the rows that were left out."""
    return f"{counted(count, 'observation').replace(',', '')} deleted due to missingness"
