"""Parts of arrays and lists: reading them, assigning to them in place, and growing."""

import ast
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import as_array, as_numpy, count, kept, negated, or_nan, positions, truths
from rlearn.porter.plain.table import matched, rule
from rlearn.porter.plain.values import ARRAY, LIST, NUMPY, RANGE, SCALAR, SERIES, R, Value, plain


def _is_array(x: Value) -> bool:
    return x.form in ARRAY | LIST | RANGE and x.facts.kind in ("vector", "matrix", "array") and x.facts.classes == ()


def _place(x: Value, i: Value, axis: int | None = None) -> Value | None:
    """A subscript that numpy reads as R does. One past the end is an error in numpy, and NA in R."""
    if i.is_everything:
        return i
    if truths(i) and i.form in ARRAY | SERIES:
        extents = {None: x.facts.total_size, 0: x.facts.total_rows}
        extent = extents.get(axis) or (x.facts.shape and x.facts.shape[axis or 0] * x.facts.runs)
        return i if i.facts.total_size == extent else None
    if axis is None and i.facts.high > x.facts.longest:
        return None
    found = positions(i)
    return found and _from_the_end(x, found, axis or 0)


def _from_the_end(x: Value, place: Value, axis: int) -> Value:
    """`x[len(x) - 1]` is `x[-1]`, and `x[2:len(x)]` is `x[2:]`."""
    lengths = (f"{x.code}.shape[{axis}]", *([] if axis else [f"len({x.code})"]))

    def short(node: Any) -> Any:
        back = matched("N - K", node)
        if back and ast.unparse(back["N"]) in lengths and isinstance(back["K"], ast.Constant):
            return plain("-K", K=back["K"]).node
        return node

    if not isinstance(place.node, ast.Slice):
        return place.but(node=short(place.node))
    stop = place.node.upper
    return place.but(node=ast.Slice(place.node.lower, None if stop and ast.unparse(stop) in lengths else short(stop)))


def _is_single(place: Value) -> bool:
    return place.form is SCALAR and not isinstance(place.node, ast.Slice)


def _subscript(x: Value, places: list[Value]) -> Value:
    """numpy pairs two lists of positions, where R crosses them."""
    lists = [place for place in places if not _is_single(place) and not isinstance(place.node, ast.Slice)]
    if len(lists) == 2 == len(places):
        return plain("X[np.ix_(*PLACES)]", X=x, PLACES=places)
    while len(places) > 1 and places[-1].is_everything:
        places = places[:-1]
    return plain("X[PLACE]", X=x, PLACE=places[0]) if len(places) == 1 else plain("X[*PLACES,]", X=x, PLACES=places)


def _without(x: Value, i: Value, axis: int | None) -> Value | None:
    """R's negative subscript."""
    dropped = negated(i)
    place = dropped and positions(dropped, as_slice=False)
    if place is None:
        return None
    before = "" if not axis else ":, "
    if place.constant == 0:
        return plain(f"X[{before}1:]", ARRAY, X=x).but(shares=x.shares)
    if _from_the_end(x, place, axis or 0).constant == -1:
        return plain(f"X[{before}:-1]", ARRAY, X=x).but(shares=x.shares)
    return plain("np.delete(X, I, **AXIS)", ARRAY, X=x, I=place, AXIS={"axis": axis})


@rule(["r.at(X)[I]", "r.item(X, I)"], X=_is_array)
def element(it: Site, x: Value, i: Value) -> Value | None:
    if it.facts.has_na and not x.facts.has_na:
        return None
    source = x if x.form is LIST and i.form is SCALAR and i.facts.low > 0 else as_numpy(x)
    if x.facts.kind != "vector":
        is_column = x.facts.total_rows == x.facts.total_size
        if i.facts.kind == "matrix" and truths(i) and i.form is ARRAY and not is_column:
            return plain("X.T[I.T]", ARRAY, dtype=x.dtype, X=x, I=i)
        if i.facts.kind == "vector":
            source = source.but(node=plain("X.ravel()" if is_column else 'X.ravel(order="F")', X=x).node)
    if i.facts.high < 0:
        rest = _without(source, i, None)
        return rest and rest.but(dtype=x.dtype)
    place = _place(source, i)
    if place is None or (i.facts.kind != "vector" and not truths(i)):
        return None
    shares = x.shares if isinstance(place.node, ast.Slice) else frozenset()
    return _subscript(source, [place]).but(form=SCALAR if _is_single(place) else ARRAY, dtype=x.dtype, shares=shares)


def _is_series(x: Value) -> bool:
    return x.form is SERIES and x.facts.kind == "vector" and x.facts.classes == ()


