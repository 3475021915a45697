"""Linear regression and naive Bayes from summaries that add up, so that the rows need not be kept."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.request import Training
from rlearn.engines.least_squares import solve, triangular_factor
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.formula.columns import as_frame
from rlearn.formula.frame import ModelFrame
from rlearn.formula.functions.factors import Levels
from rlearn.formula.functions.lags import lags_in
from rlearn.formula.variables import Factor, Logical, as_factor
from rlearn.models.generative.naive_bayes import NAIVE_BAYES, NaiveBayes
from rlearn.models.linear.base import report_aliased
from rlearn.models.linear.ordinary import LinearModel
from rlearn.models.linear.summaries import LinearSummary, summarise
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import record

if TYPE_CHECKING:
    from plotnine import ggplot

_ONES, _RESPONSE = "(Intercept)", "(response)"


def _variables(training: Training) -> dict[str, Any]:
    return training.frame.columns | {
        _RESPONSE: training.frame.response if training.classes is None else training.outcome
    }


def _refuse_what_needs_all_rows(training: Training) -> None:
    request = training.request
    learned = [
        key
        for key, state in training.frame.blueprint.memory.learned.items()
        if not isinstance(state, Levels) or state.ranked
    ]
    if learned or lags_in(request.formula.right):
        raise FormulaError(
            f"{(learned or ['lag'])[0]} depends on other rows, so chunks cannot give the whole's answer. Use "
            "fixed terms such as I(x^2)."
        )
    if given := [
        name
        for name in ("pre_process", "weights", "offset", "subset")
        if name in request.arguments and (name == "pre_process" or not isinstance(request.arguments[name], str))
    ]:
        raise ArgumentError(f"{given[0]} cannot carry over to new rows. Only an expression in the columns can.")
    if request.data is None or request.from_xy or np.ndim(getattr(training.frame.response, "values", 0)) > 1:
        raise ArgumentError("To learn from chunks, fit a formula with one response to a frame.")


def exemplars(training: Training) -> pd.DataFrame:
    """A few of the rows, among which every level and class occurs."""
    _refuse_what_needs_all_rows(training)
    firsts = [
        np.unique(as_factor(value).codes, return_index=True)[1]
        for value in _variables(training).values()
        if isinstance(value, Factor | Logical)
    ]
    rows, positions = np.unique(np.concatenate([[0], *firsts])), training.frame.positions
    return as_frame(training.request.data).iloc[rows if positions is None else positions[rows]]


def absorbed(known: Training, rows: pd.DataFrame) -> tuple[Training, Training | None]:
    """A training set of exemplars that has the new rows' levels too; and those rows under it, if any is complete."""
    request = known.request
    inputs = list(known.frame.blueprint.memory.inputs)
    if absent := [name for name in inputs if name not in rows]:
        raise DataError(f"The new rows have no column {absent[0]!r}, which the model needs.")
    rows = rows[[name for name in as_frame(request.data) if name in rows]]
    if rows[inputs[:1] if request.keeps_missing else inputs].isna().any(axis=1).all():
        return known, None
    part = replace(request, data=rows).prepare(within=known)
    old, new = _variables(known), _variables(part)
    if changed := [label for label, value in old.items() if type(value) is not type(new[label])]:
        raise DataError(f"{changed[0]} holds numbers in some chunks and text in others. Read it with one dtype.")
    if any(
        isinstance(value, Factor) and not set(new[label].levels) <= set(value.levels) for label, value in old.items()
    ):
        grown = replace(request, data=_stacked(as_frame(request.data), exemplars(part))).prepare()
        known = replace(request, data=exemplars(grown)).prepare()
        part = replace(request, data=rows).prepare(within=known)
    return known, part


