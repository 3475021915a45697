"""Elementary functions and summaries. Those that formulas also have come from the formula engine's table."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn import arrays
from rlearn.errors import warn
from rlearn.formula.functions import vectors as engine
from rlearn.language.frames import columns_of, frame_of
from rlearn.language.indexing import subset
from rlearn.language.operators import binary
from rlearn.language.properties import as_array
from rlearn.language.registry import base, stats
from rlearn.language.values import NA, NOT_A_NUMBER, RError, Vector, common_kind, marked, recycled, vec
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
    return x.but(result, kind) if x.classes and x.levels is None else x.shaped(result, kind)


def _applied(compute: Callable[[Any], Any], keeps_integers: bool, x: Any) -> Any:
    return elementwise(compute, x, keeps_integers)


for _name, _compute in engine.ELEMENTWISE.items():
    if _name not in ("pnorm", "qnorm"):
        base(_name)(functools.partial(_applied, _compute, _name == "abs"))
base("factorial")(lambda x: elementwise(lambda n: engine.ELEMENTWISE["gamma"](n + 1), x))
base("zapsmall")(lambda x, digits=None: elementwise(lambda numbers: zap_small(numbers, digits), x))


@base("log")
def log(x: Any, base: Vector | None = None) -> Any:
    return elementwise(lambda numbers: engine.log(numbers, None if base is None else base.numbers()), x)


@base("round", gives_frame="if given one")
def round_(x: Any, digits: int = 0) -> Any:
    return elementwise(lambda numbers: round_decimals(numbers, digits), x, True)


@base("signif", gives_frame="if given one")
def signif_(x: Any, digits: int = 6) -> Any:
    return elementwise(lambda numbers: signif(numbers, digits), x, True)


@base("choose")
def choose(n: Vector, k: Vector) -> Vector:
    from scipy.special import binom

    values = binom(n.numbers(), k.numbers())
    return Vector(np.where(n.numbers() % 1 == 0, np.rint(values), values))


@base("atan2")
def atan2(y: Vector, x: Vector) -> Vector:
    return Vector(np.arctan2(y.numbers(), x.numbers()))


def _pooled(parts: tuple[Any, ...], na_rm: bool) -> Vector:
    x = as_array(parts[0]) if len(parts) == 1 else joined([("", as_array(part)) for part in parts], use_names=False)
    if x.kind == "list":
        raise RError("This function needs a vector, not a list. Use unlist first.")
    return x.like(x.values[~x.missing()]) if na_rm else x


@base("sum")
def sum_(*parts: Any, na_rm: bool = False) -> Vector:
    x = _pooled(parts, na_rm)
    total = x.numbers().sum(dtype=np.longdouble)
    return (
        x.like([total]) if x.kind == "double" else Vector([total], "integer" if not abs(total) >= 2**31 else "double")
    )


@base("prod")
def prod(*parts: Any, na_rm: bool = False) -> Vector:
    return Vector([_pooled(parts, na_rm).numbers().prod(dtype=np.longdouble)])


def _extremes(ends: tuple[int, ...], *parts: Any, na_rm: bool = False) -> Vector:
    x = _pooled(parts, na_rm)
    if not x.size:
        warn("There are no values, so the minimum is Inf and the maximum -Inf, as in R.")
        return Vector(np.array([math.inf, -math.inf])[list(ends)])
    if x.kind == "character":
        return x.like(x.take(np.where(x.missing().any(), -1, ordering([x])[list(ends)])).values)
    numbers = x.values if "ordered" in x.classes else x.numbers()
    found = [numbers.max() if end else numbers.min() for end in ends]
    return Vector(found, "integer") if x.kind == "logical" else x.like(found)


for _name, _ends in {"min": (0,), "max": (-1,), "range": (0, -1)}.items():
    base(_name)(functools.partial(_extremes, _ends))


def _settled(decisive: int, *parts: Any, na_rm: bool = False) -> Any:
    truth = _pooled(parts, na_rm).converted("logical")
    return bool(decisive) if (truth == decisive).any() else NA if np.isnan(truth).any() else not decisive


base("any")(functools.partial(_settled, 1))
base("all")(functools.partial(_settled, 0))


@base("mean")
def mean(x: Vector, trim: float = 0, na_rm: bool = False) -> Vector:
    if x.values.dtype == object or x.levels is not None:
        warn("The mean of something other than numbers is NA, as in R.")
        return Vector([np.nan])
    values = _pooled((x,), na_rm).values
    if trim and not np.isnan(values).any():
        cut = min(int(len(values) * trim), (len(values) - 1) // 2)
        values = np.sort(values)[cut : len(values) - cut]
    return x.like([arrays.mean(values) if len(values) else NOT_A_NUMBER]).but(kind="double")


def statistic(name: str, x: Vector, na_rm: bool = False) -> Vector:
    x = _pooled((x,), na_rm)
    value = engine.SUMMARIES[name](x.numbers()) if x.size else np.nan
    return x.like([value]) if name == "median" and (x.kind == "double" or x.size % 2) else Vector([value])


for _name in ("median", "sd", "IQR"):
    stats(_name)(functools.partial(statistic, _name))


@stats("mad")
def mad(x: Vector, *, constant: float = 1.4826, na_rm: bool = False) -> Any:
    values = _pooled((x,), na_rm).numbers()
    return constant * np.median(np.abs(values - np.median(values)))


@stats("weighted.mean")
def weighted_mean(x: Vector, w: Vector, na_rm: bool = False) -> Any:
    kept = ~x.missing() if na_rm else slice(None)
    return (x.numbers() * w.numbers())[kept].sum() / w.numbers()[kept].sum()


@stats("quantile")
def quantile(x: Vector, probs: Vector | None = None, na_rm: bool = False, names: bool = True) -> Vector:
    shares = np.linspace(0, 1, 5) if probs is None else probs.numbers()
    labels = [f"{format_number(100 * share, 7)}%" for share in shares]
    return Vector(engine.quantile(x.numbers(), shares, na_rm), names=labels if names else None)


@stats("fivenum")
def fivenum(x: Vector) -> Vector:
    values = np.sort(_pooled((x,), True).numbers())
    hinge = (len(values) + 3) // 2 / 2
    depths = np.array([1, hinge, (len(values) + 1) / 2, len(values) + 1 - hinge, len(values)]) - 1
    return Vector((values[np.floor(depths).astype(int)] + values[np.ceil(depths).astype(int)]) / 2)


def _running(step: np.ufunc, x: Vector) -> Vector:
    kind = "integer" if x.kind in _WHOLE and step is not np.multiply else "double"
    return Vector(step.accumulate(x.numbers(), dtype=np.longdouble), kind, names=x.labels)


for _name, _step in {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}.items():
    base(f"cum{_name}")(functools.partial(_running, _step))


def _parallel(steps: tuple[np.ufunc, np.ufunc], *parts: Any, na_rm: bool = False) -> Vector:
    vectors = [vec(part) for part in parts]
    size = max(part.size for part in vectors)
    values = functools.reduce(steps[na_rm], (recycled(part.numbers(), size) for part in vectors))
    return (vectors[0].shaped if vectors[0].size == size else Vector)(values, common_kind(vectors))


base("pmin")(functools.partial(_parallel, (np.minimum, np.fmin)))
base("pmax")(functools.partial(_parallel, (np.maximum, np.fmax)))


@base("diff")
def diff(x: Vector, lag: int = 1, differences: int = 1) -> Any:
    for _ in range(differences):
        rows, rest = np.arange(1, (x.dim or [x.size])[0] + 1), [slice(None)] * x.is_matrix
        x = vec(
            binary(
                "-", subset(x, Vector(rows[lag:]), *rest, drop=False), subset(x, Vector(rows[:-lag]), *rest, drop=False)
            )
        )
    return x


@stats("optimize optimise")
def optimize(f: Any, interval: Vector, *, maximum: bool = False, tol: float = 2**-13, **options: Any) -> Any:
    from scipy.optimize import minimize_scalar

    from rlearn.language.values import Number, record_of

    sign = -1 if maximum else 1
    found = minimize_scalar(
        lambda x: sign * float(f(Number(x), **options)), bounds=sorted(interval.numbers()), options={"xatol": tol}
    )
    return record_of({"maximum" if maximum else "minimum": Number(found.x), "objective": Number(sign * found.fun)})
