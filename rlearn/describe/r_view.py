"""Classical tests, distances and moments, as R sees them."""

from dataclasses import replace
from functools import partial
from typing import Any, cast, get_args

import numpy as np
import pandas as pd

import rlearn
from rlearn.arguments import choose
from rlearn.core.r_values import from_rlearn, to_frame, to_rlearn
from rlearn.core.r_view import Link, Picture, RClass, unchanged
from rlearn.describe.hypotheses.power import TOLERANCE, ProportionsPower, Sides, proportions_power
from rlearn.errors import ArgumentError, warn
from rlearn.language.frames import as_r_frame
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import Labels, package, snake, stats
from rlearn.language.values import Vector, record_of, vec


def _figures(part: slice, test: Any) -> Any:
    figures = list(test.figures.items())[part]
    return from_rlearn(pd.Series(dict(figures), dtype=float)) if figures else None


@stats("p.adjust")
def _p_adjust(p: Vector, method: str = "holm", n: int | None = None) -> Vector:
    adjusted = rlearn.p_adjust(p.values, method, n)  # type: ignore[arg-type]
    return Vector(adjusted, names=None if p.is_matrix else p.labels)


@stats("power.prop.test")
def _power_prop_test(
    n: Any = None,
    p1: Any = None,
    p2: Any = None,
    sig_level: Any = 0.05,
    power: Any = None,
    alternative: str = "two.sided",
    strict: bool = False,
    tol: float = TOLERANCE,
) -> ProportionsPower:
    """Where no proportion gives the power, R warns and carries on with a number above 1."""
    given = {"n": n, "p1": p1, "p2": p2, "sig_level": sig_level, "power": power}
    given = {name: to_rlearn(value) for name, value in given.items()}
    sides = cast(Sides, choose("alternative", alternative, get_args(Sides)))
    try:
        return proportions_power(given, sides, strict, tol)
    except ArgumentError:
        found = proportions_power(given, sides, strict, 1e-10, widely=True)
    if np.any(found.p2 > 1):
        warn("No proportion between 0 and 1 gives this power, so the one that is shown is impossible.")
    return found


@stats("ks.test", spelled="all")
def _ks_test(x: Any, y: Any = None, *parameters: Any, called: Labels = None, **options: Any) -> Any:
    arguments = map(to_rlearn, (x, y, *parameters))
    test = rlearn.ks_test(*arguments, **{snake(name): to_rlearn(value) for name, value in options.items()})
    if not called:
        return test
    return replace(test, data_name=called[0] if "one-sample" in test.method else " and ".join(called))


@stats("dist")
def _dist(x: Any, method: str = "euclidean", diag: bool = False, upper: bool = False, p: float = 2) -> Vector:
    if isinstance(x, pd.DataFrame) and x.select_dtypes(exclude=["number", "bool"]).shape[1]:
        x = as_numeric_matrix(x)
    return vec(rlearn.dist(x, method, diag, upper, p))  # type: ignore[arg-type]


@package("cluster")("daisy")
def _daisy(
    x: Any,
    metric: str = "euclidean",
    stand: bool = False,
    type: Vector | None = None,
    weights: Vector | None = None,
    *,
    warn_type: bool = True,  # noqa: ARG001 (R's warnings about types are never given)
) -> Vector:
    frame = to_frame(x)

    def named(columns: Vector) -> list[str]:
        return columns.words() if columns.kind == "character" else list(frame.columns[columns.values.astype(int) - 1])

    kinds = None if type is None else {kind: named(vec(columns)) for kind, columns in type.pairs()}
    shares = None if weights is None else weights.numbers().tolist()
    return vec(rlearn.daisy(frame, metric, stand, kinds, shares))  # type: ignore[arg-type]


def _respelled(test: Any) -> Any:
    """A link joins the script's spellings with "and", which these tests word in their own way."""
    return replace(test, data_name=test.name_from(*test.data_name.split(" and ")))


def _conf_int(test: Any) -> Vector | None:
    return None if test.conf_int is None else Vector(test.conf_int, extras={"conf.level": test.conf_level})


