"""How each kind of argument is written: as a value, a name, a selection, a function of the columns or a formula."""

import inspect
import re
from typing import Any, NamedTuple, TypeAlias, get_args

from rlearn.formula.calling import CLOCKS, FUNCTIONS
from rlearn.language.matching import Lacking
from rlearn.language.registry import VOCABULARY, Entry, identifier, is_for_mappings
from rlearn.porter import tidyverse
from rlearn.porter.code import Code, NotPortedError, call, literal, strings
from rlearn.porter.expressions import Expressions
from rlearn.porter.survey import nodes_in
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Group, Name, Unary
from rlearn.syntax.script import Function

Rest: TypeAlias = list[tuple[str | None, Any]]  # the arguments left for `...`, with their names
_KEYED = ("group_by", "count", "add_count")  # which are given a bare name as a string


class FittedData(NamedTuple):
    """In place of a `data` argument: the data that this model was fitted to."""

    model: Any


def is_dots(node: Any) -> bool:
    return isinstance(node, Name) and node.name == "..."


def is_formula(node: Any) -> bool:
    return isinstance(node, Unary | Binary) and node.operator == "~"


def as_coordinates(node: Call) -> Call:
    """`plot(resid(m) ~ fitted(m))` as `plot(fitted(m), resid(m))`, since a formula has only data to work on."""
    first = node.arguments[0].value if node.arguments else None
    if node.function not in ("plot", "points", "lines") or not (is_formula(first) and isinstance(first, Binary)):
        return node
    calls = {part.function for part in nodes_in(first) if isinstance(part, Call)}
    has_terms = isinstance(first.right, Binary) and first.right.operator in "+*:|"
    if has_terms or not calls & VOCABULARY.keys() - FUNCTIONS.keys():
        return node
    if any(name in (None, "data", "subset") for name, _ in node.arguments[1:]):
        raise NotPortedError("a formula that has both data and a function of a model")
    return node._replace(arguments=(Argument(None, first.right), Argument(None, first.left), *node.arguments[1:]))


def _as_name(kind: Any) -> Any:
    """These contrasts mean the same as functions and as names. contr.treatment, as a function, numbers its columns."""
    if isinstance(kind, Name) and kind.name in ("contr.sum", "contr.helmert", "contr.poly"):
        return Constant(kind.name)
    return kind


