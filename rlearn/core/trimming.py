"""A model's training data without the rows, columns, levels and variables that it did not use."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.core.copies import mark_copies, origins_in
from rlearn.core.preparation import PreparedBlueprint
from rlearn.core.remnant import LostRows, Remnant, idle_names, unwrapped, variables_of
from rlearn.core.request import Request, Training
from rlearn.errors import RlearnError, collected_warnings
from rlearn.formula.evaluate import Evaluator, Memory
from rlearn.formula.frame import Blueprint, ModelFrame
from rlearn.formula.terms import Formula
from rlearn.formula.times import times_of
from rlearn.formula.training import model_frame
from rlearn.formula.variables import Factor, Value, as_numbers, is_missing, to_pandas
from rlearn.pairing import by_position
from rlearn.random.stream import private_stream
from rlearn.syntax.nodes import Argument, Call, Constant, Field, Index, Name, Node, children, names_in, walk

_PER_ROW = ("weights", "offset", "foldid", "xval")


@dataclass(frozen=True, eq=False)
class _Rows:
    """Of the rows of the `whole` frame's data, `kept` keep their labels, and `used` their values too."""

    whole: ModelFrame
    kept: Integers
    used: Integers
    source: Integers  # for each kept row, the row whose values it holds

    @property
    def labels(self) -> pd.Index:
        return _without_unused(self.whole.all_rows[self.kept])

    def take(self, value: Any) -> Any:
        """The kept part of whatever has a value for each row."""
        if isinstance(value, dict):
            return {name: self.take(member) for name, member in value.items()}
        if isinstance(value, str) or np.isscalar(value) or not self.has_all(value):
            return value
        if isinstance(value, pd.Series | pd.DataFrame):
            return value.iloc[self.source].set_axis(self.labels)
        if isinstance(value, list | tuple | range):
            return [value[row] for row in self.source]
        return value[self.source]

    def has_all(self, value: Any) -> bool:
        if isinstance(value, dict):
            return any(map(self.has_all, value.values()))
        return not isinstance(value, str) and hasattr(value, "__len__") and len(value) == len(self.whole.all_rows)


def trimmed(training: Training) -> Training:
    # The formula may be evaluated again, which should neither warn nor draw from the user's stream.
    with collected_warnings(), by_position(), private_stream(1):
        rows = _rows_to_keep(training)
        request = training.request
        training = _without_other_columns(training)
        if rows is not None:
            training = _without_other_rows(training, rows, _gaps(request, rows.whole))
        training = _without_other_levels(training, rows is not None)
        return training if rows is None else _verified(training, rows.whole)


def on_kept_rows(training: Training, given: Any) -> Any:
    """A Series or frame that goes with the whole data, cut to the rows that a stored model kept; else as it is."""
    request, frame = training.request, training.frame
    lost = None if request.remnant is None else request.remnant.rows
    if lost is None or not isinstance(given, pd.Series | pd.DataFrame) or not given.index.is_unique:
        return given
    if "subset" in request.arguments:  # the size of the whole is not known
        is_whole = len(given) > len(frame.all_rows)
    else:
        is_whole = len(given) == len(frame) + frame.n_missing
    if not is_whole or not frame.all_rows.isin(given.index).all():
        return given
    return given.loc[frame.all_rows]


def _with_data(request: Request, data: pd.DataFrame | None, **changes: Any) -> Request:
    assert request.remnant is not None
    remnant = replace(request.remnant, data=data, **changes)
    if data is not None:
        data.attrs = remnant.attrs
    return replace(request, data=data, remnant=remnant)


def _looks_back(request: Request) -> bool:
    """Whether the formula has lags of one series, whose history a forecast needs."""
    lags = [part for part in walk(request.formula.right) if isinstance(part, Call) and part.function == "lag"]
    return bool(lags) and not any(argument.name == "by" for lag in lags for argument in lag.arguments)


# Columns and variables


