"""R's values in Python.

NULL is `None`, a data frame is a pandas frame, and one plain value that is not NA is a Python scalar. Everything else,
lists included, is an immutable `Vector`. `operators.py` gives these classes R's arithmetic.
"""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.errors import DataError, FormulaError, LimitError, RlearnError, counted, warn
from rlearn.language.clock import DAY
from rlearn.language.host import host
from rlearn.language.strict import MAX_SEQUENCE, is_strict
from rlearn.language.text import to_number
from rlearn.report.numbers import number_text

KINDS = ("NULL", "logical", "integer", "double", "character", "list")  # each converts to those after it
TIMES = ("Date", "POSIXct")
_COMMON_CLASSES = (*TIMES, "difftime", "factor", "ordered", "table", "ts", "mts", "dist", "printout")
MAX_LENGTH = 1_000_000_000
# Any NaN is NA but for this one, which is R's NaN. Arithmetic carries a NaN's bits along.
_NAN_BITS = 0x7FF8_0000_0000_0001
NOT_A_NUMBER = np.array([_NAN_BITS]).view(float)[0]
_TRUTH = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0) | dict.fromkeys(("FALSE", "false", "False", "F"), 0.0)


class RError(RlearnError, RuntimeError):
    """What `stop` raises, and what R itself would stop for."""


class Number(float):
    """A float with R's arithmetic, in which 1 / 0 is Inf."""

    __slots__ = ()

    def __index__(self) -> int:
        return int(self)

    def __rlearn__(self) -> Any:
        return int(self) if self.is_integer() and abs(self) < 2**53 else float(self)


