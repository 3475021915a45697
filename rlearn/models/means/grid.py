"""The reference grid, every combination of the predictors' levels, and averages over it.

Follows Searle, Speed and Milliken (1980), "Population marginal means in the linear model".
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, DataError, LimitError, listing, suggest
from rlearn.formula.columns import as_value
from rlearn.formula.frame import Blueprint, ModelFrame
from rlearn.formula.variables import Factor, Logical, Value, aligned, as_factor, to_pandas
from rlearn.syntax.nodes import names_in

Weighting: TypeAlias = Literal["equal", "proportional", "outer", "cells", "flat"]

MOST_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Axis:
    """A predictor's values in the grid, and which of them each training row has (-1 for none).

    A covariate that is held at chosen values has no `codes`.
    """

    values: pd.Index
    codes: Integers | None = None
    is_factor: bool = False


@dataclass(frozen=True, eq=False)
class ReferenceGrid:
    """`cells` has a column for each predictor, the first varying fastest, with positions among its values.

    `counts` is the weight of the data in each cell, and `nests` gives the factors that each nested one lies within.
    """

    axes: dict[str, Axis]
    cells: pd.DataFrame
    counts: Floats
    nests: dict[str, list[str]]

    def labels(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The values for which some columns of `cells` stand."""
        columns = {name: self.axes[name].values[codes.to_numpy()] for name, codes in cells.items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(cells)))

    def groups(self, names: Sequence[str]) -> Integers:
        """A number for each cell's combination of these predictors, the first varying fastest."""
        combinations = np.zeros(len(self.cells), dtype=np.intp)
        for name in reversed(names):
            combinations = combinations * len(self.axes[name].values) + self.cells[name].to_numpy()
        return np.unique(combinations, return_inverse=True)[1]

    def shares(self, kept: Sequence[str], weighting: Weighting) -> Floats:
        """The weight of each cell in the mean for its combination of `kept`. It is NaN in a mean without data."""
        averaged = [name for name in self.axes if name not in kept]
        if weighting == "equal" or not averaged:
            weights = self._equal_weights(averaged)
        elif weighting == "outer":
            weights = np.prod([_totals(self.counts, self.groups([name])) for name in averaged], axis=0)
        elif weighting == "proportional":
            weights = _totals(self.counts, self.groups(averaged))
        elif weighting == "flat":
            weights = np.sign(self.counts)
        else:
            weights = self.counts
        with np.errstate(invalid="ignore"):
            return weights / _totals(weights, self.groups(kept))

    def nested_outside_in(self) -> list[str]:
        """The factors that are nested or hold others, each after its holders. Averages run from the last back."""
        names: list[str] = []
        for inner, outers in self.nests.items():
            names += sorted([*outers, inner], key=lambda name: len(self.nests.get(name, ())))
        return list(dict.fromkeys(names))

    def _equal_weights(self, averaged: Sequence[str]) -> Floats:
        """The levels of a nested factor share the weight of the level that holds them.

        The factors of a nesting are averaged one after another, over those of their combinations that have data. This
        was fitted to R's observed output.
        """
        steps = [name for name in self.nested_outside_in() if name in averaged]
        if not steps:
            return np.ones(len(self.cells))
        holders = {outer for name in steps for outer in self.nests.get(name, ())}
        fixed = [name for name in self.axes if name in holders and name not in steps]
        occurs = _totals(self.counts, self.groups([*fixed, *steps])) > 0
        weights = occurs.astype(float)
        cells = self.cells[occurs]
        for name in steps:
            if fixed:
                weights[occurs] /= cells.groupby(fixed)[name].transform("nunique").to_numpy()
            fixed.append(name)
        return weights


def _totals(weights: Floats, groups: Integers) -> Floats:
    return np.asarray(np.bincount(groups, weights)[groups], dtype=float)


def reference_grid(training: Training, blueprint: Blueprint, at: Mapping[str, Any], counts: Floats) -> ReferenceGrid:
    """Factors take all their levels, as does a number with two values, and other numbers their mean."""
    source, data = blueprint.source, training.inputs()
    inputs = variable_inputs(source)
    names = list(dict.fromkeys(itertools.chain(*inputs.values())))
    require_known(at, names, "at")
    coded = {name for label, own in inputs.items() if isinstance(source.prototypes.get(label), Factor) for name in own}
    axes = {}
    for name in names:
        if name not in data:
            raise DataError(f"{name} is a matrix, which has no marginal means. Fit the model to separate columns.")
        axes[name] = _axis(name, as_value(data[name], name), name in coded, at.get(name))
    shape = [len(axis.values) for axis in axes.values()]
    if math.prod(shape) > MOST_CELLS:
        raise LimitError(
            f"The predictors' levels have {math.prod(shape):,} combinations, and emmeans takes {MOST_CELLS:,}. "
            "Choose some levels with at=."
        )
    positions = np.indices(shape[::-1]).reshape(len(shape), math.prod(shape))[::-1]
    cells = pd.DataFrame(dict(zip(names, positions, strict=True)), index=pd.RangeIndex(math.prod(shape)))
    grid = ReferenceGrid(axes, cells, _cell_counts(axes, counts), _nests(axes, term_inputs(source)))
    if not grid.nests:
        return grid
    occurs = np.ones(len(cells), dtype=bool)
    for inner, outers in grid.nests.items():
        occurs &= _totals(grid.counts, grid.groups([inner, *outers])) > 0
    if not occurs.any():
        raise DataError("The levels in at never occur together, since one factor is nested in another.")
    return replace(grid, cells=cells[occurs], counts=grid.counts[occurs])


