"""rlearn's models as R's lists: their classes, the names of their fields, and each field in R's form."""

from collections.abc import Callable
from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.errors import suggest
from rlearn.language.frames import as_r_frame, partial_match
from rlearn.language.registry import normal, snake
from rlearn.language.values import RError, Vector, is_data, listed, record_of, text, vec
from rlearn.r.adapter.views import view_of
from rlearn.r.exchange import Formula
from rlearn.report.base import Text


def class_of(model: Any) -> list[str]:
    return view_of(model).classes.split()


def _listed(model: Any) -> list[str]:
    fields = view_of(model).fields
    return (fields(model) if callable(fields) else fields).split()


def field_names(model: Any) -> list[str]:
    if (members := view_of(model).members) is not None:
        return list(members(model))
    data = as_data(model)
    if isinstance(data, pd.DataFrame):
        return data.columns.tolist()
    names = _listed(model)
    if not names:
        raise RError(f"The fields of a {class_of(model)[0]} object can be read by name, but not listed.")
    return names


def as_data(x: Any) -> Any:
    """A report that is a data frame or matrix in R as one; anything else as it is."""
    convert = view_of(x).as_data
    return x if convert is None else convert(x)


def with_part(model: Any, name: Any, value: Any) -> Any:
    """R's `model$name <- value`, or None if the result is only a list."""
    write = view_of(model).write
    return None if write is None else write(model, name, value)


def summary_of(model: Any, options: dict[str, Any]) -> Any:
    """`NotImplemented` where R has no method, and summarises the list of fields."""
    view = view_of(model)
    if view.summarised_as_list:
        return NotImplemented
    return (view.summary or rlearn.summary)(model, **options)


def _is_only_data(model: Any) -> bool:
    return view_of(model).as_data is not None and not _listed(model)


def parts_of(model: Any) -> Vector:
    """The model as a list."""
    if (members := view_of(model).members) is not None:
        return record_of(dict(members(model)))
    if isinstance(model, Formula) or isinstance(as_data(model), pd.DataFrame) or _is_only_data(model):
        return vec(as_data(model))

    def part(name: str) -> Any:
        try:
            return field_of(model, name)
        except RError:
            return Text(content=(f"<rlearn does not keep {name}>",))

    return record_of({name: part(name) for name in field_names(model)})


def _call(model: Any) -> Vector:
    call = model.training.request.call()
    return listed(
        [call.function, Formula(model.training.request.formula)],
        ["", "formula"],
        classes=("printout",),
        extras={"text": model.call},
    )


# The fields of any model that are not simply the attribute of the same name.
_COMMON: dict[str, Callable[[Any], Any]] = {
    "call": _call,
    "formula": lambda m: Formula(m.formula),
    "terms": lambda m: Formula(m.formula),
    "model": lambda m: m.frame.to_pandas(),
    "lev": lambda m: text(m.classes.levels),
    "N": lambda m: m.nobs(),
}


def _step_path(model: Any) -> Any:
    return None if model.step_path is None else as_r_frame(model.step_path)


def _weights(model: Any) -> Any:
    return None if model.frame.weights is None else Vector(model.frame.weights)


def _model_matrix(model: Any) -> Any:
    frame = model.frame
    return from_rlearn(frame.label(frame.matrix(), frame.blueprint.design().names))


# Fields that R adds on request, as with `lm(y = TRUE)`. They are never NULL here, nor short for another name.
_ON_REQUEST = "x y model inbag Hessian foldid fit.preval projections localImportance na.action contrasts offset".split()
_GENERICS = "anova summary plot predict tidy glance augment step drop1 add1 confint vcov".split()
_OF_REGRESSIONS = {"x": _model_matrix, "y": lambda m: from_rlearn(m.frame.label(m.training.y)), "weights": _weights}


def _reader(model: Any, name: str) -> Callable[[Any], Any] | None:
    if (own := view_of(model).read.get(name)) is not None:
        return own
    if name == "anova" and hasattr(model, "step_path"):
        return _step_path
    if "lm" in class_of(model) and not hasattr(model, name):
        return _OF_REGRESSIONS.get(name) or _COMMON.get(name)
    return _COMMON.get(name)


def _is_null(model: Any, name: str, known: list[str]) -> bool:
    """Whether R's list surely has no such field. One of rlearn's methods, such as `summary`, is not a field."""
    if not known or name in _ON_REQUEST or any(full.startswith(name) for full in known):
        return False
    return not hasattr(model, snake(name)) or name in _GENERICS


def field_of(model: Any, name: str) -> Any:
    """R's `model$name`. A field that rlearn lacks is an error, because R might have it."""
    view = view_of(model)
    if view.members is not None:
        return view.members(model).get(name)
    data = as_data(model)
    if isinstance(data, pd.DataFrame):
        return normal(data[name])
    known = _listed(model)
    position = partial_match(name, known)
    if position is not None and name not in _ON_REQUEST:
        name = known[position]
    read = _reader(model, name)
    if read is None and _is_null(model, name, known):
        return None
    try:
        if read is not None:
            return normal(read(model))
        attributes = _attributes(model)
        position = None if name in _ON_REQUEST else partial_match(snake(name), attributes)
        value = getattr(model, snake(name) if position is None else attributes[position])
    except AttributeError:
        hint = suggest(name, [attribute.replace("_", ".") for attribute in _attributes(model)])
        raise RError(f"rlearn's {class_of(model)[0]} has no field {name!r}.{hint}") from None
    return from_rlearn(value() if callable(value) and not is_data(value) else value)


def _attributes(model: Any) -> list[str]:
    return [name for name in dir(model) if not name.startswith("_")]
