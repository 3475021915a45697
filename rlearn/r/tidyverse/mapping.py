"""purrr's loops, and magrittr's names for functions that a pipe can call."""

import dataclasses
import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.language.assigning import with_item
from rlearn.language.indexing import element, field
from rlearn.language.looping import lapply, mapply
from rlearn.language.properties import as_list
from rlearn.language.registry import MISSING, VOCABULARY, normal, package
from rlearn.language.values import KINDS, RError, Vector, is_data, listed, text, vec
from rlearn.r.tidyverse.building import bind_cols, bind_rows
from rlearn.r.tidyverse.groups import combined

purrr = package("purrr")


def _function(f: Any) -> Callable[..., Any]:
    """A name or a position stands for the function that picks that part."""
    return f if callable(f) else functools.partial(_pluck_path, path=list(vec(f)))


def _pluck_path(x: Any, path: list[Any]) -> Any:
    for step in path:
        if not is_data(x):
            x = field(x, step)
        elif (step in dict(vec(x).pairs())) if isinstance(step, str) else (step <= vec(x).size):
            x = element(x, step)
        else:
            return None
    return x


purrr("pluck")(lambda x, *path: _pluck_path(x, list(path)))


def _map(x: Any, f: Any, *more: Any, **options: Any) -> Vector:
    return lapply(x, _function(f), *more, **options)


def _parallel(inputs: list[tuple[str, Any]], f: Any, more: tuple[Any, ...], options: dict[str, Any]) -> Vector:
    lists = [as_list(value) for _, value in inputs]
    if len({part.size for part in lists} - {1}) > 1:
        raise RError("The inputs must have one length.")
    if not all(part.size for part in lists):
        return listed([])
    extra = listed([*more, *options.values()], [""] * len(more) + list(options))
    named = [{name: part} if name else part for (name, _), part in zip(inputs, lists, strict=True)]
    return mapply(f, *named, more_args=extra, simplify=False)


def _map2(x: Any, y: Any, f: Any, *more: Any, **options: Any) -> Vector:
    return _parallel([("", x), ("", y)], f, more, options)


def _imap(x: Any, f: Any, *more: Any, **options: Any) -> Vector:
    names = as_list(x).names
    places = Vector(np.arange(1, as_list(x).size + 1), "integer") if names is None else text(names)
    return _map2(x, places, f, *more, **options)


def _pmap(l: Any, f: Any, *more: Any, **options: Any) -> Vector:  # noqa: E741 (R's name)
    inputs = vec(l).pairs()
    code = getattr(f, "__code__", None)
    if code is not None and code.co_argcount and code.co_varnames[0] in ("_x", "x__1", "_"):  # written with a tilde
        inputs = [("", value) for _, value in inputs[: code.co_argcount]]
    return _parallel(inputs, f, more, options)


def _single_values(kind: str | None, results: Vector) -> Vector:
    for place, result in enumerate(results.values, 1):
        if not is_data(result) or vec(result).size != 1:
            raise RError(f"Each result must be a single value, and result {place} is not.")
    whole = combined(results.values)
    if kind is None:
        return whole.but(names=results.names)
    is_whole = kind == "integer" and whole.kind == "double" and not np.nansum(whole.values % 1)
    if KINDS.index(whole.kind) > KINDS.index(kind) and not is_whole:
        raise RError(f"The results must be {kind}, not {whole.kind}.")
    return Vector(whole.converted(kind), kind, names=results.names)


@purrr("list_rbind", gives_frame="always")
def list_rbind(x: Vector, *, names_to: str | None = None) -> pd.DataFrame:
    whole = bind_rows(x, id=names_to)
    if names_to is None or x.names is not None:
        return whole
    return with_item(whole, names_to, Vector(vec(whole[names_to]).converted("integer"), "integer"))


purrr("list_cbind", gives_frame="always")(lambda x: bind_cols(x))


