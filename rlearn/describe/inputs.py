"""How descriptive functions read their data: as vectors, numeric frames, or a formula's variables."""

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.scope import Scope
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, listing
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.evaluate import Evaluator, naming
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula, refuse_error_term, refuse_random_terms
from rlearn.formula.training import model_frame
from rlearn.formula.variables import Factor, as_factor, as_vector
from rlearn.report.base import Report

MAX_PANELS, MAX_PAIRS, MAX_GROUPS, MAX_SLICES, MAX_TILES, MAX_BINS = 36, 15, 100, 20, 300, 10_000


def is_formula(x: object) -> bool:
    return isinstance(x, str | Formula)


def is_tabular(x: object) -> bool:
    """Whether data have columns, rather than being one."""
    return isinstance(x, dict) or hasattr(x, "columns") or len(getattr(x, "shape", ())) == 2 or _is_nested(x)


def _is_nested(x: object) -> bool:
    return isinstance(x, list | tuple) and bool(x) and pd.api.types.is_list_like(x[0])


def as_column(x: Any, name: str = "x") -> pd.Series:
    if isinstance(x, pd.Series):
        return x
    if isinstance(x, Report | str) or not (pd.api.types.is_list_like(x) or pd.api.types.is_scalar(x)) or is_tabular(x):
        raise ArgumentError(f"{name} must be a column of values, not a {type(x).__name__}.")
    if hasattr(x, "to_pandas"):
        return pd.Series(x.to_pandas())
    return pd.Series(list(x) if isinstance(x, set) else x)


def numbers(x: Any, name: str) -> Floats:
    """A numeric vector, with NaN for missing values."""
    value = as_value(x, name)
    with naming(name):
        return as_vector(value)


def present(x: Floats, name: str, least: int, finite: bool = True) -> Floats:
    """The values that are not missing, of which there must be enough."""
    x = x[~np.isnan(x)]
    if finite and np.isinf(x).any():
        raise DataError(f"{name} has infinite values.")
    if len(x) < least:
        raise DataError(f"{name} needs at least {least} values that are not missing, but has {len(x)}.")
    return x


def factor(x: Any, name: str) -> Factor:
    """Groups. Dates keep their spelling."""
    if isinstance(x, pd.Series) and x.dtype.kind in "Mm":
        x = x.astype(str).where(x.notna())
    value = as_value(x, name)
    with naming(name):
        return as_factor(value)


def same_length(**vectors: Any) -> None:
    for name, vector in vectors.items():
        if not isinstance(vector, Sized):
            raise ArgumentError(f"{name} must have a value for each row, not be a {type(vector).__name__}.")
    if len({len(vector) for vector in vectors.values()}) > 1:
        lengths = listing(f"{name} has {len(vector):,}" for name, vector in vectors.items())
        raise DataError(f"The lengths must be equal, but {lengths}.")


def numeric_frame(x: Any, name: str = "x") -> pd.DataFrame:
    """A frame of floats from a frame, a matrix or a column. Columns that are not numeric are named."""
    frame = as_frame(x if is_tabular(x) else as_column(x, name), name)
    if (frame.dtypes == np.float64).all():
        return frame
    values = [as_value(column, label) for label, column in frame.items()]
    if words := [label for label, value in zip(frame, values, strict=True) if isinstance(value, Factor)]:
        remedy = f"Leave out such columns, as with .drop(columns={words[:5]!r}) or .select_dtypes('number')."
        verb = "is" if len(words) == 1 else "are"
        raise DataError(f"{name} must be numeric, but {listing(words, 5)} {verb} not. {remedy}")
    return pd.DataFrame(np.array([as_vector(value) for value in values]).T, frame.index, frame.columns, copy=False)


def variables(
    formula: str | Formula, data: Data | None, subset: PerRow | None = None, *, whole: bool = False
) -> ModelFrame:
    """A formula's variables on the complete rows or, if `whole`, with their gaps and unused levels."""
    evaluator = Evaluator(None if data is None else as_frame(data), {}, Scope.capture())
    frame = model_frame(
        Formula.read(formula), evaluator, subset=subset, na_action="pass" if whole else "omit", drop_levels=not whole
    )
    refuse_random_terms(frame.terms, "This function")
    refuse_error_term(frame.terms, "This function")
    return frame


def formula_data(y: Any, data: Data | None) -> Any:
    """In the formula form, data may stand second, where the vector form has y."""
    if y is not None and data is not None:
        raise ArgumentError("With a formula, give the data once.")
    return data if y is None else y


def refuse_formula_arguments(data: Data | None, subset: PerRow | None) -> None:
    if data is not None or subset is not None:
        raise ArgumentError('data and subset go with a formula, such as "y ~ group".')


def grouped(formula: str | Formula, data: Data | None, subset: PerRow | None) -> tuple[dict[str, Floats], str]:
    """The response of `y ~ group` for each level, and R's name for these data. `y ~ 1` gives one group."""
    frame = variables(formula, data, subset)
    if frame.response is None or len(frame.columns) > 1:
        raise FormulaError('The formula must have a response and one grouping, as in "y ~ group".')
    response = str(frame.terms.response)
    y = numbers(frame.response, response)
    for label, value in frame.columns.items():
        return split(y, factor(value, label)), f"{response} by {label}"
    return {"": y}, response


def split(values: Any, groups: Factor) -> dict[str, Any]:
    """The values of each level that occurs."""
    order, counts = np.argsort(groups.codes, kind="stable"), groups.counts()
    parts = np.split(values[order[len(order) - counts.sum() :]], np.cumsum(counts)[:-1])
    return {level: part for level, part in zip(groups.levels, parts, strict=False) if len(part)}


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"The chart would have {count:,} {what}; more than {limit} cannot be read. Choose fewer.")
