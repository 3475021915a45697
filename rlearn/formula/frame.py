"""The model frame (a formula's variables on the usable rows) and the blueprint that makes one from new data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Data, Floats, Integers
from rlearn.errors import DataError, LimitError, counted, listing, suggest
from rlearn.formula.columns import as_frame
from rlearn.formula.contrasts import Coding, contrast, requested_in
from rlearn.formula.design import Design, Encoding, Order, plan, run_length, stack
from rlearn.formula.evaluate import Memory, Replayer
from rlearn.formula.terms import Term, Terms
from rlearn.formula.variables import Factor, Matrix, Value, aligned, as_factor, as_vector, is_missing, to_pandas
from rlearn.syntax.nodes import Node, names_in

_LARGEST = 1e150


@dataclass(frozen=True, eq=False)
class Blueprint:
    """What a fit learned about its inputs: levels, contrasts and the state of transforms. New data enter only here.

    `prototypes` holds each variable without rows. `offsets` holds the expression of each offset, or None for one
    that was given as plain numbers.
    """

    terms: Terms
    memory: Memory
    prototypes: dict[str, Value]
    requested_contrasts: dict[str, Any]
    offsets: dict[str, Node | None]
    _codings: dict[str, Coding] = field(default_factory=dict)
    _designs: dict[Encoding, Design] = field(default_factory=dict)

    @property
    def source(self) -> "Blueprint":
        """The blueprint of the formula itself, before any pre-processing."""
        return self

    def prepared(self, frame: "ModelFrame") -> "ModelFrame":
        """A frame of the `source`, as this blueprint's model sees it."""
        return frame

    def design(self, encoding: Encoding = "contrasts") -> Design:
        if encoding not in self._designs:
            self._designs[encoding] = self.design_for(self.terms.terms, encoding)
        return self._designs[encoding]

    def design_for(self, terms: Sequence[Term], encoding: Encoding = "contrasts") -> Design:
        """The design of other terms in the same variables."""
        return plan(terms, self.terms.intercept, self.prototypes, self.coding, encoding)

    def recoded(self, contrasts: str) -> "Blueprint":
        """With these contrasts for every factor."""
        return replace(self, requested_contrasts=dict.fromkeys(self.prototypes, contrasts), _codings={}, _designs={})

    def coding(self, label: str) -> Coding:
        if label not in self._codings:
            request = self.requested_contrasts.get(label, requested_in(self.terms.variables[label]))
            self._codings[label] = contrast(as_factor(self.prototypes[label]), request, label)
        return self._codings[label]

    def as_rows(self, newdata: Data) -> pd.DataFrame:
        """New data as a frame. A Series that is labelled by the formula's variables, as `d.iloc[0]` is, is one row."""
        if isinstance(newdata, pd.Series):
            names = {name for node in self.terms.variables.values() for name in names_in(node)}
            if newdata.name not in names and newdata.index.isin(names).any():
                label = 0 if newdata.name is None else newdata.name
                newdata = pd.DataFrame([newdata.tolist()], [label], newdata.index)
        return as_frame(newdata, "newdata")

    def frame(self, newdata: Data, keep_missing: bool = False) -> "ModelFrame":
        """The predictors of new data, encoded as in training. Incomplete rows are left out unless `keep_missing`."""
        data = self.as_rows(newdata)
        replayer = Replayer(data, self.memory)

        def variable(label: str, node: Node | None) -> Value:
            if node is None:
                raise DataError('The offset was given as numbers, so newdata has none. Fit with offset="column".')
            return of_length(replayer.value(node), len(data), label)

        columns = {label: variable(label, self.terms.variables[label]) for label in self.terms.predictors}
        columns = {label: self._as_trained(label, value) for label, value in columns.items()}
        offsets = {label: as_vector(variable(label, node)) for label, node in self.offsets.items()}
        incomplete = missing_rows(columns | offsets, data.index)
        frame = ModelFrame(self, columns, data.index, offset=total(offsets), padded=True)
        if keep_missing or not incomplete:
            return frame
        return frame.take(np.flatnonzero(~np.logical_or.reduce(list(incomplete.values()))))

    def _as_trained(self, label: str, value: Value) -> Value:
        trained = self.prototypes[label]
        if not isinstance(trained, Factor):
            return value
        factor = aligned(value, trained.levels)
        if (factor.codes >= len(trained.levels)).any():
            unseen = [level for level in factor.without_unused().levels if level not in trained.levels]
            noun = "levels" if len(unseen) > 1 else "level"
            raise DataError(
                f"{label} has the {noun} {listing(map(repr, unseen), 5)} in newdata, which "
                f"the model never saw.{suggest(unseen[0], trained.levels)} It knows: {listing(trained.levels)}."
            )
        return Factor(factor.codes, trained.levels, trained.kind)


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """A formula's variables on the rows in use.

    `all_rows` labels every row of the data, and `positions` says which are in use (None for all). A `padded` frame
    gives results for all rows, with NA in those that it left out. Under `subset`, `padded` holds the rows to give.
    """

    blueprint: Blueprint
    columns: dict[str, Value]
    all_rows: pd.Index
    positions: Integers | None = None
    response: Value | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    n_missing: int = 0
    padded: bool | Integers = False

    def __len__(self) -> int:
        return len(self.all_rows if self.positions is None else self.positions)

    @property
    def terms(self) -> Terms:
        return self.blueprint.terms

    @property
    def index(self) -> pd.Index:
        return self.all_rows if self.positions is None else self.all_rows[self.positions]

    def take(self, rows: Integers) -> "ModelFrame":
        """Some of the rows, by position in this frame, under the same blueprint."""
        return replace(
            self,
            columns={label: value[rows] for label, value in self.columns.items()},
            positions=rows if self.positions is None else self.positions[rows],
            response=None if self.response is None else self.response[rows],
            weights=None if self.weights is None else self.weights[rows],
            offset=None if self.offset is None else self.offset[rows],
        )

    def with_terms(self, terms: Sequence[Term]) -> "ModelFrame":
        """The same rows and variables under other terms."""
        return replace(self, blueprint=replace(self.blueprint, terms=self.terms.with_terms(terms), _designs={}))

    def matrix(self, encoding: Encoding = "contrasts", order: Order = "F") -> Floats:
        """The whole design matrix."""
        return self.blueprint.design(encoding).matrix(self.columns, len(self), order)

    def chunks(self, design: Design | None = None, spare: int = 0) -> Iterator[tuple[slice, Floats]]:
        """The design matrix in column-major runs of rows that fit the cache, each with `spare` unset columns after it.

        One buffer serves every run, so the caller may overwrite it, and must copy what it keeps.
        """
        design = design or self.blueprint.design()
        width = design.width + spare
        buffer = np.empty((0, 0))
        for rows, columns in design.runs(self.columns, len(self), run_length(width)):
            if len(buffer) != rows.stop - rows.start:
                buffer = np.empty((rows.stop - rows.start, width), order="F")
            stack(columns, buffer)
            yield rows, buffer

    def times(self, coefficients: Floats) -> Floats:
        """The design matrix times a vector or matrix, without building it whole."""
        product = np.empty((len(self), *coefficients.shape[1:]))
        for rows, chunk in self.chunks():
            np.matmul(chunk, coefficients, out=product[rows])
        return product

    def label(self, values: Any, names: Sequence[Any] | str | None = None, copy: bool = True) -> Any:
        """Values for these rows as a Series, or as a frame if they have two dimensions."""
        index = self.index
        if self.padded is not False and self.positions is not None:
            shown = slice(None) if self.padded is True else self.padded
            source = np.full(len(self.all_rows), -1)
            source[self.positions] = np.arange(len(self))
            values, index = pd.api.extensions.take(values, source[shown], allow_fill=True), self.all_rows[shown]
        if values.ndim == 2:
            return pd.DataFrame(values, index=index, columns=names, copy=copy)
        return pd.Series(values, index=index, name=names)

    def to_pandas(self, padded: bool = False) -> pd.DataFrame:
        """R's `model.frame`: the response and the predictors. A matrix gives a column for each of its own."""
        variables = {} if self.response is None else {str(self.terms.response): self.response}
        columns: dict[str, Any] = {}
        for label, value in (variables | {label: self.columns[label] for label in self.terms.predictors}).items():
            if isinstance(value, Matrix) and len(value.names) > 1:
                columns |= {label + name: column for name, column in zip(value.names, value.values.T, strict=True)}
            else:
                columns[label[1:-1] if label[0] == label[-1] == "`" else label] = to_pandas(value)
        if padded and self.padded is not False:
            index = self.all_rows if self.padded is True else self.all_rows[self.padded]
            return pd.DataFrame({name: self.label(column).array for name, column in columns.items()}, index)
        return pd.DataFrame(columns, index=self.index)


