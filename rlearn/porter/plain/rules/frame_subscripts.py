"""Rows, columns and cells of frames, and of matrices that are held as frames."""

import ast
from typing import Any, NamedTuple

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import (
    PICKED,
    SHOWING,
    as_lambda,
    factor,
    frame,
    in_order_of,
    is_simple,
    is_true,
    listed,
    masked,
    one_or_list,
    parameter_of,
    series,
    spelled,
    tabular,
)
from rlearn.porter.plain.needs import as_array, as_int, positions, truths, word
from rlearn.porter.plain.table import helper_name, matched, rule
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, SCALAR, SERIES, R, Value, constant, plain

EVERYTHING = Value(ast.Slice())


class Key(NamedTuple):
    """A subscript. `kind` is "all", "mask", "labels", "positions", or those two after "without "."""

    kind: str
    value: Value = EVERYTHING

    @property
    def is_single(self) -> bool:
        return self.kind in ("labels", "positions") and self.value.form is SCALAR

    def several(self) -> "Key":
        """A key that keeps the dimension."""
        return Key(self.kind, plain("[X]", LIST, X=self.value)) if self.is_single else self


def key_of(it: Site, i: Value, index: Any) -> Key | None:
    if i.is_everything:
        return Key("all")
    if i.facts.type == "logical":
        is_mask = i.form in ARRAY | SERIES and i.facts.kind == "vector" and not i.facts.has_na
        return Key("mask", in_order_of(index, i)) if is_mask else None
    if i.facts.type == "character":
        names = listed(i)
        return Key("labels", names) if R not in names.form and not i.facts.has_na else None
    if isinstance(i.literal, ast.UnaryOp) and i.facts.high < 0:
        dropped = _positions(it.value(i.literal.operand))
        return None if dropped is None else Key("without positions", dropped)
    if (numbers := spelled(i.literal)) and i.facts.high < 0:
        return Key("without positions", plain("X", LIST, X=[-int(number) - 1 for number in numbers]))
    if i.facts.high < 0 and i.form is ARRAY and i.facts.kind == "vector" and not i.facts.has_na:
        return Key("without positions", plain("-I - 1", ARRAY, I=as_int(i)))
    kept = _positions(i)
    return None if kept is None else Key("positions", kept)


def _positions(i: Value) -> Value | None:
    is_bare_numbers = i.form is R and i.facts.kind == "vector" and i.facts.is_number and not i.facts.has_na
    if i.facts.is_single and i.form is not SCALAR:
        return positions(i.but(node=plain("int(X)", X=i).node, form=SCALAR, dtype="int")) if is_bare_numbers else None
    return positions(as_array(i) if is_bare_numbers else i)


def column_key(it: Site, d: Value, j: Value) -> Key | None:
    """A few columns that the script numbers are named, which reads better."""
    numbers, names = spelled(j.literal), d.facts.names
    if unwanted := _names_left_out(d, j):
        return Key("without labels", plain("X", LIST, X=one_or_list(unwanted)))
    is_listed = j.facts.type == "double" or not d.is_cheap  # dropping a range would write the frame's code twice
    if not numbers or not j.facts.is_number or not names or not is_listed or len(set(names)) < len(names):
        return key_of(it, j, None if j.form is not SERIES else j.index)
    is_long = len(numbers) > 6 and (d.is_cheap or numbers[0] > 0)
    if is_long or not all(1 <= abs(number) <= len(names) for number in numbers):
        return key_of(it, j, None)
    chosen = [names[int(abs(number)) - 1] for number in numbers]
    written = constant(chosen[0]) if len(chosen) == 1 else plain("X", LIST, X=chosen)
    return Key("labels" if numbers[0] > 0 else "without labels", written)


def _names_left_out(d: Value, j: Value) -> list[str] | None:
    """Those in R's idioms such as `-which(names(d) %in% c("a", "b"))`."""
    patterns = ("-r.which(r.is_in(ALL, X))", "-r.which(ALL == X)", "r.not_(r.is_in(ALL, X))", "ALL != X")
    found = next(filter(None, (matched(pattern, j.literal) for pattern in patterns)), None)
    if found is None or ast.unparse(found["ALL"]) not in (f"r.names({d.code})", f"r.colnames({d.code})"):
        return None
    names = spelled(found["X"])
    return names if names and set(names) <= set(d.facts.names or ()) else None