def _null_value(test: Any) -> Any:
    if getattr(test, "null_value", None) is not None:
        return from_rlearn(test.null_value)
    return None if test.null is None else Vector([test.null[1]], names=[test.null[0]])


_test = partial(Link, package="stats", aliases={"formula": "x"}, result=unchanged, names_its_data=True)


def _dissimilarity_list(summary: Any) -> Vector:
    source = summary.source
    quartiles = vec(from_rlearn(summary.quartiles.values)).but(classes=("summaryDefault", "table"))
    fields = {"summ": quartiles, "n": Vector([summary.n], "integer"), "Size": Vector([source.size], "integer")}
    fields["Metric"] = Vector(["mixed" if source.types else source.method], "character")
    if source.types:
        fields["Types"] = Vector(source.types, "character")
    return record_of(fields, classes=("summary.dissimilarity",))


def _dissimilarity_field(name: str, summary: Any) -> Any:
    return dict(_dissimilarity_list(summary).pairs()).get(name)


CLASSES = {
    "DissimilaritySummary": RClass(
        "summary.dissimilarity",
        read={name: partial(_dissimilarity_field, name) for name in "summ n Size Metric Types".split()},
        as_data=_dissimilarity_list,
    ),
    "PairwiseTests": RClass("pairwise.htest", "method data.name p.value p.adjust.method"),
    "LeveneTest": RClass("anova data.frame", as_data=lambda test: as_r_frame(test.table)),
    "MeansPower": RClass("power.htest", "n delta sd sig.level power alternative note method"),
    "ProportionsPower": RClass("power.htest", "n p1 p2 sig.level power alternative note method"),
    "HypothesisTest": RClass(
        "htest",
        read={
            "statistic": partial(_figures, slice(1)),
            "parameter": partial(_figures, slice(1, None)),
            "conf.int": _conf_int,
            "null.value": _null_value,
            "expected": lambda test: vec(test.expected).but(classes=()),
        },
    ),
}
FUNCTIONS = [
    _test("t.test", formals="x y alternative mu paired var.equal conf.level data subset"),
    _test("wilcox.test", formals="x y alternative mu paired exact correct conf.int conf.level data subset"),
    _test("cor.test", formals="x y alternative method exact conf.level continuity data subset"),
    _test("kruskal.test", formals="x g data subset"),
    _test("chisq.test", formals="x y correct p rescale.p simulate.p.value B", aliases={}),
    _test("fisher.test", formals="x y or alternative conf.int conf.level simulate.p.value B", aliases={}),
    _test("pairwise.t.test", formals="x g p.adjust.method pool.sd paired alternative var.equal", aliases={}),
    _test("shapiro.test", formals="x", aliases={}),
    _test("prop.test", formals="x n p alternative conf.level correct", aliases={}, unnamed=3, result=_respelled),
    _test("binom.test", formals="x n p alternative conf.level", aliases={}),
    _test("var.test", formals="x y ratio alternative conf.level data subset"),
    _test("bartlett.test", formals="x g data subset"),
    _test("mcnemar.test", formals="x y correct", aliases={}),
    _test(
        "friedman.test", formals="y groups blocks data subset", aliases={"formula": "y"}, unnamed=3, result=_respelled
    ),
    _test("bptest", package="lmtest", formals="formula varformula studentize data weights", unnamed=1, aliases={}),
    _test(
        "dwtest",
        package="lmtest",
        formals="formula order.by alternative iterations exact tol data",
        unnamed=1,
        ignored="tol",
        aliases={},
    ),
    Link("oneway.test", "stats", "formula data subset na.action var.equal", unsupported="na.action"),
    Link("leveneTest", "car", "y group center trim data subset"),
    Link("power.t.test", "stats", "n delta sd sig.level power type alternative strict tol", unnamed=0),
    Link("as.dist", "stats", "m", result=vec),
    Link("skewness kurtosis", "e1071", "x na.rm type", unnamed=1, result=from_rlearn),
    Picture("corrplot corrplot.mixed", "corrplot", "corrplot"),
]
RIVALS = {"moments": "skewness kurtosis"}
