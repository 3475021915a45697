"""rlearn's own functions in place of their twins in `r`, and a model's attributes in place of its `$` fields."""

import ast
import inspect
import re
from typing import Any

import rlearn
from rlearn.core.r_view import view_in
from rlearn.evaluation.r_view import leading_steps
from rlearn.language.registry import python_spelling
from rlearn.models.registry import FAMILIES
from rlearn.porter.plain.engine import Site
from rlearn.porter.plain.framing import (
    arguments,
    callee,
    factor,
    frame,
    in_order_of,
    is_all_numbers,
    is_flattened,
    is_only_shown,
    labels_called,
    listed,
    spelled_names,
    tabular,
    takers,
)
from rlearn.porter.plain.handing import RECORD, REPORT, TABLE, mark_of
from rlearn.porter.plain.needs import count, positions, shifted, truths, word
from rlearn.porter.plain.table import helper_name, matched, row, rule
from rlearn.porter.plain.values import ARRAY, FRAME, LIST, SCALAR, SERIES, Form, R, Value, constant, plain
from rlearn.r.adapter.attributes import attribute_for, returned_by
from rlearn.r.adapter.functions import LINKS, load_views
from rlearn.r.adapter.views import class_view

_SPELLED_ALIKE = re.compile(r"\w+(\$[\w.]+)?")  # what rlearn's tests can call their data, as R does
_ARRAYS = ("ndarray", "Floats", "Integers", "Booleans")
_IGNORING_SHAPE = ("mean", "sum", "rmse", "mae", "table", "with_field", "as_numeric", "as_vector", "length", "plot")


def model(x: Value) -> bool:
    return x.facts.kind == "object" and x.facts.cls is not None


def _form(it: Site, annotation: str = "") -> Form | None:
    """The form of rlearn's result, by what R's was and by the annotation of what gives it."""
    facts = it.engine.observed[it.node]
    is_labelled = facts.has_labels or facts.kind == "factor"
    if facts.was_null or facts.classes not in ((), ("factor",), ("ordered", "factor"), ("table",)):
        return None
    if facts.classes == ("table",):
        return R if annotation == "Table" else None
    if facts.kind == "frame" and annotation.startswith("dict"):
        return None
    if facts.kind in ("frame", "object"):
        return FRAME if facts.kind == "frame" else R
    if facts.kind == "matrix" and annotation in _ARRAYS:
        return None
    if facts.kind == "matrix":
        return FRAME if facts.names is not None or (facts.has_labels and annotation.endswith("DataFrame")) else None
    if facts.kind not in ("vector", "factor"):
        return None
    if annotation in ("float", "int") and facts.is_single:
        return None if facts.has_na else SCALAR
    if is_labelled or annotation.endswith("Series"):
        return SERIES
    if facts.is_single:
        return None if facts.has_na else SCALAR
    is_array = annotation in _ARRAYS
    return ARRAY if is_array else None


def _training_rows(it: Site) -> Any:
    """The index of a model's data, if its result has a value for each of those rows."""
    subject = it.value(it.node.args[0]) if it.node.args else None
    fits = [value.literal for value in subject.variable.assigned.values()] if subject and subject.variable else []
    if (
        len(fits) != 1
        or not callee(fits[0]).startswith("rl.")
        or any(part.arg == "subset" for part in fits[0].keywords)
    ):
        return None
    given = (it.engine.facts_of(node) for node in (*fits[0].args, *(part.value for part in fits[0].keywords)))
    data = next((facts for facts in given if facts.kind == "frame"), None)
    is_by_row = data is not None and data.total_rows == it.facts.total_rows and it.facts.total_rows > it.facts.runs * 20
    return data.index if data is not None and is_by_row and subject and model(subject) else None