def with_columns(d: Value, key: Key) -> Value:
    templates = {
        "all": "D",
        "mask": "D.loc[:, J]",
        "labels": "D.loc[:, J]" if R in d.form and key.is_single else "D[J]",
        "positions": "D.iloc[:, J]",
        "without labels": "D.drop(columns=J)",
        "without positions": "D.drop(columns=D.columns[J])",
    }
    return plain(templates[key.kind], SERIES if key.is_single else FRAME, index=d.index, D=d, J=key.value)


def with_rows(d: Value, key: Key, whole: Value) -> Value:
    """`whole` has the same rows, in fewer words."""
    templates = {
        "all": "D",
        "mask": "D[I]",
        "labels": "D.loc[I]",
        "positions": "D.iloc[I]",
        "without positions": "D.drop(WHOLE.index[I])",
    }
    return plain(templates[key.kind], D=d, I=key.value, WHOLE=whole)


def _cells(d: Value, rows: Key, columns: Key) -> Value:
    kinds = {rows.kind, columns.kind}
    if "all" not in kinds and kinds <= {"mask", "labels"}:
        return plain("D.loc[I, J]", D=d, I=rows.value, J=columns.value)
    if kinds == {"positions"}:
        return plain("D.iloc[I, J]", D=d, I=rows.value, J=columns.value)
    if columns.kind == "without labels" and rows.kind != "all" and not rows.is_single:
        return with_columns(with_rows(d, rows, d), columns)
    return with_rows(with_columns(d, columns), rows, d)


def _picked(it: Site, d: Value, rows: Key, columns: Key) -> Value | None:
    facts = it.facts
    if facts.kind in ("frame", "matrix"):
        rows, columns, form = rows.several(), columns.several(), FRAME
    elif rows.is_single and columns.is_single and not facts.is_bare:
        rows, form = rows.several(), SERIES
    elif rows.is_single and columns.is_single:
        form = SCALAR
    elif rows.is_single or columns.is_single:
        form = SERIES
    else:
        return None
    if form is SCALAR and facts.has_na:
        return None
    picked = _cells(d, rows, columns).but(form=form, dtype=_dtype(it))
    if rows.kind == "all":
        return picked.but(index=d.index, shares=d.shares | PICKED)
    if form is FRAME and facts.is_tibble:
        return plain("X.reset_index(drop=True)", FRAME, X=picked)
    return picked.but(index=_index_of(it, d, rows), shares=PICKED)


def _index_of(it: Site, d: Value, rows: Key) -> Any:
    """The same rows of a frame and of its columns have one index."""
    variables = [getattr(node, "variable", None) for node in ast.walk(rows.value.node)]
    choice = (d.index, rows.kind, ast.dump(rows.value.node), *variables)
    is_steady = d.index is not None and all(len(variable.stores) == 1 for variable in variables if variable)
    if it.facts.index is not None:
        it.engine.notes[choice] = it.facts.index
    return it.facts.index or (it.engine.notes.get(choice, choice) if is_steady else (d.index, it.node))


def _dtype(it: Site) -> str:
    if it.facts.kind != "vector" or it.facts.type != "double" or it.facts.is_whole:
        return ""
    return "float"


@rule("r.at(D, drop=DROP)[r.order(*KEYS, decreasing=DECREASING), J]", D=frame)
def sorted_rows(
    it: Site, d: Value, keys: list[Value], j: Value, decreasing: Value | None = None, drop: Any = None
) -> Any:
    found = [_sort_key(d, key) for key in keys]
    columns = column_key(it, d, j)
    if None in found or columns is None or drop or (decreasing and decreasing.constant is None):
        return None
    ascending = [rises != is_true(decreasing) for _, rises in filter(None, found)]
    ordered = sorted_by(d, [name for name, _ in filter(None, found)], ascending)
    if it.facts.is_tibble:
        ordered = plain("X.reset_index(drop=True)", FRAME, X=ordered)
    return with_columns(ordered, columns).but(index=it.facts.index or it.node)