def _without_other_columns(training: Training) -> Training:
    request, blueprint = training.request, training.frame.blueprint.source
    data, earlier = request.data, request.remnant
    terms = request.formula.terms(None if data is None else data.columns.tolist())
    variables = variables_of(terms) | {f"({place})": node for place, node in enumerate(request.expressions())}
    unused = terms.variables.keys() - {str(terms.response), *terms.predictors, *terms.offsets}
    idle = idle_names(variables, variables.keys() - unused)
    names = {name for node in variables.values() for name in names_in(node)} - idle
    removed = () if earlier is None else earlier.removed
    lost = earlier is not None and earlier.lost_columns
    attrs: dict[str, Any] = {}
    if data is not None:
        wanted = data.columns.isin(names | _clock_columns(request, data))
        removed = tuple(dict.fromkeys([*removed, *(name for name in data.columns[~wanted] if name in idle)]))
        lost |= not wanted.all()
        data = data.loc[:, wanted]
        attrs = _attributes(request, data)
    env = _used_variables(request.env, list(variables.values()), () if request.data is None else request.data.columns)
    rows = None if earlier is None or earlier.data is not request.data else earlier.rows
    request = replace(request, env=env, remnant=Remnant(data, attrs, lost, removed, rows), scope=None)
    memory = blueprint.memory
    memory = replace(memory, inputs={name: value for name, value in memory.inputs.items() if name in names})
    return replace(
        training,
        request=_with_data(request, data),
        frame=replace(training.frame, blueprint=_remembering(training.frame.blueprint, memory)),
        sources={name: source for name, source in training.sources.items() if name in names},
    )


def _clock_columns(request: Request, data: pd.DataFrame) -> set[Any]:
    """Columns outside the formula that place the rows in time, for forecasts and for validation."""
    if "window_start" in data:
        return {data.columns[0], "window_start", "window_end"}
    times = times_of(data) if _looks_back(request) else None
    return set() if times is None else {times.name}


def _attributes(request: Request, data: pd.DataFrame) -> dict[str, Any]:
    """The contrasts that R set on the columns that remain, and which rows are copies of each other."""
    assert request.data is not None
    blank = data.iloc[:0].copy()
    blank.attrs = {}
    if contrasts := {name: coding for name, coding in request.data.attrs.get("contrasts", {}).items() if name in data}:
        blank.attrs["contrasts"] = contrasts
    origins = origins_in(request.data)
    if origins is not None:
        by_label = np.empty(0, np.intp)
        if data.index.dtype.kind == "i" and 0 <= data.index.min() <= data.index.max() < 10**7:
            by_label = np.zeros(data.index.max() + 1, np.intp)
            by_label[data.index] = origins
        mark_copies(blank, by_label)
    return blank.attrs


def _used_variables(env: Mapping[str, Any], nodes: list[Node], columns: Any) -> dict[str, Any]:
    """Of a dict or frame, only the members that the expressions name."""
    paths, pending = set(), list(nodes)
    while pending:
        node = pending.pop()
        path = _path(node)
        if path is None:
            pending += children(node)
        elif path[0] not in columns:
            paths.add(path)
        if isinstance(node, Call) and callable(env.get(node.function)):
            paths.add((node.function,))
        if isinstance(node, Index) and path is None and isinstance(_frame_at(env, node.target), pd.DataFrame):
            pending.remove(node.target)  # no telling which cells were read, so a new fit asks for it again
    return _members(env, paths)


def _frame_at(env: Mapping[str, Any], node: Node) -> Any:
    return env.get(node.name) if isinstance(node, Name) else None


def _path(node: Node) -> tuple[str, ...] | None:
    """`a$b[["c"]]` as a, b and c."""
    match node:
        case Name(name):
            return (name,)
        case Field(target, name) | Index(target, (Argument(None, Constant(str(name))),), True):
            start = _path(target)
            return None if start is None else (*start, name)
    return None


def _members(container: Any, paths: set[tuple[str, ...]]) -> Any:
    if () in paths:
        return container
    members = {}
    for name in sorted({path[0] for path in paths}):
        if name in container:
            members[name] = _members(container[name], {path[1:] for path in paths if path[0] == name})
    if isinstance(container, Mapping) and len(members) == len(container):
        unchanged = all(members[name] is container[name] for name in members)
        return container if unchanged else members
    return members


def _remembering(blueprint: Blueprint, memory: Memory) -> Blueprint:
    if isinstance(blueprint, PreparedBlueprint):
        return replace(blueprint, memory=memory, inner=_remembering(blueprint.inner, memory))
    return replace(blueprint, memory=memory)