def _is_frame(x: Any) -> bool:
    return isinstance(x, pd.DataFrame)


def _rows(results: Vector, *, id: str | None = None) -> pd.DataFrame:
    return bind_rows(results, id=id)


def _finished(loop: Callable[..., Any], finish: Callable[..., Any]) -> Callable[..., Any]:
    """A loop whose results go on to a second function. It takes the arguments of both."""
    *leading, others = inspect.signature(loop).parameters.values()
    own = [p for p in inspect.signature(finish).parameters.values() if p.name == "id"]

    def run(*arguments: Any, **options: Any) -> Any:
        settings = {p.name: options.pop(p.name, p.default) for p in own}
        return finish(loop(*arguments, **options), **settings)

    run.__signature__ = inspect.Signature([*leading, *own, others])  # type: ignore[attr-defined]
    return run


_TYPED = {"lgl": "logical", "int": "integer", "dbl": "double", "chr": "character", "vec": None}
_FINISHES: dict[str, Any] = {suffix: functools.partial(_single_values, kind) for suffix, kind in _TYPED.items()}
_FINISHES |= {"df": _rows, "dfr": _rows, "dfc": bind_cols}
_LOOPS: dict[str, tuple[Callable[..., Vector], Any]] = {
    "map": (_map, _FINISHES),
    "map2": (_map2, ("dbl", "chr", "dfr")),
    "imap": (_imap, ("chr", "dfr")),
    "pmap": (_pmap, ("dbl", "chr", "dfr")),
}
for _name, (_loop, _suffixes) in _LOOPS.items():
    purrr(_name)(_loop)
    for _suffix in _suffixes:
        purrr(f"{_name}_{_suffix}")(_finished(_loop, _FINISHES[_suffix]))


@purrr("walk", shown="no")
def walk(x: Any, f: Any, *more: Any, **options: Any) -> Any:
    _map(x, f, *more, **options)
    return x


@purrr("walk2", shown="no")
def walk2(x: Any, y: Any, f: Any, *more: Any, **options: Any) -> Any:
    _map2(x, y, f, *more, **options)
    return x


def _passing(x: Any, p: Any) -> np.ndarray:
    return _single_values("logical", _map(x, p)).values == 1


def _kept(wanted: bool, x: Any, p: Any) -> Any:
    places = np.flatnonzero(_passing(x, p) == wanted)
    return x.take(places, axis=1) if _is_frame(x) else vec(x).take(places)


purrr("keep")(functools.partial(_kept, True))
purrr("discard")(functools.partial(_kept, False))
purrr("compact")(lambda x: _kept(True, x, lambda part: not is_data(part) or vec(part).size > 0))
purrr("every")(lambda x, p: bool(_passing(x, p).all()))
purrr("some")(lambda x, p: bool(_passing(x, p).any()))


def _steps(x: Any, f: Any, *more: Any, init: Any = MISSING, **options: Any) -> list[Any]:
    values = [*([] if init is MISSING else [init]), *as_list(x).values]
    return list(itertools.accumulate(values, lambda so_far, part: normal(f(so_far, part, *more, **options))))


def _last(steps: list[Any]) -> Any:
    if not steps:
        raise RError("reduce needs at least one value, or .init.")
    return steps[-1]


def _all(steps: list[Any]) -> Vector:
    is_simple = all(is_data(step) and not _is_frame(step) and vec(step).size == 1 for step in steps)
    return combined(steps) if is_simple else listed(steps)


purrr("reduce")(_finished(_steps, _last))
purrr("accumulate")(_finished(_steps, _all))


@purrr("set_names")
def set_names(x: Any, nm: Vector | None = None) -> Any:
    return VOCABULARY["setNames"].function(x, text(vec(x).texts()) if nm is None else nm)


for _name in ("colnames", "rownames"):
    VOCABULARY[f"set_{_name}"] = dataclasses.replace(VOCABULARY[f"{_name}<-"], name=f"set_{_name}", package="magrittr")
