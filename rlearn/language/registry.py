"""The table of R functions that a ported script can call. A formula can call the `pure` ones.

The porter binds R's arguments to a function's own signature, so parameters have R's order, and R's names in snake_case.
`**named` takes names that are data, as in `c(a = 1)`, and `**options` takes arguments to pass on. A parameter's
annotation says how its value is converted, or, for those below, how the porter writes it.
"""

import functools
import inspect
import keyword
import re
import unicodedata
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
import pandas as pd

from rlearn.errors import RlearnError, shorten_traceback
from rlearn.language.frames import as_r_frame
from rlearn.language.host import host
from rlearn.language.values import Vector, simplest, vec
from rlearn.pairing import by_position

F = TypeVar("F", bound=Callable[..., Any])
Masked: TypeAlias = Annotated[Any, "masked"]  # lambda d: ..., whose free names are looked up among the columns
Key: TypeAlias = Annotated[Any, "key"]  # a column's name, or else Masked
Selection: TypeAlias = Annotated[Any, "selection"]  # names, ranges and exclusions of columns
Lazy: TypeAlias = Annotated[Any, "lazy"]  # lambda: ...
OfX: TypeAlias = Annotated[Any, "of x"]  # lambda x: ...
Symbol: TypeAlias = Annotated[Any, "symbol"]  # a bare name, written as a string
Purity: TypeAlias = Literal["by row", "summary", "learner", "across rows"]
Labels: TypeAlias = list[str] | None  # `called`: how the script spelled the unnamed data arguments


@dataclass(frozen=True)
class Entry:
    """`shown` says whether R prints the result. `spelled` says which arguments the function labels by their source.

    A function that `draws` may be given arguments of pure style that it lacks; the porter says that it left them out.

    A `pure` function reads nothing but its arguments and changes nothing. The value says what a formula does with it on
    new data. "by row" (`log`) is computed again. A "summary" (`mean`) keeps its value from training. A "learner"
    (`poly`) returns `values.learned`, whose recipe is applied. One that works "across rows" (`rank`) is refused.
    """

    name: str
    function: Callable[..., Any]
    package: str
    shown: Literal["yes", "no", "sometimes"] = "yes"
    gives_frame: Literal["always", "if given one", "no"] = "no"
    spelled: Literal["names", "all", "every", "none"] = "none"  # "every" is "all", for more than the first two
    draws: bool = False
    pure: Purity | None = None
    lacks: str = ""  # R's arguments that `**options` would take, and the porter refuses


_CLASHING = {
    "startsWith": "has_prefix",
    "endsWith": "has_suffix",
    "Filter": "keep",
    "NROW": "n_rows",
    "NCOL": "n_cols",
    "Gamma": "gamma_family",
    "Anova": "car_anova",
    "Arima": "forecast_arima",
    "Acf": "forecast_acf",
    "Pacf": "forecast_pacf",
    "stats::filter": "linear_filter",
    "stats::lag": "lag_times",
}
_GIVING_WAY = {  # a package's functions whose names, in Python, are those of R's own
    "read_csv": "read_tibble",
    **{name: f"readr_{name}" for name in ("read_csv2", "read_delim", "read_table", "read_lines", "write_csv")},
    **{name: f"purrr_{name}" for name in ("map", "reduce", "keep", "set_names")},
    "expand_grid": "tidyr_expand_grid",
    "as_factor": "forcats_as_factor",
    "as_date": "lubridate_as_date",
}
_ALSO_IN_MAPPINGS = ("as.Date", "as.POSIXct", "format", "strftime", "months", "weekdays", "desc")
# R's generics for which a script may write a method. Those that take models, such as `print`, look for one themselves.
_GENERICS = """
    aggregate all.equal anyNA as.character as.data.frame as.Date as.double as.integer as.list as.logical as.matrix
    as.numeric as.vector barplot boxplot c cbind cut diff dim droplevels duplicated format head hist is.na labels length
    levels lines max mean median merge min names points quantile range rbind rep rev round scale seq sort split str
    subset sum t tail toString transform unique weighted.mean
    AIC anova BIC confint deviance fitted logLik nobs resid residuals simulate update vcov
""".split()
VOCABULARY: dict[str, Entry] = {}
HELPERS: dict[str, Any] = {}
last_invisible: list[Any] = []  # the latest result that R would not print


class _Missing:
    def __repr__(self) -> str:
        return "MISSING"


MISSING: Any = _Missing()


def identifier(name: str) -> str:
    """An R name as a Python one, with its letter case kept."""
    plain = "".join(c if f"x{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name))
    plain = plain if plain.isidentifier() and not plain.startswith("__") else f"x{plain}"
    return f"{plain}_" if keyword.iskeyword(plain) else plain


@functools.cache
def snake(name: str) -> str:
    """The name of a function or argument: `rowSums` is `row_sums`, and `levels<-` is `set_levels`."""
    name = _CLASHING.get(name, name)
    name = f"set_{name[:-2]}" if name.endswith("<-") else name
    return identifier(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name.strip("._")).lower())


