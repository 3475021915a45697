"""Regressions on components, as R's package pls sees them."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_values import as_loadings, from_rlearn, to_frame, to_rlearn
from rlearn.core.r_view import CaretMethod, Link, Options, Picture, RClass, known_options, unchanged
from rlearn.language.registry import package
from rlearn.language.values import Vector, listed, matrix_of, record_of, vec
from rlearn.report.layout import row_names

pls = package("pls")


def _array(model: Any, values: np.ndarray, rows: list[str], sizes: list[int]) -> Vector:
    return Vector(values, dim=values.shape, dimnames=(rows, model.responses, [f"{size} comps" for size in sizes]))


def _by_row(model: Any, table: Any, sizes: list[int]) -> Vector:
    values = table.to_numpy().reshape(len(table), -1, len(sizes), order="F")
    return _array(model, values, row_names(table.index), sizes)


def _predict(model: Any, rows: Any, options: Options) -> Any:
    options = known_options(model, options)
    sizes = model.sizes_for(options.pop("ncomp", None))
    if rows is None or isinstance(rows, pd.DataFrame):
        result = model.predict(rows, sizes, **options)
    elif vec(rows).is_matrix:  # R takes its columns for those of the model matrix
        table = to_frame(rows)
        result = model.predict(table.to_numpy(), sizes, **options).set_axis(table.index)
    else:
        result = model.predict(to_frame(rows), sizes, **options)
    if "scores".startswith(options.get("type", "response")):
        return from_rlearn(result)
    return _by_row(model, result, sizes)


def _coef(model: Any, ncomp: Any = None, intercept: Any = False) -> Vector:
    sizes = model.sizes_for(model.ncomp if ncomp is None else to_rlearn(ncomp))
    values, terms = model.coefficients_for(sizes, bool(intercept))
    return _array(model, values, terms, sizes)


def _fitted(model: Any) -> Vector:
    return _predict(model, None, {})


def _residuals(model: Any) -> Vector:
    sizes = model.sizes_for(None)
    return _by_row(model, model.residuals(sizes), sizes)


def _validation(model: Any) -> Vector | None:
    validation, sizes = model.validation, model.sizes_for(None)
    if validation is None:
        return None
    pred = _array(model, validation.pred, row_names(model.frame.index), sizes)
    press = model.mean_squares_for("CV")[0] * len(model.frame)
    segments = [Vector(segment, "integer") for segment in validation.segments]
    fields = {
        "method": validation.method,
        "pred": pred,
        "PRESS0": Vector(press[:, 0], names=model.responses),
        "PRESS": matrix_of(press[:, 1:], rows=model.responses, columns=pred.axis(2)),
        "adj": matrix_of(validation.adj, rows=model.responses, columns=pred.axis(2)),
        "segments": listed(segments, [f"V{number + 1}" for number in range(len(segments))]),
        "ncomp": model.ncomp,
    }
    return record_of(fields)


@pls("scores")
def _scores(object: Any) -> Vector:
    return vec(from_rlearn(object.scores)).but(extras={"explvar": from_rlearn(object.explvar)})


@pls("loadings")
def _loadings(object: Any) -> Vector:
    return as_loadings(object.loadings)


@pls("loading.weights")
def _loading_weights(object: Any) -> Vector:
    return as_loadings(object.loading_weights)


@pls("Yloadings")
def _y_loadings(object: Any) -> Vector:
    return as_loadings(object.y_loadings)


def _values(errors: Any) -> Vector:
    tables = list(errors.tables.values())
    values = np.stack(tables, axis=1)
    names = (list(tables[0].index), list(errors.tables), list(tables[0].columns))
    return Vector(values, dim=values.shape, dimnames=names, titles=("estimate", "response", "model"))


def _validationplot(
    object: Any,
    val_type: Any = "RMSEP",
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    intercept: bool = True,
) -> Any:
    return rlearn.validationplot(object, val_type, to_rlearn(estimate), newdata, to_rlearn(ncomp), intercept)


CLASSES = {
    "ComponentModel": RClass(
        "mvr",
        read={
            "coefficients": lambda m: _coef(m, np.arange(1, m.ncomp + 1)),
            "scores": _scores,
            "loadings": _loadings,
            "loading.weights": _loading_weights,
            "Yloadings": _y_loadings,
            "Xmeans": lambda m: Vector(m.x_means / m.x_scales, names=m.columns),
            "Ymeans": lambda m: Vector(m.y_means, names=m.responses),
            "Xvar": lambda m: Vector(m.x_var, names=list(m.explvar.index)),
            "Xtotvar": lambda m: m.x_total_var,
            "method": lambda m: m.algorithm,
            "fitted.values": _fitted,
            "residuals": _residuals,
            "validation": _validation,
        },
        predict=_predict,
        takes_raw_rows=True,
        coef=_coef,
        fitted=_fitted,
    ),
    "PredictionErrors": RClass("mvrVal", "val type comps", read={"val": _values}),
}
FUNCTIONS = [
    Link(
        "pcr plsr",
        "pls",
        "formula ncomp Y.add data subset na.action method scale center validation segments segment.type length.seg "
        "jackknife model x y ...",
        unnamed=1,
        ignored="model x y",
        unsupported="Y.add method length.seg jackknife",
    ),
    Link("RMSEP MSEP", "pls", "object estimate newdata ncomp intercept", unnamed=1, result=unchanged),
    Link("explvar", "pls", "object", result=from_rlearn),
    Picture("validationplot", "pls", _validationplot),
]
CARET = {"pcr": CaretMethod("pcr"), "pls": CaretMethod("plsr"), "kernelpls": CaretMethod("plsr")}
