"""Mixed models, as R sees them."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, RClass, predictions
from rlearn.language.frames import as_r_frame
from rlearn.language.values import RError, Vector, record_of, vec
from rlearn.report.base import Block
from rlearn.report.settings import settings


def _predict(model: Any, rows: Any, options: Options) -> Any:
    form = options.get("re_form")
    if form is not None and not isinstance(form, str):  # NA
        options = options | {"re_form": "NA"}
    return predictions(model, rows, options)


def _frames(report: Any) -> dict[str, Any]:
    return {name: as_r_frame(table) for name, table in report.tables.items()}


def _matrices(report: Any) -> dict[str, Any]:
    return {name: _covariance(table) for name, table in report.tables.items()}


def _covariance(table: pd.DataFrame) -> Vector:
    deviations = pd.Series(np.sqrt(np.diag(table)), table.index)
    correlation = table.div(deviations, axis=0).div(deviations, axis=1)
    return vec(from_rlearn(table)).but(
        extras={"stddev": from_rlearn(deviations), "correlation": from_rlearn(correlation)}
    )


def _scale(report: Any) -> dict[str, Any]:
    has_scale = report.sigma is not None
    return {"sc": report.sigma if has_scale else 1.0, "useSc": has_scale}


def _coef(model: Any) -> Vector:
    coefficients = model.coef()
    return vec(record_of(_frames(coefficients))).but(classes=("printout",), extras={"text": repr(coefficients)})


def _long(report: Any) -> Any:
    return as_r_frame(report.tidy())


def _summary_printout(summary: Any, digits: int | None = None, correlation: bool | None = None) -> Iterable[Block]:
    if correlation is not None:
        summary = dataclasses.replace(summary, correlation=correlation)
    return summary.blocks(digits)


def _variance_printout(report: Any, digits: int | None = None, comp: Any = "Std.Dev.") -> Iterable[Block]:
    wanted = vec(comp).words()
    shown = [any(column.startswith(word) for word in wanted) for column in ("Variance", "Std.Dev.")]
    if sum(shown) < len(wanted):
        raise RError('comp must be "Variance", "Std.Dev." or both.')
    return [report.grid(digits or settings.fewer_digits(2), *shown)]


_MODEL = RClass("lmerMod", predict=_predict, predict_formals="newparams re.form", coef=_coef)
CLASSES = {
    "LinearMixedModel": _MODEL,
    "GeneralizedMixedModel": dataclasses.replace(_MODEL, classes="glmerMod"),
    "MixedSummary": RClass(
        "summary.merMod", read={"AICtab": lambda summary: from_rlearn(summary.aic_tab)}, printout=_summary_printout
    ),
    "RandomEffects": RClass("ranef.mer", members=_frames, as_data=_long),
    "VarianceComponents": RClass(
        "VarCorr.merMod", members=_matrices, attributes=_scale, as_data=_long, printout=_variance_printout
    ),
}
FUNCTIONS = [
    Link(
        "lmer",
        "lme4",
        "formula data REML control start verbose subset weights na.action offset contrasts optimizer optCtrl",
        ignored="verbose start optimizer optCtrl",
        control="lmerControl",
        masked_by={"lmerTest": {"satterthwaite": True}},
    ),
    Link(
        "glmer",
        "lme4",
        "formula data family control start verbose nAGQ subset weights na.action offset contrasts optimizer optCtrl",
        ignored="verbose start optimizer optCtrl",
        control="glmerControl",
    ),
    Link("fixef ngrps isSingular", "lme4", "object", result=from_rlearn),
    Link("ranef", "lme4", "object condVar", unnamed=1, ignored="condVar"),
    Link("VarCorr", "lme4", "x"),
]
RIVALS = {"lmerTest": "lmer"}