# Rows


def _positions(frame: ModelFrame) -> Integers:
    return np.arange(len(frame)) if frame.positions is None else frame.positions


def _rows_to_keep(training: Training) -> _Rows | None:
    """None if all are needed. The model's own frame cannot tell, since it may have been sampled down."""
    request, frame = training.request, training.frame
    if frame.positions is None and (request.data is None or frame.all_rows.equals(request.data.index)):
        return None
    if request.remnant is not None and request.remnant.rows is not None and request.remnant.data is request.data:
        return None
    prepared = request.prepare(within=training)
    if prepared.is_subscripted:  # no telling which rows were read
        return None
    whole = prepared.frame
    chosen: Integers = np.arange(len(whole.all_rows))
    if "subset" in request.arguments:
        data = pd.DataFrame(index=whole.all_rows) if request.data is None else request.data
        evaluator = Evaluator(data, request.env, {})
        chosen = _positions(model_frame(Formula.read("~ 1"), evaluator, subset=request.arguments["subset"]))
    shown = chosen if isinstance(whole.padded, bool) else whole.padded
    if _looks_back(request):
        last = shown.max() + 1
        rows = _Rows(whole, np.arange(last), chosen, np.arange(last))
    else:
        used = chosen if request.method.uses_unlabelled else _positions(whole)
        if not frame.all_rows.equals(whole.all_rows):  # a model within a model, which was handed its rows
            used = shown = used[whole.all_rows[used].isin(frame.all_rows)]
        kept = np.unique(used if whole.padded is False else shown)
        rows = _Rows(whole, kept, used, np.where(np.isin(kept, used), kept, used[0]))
    return None if np.array_equal(rows.source, np.arange(len(whole.all_rows))) else rows


def _without_other_rows(training: Training, rows: _Rows, gaps: tuple[str, ...]) -> Training:
    request, frame, whole = training.request, training.frame, rows.whole
    per_row = [name for name in _PER_ROW if rows.has_all(request.arguments.get(name))]
    arguments = request.arguments | {name: rows.take(request.arguments[name]) for name in per_row}
    subset = arguments.get("subset")
    if subset is not None or len(rows.used) < len(rows.kept):
        arguments["subset"] = np.searchsorted(rows.kept, rows.used)
    if isinstance(subset, pd.Series):  # it has the labels of all rows
        subset = None
        per_row.append("subset")
    cut = [name for name, value in request.env.items() if rows.has_all(value)]
    env = request.env | {name: rows.take(request.env[name]) for name in cut}
    lost = LostRows(
        labels=rows.labels,
        subset=subset,
        n_missing=whole.n_missing - (len(rows.used) - len(whole)),
        gaps=gaps,
        keeps_missing=request.keeps_missing,
        variables=tuple(variables_of(whole.terms)),
        learned={},
        env=env,
        cut=(*per_row, *cut),
    )
    data = None if request.data is None else rows.take(request.data)
    if frame.all_rows.equals(whole.all_rows):
        frame = replace(frame, all_rows=rows.labels, positions=np.searchsorted(rows.kept, _positions(frame)))
        if not isinstance(frame.padded, bool):
            frame = replace(frame, padded=np.searchsorted(rows.kept, frame.padded))
    request = _with_data(replace(request, arguments=arguments, env=env), data, rows=lost)
    return replace(training, request=request, frame=frame, sources=rows.take(training.sources))


def _gaps(request: Request, whole: ModelFrame) -> tuple[str, ...]:
    """The variables that have missing values."""
    if not whole.n_missing:
        return ()
    data = request.data if request.remnant is None else request.remnant.padded(request.data, request.formula)
    evaluator = Evaluator(data, request.env, {})
    return tuple(label for label, node in variables_of(whole.terms).items() if is_missing(evaluator.value(node)).any())


