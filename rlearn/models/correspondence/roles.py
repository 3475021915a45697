"""Which rows and variables build the axes, and which are only placed on them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, DataError, counted, listing, suggest, warn
from rlearn.formula.frame import ModelFrame, missing_rows
from rlearn.formula.variables import Factor, Matrix, as_factor, as_numbers
from rlearn.report.layout import row_names

Selection: TypeAlias = Any  # a name or a position from 0, or several
YES_AND_NO = frozenset("ynYN")  # levels that say nothing on a map without the name of their variable


def name_of(label: str) -> str:
    """A variable's name, without the formula's quotes."""
    return label[1:-1] if label[0] == label[-1] == "`" else label


def names_of(labels: Sequence[str]) -> list[str]:
    return [name_of(label) for label in labels]


def positions_of(selection: Selection, names: pd.Index, argument: str) -> list[int]:
    """The positions that an argument picks, by name or by position."""
    if selection is None:
        return []
    found = []
    for item in np.ravel(np.asarray(selection, dtype=object)):
        if isinstance(item, str):
            if item not in names:
                raise ArgumentError(f"{argument} names {item!r}, which is not in the data.{suggest(item, names)}")
            found += np.flatnonzero(names == item).tolist()
        elif isinstance(item, int | np.integer) and not isinstance(item, bool) and 0 <= item < len(names):
            found.append(int(item))
        else:
            raise ArgumentError(f"{argument} takes names, or positions from 0 to {len(names) - 1}, not {item!r}.")
    return list(dict.fromkeys(found))


@dataclass(frozen=True, eq=False)
class Roles:
    """Positions of rows in the model frame, and labels of its variables. `extra` holds them by argument."""

    rows: Integers
    extra_rows: Integers
    active: list[str]
    extra: dict[str, list[str]]

    @classmethod
    def of(cls, frame: ModelFrame, rows: tuple[str, Selection], **columns: Selection) -> "Roles":
        labels = list(frame.terms.predictors)
        if any(len(term) > 1 for term in frame.terms.terms):
            raise DataError("A factor analysis takes plain variables, not interactions.")
        missing_rows(frame.columns, frame.all_rows)  # which refuses infinite values
        names = pd.Index(names_of(labels))
        extra = {role: [labels[j] for j in positions_of(given, names, role)] for role, given in columns.items()}
        uses = Counter(label for group in extra.values() for label in group)
        twice = [label for label, count in uses.items() if count > 1]
        if twice:
            raise ArgumentError(f"{listing(twice)} cannot be supplementary in two ways. Choose one.")
        active = [label for label in labels if label not in uses]

        is_extra = np.zeros(len(frame.all_rows), bool)
        is_extra[positions_of(rows[1], frame.all_rows, rows[0])] = True
        if frame.positions is not None:
            is_extra = is_extra[frame.positions]
        roles = cls(np.flatnonzero(~is_extra), np.flatnonzero(is_extra), active, extra)
        if (uses or is_extra.any()) and frame.blueprint.source is not frame.blueprint:
            raise ArgumentError("pre_process would learn from the supplementary points too. Prepare the data first.")
        if len(roles.rows) < 2 or len(active) < 2:
            raise DataError(
                "A factor analysis needs at least 2 active rows and 2 active variables, "
                f"not {counted(len(roles.rows), 'row')} and {counted(len(active), 'variable')}."
            )
        return roles

    def active_frame(self, frame: ModelFrame) -> ModelFrame:
        active = frame.take(self.rows).with_terms([(label,) for label in self.active])
        return replace(active, columns={label: active.columns[label] for label in self.active})

    def active_part(self, table: np.ndarray) -> np.ndarray:
        """The active rows of a table, without a copy if that is all of them."""
        return table[self.rows] if len(self.extra_rows) else table


def weights_of(given: Any, index: pd.Index, argument: str) -> Floats:
    """A positive weight for each active row or variable. Labelled weights are matched by label."""
    if given is None:
        return np.ones(len(index))
    if isinstance(given, pd.Series) and index.is_unique and given.index.is_unique and index.isin(given.index).all():
        given = given.loc[index]
    weights = np.asarray(given)
    is_numeric = weights.dtype.kind in "iuf" and weights.shape == (len(index),)
    if not is_numeric or not (np.isfinite(weights) & (weights > 0)).all():
        raise ArgumentError(f"{argument} must be {len(index):,} positive numbers, one for each that is active.")
    return weights.astype(float)


def numbers_in(frame: ModelFrame, labels: Sequence[str]) -> Floats:
    """These variables as the columns of a matrix."""
    table = np.empty((len(frame), len(labels)), order="F")
    words = [label for label in labels if isinstance(frame.columns[label], Factor)]
    if words:
        raise DataError(
            f"These variables must be numeric, but are not: {listing(words, 5)}. "
            f"Leave them out, or give quali_sup={names_of(words)[:5]!r}."
        )
    for j, label in enumerate(labels):
        value = frame.columns[label]
        if isinstance(value, Matrix) and len(value.names) > 1:
            raise DataError(f"{label} has several columns. Give each as a variable of its own.")
        table[:, j] = as_numbers(value).ravel()
    return table


def completed(frame: ModelFrame, labels: Sequence[str], warns: bool = False) -> Floats:
    """`numbers_in`, with each missing value replaced by its variable's mean."""
    table = numbers_in(frame, labels)
    gaps = np.isnan(table)
    incomplete = np.flatnonzero(gaps.any(axis=0)).tolist()
    for j in incomplete:
        if gaps[:, j].all():
            raise DataError(f"{labels[j]} has only missing values. Leave it out.")
        table[gaps[:, j], j] = np.nanmean(table[:, j])
    if warns and incomplete:
        names = listing((labels[j] for j in incomplete), 5)
        warn(f"Missing values of {names} are replaced by the variable's mean. To leave those rows out, use .dropna().")
    return table


def factors_in(frame: ModelFrame, labels: Sequence[str]) -> dict[str, Factor]:
    """These variables as factors, by name."""
    return {name_of(label): as_factor(frame.columns[label]).without_unused() for label in labels}


def distinctly_named(factors: Mapping[str, Factor]) -> dict[str, Factor]:
    """Where two variables share the name of a level, each puts its own name before its levels."""
    uses = Counter(level for factor in factors.values() for level in factor.levels)
    named = dict(factors)
    for name, factor in factors.items():
        if any(uses[level] > 1 for level in factor.levels):
            named[name] = prefixed(factor, f"{name}_")
    return named


def prefixed(factor: Factor, prefix: str) -> Factor:
    return Factor(factor.codes, tuple(prefix + level for level in factor.levels))


def with_missing_level(factor: Factor, level: str) -> Factor:
    """The factor with its missing values as a level. If it has any, its levels are sorted, as in FactoMineR."""
    if factor.codes.min() >= 0:
        return factor
    while level in factor.levels:
        level += "_"
    codes = np.where(factor.codes < 0, len(factor.levels), factor.codes.astype(np.intp))
    return as_factor(Factor(codes, (*factor.levels, level), "character"))


def rows_listed(index: pd.Index) -> str:
    return listing(row_names(index[:6]), 5)
