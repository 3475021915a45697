"""What formula text may ask of the language: its operators, subscripts and pure functions, all read strictly."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from rlearn.errors import FormulaError, RlearnError, listing, suggest
from rlearn.formula.lags import lag
from rlearn.formula.smooths import lo, s
from rlearn.language import curves, maths, operators, series, strings, survival  # noqa: F401 (each fills the table)
from rlearn.language.factors import crossed
from rlearn.language.indexing import subset, within_bounds
from rlearn.language.matching import matched
from rlearn.language.registry import VOCABULARY, Entry, callable_from_r
from rlearn.language.strict import strictly
from rlearn.language.values import Integer, RError, Vector, simplest, vec
from rlearn.language.vectors import colon, is_element
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Call, Constant, Name, Node

FUNCTIONS = {name: entry for name, entry in VOCABULARY.items() if entry.pure}
FUNCTIONS["lag"] = Entry("lag", callable_from_r(lag, True), "dplyr", pure="by row")  # with several lags, and `by`
# Scripts often name variables s and lo, so these two are functions in formulas only.
FUNCTIONS["s"] = Entry("s", callable_from_r(s, True), "gam", pure="learner")
FUNCTIONS["lo"] = Entry("lo", callable_from_r(lo, True), "gam", spelled="names", pure="learner")
CLOCKS = ("time", "cycle")  # these read the times of a series
FUNCTIONS |= {name: replace(VOCABULARY[name], pure="across rows") for name in CLOCKS}
FUNCTIONS["C"] = FUNCTIONS["as.factor"]  # the blueprint reads the contrasts that it names
_PACKAGES = (None, "base", "stats", "splines", "survival", "dplyr")


@contextmanager
def computing() -> Iterator[None]:
    """Read R strictly, and let no error but a formula's own escape."""
    try:
        with strictly():
            yield
    except RError as error:
        raise FormulaError(str(error)) from None
    except RlearnError:
        raise
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise FormulaError("an argument is empty, missing or of the wrong kind.") from error


@computing()
def unary(operator: str, x: Vector) -> Vector:
    x.numbers()  # refuses text
    if operator == "!":
        return vec(operators.not_(x))
    return binary("*", x, vec(Integer(-1 if operator == "-" else 1)))


@computing()
def binary(operator: str, left: Vector, right: Vector) -> Vector:
    if operator == "%in%":
        return is_element(left, right)
    if operator == ":" and left.is_textual and right.is_textual:
        return crossed([left, right], ":", first_fastest=False)
    if operator == ":":
        if len(left.numbers()) != 1 or len(right.numbers()) != 1:
            raise FormulaError("inside a function, a:b is the sequence from a to b, and needs two single numbers.")
        return vec(colon(left, right))
    if operator in (*operators.ARITHMETIC, *operators.COMPARISONS, "&", "|"):
        return vec(operators.binary(operator, left, right))
    hint = f" To combine columns row by row, write {operator[0]}." if operator in ("&&", "||") else ""
    raise FormulaError(f"the operator {operator} cannot be used here.{hint}")


@computing()
def subscript(source: pd.DataFrame | Vector, picks: list[Vector | None], label: str) -> Any:
    """R's `[`, within bounds. One row of a matrix stays a matrix, as new data may have only one."""
    subscripts = [slice(None) if pick is None else pick for pick in picks]
    if isinstance(source, pd.DataFrame) and len(picks) in (1, 2):
        rows = within_bounds(subscripts[0] if len(picks) == 2 else slice(None), len(source), None, "row")
        columns = within_bounds(subscripts[-1], source.shape[1], source.columns.astype(str), "column")
        if (columns < 0).any():
            raise FormulaError("a subscript of columns is missing.")
        return source.iloc[rows[rows >= 0], columns[0] if len(columns) == 1 else columns]
    if isinstance(source, pd.DataFrame) or len(picks) != len(source.dim or [0]):
        raise FormulaError(f"{label} has the wrong number of subscripts.")
    if not source.is_matrix:
        positions = within_bounds(subscripts[0], source.size, None, "element")
        return source.take(positions[positions >= 0])
    part = subset(source, *subscripts, drop=False)
    return Vector(part.values, part.kind) if part.size == part.rows else part


def entry_for(call: Call) -> Entry:
    if call.function not in FUNCTIONS or call.package not in _PACKAGES:
        raise FormulaError(
            f"There is no function {call.function!r} for formulas.{suggest(call.function, FUNCTIONS)} "
            f"To use your own, pass env={{{call.function!r}: function}}."
        )
    return FUNCTIONS[call.function]


class _Formals(NamedTuple):
    leading: list[str]
    later: list[str]
    required: list[str]
    has_dots: bool
    takes_any_name: bool  # as `c(a = 1)` does


@functools.cache
def _formals(entry: Entry) -> _Formals:
    parameters = inspect.signature(entry.function).parameters
    ordinary = [p for p in parameters.values() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return _Formals(
        leading=[p.name for p in ordinary if p.kind is not p.KEYWORD_ONLY],
        later=[p.name for p in ordinary if p.kind is p.KEYWORD_ONLY and p.name != "called"],
        required=[p.name for p in ordinary if p.default is p.empty],
        has_dots=any(p.kind is p.VAR_POSITIONAL for p in parameters.values()),
        takes_any_name="named" in parameters,
    )


class Bound(NamedTuple):
    """A call whose arguments are matched to the function's parameters, but not yet evaluated."""

    entry: Entry
    named: dict[str, Node]
    dots: list[tuple[str | None, Node]]

    def variables(self) -> list[Node]:
        """What a learner's recipe is applied to."""
        first = [self.named[name] for name in _formals(self.entry).leading[:1]]
        return [*first, *(node for _, node in self.dots)]

    def call(self, evaluate: Callable[[Node], Vector]) -> Vector:
        formals = _formals(self.entry)
        named = {}
        for name, node in self.named.items():
            is_function = name == "fun" and isinstance(node, Name)
            named[name] = node.name if is_function else simplest(evaluate(node))  # type: ignore[union-attr]
        positional = [named.pop(name) for name in formals.leading] if self.dots else []
        for label, node in self.dots:
            if label is None and self.entry.spelled != "none" and isinstance(node, Name):
                label = node.name
            elif label is None and self.entry.name == "strata":
                label = deparse(node)
            positional.append({label: evaluate(node)} if label else simplest(evaluate(node)))
        with computing():
            return vec(self.entry.function(*positional, **named))


def bind(entry: Entry, arguments: Sequence[tuple[str | None, Node | None]]) -> Bound:
    formals = _formals(entry)
    # NULL stands for an argument's default, except that `exclude = NULL` excludes nothing.
    given = [(name, None if node == Constant(None) and name != "exclude" else node) for name, node in arguments]
    if formals.takes_any_name:
        named, _, dots = matched(given, formals.leading, (), formals.later)
    else:
        named, _, dots = matched(given, formals.leading, formals.later)
    for name, _node in dots:
        if name and not formals.takes_any_name:
            known = [formal.strip("_").replace("_", ".") for formal in (*formals.leading, *formals.later)]
            raise FormulaError(
                f"{entry.name} has no argument {name!r}.{suggest(name, known)} It takes: {listing(known)}."
            )
    if dots and not formals.has_dots:
        raise FormulaError(f"{entry.name} takes at most {len(formals.leading)} unnamed arguments.")
    for name in formals.required:
        if name not in named:
            raise FormulaError(f"the argument {name.replace('_', '.')} is missing.")
    return Bound(entry, named, dots)
