"""Dissimilarities between rows of mixed types: `daisy`. It follows Gower (1971) and the help page of R's function."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, cast

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.arrays import Data, Floats
from rlearn.core.call import variable_name
from rlearn.describe.distances import Dist, dist
from rlearn.describe.inputs import numeric_frame
from rlearn.describe.summaries import ColumnSummary, summarise
from rlearn.engines import distances
from rlearn.errors import ArgumentError, DataError, suggest
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.variables import Factor, Logical, Value, as_factor, as_vector
from rlearn.pairing import in_order_of
from rlearn.report.base import Block, Report, record
from rlearn.syntax.nodes import Argument, Call, Name

# R's name for each type of variable, and its letter in the printout.
_TYPES = {"asymm": "A", "symm": "S", "factor": "N", "ordered": "O", "logratio": "I", "ordratio": "T", "numeric": "I"}


@record
class Dissimilarities(Dist):
    """Distances that say how they were made. `types` has a letter for each variable under Gower's measure."""

    types: tuple[str, ...] = ()

    def r_expression(self) -> Call:
        return Call("daisy", (Argument(None, Name(self.source)),))

    def _footer(self) -> str:
        metric = f"mixed ;  Types = {', '.join(self.types)}" if self.types else self.method
        return f"Metric :  {metric} \nNumber of objects : {self.size}"

    def blocks(self) -> Iterator[Block]:
        yield from ("Dissimilarities :", *super().blocks(), "", self._footer())

    def summary(self) -> Report:
        """The quartiles of the dissimilarities."""
        values = self.condensed()
        quartiles = cast(ColumnSummary, summarise(values))
        rounded = quartiles.values.map(lambda value: float(f"{value:.5g}"))  # as R keeps them
        return DissimilaritySummary(quartiles=replace(quartiles, values=rounded), n=len(values), source=self)


@record
class DissimilaritySummary(Report):
    """The `quartiles` of the `n` dissimilarities in `source`."""

    quartiles: ColumnSummary
    n: int
    source: Dissimilarities

    def blocks(self) -> Iterator[Block]:
        yield from (f"{self.n} dissimilarities, summarized :", *self.quartiles.blocks(), self.source._footer())


class _Variable(NamedTuple):
    """Numbers from 0 to 1, or codes for a nominal variable."""

    values: Floats
    letter: str


def _natural_type(value: Value) -> str:
    if isinstance(value, Logical):
        return "asymm"
    if isinstance(value, Factor):
        return "ordered" if value.kind == "ordered" else "factor"
    return "numeric"


def _variable(name: str, value: Value, kind: str) -> _Variable:
    if isinstance(value, Factor) or kind in ("factor", "ordered", "ordratio"):
        codes = as_factor(value).codes
        numbers = np.where(codes < 0, np.nan, codes)
    else:
        numbers = as_vector(value)
    known = np.unique(numbers[~np.isnan(numbers)])
    if kind in ("asymm", "symm") and len(known) > 2:
        raise DataError(f"{name} has {len(known):,} values, so it is not binary.")
    if kind == "asymm" and len(known) and not np.isin(known, (0, 1)).all():
        numbers = numbers - known[0]
    if kind == "logratio":
        if (known <= 0).any():
            raise DataError(f"{name} must be positive to count as a ratio on the log scale.")
        numbers, known = np.log10(numbers), np.log10(known)
    if not np.isfinite(known).all():
        raise DataError(f"{name} has an infinite value.")
    if _TYPES[kind] in "IOT" and len(known) > 1:
        numbers = (numbers - known[0]) / (known[-1] - known[0])
    return _Variable(numbers, _TYPES[kind])


def _gower(variables: Sequence[_Variable], weights: Floats, rows: slice) -> Floats:
    """From some rows to those from the first of them on."""
    shape = (rows.stop - rows.start, len(variables[0].values) - rows.start)
    total = np.zeros(shape)
    counted: Floats | float = 0.0
    for (values, letter), weight in zip(variables, weights, strict=True):
        own, other = values[rows, None], values[rows.start :]
        gaps = np.abs(own - other)
        if letter in "NSA":
            np.sign(gaps, out=gaps)
        if letter == "A":
            gaps[(own == 0) & (other == 0)] = np.nan
        if letter == "A" or np.isnan(values).any():
            known = ~np.isnan(gaps)
            gaps[~known] = 0
            counted = counted + weight * known
        else:
            counted = counted + weight
        total += weight * gaps
    with np.errstate(invalid="ignore"):
        return total / counted


