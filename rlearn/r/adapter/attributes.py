"""The attribute of rlearn's model that holds what R's `$` field does, as far as its class tells."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from rlearn.arrays import Floats
from rlearn.language.frames import partial_match
from rlearn.language.registry import snake
from rlearn.r.adapter.views import class_view

_REBUILT = ("call", "formula", "terms", "model", "lev", "N", "anova", "y", "weights")  # for any model, by `field_of`


class Attribute(NamedTuple):
    name: str
    annotation: str
    is_method: bool = False
    is_generic: bool = False  # whether it is rlearn's function of the model


def attribute_for(kind: type, name: str) -> Attribute | None:
    """Where the view converts a field, only numbers and pandas' values may be alike."""
    found = _attribute(kind, name)
    if found is None or class_view(kind).read.get(name) is None:
        return found
    return (
        found if found.annotation.endswith(("Series", "DataFrame", "Floats", "Integers", "ndarray", "float")) else None
    )


def _attribute(kind: type, name: str) -> Attribute | None:
    view = class_view(kind)
    known = [] if callable(view.fields) else view.fields.split()
    position = partial_match(name, known)
    name = name if position is None else known[position]
    if name in _REBUILT or view.members is not None or view.as_data is not None:
        return None
    annotations = {
        key: value
        for ancestor in kind.__mro__[::-1]
        for key, value in vars(ancestor).get("__annotations__", {}).items()
    }
    names = [key for key in dict.fromkeys((*dir(kind), *annotations)) if not key.startswith("_")]
    position = partial_match(snake(name), names)
    if position is None:
        return None
    name = names[position]
    member = inspect.getattr_static(kind, name, None)
    if name == "coefficients" and hasattr(kind, "coef") and hasattr(kind, "predict") and view.coef is None:
        return Attribute("coef", "", is_generic=True)
    if isinstance(member, property | functools.cached_property):
        return Attribute(name, returned_by(getattr(member, "fget", None) or member.func))  # type: ignore[union-attr]
    if inspect.isfunction(member):
        return Attribute(name, returned_by(member), is_method=True)
    return Attribute(name, _spelled(annotations.get(name, "")))


def returned_by(function: Callable[..., Any]) -> str:
    return _spelled(getattr(function, "__annotations__", {}).get("return", ""))


def _spelled(annotation: Any) -> str:
    if annotation == Floats:
        return "Floats"
    text = str(getattr(annotation, "__name__", annotation)).removesuffix(" | None")
    return "ndarray" if text.lower() == "ndarray" else text
