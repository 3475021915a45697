"""Classical tests, distances and moments, as R sees them."""

from functools import partial
from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Picture, RClass, unchanged
from rlearn.language.registry import stats
from rlearn.language.values import Vector, vec


def _figures(part: slice, test: Any) -> Any:
    figures = list(test.figures.items())[part]
    return from_rlearn(pd.Series(dict(figures), dtype=float))


@stats("p.adjust")
def _p_adjust(p: Vector, method: str = "holm", n: int | None = None) -> Vector:
    adjusted = rlearn.p_adjust(p.values, method, n)  # type: ignore[arg-type]
    return Vector(adjusted, names=None if p.is_matrix else p.labels)


_test = partial(Link, package="stats", aliases={"formula": "x"}, result=unchanged, names_its_data=True)
CLASSES = {
    "PairwiseTests": RClass("pairwise.htest", "method data.name p.value p.adjust.method"),
    "HypothesisTest": RClass(
        "htest",
        read={
            "statistic": partial(_figures, slice(1)),
            "parameter": partial(_figures, slice(1, None)),
            "conf.int": lambda test: Vector(test.conf_int, extras={"conf.level": test.conf_level}),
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
    Link("dist", "stats", "x method diag upper p", unnamed=1, result=vec),
    Link("daisy", "cluster", "x metric stand type weights warnType", unnamed=1, ignored="warnType", result=vec),
    Link("as.dist", "stats", "m", result=vec),
    Link("skewness kurtosis", "e1071", "x na.rm type", unnamed=1, result=from_rlearn),
    Picture("corrplot corrplot.mixed", "corrplot", "corrplot"),
]
RIVALS = {"moments": "skewness kurtosis"}
