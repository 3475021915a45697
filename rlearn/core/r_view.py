"""What a family declares in its `r_view.py`, so that ported scripts see its models as R's objects.

A view may define:

- `CLASSES`: an `RClass` under the name of each Python class.
- `FUNCTIONS`: `Link`s and `Picture`s. A function with code of its own is registered with `language.registry.package`.
- `CARET`: a `CaretMethod` under each name that caret has for a method.
- `RIVALS`: by package, the functions that share a name with these and mean something else.

Several names stand in one string, separated by spaces. A view imports none of its family's other modules at the top, so
that it loads in no time.
"""

import functools
import importlib.util
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.core.decisions import DECISION_PARAMETERS
from rlearn.core.r_values import from_rlearn
from rlearn.errors import warn
from rlearn.language.matrices import max_col
from rlearn.language.registry import snake
from rlearn.language.values import RError, Vector, factor_of, matrix_of, record_of, vec
from rlearn.report.base import Block

Options: TypeAlias = dict[str, Any]  # a call's named arguments, in snake_case

# What R's predict methods use and rlearn's lack. R ignores any name that it does not know.
_UNSUPPORTED = "terms pred_var scale df predict_all proximity nodes cutoff dimen prior newoffset deriv".split()


def predict_parameters(model: Any) -> list[str]:
    """The parameters of a model's `predict`, after the new data, less those for decisions, which R would ignore."""
    parameters = list(inspect.signature(model.predict).parameters.values())[1:]
    return [parameter.name for parameter in parameters if parameter not in DECISION_PARAMETERS]


def known_options(model: Any, options: Options) -> Options:
    """The options that a model's `predict` takes, under their full names."""
    accepted = predict_parameters(model)
    known = {}
    for name, value in options.items():
        full = [parameter for parameter in accepted if parameter.startswith(name)]
        if full:
            known[full[0]] = value
        elif name in _UNSUPPORTED:
            raise RError(f"predict does not support the argument {name!r}.")
        else:
            hint = " These are predictions for the training rows. Did you mean newdata?" if name == "data" else ""
            warn(f"predict ignores the argument {name!r}, as R does.{hint}")
    return known


def predicted(model: Any, rows: Any, options: Options) -> Any:
    """rlearn's own predictions."""
    return model.predict(rows, **known_options(model, options))


def are_classes(model: Any, result: Any) -> bool:
    return isinstance(result, pd.Series) and model.task == "classification" and result.dtype.kind != "f"


def class_factor(model: Any, classes: pd.Series, named: bool = False) -> Vector:
    labels = vec(from_rlearn(classes))
    levels = labels.levels or model.classes.levels
    codes = pd.Index(levels).get_indexer(labels.texts())
    return factor_of(codes, levels, names=labels.names if named else None)


def likeliest_classes(model: Any, probabilities: pd.DataFrame) -> Vector:
    """R picks them with `max.col`, which draws a random number for each near tie, even one between two losers."""
    places = vec(max_col(matrix_of(probabilities.to_numpy())))
    return factor_of(np.where(places.missing(), -1, places.values - 1).astype(int), model.classes.levels)


def predictions_by_probability(model: Any, rows: Any, options: Options) -> Any:
    """R's usual predictions, with the random draws that R makes to choose among three or more classes."""
    if options not in ({}, {"type": "class"}) or len(model.classes.levels) < 3:
        return predictions(model, rows, options)
    return likeliest_classes(model, predicted(model, rows, {"type": "prob"}))


def predictions(
    model: Any, rows: Any, options: Options, *, named_classes: bool = False, numbered_rows: bool = True
) -> Any:
    """R's usual predictions: a factor of classes, or numbers under the names of their rows."""
    result = predicted(model, rows, options)
    if are_classes(model, result) or options.get("type") == "class":
        return class_factor(model, result, named_classes)
    if hasattr(type(result), "__dataclass_fields__"):
        return parts_as_list(result)
    return from_rlearn(result, automatic_names=numbered_rows)


def unnamed_predictions(model: Any, rows: Any, options: Options) -> Any:
    result = predicted(model, rows, options)
    if are_classes(model, result):
        return class_factor(model, result)
    return from_rlearn(result.reset_index(drop=True), automatic_names=False)


def parts_as_list(record: Any) -> Vector:
    """A record of several results, such as fits and their standard errors."""
    parts = {name.replace("_", "."): value for name, value in vars(record).items() if value is not None}
    return record_of({name: from_rlearn(value) for name, value in parts.items()})


