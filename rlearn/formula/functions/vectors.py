"""Mathematics, summaries, strings and other functions of plain vectors."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlearn.arrays import Floats, quantiles
from rlearn.errors import FormulaError, LimitError
from rlearn.formula.functions.table import r_function
from rlearn.formula.variables import (
    Factor,
    Logical,
    Matrix,
    Value,
    as_character,
    as_numbers,
    as_vector,
    character,
    is_missing,
    labelled,
)
from rlearn.language.text import to_number
from rlearn.report.numbers import round_decimals, signif

MAX_SEQUENCE = 20_000_000


def like(original: Value, numbers: Floats) -> Value:
    """Numbers in the shape of the value that they came from."""
    return Matrix(numbers, original.names) if isinstance(original, Matrix) else numbers


def recycled(*values: Any) -> list[Any]:
    """Values brought to one length. Only a single value is repeated: R's wider recycling hides mistakes."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        hint = " To test for one of several values, use %in%." if isinstance(values[0], Factor) else ""
        raise FormulaError(f"its parts have different lengths: {' and '.join(map(str, sorted(lengths)))}.{hint}")
    length = lengths.pop() if lengths else 1
    return [value if len(value) == length else value[np.zeros(length, dtype=int)] for value in values]


def _special(name: str) -> Callable[[Floats], Floats]:
    def compute(x: Floats) -> Floats:
        from scipy import special

        return getattr(special, name)(x)

    return compute


ELEMENTWISE: dict[str, Callable[[Floats], Floats]] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "expm1", "log2", "log10", "log1p", "sign", "floor")},
    **{name: getattr(np, name) for name in ("trunc", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "ceiling": np.ceil,
    "gamma": _special("gamma"),
    "lgamma": _special("gammaln"),
    "plogis": _special("expit"),
    "qlogis": _special("logit"),
    "pnorm": _special("ndtr"),
    "qnorm": _special("ndtri"),
}
SUMMARIES: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
    "range": lambda x: [x.min(), x.max()],
    "var": lambda x: x.var(ddof=1) if len(x) > 1 else math.nan,
    "sd": lambda x: x.std(ddof=1) if len(x) > 1 else math.nan,
    "IQR": lambda x: np.subtract(*quantiles(x, [0.75, 0.25])),
}


def _elementwise(compute: Callable[[Floats], Floats], x: Value) -> Value:
    return like(x, compute(as_numbers(x)))


def _summary(compute: Callable[[Floats], Any], x: Floats, *, na_rm: bool = False) -> Floats:
    x = x[~np.isnan(x)] if na_rm else x
    return np.array(compute(x) if len(x) else math.nan, dtype=float, ndmin=1)


for _name, _compute in ELEMENTWISE.items():
    r_function(_name)(functools.partial(_elementwise, _compute))
for _name, _compute in SUMMARIES.items():
    r_function(_name, kind="summary")(functools.partial(_summary, _compute))


@r_function("I", "offset", "as.vector")
def identity(x: Value) -> Value:
    return x


@r_function("log")
def log(x: Value, base: Floats | None = None) -> Value:
    if base is None:
        return like(x, np.log(as_numbers(x)))
    numbers, base = recycled(as_vector(x), base)
    return np.where(
        base == 10, np.log10(numbers), np.where(base == 2, np.log2(numbers), np.log(numbers) / np.log(base))
    )


@r_function("round")
def round_(x: Value, digits: int = 0) -> Value:
    return like(x, round_decimals(as_numbers(x), digits))


@r_function("signif")
def signif_(x: Value, digits: int = 6) -> Value:
    return like(x, signif(as_numbers(x), digits))


@r_function("pmin")
def pmin(x: Value, *others: Value, na_rm: bool = False) -> Floats:
    return functools.reduce(np.fmin if na_rm else np.minimum, recycled(*map(as_vector, (x, *others))))


@r_function("pmax")
def pmax(x: Value, *others: Value, na_rm: bool = False) -> Floats:
    return -pmin(*(-as_vector(value) for value in (x, *others)), na_rm=na_rm)


@r_function("quantile", kind="summary")
def quantile(x: Floats, probs: Floats | None = None, na_rm: bool = False) -> Floats:
    probs = np.linspace(0, 1, 5) if probs is None else probs
    if not ((probs >= 0) & (probs <= 1)).all():
        raise FormulaError("probs must lie between 0 and 1.")
    if not na_rm and np.isnan(x).any():
        raise FormulaError("it has missing values. Add na.rm = TRUE.")
    return _summary(lambda present: quantiles(present, probs), x, na_rm=True)


@r_function("length", kind="summary")
def length(x: Value) -> Value:
    return np.array([len(x)])


@r_function("cumsum", kind="across rows")
def cumsum(x: Floats) -> Floats:
    return np.cumsum(x)


