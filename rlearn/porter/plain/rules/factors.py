"""Factors, as categorical Series, and tables of counts, as rlearn's."""

import ast
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.facts import MIXED
from rlearn.porter.plain.framing import (
    arguments,
    factor,
    frame,
    in_order_of,
    labels_called,
    listed,
    numbering,
    series,
    spelled_names,
)
from rlearn.porter.plain.handing import TABLE, mark_of
from rlearn.porter.plain.needs import as_int, count, is_set, number, positions, word
from rlearn.porter.plain.table import helper_name, row, rule
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, SCALAR, SERIES, R, Value, plain


def _codable(x: Value) -> bool:
    is_column = x.form is SERIES or (not x.facts.has_labels and x.form is not SCALAR)
    return is_column and (x.facts.kind == "factor" or (x.facts.kind == "vector" and x.facts.classes == ()))


def _coded(it: Site, function: str, x: Value, options: dict[str, Value]) -> Value:
    index = x.index if x.form is SERIES else numbering(it.facts) or it.node
    return plain(f"rl.{function}(X, **OPTIONS)", SERIES, index=index, X=listed(x), OPTIONS=arguments(options))


@rule("r.as_factor(X)", X=factor)
def already_a_factor(x: Value) -> Value:
    return x


@rule(["r.factor(X, **OPTIONS)", "r.as_factor(X, **OPTIONS)", "r.droplevels(X, **OPTIONS)"], X=_codable)
def coded(it: Site, x: Value, options: dict[str, Value]) -> Value | None:
    return None if "exclude" in options else _coded(it, "factor", x, options)


@rule("r.ordered(X, **OPTIONS)", X=_codable)
def ordered(it: Site, x: Value, options: dict[str, Value]) -> Value:
    return _coded(it, "factor", x, options | {"ordered": plain("True")})


@rule("r.relevel(X, REF)", X=factor, REF=word)
def releveled(it: Site, x: Value, ref: Value) -> Value:
    return _coded(it, "relevel", x, {"ref": ref})


@rule("r.cut(X, **OPTIONS)", X=_codable)
def intervals(it: Site, x: Value, options: dict[str, Value]) -> Value:
    return _coded(it, "cut", x, options)


@rule("r.set_levels(X, NAMES)", X=factor)
def levels_renamed(x: Value, names: Value) -> Value | None:
    given = spelled_names(names)
    if given is None or len(set(given)) != len(x.facts.levels or ()) or len(given) != len(set(given)):
        return None
    return plain("X.cat.rename_categories(NAMES)", SERIES, index=x.index, X=x, NAMES=given)


def _is_complete(x: Value) -> bool:
    return factor(x) and not x.facts.has_na


row("r.levels(X)", "list(X.cat.categories)", LIST, X=factor)
row(["r.nlevels(X)", "r.length(r.levels(X))"], "len(X.cat.categories)", SCALAR, "int", X=factor)
row("r.length(X)", "len(X)", SCALAR, "int", X=factor)
row("r.as_numeric(r.as_character(X))", "X.astype(float)", "X", "float", X=factor)
row("r.as_character(X)", "X.astype(str)", "X", X=_is_complete)
row("r.as_integer(X)", "X.cat.codes.astype(int) + 1", "X", "int", X=_is_complete)
row("r.as_numeric(X)", "X.cat.codes + 1.0", "X", "float", X=_is_complete)
row("r.is_na(X)", "X.isna()", "X", X=factor)
row("r.is_factor(X)", "isinstance(X.dtype, pd.CategoricalDtype)", SCALAR, X=series)
row("r.is_numeric(X)", "pd.api.types.is_numeric_dtype(X)", SCALAR, X=lambda x: series(x) and x.facts.type != "logical")


