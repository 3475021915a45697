"""Linear models, their tables and their diagnostics, as R sees them."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.r_values import from_rlearn, to_rlearn, to_series
from rlearn.core.r_view import Link, Options, Picture, RClass, parts_as_list, predicted, without_column_names
from rlearn.errors import listing, warn
from rlearn.language.frames import as_r_frame
from rlearn.language.registry import Labels
from rlearn.language.values import Vector, listed, record_of, text, vec

_FIELDS = "coefficients residuals effects rank fitted.values assign qr df.residual xlevels call terms model"


def _predict(model: Any, rows: Any, options: Options) -> Any:
    wanted = options.pop("terms", None) if options.get("type") == "terms" and "se_fit" not in options else None
    result = predicted(model, rows, options)
    if isinstance(result, pd.DataFrame) and "constant" in result.attrs:
        if wanted is not None and vec(wanted).is_textual:
            result = result[np.atleast_1d(wanted)]
        elif wanted is not None:
            result = result.iloc[:, np.atleast_1d(wanted).astype(int) - 1]
        return from_rlearn(result).but(extras={"constant": Vector([result.attrs["constant"]])})
    if not hasattr(type(result), "__dataclass_fields__"):
        return from_rlearn(result)
    if len(result.se_fit) == 1:  # R drops the one name
        result = dataclasses.replace(result, se_fit=float(result.se_fit.iloc[0]))
    return parts_as_list(result)


def _printing_as(report: Any, parts: dict[str, Any]) -> Vector:
    return listed(list(parts.values()), list(parts), classes=("printout",), extras={"text": repr(report)})


def _as_list(report: Any) -> Any:
    """A summary of `aov` as R's list of tables. That of `manova` has fields of its own."""
    if hasattr(report, "strata"):
        return _printing_as(report, {f"Error: {name}": _as_list(table) for name, table in report.strata.items()})
    if hasattr(report, "tables"):
        return _printing_as(report, {f" Response {name}": table for name, table in report.tables.items()})
    if hasattr(report, "stats"):
        return report
    return listed([report], classes=("printout",), extras={"text": repr(report)})


def _listed_summary(model: Any, **options: Any) -> Any:
    if isinstance(options.get("split"), pd.DataFrame | Vector):
        options["split"] = to_rlearn(options["split"])
    return _as_list(model.summary(**options))


def _coefficients_by_stratum(model: Any) -> Vector:
    report = model.coef()
    return _printing_as(report, {name: from_rlearn(values) for name, values in report.strata.items()})


def _array(table: pd.Series) -> Any:
    return from_rlearn(table.unstack(sort=False) if table.index.nlevels == 2 else table)


def _tables(report: Any) -> Vector:
    grand = {} if report.grand_mean is None else {"Grand mean": report.grand_mean}
    return record_of(grand | {label: _array(table) for label, table in report.tables.items()})


def _interaction_plot(
    x_factor: Any,
    trace_factor: Any,
    response: Any,
    fun: Any = None,
    type: str = "l",
    legend: bool = True,
    trace_label: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    called: Labels = None,
    **style: Any,
) -> Any:
    from rlearn.models.linear.means import interaction_plot

    if style:
        warn(f"interaction.plot picks its own colours and marks, and leaves out {listing(style)}.")
    columns = [to_series(values) for values in (x_factor, trace_factor, response)]
    for column, name in zip(columns, called or (), strict=False):
        column.name = name
    across, trace, y = columns

    def summary(values: Floats) -> float:
        return vec(fun(Vector(values))).values[0]

    marks: Any = type if type in ("l", "p") else "b"
    return interaction_plot(across, trace, y, fun and summary, marks, legend, trace_label, xlab=xlab, ylab=ylab)


DIAGNOSED = RClass(
    "lm",
    _FIELDS,
    plot_options=lambda which, named: named if which is None else named | {"which": which},
    plots_several=lambda options: "which" not in options or np.size(options["which"]) > 1,
)
CLASSES = {
    "LinearModel": dataclasses.replace(DIAGNOSED, predict=_predict),
    "VarianceAnalysis": dataclasses.replace(DIAGNOSED, classes="aov lm", summary=_listed_summary, predict=_predict),
    "MultivariateAnalysis": RClass("manova maov aov mlm lm", summary=_listed_summary),
    "StratifiedAnalysis": RClass(
        "aovlist listof", members=lambda model: model.strata, summary=_listed_summary, coef=_coefficients_by_stratum
    ),
    "Stratum": RClass("aov lm", summary=_listed_summary),
    "MultivariateSummary": RClass(
        "summary.manova",
        "row.names SS Eigenvalues stats",
        read={
            "row.names": lambda report: text(list(report.table.index)),
            "SS": lambda report: record_of({label: from_rlearn(matrix) for label, matrix in report.ss.items()}),
            "Eigenvalues": lambda report: without_column_names(report.eigenvalues),
        },
    ),
    "ModelTables": RClass("tables_aov list.of", read={"tables": _tables}),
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
        ignored="method=qr model x y qr",
    ),
    Link("aov", "stats", "formula data projections qr contrasts subset weights na.action", ignored="projections qr"),
    Link("manova", "stats", "formula data contrasts subset weights na.action"),
    Link("summary.aov", "stats", "object intercept split expand.split", unnamed=1, result=_as_list),
    Link("model.tables", "stats", "x type se cterms"),
    Picture("interaction.plot", "stats", _interaction_plot),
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