def require_known(names: Any, known: Sequence[str], argument: str) -> None:
    for name in names:
        if name not in known:
            raise ArgumentError(
                f"{argument} names {name!r}, which is not among the predictors.{suggest(name, known)} "
                f"They are: {listing(known) or 'none'}."
            )


def variable_inputs(blueprint: Blueprint) -> dict[str, list[str]]:
    """The columns that each of the formula's predictors and offsets reads."""
    terms, known = blueprint.terms, blueprint.memory.inputs
    labels = (*terms.predictors, *terms.offsets)
    return {label: [name for name in names_in(terms.variables[label]) if name in known] for label in labels}


def term_inputs(blueprint: Blueprint) -> list[set[str]]:
    inputs = variable_inputs(blueprint)
    return [{name for label in term for name in inputs[label]} for term in blueprint.terms.terms]


def _axis(name: str, column: Value, is_coded: bool, chosen: Any) -> Axis:
    if chosen is not None:
        chosen = as_value(pd.Series(chosen if np.ndim(chosen) else [chosen]).drop_duplicates(), name)
        if not len(chosen) or pd.isna(to_pandas(chosen)).any():
            raise ArgumentError(f"at needs one or more values of {name}, none of them missing.")
    if isinstance(column, Factor):
        factor = as_factor(column).without_unused()
        if chosen is not None:
            wanted = aligned(chosen, factor.levels).strings().tolist()
            _require_levels(name, wanted, factor.levels)
            factor = factor.with_levels(wanted)
        return Axis(pd.CategoricalIndex(factor.levels, factor.levels), factor.codes, True)
    values = np.asarray(to_pandas(column))
    is_factor = is_coded or isinstance(column, Logical)
    if isinstance(chosen, Factor):
        raise ArgumentError(f"at needs numbers for {name}, not the text {chosen.levels[0]!r}.")
    if chosen is not None:
        levels = pd.Index(to_pandas(chosen))
        return Axis(levels, levels.get_indexer(values) if is_factor else None, is_factor)
    if is_factor or ((values == values.min()) | (values == values.max())).all():
        codes, levels = pd.factorize(values, sort=True)
        return Axis(pd.Index(levels), codes, is_factor)
    return Axis(pd.Index([np.nanmean(values)]))


def _require_levels(name: str, wanted: Sequence[str], levels: Sequence[str]) -> None:
    for level in wanted:
        if level not in levels:
            raise ArgumentError(f"{name} has no level {level!r}.{suggest(level, levels)} It has: {listing(levels)}.")


def _cell_counts(axes: Mapping[str, Axis], weights: Floats) -> Floats:
    """The rows count once at each chosen value of a covariate."""
    cell, inside = np.zeros(len(weights), dtype=np.intp), np.ones(len(weights), dtype=bool)
    counted = []
    for axis in reversed(list(axes.values())):
        counted.append(1 if axis.codes is None else len(axis.values))
        if axis.codes is not None:
            cell = cell * len(axis.values) + axis.codes
            inside &= axis.codes >= 0
    counts = np.bincount(cell[inside], weights[inside], math.prod(counted)).astype(float).reshape(counted)
    return np.broadcast_to(counts, [len(axis.values) for axis in axes.values()][::-1]).ravel()


def _nests(axes: Mapping[str, Axis], terms: Sequence[set[str]]) -> dict[str, list[str]]:
    """A factor lies within another if each of its levels has only one of the other's, or no term has it alone."""
    factors = {name: axis.codes for name, axis in axes.items() if axis.is_factor and len(axis.values) > 1}

    def lies_within(inner: str, outer: str) -> bool:
        own = [term for term in terms if inner in term]
        if own and all(outer in term for term in own):
            return True
        inners, outers = np.asarray(factors[inner]), np.asarray(factors[outer])
        if min(inners.min(), outers.min()) < 0:  # a few chosen levels may be nested by chance
            return False
        holder = np.zeros(len(axes[inner].values), dtype=np.intp)
        holder[inners] = outers
        return bool((holder[inners] == outers).all())

    nests: dict[str, list[str]] = {}
    for inner, outer in itertools.permutations(factors, 2):
        if lies_within(inner, outer) and not lies_within(outer, inner):
            nests.setdefault(inner, []).append(outer)
    return nests


def encoded(blueprint: Blueprint, rows: pd.DataFrame) -> ModelFrame:
    """Rows of the grid as the model sees them, with only the offsets that its formula names."""
    source = blueprint.source
    offsets = {label: source.offsets[label] for label in source.terms.offsets}
    frame = replace(source, offsets=offsets).frame(rows)
    if len(frame) < len(rows):
        raise DataError("A term of the formula has no value at some of the grid's values. Choose others with at=.")
    return blueprint.prepared(frame)


def averaged_design(frame: ModelFrame, groups: Integers, shares: Floats) -> Floats:
    """The weighted sum of the design's rows in each group."""
    from scipy.sparse import csc_array

    averaging = csc_array((shares, groups, np.arange(len(groups) + 1)))
    return np.asarray(sum(averaging[:, rows] @ chunk for rows, chunk in frame.chunks()))
