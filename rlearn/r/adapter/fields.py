"""rlearn's models as R's lists: their classes, the names of their fields, and each field in R's form."""

from collections.abc import Callable
from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.errors import suggest
from rlearn.language.frames import partial_match
from rlearn.language.registry import normal, snake
from rlearn.language.values import RError, Vector, is_data, listed, record_of, text, vec
from rlearn.r.adapter.views import view_of
from rlearn.r.exchange import Formula
from rlearn.report.base import Text


def class_of(model: Any) -> list[str]:
    return view_of(model).classes.split()


def field_names(model: Any) -> list[str]:
    data = as_data(model)
    if isinstance(data, pd.DataFrame):
        return data.columns.tolist()
    names = view_of(model).fields.split()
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


def parts_of(model: Any) -> Vector:
    """The model as a list."""
    if isinstance(model, Formula) or isinstance(as_data(model), pd.DataFrame):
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


def field_of(model: Any, name: str) -> Any:
    """R's `model$name`. A field that rlearn lacks is an error, because R might have it."""
    view = view_of(model)
    if view.members is not None:
        return view.members(model).get(name)
    data = as_data(model)
    if isinstance(data, pd.DataFrame):
        return normal(data[name])
    known = view.fields.split()
    position = partial_match(name, known)
    if position is not None:
        name = known[position]
    elif known and not any(full.startswith(name) for full in known) and not hasattr(model, snake(name)):
        return None
    read = view.read.get(name) or _COMMON.get(name)
    try:
        if read is not None:
            return normal(read(model))
        attributes = _attributes(model)
        position = partial_match(snake(name), attributes)
        value = getattr(model, snake(name) if position is None else attributes[position])
    except AttributeError:
        hint = suggest(name, [attribute.replace("_", ".") for attribute in _attributes(model)])
        raise RError(f"rlearn's {class_of(model)[0]} has no field {name!r}.{hint}") from None
    return from_rlearn(value() if callable(value) and not is_data(value) else value)


def _attributes(model: Any) -> list[str]:
    return [name for name in dir(model) if not name.startswith("_")]