def _declared(types: Mapping[str, str | Sequence[str]], columns: pd.Index) -> dict[str, str]:
    kinds = {}
    for kind, names in types.items():
        for name in [names] if np.ndim(names) == 0 else names:
            if name not in columns:
                raise ArgumentError(f"type must name columns, and there is no {name!r}.{suggest(name, columns)}")
            kinds[str(name)] = choose("A key of type", kind, _TYPES)
    return kinds


def _checked_weights(weights: Sequence[float] | None, columns: pd.Index) -> Floats:
    if weights is None:
        return np.ones(len(columns))
    numbers = as_vector(as_value(in_order_of(columns, weights), "weights"))
    if len(numbers) != len(columns) or not (numbers >= 0).all() or not 0 < numbers.sum() < np.inf:
        raise ArgumentError(f"weights needs a number of at least 0 for each of the {len(columns)} columns.")
    return numbers


def deviations(frame: pd.DataFrame) -> Floats:
    """Each column's mean absolute deviation from its mean, or 1 for a constant one."""
    spreads = (frame - frame.mean()).abs().mean().to_numpy()
    return np.where(spreads > 0, spreads, 1)


@checked
def daisy(
    x: Data,
    metric: Literal["euclidean", "manhattan", "gower"] = "euclidean",
    stand: bool = False,
    type: Mapping[str, str | Sequence[str]] | None = None,
    weights: Sequence[float] | None = None,
) -> Dissimilarities:
    """The dissimilarities between rows of numbers, factors and yes-or-no values, with gaps.

    Use it to cluster a table of mixed types, which `dist` cannot measure.

    Parameters
    ----------
    x
        A frame.
    metric
        Gower's is the mean, over the columns that two rows both have, of their difference as a
        share of the column's range; for a factor, that is 0 or 1. It is used whenever a column is
        not numeric.
    stand
        For the other metrics, whether to divide each column by its mean absolute deviation first.
    type
        Columns to treat in another way, such as `{"asymm": ["rare_symptom"]}`, for which two zeros
        say nothing. The others are "symm", "factor", "ordered", "logratio", "ordratio" and
        "numeric". True-or-false columns are "asymm".
    weights
        For Gower's metric, how much each column counts.

    Returns
    -------
    Dissimilarities
        Distances, for `pam`, `hclust` or `cmdscale`. `to_frame` gives their square matrix.

    Notes
    -----
    In R: `daisy`, of the cluster package.

    See Also
    --------
    dist : For numbers alone.
    pam : Clusters the rows.

    References
    ----------
    Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 1.

    Examples
    --------
    >>> daisy(data("ToothGrowth")).to_frame().iloc[0, -1].round(3).item()
    0.878
    """
    frame, source = as_frame(x, "x"), variable_name(x) or "x"
    if frame.empty or not frame.columns.is_unique:
        raise DataError("daisy needs some rows and columns, and no two columns of one name.")
    values = {name: as_value(column, name) for name, column in frame.items()}
    kinds = {name: _natural_type(value) for name, value in values.items()} | _declared(type or {}, frame.columns)
    if metric != "gower" and set(kinds.values()) == {"numeric"}:
        if weights is not None:
            raise ArgumentError('weights are for metric="gower".')
        rows = dist(frame).rows
        if stand:
            rows = numeric_frame((rows - rows.mean()) / deviations(rows))
            given = distances.condensed(rows.to_numpy(), metric)
            return Dissimilarities(rows=rows.iloc[:, :0], method=metric, given=given, source=source)
        return Dissimilarities(rows=rows, method=metric, source=source)
    distances.check_fits(len(frame))
    variables = [_variable(name, value, kinds[name]) for name, value in values.items()]
    shares = _checked_weights(weights, frame.columns)
    given = distances.gathered(len(frame), lambda rows: _gower(variables, shares, rows))
    letters = tuple(variable.letter for variable in variables)
    return Dissimilarities(rows=frame.iloc[:, :0], method=None, given=given, source=source, types=letters)