def _enter_comparison(symbol: str) -> None:
    @rule(f"A {symbol} B")
    def with_numbers(it: Site, a: Value, b: Value) -> Value | None:
        """R compares a factor's labels with the numbers' text."""
        labels, other = (a, b) if factor(a) else (b, a)
        are_numbers = other.facts.is_number and other.facts.is_whole and other.facts.type != "logical"
        if not factor(labels) or not are_numbers or it.facts.has_na:
            return None
        if other.constant is not None:
            return plain(f"A {symbol} B", SERIES, index=labels.index, A=labels, B=str(int(other.constant)))
        are_digits = all(level.lstrip("-").isdigit() for level in labels.facts.levels or [""])
        if not are_digits or other.form not in SERIES | ARRAY | SCALAR or other.facts.kind != "vector":
            return None
        paired = in_order_of(labels.index, other)
        return plain(f"A.astype(int) {symbol} B", SERIES, index=labels.index, A=labels, B=paired)


_enter_comparison("==")
_enter_comparison("!=")


def _table(x: Value) -> bool:
    return mark_of(x) == TABLE


def _as_table(template: str, **parts: Any) -> Value:
    return plain(template, R, index=TABLE, **parts)


@rule("r.table(*FACTORS, use_na=USE_NA, dnn=DNN, **NAMED)")
def counted(
    it: Site, factors: list[Value], named: dict[str, Value], use_na: Any = None, dnn: Any = None
) -> Value | None:
    given = [*factors, *named.values()]
    if not all(map(_is_countable, given)):
        return None
    if named.keys() & {"exclude", "deparse_level"} or (use_na and use_na.constant not in ("no", "ifany", "always")):
        return None
    options = arguments(named) | {"use_na": use_na, "dnn": dnn and listed(dnn)}
    titles = _titles(it, factors)
    if titles is not None and not named and dnn is None:
        options["dnn"] = titles
    return _as_table("rl.table(*FACTORS, **OPTIONS)", FACTORS=factors, OPTIONS=options)


def _is_countable(x: Value) -> bool:
    """A function's argument may be a factor in one call and text in another."""
    is_either = x.facts.kind == MIXED and x.form in SERIES | ARRAY and not x.facts.was_matrix
    return is_either or (x.facts.kind in ("vector", "factor") and x.form is not SCALAR)


def _titles(it: Site, factors: list[Value]) -> list[str] | None:
    """R's names for the dimensions, unless they are the variables' names, which rlearn finds."""
    called = labels_called(it)
    own = [x.node.id if isinstance(x.node, ast.Name) else "" for x in factors]
    return None if called is None or own == called else called


@rule("r.xtabs(FORMULA, DATA)", DATA=frame)
def cross_table(it: Site, formula: Value, data: Value) -> Value | None:
    return (
        _as_table("rl.xtabs(FORMULA, data=DATA)", FORMULA=formula, DATA=data)
        if it.facts.classes == ("table",) and "cbind" not in formula.code
        else None
    )


def _enter_margins(helper: str, function: str) -> None:
    @rule(f"r.{helper}(T, MARGIN)", T=_table)
    def with_margins(t: Value, margin: Value | None = None) -> Value:
        return _as_table(f"rl.{function}(T, **OPTIONS)", T=t, OPTIONS={"margin": margin and listed(margin)})


_enter_margins("prop_table", "prop_table")
_enter_margins("proportions", "prop_table")
_enter_margins("addmargins", "addmargins")


@rule("r.round(T, DIGITS)", T=_table, DIGITS=number)
def rounded(t: Value, digits: Value | None = None) -> Value:
    return _as_table("round(*GIVEN)", GIVEN=[t, as_int(digits)] if digits else [t])


def _enter_arithmetic(symbol: str, *others: str) -> None:
    @rule([f"A {symbol} B", *others])
    def with_a_number(a: Value, b: Value) -> Value | None:
        is_scaled = (_table(a) and (number(b) or _table(b))) or (number(a) and _table(b))
        return _as_table(f"A {symbol} B", A=a, B=b) if is_scaled else None


_enter_arithmetic("*")
_enter_arithmetic("/", "r.divide(A, B)")


def _enter_logarithm(name: str) -> None:
    @rule(f"r.{name}(T)", T=lambda t: _table(t) and t.facts.low > 0)
    def of_each_cell(t: Value) -> Value:
        return _as_table(f"np.{name}(T)", T=t)


_enter_logarithm("log")
_enter_logarithm("log2")