def _result(it: Site, template: str, annotation: str = "", index: Any = None, **parts: Any) -> Value | None:
    form = _form(it, annotation)
    if form is None:
        return None
    if it.facts.classes == ("table",):
        index = TABLE
    elif index is None and form in SERIES | FRAME:
        index = _training_rows(it) or it.node
    dtype = "float" if it.facts.type == "double" and not it.facts.is_whole else ""
    return plain(template, form, dtype=dtype, index=index, **parts)


@rule("r.field(M, NAME)", M=model, NAME=word)
def field(it: Site, m: Value, name: Value) -> Value | None:
    found = attribute_for(m.facts.cls, name.constant)
    if found is None:
        return None
    if found.is_generic:
        return _result(it, f"rl.{found.name}(M)", found.annotation, M=m)
    return _result(it, f"M.{found.name}()" if found.is_method else f"M.{found.name}", found.annotation, M=m)


@rule("r.df_residual(M)", M=model)
def residual_df(it: Site, m: Value) -> Value | None:
    return field(it, m, constant("df.residual"))


def _holds_a_table(x: Value) -> bool:
    """A report that is a data frame in R, as an analysis of variance is."""
    if not model(x) or class_view(x.facts.cls).as_data is None:
        return False
    return "table" in getattr(x.facts.cls, "__dataclass_fields__", ())


@rule(["r.field(M, NAME)", "r.item(M, NAME)", "r.at(M)[:, NAME]"], M=_holds_a_table, NAME=word)
def column_of_a_report(it: Site, m: Value, name: Value) -> Value | None:
    if it.facts.kind != "vector" or not it.facts.is_number:
        return None
    return plain("M.table[NAME].to_numpy()", ARRAY, M=m, NAME=name)


row("r.at(M)[I, J]", "M.table.loc[I, J]", SCALAR, M=_holds_a_table, I=word, J=word)


@rule("r.at(M)[I, J]", M=_holds_a_table, I=count, J=count)
def cell_of_a_report(it: Site, m: Value, i: Value, j: Value) -> Value | None:
    places = [positions(i), positions(j)]
    return None if None in places or it.facts.has_na else plain("M.table.iloc[*PLACES,]", SCALAR, M=m, PLACES=places)


row("r.rownames(M)", "list(M.table.index)", LIST, M=_holds_a_table)


@rule(["r.Formula(TEXT)", "r.as_formula(TEXT)", "r.formula(TEXT)"], TEXT=word)
def formula_text(it: Site, text: Value) -> Value | None:
    """To rlearn's functions, a formula is its text."""
    functions = [callee(node) for node in takers(it)]
    return (
        text.but(form=R, variable=None)
        if all(name.startswith("rl.") or name in ("r.train", "r.t_test", "r.wilcox_test") for name in functions)
        else None
    )


@rule("r.summary(X, **OPTIONS)")
def summary(it: Site, x: Value, options: dict[str, Value]) -> Value | None:
    if any(name.startswith("summary_") for name in it.engine.taken):
        return None
    written = plain("rl.summary(X, **OPTIONS)", X=x, OPTIONS=arguments(options))
    view = class_view(x.facts.cls) if model(x) else None
    if it.facts.kind == "object" and (tabular(x) or x.form is SERIES or (view and view.summary is None)):
        return written
    is_alike = x.form in SERIES | ARRAY or (view is not None and it.facts.classes == ("printout",))
    return written.but(index=REPORT) if is_alike and is_only_shown(it) else None


def _is_predicted_alike(it: Site, m: Value, newdata: Value | None, options: dict[str, Value]) -> bool:
    if any(name.startswith("predict_") for name in it.engine.taken) or not hasattr(m.facts.cls, "predict"):
        return False
    accepted = inspect.signature(m.facts.cls.predict).parameters
    has_rows = newdata is None or tabular(newdata)
    return has_rows and options.keys() <= accepted.keys() and not it.facts.has_attributes


