"""Linear models, their tables and their diagnostics, as R sees them."""

import dataclasses
from typing import Any

import numpy as np

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, RClass, parts_as_list, predicted
from rlearn.language.frames import as_r_frame
from rlearn.language.values import Vector, listed

_FIELDS = "coefficients residuals effects rank fitted.values assign qr df.residual xlevels call terms model"


def _predict(model: Any, rows: Any, options: Options) -> Any:
    result = predicted(model, rows, options)
    if not hasattr(type(result), "__dataclass_fields__"):
        return from_rlearn(result)
    if len(result.se_fit) == 1:  # R drops the one name
        result = dataclasses.replace(result, se_fit=float(result.se_fit.iloc[0]))
    return parts_as_list(result)


def _list_of_one_table(model: Any, **options: Any) -> Vector:
    table = model.summary(**options)
    return listed([table], classes=("printout",), extras={"text": repr(table)})


DIAGNOSED = RClass(
    "lm",
    _FIELDS,
    plot_options=lambda which, named: named if which is None else named | {"which": which},
    plots_several=lambda options: "which" not in options or np.size(options["which"]) > 1,
)
CLASSES = {
    "LinearModel": dataclasses.replace(DIAGNOSED, predict=_predict),
    "VarianceAnalysis": dataclasses.replace(DIAGNOSED, classes="aov lm", summary=_list_of_one_table),
    "LinearSummary": RClass(
        "summary.lm",
        "call terms residuals coefficients aliased sigma df r.squared adj.r.squared fstatistic cov.unscaled",
    ),
    "AnovaTable": RClass("anova data.frame", as_data=lambda report: as_r_frame(report.table)),
}
FUNCTIONS = [
    Link(
        "lm",
        "stats",
        "formula data subset weights na.action method model x y qr singular.ok contrasts offset ...",
        ignored="method model x y qr",
    ),
    Link("aov", "stats", "formula data projections qr contrasts subset weights na.action", ignored="projections qr"),
    Link("anova", "stats", "... test dispersion"),
    Link("step", "stats", "object scope scale direction trace keep steps k ...", unnamed=1, unsupported="keep"),
    Link(
        "stepAIC",
        "MASS",
        "object scope scale direction trace keep steps use.start k ...",
        unnamed=1,
        ignored="use.start",
        unsupported="keep",
        target="step",
    ),
    Link("drop1", "stats", "object scope scale test k", unnamed=1),
    Link("add1", "stats", "object scope scale test k"),
    Link("TukeyHSD", "stats", "x which ordered conf.level", unnamed=1),
    Link("influence.measures", "stats", "model"),
    Link("rstandard", "stats", "object type", unnamed=1, result=from_rlearn),
    Link("rstudent hatvalues cooks.distance dffits dfbeta dfbetas covratio", "stats", "object", result=from_rlearn),
    Link("extractAIC", "stats", "fit scale k", unnamed=1, result=from_rlearn),
    Link("vif", "car", "mod", result=from_rlearn),
]
