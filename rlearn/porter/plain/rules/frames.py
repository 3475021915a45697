"""Reading, making and joining frames, and asking about them."""

import ast
import keyword
import re
from dataclasses import replace
from typing import Any

from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import (
    PICKED,
    arguments,
    as_column,
    calls,
    frame,
    has_rows_of,
    is_all_numbers,
    is_numbered,
    is_true,
    listed,
    masked,
    numbering,
    one_or_list,
    reached_by,
    series,
    spelled_names,
    tabular,
    takers,
)
from rlearn.porter.plain.handing import as_frame
from rlearn.porter.plain.needs import as_int, spelled_out, word
from rlearn.porter.plain.rules.frame_subscripts import key_of
from rlearn.porter.plain.table import helper_name, matched, row, rule
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, SCALAR, SERIES, R, Value, plain

_READ_ALIKE = (
    "header",
    "sep",
    "quote",
    "dec",
    "row_names",
    "col_names",
    "na_strings",
    "nrows",
    "skip",
    "strings_as_factors",
    "check_names",
    "strip_white",
    "comment_char",
)
_DATE = re.compile(r"\s*\d{1,4}[-/. ]\w{1,9}[-/., ]+\d{1,4}|\s*[A-Za-z]{3,9}\.? \d{1,2},? \d{4}")
_QUANTITY = re.compile(r"\W*\d[\d.,' ]*\W*")
_BLIND_TO_OMISSIONS = """length sum mean median sd var min max range quantile iqr t_test wilcox_test shapiro_test hist
    boxplot qqnorm qqline density""".split()


@rule("r.data(NAME, PACKAGE)")
def data_set(it: Site, name: Value, package: Value | None = None) -> Value | None:
    if it.facts.kind != "frame" or name.constant == "longley":  # whose rows R names by year
        return None
    return plain("rl.data(*NAMES)", FRAME, NAMES=[name, package] if package else [name])


def _enter_reader(function: str) -> None:
    @rule(f"r.{function}(FILE, **OPTIONS)", FILE=word)
    def read(it: Site, file: Value, options: dict[str, Value]) -> Value | None:
        """rlearn's readers respell dates, and make numbers of text such as "$1,200", which R leaves alone."""
        texts = [part.example or (part.levels or [""])[0] for part in it.facts.parts.values()]
        given: dict[str, Any] = arguments(options)
        if any(_DATE.match(text) for text in texts):
            given["date_format"] = ""
        if any(text != text.strip() for text in texts):
            given["strip_white"] = False
        has_quantities = any(
            _QUANTITY.fullmatch(text) and not _DATE.match(text) and not text.isdigit() for text in texts
        )
        if has_quantities or not options.keys() <= set(_READ_ALIKE) or len(texts) < 2:
            return None
        if "strings_as_factors" in options and options["strings_as_factors"].constant is False:
            del given["strings_as_factors"]
        return plain(f"rl.{function}(FILE, **OPTIONS)", FRAME, FILE=file, OPTIONS=given)


for _function in ("read_csv", "read_csv2", "read_table"):
    _enter_reader(_function)


def _in_order(it: Site, parts: list[Value], named: dict[str, Value]) -> list[Value]:
    """A call's arguments, including those that the literal port names in dicts."""
    columns: list[Value] = []
    for part in parts:
        columns += map(it.value, part.literal.values) if isinstance(part.literal, ast.Dict) else [part]
    return [*columns, *named.values()]


def _named_columns(it: Site, parts: list[Value], named: dict[str, Value]) -> dict[str, Value] | None:
    """The columns of a call like `data.frame(a, b = 1:3)`, under the names that R gave them."""
    columns, names = _in_order(it, parts, named), it.facts.names
    if names is None or len(names) != len(columns) or len(set(names)) < len(names):
        return None
    return dict(zip(names, columns, strict=True))


def _common_source(columns: dict[str, Value]) -> Any:
    """The frame that has all these columns under these names."""
    found = [matched(f"D[{name!r}]", x.node) if x.form is SERIES else None for name, x in columns.items()]
    frames = {ast.dump(part["D"]): part["D"] for part in found if part}
    return frames.popitem()[1] if all(found) and len(frames) == 1 else None


row("r.data_frame()", "pd.DataFrame()", FRAME)


@rule("r.cbind(*PARTS, **NAMED)")
def side_by_side(it: Site, parts: list[Value], named: dict[str, Value]) -> Value | None:
    """Vectors and matrices with the same names for their rows, such as estimates and their intervals."""
    given = _in_order(it, parts, named)
    names, blocks = list(it.facts.names or ()), []
    if it.facts.kind != "matrix" or not it.facts.has_row_labels or not any(x.form is FRAME for x in given):
        return None
    for x in given:
        if x.form is FRAME and x.facts.has_row_labels and x.facts.names:
            blocks.append(x)
            del names[: len(x.facts.names)]
        elif x.form is SERIES and x.facts.has_labels and names:
            blocks.append(plain("X.rename(NAME)", X=x, NAME=names.pop(0)))
        else:
            return None
    return plain("pd.concat(BLOCKS, axis=1)", FRAME, index=it.node, BLOCKS=blocks)