def _in_series(x: Value, i: Value) -> Value | None:
    """The part of a Series that a subscript picks, by position, by truth values or by name."""
    if i.facts.type == "character" and i.form in SCALAR | LIST and x.facts.has_labels:
        return plain("X[I]", i.form, X=x, I=i)
    place = _place(x, i)
    if place is None:
        return None
    if truths(i):
        is_aligned = i.form is ARRAY or (x.index is not None and x.index == i.index)
        return plain("X[I]", SERIES, X=x, I=i if is_aligned else as_array(i))
    return plain("X.iloc[I]", SCALAR if _is_single(place) else SERIES, X=x, I=place)


@rule(["r.at(X)[I]", "r.item(X, I)"], X=_is_series)
def series_element(it: Site, x: Value, i: Value) -> Value | None:
    if it.facts.has_na and not x.facts.has_na:
        return None
    if i.facts.is_number and i.facts.high < 0:
        return _series_without(it, x, i)
    part = _in_series(x, i)
    if part is None:
        return None
    if part.form is SCALAR and it.facts.has_labels:  # it is printed with its name
        part.node.slice = ast.List([part.node.slice], ast.Load())
        return part.but(form=SERIES, dtype=x.dtype)
    index = None if x.index is None or not i.is_cheap else (x.index, i.code, it.node.lineno)
    return part.but(form=SCALAR if part.form is SCALAR else SERIES, dtype=x.dtype, index=index)


def _series_without(it: Site, x: Value, i: Value) -> Value | None:
    if i.constant == -1:
        return plain("X.iloc[1:]", SERIES, dtype=x.dtype, X=x)
    dropped = negated(i)
    place = dropped and positions(dropped, as_slice=False)
    if place is not None and it.facts.has_labels and x.is_cheap:
        return plain("X.drop(X.index[I])", SERIES, dtype=x.dtype, X=x, I=place)
    rest = _without(as_array(x), i, None)
    return rest and rest.but(dtype=x.dtype)


@rule("X = r.changed(X)[I].to(NEW)", X=_is_series)
def assigned_in_series(it: Site, x: Value, i: Value, new: Value) -> Value | None:
    target, one = _in_series(x, i), _one_value(or_nan(new))
    if target is None or one is None or it.facts.total_size != x.facts.total_size or x.variable is None:
        return None
    are_words = x.facts.type == new.facts.type == "character"
    if not (are_words or (it.facts.is_number and _makes_room(it, x, one))):
        return None
    return plain("TARGET = NEW", SERIES, dtype=x.dtype, index=x.index, TARGET=target, NEW=one)


@rule("r.at(X)[*PLACES,]", X=_is_array)
def block(it: Site, x: Value, places: list[Value]) -> Value | None:
    dtype = x.dtype
    for axis, i in enumerate(places):
        if i.facts.runs and i.facts.high < 0 and i.facts.is_number:
            rest = _without(x, i, axis) if axis < 2 else None
            if rest is None:
                return None
            x, places = rest.but(facts=x.facts), [*places[:axis], Value(ast.Slice()), *places[axis + 1 :]]
    found = [_place(x, i, axis) for axis, i in enumerate(places)]
    chosen = [place for place in found if place is not None]
    if len(chosen) < len(found) or (
        len(chosen) > 2 and not all(_is_single(p) or isinstance(p.node, ast.Slice) for p in chosen)
    ):
        return None
    left = sum(not _is_single(place) for place in chosen)
    result = x if all(place.is_everything for place in chosen) else _subscript(x, chosen)
    if left == 2 and it.facts.kind == "vector":  # R drops a dimension of length one
        result = plain("X.ravel()", X=result)
    elif it.facts.kind != ("vector", "vector", "matrix", "array")[min(left, 3)]:
        return None
    is_view = left and all(_is_single(place) or isinstance(place.node, ast.Slice) for place in chosen)
    return Value(result.node, ARRAY if left else SCALAR, dtype=dtype, shares=x.shares if is_view else frozenset())


def appended(it: Site, x: Value, new: Value) -> Value | None:
    """A vector or list that grows one element at a time is a Python list."""
    if x.variable is None or it.facts.has_labels or it.facts.classes != ():
        return None
    x.variable.wanted, x.variable.start = "list", plain("[]", LIST)
    if x.form is not LIST:
        return None
    members = it.holding(x, "", new) if it.facts.kind == "list" else {}
    return plain("X.append(NEW)", LIST, X=x, NEW=kept(new)).but(members=members)


def is_next(it: Site, x: Value, i: Value) -> bool:
    """Whether the subscript was one past the end, every time."""
    grows = it.facts.total_size == x.facts.total_size + it.facts.runs
    return grows and count(i) and i.facts.total == it.facts.total_size


