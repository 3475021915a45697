"""MASS's `lm.ridge`: ridge regression by singular values, with the penalties that three rules suggest."""

from typing import Any

import numpy as np

from rlearn.formula.variables import as_vector
from rlearn.language.registry import VOCABULARY, package
from rlearn.language.values import Integer, RError, Vector, matrix_of, record_of, vec
from rlearn.r.exchange import to_frame
from rlearn.r.session.dispatch import method
from rlearn.report.numbers import format_number, format_numbers


@package("MASS")("lm.ridge")
def lm_ridge(formula: str, data: Any = None, *, lambda_: Vector = Vector([0]), env: Any = None) -> Vector:
    """The rules are Hoerl, Kennard and Baldwin's (1975), Lawless and Wang's (1976) and generalized cross-validation."""
    from rlearn.models.matrices import frame_to_encode

    frame = frame_to_encode(formula, None if data is None else to_frame(data), None, env)
    design, penalties = frame.blueprint.design(), lambda_.numbers()
    if frame.response is None or not design.intercept or design.width < 2:
        raise RError("lm.ridge needs a formula with a response, an intercept and a predictor.")
    x, y, names = frame.matrix()[:, 1:], as_vector(frame.response), design.names[1:]
    if frame.offset is not None:
        y = y - frame.offset
    (rows, width), scales = x.shape, x.std(axis=0)
    if not scales.all():
        raise RError(f"lm.ridge cannot scale {names[scales.argmin()]}, which is constant.")
    left, singular, right = np.linalg.svd((x - x.mean(axis=0)) / scales, full_matrices=False)
    centred = y - y.mean()
    effects = left.T @ centred
    kept = singular[:, None] ** 2 / np.add.outer(singular**2, penalties)
    slopes = right.T @ (kept * (effects / singular)[:, None])
    residuals = centred[:, None] - left @ (kept * effects[:, None])
    noise = (width - 2) * ((centred - left @ effects) ** 2).sum() / (rows - width - 1)
    labels = format_numbers(penalties)
    fields = {
        "coef": matrix_of(slopes, rows=names, columns=labels) if len(labels) > 1 else Vector(slopes, names=names),
        "scales": Vector(scales, names=names),
        "Inter": Integer(1),
        "lambda": lambda_,
        "ym": Vector([y.mean()]),
        "xm": Vector(x.mean(axis=0), names=names),
        "GCV": Vector((residuals**2).sum(axis=0) / (rows - kept.sum(axis=0)) ** 2, names=labels),
        "kHKB": Vector([noise / ((effects / singular) ** 2).sum()]),
        "kLW": Vector([noise * rows / (effects @ effects)]),
    }
    return record_of(fields, classes=("ridgelm",))


def _parts(fit: Vector) -> dict[str, Vector]:
    return {name: vec(value) for name, value in fit.pairs()}


@method("coef.ridgelm")
def _coef(fit: Vector) -> Vector:
    parts = _parts(fit)
    slopes = parts["coef"].values.reshape(-1, parts["scales"].size) / parts["scales"].values
    grid = np.column_stack([parts["ym"].values - slopes @ parts["xm"].values, slopes])
    names = ["", *(name for name, _ in parts["scales"].pairs())]
    return matrix_of(grid, rows=parts["GCV"].names, columns=names) if len(grid) > 1 else Vector(grid, names=names)


method("print.ridgelm")(lambda fit: VOCABULARY["print"].function(_coef(fit)))


@method("plot.ridgelm")
def _plot(fit: Vector) -> None:
    parts = _parts(fit)
    paths = matrix_of(parts["coef"].values.reshape(-1, parts["scales"].size))
    VOCABULARY["matplot"].function(parts["lambda"], paths, type="l", xlab="lambda", ylab="Standardised coefficient")


@method("select.ridgelm")
def _select(fit: Vector) -> Vector:
    parts = _parts(fit)
    lines = (
        f"modified HKB estimator is {format_number(float(parts['kHKB']))} ",
        f"modified L-W estimator is {format_number(float(parts['kLW']))} ",
        f"smallest value of GCV  at {format_number(parts['lambda'].values[parts['GCV'].values.argmin()])} ",
    )
    return Vector([], classes=("printout",), extras={"text": "\n".join(lines)})