@rule(["r.data_frame(*PARTS, strings_as_factors=AS_FACTORS, **NAMED)", "r.cbind(*PARTS, **NAMED)"])
def made(it: Site, parts: list[Value], named: dict[str, Value], as_factors: Value | None = None) -> Value | None:
    """R takes the rows' names from the first column that has names."""
    columns = _named_columns(it, parts, named)
    is_matrix = it.facts.kind == "matrix"
    if not columns or (is_matrix and not (it.facts.is_number and all(columns))):
        return None
    if is_matrix and any(x.facts.kind != "vector" or x.facts.classes != () for x in columns.values()):
        return None
    first = next((x for x in columns.values() if it.engine.observed.get(x.literal, x.facts).has_labels), None)
    if first is not None and first.form is not SERIES:
        return None
    index = numbering(it.facts) if first is None else first.index or it.node
    if (source := _common_source(columns)) is not None and all(x.index == index for x in columns.values()):
        return plain("D[NAMES]", FRAME, index=index, D=source, NAMES=list(columns)).but(shares=PICKED)
    written: dict[str, Any] = {}
    for name, x in columns.items():
        is_text = is_true(as_factors) and x.facts.type == "character"
        written[name] = as_column(it, x.but(index=index) if x is first else x, index, it.facts)
        if written[name] is None:
            return None
        if is_text:
            written[name] = plain("rl.factor(X)" if first is None else "rl.factor(X).array", ARRAY, X=written[name])
    if all(x.form is SCALAR for x in written.values()):
        written = {name: plain("[X]", X=x) for name, x in written.items()}
    return plain("pd.DataFrame(COLUMNS)", FRAME, index=index, COLUMNS=written)


@rule(["r.data_frame(D, *PARTS, **NAMED)", "r.cbind(D, *PARTS, **NAMED)", "r.bind_cols(D, *PARTS, **NAMED)"], D=frame)
def widened(it: Site, d: Value, parts: list[Value], named: dict[str, Value]) -> Value | None:
    before, after = d.facts.names, it.facts.names
    if not before or not after or after[: len(before)] != before or not has_rows_of(d.facts, it.facts):
        return None
    if not parts and not named:
        return as_frame(d)
    if not named and all(tabular(part) for part in parts) and len(set(after)) == len(after):
        frames = [x if x.index == d.index else plain("X.set_axis(D.index)", X=x, D=d) for x in parts]
        is_as_named = after == tuple(name for x in (d, *parts) for name in x.facts.names or ())
        return plain("pd.concat(FRAMES, axis=1)", FRAME, index=d.index, FRAMES=[d, *frames]) if is_as_named else None
    added = [as_column(it, x, d.index, d.facts) for x in (*parts, *named.values())]
    if None in added or len(before) + len(added) != len(set(after)):
        return None
    return assigned(d, dict(zip(after[len(before) :], added, strict=True)))


def assigned(d: Value, columns: dict[str, Any]) -> Value:
    """`assign`, with a dict if a name cannot be a keyword."""
    written = plain("D.assign(**COLUMNS)", FRAME, index=d.index, D=d, COLUMNS=columns)
    if not all(name.isidentifier() and not keyword.iskeyword(name) and name != "self" for name in columns):
        written.node.keywords = [ast.keyword(None, plain("X", X=columns).node)]
    return written


@rule("r.rbind(**ROWS)")
def named_rows(it: Site, rows: dict[str, Value]) -> Value | None:
    names = it.facts.names
    are_alike = all(series(x) and x.facts.is_number and x.facts.names == names for x in rows.values())
    if not rows or not are_alike or not names or len(set(names)) < len(names) or it.facts.kind != "matrix":
        return None
    return plain("pd.DataFrame(ROWS).T", FRAME, index=it.node, ROWS=rows)


@rule(["r.rbind(*FRAMES)", "r.bind_rows(*FRAMES)"])
def stacked(it: Site, frames: list[Value]) -> Value | None:
    """pandas passes over None and a frame without columns, as R does."""
    if len(frames) < 2 or not all(x.form in FRAME | R and x.facts.kind == "frame" and x.facts.parts for x in frames):
        return None
    kinds = [{name: part.levels for name, part in x.facts.parts.items()} for x in frames]
    if any(kind != kinds[0] for kind in kinds):
        return None
    is_renumbered = is_numbered(it.facts) or (it.facts.shape is None and not it.facts.has_labels)
    return plain("pd.concat(FRAMES, ignore_index=True)" if is_renumbered else "pd.concat(FRAMES)", FRAME, FRAMES=frames)