@rule("r.predict(M, NEWDATA, **OPTIONS)")
def predicted(it: Site, m: Value, options: dict[str, Value], newdata: Value | None = None) -> Value | None:
    options = dict(options)
    newdata = newdata or options.pop("newx", None)
    if "type" in options and options["type"].constant == "raw" and it.facts.kind == "factor":
        del options["type"]
    if not _is_predicted_alike(it, m, newdata, options):
        return None
    if newdata is not None and it.facts.kind != "list" and it.facts.total_rows != newdata.facts.total_rows:
        return None
    parts: dict[str, Any] = {"GIVEN": [m, newdata] if newdata else [m], "OPTIONS": arguments(options)}
    index = newdata and newdata.index
    template = "rl.predict(*GIVEN, **OPTIONS)"
    if it.facts.kind == "list":
        is_read_by_name = all(helper_name(node) == "field" for node in takers(it))
        return plain(template, index=(RECORD, index), **parts) if is_read_by_name else None
    if class_view(m.facts.cls).takes_raw_rows and it.facts.kind != "frame":
        is_vector = is_flattened(it, lambda node, _: helper_name(node) in _IGNORING_SHAPE) and it.facts.kind == "vector"
        return plain(template, SERIES, dtype="float", index=index, **parts) if is_vector else None
    return _result(it, template, "Series" if it.facts.kind != "matrix" else "", index, **parts)


@rule("r.field(X, NAME)", X=lambda x: isinstance(mark_of(x), tuple) and mark_of(x)[0] == RECORD, NAME=word)
def part_of_a_prediction(it: Site, x: Value, name: Value) -> Value | None:
    if name.constant not in (x.facts.names or ()):
        return None
    return _result(it, f"X.{python_spelling(name.constant)}", "", mark_of(x)[1], X=x)


def _enter_generic(helper: str, generic: str) -> None:
    @rule(f"r.{helper}(M, *MORE, **OPTIONS)", M=model)
    def extracted(it: Site, m: Value, more: list[Value], options: dict[str, Value]) -> Value | None:
        if getattr(class_view(m.facts.cls), generic) is not None:
            return None
        return _result(it, f"rl.{generic}(M, *MORE, **OPTIONS)", M=m, MORE=more, OPTIONS=arguments(options))


for _helper, _generic in {
    "coef": "coef",
    "coefficients": "coef",
    "fitted": "fitted",
    "fitted_values": "fitted",
}.items():
    _enter_generic(_helper, _generic)


def _is_named_alike(it: Site, given: list[Value]) -> bool:
    """Whether rlearn's test calls its data what R does, or else nothing prints it."""
    called = labels_called(it) or []
    are_simple = all(_SPELLED_ALIKE.fullmatch(label) for label in called)
    are_kept = all(isinstance(x.node, ast.Name | ast.Subscript) and R not in x.form for x in given[: len(called)])
    is_table = any(mark_of(x) == TABLE and isinstance(x.node, ast.Name) for x in given)
    return (are_simple and (are_kept or is_table)) or all(helper_name(node) == "field" for node in takers(it))


def _enter_twin(helper: str, function: str) -> None:
    @rule(f"r.{helper}(*GIVEN, **OPTIONS)")
    def twin(it: Site, **_: Any) -> Value | None:
        """The call is written as the literal port has it, since the pattern gives its arguments names."""
        given = [listed(it.value(node)) for node in it.node.args]
        options = {str(part.arg): it.value(part.value) for part in it.node.keywords if part.arg != "called"}
        if any(frame(x) and not is_all_numbers(x) for x in given) and it.facts.classes == ("dist",):
            return None
        if it.facts.kind == "object" and not _is_named_alike(it, given):
            return None
        template = f"rl.{function}(*GIVEN, **OPTIONS)"
        parts: dict[str, Any] = {"GIVEN": given, "OPTIONS": arguments(options)}
        if it.facts.classes in (("dist",), ("printout",)):
            is_for_rlearn = all(callee(node).startswith("rl.") for node in takers(it))
            return plain(template, index=REPORT, **parts) if is_for_rlearn or is_only_shown(it) else None
        return _result(it, template, returned_by(getattr(rlearn, function)), None, **parts)


