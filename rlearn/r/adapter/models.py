"""Functions of models whose arguments or results differ between R and rlearn."""

from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_view import Link
from rlearn.describe.inputs import variables
from rlearn.formula.contrasts import default_kinds
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import base, helper, normal, stats
from rlearn.language.values import Integer, Vector, is_data, matrix_of, record_of, text, vec
from rlearn.r.adapter.fields import field_of
from rlearn.r.adapter.functions import enter_link
from rlearn.r.exchange import Formula, from_rlearn, to_frame, to_series
from rlearn.r.statistics import contrasts as _contrasts, correlograms as _correlograms  # noqa: F401 (each fills the vocabulary)
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import names_in
from rlearn.syntax.parser import parse

enter_link(
    Link("set.seed", "base", "seed kind normal.kind sample.kind", unsupported="kind normal.kind sample.kind"),
    shown=False,
)


@stats("as.formula formula")
def as_formula(object: Any) -> Formula:
    if is_data(object):
        object = vec(object).words()[0]
    return Formula(deparse(parse(object if isinstance(object, str) else object.formula)))


@stats("reformulate")
def reformulate(termlabels: Vector, response: str = "") -> Formula:
    return as_formula(f"{response} ~ {' + '.join(termlabels.words())}")


base("all.vars")(lambda expr: text(names_in(parse(expr))))


@helper
def functions(named: dict[str, Any]) -> dict[str, Any]:
    """The script's own functions, for the `env` of a formula that calls them."""

    def adapted(function: Any) -> Any:
        return lambda *values, **options: to_series(function(*(normal(vec(value)) for value in values), **options))

    return {name: adapted(function) for name, function in named.items()}


@stats("model.matrix")
def model_matrix(object: Any, data: Any = None, *, env: Any = None) -> Vector:
    from rlearn.models.matrices import frame_to_encode

    frame = frame_to_encode(object, None if data is None else to_frame(data), None, env)
    design = frame.blueprint.design()
    matrix = vec(from_rlearn(frame.label(frame.matrix(), design.names)))
    contrasts = {
        label: default_kinds.of(getattr(value, "kind", "") == "ordered")
        for label, value in frame.columns.items()
        if type(value).__name__ in ("Factor", "Logical")
    }
    extras = {"assign": Vector(design.assign, "integer")}
    if contrasts:
        extras["contrasts"] = record_of(contrasts)
    return matrix.but(extras=extras)


stats("model.frame", gives_frame="always")(
    lambda formula, data=None: (
        field_of(formula, "model") if not isinstance(formula, str) else variables(formula, data).to_pandas()
    )
)
stats("df.residual")(lambda object: Integer(object.df_residual))


def _association(name: str, x: Any, y: Any, use: str, method: str) -> Any:
    if y is None and not _is_table(x):
        y = x
    result = getattr(rlearn, name)(_variables(x), None if y is None else _variables(y), use, method)
    if not isinstance(result, pd.DataFrame):
        return result
    return matrix_of(result.to_numpy(), rows=_column_names(x), columns=_column_names(x if y is None else y))


def _is_table(x: Any) -> bool:
    return isinstance(x, pd.DataFrame) or vec(x).is_matrix


def _variables(x: Any) -> pd.DataFrame | pd.Series:
    return to_frame(x) if _is_table(x) else to_series(x)


def _column_names(x: Any) -> Any:
    return as_matrix(x).axis(1) if _is_table(x) else None


@stats("cor")
def cor(x: Any, y: Any = None, use: str = "everything", method: Vector = text(["pearson"])) -> Any:
    return _association("cor", x, y, use, method.values[0])


@stats("cov")
def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    return _association("cov", x, y, use, method)
