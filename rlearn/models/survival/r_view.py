"""Survival curves, their tests and Cox models, as R sees them."""

from typing import Any

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, RClass, unnamed
from rlearn.language import survival  # noqa: F401 (enters Surv and strata in the table)
from rlearn.language.values import Vector, matrix_of

_CURVES = "n time n.risk n.event n.censor surv std.err cumhaz strata conf.int conf.type lower upper call"


def _curve_options(second: Any, named: Options) -> Options:
    return named if second is None else named | {"conf_int": second}


def _survival(curves: Any) -> Any:
    """Side by side, curves have the names of the rows of new data."""
    if curves.surv.ndim == 1:
        return from_rlearn(curves.surv)
    return matrix_of(curves.surv, columns=list(dict.fromkeys(curve.subject for curve in curves.curves)))


def _medians(summary: Any) -> Any:
    table = summary.table
    return from_rlearn(table.iloc[0] if len(table) == 1 else table)


def _wald_test(summary: Any) -> Any:
    """R rounds the statistic."""
    test = summary.waldtest.copy()
    test["test"] = round(test["test"], 2)
    return from_rlearn(test)


def _call(report: Any) -> Any:
    return Vector([0], classes=("printout",), extras={"text": report.call})


CLASSES = {
    "SurvivalCurves": RClass("survfit", _CURVES, read={"call": _call, "surv": _survival}, plot_options=_curve_options),
    "CurveSummary": RClass(
        "summary.survfit", f"{_CURVES} table", read={"call": _call, "table": _medians, "surv": _survival}
    ),
    "LogRankTest": RClass(
        "survdiff",
        "n obs exp var chisq pvalue call",
        read={
            "obs": lambda test: unnamed(test.obs),
            "exp": lambda test: unnamed(test.exp),
            "var": lambda test: unnamed(test.var),
            "call": _call,
        },
    ),
    "CoxModel": RClass(
        "coxph",
        "coefficients var loglik score iter linear.predictors residuals means method n nevent terms wald.test "
        "concordance formula call",
        read={
            "var": lambda model: unnamed(model.var),
            "linear.predictors": lambda model: unnamed(model.linear_predictors),
            "method": lambda model: model.ties,
        },
    ),
    "CoxSummary": RClass(
        "summary.coxph",
        "call n loglik nevent coefficients conf.int logtest sctest rsq waldtest concordance",
        read={"call": _call, "waldtest": _wald_test},
    ),
    "ProportionalityTest": RClass("cox.zph", "table x time y transform", plots_several=lambda _: True),
}
FUNCTIONS = [
    Link(
        "survfit",
        "survival",
        "formula data weights subset na.action newdata conf.int conf.type robust stype ctype id cluster se.fit",
        unnamed=1,
        unsupported="stype ctype id cluster se.fit",
    ),
    Link("survdiff", "survival", "formula data subset na.action rho"),
    Link(
        "coxph",
        "survival",
        "formula data weights subset na.action init control ties singular.ok robust model x y tt method id cluster "
        "iter.max eps",
        ignored="model x y",
        unsupported="init singular.ok tt id cluster ties=exact",
        aliases={"method": "ties"},
        control="coxph.control list",
    ),
    Link("cox.zph", "survival", "fit transform terms", unnamed=1),
]
