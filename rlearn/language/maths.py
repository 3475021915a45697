"""Elementary functions and summaries."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn import arrays
from rlearn.arrays import Floats
from rlearn.errors import FormulaError, warn
from rlearn.language import bases, distributions  # noqa: F401 (each fills the table with more mathematics)
from rlearn.language.dates import on_one_scale
from rlearn.language.frames import columns_of, frame_of
from rlearn.language.indexing import subset
from rlearn.language.operators import binary, paired
from rlearn.language.properties import as_array
from rlearn.language.registry import VOCABULARY, base, stats
from rlearn.language.strict import is_strict
from rlearn.language.values import (
    NA,
    NOT_A_NUMBER,
    RError,
    Vector,
    as_series,
    check_lengths,
    common_kind,
    marked,
    missing_mark,
    recycled,
    vec,
)
from rlearn.language.vectors import joined, ordering
from rlearn.report.numbers import format_number, round_decimals, signif, zap_small

_WHOLE = ("NULL", "logical", "integer")


def elementwise(compute: Callable[[Any], Any], x: Any, keeps_integers: bool = False) -> Any:
    if isinstance(x, pd.DataFrame):
        return frame_of(x.columns, [elementwise(compute, c, keeps_integers) for c in columns_of(x)], x.index)
    x = vec(x)
    if x.kind == "list":
        raise RError("This function needs numbers, not a list.")
    kind = "integer" if keeps_integers and x.kind in _WHOLE else "double"
    result = marked(compute(x.numbers()), x.values)
    if not is_strict() and (undefined := np.isnan(result)).any() and len(result) == x.size:
        result = np.where(x.missing(), x.values, result)
        if (undefined & ~x.missing()).any():
            warn("NaNs produced")
    return x.but(result, kind) if x.classes and x.levels is None else x.shaped(result, kind)


def _applied(compute: Callable[[Any], Any], keeps_integers: bool, x: Any) -> Any:
    return elementwise(compute, x, keeps_integers)


def _special(name: str) -> Callable[[Floats], Floats]:
    def compute(x: Floats) -> Floats:
        from scipy import special

        return getattr(special, name)(x)

    return compute


_ELEMENTWISE: dict[str, Callable[[Floats], Floats]] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "expm1", "log2", "log10", "log1p", "sign", "floor")},
    **{name: getattr(np, name) for name in ("trunc", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "ceiling": np.ceil,
    "gamma": _special("gamma"),
    "lgamma": _special("gammaln"),
    "factorial": lambda n: _special("gamma")(n + 1),
}
for _name, _compute in _ELEMENTWISE.items():
    base(_name, pure="by row")(functools.partial(_applied, _compute, _name == "abs"))
base("zapsmall")(lambda x, digits=None: elementwise(lambda numbers: zap_small(numbers, digits), x))


@base("log", pure="by row")
def log(x: Any, base: Vector | None = None) -> Any:
    if base is None:
        return elementwise(np.log, x)
    check_lengths(vec(x), base)
    return elementwise(lambda numbers: _logarithm(*paired(numbers, base.numbers())), x)


def _logarithm(x: Floats, base: Floats) -> Floats:
    """Exact for powers of 10 and of 2."""
    return np.select([base == 10, base == 2], [np.log10(x), np.log2(x)], np.log(x) / np.log(base))


@base("round", pure="by row", gives_frame="if given one")
def round_(x: Any, digits: int = 0) -> Any:
    return elementwise(lambda numbers: round_decimals(numbers, digits), x, True)


@base("signif", pure="by row", gives_frame="if given one")
def signif_(x: Any, digits: int = 6) -> Any:
    return elementwise(lambda numbers: signif(numbers, digits), x, True)


@base("choose", pure="by row")
def choose(n: Vector, k: Vector) -> Vector:
    from scipy.special import binom

    check_lengths(n, k)
    total, chosen = paired(n.numbers(), np.rint(k.numbers()))
    values = binom(total, chosen)
    return _shaped_by(n, k, np.where(total % 1 == 0, np.rint(values), values))


@base("atan2", pure="by row")
def atan2(y: Vector, x: Vector) -> Vector:
    check_lengths(y, x)
    return _shaped_by(y, x, np.arctan2(*paired(y.numbers(), x.numbers())))


def _shaped_by(first: Vector, second: Vector, values: Floats) -> Vector:
    """With the names or dimensions of the first argument that is as long."""
    return (first if first.size == len(values) else second).shaped(values)


def _pooled(parts: tuple[Any, ...], na_rm: bool) -> Vector:
    vectors = on_one_scale([as_array(part) for part in parts])
    x = vectors[0] if len(parts) == 1 else joined([("", part) for part in vectors], use_names=False)
    if x.kind == "list":
        raise RError("This function needs a vector, not a list. Use unlist first.")
    return x.like(x.values[~x.missing()]) if na_rm else x


@base("sum", pure="summary")
def sum_(*parts: Any, na_rm: bool = False) -> Vector:
    x = _pooled(parts, na_rm)
    total = x.numbers().sum(dtype=np.longdouble)
    return (
        x.like([total]) if x.kind == "double" else Vector([total], "integer" if not abs(total) >= 2**31 else "double")
    )


@base("prod", pure="summary")
def prod(*parts: Any, na_rm: bool = False) -> Vector:
    return Vector([_pooled(parts, na_rm).numbers().prod(dtype=np.longdouble)])


def _extremes(ends: tuple[int, ...], *parts: Any, na_rm: bool = False) -> Vector:
    x = _pooled(parts, na_rm)
    if not x.size and is_strict():
        return Vector(np.full(len(ends), np.nan))
    if not x.size:
        warn("There are no values, so the minimum is Inf and the maximum -Inf, as in R.")
        return Vector(np.array([math.inf, -math.inf])[list(ends)])
    if x.kind == "character":
        return x.like(x.take(np.where(x.missing().any(), -1, ordering([x])[list(ends)])).values)
    numbers = x.values if "ordered" in x.classes else x.numbers()
    found = [numbers.max() if end else numbers.min() for end in ends]
    if np.isnan(found[0]):
        found = [missing_mark(numbers)] * len(ends)
    return Vector(found, "integer") if x.kind == "logical" else x.like(found)


for _name, _ends in {"min": (0,), "max": (-1,), "range": (0, -1)}.items():
    base(_name, pure="summary")(functools.partial(_extremes, _ends))


def _settled(decisive: int, *parts: Any, na_rm: bool = False) -> Any:
    truth = _pooled(parts, na_rm).converted("logical")
    if (truth == decisive).any():
        return bool(decisive)
    return NA if np.isnan(truth).any() else not decisive


base("any", pure="summary")(functools.partial(_settled, 1))
base("all", pure="summary")(functools.partial(_settled, 0))


@base("mean", pure="summary")
def mean(x: Vector, trim: float = 0, na_rm: bool = False) -> Vector:
    if (x.is_textual or x.kind == "list") and not is_strict():
        warn("The mean of something other than numbers is NA, as in R.")
        return Vector([np.nan])
    values = _pooled((x,), na_rm).numbers()
    if trim > 0 and not np.isnan(values).any():
        cut = min(int(len(values) * trim), (len(values) - 1) // 2)
        values = np.sort(values)[cut : len(values) - cut]
    return x.like([arrays.mean(values) if len(values) else NOT_A_NUMBER]).but(kind="double")


_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    "median": np.median,
    "var": lambda x: x.var(ddof=1) if len(x) > 1 else math.nan,
    "sd": lambda x: x.std(ddof=1) if len(x) > 1 else math.nan,
    "IQR": lambda x: np.subtract(*arrays.quantiles(x, [0.75, 0.25])),
}


def statistic(name: str, x: Vector, na_rm: bool = False) -> Vector:
    x = _pooled((x,), na_rm)
    value = _STATISTICS[name](x.numbers()) if x.size else np.nan
    value = np.nan if x.missing().any() else value  # never NaN
    return x.like([value]) if name == "median" and (x.kind == "double" or x.size % 2) else Vector([value])


for _name in ("median", "sd", "IQR"):
    stats(_name, pure="summary")(functools.partial(statistic, _name))


@stats("var", pure="summary")
def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any:
    is_one_column = not isinstance(x, pd.DataFrame) and vec(x).size == vec(x).rows
    if y is None and use is None and is_one_column and (is_strict() or not vec(x).is_matrix):
        return statistic("var", vec(x), na_rm)
    if is_strict():
        raise FormulaError("it takes one column, and na.rm.")
    if isinstance(x, pd.DataFrame) and (matrix := VOCABULARY["as.matrix"].function(x)).kind == "character":
        x = matrix.but(matrix.converted("double"), kind="double")
    return VOCABULARY["cov"].function(x, y, use or ("complete.obs" if na_rm else "everything"))


@stats("mad", pure="summary")
def mad(
    x: Vector,
    center: float | None = None,
    constant: float = 1.4826,
    na_rm: bool = False,
    low: bool = False,
    high: bool = False,
) -> Any:
    values = _pooled((x,), na_rm).numbers()
    if not len(values) or np.isnan(values).any():
        return NA
    if low and high:
        raise RError("low and high cannot both be TRUE.")
    gaps = np.abs(values - (np.median(values) if center is None else center))
    if low or high:
        return constant * np.sort(gaps)[(len(gaps) - low) // 2]
    return constant * np.median(gaps)


@stats("weighted.mean")
def weighted_mean(x: Vector, w: Vector, na_rm: bool = False) -> Any:
    if w.size != x.size:
        raise RError(f"w needs a weight for each of the {x.size:,} values.")
    kept = (w.numbers() != 0) & ~(x.missing() & na_rm)
    return _in_units_of(x, [(x.numbers() * w.numbers())[kept].sum() / w.numbers()[kept].sum()])


def _in_units_of(x: Vector, values: Any, names: Any = None) -> Vector:
    """Figures worked out from dates or durations are such themselves."""
    return (x.like if x.is_time or x.is_duration else Vector)(values, names=names)


@stats("quantile", pure="summary")
def quantile(x: Vector, probs: Vector | None = None, na_rm: bool = False, names: bool = True, type: int = 7) -> Vector:
    shares = np.linspace(0, 1, 5) if probs is None else probs.numbers()
    if ((shares < 0) | (shares > 1)).any():
        raise FormulaError("probs must lie between 0 and 1.")
    if not na_rm and x.missing().any():
        raise FormulaError("it has missing values. Add na.rm = TRUE.")
    labels = ["" if np.isnan(share) else f"{format_number(100 * share, 7)}%" for share in shares]
    values, known = _pooled((x,), True).numbers(), np.nan_to_num(shares)
    found = arrays.quantiles(values, known) if type == 7 or not len(values) else _other_quantiles(values, known, type)
    return _in_units_of(x, np.where(np.isnan(shares), shares, found), labels if names else None)


def _other_quantiles(values: Floats, shares: Floats, kind: int) -> Floats:
    """The definitions that Hyndman and Fan (1996) number."""
    offsets: dict[int, Any] = {1: 0, 2: 0, 3: -0.5, 4: 0, 5: 0.5, 6: shares, 8: (shares + 1) / 3, 9: shares / 4 + 3 / 8}
    if kind not in offsets:
        raise FormulaError("type must be from 1 to 9.")
    whole, part = np.divmod(np.round(len(values) * shares + offsets[kind], 9), 1)
    stepwise: dict[int, Any] = {1: part > 0, 2: np.where(part > 0, 1, 0.5), 3: (part > 0) | (whole % 2 == 1)}
    part = stepwise[kind] if kind < 4 else part
    low, high = np.sort(values).take([whole.astype(int) - 1, whole.astype(int)], mode="clip")
    return np.select([(part == 0) | (low == high), part == 1], [low, high], (1 - part) * low + part * high)


@stats("fivenum", pure="summary")
def fivenum(x: Vector) -> Vector:
    known = x.take(ordering([x])[: np.count_nonzero(~x.missing())])
    if not known.size:
        return Vector(np.full(5, np.nan), "logical")
    values = known.numbers()
    hinge = (len(values) + 3) // 2 / 2
    depths = np.array([1, hinge, (len(values) + 1) / 2, len(values) + 1 - hinge, len(values)]) - 1
    lower = known.take(np.floor(depths).astype(int))
    return _in_units_of(x, (lower.values + values[np.ceil(depths).astype(int)]) / 2, lower.names)


def _running(step: np.ufunc, x: Vector) -> Vector:
    kind = "integer" if x.kind in _WHOLE and step is not np.multiply else "double"
    return Vector(step.accumulate(x.numbers(), dtype=np.longdouble), kind, names=x.labels)


for _name, _step in {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}.items():
    base(f"cum{_name}", pure="across rows")(functools.partial(_running, _step))


def _parallel(steps: tuple[np.ufunc, np.ufunc], *parts: Any, na_rm: bool = False) -> Vector:
    vectors = on_one_scale([vec(part) for part in parts])
    check_lengths(*vectors)
    sizes = [part.size for part in vectors]
    size = max(sizes) if all(sizes) else 0
    values = functools.reduce(steps[na_rm], (recycled(part.numbers(), size) for part in vectors))
    if vectors[0].is_time or vectors[0].is_duration:
        return vectors[0].like(values)
    return (vectors[0].shaped if vectors[0].size == size else Vector)(values, common_kind(vectors))


base("pmin", pure="by row")(functools.partial(_parallel, (np.minimum, np.fmin)))
base("pmax", pure="by row")(functools.partial(_parallel, (np.maximum, np.fmax)))


@base("diff")
def diff(x: Vector, lag: int = 1, differences: int = 1) -> Any:
    for _ in range(differences):
        rows = np.arange(1, x.rows + 1)
        columns = [slice(None)] if x.is_matrix else []
        later = subset(x, Vector(rows[lag:]), *columns, drop=False)
        earlier = subset(x, Vector(rows[:-lag]), *columns, drop=False)
        steps = vec(binary("-", later, earlier))
        if "ts" in x.classes and steps.size:
            first, _, frequency = x.extras["tsp"].values
            steps = as_series(steps, first + lag / frequency, frequency)
        x = steps
    return x