def _sort_key(d: Value, key: Value) -> tuple[str, bool] | None:
    negated = matched("-X", key.literal)
    node = negated["X"] if negated else key.literal
    found = matched("D[NAME]", node) or matched("r.field(D, NAME)", node)
    if found is None or ast.dump(found["D"]) != ast.dump(d.literal) or not isinstance(found["NAME"], ast.Constant):
        return None
    return str(found["NAME"].value), not negated


def sorted_by(d: Value, names: list[str], ascending: list[bool]) -> Value:
    """R's sorts keep tied rows in their order. So does pandas' by several columns."""
    options: dict[str, Any] = {}
    if not all(ascending):
        options["ascending"] = ascending if any(ascending) else False
    if len(names) == 1:
        options["kind"] = "stable"
    return plain("D.sort_values(BY, **OPTIONS)", FRAME, D=d, BY=one_or_list(names), OPTIONS=options)


@rule("r.at(D, drop=DROP)[r.which(I), J]", D=tabular, I=lambda i: i.form is SERIES)
def rows_which(it: Site, d: Value, i: Value, j: Value, drop: Any = None) -> Value | None:  # noqa: ARG001
    columns = column_key(it, d, j)
    return columns and _picked(it, d, Key("mask", in_order_of(d.index, i)), columns)


@rule("r.at(D, drop=DROP)[I, J]", D=tabular)
def rows_and_columns(it: Site, d: Value, i: Value, j: Value, drop: Any = None) -> Value | None:  # noqa: ARG001
    """The facts say whether R dropped a dimension."""
    rows, columns = key_of(it, i, d.index), column_key(it, d, j)
    if rows is not None and isinstance(part := rows.value.node, ast.Slice) and part.upper is not None:
        part.upper = None if ast.unparse(part.upper) == f"len({d.code})" else part.upper
    is_numbered = rows is not None and rows.kind == "labels" and d.facts.kind == "frame" and not d.facts.has_labels
    if rows is None or columns is None or is_numbered:
        return None
    return _picked(it, d, rows, columns)


@rule("r.at(D)[J]", D=frame)
def columns_only(it: Site, d: Value, j: Value) -> Value | None:
    columns = column_key(it, d, j) if it.facts.kind == "frame" else None
    return columns and _picked(it, d, Key("all"), columns)


@rule("r.item(D, J)", D=frame)
def column_item(it: Site, d: Value, j: Value) -> Value | None:
    columns = column_key(it, d, j)
    return _picked(it, d, Key("all"), columns) if columns and columns.is_single else None


def _names_of(it: Site, d: Value) -> tuple[str, ...] | None:
    """The columns of a frame, or of the one that a mask stands for."""
    bound = it.engine.bound.get(it.engine.variables.get(d.literal))  # type: ignore[arg-type]
    return (bound or d).facts.names


@rule(["D[NAME]", "r.field(D, NAME)"], D=lambda d: d.form is FRAME, NAME=word)
def column(it: Site, d: Value, name: Value) -> Value | None:
    names = _names_of(it, d)
    if it.facts.kind not in ("vector", "factor") or it.facts.was_null or it.facts.has_attributes:
        return None
    if names is not None and name.constant not in names:
        longer = [full for full in names if full.startswith(name.constant or "\0")]
        if len(longer) != 1:
            return None
        name = constant(longer[0])
    return plain("D[NAME]", SERIES, dtype=_dtype(it), index=d.index, D=d, NAME=name).but(shares=d.shares)


@rule("r.field(D, NAME)", D=frame, NAME=word)
def column_of_a_helpers_frame(it: Site, d: Value, name: Value) -> Value | None:
    is_column = name.constant in (d.facts.names or ())
    return _picked(it, d, Key("all"), Key("labels", name)) if is_column else None


@rule("D.get(NAME, VARIABLE)", D=lambda d: d.form is FRAME)
def column_or_variable(it: Site, d: Value, name: Value, variable: Value) -> Value | None:
    names = _names_of(it, d)
    if names is None:
        return None
    return column(it, d, name) if name.constant in names else variable


@rule("r.at(X)[I]", X=factor)
def part_of_a_factor(it: Site, x: Value, i: Value) -> Value | None:
    rows = key_of(it, i, x.index)
    if rows is None:
        return None
    own = matched("D[NAME]", x.node)
    whole = Value(own["D"]) if own and isinstance(own["NAME"], ast.Constant) else x
    return with_rows(x, rows.several(), whole).but(form=SERIES, index=_index_of(it, x, rows))


