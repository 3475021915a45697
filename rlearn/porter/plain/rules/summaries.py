"""Summaries, mathematical functions, and finding and ordering."""

import re

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import SHOWING, takers
from rlearn.porter.plain.needs import as_array, as_int, as_numpy, count, is_set, number, numbers, or_nan, truths, vector
from rlearn.porter.plain.rules.building import flattened
from rlearn.porter.plain.rules.operators import as_float, elementwise
from rlearn.porter.plain.table import helper_name, matched, row, rule
from rlearn.porter.plain.values import ARRAY, DICT, LIST, RANGE, SCALAR, SERIES, Value, plain

_SEVERAL = ARRAY | SERIES | LIST | RANGE
_ANY = _SEVERAL | SCALAR
_values = numbers(_ANY, na=True)

# R's name: the method of arrays and Series, and its settings.
_SUMMARIES = {
    "sum": ("sum", ""),
    "prod": ("prod", ""),
    "mean": ("mean", ""),
    "median": ("median", ""),
    "min": ("min", ""),
    "max": ("max", ""),
    "sd": ("std", "ddof=1"),
    "var": ("var", "ddof=1"),
}


def _summary(name: str, x: Value, na_rm: Value | None) -> Value | None:
    method, setting = _SUMMARIES[name]
    skips = is_set(na_rm)
    if skips is None or (name == "var" and x.facts.kind != "vector") or (x.facts.shortest == 0 and name != "sum"):
        return None
    if name in ("min", "max", "median") and x.facts.type == "logical":
        return None
    if name == "prod" and x.dtype != "float":
        x = as_float(as_numpy(x))
    if x.form is SERIES:
        template = f"X.{method}({'skipna=False' if x.facts.has_na and not skips else ''})"
    elif skips:
        template = f"np.nan{method}(X, {setting})"
    elif x.form is ARRAY and name != "median":
        template = f"X.{method}({setting})"
    elif x.form in LIST | RANGE and name in ("sum", "min", "max") and not x.facts.has_na:
        template = f"{name}(X)"
    elif SERIES in x.form and x.facts.has_na:
        return None
    else:
        template = f"np.{method}(X, {setting})"
    dtype = x.dtype if name in ("sum", "min", "max") else "float"
    return plain(template, SCALAR, dtype="int" if name == "sum" and x.facts.type == "logical" else dtype, X=x)


def _enter_summary(name: str) -> None:
    rule(f"r.{name}(X, na_rm=NA_RM)", X=_values)(lambda x, na_rm=None: _summary(name, x, na_rm))


@rule("r.mean(X)", X=numbers(_SEVERAL, "vector"))
def mean_on_a_tie(it: Site, x: Value) -> Value | None:
    """R adds without loss. numpy's last bit shows where the mean lies halfway between two numbers of seven digits."""
    is_halfway = re.fullmatch(r"-?\d\.\d{6}50{7}e.*", f"{it.facts.low:.14e}") and not x.facts.is_whole
    is_printed = it.facts.runs == 1 and any(helper_name(node) in (*SHOWING, "cat") for node in takers(it))
    return plain("statistics.fmean(X)", SCALAR, dtype="float", X=x) if is_halfway and is_printed else None


for _name in _SUMMARIES:
    _enter_summary(_name)
for _name in ("min", "max"):
    row(f"r.{_name}(A, B)", f"{_name}(A, B)", SCALAR, A=number, B=number)
    row(f"r.{_name}(A, B, C)", f"{_name}(A, B, C)", SCALAR, A=number, B=number, C=number)
    row(f"r.{_name}(A, B)", f"{_name}(np.{_name}(A), np.{_name}(B))", SCALAR, A=numbers(), B=numbers())
for _name in ("any", "all"):
    row(f"r.{_name}(X)", f"X.{_name}()", SCALAR, X=lambda x: truths(x) and x.form in ARRAY | SERIES)
    row(f"r.{_name}(X)", f"np.{_name}(X)", SCALAR, X=truths)
