"""R's vectors with names, as Series."""

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import as_array, listed, numbers, vector
from rlearn.porter.plain.table import row, rule
from rlearn.porter.plain.values import ARRAY, LIST, RANGE, SCALAR, SERIES, Value, plain


def _is_named(x: Value) -> bool:
    """With names that are words: an index of row numbers counts from 0, where R's names count from 1."""
    names = x.facts.names
    return numbers(SERIES, "vector")(x) and x.facts.has_labels and bool(names) and not str(names and names[0]).isdigit()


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
