"""Enters the functions of each family's view in the vocabulary, when one is first needed."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Literal

import rlearn
from rlearn.core.r_values import to_frame
from rlearn.core.r_view import Link, Picture, unchanged, view_in
from rlearn.language.registry import VOCABULARY, Entry, package
from rlearn.language.values import is_data
from rlearn.models import registry
from rlearn.r.adapter.views import homes
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device

_PUBLIC = frozenset(dir(rlearn))
LINKS: dict[str, Link] = {}
RIVALS = {"plyr": {"count", "rename"}}  # by package, functions that share a name with ours and mean something else


def load_views(is_enough: Callable[[], bool] = lambda: False) -> None:
    for home in homes():
        if is_enough():
            return
        _enter_view(home)


def function_named(name: str) -> Callable[..., Any] | None:
    """The function that has this name in R."""
    load_views(lambda: name in VOCABULARY)
    return VOCABULARY[name].function if name in VOCABULARY else None


@functools.cache
def _enter_view(home: str) -> None:
    view = view_in(home)
    if view is None:
        _enter_methods(home)
    for declared in getattr(view, "FUNCTIONS", ()):
        if isinstance(declared, Picture):
            _enter_picture(declared)
        else:
            enter_link(declared, home)
    for rival, names in getattr(view, "RIVALS", {}).items():
        RIVALS.setdefault(rival, set()).update(names.split())


def _methods_in(home: str) -> dict[str, str]:
    """The module of each method of a family."""
    modules = {name: f"rlearn.models.{place.partition(':')[0]}" for name, place in registry.METHODS.items()}
    return {name: module for name, module in modules.items() if module.rpartition(".")[0] == home}


def _enter_methods(home: str) -> None:
    """A family without a view offers each method under its own name."""
    for name in _methods_in(home).keys() - VOCABULARY.keys():
        enter_link(Link(name, "rlearn"), home)


def _function(name: str, home: str) -> Callable[..., Any]:
    """rlearn's public function of this name, or else one in the file of a family's method, or else that method."""
    if name in _PUBLIC:
        return getattr(rlearn, name)
    methods = _methods_in(home)
    for module in map(resolve_name, methods.values()):
        if hasattr(module, name):
            return getattr(module, name)
    return lambda formula, data=None, **parameters: rlearn.fit(formula, data, name, **parameters)


def enter_link(link: Link, home: str = "", shown: bool = True) -> None:
    for name in link.names.split():
        target = link.target_of(name)
        result = link.result
        if result is None and target not in _PUBLIC:  # a port can reach it only through `r`
            result = unchanged
        find = functools.partial(_function, target, home)
        LINKS[name] = dataclasses.replace(link, target=target, result=result, formals=link.formals or _formals(find()))
        spelled: Literal["all", "none"] = "all" if link.names_its_data else "none"
        VOCABULARY[name] = Entry(
            name, _linked(find, LINKS[name]), link.package, "yes" if shown else "no", spelled=spelled
        )


def _formals(function: Callable[..., Any]) -> str:
    """A function's parameters. `**` stands for any others, which are passed on."""
    parameters = inspect.signature(function).parameters.values()
    return " ".join("**" if p.kind is p.VAR_KEYWORD else p.name for p in parameters)


def _linked(find: Callable[[], Callable[..., Any]], link: Link) -> Callable[..., Any]:
    def call(*arguments: Any, called: list[str] | None = None, **options: Any) -> Any:
        result = find()(*arguments, **options)
        if called and hasattr(result, "spelled_as"):  # it keeps a whole call
            result = result.spelled_as(called[: len(arguments)])
        elif called and not isinstance(arguments[0], str):
            result = dataclasses.replace(result, data_name=" and ".join(called[: len(arguments)]))
        return (link.result or unchanged)(result)

    call.__name__ = str(link.target)
    return call


def _enter_picture(picture: Picture) -> None:
    def by_name(x: Any) -> Any:
        return getattr(rlearn, str(picture.draw))(to_frame(x) if is_data(x) else x)

    draw = by_name if isinstance(picture.draw, str) else picture.draw

    def show(*arguments: Any, main: Any = None, **options: Any) -> Any:
        plot = draw(*arguments, **options)
        if picture.redraws:
            device().panel.plot = plot + titles(main=main or device().panel.plot.labels.title)
        else:
            device().start(plot + titles(main=main))
        return None if picture.value is None else picture.value(*arguments, **options)

    formals = inspect.signature(picture.value or draw)
    main = inspect.signature(show).parameters["main"]
    parameters = sorted([*formals.parameters.values(), main], key=lambda parameter: parameter.kind)
    show.__signature__ = formals.replace(parameters=parameters)  # type: ignore[attr-defined]
    spelled: Literal["all", "none"] = "all" if "called" in formals.parameters else "none"
    package(picture.package, shown="no" if picture.value is None else "yes", draws=True, spelled=spelled)(
        picture.names
    )(show)
