"""The value of an R expression, computed by walking its tree. No text ever reaches Python's `eval`."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from rlearn.arrays import snapshot
from rlearn.errors import DataError, FormulaError, RlearnError, counted, listing, suggest, warn
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.lags import check_clock
from rlearn.formula.variables import Factor, Logical, Value, aligned, emptied, to_pandas, to_variable, to_vector
from rlearn.language.clock import is_time, seconds, time_unit
from rlearn.language.values import NA, Integer, Vector, as_series, vec
from rlearn.pairing import check_same_rows, is_ported
from rlearn.syntax.deparse import deparse, quote_name
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Field, Group, Index, Name, Node, Unary, unchain

if TYPE_CHECKING:
    from rlearn.formula.calling import Bound

T = TypeVar("T")
_BUILT_IN = {"pi": math.pi, "T": True, "F": False, "NaN": math.nan}
# Functions that are undefined for some inputs. Losing rows to them deserves a warning.
_PARTIAL = {"sqrt", "log", "log2", "log10", "log1p", "asin", "acos", "acosh", "atanh", "qlogis", "qnorm"}
_PARTIAL |= {"as.numeric", "as.double", "as.integer"}


@dataclass
class Memory:
    """What evaluation learned from the training data, and replays on new data."""

    constants: dict[str, Any] = field(default_factory=dict)
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    learned: dict[str, Any] = field(default_factory=dict)
    # The inputs with a value per row, each reduced to no rows. They show the type that new data must have.
    inputs: dict[str, Value] = field(default_factory=dict)
    time_units: dict[str, int] = field(default_factory=dict)


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Lead an error with the expression at fault."""
    try:
        yield
    except RlearnError as error:
        error.args = (f"In {label[:200]}: {error}",)
        raise