@rule("r.at(X)[NAME]", X=series, NAME=word)
def named_element(it: Site, x: Value, name: Value) -> Value | None:
    if it.facts.has_na or name.constant is None or name.constant.isdigit():
        return None
    if it.facts.is_bare:
        return plain("X[NAME]", SCALAR, X=x, NAME=name)
    return plain("X[[NAME]]", SERIES, X=x, NAME=name) if helper_name(it.parent) in SHOWING else None


def rows_where(it: Site, d: Value, conditions: list[Value], read: Any = masked) -> Value | None:
    """The rows that meet some masked conditions."""
    data = d if is_simple(d) else parameter_of(conditions[0], d)
    tests = [read(it, condition, data) for condition in conditions]
    mask = None
    for test in tests:
        if test is None or test.form not in ARRAY | SERIES or test.facts.type != "logical":
            return None
        test = in_order_of(d.index, test)
        mask = test if mask is None else plain("A & B", A=mask, B=test)
    assert mask is not None
    if is_simple(d):
        return plain("D[MASK]", FRAME, D=d, MASK=mask).but(shares=PICKED)
    return plain("D.loc[MASK]", FRAME, D=d, MASK=as_lambda(data, mask)).but(shares=PICKED)


def with_labels(d: Value, names: Any) -> Value:
    """Some columns, in one step with a mask before them."""
    picked = matched("D[MASK]", d.node)
    if picked and isinstance(picked["MASK"], ast.Compare | ast.BinOp | ast.UnaryOp | ast.Lambda):
        whole = matched("D.loc", picked["D"]) or picked
        return plain("D.loc[MASK, NAMES]", FRAME, D=whole["D"], MASK=picked["MASK"], NAMES=names).but(shares=PICKED)
    return plain("D[NAMES]", FRAME, D=d, NAMES=names).but(shares=PICKED)


@rule(["X == VALUE"], X=lambda x: truths(x) and x.form in ARRAY | SERIES)
def equal_to_a_truth(x: Value, value: Value) -> Value | None:
    if not isinstance(value.constant, bool):
        return None
    return x.but(variable=None) if value.constant else plain("~X", x.form, index=x.index, X=x)


def _may_be_missing(it: Site) -> bool:
    """Whether a test's NA is taken for FALSE, which is what pandas' comparisons give."""
    node = it.parent
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr):
        node = it.engine.parents[node]
    if isinstance(node, ast.Lambda | ast.Tuple):
        node = it.engine.parents[node]
    if isinstance(node, ast.keyword):
        node = it.engine.parents[node]
    piped = matched("X.pipe(F, *REST, **NAMED)", node)
    name = getattr(piped["F"], "attr", "") if piped else helper_name(node)
    is_target = isinstance(node, ast.Subscript) and helper_name(node.value) == "changed"
    is_counted = name == "sum" and node is it.parent and matched("r.sum(X, na_rm=True)", node) is not None
    return is_target or is_counted or name in ("filter", "subset", "which")


def _enter_test(symbol: str) -> None:
    @rule(f"A {symbol} B", A=series)
    def test_with_gaps(it: Site, a: Value, b: Value) -> Value | None:
        if not (a.facts.has_na or b.facts.has_na) or not _may_be_missing(it):
            return None
        if b.form is not SCALAR and not (series(b) and b.index == a.index):
            return None
        are_words = all(x.facts.type == "character" or x.facts.kind == "factor" for x in (a, b))
        if not (a.facts.is_number and b.facts.is_number) and not (are_words and symbol in ("==", "!=")):
            return None
        if symbol in "&|" and not (a.facts.type == b.facts.type == "logical"):
            return None
        if symbol == "!=" and b.form is not SCALAR:
            return None
        template = "A.notna() & (A != B)" if symbol == "!=" else f"A {symbol} B"
        return plain(template, SERIES, index=a.index, A=a, B=b)


for _symbol in ("==", "!=", "<", "<=", ">", ">=", "&", "|"):
    _enter_test(_symbol)