class Integer(Number):
    """R's integer. A plain Python `int` stands for a double, as R's literals do."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(int(self))


class Vector:
    """A vector, factor, matrix, table or list.

    `values` is flat and in column order: floats for logicals and numbers, objects with `None` for NA otherwise. A
    factor holds codes from 1. `titles` are the names of the `dimnames`, and `extras` all other attributes.
    """

    names: np.ndarray | None = None
    dim: tuple[int, ...] | None = None
    dimnames: tuple[np.ndarray | None, ...] | None = None
    titles: tuple[str, ...] | None = None
    levels: tuple[str, ...] | None = None
    classes: tuple[str, ...] = ()
    extras: dict[str, Any] = {}  # noqa: RUF012 (replaced, never changed)
    recipe: Callable[..., "Vector"] | None = None  # see `learned`
    __pandas_priority__, __array_ufunc__ = 5000, None  # so that numpy and pandas defer to our operators

    def __init__(self, values: Any, kind: str = "double", **attributes: Any) -> None:
        self._values: Any = objects(values) if kind in ("character", "list") else np.asarray(values, float).ravel("F")
        self.kind, self.size = kind, len(self._values)
        self._private = False  # whether no one else has seen the array
        self._undo: Any = None
        for name, value in attributes.items():
            setattr(self, name, value)
        if self.names is not None:
            self.names = objects(self.names)
        if self.dimnames is not None:
            listed = tuple(None if names is None or not len(names) else objects(names) for names in self.dimnames)
            self.dimnames = listed if self.titles or any(names is not None for names in listed) else None

    @property
    def values(self) -> np.ndarray:
        if self._values is None:
            steps, newer = [], self
            while newer._values is None:
                newer, *step = newer._undo
                steps.append(step)
            self._values, self._undo = newer._values.copy(), None
            for position, old in reversed(steps):
                self._values[position] = old
        self._private = False
        return self._values

    def item(self, position: int) -> Any:
        return (self.values if self._values is None else self._values)[position]

    def with_item(self, position: int, value: Any) -> "Vector":
        """One element changed, in constant time within a loop (Baker's persistent arrays).

        The result takes over a private array, and this vector keeps only what it needs to rebuild its own.
        """
        changed = object.__new__(Vector)
        if self._private:
            changed.__dict__.update(self.__dict__)
            self._values, self._undo, self._private = None, (changed, position, self._values[position]), False
        else:
            values = self.values.copy()
            changed.__dict__.update(self.__dict__, _values=values, _private=True)
        changed._values[position] = value
        return changed

    def attributes(self) -> dict[str, Any]:
        return {name: value for name in _ATTRIBUTES if (value := self.__dict__.get(name)) is not None}

    def but(self, values: Any = None, kind: str | None = None, **changes: Any) -> "Vector":
        """The same vector with other values or attributes."""
        return Vector(self.values if values is None else values, kind or self.kind, **self.attributes() | changes)

    def shaped(self, values: Any, kind: str = "double") -> "Vector":
        """Other values with these names and dimensions."""
        classes = (
            self.classes
            if self.classes in (("table",), ("dist",), ("ftable",), ("fractions",)) or "ts" in self.classes
            else ()
        )
        return self.but(
            values, kind, levels=None, classes=classes, extras=self.extras if self.is_plain or classes else {}
        )

    def like(self, values: Any, **attributes: Any) -> "Vector":
        """Other values of this type: a factor stays a factor, and a date a date."""
        if self.levels is not None or self.is_time or self.classes in (("difftime",), ("Period",)):
            attributes = {"levels": self.levels, "classes": self.classes, "extras": self.extras} | attributes
        return Vector(values, self.kind, **attributes)

    def take(self, positions: np.ndarray) -> "Vector":
        """The elements at positions from 0, with their labels. One that is out of range gives NA."""
        values, labels = self.values, self.labels
        if len(positions) and (positions.min() < 0 or positions.max() >= self.size):
            positions = np.where((positions < 0) | (positions >= self.size), self.size, positions)
            values = np.append(values, None if values.dtype == object else np.nan)  # type: ignore[arg-type]
            labels = None if labels is None else np.append(labels, [None])
        return self.like(values[positions], names=None if labels is None else labels[positions])

    @property
    def labels(self) -> np.ndarray | None:
        """The names, which an array of one dimension keeps in its dimnames."""
        return self.axis(0) if self.dim is not None and len(self.dim) == 1 else self.names

    def pairs(self) -> list[tuple[str, Any]]:
        """Each element with its name, or with "" if it has none."""
        return list(zip([""] * self.size if self.labels is None else self.labels, self, strict=True))

    def axis(self, number: int) -> np.ndarray | None:
        return None if self.dimnames is None else self.dimnames[number]

    @property
    def grid(self) -> np.ndarray:
        return self.values.reshape(self.dim or -1, order="F")

    @property
    def is_time(self) -> bool:
        return bool(self.classes) and self.classes[0] in TIMES

    @property
    def is_duration(self) -> bool:
        return self.classes == ("difftime",)

    @property
    def has_own_class(self) -> bool:
        """Whether the class may be one that a script made up. A formula knows no script."""
        return bool(self.classes) and self.classes[0] not in _COMMON_CLASSES and not is_strict()

    @property
    def is_plain(self) -> bool:
        return not self.classes

    @property
    def is_textual(self) -> bool:
        return self.kind == "character" or self.levels is not None

    @property
    def rows(self) -> int:
        return self.dim[0] if self.dim else self.size

    @property
    def is_matrix(self) -> bool:
        return self.dim is not None and len(self.dim) == 2

    def missing(self) -> Booleans:
        if self.kind == "list":
            return np.array([isinstance(v, Vector) and v.size == 1 and v.missing()[0] for v in self.values], dtype=bool)
        return pd.isna(self.values) if self.kind == "character" else np.isnan(self.values)

    def numbers(self) -> Floats:
        """The values for arithmetic, which refuses text and factors."""
        if self.kind == "list":
            return np.concatenate([np.empty(0), *(vec(part).numbers() for part in self.values)])
        if not self.is_textual:
            return self.values
        what = "text" if self.levels is None else "a factor"
        if not is_strict():
            raise RError(f"Numbers are needed here, not {what}.")
        found = next((word for word in self.coded()[1].texts() if math.isnan(to_number(word))), None)
        example = "" if found is None else f" such as {found!r}"
        raise DataError(f"it needs numbers, but got {what}{example}.")

    def coded(self) -> tuple[Integers, "Vector"]:
        """Each element's position in a pool of values, or -1 for NA, and the pool, which may hold spare values."""
        if self.levels is not None:
            return np.nan_to_num(self.values).astype(np.intp) - 1, self.like(np.arange(1, len(self.levels) + 1))
        codes, pool = pd.factorize(self.values)
        if self.kind == "double" and not is_strict() and (undefined := is_nan(self.values)).any():
            codes[undefined], pool = len(pool), np.append(pool, NOT_A_NUMBER)  # to R's `factor`, NaN is a value
        return codes, self.like(pool)

    def texts(self) -> np.ndarray:
        """R's `as.character`."""
        if self.kind == "character":
            return self.values
        if self.kind == "list":
            return objects([_element_text(vec(part)) for part in self.values])
        if self.levels is not None:
            return objects([None, *level_texts(self.levels)])[np.nan_to_num(self.values).astype(np.intp)]
        codes, distinct = pd.factorize(self.values) if self.size > 1 else (np.arange(self.size), self.values)
        if self.is_time:
            spelled = time_text(distinct, self.classes[0])
        elif self.kind == "double":
            spelled = [None if x != x else number_text(x) for x in distinct.tolist()]
        else:
            spell = ("FALSE", "TRUE").__getitem__ if self.kind == "logical" else str
            spelled = [None if x != x else spell(int(x)) for x in distinct.tolist()]
        return np.where(is_nan(self.values), "NaN", objects([*spelled, None])[codes])

    def words(self) -> list[str]:
        """The same, with NA spelled out."""
        return ["NA" if text is None else text for text in self.texts()]

    def converted(self, kind: str) -> np.ndarray:
        """The values in another kind. A factor gives its codes, unless text is wanted."""
        if kind == self.kind:
            return self.values
        if kind == "list":
            return objects(list(self))
        if kind == "character":
            return self.texts()
        if self.kind == "list":
            if any(vec(part).size != 1 for part in self.values):
                raise RError(f"A list whose elements are not single values cannot become {kind}. Use unlist first.")
            return np.array([vec(part).converted(kind)[0] for part in self.values])
        numbers = self.values
        if kind == "logical" and self.is_textual:
            return np.array([_TRUTH.get(text, np.nan) for text in self.texts()])
        if self.kind == "character":
            numbers = np.array([np.nan if text is None else to_number(text) for text in self.values])
            numbers[self.values == "NaN"] = NOT_A_NUMBER
            is_lost = any(text not in (None, "NA", "NaN", "") for text in self.values[np.isnan(numbers)])
            if is_lost and not is_strict():  # a formula counts the rows that it loses
                warn("Some text is not a number, and became NA.")
        if kind == "integer":
            return np.where(np.abs(numbers) < 2**31, np.trunc(numbers), np.nan)
        return np.where(np.isnan(numbers), np.nan, numbers != 0) if kind == "logical" else numbers

    def element(self, position: int) -> Any:
        """R's `[[`."""
        value = self.item(position)
        if self.kind == "list":
            return value
        return self.like([value]) if self.classes and self.classes != ("table",) else scalar(value, self.kind)

    def __iter__(self) -> Iterator[Any]:
        return map(self.element, range(self.size))

    def __len__(self) -> int:
        return self.size

    def single(self, kind: str) -> Any:
        if self.size != 1:
            raise RError(f"One value is needed here, not {counted(self.size, 'value')}.")
        return self.converted(kind)[0]

    def __bool__(self) -> bool:
        if math.isnan(truth := self.single("logical")):
            raise RError("TRUE or FALSE is needed here, but the value is missing.")
        return bool(truth)

    def __float__(self) -> float:
        return float(self.single("double"))

    def __index__(self) -> int:
        if not math.isfinite(number := float(self)):
            raise RError("A whole number is needed here, but the value is missing or infinite.")
        return int(number)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        values = self.texts() if self.levels is not None else self.grid
        plain = {"logical": bool, "integer": np.int64}.get(self.kind) if self.levels is None else None
        return np.array(values, dtype or (plain if plain and not self.missing().any() else None))

    def __rlearn__(self) -> Any:
        return host.to_rlearn(self)

    def as_variable(self) -> Any:
        """What a formula reads. There, a column that has no name among named ones is not given one."""
        value = host.to_rlearn(self)
        if isinstance(value, pd.DataFrame) and self.is_matrix and self.axis(1) is not None:
            value.columns = ["NA" if name is None else name for name in self.axis(1)]  # type: ignore[union-attr]
        if isinstance(value, pd.Series) and "tsp" in self.extras:
            value.attrs["tsp"] = self.extras["tsp"].values.tolist()
        return value

    def __repr__(self) -> str:
        return "\n".join(host.lines(self))


class Coded(Vector):
    """A vector held as `coded` gives it, so that a million rows of a few words are not spelled out unless needed."""

    def __init__(self, codes: Integers, pool: Vector, names: np.ndarray | None = None) -> None:
        self._codes, self._pool, self._private = codes, pool, False
        self.kind, self.size, self.names = pool.kind, len(codes), names
        self.levels, self.classes = pool.levels, pool.classes

    @functools.cached_property
    def _values(self) -> np.ndarray:
        return self._pool.take(np.arange(self._pool.size + 1)).values[self._codes]

    def coded(self) -> tuple[Integers, Vector]:
        return self._codes, self._pool

    def converted(self, kind: str) -> np.ndarray:
        if kind in ("character", "list"):
            return super().converted(kind)
        return np.append(self._pool.converted(kind), np.nan)[self._codes]


NA_LEVEL = "<NA>"  # NA as one of a factor's levels
_ATTRIBUTES = ("names", "dim", "dimnames", "titles", "levels", "classes", "extras")


def objects(items: Any) -> np.ndarray:
    """A flat array of objects, which numpy has not tried to unpack."""
    if isinstance(items, np.ndarray):
        return items.astype(object, copy=False).ravel("F")
    return np.fromiter(items, object)


def is_nan(numbers: Floats) -> Booleans:
    """R's NaN, as against its NA."""
    return (np.ascontiguousarray(numbers).view(np.int64) & 0x7FFF_FFFF_FFFF_FFFF) == _NAN_BITS


def marked(result: Any, *inputs: Any) -> Floats:
    """A result in which each NaN that came from no missing input is R's NaN."""
    result = np.asarray(result, float)
    if (fresh := np.isnan(result)).any():
        for source in inputs:
            fresh = fresh & ~np.isnan(source)
        return np.where(fresh, NOT_A_NUMBER, result)
    return result


def missing_mark(numbers: Floats) -> float:
    """What R's extremes give where some values are missing: NA if any is, and else NaN."""
    return NOT_A_NUMBER if is_nan(numbers[np.isnan(numbers)]).all() else np.nan


def time_text(numbers: Floats, kind: str, style: str | None = None) -> list[str | None]:
    seconds = np.floor(numbers) * (DAY if kind == "Date" else 1)
    style = style or ("%Y-%m-%d %H:%M:%S" if np.nansum(seconds % DAY) else "%Y-%m-%d")
    return [text if isinstance(text, str) else None for text in pd.to_datetime(seconds, unit="s").strftime(style)]


def _element_text(part: Vector) -> str | None:
    if part.size == 1:
        return part.texts()[0]
    return "c(" + ", ".join(f'"{word}"' if part.kind == "character" else word for word in part.words()) + ")"


def scalar(value: Any, kind: str) -> Any:
    if value is None or value != value:
        return Vector([value], kind)
    return _SCALARS[kind](value)


_SCALARS: dict[str, Any] = {"logical": bool, "integer": Integer, "double": Number, "character": str}
_KIND_OF = {bool: "logical", Integer: "integer", Number: "double", int: "double", float: "double", str: "character"}


def kind_of(x: Any) -> str | None:
    """The kind of a Python scalar."""
    return _KIND_OF.get(type(x))


def vec(x: Any) -> Vector:
    """Any data as a vector. A frame gives the list of its columns."""
    if isinstance(x, Vector):
        return x
    if (kind := _KIND_OF.get(type(x))) is not None:
        return Vector([x], kind)
    if x is None:
        return Vector([], "NULL")
    return host.as_vector(x)


def is_data(x: Any) -> bool:
    """Whether a value is a vector or a frame, and not a function, formula or model."""
    if x is None or type(x) in _KIND_OF or type(x) in (list, range, dict):
        return True
    return isinstance(x, Vector | pd.DataFrame | pd.Series | np.ndarray | np.generic)


def simplest(x: Vector) -> Any:
    """NULL as `None`, and one plain value as a scalar."""
    if x.kind == "NULL":
        return None
    if x.size == 1 and x.kind != "list" and x.names is None and x.dim is None and not x.classes and not x.extras:
        return scalar(x.item(0), x.kind)
    return x


def listed(items: Iterable[Any], names: Any = None, **attributes: Any) -> Vector:
    return Vector(list(items), "list", names=names, **attributes)


def record_of(fields: dict[str, Any], **attributes: Any) -> Vector:
    """A list with names."""
    return listed((simplest(v) if isinstance(v, Vector) else v for v in fields.values()), list(fields), **attributes)


def text(strings: Iterable[str | None], **attributes: Any) -> Vector:
    return Vector(strings, "character", **attributes)


def matrix_of(grid: np.ndarray, kind: str = "double", rows: Any = None, columns: Any = None, **more: Any) -> Vector:
    return Vector(grid, kind, dim=grid.shape, dimnames=(rows, columns), **more)


def as_series(x: Vector, first: float, frequency: float) -> Vector:
    """R's `ts`, from the time of the first row and the number of rows to a unit of time."""
    classes = ("mts", "ts", "matrix", "array") if x.size > x.rows else ("ts",)
    span = Vector([first, first + (x.rows - 1) / frequency, frequency])
    return x.but(classes=classes, extras={"tsp": span})


def level_texts(levels: Iterable[str]) -> list[str | None]:
    return [None if level == NA_LEVEL else level for level in levels]


def factor_of(codes: Any, levels: Sequence[str], ordered: bool = False, **attributes: Any) -> Vector:
    """From codes that count from 0, with -1 for NA."""
    values = np.where(codes < 0, np.nan, codes + 1.0)
    classes = ("ordered", "factor") if ordered else ("factor",)
    return Vector(values, "integer", levels=tuple(levels), classes=classes, **attributes)


def labelled_factor(codes: Integers, labels: Iterable[str | None], ordered: bool = False, names: Any = None) -> Vector:
    """A factor from codes and their labels. Labels that are spelled alike become one level, and `None` becomes NA."""
    recode, levels = pd.factorize(objects(labels))
    if not np.array_equal(recode, np.arange(len(recode))):
        codes = np.append(recode, -1)[codes]
    return Coded(codes, factor_of(np.arange(len(levels)), levels, ordered), names)


def learned(recipe: Callable[..., Vector], *variables: Vector, **extras: Any) -> Vector:
    """What a recipe, fitted to these variables, makes of them. A formula keeps the recipe, to use on new data."""
    result = recipe(*variables)
    result.extras = result.extras | extras
    result.recipe = recipe
    return result


def common_kind(parts: Iterable[Vector]) -> str:
    return max((part.kind for part in parts), key=KINDS.index, default="NULL")


def recycled(values: np.ndarray, length: int) -> np.ndarray:
    if len(values) == length:
        return values
    if not len(values):
        raise DataError("A value of length zero cannot be repeated.")
    return np.tile(values, -(-length // len(values)))[:length]


def check_lengths(*parts: Vector) -> None:
    """In a formula only a single value is repeated: R's wider recycling hides mistakes."""
    if not is_strict():
        return
    lengths = sorted({part.rows for part in parts if part.size != 1})
    if len(lengths) > 1:
        hint = " To test for one of several values, use %in%." if parts[0].is_textual else ""
        raise FormulaError(f"its parts have different lengths: {' and '.join(map(str, lengths))}.{hint}")


def checked_length(length: float) -> int:
    if length > MAX_SEQUENCE and is_strict():
        raise LimitError(f"the sequence has {length:,.0f} values; the limit is {MAX_SEQUENCE:,}.")
    if not 0 <= length <= MAX_LENGTH:
        raise RError(f"A vector's length must be from 0 to {MAX_LENGTH:,}, not {length:,.0f}.")
    return int(length)


NA = Vector([np.nan], "logical")
