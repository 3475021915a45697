"""R's lists, as dicts where every element has a name and as lists where none has."""

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.needs import kept, member, positions, word
from rlearn.porter.plain.rules.subscripts import appended, is_next
from rlearn.porter.plain.table import row, rule
from rlearn.porter.plain.values import DICT, LIST, SCALAR, Value, joined, plain


def _is_list(x: Value) -> bool:
    return x.form is LIST and x.facts.kind == "list"


def _is_dict(x: Value) -> bool:
    return x.form is DICT


@rule("r.list(*PARTS, **NAMED)")
def new_list(it: Site, parts: list[Value], named: dict[str, Value]) -> Value | None:
    is_an_argument = not it.is_kept
    if is_an_argument or (parts and named) or any(part.code.startswith("{") for part in parts):
        return None
    if named:
        return plain("NAMED", DICT, NAMED={name: kept(x) for name, x in named.items()}).but(members=named)
    return plain("[*PARTS]", LIST, PARTS=[kept(x) for x in parts]).but(members={"": joined(parts)} if parts else {})


@rule(["r.field(X, NAME)", "r.item(X, NAME)"], X=_is_dict, NAME=word)
def entry(it: Site, x: Value, name: Value) -> Value | None:
    is_exact = name.constant is None or name.constant in x.facts.parts
    if it.facts.was_null or not is_exact:
        return None
    return member(x, name.constant).but(node=plain("X[NAME]", X=x, NAME=name).node)


@rule("r.item(X, I)", X=lambda x: _is_list(x) or _is_dict(x), I=lambda i: i.form is SCALAR)
def element(x: Value, i: Value) -> Value | None:
    place = positions(i)
    if place is None:
        return None
    if x.form is LIST:
        return member(x, None).but(node=plain("X[I]", X=x, I=place).node)
    if x.facts.names is None or place.constant is None:
        return None
    name = x.facts.names[place.constant]
    return member(x, name).but(node=plain("X[NAME]", X=x, NAME=name).node)


@rule(["X = r.with_field(X, NAME, NEW)", "X = r.with_item(X, NAME, NEW)"], NAME=word)
def assigned_entry(it: Site, x: Value, name: Value, new: Value) -> Value | None:
    if it.facts.kind != "list" or it.facts.classes != () or x.variable is None or new.facts.was_null:
        return None
    x.variable.start = plain("{}", DICT)
    if x.form is not DICT:
        return None
    return plain("X[NAME] = NEW", DICT, X=x, NAME=name, NEW=kept(new)).but(
        members=it.holding(x, name.constant or "", new)
    )


@rule("X = r.with_item(X, I, NEW)")
def assigned_element(it: Site, x: Value, i: Value, new: Value) -> Value | None:
    if it.facts.kind != "list" or new.facts.was_null or i.form is not SCALAR:
        return None
    if is_next(it, x, i):
        return appended(it, x, new)
    place = positions(i)
    if place is None or not _is_list(x) or it.facts.total_size != x.facts.total_size:
        return None
    return plain("X[I] = NEW", LIST, X=x, I=place, NEW=kept(new)).but(members=it.holding(x, "", new))


row("r.names(X)", "list(X)", LIST, X=lambda x: _is_dict(x) and x.facts.shortest > 0)
