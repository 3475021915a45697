"""Changes to a frame, made in place."""

import ast
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import as_column, frame, in_order_of, listed, shows_types, spelled
from rlearn.porter.plain.needs import number, positions, word
from rlearn.porter.plain.rules.frame_subscripts import Key, column_key, key_of
from rlearn.porter.plain.rules.frame_summaries import applied_to_columns
from rlearn.porter.plain.table import matched, rule
from rlearn.porter.plain.values import ARRAY, FRAME, SCALAR, SERIES, R, Value, plain


def _is_plain(d: Value) -> bool:
    return d.form is FRAME


def _changed(template: str, d: Value, **parts: Any) -> Value:
    return plain(template, FRAME, index=d.index, D=d, **parts)


def _new_value(v: Value) -> Value | None:
    """One value to store in some cells."""
    if v.facts.is_single and v.facts.has_na:
        return plain("np.nan", SCALAR).but(facts=v.facts)
    return v if v.form is SCALAR else None


def _widening(it: Site, d: Value, name: Any) -> str | None:
    """The type that a column needs before it can take new values: "" for none, and None if R's change is another."""
    before, after = d.facts.parts.get(name), it.facts.parts.get(name)
    if before is None or after is None or before.kind != after.kind:
        return None
    if before.type == "character" or before.kind == "factor":
        return "" if (before.type, before.levels) == (after.type, after.levels) else None
    if after.type == "character" or (before.type == "logical") != (after.type == "logical"):
        return None
    gains_decimals = before.is_whole and (not after.is_whole or after.has_na > before.has_na)
    return "float" if gains_decimals or (before.type != after.type and shows_types(it)) else ""


def _stored_in_rows(it: Site, d: Value, rows: Key | None, name: Value, v: Value) -> Value | None:
    new, widening = _new_value(v), _widening(it, d, name.constant)
    if new is None and v.form in ARRAY | SERIES and rows is not None and rows.kind == "mask":
        new = in_order_of(None, v)
    if rows is None or new is None:
        return None
    is_new = name.constant not in (d.facts.names or [name.constant]) and rows.kind == "mask"
    places = {"mask": "I", "labels": "I", "positions": "D.index[I]"}.get(rows.kind)
    if places is None or (widening is None and not is_new):
        return None
    steps = ["D[NAME] = D[NAME].astype(float)"] if widening else []
    return _changed("\n".join([*steps, f"D.loc[{places}, NAME] = V"]), d, I=rows.value, NAME=name, V=new)


def _rows_to_change(it: Site, d: Value, i: Value) -> Key | None:
    """R passes over an NA among the tests."""
    if which := matched("r.which(TEST)", i.literal):
        i = it.value(which["TEST"])
    if i.form is SERIES and i.facts.type == "logical":
        return Key("mask", in_order_of(d.index, i))
    return key_of(it, i, d.index)


@rule("D = r.with_field(D, NAME, r.changed(COLUMN)[I].to(V))", D=_is_plain)
def part_of_a_column(it: Site, d: Value, name: Value, column: Value, i: Value, v: Value) -> Value | None:
    if ast.unparse(column.literal) not in (f"{d.code}[{name.code}]", f"r.field({d.code}, {name.code})"):
        return None
    gaps = matched("r.is_na(X)", i.literal)
    widening = _widening(it, d, name.constant)
    if gaps and ast.dump(gaps["X"]) == ast.dump(column.literal) and v.form is SCALAR and widening is not None:
        old = "D[NAME].astype(float)" if widening else "D[NAME]"
        return _changed(f"D[NAME] = {old}.fillna(V)", d, NAME=name, V=v)
    return _stored_in_rows(it, d, _rows_to_change(it, d, i), name, v)


@rule(["D = r.with_field(D, NAME, V)", "D = r.with_item(D, NAME, V)"], D=_is_plain, NAME=word)
def whole_column(it: Site, d: Value, name: Value, v: Value) -> Value | None:
    if d.facts.kind != "frame":
        return None
    if v.facts.kind == "null":
        return _changed("D = D.drop(columns=NAME)", d, NAME=name) if name.constant in (d.facts.names or ()) else None
    new = _new_value(v) if v.facts.is_single and v.facts.has_na else as_column(it, v, d.index, d.facts)
    return new and _changed("D[NAME] = V", d, NAME=name, V=new)