_column = numbers(_SEVERAL, "vector")
row("r.range(X)", "np.array([X.min(), X.max()])", ARRAY, "X", X=lambda x: numbers(ARRAY | SERIES)(x) and x.is_cheap)
row("r.range(X)", "np.quantile(X, [0, 1])", ARRAY, "float", X=numbers(_SEVERAL))
row("r.diff(r.range(X))", "np.ptp(X)", SCALAR, "X", X=numbers(_SEVERAL))
row("r.weighted_mean(X, W)", "np.average(X, weights=W)", SCALAR, "float", X=_column, W=_column)
row("r.cor(X, Y)", "np.corrcoef(X, Y)[0, 1]", SCALAR, "float", X=_column, Y=_column)
row(["r.cov(X, Y)", "r.var(X, Y)"], "np.cov(X, Y)[0, 1]", SCALAR, "float", X=_column, Y=_column)
row("r.cor(X)", "np.corrcoef(X, rowvar=False)", ARRAY, "float", X=numbers(ARRAY, "matrix"))
row(["r.cov(X)", "r.var(X)"], "np.cov(X, rowvar=False)", ARRAY, "float", X=numbers(ARRAY, "matrix"))
row("r.quantile(X, P)", "np.quantile(X, P)", "P", "float", X=_column, P=numbers(SCALAR | ARRAY))


row("r.n_rows(X)", "len(X)", SCALAR, "int", X=lambda x: x.form in ARRAY | SERIES)


@rule("r.length(X)")
def length(x: Value) -> Value | None:
    if x.form in ARRAY | SERIES and x.facts.kind != "vector" and x.facts.kind != "factor":
        return plain("X.size", SCALAR, dtype="int", X=x)
    is_sized = x.facts.kind in ("vector", "factor", "list") and x.facts.shortest > 1 and not x.form & SCALAR
    if x.form in _SEVERAL | DICT or is_sized:
        return plain("len(X)", SCALAR, dtype="int", X=x)
    return plain("np.size(X)", SCALAR, dtype="int", X=x) if x.form in _ANY and x.facts.kind == "vector" else None


# R's name: numpy's, and that of `math`, which is several times faster for one number.
_FUNCTIONS = {name: (name, name) for name in "sqrt exp log log2 log10 log1p expm1 sin cos tan sinh cosh tanh".split()}
_FUNCTIONS |= {"asin": ("arcsin", "asin"), "acos": ("arccos", "acos"), "atan": ("arctan", "atan")}
_FUNCTIONS |= {"floor": ("floor", "floor"), "ceiling": ("ceil", "ceil"), "trunc": ("trunc", "trunc")}


def _mapped(template: str, x: Value, dtype: str, **others: Value | int) -> Value:
    x = as_numpy(x)
    return plain(template, x.form, dtype=dtype, index=x.index, X=x, **others)


def _enter_function(name: str) -> None:
    @rule(f"r.{name}(X)", X=_values)
    def write(it: Site, x: Value) -> Value | None:
        for_arrays, for_one = _FUNCTIONS[name]
        if x.facts.type == "logical" or (it.facts.has_na and not x.facts.has_na):  # R's NaN, with its warning
            return None
        if x.form is SCALAR and it.facts.is_finite:
            return _mapped(f"math.{for_one}(X)", x, "int" if for_one in ("floor", "ceil", "trunc") else "float")
        return _mapped(f"np.{for_arrays}(X)", x, "" if for_one in ("floor", "ceil", "trunc") else "float")


for _name in _FUNCTIONS:
    _enter_function(_name)


@rule("r.log(X, BASE)", X=lambda x: numbers(_ANY)(x) and x.facts.low > 0, BASE=number)
def logarithm(x: Value, base: Value) -> Value:
    template = {2: "np.log2(X)", 10: "np.log10(X)"}.get(base.constant, "np.log(X) / np.log(BASE)")
    return _mapped(template, x, "float", BASE=base)


rule("r.abs(X)", X=_values)(lambda x: _mapped("abs(X)" if x.form is SCALAR else "np.abs(X)", x, x.dtype))
rule("r.sign(X)", X=_values)(lambda x: _mapped("np.sign(X)", x, x.dtype))