def _one_value(x: Value) -> Value | None:
    if x.form is SCALAR:
        return x
    is_one = x.facts.shortest == x.facts.longest == 1 and x.facts.is_number
    if is_one and x.form in ARRAY | SERIES:
        return x.but(node=plain("X.item()", X=x).node, form=SCALAR, shares=frozenset())
    return x.but(node=plain("float(X)", X=x).node, form=SCALAR, dtype="float") if is_one and x.form is R else None


@rule(["X = r.c(X, NEW)", "X = r.append(X, NEW)"])
def grown(it: Site, x: Value, new: Value) -> Value | None:
    is_in_loop = it.facts.runs > 1
    if it.facts.kind != "vector" or not is_in_loop or it.facts.type != new.facts.type:
        is_number = it.facts.kind == "vector" and is_in_loop and it.facts.type == "double" and new.facts.is_number
        if not is_number:
            return None
    one = _one_value(new)
    return one and appended(it, x, one)


@rule(["X = r.changed(X)[I].to(NEW)", "X = r.with_item(X, I, NEW)"])
def assigned_element(it: Site, x: Value, i: Value, new: Value) -> Value | None:
    if it.facts.kind == "vector" and is_next(it, x, i):
        one = _one_value(or_nan(new))
        return one and appended(it, x, one)
    if x.facts.kind != "vector" and not (truths(i) and i.facts.kind == "matrix" and new.facts.is_single):
        return None
    return _assignment(it, x, [_place(x, i)], new)


@rule("X = r.changed(X)[*PLACES,].to(NEW)")
def assigned_block(it: Site, x: Value, places: list[Value], new: Value) -> Value | None:
    return _assignment(it, x, [_place(x, i, axis) for axis, i in enumerate(places)], new)


def _assignment(it: Site, x: Value, found: list[Value | None], new: Value) -> Value | None:
    places = [place for place in found if place is not None]
    is_same_size = it.facts.total_size == x.facts.total_size
    if len(places) < len(found) or not (_is_array(x) and is_same_size and it.facts.is_bare and x.variable):
        return None
    left = sum(not _is_single(place) for place in places)
    new = or_nan(new)
    value = _one_value(new) or (_spread(new, left, places) if left else None)
    if value is None or (x.form is LIST and left) or not _makes_room(it, x, value):
        return None
    return plain("TARGET = NEW", x.form, dtype=x.dtype, TARGET=_subscript(x, places), NEW=value)


def _spread(new: Value, dimensions: int, places: list[Value]) -> Value | None:
    """Several values, in the shape of the part that they go to."""
    if new.form is R and new.facts.is_number:
        new = as_array(new)
    if new.form not in NUMPY | LIST | RANGE:
        return None
    sizes = [place.facts.total_size for place in places if not place.is_everything and not truths(place)]
    if len(places) == len(sizes) == 1 and sizes[0] != new.facts.total_size:
        return None
    if dimensions == 1 and new.facts.kind == "matrix":
        return new.but(node=plain("X.ravel()", X=new).node) if new.form is ARRAY else None
    return new if (dimensions == 2) == (new.facts.kind == "matrix") else None


def _makes_room(it: Site, x: Value, new: Value) -> bool:
    """R widens a vector's type to take a value. An array must have the wide type from the start."""
    assert x.variable is not None
    if it.facts.type == "character":
        x.variable.wanted = x.variable.wanted or "object"
        return (x.dtype == "object" or x.form is LIST) and not it.facts.has_na and new.facts.type == x.facts.type
    if x.form is LIST or x.dtype == "float":
        return it.facts.is_number
    if x.facts.type == new.facts.type == "logical" or (x.dtype == new.dtype == "int"):
        return not it.facts.has_na
    x.variable.wanted = x.variable.wanted or "float"
    return False


for _name, _slice in (("head", "X[:N]"), ("tail", "X[-N:]")):

    @rule(f"r.{_name}(X, N)", X=_is_array, N=lambda n: count(n) and n.dtype == "int" and n.facts.low > 0)
    def end(x: Value, n: Value | None = None, template: str = _slice) -> Value:
        return plain(template, ARRAY, dtype=x.dtype, X=as_numpy(x), N=n or 6).but(shares=x.shares)

    @rule(f"r.{_name}(X, N)", X=_is_series, N=lambda n: count(n) and n.dtype == "int")
    def series_end(x: Value, n: Value | None = None, method: str = _name) -> Value:
        return plain(f"X.{method}(N)", SERIES, dtype=x.dtype, X=x, N=n or 6)
