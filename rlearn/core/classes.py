"""The classes of a response, and the way back from class codes to the user's own labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.errors import DataError
from rlearn.formula.evaluate import naming
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Logical, Value, aligned, as_factor, to_pandas
from rlearn.syntax.nodes import Argument, Call, Field, Name, Node


@dataclass(frozen=True, eq=False)
class Classes:
    """`levels` are R's names of the classes that occur; `labels` are the same classes in the response's own dtype."""

    levels: tuple[str, ...]
    labels: Any
    column: str | None

    @classmethod
    def of(cls, frame: ModelFrame, sources: Mapping[str, Any]) -> "Classes":
        assert frame.response is not None
        with naming(str(frame.terms.response)):
            factor = as_factor(frame.response).without_unused()
        if len(factor.levels) < 2:
            raise DataError(
                f"The response {frame.terms.response} has only one class, {factor.levels[0]!r}, in the rows used. "
                "A classifier needs examples of at least two."
            )
        examples = np.empty(len(factor.levels), dtype=np.intp)
        examples[factor.codes] = np.arange(len(factor))
        column = _column_behind(frame.terms.formula.left)
        if column is not None and column in sources:
            rows = examples if frame.positions is None else frame.positions[examples]
            return cls(factor.levels, pd.Series(sources[column]).array[rows], column)
        labels = frame.response if isinstance(frame.response, Logical | np.ndarray) else factor
        return cls(factor.levels, pd.Series(to_pandas(labels[examples])).array, None)

    def __len__(self) -> int:
        return len(self.levels)

    def encode(self, response: Value) -> Factor:
        return replace(aligned(response, self.levels), kind="factor")

    def label(self, frame: ModelFrame, codes: Integers, newdata: Any = None) -> pd.Series:
        """Class codes as labels that compare equal to the response column, of the training data or of `newdata`."""
        return self.named(frame.label(codes), newdata)

    def named(self, positions: pd.Series, newdata: Any = None) -> pd.Series:
        """The same for codes that are already under the labels of their rows, and may be missing."""
        labels = self.labels
        if isinstance(newdata, pd.DataFrame) and isinstance(labels, pd.Categorical) and self.column in newdata:
            dtype = getattr(newdata[self.column], "dtype", None)
            if isinstance(dtype, pd.CategoricalDtype) and dtype != labels.dtype:
                # pandas refuses to compare categoricals whose categories differ
                labels = pd.array(labels.tolist(), dtype=dtype if labels.isin(dtype.categories).all() else object)
        if positions.hasnans and labels.dtype.kind in "biu":
            labels = pd.array(labels.tolist())  # the nullable form of the dtype
        taken = labels.take(positions.fillna(-1).to_numpy(dtype=np.intp), allow_fill=positions.hasnans)
        return pd.Series(
            taken, index=positions.index, name=self.column, dtype=object if taken.dtype == object else None
        )


def _column_behind(response: Node | None) -> str | None:
    """The column whose values are the classes: that of `y`, `df$y` or `factor(y)`."""
    match response:
        case Name(name) | Field(_, name):
            return name
        case Call("factor" | "as.factor" | "ordered" | "as.ordered" | "droplevels", (Argument(_, inner),)):
            return _column_behind(inner)
        case Call("relevel", (Argument(None, inner), _)):
            return _column_behind(inner)
    return None