@rule("r.round(X, DIGITS)", X=_values, DIGITS=number)
def rounded(it: Site, x: Value, digits: Value | None = None) -> Value:
    places = [] if digits is None or digits.constant == 0 else [as_int(digits)]
    x = as_numpy(x)
    if x.form is SCALAR and it.facts.is_finite:
        return plain("round(X, *PLACES)", SCALAR, dtype=x.dtype if places else "int", X=x, PLACES=places)
    template = "X.round(*PLACES)" if x.form in ARRAY | SERIES else "np.round(X, *PLACES)"
    return plain(template, x.form, dtype=x.dtype, index=x.index, X=x, PLACES=places)


@rule("r.signif(X, DIGITS)", X=number, DIGITS=lambda digits: type(digits.constant) is int and digits.constant > 0)
def significant(x: Value, digits: Value) -> Value:
    return plain("float(format(X, LAYOUT))", SCALAR, dtype="float", X=x, LAYOUT=f".{digits.constant}g")


def _enter_shape(name: str) -> None:
    @rule(f"r.{name}(X, **OPTIONS)", X=numbers(ARRAY | SERIES, "vector", na=True))
    def write(it: Site, x: Value, options: dict[str, Value]) -> Value | None:
        return None if it.facts.has_na else plain(f"rl.{name}(X, **OPTIONS)", SCALAR, X=x, OPTIONS=options)


_enter_shape("skewness")
_enter_shape("kurtosis")


def _is_whole(x: Value) -> bool:
    return count(x) and x.dtype == "int"


row("r.factorial(N)", "math.factorial(N)", SCALAR, "int", N=lambda n: _is_whole(n) and n.facts.high < 19)
row("r.choose(N, K)", "math.comb(N, K)", SCALAR, "int", N=_is_whole, K=_is_whole)
row("r.gamma(X)", "math.gamma(X)", SCALAR, "float", X=lambda x: number(x) and 0 < x.facts.low <= x.facts.high < 170)
for _name, _template in (
    ("cumsum", "np.cumsum(X)"),
    ("cummax", "np.maximum.accumulate(X)"),
    ("cummin", "np.minimum.accumulate(X)"),
):
    rule(f"r.{_name}(X)", X=_column)(lambda x, template=_template: _mapped(template, x, x.dtype))
rule("r.cumprod(X)", X=_column)(
    lambda x: _mapped("np.cumprod(X)", x if x.dtype == "float" else as_float(as_numpy(x)), "float")
)
row("r.diff(X)", "np.diff(X)", ARRAY, "X", X=lambda x: _column(x) and x.facts.type != "logical")
rule("r.pmin(A, B)", A=_values, B=_values)(lambda it, a, b: elementwise("np.minimum(A, B)", it, A=a, B=b))
rule("r.pmax(A, B)", A=_values, B=_values)(lambda it, a, b: elementwise("np.maximum(A, B)", it, A=a, B=b))


@rule("r.ifelse(TEST, YES, NO)", TEST=truths)
def chosen(it: Site, test: Value, yes: Value, no: Value) -> Value | None:
    yes, no = or_nan(yes), or_nan(no)
    are_words = [x.facts.type == "character" for x in (yes, no)]
    has_gaps = it.facts.has_na and it.facts.type != "double"
    if are_words[0] != are_words[1] or has_gaps or any(x.facts.kind == "factor" for x in (yes, no)):
        return None
    dtype = yes.dtype if yes.dtype == no.dtype != "object" else ""
    if test.form is SCALAR:
        is_single = yes.form is no.form is SCALAR
        return plain("YES if TEST else NO", SCALAR, dtype=dtype, TEST=test, YES=yes, NO=no) if is_single else None
    if not all(x.form in _ANY and (x.facts.is_single or x.facts.is_shaped_like(test.facts)) for x in (yes, no)):
        return None
    if (yes.constant, no.constant) == (1, 0) and type(yes.constant) is int and test.form in ARRAY | SERIES:
        return _mapped("X.astype(int)", test, "int")
    return plain("np.where(TEST, YES, NO)", ARRAY, dtype=dtype, TEST=test, YES=yes, NO=no)


