"""Making vectors and matrices, and converting them."""

import ast

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import (
    as_array,
    as_int,
    as_numpy,
    count,
    listed,
    number,
    numbers,
    or_nan,
    shifted,
    vector,
    word,
)
from rlearn.porter.plain.table import matched, row, rule
from rlearn.porter.plain.values import ARRAY, LIST, NUMPY, RANGE, SCALAR, SERIES, Value, constant, plain

_FOR_ARRAYS = NUMPY | LIST | RANGE


def _dtype(parts: list[Value]) -> str:
    dtypes = {part.dtype for part in parts}
    if "float" in dtypes:
        return "float"
    return "int" if dtypes == {"int"} else ""


def _fit_together(it: Site, parts: list[Value]) -> bool:
    """Whether numpy's common type is R's. Text has no NA in numpy, and neither have truth values."""
    if it.facts.type == "character":
        return not it.facts.has_na and all(part.facts.type == "character" for part in parts)
    return it.facts.is_number and not (it.facts.has_na and it.facts.type in ("logical", ""))


@rule("r.c(*PARTS)")
def combined(it: Site, parts: list[Value]) -> Value | None:
    parts = [or_nan(part) for part in parts]
    if not parts or not all(part.form in _FOR_ARRAYS for part in parts) or not _fit_together(it, parts):
        return None
    if len(parts) == 1 and (parts[0].form is SCALAR or parts[0].facts.kind == "vector"):
        return parts[0] if parts[0].form is SCALAR else as_array(parts[0])
    if all(part.form is SCALAR for part in parts):
        if it.facts.type == "character":
            return plain("[*PARTS]", LIST, PARTS=parts)
        return plain("np.array([*PARTS])", ARRAY, dtype=_dtype(parts), PARTS=parts)
    flat = [part if part.facts.kind == "vector" else flattened(part) for part in parts]
    if len(flat) == 1:
        return flat[0]
    template = "np.concatenate([*PARTS])"
    if any(SCALAR in part.form for part in flat):
        template = "np.append(*PARTS)" if len(flat) == 2 else "np.hstack([*PARTS])"
    return plain(template, ARRAY, dtype=_dtype(parts), PARTS=flat)


@rule("r.c(**NAMED)")
def labelled(it: Site, named: dict[str, Value]) -> Value | None:
    named = {name: or_nan(x) for name, x in named.items()}
    if not named or not all(map(numbers(SCALAR, na=True), named.values())) or it.facts.type in ("logical", ""):
        return None
    if not it.facts.has_labels:
        return plain("np.array([*PARTS])", ARRAY, PARTS=list(named.values()))
    return plain("pd.Series(NAMED)", SERIES, index=tuple(named), NAMED=named)


def flattened(x: Value) -> Value:
    """A matrix's values in R's order."""
    shape = x.facts.shape
    is_thin = x.facts.total_rows in (x.facts.total_size, x.facts.runs) or (shape and 1 in shape)
    template = "X.ravel()" if is_thin else 'X.ravel(order="F")'
    return plain(template, ARRAY, dtype=x.dtype, X=as_array(x)).but(shares=x.shares)


def stepping(it: Site, first: Value, last: Value, by: int = 0) -> Value | None:
    """Whole numbers from one to another, as a range."""
    if not (number(first) and number(last) and first.facts.is_whole) or (it.facts.rises and it.facts.falls):
        return None
    by = by or (-1 if it.facts.falls else 1)
    if not last.facts.is_whole and (by < 0 or last.facts.low < 0):
        return None
    stop = shifted(as_int(last), 1 if by > 0 else -1)
    ends = [as_int(first), stop, *([] if by == 1 else [by])]
    return plain("range(*ENDS)", RANGE, dtype="int", ENDS=ends[1:] if by == 1 and first.constant == 0 else ends)


rule(["r.colon(FIRST, LAST)", "r.span(FIRST, LAST)", "r.seq(FIRST, LAST)"])(
    lambda it, first, last: stepping(it, first, last)
)