load_views()
for _name, _link in LINKS.items():
    if _link.result is not None and _link.target in dir(rlearn):
        _enter_twin(python_spelling(_name), str(_link.target))
for _name in ("dist", "confusion_matrix", "rmse", "mae", "power_prop_test"):
    _enter_twin(_name, _name)


@rule("r.model_matrix(FORMULA, DATA)", DATA=frame)
def design(it: Site, formula: Value, data: Value) -> Value | None:
    if any(helper_name(node) in ("show", "print", "attr", "attributes", "str") for node in takers(it)):
        return None
    index = data.index if it.facts.total_rows == data.facts.total_rows else it.node
    return plain("rl.model_matrix(FORMULA, DATA)", FRAME, index=index, FORMULA=formula, DATA=data)


@rule("r.knn(TRAIN, TEST, CL, K)", TRAIN=lambda x: R not in x.form or frame(x), CL=factor)
def neighbours(it: Site, train: Value, test: Value, cl: Value, k: Value | None = None) -> Value | None:
    if not (tabular(test) or test.facts.kind == "matrix") or not is_all_numbers(train):
        return None
    given = [train, test, in_order_of(train.index, cl)]
    index = test.index if tabular(test) else it.node
    return plain("rl.knn(*GIVEN, k=K)", SERIES, index=index, GIVEN=given, K=k or 1)


@rule("r.cv_glm(DATA, MODEL, k=K)", DATA=frame)
def validated(data: Value, model: Value, k: Value | None = None) -> Value:
    return plain("rl.cv_glm(DATA, MODEL, **OPTIONS)", DATA=data, MODEL=model, OPTIONS={"k": k})


@rule("r.train(FORMULA, data=DATA, method=METHOD, **OPTIONS)", DATA=frame, METHOD=word)
def trained(formula: Value, data: Value, method: Value, options: dict[str, Value]) -> Value | None:
    known = [getattr(view_in(family), "CARET", {}).get(method.constant) for family in FAMILIES]
    declared = next(filter(None, known), None)
    grid = options.get("tune_grid")
    if (grid and declared and declared.parameters) or "y" in options or "na_action" in options:
        return None
    if grid and not all(name.islower() and name.isidentifier() for name in grid.facts.names or ["?"]):
        return None
    settings = {python_spelling(name): x for name, x in arguments(options).items() if name not in ("verbose", "trace")}
    if "pre_process" in settings:
        steps, columns = spelled_names(options["pre_process"]), data.facts.parts
        if steps is None or formula.facts.text is None:
            return None
        labelled = [name for name, part in columns.items() if not part.is_number or part.type == "logical"]
        settings["pre_process"] = plain("X", X=[*leading_steps(formula.facts.text, list(columns), labelled), *steps])
    name = method if declared is None else declared.method
    settings |= {} if declared is None else declared.fixed
    return plain(
        "rl.train(F, data=DATA, method=METHOD, **OPTIONS)", F=formula, DATA=data, METHOD=name, OPTIONS=settings
    )


@rule("r.tune(METHOD, FORMULA, data=DATA, ranges=RANGES, **OPTIONS)", DATA=frame)
def tuned(
    it: Site, method: Value, formula: Value, data: Value, ranges: Value, options: dict[str, Value]
) -> Value | None:
    grid = matched("r.list(**NAMED)", ranges.literal)
    if grid is None or not method.code.startswith("rl.") or options.keys() & {"train_y", "tunecontrol"}:
        return None
    values = {python_spelling(name): listed(it.value(node)) for name, node in grid["NAMED"].items()}
    parts: dict[str, Any] = {
        "METHOD": method,
        "F": formula,
        "DATA": data,
        "RANGES": values,
        "OPTIONS": arguments(options),
    }
    return plain("rl.tune(METHOD, F, data=DATA, ranges=RANGES, **OPTIONS)", **parts)