def unchanged(value: Any) -> Any:
    return value


def unnumbered(value: Any) -> Any:
    """R's form of a result whose rows keep their names, but get none from their numbers."""
    return from_rlearn(value, automatic_names=False)


def unnamed(value: Any) -> Any:
    return from_rlearn(np.asarray(value))


def without_column_names(frame: pd.DataFrame) -> Vector:
    matrix = vec(unnumbered(frame))
    return matrix.but(dimnames=(matrix.axis(0), None))


def with_printout(value: float) -> Vector:
    """A number that prints as rlearn prints it."""
    return Vector([value], classes=("printout",), extras={"text": repr(value)})


@dataclass(frozen=True)
class RClass:
    """How R sees a model or report. Whatever is left out follows rlearn's own method or attribute."""

    classes: str
    fields: str | Callable[[Any], str] = ""  # in R's order. Without them, fields can be read but not listed.
    read: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)  # fields that are not simply attributes
    members: Callable[[Any], Mapping[str, Any]] | None = None  # fields whose names come from the user's data
    attributes: Callable[[Any], Mapping[str, Any]] = lambda _: {}  # what `attr` reads, besides names and class
    write: Callable[[Any, Any, Any], Any] | None = None  # (model, name, value): a changed model, or None for a list
    as_data: Callable[[Any], Any] | None = None  # for a report that is a frame or matrix in R
    predict: Callable[[Any, Any, Options], Any] = predictions  # (model, rows, options)
    predict_formals: str = ""  # those after the new data, if R's order is not rlearn's
    takes_raw_rows: bool = False  # whether `predict` gets the new data as the script gave them
    coef: Callable[..., Any] | None = None
    fitted: Callable[..., Any] | None = None
    summary: Callable[..., Any] | None = None
    printout: Callable[..., Iterable[Block]] | None = None  # from the model and the arguments of R's `print` method
    summarised_as_list: bool = False  # where R has no method of `summary`
    plot_options: Callable[[Any, Options], Options] | None = None  # from plot's second argument and its named ones
    path: Callable[[Any], pd.DataFrame] | None = None  # x and y of a line that `plot` draws, or adds with `add = TRUE`
    plots_several: Callable[[Options], bool] | None = None  # whether `plot` fills a page, to which nothing is added


@dataclass(frozen=True)
class Link:
    """R functions that are rlearn's own.

    As in R, `formals` that begin with `...` take any number of values. After a final `...`, R ignores any other name,
    and so does the port, with a note.
    """

    names: str
    package: str
    formals: str | None = None  # in R's order; by default, those of rlearn's function
    unnamed: int = 2  # how many leading arguments are written without their names
    ignored: str = ""  # formals left out with a note. `retx=TRUE` is left out at that value, and refused at others.
    unsupported: str = ""  # formals that are refused. `init=lts` is refused only at that value.
    aliases: Mapping[str, str] = field(default_factory=dict)  # R's other names for formals
    control: str = "list"  # the functions whose arguments, in `control = ...`, are passed on one by one
    target: str | None = None  # rlearn's function, if its name is not R's in snake_case
    result: Callable[[Any], Any] | None = None  # converts the result. Without it, a port calls rlearn directly.
    masked_by: Mapping[str, Options] = field(default_factory=dict)  # packages with a variant, and what that implies
    names_its_data: bool = False  # whether the result's `data_name` is the script's spelling of the arguments

    def target_of(self, name: str) -> str:
        return self.target or snake(name)


@dataclass(frozen=True)
class Picture:
    """R functions that draw. `draw` is the name of rlearn's function, or a function with R's formals that gives a plot.

    The adapter adds the formal `main`.
    """

    names: str
    package: str
    draw: str | Callable[..., Any]
    redraws: bool = False  # whether the plot replaces the current one, and keeps its title
    value: Callable[..., Any] | None = None  # the visible result, from the same arguments


@dataclass(frozen=True)
class CaretMethod:
    """One of rlearn's methods, as caret's `train` knows it."""

    method: str
    fixed: Options = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)  # rlearn's names for caret's
    is_default: bool = False  # whether `train` uses it when given no method
    renumbers_rows: bool = False  # whether its predictions lose the names of their rows


@functools.cache
def view_in(package: str) -> ModuleType | None:
    name = f"{package}.r_view"
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


X_AND_Y = {"x": "formula", "y": "data"}  # the aliases of a function that takes a formula and data, or x and y
