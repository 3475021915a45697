"""New rows for a model that keeps none of its earlier ones: encoded as those were, or with room for new levels."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.core.request import Training
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Replayer
from rlearn.formula.frame import missing_rows
from rlearn.formula.lags import lags_in
from rlearn.formula.variables import Factor, Logical, as_factor, is_missing
from rlearn.language.factors import Levels


def batch_of(training: Training, rows: pd.DataFrame) -> Training:
    """The complete new rows, encoded as the first ones were."""
    left = training.request.formula.left
    if "weights" in training.request.arguments or training.frame.offset is not None:
        raise ArgumentError("Gradient steps cannot use weights or offsets.")
    frame = replace(training.frame.blueprint.frame(rows), padded=False)
    if left is not None:
        rows_used = slice(None) if frame.positions is None else frame.positions
        response = Replayer(rows, frame.blueprint.memory).value(left)[rows_used]
        missing_rows({str(frame.terms.response): response}, frame.index)
        frame = replace(frame, response=response).take(np.flatnonzero(~is_missing(response)))
    if not len(frame):
        raise DataError("None of the new rows is complete.")
    batch = replace(
        training,
        frame=frame,
        request=replace(training.request, data=rows),
        sources={name: rows[name] for name in training.sources if name in rows},
    )
    if training.classes is not None and len(batch.outcome.levels) > len(training.classes):
        raise DataError(
            f"The new rows have the class {batch.outcome.levels[-1]!r}, which the first fit lacked. Start from "
            "rows of every class."
        )
    return batch


def _variables(training: Training) -> dict[str, Any]:
    return training.frame.columns | {
        "(response)": training.frame.response if training.classes is None else training.outcome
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
    lost = None if request.remnant is None else request.remnant.rows
    if lost is not None and "subset" in request.arguments and isinstance(lost.subset, str | None):
        raise ArgumentError(
            "A stored model keeps only the rows that it used, and cannot tell which new ones would count. "
            "Give the data again first: update(model, data=...)."
        )
    arguments = request.arguments
    given = [name for name in ("weights", "offset", "subset") if not isinstance(arguments.get(name, ""), str)]
    if "pre_process" in arguments or given:
        name = "pre_process" if "pre_process" in arguments else given[0]
        raise ArgumentError(f"{name} cannot carry over to new rows. Only an expression in the columns can.")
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