def _is_subscript(taker: Any, node: ast.AST) -> bool:
    return (isinstance(taker, ast.Subscript) and taker.value is not node) or helper_name(taker) in ("rows", "length")


@rule("r.create_data_partition(Y, times=TIMES, p=P, list=AS_LIST)")
def partition(it: Site, y: Value, as_list: Value, times: Any = None, p: Any = None) -> Value | None:
    if as_list.constant is not False or (times and times.constant != 1) or not is_flattened(it, _is_subscript):
        return None
    return first_partition(y, p)


@rule(["r.item(r.create_data_partition(Y, p=P), 1)", "r.field(r.create_data_partition(Y, p=P), 'Resample1')"])
def first_partition(y: Value, p: Value | None = None) -> Value:
    return shifted(plain("rl.create_data_partition(Y, **OPTIONS)", ARRAY, dtype="int", Y=y, OPTIONS={"p": p}), 1)


@rule("FOLDS = r.create_folds(Y, k=K, return_train=RETURN_TRAIN)")
def folds_made(it: Site, folds: Value, y: Value, k: Value | None = None, return_train: Any = None) -> Value | None:
    """The folds count from 0, if the script only takes them one by one. Their form keeps the rules for lists off."""
    variable = it.engine.variables[folds.literal]
    are_taken = all(helper_name(it.engine.parents[load]) in ("item", "each", "length") for load in variable.loads)
    is_free = len(variable.stores) == 1 and variable not in it.engine.from_one  # type: ignore[attr-defined]
    variable.counts_from_zero = are_taken and is_free and variable not in it.engine.lasting
    if not variable.counts_from_zero:
        return None
    for reader in (it.engine.parents[load] for load in variable.loads):
        if helper_name(reader) == "each" and it.facts.elements is not None:
            it.engine.facts[reader] = it.facts.elements
    options = {"k": k, "return_train": return_train}
    return plain("FOLDS = rl.create_folds(Y, **OPTIONS)", FOLDS=folds.literal, Y=y, OPTIONS=options)


def _folds(x: Value) -> bool:
    return x.facts.kind == "list" and hasattr(x.node, "restores")


@rule("r.item(FOLDS, I)", FOLDS=_folds)
def fold(folds: Value, i: Value) -> Value | None:
    place = positions(i)
    return place and plain("FOLDS[I] + 1", ARRAY, dtype="int", FOLDS=shifted(folds, -1), I=place)


@rule("r.length(FOLDS)", FOLDS=_folds)
def fold_count(folds: Value) -> Value:
    return plain("len(FOLDS)", SCALAR, dtype="int", FOLDS=shifted(folds, -1))


@rule("r.each(FOLDS)", FOLDS=_folds)
def each_fold(it: Site, folds: Value) -> Value:
    """A loop takes them for the rows of an array, and so counts each from 0 if it can."""
    it.engine.notes[it.node] = Value(None, ARRAY, it.facts, "int")
    return Value(folds.node, ARRAY, dtype="int")


@rule("r.rows(SUBSET, DATA)", DATA=frame)
def subset_of_rows(it: Site, subset: Value, data: Value) -> Value | None:
    """A model takes positions from 0, a mask, or R's expression as text."""
    called = labels_called(it)
    if isinstance(subset.literal, ast.Lambda):
        names = {node.id for node in ast.walk(subset.literal) if isinstance(node, ast.Name)}
        reads_only_columns = names <= {subset.literal.args.args[0].arg, "r"}
        return plain("TEXT", TEXT=called) if called and reads_only_columns else None
    if truths(subset) and subset.facts.total_size == data.facts.total_rows:
        return in_order_of(data.index, subset).but(form=R)
    if isinstance(subset.literal, ast.UnaryOp) and (dropped := positions(it.value(subset.literal.operand))):
        return (
            plain("np.delete(np.arange(len(DATA)), ROWS)", DATA=data, ROWS=dropped) if dropped.form is ARRAY else None
        )
    rows = positions(subset, as_slice=False)
    return rows and rows.but(form=R)