class Evaluator:
    """Evaluates expressions on training data, and fills a `Memory`.

    A name is a column, else an entry of `env`, else a variable in `workspace`. Only `env` can supply functions.
    """

    def __init__(self, data: pd.DataFrame | None, env: Mapping[str, Any], workspace: Mapping[str, Any]) -> None:
        self.data, self.env, self.workspace = data, env, workspace
        self.memory = Memory()
        self.captured: dict[str, Any] = {}
        self.sources: dict[str, Any] = {}
        self._values: dict[str, Value] = {}
        self._outside: dict[str, str] = {}
        self._labelled: dict[str, object] = {"the data": data}
        self._columns = frozenset(() if data is None else data.columns.tolist())

    def value(self, node: Node) -> Value:
        """The value of a whole expression. Errors name it."""
        if isinstance(node, Name):
            return self._input(node)
        with naming(deparse(node)), np.errstate(all="ignore"):
            return self._stored(node)

    def _stored(self, node: Node) -> Value:
        return self._input(node) if isinstance(node, Name | Field | Index) else to_variable(self._evaluate(node))

    def beside_others(self, name: str, source: T) -> T:
        """An input from outside the data, once its row labels are known to match those of all other inputs."""
        if isinstance(source, pd.Series | pd.DataFrame) and not is_ported(self.workspace):
            self._labelled[name] = source
            check_same_rows(self._labelled)
        return source

    def _evaluate(self, node: Node) -> Vector:
        from rlearn.formula import calling  # loads the table of functions, which bare columns do without

        match node:
            case Name() | Field() | Index():
                return to_vector(self._input(node))
            case Constant(value):
                return _literal(value)
            case Group(inner):
                return self._evaluate(inner)
            case Unary(operator, operand):
                return calling.unary(operator, self._evaluate(operand))
            case Binary():
                first, steps = unchain(node)
                result = self._evaluate(first)
                for operator, operand in steps:
                    result = calling.binary(operator, result, self._evaluate(operand))
                return result
        own = self._own_function(node.function) if node.package is None else None
        if own is not None:
            return self._call_own(own, node)
        return self._apply(calling.bind(calling.entry_for(node), self._spelled_out(node)), deparse(node))

    def _input(self, node: Name | Field | Index) -> Value:
        """A column or variable, read once. `df$x` and `df[["x"]]` count as an input called x."""
        key = deparse(node)
        if key not in self._values:
            source = self._source(node)
            name = _input_name(node)
            if isinstance(source, pd.Series) and is_time(source):
                source = seconds(source) / self.memory.time_units.setdefault(key, time_unit(source))
            self._values[key] = as_value(source, key)
            if name is not None:
                self._note(key, name, self._values[key], source)
        return self._values[key]

    def _note(self, key: str, name: str, value: Value, source: Any) -> None:
        self.sources[name] = source
        if key == quote_name(name) and name in self._columns:
            self.memory.inputs[name] = emptied(value)
        else:
            self._outside[key] = name

    def settle(self, rows: int) -> Memory:
        """The memory, once the row count is known: variables with a value per row must come with new data."""
        for key, name in self._outside.items():
            if len(value := self._values[key]) == rows > 1:
                self.memory.inputs[name] = emptied(value)
            else:
                self.memory.constants[key] = value
        return self.memory

    def _source(self, node: Node) -> Any:
        match node:
            case Name(name):
                return self._column(name) if name in self._columns else self.beside_others(name, self._variable(name))
            case Field(target, name) | Index(target, (Argument(None, Constant(str(name))),), True):
                return self.beside_others(deparse(node), _member(self._source(target), name, deparse(target)))
            case Index(target, arguments):
                return self._subscript(target, arguments)
        return self._stored(node)

    def _subscript(self, target: Node, arguments: tuple[Argument, ...]) -> pd.DataFrame | pd.Series | Value:
        from rlearn.formula.calling import subscript

        picks = [None if value is None else self._evaluate(value) for _, value in arguments]
        label = deparse(target)
        is_unread = isinstance(target, Name | Field | Index) and label not in self._values
        source = self._source(target) if is_unread else None
        if isinstance(source, pd.DataFrame):
            return subscript(source, picks, label)
        return to_variable(subscript(self._evaluate(target), picks, label))

    def _column(self, name: str) -> pd.Series:
        assert self.data is not None
        if isinstance(column := self.data[name], pd.DataFrame):
            raise DataError(f"The data have {column.shape[1]} columns named {name!r}. Rename or drop all but one.")
        return column

    def _variable(self, name: str) -> Any:
        for namespace in (self.env, self.workspace, _BUILT_IN):
            if name in namespace and _is_data(found := namespace[name]):
                return self.captured.setdefault(name, _snapshot(found))
        if self.data is None:
            known = [*self.env, *(key for key, value in self.workspace.items() if _is_data(value))]
            raise FormulaError(f"There is no variable {name!r}, and no data were given.{suggest(name, known)}")
        columns = self.data.columns
        raise FormulaError(f"There is no column {name!r}.{suggest(name, columns)} The columns are {listing(columns)}.")

    def _call_own(self, function: Callable[..., Any], node: Call) -> Vector:
        values = [(name, to_pandas(self._stored(value))) for name, value in node.arguments if value is not None]
        result = function(*(v for name, v in values if name is None), **{name: v for name, v in values if name})
        return to_vector(as_value(result, deparse(node)))

    def _series(self, node: Node) -> Vector:
        """A ported script's `ts`, with its times."""
        values = self._evaluate(node)
        source = self.sources.get(node.name) if isinstance(node, Name) else None
        if not isinstance(source, pd.Series) or "tsp" not in source.attrs:
            raise FormulaError(f"{deparse(node)} is not the name of one of R's time series.")
        first, _, frequency = source.attrs["tsp"]
        return as_series(values, first, frequency)

    def _own_function(self, name: str) -> Callable[..., Any] | None:
        if callable(self.env.get(name)):
            self.memory.functions[name] = self.env[name]
        return self.memory.functions.get(name)

    def _apply(self, bound: "Bound", key: str) -> Vector:
        from rlearn.formula.calling import CLOCKS, computing

        kind, learned = bound.entry.pure, self.memory.learned
        if kind == "summary":
            if key not in learned:
                learned[key] = to_variable(bound.call(self._evaluate))
            return to_vector(learned[key])
        if kind == "learner" and key in learned:
            variables = [self._evaluate(node) for node in bound.variables()]
            with computing():
                return learned[key](*variables)
        arguments: dict[int, Vector] = {}
        evaluate = self._series if bound.entry.name in CLOCKS else self._evaluate
        result = bound.call(lambda node: arguments.setdefault(id(node), evaluate(node)))
        if result.recipe is not None and kind == "learner":
            learned[key] = result.recipe
        if bound.entry.name == "lag":
            check_clock(self.data, arguments.get(id(bound.named.get("by"))))
        if bound.entry.name in _PARTIAL:
            _warn_of_lost_rows(key, arguments[id(bound.variables()[0])], result)
        return result

    def _spelled_out(self, call: Call) -> list[Argument]:
        """The arguments, with the degree of `poly(x, 2)` named: one row of new data would look like a degree."""
        arguments = list(call.arguments)
        if call.function == "C":
            return arguments[:1]
        unnamed = [place for place, argument in enumerate(arguments) if argument.name is None]
        if call.function in ("poly", "polym") and unnamed and unnamed[-1] > 0:
            last = arguments[unnamed[-1]].value
            if last is not None and self._is_single(last) and not any(name == "degree" for name, _ in arguments):
                arguments[unnamed[-1]] = Argument("degree", last)
        return arguments

    def _is_single(self, node: Node) -> bool:
        return len(self._evaluate(node)) == 1 and not (isinstance(node, Name) and node.name in self.memory.inputs)