def of_length(value: Value, rows: int, label: str) -> Value:
    if len(value) != rows:
        raise DataError(f"{label} has {counted(len(value), 'value')}, but the data have {counted(rows, 'row')}.")
    return value


def total(offsets: Mapping[str, Floats]) -> Floats | None:
    return np.sum(list(offsets.values()), axis=0) if offsets else None


def missing_rows(variables: Mapping[str, Value], index: pd.Index) -> dict[str, Booleans]:
    """For each variable with missing values, the rows that have them. Infinite values are refused."""
    found = {}
    for label, value in variables.items():
        if isinstance(value, Factor):
            complete = bool(value.codes.min(initial=0) >= 0)
        else:
            numbers = value if isinstance(value, np.ndarray) else value.values
            flat = numbers.ravel("K")
            with np.errstate(all="ignore"):  # one quick pass, when all is well
                complete = numbers.dtype.kind != "f" or bool(flat @ flat < _LARGEST**2)
            if not complete:
                _refuse_extremes(label, numbers, index)
                complete = not np.isnan(flat).any()
        if not complete:
            found[label] = is_missing(value)
    return found


def _refuse_extremes(label: str, numbers: Floats, index: pd.Index) -> None:
    sizes = np.fmax.reduce(np.abs(numbers).reshape(len(numbers), -1), axis=1)
    if (infinite := np.isinf(sizes)).any():
        hint = " The log of zero is infinite." if "log" in label else ""
        raise DataError(
            f"{label} is infinite in {counted(int(infinite.sum()), 'row')}, first in row "
            f"{index[int(infinite.argmax())]}.{hint} Remove those rows or make the values missing."
        )
    if (huge := sizes > _LARGEST).any():
        raise LimitError(
            f"{label} is {sizes[huge][0]:.3g} in row {index[int(huge.argmax())]}, too large to be squared. Rescale it."
        )