def python_spelling(name: str) -> str:
    """A function's name within `r`."""
    return _GIVING_WAY.get(name) or snake(name)


def to_text(x: Any) -> str:
    return x if isinstance(x, str) else vec(x).single("character")


def _to_int(x: Any) -> int:
    return int(x if isinstance(x, int | float) else vec(x))


def _to_bool(x: Any) -> bool:
    return x if isinstance(x, bool) else bool(vec(x))


_CONVERTERS = {Vector: vec, int: _to_int, float: lambda x: float(vec(x)), bool: _to_bool, str: to_text}


def normal(x: Any) -> Any:
    """A value in the form that ported code holds it."""
    if isinstance(x, Vector):
        return simplest(x)
    if isinstance(x, pd.DataFrame):
        return as_r_frame(x)
    return simplest(vec(x)) if isinstance(x, pd.Series | np.ndarray | np.generic) or type(x) in (float, int) else x


def callable_from_r(function: Callable[..., Any], shown: bool) -> Callable[..., Any]:
    """Convert the arguments by their annotations, and the result to its `normal` form."""
    parameters = inspect.signature(function).parameters
    ordered = [p.name for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    converters = {name: convert for name, p in parameters.items() if (convert := _converter(p))}

    def given(name: str | None, value: Any) -> Any:
        if name in converters:
            return converters[name](value)
        return normal(value) if isinstance(value, pd.Series | np.ndarray) else value

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            values = [given(ordered[i] if i < len(ordered) else None, value) for i, value in enumerate(arguments)]
            if named and "named" not in parameters:  # passed on by sapply or do.call, in R's letter case
                named = {formal_for(name, parameters): value for name, value in named.items()}
            with np.errstate(all="ignore"), by_position():
                result = normal(function(*values, **{name: given(name, value) for name, value in named.items()}))
            if not shown:
                last_invisible[:] = [result]
            return result
        except RlearnError as error:
            shorten_traceback(error)
            raise

    return call


def _generic(name: str, default: Callable[..., Any]) -> Callable[..., Any]:
    """The script's own method comes first."""

    @functools.wraps(default)
    def call(*arguments: Any, **named: Any) -> Any:
        x = arguments[0] if arguments else None
        if isinstance(x, Vector) and x.has_own_class and (method := host.own_method(name, x)) is not None:
            named.pop("called", None)
            return method(*arguments, **named)
        return default(*arguments, **named)

    return call


def formal_for(name: str, parameters: Container[str]) -> str:
    """A parameter keeps R's capitals where they alone tell it from another, as with `d` and `D`."""
    return next((formal for formal in (identifier(name), snake(name)) if formal in parameters), name)


def _converter(parameter: inspect.Parameter) -> Callable[[Any], Any] | None:
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return None
    if parameter.annotation in _CONVERTERS:
        return _CONVERTERS[parameter.annotation]
    match get_args(parameter.annotation):
        case (kind, optional) if optional is type(None) and kind in _CONVERTERS:
            return lambda x: None if x is None else _CONVERTERS[kind](x)
    return None


def package(title: str, **shared: Any) -> Callable[..., Callable[[F], F]]:
    """A decorator that enters a function under its R names, given in one string.

    `spelling` is its name within `r`, for a function whose usual one is taken.
    """

    def named(names: str, spelling: str | None = None, **traits: Any) -> Callable[[F], F]:
        if spelling is not None:
            _GIVING_WAY[names] = spelling

        def register(function: F) -> F:
            wrapped = callable_from_r(function, (shared | traits).get("shown") != "no")
            for name in names.split():
                if name not in VOCABULARY or not VOCABULARY[name].pure:  # a formula means the same whatever is loaded
                    called = _generic(name, wrapped) if name in _GENERICS else wrapped
                    VOCABULARY[name] = Entry(name, called, title, **shared | traits)
            return function

        return register

    return named


def is_for_mappings(name: str) -> bool:
    """Whether a ggplot's mapping may call this function, although a formula may not."""
    entry = VOCABULARY.get(name)
    if entry is None or entry.pure:
        return False
    return entry.package in ("forcats", "stringr", "lubridate", "scales") or name in _ALSO_IN_MAPPINGS


def helper(function: F) -> F:
    """Offer a function as part of `r` that has no name in R."""
    HELPERS[function.__name__] = function
    return function


base, stats, utils = package("base"), package("stats"), package("utils")


def items(dots: Iterable[Any], named: dict[str, Any], called: Labels = None) -> list[tuple[str, Any]]:
    """The arguments of `...` with their names. A dict among them holds named ones; `called` names the others."""
    spare = iter(called or ())
    pairs = [pair for dot in dots for pair in (dot.items() if isinstance(dot, dict) else [(next(spare, ""), dot)])]
    return [(name, normal(value)) for name, value in (*pairs, *named.items())]