class Replayer(Evaluator):
    """Evaluates expressions on new data, with nothing but a `Memory` to draw on."""

    def __init__(self, data: pd.DataFrame, memory: Memory) -> None:
        super().__init__(data, {}, {})
        self.memory = replace(memory, learned=dict(memory.learned), time_units=dict(memory.time_units))
        self._values = dict(memory.constants)

    def _source(self, node: Node) -> Any:
        name = _input_name(node) if isinstance(node, Name | Field | Index) else None
        if name is None:
            return super()._source(node)
        if name not in self._columns:
            assert self.data is not None
            raise DataError(f"newdata has no column {name!r}, which the model needs.{suggest(name, self.data.columns)}")
        return self._column(name)

    def _apply(self, bound: "Bound", key: str) -> Vector:
        if bound.entry.pure == "across rows":
            raise FormulaError("it depends on the other rows, so it has no value on new data. Make it a column first.")
        return super()._apply(bound, key)

    def _note(self, key: str, name: str, value: Value, source: Any) -> None:
        """Give a column the type and level order that it had in training."""
        trained = self.memory.inputs.get(name, value)
        if isinstance(trained, Factor):
            self._values[key] = replace(aligned(value, trained.levels), kind=trained.kind)
        elif isinstance(value, Factor) and (value.codes >= 0).any():
            row = int(np.argmax(np.isnan(pd.to_numeric(value.strings(), errors="coerce")) & (value.codes >= 0)))
            raise DataError(
                f"{name} was numeric when the model was fitted, but newdata has the text "
                f"{value.strings()[row]!r} in row {source.index[row]}."
            )
        elif isinstance(value, Factor):
            self._values[key] = np.full(len(value), np.nan)
        elif isinstance(trained, Logical) and isinstance(value, np.ndarray):
            if not np.isin(value[~np.isnan(value)], (0, 1)).all():
                raise DataError(f"{name} was True or False when the model was fitted, but newdata has other numbers.")
            self._values[key] = Logical(value.astype(float))
        elif isinstance(trained, np.ndarray) and isinstance(value, Logical):
            self._values[key] = value.values


def _warn_of_lost_rows(label: str, given: Vector, result: Vector) -> None:
    lost = _incomplete_rows(result)
    if lost and result.rows == given.rows:
        lost -= _incomplete_rows(given)
        if lost > 0:
            warn(f"{label} has no value in {counted(lost, 'row')}; such rows count as missing.")


def _incomplete_rows(x: Vector) -> int:
    missing = x.missing()
    return int(np.count_nonzero(missing.reshape(x.dim, order="F").any(axis=1) if x.is_matrix else missing))


def _input_name(node: Name | Field | Index) -> str | None:
    match node:
        case Name(name) | Field(_, name) | Index(_, (Argument(None, Constant(str(name))),), True):
            return name
    return None


def _literal(value: bool | int | float | str | None) -> Vector:
    if isinstance(value, float) and math.isnan(value):
        return NA
    return vec(Integer(value) if type(value) is int else value)


def _is_data(value: Any) -> bool:
    if callable(value):
        return False
    return isinstance(value, str | int | float | np.generic | Mapping) or hasattr(value, "__len__")


def _snapshot(value: Any) -> Any:
    """A copy that later changes to the user's variable do not reach."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return snapshot(value)
    if isinstance(value, Mapping):
        return {key: _snapshot(member) for key, member in value.items()}
    return value.copy() if isinstance(value, np.ndarray | list) else value


def _member(container: Any, name: str, label: str) -> Any:
    if not isinstance(container, Mapping):
        container = as_frame(container, label)
    if name not in container:
        raise FormulaError(f"{label} has no column {name!r}.{suggest(name, container)}")
    if isinstance(container, pd.DataFrame) and isinstance(container[name], pd.DataFrame):
        raise DataError(f"{label} has several columns named {name!r}. Rename or drop all but one.")
    return container[name]