row("r.is_na(X)", "X.isna()", "X", X=lambda x: x.form is SERIES)
row("r.not_(r.is_na(X))", "X.notna()", "X", X=lambda x: x.form is SERIES)
row("r.is_na(X)", "pd.isna(X)", SCALAR, X=lambda x: x.form is SCALAR)
rule("r.is_na(X)", X=_values)(lambda x: _mapped("np.isnan(X)", x, ""))
rule("r.is_finite(X)", X=_values)(lambda x: _mapped("np.isfinite(X)", x, ""))
row("r.any_na(X)", "pd.isna(X).any()", SCALAR, X=lambda x: x.form in ARRAY | SERIES)
row("r.is_null(X)", "X is None", SCALAR, X=lambda x: not x.form & LIST and x.facts.python != "list")


@rule("r.is_in(X, POOL)", POOL=vector)
def among(x: Value, pool: Value) -> Value | None:
    is_text = x.facts.type == "character" or x.facts.kind == "factor"
    if is_text != (pool.facts.type == "character") or pool.facts.has_na or pool.form is SCALAR:
        return None
    listed = matched("np.array(ITEMS)", pool.node)
    members = listed["ITEMS"] if listed else pool
    if x.form is SCALAR:
        return plain("X in POOL", SCALAR, X=x, POOL=as_array(pool) if SERIES in pool.form else members)
    if x.form is SERIES and not x.facts.has_labels:
        return plain("X.isin(POOL)", SERIES, index=x.index, X=x, POOL=members)
    return plain("np.isin(X, POOL)", ARRAY, X=x, POOL=members) if vector(x) else None


for _pattern in ("r.which(X)", "r.which(X, arr_ind=True)"):
    row(_pattern, "np.flatnonzero(X) + 1", ARRAY, "int", X=lambda x: truths(x) and x.facts.kind == "vector")
row("r.length(r.which(X))", "X.sum()", SCALAR, "int", X=lambda x: truths(x) and x.form in ARRAY | SERIES)


def _enter_extreme(name: str) -> None:
    @rule(f"r.which_{name}(X)", X=numbers(_SEVERAL, na=True))
    def write(x: Value) -> Value:
        flat = x if x.facts.kind == "vector" else flattened(x)
        template = f"X.arg{name}() + 1" if flat.form in ARRAY | SERIES else f"np.arg{name}(X) + 1"
        return plain(f"np.nanarg{name}(X) + 1" if x.facts.has_na else template, SCALAR, dtype="int", X=flat)


_enter_extreme("min")
_enter_extreme("max")


@rule("r.order(X, decreasing=DECREASING)", X=_column)
def order(x: Value, decreasing: Value | None = None) -> Value | None:
    falls = is_set(decreasing)
    if falls is None or x.facts.type == "logical":
        return None
    return plain(f'np.argsort({"-" if falls else ""}X, kind="stable") + 1', ARRAY, dtype="int", X=as_array(x))


@rule("r.sort(X, DECREASING)", X=_column)
def sort(it: Site, x: Value, decreasing: Value | None = None) -> Value | None:
    falls = is_set(decreasing)
    if falls is None:
        return None
    if x.form is SERIES and it.facts.has_labels:
        return plain(f'X.sort_values({"ascending=False, " if falls else ""}kind="stable")', SERIES, dtype=x.dtype, X=x)
    return plain("np.sort(X)[::-1]" if falls else "np.sort(X)", ARRAY, dtype=x.dtype, X=x)


@rule("r.rev(X)", X=lambda x: vector(x) and x.form in _SEVERAL)
def reverse(x: Value) -> Value:
    template = "X.iloc[::-1]" if x.form is SERIES else "X[::-1]"
    return plain(template, x.form, dtype=x.dtype, X=x).but(shares=x.shares)


@rule("r.unique(X)", X=lambda x: vector(x) and x.form in _SEVERAL)
def unique(x: Value) -> Value:
    return plain("pd.unique(X)", ARRAY, dtype=x.dtype, X=x if x.form is SERIES and x.facts.is_number else as_array(x))


row("r.length(r.unique(X))", "X.nunique()", SCALAR, "int", X=lambda x: x.form is SERIES and not x.facts.has_na)
row("r.sort(r.unique(X))", "np.unique(X)", ARRAY, "X", X=_column)
row("r.rank(X)", "stats.rankdata(X)", ARRAY, "float", X=_column)
row(
    "r.setdiff(X, Y)",
    "np.setdiff1d(X, Y)",
    ARRAY,
    X=lambda x: x.form is RANGE and not x.facts.falls,
    Y=numbers(_ANY, "vector"),
)
