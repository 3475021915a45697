"""Finds the view that declares how R sees an object."""

import functools
from typing import Any

from rlearn.core.r_list import RList
from rlearn.core.r_view import RClass, view_in
from rlearn.models import registry

_SHARED = (
    "rlearn.models.means",
    "rlearn.models.inference",
    "rlearn.models",
    "rlearn.describe",
    "rlearn.evaluation",
    "rlearn.timeseries",
)


def homes() -> tuple[str, ...]:
    """The packages that may have a view, each before any that holds it."""
    return (*registry.FAMILIES, *_SHARED)


def view_of(model: Any) -> RClass:
    return class_view(type(model))  # type: ignore[arg-type]


@functools.cache
def class_view(kind: type) -> RClass:
    if issubclass(kind, RList):
        return kind.view()
    for ancestor in kind.__mro__:
        home = next((home for home in homes() if ancestor.__module__.startswith(f"{home}.")), None)
        declared = {} if home is None else getattr(view_in(home), "CLASSES", {})
        if ancestor.__name__ in declared:
            return declared[ancestor.__name__]
    return RClass(kind.__name__.lower())