@rule(["r.seq_len(N)", "r.seq(N)"], N=lambda n: count(n) and n.facts.high > 0)
def counting(n: Value) -> Value:
    return plain("range(1, STOP)", RANGE, dtype="int", STOP=shifted(as_int(n), 1))


@rule("r.seq(X)", X=lambda x: x.form is RANGE and matched("range(1, STOP)", x.node))
def counting_again(x: Value) -> Value:
    return x


row(
    ["r.seq_along(X)", "r.seq(along_with=X)"],
    "range(1, len(X) + 1)",
    RANGE,
    "int",
    X=lambda x: x.facts.kind in ("vector", "list", "factor") and x.form is not SCALAR and x.facts.shortest > 1,
)


@rule("r.seq(FIRST, LAST, BY)", FIRST=number, LAST=number, BY=number)
def by_steps(it: Site, first: Value, last: Value, by: Value) -> Value | None:
    if isinstance(by.constant, int) and by.constant and (whole := stepping(it, first, last, by.constant)):
        return whole
    ends = (first.constant, last.constant, by.constant)
    if None not in ends and abs(ends[0] + (it.facts.longest - 1) * ends[2] - ends[1]) < 1e-12:
        stop = constant(round(ends[1] + ends[2] / 2, 12))  # half a step on, so that rounding cannot lose the last
        return plain("np.arange(FIRST, STOP, BY)", ARRAY, dtype="float", FIRST=first, STOP=stop, BY=by)
    margin = "1e-09" if (by.constant or 0) > 1e-4 else "BY * 1e-10"
    return plain(f"np.arange(FIRST, LAST + {margin}, BY)", ARRAY, dtype="float", FIRST=first, LAST=last, BY=by)


@rule("r.seq(FIRST, LAST, length_out=N)", FIRST=number, LAST=number, N=lambda n: count(n) and n.facts.is_whole)
def evenly(first: Value, last: Value, n: Value) -> Value:
    return plain("np.linspace(FIRST, LAST, N)", ARRAY, dtype="float", FIRST=first, LAST=last, N=as_int(n))


def _filled(x: Value, shape: Value) -> Value | None:
    x = or_nan(x)
    if x.form is not SCALAR:
        return None
    if type(x.constant) is int and x.constant in (0, 1):
        return plain("np.ones(SHAPE)" if x.constant else "np.zeros(SHAPE)", ARRAY, dtype="float", SHAPE=shape)
    if word(x):  # numpy's own strings would cut a longer one that is assigned later
        return plain("np.full(SHAPE, X, dtype=object)", ARRAY, dtype="object", SHAPE=shape, X=x)
    return plain("np.full(SHAPE, X)", ARRAY, dtype=x.dtype, SHAPE=shape, X=x)


@rule(["r.rep(X, TIMES)", "r.rep(X, each=EACH)", "r.rep(X, TIMES, each=EACH)"])
def repeated(x: Value, times: Value | None = None, each: Value | None = None) -> Value | None:
    if (each is not None and not count(each)) or (times is not None and not numbers(_FOR_ARRAYS)(times)):
        return None
    counts = [part for part in (times, each) if part is not None]
    if len(counts) == 1 and counts[0].form is SCALAR and (filled := _filled(x, as_int(counts[0]))):
        return filled
    if not vector(x):
        return None
    result = listed(x)
    if each is not None:
        result = plain("np.repeat(X, N)", ARRAY, X=result, N=as_int(each))
    if times is not None:
        template = "np.tile(X, N)" if times.form is SCALAR else "np.repeat(X, N)"
        result = plain(template, ARRAY, X=result, N=listed(as_int(as_numpy(times))))
    return result.but(form=ARRAY, dtype=x.dtype, shares=frozenset())