def _verified(training: Training, whole: ModelFrame) -> Training:
    """With what the transforms learned, and whether that and the kept rows give the same frame again."""
    request = training.request
    assert request.remnant is not None and request.remnant.rows is not None
    rows = replace(request.remnant.rows, learned=training.frame.blueprint.memory.learned, env=request.env)
    try:
        again = _with_data(request, request.data, rows=rows).prepare(within=training).frame
        pairs = zip(_values(again), _values(whole), strict=True)
        exact = len(again) == len(whole) and all(_agree(first, second) for first, second in pairs)
    except RlearnError:
        exact = False
    return replace(training, request=_with_data(request, request.data, rows=replace(rows, exact=exact)))


def _values(frame: ModelFrame) -> list[Any]:
    return [*frame.columns.values(), frame.response, frame.weights, frame.offset]


def _agree(first: Value | None, second: Value | None) -> bool:
    if first is None or second is None:
        return first is second
    if isinstance(first, Factor) or isinstance(second, Factor):
        return pd.Series(to_pandas(first)).equals(pd.Series(to_pandas(second)))
    return np.allclose(as_numbers(first), as_numbers(second), rtol=1e-10, atol=1e-14, equal_nan=True)


# Levels


def _without_other_levels(training: Training, lost_rows: bool) -> Training:
    """An input keeps all its levels where they can change a number, as in `as.numeric(f)` or `f > "b"`."""
    request, frame = training.request, training.frame
    source, memory = frame.blueprint.source, frame.blueprint.memory
    variables = variables_of(source.terms)
    nodes = [unwrapped(node) for node in (*variables.values(), *request.expressions())]
    coded = {name for node in nodes if _path(node) is None for name in names_in(node)}
    if request.keeps_empty_levels:
        coded |= {name for label in source.terms.predictors for name in names_in(variables[label])}
    if training.classes is not None and not lost_rows:  # predictions have the dtype of the response
        coded.add(str(training.classes.column))

    def thinned(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            members = {key: thinned(key, member) for key, member in value.items()}
            return value if all(members[key] is value[key] for key in value) else members
        return value if name in coded else _without_unused(value)

    sources = thinned("", training.sources)
    inputs = dict(memory.inputs)
    for name, value in inputs.items():
        if isinstance(value, Factor) and name in sources and (name not in coded or value.kind == "character"):
            inputs[name] = replace(value, levels=_among(value.levels, Evaluator(None, sources, {}).value(Name(name))))
    learned = dict(memory.learned)
    known = source.prototypes | {str(source.terms.response): frame.response}
    for label, node in variables.items():
        if label in learned and unwrapped(node) is not node and isinstance(known.get(label), Factor):
            levels = known[label].levels  # type: ignore[union-attr]
            learned[label] = replace(learned[label], levels=tuple(k for k in learned[label].levels if k in set(levels)))
    data = request.data
    if data is not None:
        factors = [name for name, dtype in data.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
        data = data.assign(**{name: thinned(name, data[name]) for name in factors})
    classes = training.classes
    if classes is not None:
        classes = replace(classes, labels=thinned(str(classes.column), classes.labels))
    return replace(
        training,
        request=_with_data(replace(request, env=thinned("", request.env)), data),
        frame=replace(frame, blueprint=_remembering(frame.blueprint, replace(memory, inputs=inputs, learned=learned))),
        classes=classes,
        sources=sources,
    )


def without_absent_levels(table: pd.DataFrame) -> pd.DataFrame:
    """A table of results without the categories that no column has. Columns that could be compared still can."""
    factors = table.select_dtypes("category")
    if factors.empty or not table.columns.is_unique:
        return table
    present = {level for _, column in factors.items() for level in column.unique()}
    table = table.copy()
    for name, column in factors.items():
        table[name] = column.cat.set_categories(column.cat.categories[column.cat.categories.isin(present)])
    return table


def _among(levels: tuple[str, ...], value: Value) -> tuple[str, ...]:
    present = set(value.without_unused().levels if isinstance(value, Factor) else levels)
    return tuple(level for level in levels if level in present)


def _without_unused(value: Any) -> Any:
    """Anything categorical, without the categories that do not occur."""
    if isinstance(value, pd.MultiIndex):
        return pd.MultiIndex.from_arrays([_without_unused(value.get_level_values(k)) for k in range(value.nlevels)])
    if not isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
        return value
    fewer = (value.cat if isinstance(value, pd.Series) else value).remove_unused_categories()
    return value if fewer.dtype == value.dtype else fewer
