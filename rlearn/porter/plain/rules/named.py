"""R's vectors with names as Series, and its matrices with names as frames."""

import string

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import spelled, takers
from rlearn.porter.plain.needs import as_array, count, listed, number, numbers, positions, spelled_out, vector, word
from rlearn.porter.plain.rules.building import matrix
from rlearn.porter.plain.table import helper_name, row, rule
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, RANGE, SCALAR, SERIES, Value, plain


def _is_named(x: Value) -> bool:
    """With names that are words: an index of row numbers counts from 0, where R's names count from 1."""
    return numbers(SERIES, "vector", na=True)(x) and x.facts.has_labels and not x.facts.has_number_names


row("r.names(X)", "list(X.index)", LIST, X=_is_named)
for _name in ("min", "max"):
    _patterns = [f"r.names(r.which_{_name}(X))", f"r.at(r.names(X))[r.which_{_name}(X)]"]
    row(_patterns, f"X.idx{_name}()", SCALAR, X=_is_named)


@rule("r.set_names(X, NAMES)", X=numbers(ARRAY | SERIES | LIST | RANGE, "vector", na=True), NAMES=vector)
def with_names(it: Site, x: Value, names: Value) -> Value | None:
    if not it.facts.has_labels:
        return as_array(x)
    if names.facts.type != "character" or names.form is SCALAR or not names.facts.is_shaped_like(x.facts):
        return None
    return plain("pd.Series(X, index=NAMES)", SERIES, dtype=x.dtype, X=listed(x), NAMES=listed(names)).but(
        shares=x.shares
    )


@rule(["r.set_colnames(X, NAMES)", "r.set_rownames(X, NAMES)"], X=numbers(ARRAY, "matrix", na=True))
def with_one_axis_named(it: Site, x: Value, names: Value) -> Value | None:
    if not it.facts.has_labels:
        return x
    if names.form not in LIST | ARRAY or names.facts.type != "character":
        return None
    if it.facts.has_row_labels and not all(helper_name(node) == "set_colnames" for node in takers(it)):
        return None  # a frame would print numbers for the columns' names
    labels = {"index" if it.facts.has_row_labels else "columns": names}
    return plain("pd.DataFrame(X, **LABELS)", FRAME, dtype=x.dtype, X=x, LABELS=labels).but(shares=x.shares)


@rule("X = r.changed(X)[NAME].to(NEW)", NAME=word, NEW=number)
def assigned_by_name(it: Site, x: Value, name: Value, new: Value) -> Value | None:
    """A vector that starts empty, and gains an element for each name."""
    if x.variable is None or it.facts.kind != "vector" or it.facts.type != "double" or x.facts.shortest > 0:
        return None
    x.variable.start = plain("pd.Series(dtype=float)", SERIES, dtype="float")
    return plain("X[NAME] = NEW", SERIES, dtype="float", X=x, NAME=name, NEW=new) if x.form is SERIES else None


def _enter_alphabet(name: str, letters: str) -> None:
    @rule(f"r.at(r.{name})[I]")
    def some_letters(i: Value) -> Value | None:
        places = spelled(i.literal) or []
        if len(places) < 2 or not all(type(place) is int and 1 <= place <= len(letters) for place in places):
            return None
        return plain("list(LETTERS)", LIST, LETTERS="".join(letters[place - 1] for place in places))


_enter_alphabet("letters", string.ascii_lowercase)
_enter_alphabet("LETTERS", string.ascii_uppercase)


@rule("r.matrix(DATA, NROW, NCOL, BYROW, r.list(ROWS, COLUMNS))", NROW=count, NCOL=count, BYROW=spelled_out)
def labelled_matrix(
    it: Site,
    rows: Value,
    columns: Value,
    data: Value | None = None,
    nrow: Value | None = None,
    ncol: Value | None = None,
    byrow: Value | None = None,
) -> Value | None:
    grid = matrix(it, data, nrow, ncol, byrow)
    if grid is None or not it.facts.has_labels:
        return grid
    labels = {"index": rows, "columns": columns} if it.facts.has_row_labels else {"columns": columns}
    if not it.facts.is_number or not all(
        x.form in LIST | ARRAY and x.facts.type == "character" for x in labels.values()
    ):
        return None
    return plain("pd.DataFrame(GRID, **LABELS)", FRAME, dtype=grid.dtype, GRID=grid, LABELS=labels)


@rule("X = r.changed(X)[I, J].to(NEW)", X=numbers(FRAME, "matrix", na=True), I=count, J=count, NEW=number)
def assigned_cell(x: Value, i: Value, j: Value, new: Value) -> Value | None:
    places = [positions(i), positions(j)]
    if None in places or x.dtype != "float" or new.facts.type == "logical":
        return None
    return plain("X.iloc[*PLACES,] = NEW", FRAME, dtype="float", X=x, PLACES=places, NEW=new)


@rule("X = r.changed(X)[I, :].to(NEW)", X=numbers(FRAME, "matrix"), I=count, NEW=numbers(ARRAY | SERIES, "vector"))
def assigned_row(x: Value, i: Value, new: Value) -> Value | None:
    place = positions(i)
    if place is None or x.facts.type != "double" or x.facts.is_whole or new.facts.is_single:
        return None
    return plain("X.iloc[I] = NEW", FRAME, dtype=x.dtype, index=x.index, X=x, I=place, NEW=as_array(new))
