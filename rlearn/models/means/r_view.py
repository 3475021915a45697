"""Marginal means, as R sees them."""

from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_values import to_rlearn
from rlearn.core.r_view import Link, Options, RClass
from rlearn.language.registry import MISSING, normal, package

emmeans_package = package("emmeans")


def _frame(means: Any) -> pd.DataFrame:
    return normal(means.table)


def _given(options: Options) -> Options:
    """In R, `by = NULL` removes the by-groups."""
    given = {name: to_rlearn(value) for name, value in options.items() if value is not MISSING}
    if "by" in given and given["by"] is None:
        given["by"] = []
    return given


def _summary(means: Any, **options: Any) -> Any:
    return means.summary(**_given(options)) if hasattr(means, "summary") else means


@emmeans_package("contrast")
def contrast(object: Any, method: Any = "eff", *, by: Any = MISSING, ref: Any = None, **options: Any) -> Any:
    from rlearn.models.means.generics import control_at

    given = _given({"by": by, "ref": ref, **options})
    if isinstance(given["ref"], int | float):
        given["ref"] = control_at(object, int(given["ref"]) - 1, given.get("by"), given.get("simple"))
    return rlearn.contrast(object, to_rlearn(method), **given)


@emmeans_package("test")
def tests_alone(object: Any, null: float = 0, **options: Any) -> Any:
    return _summary(object, infer=(False, True), null=null, **options)


CLASSES = {
    "MarginalMeans": RClass("emmGrid", as_data=_frame, summary=_summary),
    "MeansTable": RClass("summary_emm data.frame", as_data=_frame, summary=_summary),
    "MeansAndContrasts": RClass("emm_list list", "emmeans contrasts", summary=_summary),
}
FUNCTIONS = [
    Link(
        "emmeans",
        "emmeans",
        "object specs by at weights type level adjust infer offset vcov. df lmer.df",
    ),
    Link("regrid", "emmeans", "object", unnamed=1),
]