class Arguments(Expressions):
    def _passed_on(self, rest: Rest, keywords: list[str], write: Any = None) -> list[str]:
        """The arguments of `...` in Python's order."""
        write = write or (lambda value: self.value(value).text)
        unnamed = ["*args" if is_dots(value) else write(value) for name, value in rest if not name]
        named = {identifier(name): write(value) for name, value in rest if name}
        if len(named) < sum(bool(name) for name, _ in rest) or any(
            word.partition("=")[0] in named for word in keywords
        ):
            raise NotPortedError("an argument that is given twice")
        if "*args" in unnamed and not any("..." in scope.own for scope in self._scopes()):
            raise NotPortedError("... outside a function that has it")
        written = [*unnamed, *keywords, *(f"{name}={text}" for name, text in named.items())]
        return [*written, "**kwargs"] if "*args" in unnamed else written

    def _scopes(self) -> list[Any]:
        scopes = [self.scope]
        while scopes[-1].outer is not None:
            scopes.append(scopes[-1].outer)
        return scopes

    def _data_arguments(self, rest: Rest, keywords: list[str], reserved: set[str], write: Any) -> list[str]:
        """Names that are data become keywords if they all can, and otherwise the keys of dicts."""
        names = [name for name, _ in rest if name]
        if (
            all(name for name, _ in rest[len(rest) - len(names) :])
            and len({*names} - reserved) == len(names)
            and all(identifier(name) == name for name in names)
        ):
            return self._passed_on(rest, keywords, write)
        parts: list[Any] = []
        for name, value in rest:
            if name and parts and isinstance(parts[-1], dict) and name not in parts[-1]:
                parts[-1][name] = write(value)
            elif name:
                parts.append({name: write(value)})
            else:
                parts.append("*args, kwargs" if is_dots(value) else write(value))
        return [
            *(
                part if isinstance(part, str) else "{" + ", ".join(f"{n!r}: {text}" for n, text in part.items()) + "}"
                for part in parts
            ),
            *keywords,
        ]

    def _labels(self, entry: Entry, values: list[Any], bound: dict[str, Any]) -> list[str]:
        """`called=`: R labels some results by the source of their arguments."""
        if entry.spelled == "every":
            formals = inspect.signature(entry.function).parameters
            spelled = [
                f"{name.strip('_').replace('_', '.')} = {deparse(bound[name])}" for name in formals if name in bound
            ]
            return [f"called={strings(spelled)}"]
        if entry.spelled == "none" or {"xlab", "ylab"} <= bound.keys() or any(map(is_formula, values[:1])):
            return []
        if entry.name != "attach" and (
            all(map(self.is_frame, values)) or (entry.name in _KEYED and all(isinstance(v, Name) for v in values))
        ):
            return []
        spells_all = entry.spelled == "all" or ("deparse_level" in bound and deparse(bound["deparse_level"]) == "2")
        spell_out = deparse if spells_all else lambda _: ""
        labels = [value.name if isinstance(value, Name) else spell_out(value) for value in values]
        return [f"called={strings(labels)}"] if any(labels) else []

    def _argument(self, node: Any, parameter: Any, entry: Entry) -> Code:
        style = get_args(getattr(parameter, "annotation", None))[-1:]
        match style, node:
            case (Lacking(values),), _ if not values or deparse(node) in values:
                name = parameter.name.replace("_", ".")
                raise NotPortedError(f"the argument {name} = {deparse(node)[:40]} of {entry.name}", name)
            case (("masked",) | ("key",), Constant(value)) if not (isinstance(value, str) and style == ("key",)):
                return self.value(node)
            case ("key",) | ("symbol",), Name(name):
                return literal(name)
            case ("symbol",), Binary(":"):
                return literal(deparse(node))
            case ("masked",) | ("key",), _:
                return self.masked(node)
            case ("selection",), _:
                return self._selection(node)
            case ("lazy",), _:
                return self.function(Function((), node), "one_run") if entry.name == "replicate" else self.lazy(node)
            case ("of x",), Call() | Binary() | Unary() | Group():
                return self.function(Function((Argument("x", None),), node))
            case _, Binary("~", test, value) if entry.name in ("case_when", "case_match"):
                return Code(f"({self.value(test).text}, {self.value(value).text})")
            case _, Unary("~", body) if entry.package in tidyverse.PACKAGES:
                return self.function(tidyverse.lambda_of(body))
            case _, Call("list" | "c") if entry.package in tidyverse.PACKAGES:
                return self.value(tidyverse.with_lambdas(node))
        return self.formula(node) if is_formula(node) and entry.package != "base" else self.value(node)

    def masked(self, node: Any) -> Code:
        return self.function(Function((), node), "with_columns", masked=True)

    def _selection(self, node: Any) -> Code:
        match node:
            case Group(inner):
                return self._selection(inner)
            case Name(name):
                return call("r.column_or", repr(name), self.survey.name(name)) if self.is_known(name) else literal(name)
            case Unary("-" | "!", inner):
                return call("r.without", self._selection(inner))
            case Binary(":", Unary("-", first), Unary("-", last)):
                return call("r.without", call("r.through", self._selection(first), self._selection(last)))
            case Binary("&" | "|" as operator, first, last):
                parts = (self._selection(first), self._selection(last))
                return call("r.in_both" if operator == "&" else "r.in_either", *parts)
            case Binary(":", first, last):
                return call("r.through", self._selection(first), self._selection(last))
            case Call("c" | "vars", arguments) if all(value is not None for _, value in arguments):
                chosen = [(name, self._selection(value)) for name, value in arguments]
                texts = [call("r.under", repr(name), part).text if name else part.text for name, part in chosen]
                return Code(f"[{', '.join(texts)}]")
        return self.value(node)

    def _model_argument(self, name: str, node: Any, data: Any) -> Code:
        if is_formula(node):
            return self.formula(node, is_model=True)
        if (
            name in ("na_action", "link")
            and isinstance(node, Name | Constant)
            and isinstance(node[0], str)
            and not self.is_known(node[0])
        ):
            if name == "na_action" and node[0] not in ("na.omit", "na.exclude", "na.fail"):
                raise NotPortedError(f"na.action = {node[0]}", node[0])
            return literal(node[0].removeprefix("na."))
        if name == "family" and isinstance(node, Name) and not self.is_known(node.name):
            return self.builtin(node.name)
        if name == "contrasts" and isinstance(node, Call) and node.function == "list":
            return self.value(Call("list", tuple(Argument(factor, _as_name(kind)) for factor, kind in node.arguments)))
        if name not in ("subset", "weights", "offset"):
            return self.value(node)
        names = [part.name for part in nodes_in(node) if isinstance(part, Name)]
        source = [] if data is None else [self._data_source(data)]
        reads_columns = bool(source) and not all(map(self.is_known, names))
        value = self.masked(node) if reads_columns else self.value(node)
        if name == "subset":
            return call("r.rows", value, *source, f"called={deparse(node)!r}")
        return call("r.with_", *source, value) if reads_columns else value

    def _data_source(self, data: Any) -> Code:
        return call("r.data_of", self.value(data.model)) if isinstance(data, FittedData) else self.value(data)

    def _own_functions(self, node: Call) -> list[str]:
        formulas = [value for _, value in node.arguments if is_formula(value)]
        own = {
            part.function: None
            for formula in formulas
            for part in nodes_in(formula)
            if isinstance(part, Call) and part.function in self.survey.functions
        }
        return (
            [f"env=r.functions({{{', '.join(f'{name!r}: {self.survey.name(name)}' for name in own)}}})"] if own else []
        )

    def _aesthetic(self, node: Any) -> Code:
        calls = {part.function for part in nodes_in(node) if isinstance(part, Call)} - {
            *FUNCTIONS.keys() - CLOCKS,
            "after_stat",
            "stat",
        }
        if calls and all(
            self.is_known(part.name) or self.is_data_set(part.name) for part in nodes_in(node) if isinstance(part, Name)
        ):
            return self.value(node)  # such as a model's predictions, which no column is needed for
        for name in sorted((calls & VOCABULARY.keys()) - self.survey.functions.keys()):
            if not is_for_mappings(name):
                raise NotPortedError(f"the function {name} in a mapping (make the column first)", name)
        text = self.formula(node).text
        self.exposed |= {part.name for part in nodes_in(node) if isinstance(part, Name)}
        if (
            isinstance(node, Call)
            and node.function in ("after_stat", "stat")
            and node.arguments
            and node.arguments[0].value
        ):
            return call("gg.after_stat", repr(deparse(node.arguments[0].value)))
        if re.search(r"\.\.\w+\.\.", text):
            return call("gg.after_stat", re.sub(r"\.\.(\w+)\.\.", r"\1", text))
        return self.value(node) if isinstance(node, Constant) and not isinstance(node.value, str) else Code(text)