@rule(["r.rep(X, length_out=N)", "r.rep_len(X, N)"], X=vector, N=count)
def repeated_to(x: Value, n: Value) -> Value:
    return plain("np.resize(X, N)", ARRAY, dtype=x.dtype, X=listed(x), N=as_int(n))


_EMPTY = {
    "numeric": ("np.zeros(N)", "float"),
    "double": ("np.zeros(N)", "float"),
    "integer": ("np.zeros(N, dtype=int)", "int"),
    "logical": ("np.zeros(N, dtype=bool)", ""),
    "character": ('np.full(N, "", dtype=object)', "object"),
}


@rule("r.vector(MODE, N)", N=count)
def empty(mode: Value | None = None, n: Value | None = None) -> Value | None:
    name, size = "logical" if mode is None else mode.constant, as_int(n or constant(0))
    if name == "list":
        return plain("[None] * N" if n else "[]", LIST, N=size)
    return plain(_EMPTY[name][0], ARRAY, dtype=_EMPTY[name][1], N=size) if name in _EMPTY else None


def _enter_empty(mode: str) -> None:
    rule(f"r.{mode}(N)", N=count)(lambda n=None: empty(constant(mode), n))


for _mode in _EMPTY:
    _enter_empty(_mode)


@rule("r.matrix(DATA, NROW, NCOL, BYROW)", NROW=count, NCOL=count, BYROW=lambda x: x.constant is not None)
def matrix(
    it: Site,
    data: Value | None = None,
    nrow: Value | None = None,
    ncol: Value | None = None,
    byrow: Value | None = None,
) -> Value | None:
    data = data or Value(plain("r.NA").node)
    if nrow and ncol and (filled := _filled(data, plain("(ROWS, COLUMNS)", ROWS=as_int(nrow), COLUMNS=as_int(ncol)))):
        return filled
    if not vector(data) or data.facts.total_size != it.facts.total_size:
        return None
    shape = [as_int(extent) if extent else -1 for extent in (nrow, ncol)] if nrow or ncol else [-1, 1]
    is_by_row = (byrow and byrow.constant) or not (nrow or ncol) or any(x and x.constant == 1 for x in (nrow, ncol))
    template = "X.reshape(*SHAPE)" if is_by_row else 'X.reshape(*SHAPE, order="F")'
    return plain(template, ARRAY, dtype=data.dtype, X=as_array(data), SHAPE=shape).but(shares=data.shares)


@rule("r.array(DATA, DIM)", DIM=numbers(ARRAY))
def array(it: Site, data: Value, dim: Value) -> Value | None:
    shape = listed(as_int(dim))
    if data.facts.total_size != it.facts.total_size or not vector(data):
        return _filled(data, shape)
    return plain('X.reshape(SHAPE, order="F")', ARRAY, dtype=data.dtype, X=as_array(data), SHAPE=shape).but(
        shares=data.shares
    )


def _bound(it: Site, parts: list[Value], function: str, axis: int) -> Value | None:
    parts = [part for part in parts if part.facts.kind != "null"]
    if it.facts.kind != "matrix" or not all(map(numbers(_FOR_ARRAYS, na=True), parts)):
        return None
    whole = [part for part in parts if part.form is not SCALAR]
    for part in whole:
        size = part.facts.total_size if part.facts.kind == "vector" else None
        across = it.facts.total_rows if axis == 0 else it.facts.shape and it.facts.shape[1] * it.facts.runs
        if part.facts.was_null or (size is not None and across and size != across):
            return None
    if whole and len(whole) < len(parts):
        is_simple = isinstance(whole[0].node, ast.Name | ast.Subscript)
        length = plain("X.shape[1]" if axis and whole[0].facts.kind == "matrix" else "len(X)", X=whole[0])
        if not is_simple and any(
            isinstance(node, ast.Call) and "rl." in ast.unparse(node.func) for node in ast.walk(whole[0].node)
        ):
            return None  # writing it twice would draw twice
        parts = [part if part.form is not SCALAR else _filled(part, length) for part in parts]  # type: ignore[misc]
    return plain(
        f"np.{function}([*PARTS])",
        ARRAY,
        dtype=_dtype(parts),
        PARTS=[listed(p) if p.form is ARRAY else p for p in parts],
    )


