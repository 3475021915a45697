"""The clusters of a model's rows, however the user gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.core.model import Model
from rlearn.core.trimming import on_kept_rows
from rlearn.errors import ArgumentError, DataError, LimitError
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.terms import Formula
from rlearn.formula.variables import to_pandas
from rlearn.pairing import check_same_rows

MAX_WAYS = 6


def _variables(model: Model, cluster: Any) -> list[tuple[str, Any]]:
    """Each way of clustering, with its name."""
    data = model.training.request.data
    if isinstance(cluster, str) and data is not None and cluster in data:
        return [(cluster, data[cluster])]
    if isinstance(cluster, str):
        terms = Formula.read(cluster if "~" in cluster else f"~ {cluster}").terms()
        if terms.response or not terms.terms or any(len(term) > 1 for term in terms.terms):
            raise ArgumentError('cluster must be a sum of variables, as in "~ firm" or "~ firm + year".')
        evaluator = Evaluator(data, {}, {})
        return [(label, to_pandas(evaluator.value(terms.variables[label]))) for label in terms.predictors]
    if isinstance(cluster, pd.DataFrame | Mapping):
        return [(str(name), values) for name, values in cluster.items()]
    if isinstance(cluster, list | tuple) and 0 < len(cluster) <= MAX_WAYS < len(model.frame):
        return [way for item in cluster for way in _variables(model, item)]
    return [("cluster", cluster)]


def _on_rows(model: Model, name: str, given: Any) -> np.ndarray:
    """Codes on the model's rows, from values for those or for all rows of the data; -1 where they are missing."""
    frame = model.frame
    if np.ndim(given) != 1:
        raise ArgumentError("cluster must be a column's name, a formula, a value for each row, or a frame of them.")
    given = on_kept_rows(model.training, given)
    is_whole = len(given) == len(frame.all_rows)
    if not is_whole and len(given) != len(frame):
        raise DataError(f"{name} has {len(given):,} values, but the data have {len(frame.all_rows):,} rows.")
    check_same_rows({"the model": pd.Series(0, frame.all_rows if is_whole else frame.index), name: given})
    codes = pd.factorize(given if isinstance(given, pd.Series | np.ndarray) else pd.Series(given))[0]
    return codes[frame.positions] if is_whole and frame.positions is not None else codes


def cluster_codes(model: Model, cluster: Any, used: Integers) -> list[Integers]:
    """For each way of clustering, the cluster of each `used` row, numbered from zero."""
    variables, ways = _variables(model, cluster), []
    if not variables:
        raise ArgumentError("cluster has no variables.")
    if len(variables) > MAX_WAYS:
        raise LimitError(f"cluster has {len(variables):,} variables; the limit is {MAX_WAYS}.")
    for name, given in variables:
        codes = _on_rows(model, name, given)[used]
        if codes.min() < 0:
            row = model.frame.index[used[codes.argmin()]]
            raise DataError(f"{name} is missing in row {row}. Fit the model without the rows that have no cluster.")
        if codes.min() == codes.max():
            raise DataError(f"{name} has a single value, but clustered errors need at least two clusters.")
        ways.append(pd.factorize(codes)[0])
    return ways