def _one_way(t: Value) -> bool:
    return _table(t) and t.facts.kind == "array" and t.facts.total_size == t.facts.total_rows


@rule("r.sort(T, DECREASING)", T=_one_way)
def by_count(it: Site, t: Value, decreasing: Value | None = None) -> Value | None:
    """R makes a vector of a table that has one cell, which matters unless only its names are read."""
    falls = is_set(decreasing)
    if falls is None or (it.facts.classes != ("table",) and helper_name(it.parent) != "names"):
        return None
    return _as_table("T.sort_values(ascending=False)" if falls else "T.sort_values()", T=t)


@rule(["r.head(T, N)", "r.at(T)[r.colon(1, N)]"], T=_one_way, N=count)
def first_cells(it: Site, t: Value, n: Value | None = None) -> Value | None:
    if it.facts.classes != ("table",) or it.facts.has_na:
        return None
    return _as_table("T[:N]", T=t, N=6 if n is None else as_int(n))


_COMMONEST = [
    "r.names(r.which_max(T))",
    "r.at(r.names(T))[r.which_max(T)]",
    "r.at(r.names(r.sort(T, True)))[1]",
    "r.names(r.at(r.sort(T, True))[1])",
    "r.at(r.names(r.sort(-T)))[1]",
]
row(_COMMONEST, "T.to_pandas().idxmax()", SCALAR, T=_one_way)
row("r.sum(r.diag(T))", "np.trace(T)", SCALAR, T=_table)
row("r.names(T)", "list(T.levels[0])", LIST, T=lambda t: _table(t) and t.facts.kind == "array")
row(["r.as_vector(T)", "r.as_numeric(T)"], "T.values", ARRAY, T=lambda t: _table(t) and t.facts.kind == "array")
row(["r.item(T, NAME)", "r.at(T)[NAME]"], "T[NAME]", SCALAR, T=_table, NAME=word)
row("r.sum(T)", "T.sum()", SCALAR, T=_table)
row("r.max(T)", "T.values.max()", SCALAR, T=_table)
row("r.length(T)", "T.values.size", SCALAR, "int", T=_table)
row("r.diag(T)", "np.diag(T)", ARRAY, T=_table)
row("r.row_sums(T)", "T.sum(axis=1)", ARRAY, T=_table)
row("r.col_sums(T)", "T.sum(axis=0)", ARRAY, T=_table)
row("r.diag(T)", "pd.Series(np.diag(T), T.levels[0])", SERIES, T=lambda t: _table(t) and t.is_cheap)
row("r.diag(T)", "T.to_pandas().pipe(lambda t: pd.Series(np.diag(t), t.index))", SERIES, T=_table)
row("r.row_sums(T)", "T.to_pandas().sum(axis=1)", SERIES, T=_table)
row("r.col_sums(T)", "T.to_pandas().sum()", SERIES, T=_table)


@rule("r.at(T)[I, J]", T=_table)
def cells(it: Site, t: Value, i: Value, j: Value) -> Value | None:
    if word(i) and word(j):
        return plain("T[I, J]", SCALAR, T=t, I=i, J=j)
    rows, columns = (x if x.is_everything else positions(x) for x in (i, j))
    if rows is None or columns is None or SCALAR not in (rows.form, columns.form):
        return None
    return plain("T.values[I, J]", SCALAR if it.facts.is_single else ARRAY, T=t, I=rows, J=columns)


@rule("r.at(T)[I]", T=_table, I=number)
def cell(t: Value, i: Value) -> Value | None:
    """R counts the cells down each column."""
    if i.constant is None or i.constant < 1 or t.facts.shape is None or len(t.facts.shape) > 2:
        return None
    if len(t.facts.shape) == 1:
        return plain("T.values[I]", SCALAR, T=t, I=int(i.constant) - 1)
    column, place = divmod(int(i.constant) - 1, t.facts.shape[0])
    return plain("T.values[I, J]", SCALAR, T=t, I=place, J=column)


@rule(["r.as_data_frame(T)", "r.data_frame(T)"], T=_table)
def as_rows(t: Value) -> Value:
    return plain("T.tidy()", FRAME, T=t)
