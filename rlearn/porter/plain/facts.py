"""What an expression of the literal port was, over all the times that it ran."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.frames import from_column
from rlearn.language.host import Formula
from rlearn.language.registry import MISSING
from rlearn.language.values import Integer, Number, Vector, vec

MIXED = "mixed"
_NUMBERS = {Number: "double", float: "double", int: "double", Integer: "integer", bool: "logical"}
_RUNS_IN_FULL = 50  # after these, the contents of a vector or frame are read once in `_STRIDE` runs, or less if long
_STRIDE = 37
_MOST_LISTED = 300  # names, levels, columns or fields


@dataclass
class Facts:
    """A fact that changed between runs is `MIXED` (a word) or None (anything else).

    `kind` is null, vector (one value too), matrix, array, factor, list, frame, formula, function, missing or object.
    `type` is logical, integer, double or character, or "" for no values or only the bare NA.
    """

    runs: int = 0
    kind: str = ""
    type: str = ""
    classes: tuple[str, ...] | None = ()  # R's class attribute, such as ("table",)
    python: str = ""  # the Python class
    cls: Any = None  # that of a model or report
    shape: tuple[int, ...] | None = None
    shortest: float = math.inf
    longest: int = 0
    total_size: int = 0  # summed over the runs, so that two expressions can be compared run for run
    total_rows: int = 0
    total: float = 0  # of a single number
    rises: bool = False  # whether the last element was ever above the first
    falls: bool = False
    was_matrix: bool = False
    low: float = math.inf
    high: float = -math.inf
    is_whole: bool = True
    has_na: bool = False
    has_repeats: bool = False
    has_labels: bool = False  # names or dimnames; a frame's row names other than numbers
    has_row_labels: bool = False  # of a matrix
    has_attributes: bool = False
    attrs: frozenset[str] = frozenset()  # the names of a frame's
    is_tibble: bool = False
    groups: tuple[str, ...] = ()  # a tibble's
    has_number_names: bool = False  # as a vector has that took them from a frame's rows
    example: str = ""  # one of the strings
    was_null: bool = False  # NULL at times, and otherwise of its `kind`
    names: tuple[str, ...] | None = None  # of elements, fields or columns
    levels: tuple[str, ...] | None = None
    text: str | None = None  # the one string that it always was
    index: int | None = None  # a digest of a frame's or column's pandas index
    parts: dict[str, "Facts"] = field(default_factory=dict)  # columns or named fields
    elements: "Facts | None" = None  # all of a list's elements together

    @property
    def is_single(self) -> bool:
        return self.kind == "vector" and self.shortest == self.longest == 1

    @property
    def is_number(self) -> bool:
        return self.kind in ("vector", "matrix", "array") and self.type in ("logical", "integer", "double", "")

    @property
    def is_finite(self) -> bool:
        return not self.has_na and max(-self.low, self.high) < math.inf

    @property
    def is_bare(self) -> bool:
        """Whether values and dimensions are all that there is to it."""
        is_atomic = self.kind in ("vector", "matrix", "array") and self.type != MIXED
        return is_atomic and self.classes == () and not (self.has_labels or self.has_attributes)

    def is_shaped_like(self, other: "Facts") -> bool:
        mine = (self.runs, self.total_size, self.total_rows, self.kind == "matrix")
        is_constant = self.shape is not None and self.shape == other.shape
        return is_constant or mine == (other.runs, other.total_size, other.total_rows, other.kind == "matrix")

    def see(self, value: Any) -> Any:
        """Note a value, and hand it on. A single number takes the short way, since loops are made of those."""
        cls = type(value)
        if cls in _NUMBERS and (cls.__name__ == self.python or self._takes_any(cls)):
            self.runs += 1
            self.total_size += 1
            self.total_rows += 1
            self._see_number(float(value))
        elif self.kind in ("object", "function") and cls.__name__ == self.python:
            self.runs += 1
        else:
            self._see(value, depth=0)
        return value

    def _takes_any(self, cls: Any) -> bool:
        """Whether a number of this class would tell nothing new but its value."""
        return cls is not bool and self.python == MIXED and self.type == "double" and self.is_single

    def _see_number(self, number: float) -> None:
        self.total += number
        if number < self.low:
            self.low = number
        if number > self.high:
            self.high = number
        if self.is_whole and not number.is_integer():
            self.is_whole = False
        if number != number:
            self.has_na = True

    def _see(self, value: Any, depth: int) -> None:
        self.runs += 1
        self._agree("python", type(value).__name__, MIXED)
        if value is None:
            self.was_null, self.shortest, self.shape = True, 0, None
            self.kind = self.kind or "null"
        elif isinstance(value, pd.DataFrame):
            self._see_frame(value, depth)
        elif isinstance(value, Formula):
            self._see_kind("formula")
        elif isinstance(value, Vector | pd.Series | np.ndarray | np.generic | str | int | float):
            self._see_vector(value, depth)
        elif value is MISSING:
            self._see_kind("missing")
        else:
            self._see_kind("function" if callable(value) else "object")
            self._agree("cls", type(value) if type(value).__module__.startswith("rlearn.") else None)

    @property
    def _is_read(self) -> bool:
        if self.runs <= _RUNS_IN_FULL:
            return True
        return self.runs % (_STRIDE * (1 + self.total_rows // self.runs // 200)) == 0

    def _agree(self, name: str, found: Any, otherwise: Any = None) -> None:
        is_first = self.runs == 1
        if is_first or getattr(self, name) != found:
            setattr(self, name, found if is_first else otherwise)

    def _see_kind(self, kind: str) -> None:
        self.kind = kind if self.kind in ("", "null", kind) else MIXED

    def _see_shape(self, shape: tuple[int, ...]) -> None:
        size = math.prod(shape)
        self._agree("shape", shape)
        self.shortest, self.longest = min(self.shortest, size), max(self.longest, size)
        self.total_size += size
        self.total_rows += shape[0]

    def _see_index(self, index: pd.Index) -> None:
        sample = index[:: max(1, len(index) // 50)]
        self.index = hash((self.index or 0, len(index), *sample.tolist()))

    def _see_frame(self, frame: pd.DataFrame, depth: int) -> None:
        self._see_kind("frame")
        self._see_shape(frame.shape)
        if not self._is_read:
            return
        self._see_index(frame.index)
        self._agree("names", tuple(frame.columns))
        self.has_labels |= frame.index.dtype.kind not in "iu"
        self.has_attributes |= bool(frame.attrs)
        self.attrs |= set(frame.attrs)
        self.is_tibble, self.groups = bool(frame.attrs.get("tibble")), tuple(frame.attrs.get("groups", ()))
        if self.runs <= 3 and frame.shape[1] <= _MOST_LISTED:
            for name, column in frame.items():
                self.parts.setdefault(str(name), Facts())._see(from_column(column), depth + 1)
            self.has_na |= any(part.has_na for part in self.parts.values())
        elif not self.has_na:
            self.has_na = bool(frame.isna().to_numpy().any())

    def _see_vector(self, value: Any, depth: int) -> None:
        if isinstance(value, pd.Series) and not self._is_read:
            return self._see_shape(value.shape)
        x = vec(value)
        self._see_kind(_kind_of(x))
        self._see_shape(x.dim or (x.size,))
        self._see_ends(x)
        if x.size > 1 and not self._is_read:
            return None
        self._agree("text", value if isinstance(value, str) else None)
        self.has_labels |= x.names is not None or x.dimnames is not None
        self.has_row_labels |= x.axis(0) is not None
        self.has_attributes |= bool(x.extras)
        if x.classes or self.classes:
            self._agree("classes", x.classes)
        if isinstance(value, pd.Series):
            self._see_index(value.index)
        labels = x.axis(1) if x.is_matrix else x.labels
        self._agree("names", None if labels is None or len(labels) > _MOST_LISTED else tuple(labels))
        self.has_number_names |= labels is not None and any(str(label).isdigit() for label in labels[:3])
        self._agree("levels", x.levels)
        return self._see_list(x, depth) if x.kind == "list" else self._see_values(x)

    def _see_ends(self, x: Vector) -> None:
        self.was_matrix |= x.is_matrix
        if x.size and x.kind in ("integer", "double") and x.levels is None:
            first, last = float(x.item(0)), float(x.item(-1))
            self.rises, self.falls = self.rises or first < last, self.falls or first > last
            self.total += first

    def _see_list(self, x: Vector, depth: int) -> None:
        if depth > 1:
            return
        self.elements = self.elements or Facts()
        for name, part in x.pairs()[:_MOST_LISTED]:
            self.elements._see(part, depth + 1)
            if name:
                self.parts.setdefault(name, Facts())._see(part, depth + 1)

    def _see_values(self, x: Vector) -> None:
        missing = x.missing()
        self.has_na |= bool(missing.any())
        if x.kind != "logical" or not missing.all():
            self._see_type(x.kind)
        present = x.values[~missing]
        if x.kind == "character" and not self.example:
            self.example = next(filter(None, present), "")
        if not self.has_repeats and len(present) > 1:
            self.has_repeats = len(pd.unique(present)) < len(present)
        if x.kind != "character" and len(present):
            self.low, self.high = min(self.low, float(present.min())), max(self.high, float(present.max()))
            self.is_whole = self.is_whole and bool(np.isfinite(present).all() and (present == np.floor(present)).all())

    def _see_type(self, found: str) -> None:
        if self.type in ("", found):
            self.type = found
        else:
            self.type = "double" if {self.type, found} == {"integer", "double"} else MIXED


def _kind_of(x: Vector) -> str:
    if x.kind == "list":
        return "list"
    if x.levels is not None:
        return "factor"
    if x.dim is None:
        return "vector"
    return "matrix" if x.is_matrix else "array"