@r_function("rank", kind="across rows")
def rank(x: Floats) -> Floats:
    """Ranks from 1, with ties averaged and missing values last."""
    _, group, sizes = np.unique(x, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    missing = np.isnan(x)
    ranks[missing] = np.arange(len(x) - missing.sum(), len(x)) + 1
    return ranks


@r_function("is.na")
def is_na(x: Value) -> Logical:
    return Logical(is_missing(x).astype(float))


@r_function("as.numeric", "as.double")
def as_numeric(x: Value) -> Floats:
    if not isinstance(x, Factor):
        return as_vector(x)
    numbers = map(to_number, x.levels) if x.kind == "character" else range(1, len(x.levels) + 1)
    return np.array([*numbers, math.nan])[x.codes]


@r_function("as.integer")
def as_integer(x: Value) -> Value:
    whole = np.trunc(as_numeric(x))
    return whole.astype(np.int64) if (np.abs(whole) < 2**31).all() else np.where(np.abs(whole) < 2**31, whole, np.nan)


@r_function("as.logical")
def as_logical(x: Value) -> Logical:
    if isinstance(x, Factor):
        meaning = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0) | dict.fromkeys(
            ("FALSE", "false", "False", "F"), 0.0
        )
        return Logical(np.array([*(meaning.get(level, math.nan) for level in x.levels), math.nan])[x.codes])
    return Logical(np.abs(np.sign(as_vector(x))))


@r_function("as.character")
def as_text(x: Factor) -> Factor:
    return x


@r_function("c")
def combine(*values: Value) -> Value:
    if any(isinstance(value, Factor) for value in values):
        return character(text for value in values for text in as_character(value).strings())
    numbers = np.concatenate([np.empty(0), *map(as_vector, values)])
    return Logical(numbers) if values and all(isinstance(value, Logical) for value in values) else numbers


@r_function("seq")
def seq(from_: float = 1, to: float | None = None, by: float | None = None, length_out: int | None = None) -> Floats:
    if length_out is not None:
        by = (1 if to is None else (to - from_) / max(1, length_out - 1)) if by is None else by
    else:
        from_, to = (1, from_) if to is None else (from_, to)
        by = math.copysign(1, to - from_) if by is None else by
        if by == 0 or (to - from_) / by < 0:
            raise FormulaError("by has the wrong sign, or is zero.")
        length_out = int(min((to - from_) / by + 1e-10, 1e18)) + 1
    if length_out > MAX_SEQUENCE:
        raise LimitError(f"the sequence has {length_out:,} values; the limit is {MAX_SEQUENCE:,}.")
    return from_ + by * np.arange(length_out, dtype=float)


@r_function("which", kind="across rows")
def which(x: Value) -> Floats:
    if not isinstance(x, Logical):
        raise FormulaError("which needs a condition, such as x > 0.")
    return np.flatnonzero(as_numbers(x) == 1) + 1.0


@r_function("ifelse")
def ifelse(test: Value, yes: Value, no: Value) -> Value:
    condition, yes, no = recycled(as_logical(test).values, yes, no)
    # R gives a factor's codes here, and text as soon as either branch is text.
    if any(isinstance(branch, Factor) and branch.kind == "character" for branch in (yes, no)):
        yes, no = (as_character(b if getattr(b, "kind", "") == "character" else _plain(b)) for b in (yes, no))
        codes = np.where(condition == 1, yes.codes, np.where(no.codes < 0, -1, no.codes + len(yes.levels)))
        return labelled(np.where(np.isnan(condition), -1, codes), yes.levels + no.levels, "character")
    numbers = np.where(np.isnan(condition), np.nan, np.where(condition == 1, as_numeric(yes), as_numeric(no)))
    return Logical(numbers) if isinstance(yes, Logical) and isinstance(no, Logical) else numbers


def _plain(value: Value) -> Value:
    return as_numeric(value) if isinstance(value, Factor) else value


def cbind(columns: list[tuple[str, Value]]) -> Matrix:
    """R takes the names of these columns from the call's text, so the evaluator calls this itself."""
    if not columns:
        raise FormulaError("there is nothing to bind.")
    parts = recycled(*(value for _, value in columns))
    names = [n for name, value in columns for n in (value.names if isinstance(value, Matrix) else [name])]
    bound = np.vstack([part.values.T if isinstance(part, Matrix) else as_numeric(part) for part in parts]).T
    return Matrix(bound, tuple(names) if any(names) else tuple(str(i + 1) for i in range(len(names))))


def _relabel(text: Factor, change: Callable[[str], str]) -> Factor:
    return labelled(text.codes, map(change, text.levels), "character")


@r_function("tolower")
def tolower(x: Factor) -> Factor:
    return _relabel(x, str.lower)


@r_function("toupper")
def toupper(x: Factor) -> Factor:
    return _relabel(x, str.upper)


@r_function("substr")
def substr(x: Factor, start: int, stop: int) -> Factor:
    return _relabel(x, lambda text: text[max(start, 1) - 1 : max(stop, 0)])


@r_function("nchar")
def nchar(x: Factor) -> Floats:
    return np.array([*map(len, x.levels), math.nan])[x.codes]


@r_function("paste")
def paste(*values: Value, sep: str = " ") -> Factor:
    columns = [as_character(value).strings() for value in recycled(*values)]
    return character(sep.join("NA" if text is None else text for text in row) for row in zip(*columns, strict=True))


@r_function("paste0")
def paste0(*values: Value) -> Factor:
    return paste(*values, sep="")