@rule("r.merge(X, Y, by=BY, all=ALL, all_x=ALL_X, all_y=ALL_Y)", X=frame, Y=frame)
def merged(it: Site, x: Value, y: Value, by: Any = None, all: Any = None, all_x: Any = None, all_y: Any = None) -> Any:
    """R sorts the rows by their keys, which it moves to the front."""
    shared = [name for name in x.facts.names or () if name in (y.facts.names or ())]
    keys = shared if by is None else spelled_names(by)
    if not keys or not it.facts.names or not set(keys) <= set(shared):
        return None
    sides = (is_true(all) or is_true(all_x), is_true(all) or is_true(all_y))
    how = {(True, True): "outer", (True, False): "left", (False, True): "right"}.get(sides)
    joined = joined_by(x, y, keys, how=how, sort=True)
    if list(x.facts.names or ())[: len(keys)] == keys:
        return joined
    return plain("X[NAMES]", FRAME, X=joined, NAMES=list(it.facts.names)).but(shares=PICKED)


@rule("r.merge(X, Y, by_x=LEFT, by_y=RIGHT, all_x=ALL_X)", X=frame, Y=frame, LEFT=spelled_out, RIGHT=spelled_out)
def merged_by_two_names(it: Site, x: Value, y: Value, left: Value, right: Value, all_x: Any = None) -> Any:
    names = y.facts.names
    if not (word(left) and word(right) and names) or (left.constant in names and left.constant != right.constant):
        return None
    facts = replace(y.facts, names=tuple(left.constant if name == right.constant else name for name in names))
    renamed = plain("Y.rename(columns={RIGHT: LEFT})", FRAME, Y=y, LEFT=left, RIGHT=right).but(facts=facts)
    return merged(it, x, y if left.constant == right.constant else renamed, left, all_x=all_x)


def joined_by(x: Value, y: Value, keys: list[str], **options: Any) -> Value:
    if set(x.facts.names or ()) & set(y.facts.names or ()) - set(keys):
        options["suffixes"] = [".x", ".y"]
    return plain("X.merge(Y, on=KEYS, **OPTIONS)", FRAME, X=x, Y=y, KEYS=one_or_list(keys), OPTIONS=options)


@rule(["r.as_data_frame(X)", "r.data_frame(X)", "r.as_matrix(X)", "r.data_matrix(X)"], X=tabular)
def converted(it: Site, x: Value) -> Value | None:
    if it.facts.kind == "matrix" and it.facts.is_bare and is_all_numbers(x):
        return plain("X.to_numpy(float)", ARRAY, dtype="float", X=x)
    if it.facts.names != x.facts.names or (it.facts.kind == "matrix" and not is_all_numbers(x)):
        return None
    return as_frame(x).but(variable=None)


@rule(["r.as_data_frame(X)", "r.data_frame(X)"], X=lambda x: x.form is ARRAY and x.facts.kind == "matrix")
def from_matrix(it: Site, x: Value) -> Value | None:
    names = it.facts.names
    is_short = names is not None and len(names) <= 12 and is_numbered(it.facts)
    return plain("pd.DataFrame(X, columns=NAMES)", FRAME, X=x, NAMES=list(names or ())) if is_short else None


@rule("r.expand_grid(**NAMED)")
def grid(it: Site, named: dict[str, Value]) -> Value | None:
    if len(named) != 1 or not all(x.facts.is_number for x in named.values()):
        return None
    return made(it, [], named)


@rule("r.na_omit(D)", D=frame)
def complete_rows(it: Site, d: Value) -> Value | None:
    """R's `str` lists the rows that were left out."""
    described = (it.engine.facts_of(node.args[0]) for node in calls(it, "str", "attr", "attributes") if node.args)
    if any("omitted" in facts.attrs for facts in described) and "omitted" in it.facts.attrs:
        return None
    template = "D.dropna(ignore_index=True)" if it.facts.is_tibble else "D.dropna()"
    return plain(template, FRAME, D=d).but(shares=PICKED)


@rule("r.na_omit(X)", X=lambda x: x.form is SERIES and x.facts.kind == "vector" and x.facts.classes == ())
def complete_values(it: Site, x: Value) -> Value | None:
    """R prints the places of the values that were left out, and arithmetic passes them on."""
    reached = reached_by(it, lambda taker, _: helper_name(taker) in _BLIND_TO_OMISSIONS)
    if reached is None:
        return None
    for node in reached:
        it.engine.facts[node] = replace(it.engine.facts_of(node), has_attributes=False)
    return plain("X.dropna()", SERIES, dtype=x.dtype, index=it.node, X=x)