def _stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Categoricals keep their order, with new levels last."""
    both = pd.concat([first, second], ignore_index=True)
    for name, column in first.items():
        if isinstance(column.dtype, pd.CategoricalDtype) and not isinstance(both[name].dtype, pd.CategoricalDtype):
            levels = list(dict.fromkeys([*column.cat.categories, *both[name].dropna()]))
            in_order = column.cat.categories.is_monotonic_increasing and not column.cat.ordered
            both[name] = pd.Categorical(both[name], None if in_order else levels, column.cat.ordered)
    return both


class Sums:
    """The triangular factor of the rows so far. Every level has a column, so that a late one finds its place."""

    def __init__(self, training: Training) -> None:
        self.known = replace(training.request, data=exemplars(training)).prepare()
        self.names: list[str] = []
        self.factor: Floats = np.empty((0, 0))
        self.count, self.n_missing, self.log_weights = 0, 0, 0.0
        self._add(training.frame, training.y)

    def add(self, rows: pd.DataFrame) -> None:
        self.known, part = absorbed(self.known, rows)
        if part is None:
            self.n_missing += len(rows)
        else:
            self._add(part.frame, part.y)

    def _add(self, frame: ModelFrame, y: Floats) -> None:
        design = frame.blueprint.design("one_hot")
        y, roots = (
            y - (0 if frame.offset is None else frame.offset),
            None if frame.weights is None else np.sqrt(frame.weights),
        )

        def filled() -> Any:
            for rows, chunk in frame.chunks(design, spare=2):
                chunk[:, -2], chunk[:, -1] = 1, y[rows]
                yield chunk if roots is None else np.multiply(chunk, roots[rows, None], out=chunk)

        own = [*design.names, _ONES, _RESPONSE]
        if len(set(own)) < len(own):
            raise DataError("Two columns of the design have one name. Rename a variable or a level.")
        parts = [pd.DataFrame(self.factor, columns=self.names), pd.DataFrame(triangular_factor(filled()), columns=own)]
        self.names = list(dict.fromkeys([*self.names, *own]))
        self.factor = triangular_factor(
            [
                np.asfortranarray(
                    np.vstack([part.reindex(columns=self.names, fill_value=0.0) for part in parts]), dtype=float
                )
            ]
        )
        self.count += len(frame) if roots is None else int(np.count_nonzero(roots))
        self.log_weights += 0 if roots is None else 2 * np.log(roots[roots > 0]).sum()
        self.n_missing += frame.n_missing

    def model(self) -> "ChunkedLinearModel":
        frame, columns = self.known.frame, pd.DataFrame(self.factor, columns=self.names)
        design, full = frame.blueprint.design(), frame.blueprint.design("one_hot")
        parts = [columns[[_ONES]].to_numpy()] * design.intercept
        for block, wide in zip(design.blocks, full.blocks, strict=True):  # contrasts are sums of indicators
            turn: Floats = np.ones((1, 1))
            for part, levels in zip(block.parts, wide.parts, strict=True):
                own: Floats = np.eye(len(levels.suffixes))
                if part.coding is not None and part.coding.matrix is not None:
                    own = part.coding.matrix
                elif part.coding is not None and part.coding.baseline is not None:
                    own = np.delete(own, part.coding.baseline, axis=1)
                turn = np.kron(own, turn)
            parts.append(columns.reindex(columns=full.names[wide.start : wide.stop], fill_value=0.0).to_numpy() @ turn)
        solution = solve(triangular_factor([np.asfortranarray(np.hstack([*parts, columns[[_RESPONSE]]]))]))
        report_aliased(frame, solution, self.known.request.arguments.get("singular_ok", True))
        training = replace(self.known, frame=replace(frame, n_missing=self.n_missing), has_rows=False)
        return ChunkedLinearModel(training=training, solution=solution, errors=np.empty(0), sums=self)


@record
class ChunkedLinearModel(LinearModel):
    """The fit to all the rows so far. It has everything of `lm` that needs no residuals."""

    sums: Sums

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        return self.sums.count

    def log_lik(self) -> LogLik:
        """The Gaussian log-likelihood."""
        return self._likelihood(self.sums.log_weights)

    def summary(self) -> LinearSummary:
        """The table of coefficients, R-squared and the overall F test."""
        return summarise(self, with_residuals=False)

    def plot(self) -> "ggplot":  # type: ignore[override]
        """The coefficients with their intervals."""
        from rlearn.models.pictures import plot_coefficients

        return plot_coefficients(self)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self._linear_predictor(frame)

    def _needs_rows(self, *_: Any, **__: Any) -> Any:
        self.training.require_rows()

    residuals = step = drop1 = add1 = to_statsmodels = _weighted_residuals = _term_contributions = _observed = (
        _needs_rows
    )


@record
class ChunkedBayes(NaiveBayes):
    """The fit to all the rows so far."""

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        return int(self.apriori.sum())


def more_bayes(model: NaiveBayes, rows: pd.DataFrame) -> NaiveBayes:
    known = (
        model.training
        if isinstance(model, ChunkedBayes)
        else replace(model.training.request, data=exemplars(model.training)).prepare()
    )
    known, part = absorbed(known, rows)
    if part is None:
        return model
    added, classes = NAIVE_BAYES.learn(part, laplace=model.laplace), list(known.outcome.levels)

    def table(source: NaiveBayes, name: str) -> Floats:
        held = pd.DataFrame(source.statistics[name], source.apriori.index)
        if not model._is_normal(name):
            had, has = (list(as_factor(frame.columns[name]).levels) for frame in (source.frame, known.frame))
            held = held.set_axis(had, axis=1).reindex(columns=has)
        return held.reindex(classes).fillna(0).to_numpy()

    statistics: dict[str, Any] = {}
    for name in model.statistics:
        a, b = table(model, name), table(added, name)
        statistics[name] = a + b
        if model._is_normal(name):  # Chan, Golub and LeVeque (1979)
            with np.errstate(invalid="ignore"):
                gap, share = b[:, 1] - a[:, 1], b[:, 0] / (a[:, 0] + b[:, 0])
            statistics[name][:, 1] = a[:, 1] + gap * share
            statistics[name][:, 2] += np.nan_to_num(gap**2 * a[:, 0] * share)
    apriori = model.apriori.reindex(classes, fill_value=0) + added.apriori.reindex(classes, fill_value=0)
    return ChunkedBayes(
        training=replace(known, has_rows=False), apriori=apriori, statistics=statistics, laplace=model.laplace
    )