@rule("D = r.changed(D)[r.is_na(D)].to(V)", D=_is_plain, V=lambda v: v.form is SCALAR)
def filled(it: Site, d: Value, v: Value) -> Value | None:
    gaps = [name for name, part in d.facts.parts.items() if part.has_na]
    if any(_widening(it, d, name) != "" for name in gaps):
        return None
    return _changed("D = D.fillna(V)", d, V=v)


@rule("D = r.changed(D)[D == CODE].to(r.NA)", D=_is_plain, CODE=lambda x: x.form is SCALAR)
def marked_as_missing(it: Site, d: Value, code: Value) -> Value | None:
    changed = [part for name, part in d.facts.parts.items() if it.facts.parts.get(name, part).has_na > part.has_na]
    if any(part.kind == "factor" or part.is_number != code.facts.is_number for part in changed):
        return None
    return _changed("D = D.replace(CODE, np.nan)", d, CODE=code)


@rule(["D = r.changed(D)[:, J].to(V)", "D = r.changed(D)[J].to(V)"], D=_is_plain)
def whole_columns(it: Site, d: Value, j: Value, v: Value) -> Value | None:
    columns = column_key(it, d, j) if j.facts.kind == "vector" and d.facts.kind == "frame" else None
    if columns is None:
        return None
    names = {
        "all": "D.columns",
        "labels": "J",
        "without labels": "D.columns.drop(J)",
        "without positions": "D.columns.delete(J)",
    }.get(columns.kind, "D.columns[J]")
    if (each := matched("r.lapply(PART, FUN)", v.literal)) and frame(it.value(each["PART"])):
        v = applied_to_columns(it, it.value(each["PART"]), it.value(each["FUN"]), FRAME) or v
    if columns.is_single and v.facts.kind in ("vector", "factor"):
        new = as_column(it, v, d.index, d.facts)
    elif v.form is FRAME and v.index == d.index and not columns.is_single:
        new = v
    else:
        return None
    return new and _changed(f"D[{names}] = V", d, J=columns.value, V=new)


@rule("D = r.changed(D)[r.is_na(r.at(D)[:, J]), J].to(V)", D=_is_plain, V=number)
def gaps_of_any_column(d: Value, j: Value, v: Value) -> Value | None:
    """As in a loop over the columns. One that has no gaps keeps its type."""
    if j.form is not SCALAR or j.constant is not None or v.facts.type != "double" or d.facts.kind != "frame":
        return None
    place = j if word(j) else positions(j)
    name, old = ("J", "D[J]") if word(j) else ("D.columns[J]", "D.iloc[:, J]")
    return place and _changed(f"if {old}.hasnans:\n    D[{name}] = {old}.astype(float).fillna(V)", d, J=place, V=v)


@rule("D = r.changed(D)[I, J].to(V)", D=_is_plain)
def cells(it: Site, d: Value, i: Value, j: Value, v: Value) -> Value | None:
    columns = column_key(it, d, j)
    keeps_its_rows = d.facts.total_rows == it.facts.total_rows
    if columns is None or columns.kind != "labels" or columns.value.constant is None or not keeps_its_rows:
        return None
    return _stored_in_rows(it, d, _rows_to_change(it, d, i), columns.value, v)


@rule(["D = r.set_names(D, NAMES)", "D = r.set_colnames(D, NAMES)"], D=_is_plain)
def renamed(it: Site, d: Value, names: Value) -> Value | None:
    before, after = d.facts.names, it.facts.names
    is_spelled = (new := matched("r.changed(OLD)[I].to(NEW)", names.literal)) and spelled(new["NEW"])
    if is_spelled and before and after and len(set(before)) == len(before):
        changes = {old: name for old, name in zip(before, after, strict=True) if old != name}
        return _changed("D = D.rename(columns=CHANGES)", d, CHANGES=changes)
    is_whole = names.facts.type == "character" and d.facts.shape and names.facts.shape == d.facts.shape[1:]
    if not is_whole or R in listed(names).form or names.form is SCALAR:
        return None
    return _changed("D.columns = NAMES", d, NAMES=listed(names))


@rule(["D = r.set_rownames(D, NAMES)", "D = r.set_row_names(D, NAMES)"], D=_is_plain)
def rows_renamed(it: Site, d: Value, names: Value) -> Value | None:
    if names.facts.kind == "null" and d.facts.kind == "frame":
        return plain("D = D.reset_index(drop=True)", FRAME, index=it.facts.index, D=d)
    if names.facts.type != "character" or R in listed(names).form or names.form is SCALAR:
        return None
    labels = in_order_of(None, listed(names))
    return plain("D.index = NAMES", FRAME, index=it.facts.index or it.node, D=d, NAMES=labels)
