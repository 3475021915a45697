"""The base class of models without a response, and the points that they learn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.method import Method
from rlearn.core.model import Model
from rlearn.core.request import Task, Training
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, listing
from rlearn.formula.frame import ModelFrame, missing_rows
from rlearn.formula.variables import Factor
from rlearn.report.base import record

M = TypeVar("M")


def unsupervised(
    name: str, title: str, learn: Callable[..., M], task: Task, r_name: str | None = None, updating: str | None = None
) -> Method[M]:
    """Declare a method without a response. Incomplete rows reach it, so that `Space.of` can name them."""
    return Method(name, title, learn, (task,), (), r_name, keeps_missing=True, updating=updating)


@dataclass(frozen=True, eq=False)
class Space:
    """The numeric columns of a formula, less `center` and over `scale` if those are given."""

    names: list[str]
    center: Floats | None = None
    scale: Floats | None = None

    @classmethod
    def of(cls, training: Training, scale: bool = False, center: bool | None = None) -> "Space":
        frame, method = training.frame, training.request.method
        name, used = method.r_name or method.name, {label: frame.columns[label] for label in frame.terms.predictors}
        if not used:
            raise FormulaError(f"{name} needs at least one variable.")
        if words := [label for label, value in used.items() if isinstance(value, Factor)]:
            remedy = f".drop(columns={words[:5]!r})" if training.request.from_xy else f'"~ . - {words[0]}"'
            raise DataError(
                f"{name} needs numeric columns, but {listing(words, 5)} {'is' if len(words) == 1 else 'are'} not. "
                f"Leave out such columns, as with {remedy}."
            )
        if gaps := missing_rows(used, frame.all_rows):
            where = listing((f"{label} in {counted(int(rows.sum()), 'row')}" for label, rows in gaps.items()), 5)
            raise DataError(
                f"{name} cannot use missing values: {where}. Drop those rows with .dropna(), or use fit() with "
                'na_action="omit" or pre_process="impute".'
            )
        if len(frame) < 2:
            raise DataError(f"{name} needs at least 2 rows.")
        plain = cls([name.strip("`") for name in frame.blueprint.design("one_hot").names])
        if not scale and not center:
            return plain
        means, squares, constant = np.array([_moments(x) for x in plain.columns(frame)]).T
        if center is False:
            squares = squares + len(frame) * means**2
        flat = np.flatnonzero(squares == 0 if center is False else constant)
        if scale and flat.size:
            names = listing((plain.names[j] for j in flat), 5)
            raise DataError(f"{names} cannot be scaled, being constant. Leave out such columns, or use scale=False.")
        spreads = np.sqrt(squares / (len(frame) - 1))
        return cls(plain.names, None if center is False else means, spreads if scale else None)

    def columns(self, frame: ModelFrame) -> Any:
        """The unscaled columns, without a copy where the formula only names them."""
        values = [frame.columns.get(term[0]) if len(term) == 1 else None for term in frame.terms.terms]
        return values if all(isinstance(value, np.ndarray) for value in values) else frame.matrix("one_hot").T

    def _standardised(self, x: Floats) -> Floats:
        if self.center is not None:
            x -= self.center
        if self.scale is not None:
            x /= self.scale
        return x

    def points(self, frame: ModelFrame) -> Floats:
        return self._standardised(frame.matrix("one_hot", "C"))

    def chunks(self, frame: ModelFrame) -> Iterator[Floats]:
        return (self._standardised(chunk) for _, chunk in frame.chunks(frame.blueprint.design("one_hot")))

    def restored(self, x: Floats) -> Floats:
        """Points in the data's own units."""
        return x * (1 if self.scale is None else self.scale) + (0 if self.center is None else self.center)


def _moments(x: Floats) -> tuple[float, float, bool]:
    mean = x.mean()
    gaps = x - mean
    squares = gaps @ gaps
    return float(mean), float(squares), bool(squares <= len(x) * (1e-14 * mean) ** 2 and x.min() == x.max())


@record
class UnsupervisedModel(Model):
    """A model of points in a `space`. One that was given only distances has none."""

    space: Space | None

    def _space(self) -> Space:
        if self.space is None:
            raise ArgumentError(f"This {self.method} model has only distances, not the rows that they came from.")
        return self.space

    def _points(self) -> Floats:
        return self._space().points(self.frame)

    @property
    def row_labels(self) -> pd.Index:
        """The labels of the training rows."""
        return self.frame.index

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(self._points(), self.frame.index, self._space().names, copy=False)

    def _new_frame(self, newdata: Any) -> ModelFrame:
        """The complete rows of `newdata`. The others are labelled NA."""
        frame = self.frame_for(newdata)
        gaps = list(missing_rows(frame.columns, frame.all_rows).values())
        return frame.take(np.flatnonzero(~np.logical_or.reduce(gaps))) if gaps else frame

    def _no_prediction(self) -> ArgumentError:
        return ArgumentError(f"{self.method} says nothing about new rows. Fit it again with those rows included.")