@rule("X = r.rbind(X, r.c(*ROW))")
def with_row(it: Site, x: Value, row: list[Value]) -> Value | None:
    """A matrix that starts as NULL, and gains a row at a time."""
    if not (x.facts.was_null and it.facts.is_bare and x.variable and all(map(number, row))):
        return None
    x.variable.start = plain("np.empty((0, WIDTH))", ARRAY, dtype="float", WIDTH=len(row))
    return plain("X = np.vstack([X, ROW])", ARRAY, dtype="float", X=x, ROW=row) if x.form is ARRAY else None


rule("r.cbind(*PARTS)")(lambda it, parts: _bound(it, parts, "column_stack", 0))
rule("r.rbind(*PARTS)")(lambda it, parts: _bound(it, parts, "vstack", 1))


@rule(["r.as_numeric(X)", "r.as_double(X)"], X=numbers(_FOR_ARRAYS, na=True))
def as_number(x: Value) -> Value:
    if x.form is SCALAR:
        return x if x.dtype == "float" else plain("float(X)", SCALAR, dtype="float", X=x)
    if x.facts.kind != "vector" and x.facts.longest == 1:
        return plain("X.item()", SCALAR, dtype=x.dtype, X=x)
    if x.facts.kind != "vector":
        x = flattened(x).but(facts=x.facts)
    elif x.facts.has_labels or x.form is not SERIES:
        x = as_array(x)
    return x if x.facts.type == "double" else plain("X.astype(float)", x.form, dtype="float", index=x.index, X=x)


@rule("r.as_integer(X)", X=numbers(SCALAR | ARRAY | SERIES, "vector"))
def as_integer(x: Value) -> Value | None:
    return as_int(as_array(x) if x.facts.has_labels else x) if x.form in (SCALAR, ARRAY, SERIES) else None


@rule(
    ["r.as_vector(X)", "r.unname(X)", "r.drop(X)", "r.unlist(X)"],
    X=lambda x: x.form in _FOR_ARRAYS and x.facts.is_number,
)
def bare(it: Site, x: Value) -> Value:
    if x.facts.kind != it.facts.kind:
        return plain("X.item()", SCALAR, X=x) if it.facts.is_single else flattened(x)
    return as_array(x) if x.facts.has_labels and not it.facts.has_labels and x.form is not SCALAR else x


@rule("r.as_matrix(X)", X=numbers(ARRAY | SERIES, na=True))
def as_matrix(x: Value) -> Value:
    if x.facts.kind == "matrix":
        return x
    return plain("X.reshape(-1, 1)", ARRAY, dtype=x.dtype, X=as_array(x)).but(shares=x.shares)


@rule("r.as_numeric(X)", X=word)
def parsed_number(it: Site, x: Value) -> Value | None:
    return None if it.facts.has_na else plain("float(X)", SCALAR, dtype="float", X=x)


row("r.as_character(X)", "X", "X", X=lambda x: x.form in SCALAR | ARRAY | LIST and x.facts.type == "character")
row("r.as_character(X)", "str(X)", SCALAR, X=lambda x: number(x) and x.dtype == "int" and x.facts.high < 1e5)
row(
    "r.as_character(X)",
    "X.astype(str)",
    "X",
    X=lambda x: numbers(ARRAY | SERIES, "vector")(x) and x.dtype == "int" and x.facts.high < 1e5,
)
row("r.as_character(X)", "X", "X", X=lambda x: x.form is SERIES and x.facts.type == "character" and x.facts.is_bare)
row(
    "r.append(X, NEW)",
    "np.append(X, NEW)",
    ARRAY,
    X=numbers(ARRAY | LIST, "vector"),
    NEW=numbers(_FOR_ARRAYS, "vector"),
)
