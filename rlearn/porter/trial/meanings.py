"""What a value or a plot holds, whether it is R's vector, an array, a frame, a dict or a list."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.errors import RlearnError
from rlearn.language.frames import columns_of, row_labels
from rlearn.language.host import Formula
from rlearn.language.values import Vector, is_data, vec
from rlearn.r.adapter.views import view_of

TOLERANCE = 1e-9  # numpy and R add in different orders
_MODEL_DEPTH, _PLOT_DEPTH = 1, 8
_NOT_DRAWN = ("environment", "theme", "layout")


def is_plot(x: object) -> bool:
    return any(kind.__module__.startswith("plotnine") for kind in type(x).__mro__)


class Meaning:
    """The numbers and the texts in a value, each in column order, and the labels and shapes of its parts."""

    def __init__(self, value: Any) -> None:
        self.texts: list[str | None] = []
        self.labels: dict[tuple[object, ...], object] = {}
        self._numbers: list[Floats] = [np.empty(0)]
        self._add(value, (), _PLOT_DEPTH if is_plot(value) else _MODEL_DEPTH)
        self.numbers = np.concatenate(self._numbers)
        self._numbers = []

    def agrees(self, other: "Meaning", offset: int = 0, in_every_label: bool = False) -> bool:
        """`offset` is what the other's numbers lack. Unless all are asked for, labels count only if both have them."""
        keys = self.labels.keys() | other.labels.keys() if in_every_label else self.labels.keys() & other.labels.keys()
        if any(self.labels.get(key) != other.labels.get(key) for key in keys):
            return False
        if self.texts != other.texts or len(self.numbers) != len(other.numbers):
            return False
        theirs = other.numbers + offset
        if np.array_equal(self.numbers, theirs, equal_nan=True):
            return True
        scale = np.abs(self.numbers[np.isfinite(self.numbers)]).max(initial=0)
        return np.allclose(theirs, self.numbers, rtol=TOLERANCE, atol=1e-13 * scale, equal_nan=True)

    def _add(self, x: Any, path: tuple[object, ...], depth: int) -> None:
        if isinstance(x, Formula):  # which a plain port holds as its text
            self._add_vector(str(x), path, depth)
        elif is_dataclass(x) and view_of(x).classes == "list":  # a record of rlearn's, where R has a list
            self._add_parts([part for part in vars(x).values() if part is not None], path, depth)
        elif isinstance(x, pd.DataFrame):
            self._add_frame(x, path, depth)
        elif isinstance(x, Mapping):
            self._add_parts(list(x.values()), path, depth)
            self._label(path, "names", x)
        elif isinstance(x, list | tuple):
            self._add_parts(x, path, depth)
        elif is_data(x) or isinstance(x, str | range | pd.Index | pd.api.extensions.ExtensionArray):
            self._add_vector(x, path, depth)
        elif not callable(x) or is_plot(x):
            self._add_object(x, path, depth)

    def _add_parts(self, parts: Any, path: tuple[object, ...], depth: int) -> None:
        for number, part in enumerate(parts):
            self._add(part, (*path, number), depth)

    def _add_frame(self, frame: pd.DataFrame, path: tuple[object, ...], depth: int) -> None:
        self.labels[*path, "shape"] = frame.shape
        self._label(path, "columns", frame.columns)
        if frame.index.dtype.kind == "O":
            self._label(path, "rows", row_labels(frame))
        try:
            self._add_parts(columns_of(frame), path, depth)
        except RlearnError:
            self.texts.append("a frame that R cannot hold")

    def _add_vector(self, value: Any, path: tuple[object, ...], depth: int) -> None:
        try:
            x: Vector = vec(value)
        except RlearnError:
            self.texts.append("a vector that R cannot hold")
            return
        is_labelled = isinstance(value, pd.Series) and value.index.dtype.kind == "O"
        self._label(path, "names", value.index if is_labelled else x.labels)
        self._label(path, "levels", x.levels)
        if x.is_matrix:
            self.labels[*path, "shape"] = x.dim
            self._label(path, "rows", x.axis(0))
            self._label(path, "columns", x.axis(1))
        if x.kind == "list":
            self._add_parts(x.values, path, depth)
        elif x.is_textual:
            self.texts += x.texts().tolist()
        else:
            self._numbers.append(x.values)

    def _add_object(self, x: Any, path: tuple[object, ...], depth: int) -> None:
        """A model is known by its own fields, and a plot by all that is within it."""
        if type(x).__module__.startswith("rlearn") and not is_plot(x):
            depth = min(depth, _MODEL_DEPTH)
        elif not is_plot(x):
            depth = 0
        if depth and _is_data_to_r(x):
            self._add_vector(x, path, depth)
            return
        self.texts.append(type(x).__name__)
        if depth:
            for name, field in getattr(x, "__dict__", {}).items():
                if name not in _NOT_DRAWN and (is_plot(x) or _is_estimate(x, name, field)):
                    self._add(field, (*path, name), depth - 1)

    def _label(self, path: tuple[object, ...], role: str, labels: Any) -> None:
        if labels is not None:
            self.labels[*path, role] = [str(label) for label in labels]


def _is_data_to_r(x: object) -> bool:
    """rlearn's tables and distances are."""
    try:
        vec(x)
    except RlearnError:
        return False
    return True


def _is_estimate(model: object, name: str, field: object) -> bool:
    """Not a text, such as the call, nor something that was cached because it was once asked for."""
    is_declared = name in getattr(model, "__dataclass_fields__", ())
    return is_declared and isinstance(field, float | np.ndarray | pd.Series | pd.DataFrame)