@rule("r.unique(D)", D=frame)
def distinct_rows(it: Site, d: Value) -> Value:
    template = "D.drop_duplicates(ignore_index=True)" if it.facts.is_tibble else "D.drop_duplicates()"
    return plain(template, FRAME, D=d).but(shares=PICKED)


def _enter_end(end: str) -> None:
    @rule(f"r.{end}(D, N)", D=lambda d: tabular(d) or d.form is SERIES, N=lambda n: n.form is SCALAR)
    def rows_at_the_end(it: Site, d: Value, n: Value | None = None) -> Value | None:
        if end == "tail" and d.facts.kind == "matrix" and not d.facts.has_row_labels:
            return None
        form = SERIES if d.form is SERIES else FRAME
        written = plain(f"D.{end}(N)", form, index=it.facts.index or it.node, D=d, N=6 if n is None else as_int(n))
        return written.but(shares=d.shares | PICKED)


_enter_end("head")
_enter_end("tail")

row(["r.nrow(D)", "r.n_rows(D)", "r.at(r.dim(D))[1]"], "len(D)", SCALAR, "int", D=tabular)
row(["r.ncol(D)", "r.n_cols(D)", "r.at(r.dim(D))[2]"], "D.shape[1]", SCALAR, "int", D=tabular)
row("r.length(D)", "D.shape[1]", SCALAR, "int", D=frame)
row("r.dim(D)", "D.shape", LIST, "int", D=tabular)
row("r.names(D)", "list(D.columns)", LIST, D=frame)
row("r.colnames(D)", "list(D.columns)", LIST, D=tabular)
row(["r.rownames(D)", "r.row_names(D)"], "list(D.index)", LIST, D=lambda d: frame(d) and d.facts.has_labels)
row("r.not_(r.is_na(X))", "X.notna()", "X", X=series)
row("r.sum(r.is_na(D))", "D.isna().sum().sum()", SCALAR, "int", D=tabular)
row(["r.any(r.is_na(D))", "r.any_na(D)"], "D.isna().any(axis=None)", SCALAR, D=tabular)


def _enter_test_of_rows(pattern: str, template: str) -> None:
    rule(pattern, D=frame)(lambda d: plain(template, SERIES, index=d.index, D=d))


_enter_test_of_rows("r.complete_cases(D)", "D.notna().all(axis=1)")
_enter_test_of_rows("r.not_(r.complete_cases(D))", "D.isna().any(axis=1)")
_enter_test_of_rows("r.duplicated(D)", "D.duplicated()")


@rule(["r.is_in(r.names(D), NAMES)", "r.is_in(r.colnames(D), NAMES)"], D=frame)
def among_the_names(d: Value, names: Value) -> Value | None:
    names = listed(names)
    return plain("D.columns.isin(NAMES)", ARRAY, D=d, NAMES=names) if names.form in LIST | ARRAY else None


@rule(["r.at(r.names(D))[I]", "r.at(r.colnames(D))[I]"], D=tabular)
def some_names(it: Site, d: Value, i: Value) -> Value | None:
    return _some_labels(it, "columns", d, i)


@rule(["r.at(r.rownames(D))[I]", "r.at(r.row_names(D))[I]"], D=lambda d: frame(d) and d.facts.has_labels)
def some_row_names(it: Site, d: Value, i: Value) -> Value | None:
    return _some_labels(it, "index", d, i)


def _some_labels(it: Site, axis: str, d: Value, i: Value) -> Value | None:
    key = key_of(it, i, i.index)
    if key is None or key.kind == "labels" or it.facts.has_na:
        return None
    if key.is_single:
        return plain(f"D.{axis}[I]", SCALAR, D=d, I=key.value)
    step = ".delete(I)" if key.kind == "without positions" else "[I]"
    return plain(f"list(D.{axis}{step})", LIST, D=d, I=key.value)


@rule("r.set_colnames(X, NAMES)", X=lambda x: x.form is ARRAY and x.facts.kind == "matrix" and x.facts.is_number)
def with_column_names(it: Site, x: Value, names: Value) -> Value | None:
    """Only on its way to become a frame: the rules for matrices are those of arrays."""
    if R in listed(names).form or it.facts.has_row_labels:
        return None
    if not all(helper_name(node) in ("as_data_frame", "data_frame", "head", "write_csv") for node in takers(it)):
        return None
    return plain("pd.DataFrame(X, columns=NAMES)", FRAME, X=x, NAMES=listed(names))


@rule("r.is_na(D)", D=tabular)
def gaps(it: Site, d: Value) -> Value | None:
    return None if isinstance(it.parent, ast.Subscript) else plain("D.isna()", FRAME, index=d.index, D=d)


@rule("r.with_(D, EXPRESSION)", D=lambda d: frame(d) and isinstance(d.node, ast.Name))
def with_columns(it: Site, d: Value, expression: Value) -> Value | None:
    body = masked(it, expression, d)
    return None if body is None or isinstance(body.node, list) else body
