"""Calls: R's arguments, matched as R matches them, to the vocabulary, to rlearn, to ggplot and to the script's
functions.
"""

import functools
import inspect
import re
from collections.abc import Sequence
from typing import Any, get_args

from rlearn.core.r_view import Link
from rlearn.formula.functions import FUNCTIONS
from rlearn.language.matching import matched
from rlearn.language.operators import OPERATORS
from rlearn.language.registry import VOCABULARY, Entry, identifier, python_spelling, snake
from rlearn.porter.code import Binds, Code, NotPortedError, call, literal, strings
from rlearn.porter.expressions import Expressions
from rlearn.porter.survey import nodes_in
from rlearn.r.adapter.functions import LINKS, RIVALS
from rlearn.r.graphics import gg
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Group, Name, Unary
from rlearn.syntax.script import Function

_BUILT_IN = ("base", "stats", "utils", "graphics", "grDevices")
_TIDYVERSE = ("dplyr", "tidyr", "tibble", "tidyselect", "readr", "ggplot2")
# Packages whose function of the same name does something else.
_RIVALS = RIVALS | {"plyr": {"count", "rename"}}
_QPLOT_SETTINGS = ("data", "geom", "main", "xlab", "ylab", "xlim", "ylim", "bins", "binwidth", "facets")
_PARAMETER = inspect.Parameter


def _is_dots(node: Any) -> bool:
    return isinstance(node, Name) and node.name == "..."


def _is_formula(node: Any) -> bool:
    return isinstance(node, Unary | Binary) and node.operator == "~"


@functools.cache
def _parameters(entry: Entry) -> list[inspect.Parameter]:
    return [p for p in inspect.signature(entry.function).parameters.values() if p.name != "called" and p.name[0] != "_"]


class Calls(Expressions):
    notes: list[str]

    def special(self, node: Call) -> Code | None:
        raise NotImplementedError

    def call(self, node: Call, piped: bool = False) -> Code:
        name = node.function
        if node.package is None and self._is_own(name):
            definitions = self.survey.functions.get(name, [])
            same = definitions and all(
                [n for n, _ in d.parameters] == [n for n, _ in definitions[0].parameters] for d in definitions
            )
            function = Code(self.survey.name(name)) if self.is_known(name) else self.variable(name)
            return self.own_call(function, node.arguments, definitions[0] if same else None)
        if (code := self.special(node)) is not None:
            return code
        if name in gg.NAMES and node.package in (None, "ggplot2"):
            return self._ggplot(node)
        if name in OPERATORS:
            return self.own_call(self.builtin(name), node.arguments, None)
        entry = self._entry(node)
        return self._linked(node, entry) if name in LINKS else self._vocabulary(node, entry, piped)

    def _is_own(self, name: str) -> bool:
        if name in self.survey.functions:
            return self.is_known(name) or name not in VOCABULARY
        is_variable = name in self.survey.variables or self.survey.name(name) in self.existing
        return (
            is_variable
            and name not in VOCABULARY
            and name not in gg.NAMES
            and name not in ("data", "library", "return", "switch")
        )

    def _entry(self, node: Call) -> Entry:
        name, entry = node.function, VOCABULARY.get(node.function)
        source = node.package or next(
            (library for library in self.libraries[::-1] if name in _RIVALS.get(library, ())), None
        )
        if (
            source is None
            and name in ("filter", "lag")
            and not {"dplyr", "tidyverse"} & {*self.libraries}
            and not self.existing
        ):
            source = "stats"
        if entry is None or not (
            source in (None, entry.package) or any({source, entry.package} <= {*kin} for kin in (_BUILT_IN, _TIDYVERSE))
        ):
            raise NotPortedError(f"the function {f'{source}::' if source else ''}{name}", name)
        return entry

    def own_call(self, function: Code, arguments: tuple[Argument, ...], definition: Function | None) -> Code:
        names = (
            []
            if definition is None or any(_is_dots(v) for _, v in arguments)
            else [str(n) for n, _ in definition.parameters]
        )
        cut = names.index("...") if "..." in names else len(names)
        bound, named, rest = matched(arguments, names[:cut], (), names[cut + 1 :], spell=str)
        if names and rest and cut == len(names):
            raise NotPortedError(f"an argument that {function.text} does not have")
        positional = _positional_run(names[:cut], bound, named, rest)
        written = [self.value(bound[name]).text if name in bound else "r.MISSING" for name in positional]
        keywords = [
            f"{self.survey.name(name)}={self.value(value).text}"
            for name, value in bound.items()
            if name not in positional
        ]
        return call(function.within(Binds.ATOM), *written, *self._passed_on(rest, keywords))

    def _passed_on(self, rest: list[Argument], keywords: list[str], write: Any = None) -> list[str]:
        """The arguments of `...` in Python's order."""
        write = write or (lambda value: self.value(value).text)
        unnamed = ["*args" if _is_dots(value) else write(value) for name, value in rest if not name]
        named = {identifier(name): write(value) for name, value in rest if name}
        if len(named) < sum(bool(name) for name, _ in rest) or any(
            word.partition("=")[0] in named for word in keywords
        ):
            raise NotPortedError("an argument that is given twice")
        if "*args" in unnamed and not any("..." in scope.own for scope in self._scopes()):
            raise NotPortedError("... outside a function that has it")
        return [
            *unnamed,
            *keywords,
            *(f"{name}={text}" for name, text in named.items()),
            *["**kwargs"] * ("*args" in unnamed),
        ]

    def _scopes(self) -> list[Any]:
        scopes = [self.scope]
        while scopes[-1].outer is not None:
            scopes.append(scopes[-1].outer)
        return scopes

    def _vocabulary(self, node: Call, entry: Entry, piped: bool) -> Code:
        parameters = {p.name: p for p in _parameters(entry)}
        kinds = {p.kind: p for p in parameters.values()}
        dots, extra = kinds.get(_PARAMETER.VAR_POSITIONAL), kinds.get(_PARAMETER.VAR_KEYWORD)
        leading = [
            ("." if p.kind is p.POSITIONAL_ONLY else "") + p.name
            for p in parameters.values()
            if p.kind < p.VAR_POSITIONAL
        ]
        keyword_only = [p.name for p in parameters.values() if p.kind is p.KEYWORD_ONLY]
        passes_dots = [argument for argument in node.arguments if _is_dots(argument.value)]
        arguments = [argument for argument in node.arguments if not _is_dots(argument.value)]
        bound, named, rest = matched(arguments, leading, () if dots else keyword_only, keyword_only if dots else ())
        for name, value in [argument for argument in rest if not (extra if argument.name else dots)]:
            if not entry.draws:
                raise NotPortedError(f"the argument {name or deparse(value)[:40]} of {entry.name}", name or entry.name)
            self.notes.append(f"{entry.name}'s {name or 'last'} setting")
        rest = [argument for argument in rest if (extra if argument.name else dots)]
        if not passes_dots and (
            absent := [
                name
                for name in leading
                if name not in bound and parameters[name.lstrip(".")].default is _PARAMETER.empty
            ]
        ):
            raise NotPortedError(f"a call of {entry.name} without its argument {absent[0].lstrip('.')}", entry.name)

        def write(value: Any, parameter: Any) -> str:
            return self._argument(value, parameter, entry).text

        positional = _positional_run(
            leading, bound, named, rest, keep_order=extra is not None and extra.name == "named"
        )
        written = [
            write(bound[name], parameters[name.lstrip(".")]) if name in bound else repr(parameters[name].default)
            for name in positional
        ]
        keywords = [
            f"{name}={write(value, parameters[name])}" for name, value in bound.items() if name not in positional
        ]
        if extra is not None and extra.name == "named":
            tail = self._data_arguments(
                [*rest, *passes_dots], keywords, {*parameters, "called"}, lambda value: write(value, dots or extra)
            )
            labelled = [value for name, value in rest if not name]
        else:
            tail = self._passed_on([*rest, *passes_dots], keywords, lambda value: write(value, dots))
            labelled = [bound[name] for name in leading[:2] if name in bound]
        tail += self._labels(entry, labelled, bound)
        if "env" in parameters:
            tail += self._own_functions(node)
        if (
            piped
            and positional
            and entry.package in ("dplyr", "tidyr")
            and (self.is_frame(node.arguments[0].value) or leading[0] == ".data")
        ):
            return call(f"{self._receiver(written[0])}.pipe", f"r.{python_spelling(entry.name)}", *written[1:], *tail)
        self.has_attached |= entry.name == "attach"
        return call(f"r.{python_spelling(entry.name)}", *written, *tail)

    def _receiver(self, text: str) -> str:
        return text if re.fullmatch(r"[\w.]+([(\[].*[)\]])?", text, re.S) else f"({text})"

    def _data_arguments(self, rest: list[Argument], keywords: list[str], reserved: set[str], write: Any) -> list[str]:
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
            else:
                parts.append({name: write(value)} if name else "*args, kwargs" if _is_dots(value) else write(value))
        return [
            *(
                part if isinstance(part, str) else "{" + ", ".join(f"{n!r}: {text}" for n, text in part.items()) + "}"
                for part in parts
            ),
            *keywords,
        ]

    def _labels(self, entry: Entry, values: list[Any], bound: dict[str, Any]) -> list[str]:
        """`called=`: R labels some results by the source of their arguments."""
        if entry.spelled == "none" or {"xlab", "ylab"} <= bound.keys() or any(map(_is_formula, values[:1])):
            return []
        if entry.name != "attach" and (
            all(map(self.is_frame, values))
            or (entry.name in ("group_by", "count") and all(isinstance(v, Name) for v in values))
        ):
            return []
        labels = [
            value.name if isinstance(value, Name) else deparse(value) if entry.spelled == "all" else ""
            for value in values
        ]
        return [f"called={strings(labels)}"] if any(labels) else []

    def _argument(self, node: Any, parameter: Any, entry: Entry) -> Code:
        style = get_args(getattr(parameter, "annotation", None))[-1:]
        match style, node:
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
            case _, Binary("~", test, value) if entry.name == "case_when":
                return Code(f"({self.value(test).text}, {self.value(value).text})")
            case _, Unary("~", body) if entry.package == "dplyr":
                dot = ".x" if any(isinstance(part, Name) and part.name == ".x" for part in nodes_in(body)) else "."
                return self.function(Function((Argument(dot, None),), body))
        return self.formula(node) if _is_formula(node) and entry.package != "base" else self.value(node)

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
            case Binary(":", first, last):
                return call("r.through", self._selection(first), self._selection(last))
            case Call("c" | "vars", arguments) if all(value is not None and not name for name, value in arguments):
                return Code(f"[{', '.join(self._selection(value).text for _, value in arguments)}]")
        return self.value(node)

    def _linked(self, node: Call, entry: Entry) -> Code:
        link = LINKS[node.function]
        formals = str(link.formals).split()
        bound, others = self._linked_arguments(node, link, formals)
        leading = [] if formals[0] == "..." else [snake(name) for name in formals[: link.unnamed]]
        positional = _positional_run(leading, bound, set(), [])
        written = {name: self._model_argument(name, value, bound.get("data")).text for name, value in bound.items()}
        parts = [written.pop(name) for name in positional]
        parts += [self.value(value).text for value in others]
        parts += [f"{name}={text}" for name, text in written.items()]
        parts += self._own_functions(node)
        parts += self._labels(entry, [bound[name] for name in positional], {})
        return call(self.builtin(entry.name).text, *parts)

    def _linked_arguments(self, node: Call, link: Link, formals: list[str]) -> tuple[dict[str, Any], list[Any]]:
        """The arguments that reach rlearn: those with names, and the values of a leading `...`."""
        spelled = {snake(name): name for name in formals if name not in ("...", "**")}
        takes_values = formals[0] == "..."
        arguments = [(link.aliases.get(name or "", name), value) for name, value in _with_control_spread(node, link)]
        if takes_values:
            bound, _, rest = matched(arguments, (), list(spelled))
        else:
            bound, _, rest = matched(arguments, list(spelled), ())
        for name, value in rest:
            is_allowed = formals[-1] in ("...", "**") if name else takes_values
            if _is_dots(value) or not is_allowed:
                what = f"the argument {name or deparse(value)[:40]} of {node.function}"
                raise NotPortedError(what, name or node.function)
            if name and formals[-1] == "**":
                bound[snake(name)] = value
            elif name:
                self.notes.append(f"{node.function}'s {name}, which R ignores")
        for name in list(bound):
            formal = spelled.get(name, name)
            if formal in link.unsupported.split():
                raise NotPortedError(f"the argument {formal} of {node.function}", formal)
            if formal in link.ignored.split():
                self.notes.append(f"{node.function}'s {formal}, which changes no result here")
                del bound[name]
        return bound, [value for name, value in rest if not name]

    def _model_argument(self, name: str, node: Any, data: Any) -> Code:
        if _is_formula(node):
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
        if name not in ("subset", "weights", "offset"):
            return self.value(node)
        names = [part.name for part in nodes_in(node) if isinstance(part, Name)]
        source = [] if data is None else [self.value(data)]
        if source and not all(map(self.is_known, names)):
            return (
                call("r.rows", self.masked(node), *source)
                if name == "subset"
                else call("r.with_", *source, self.masked(node))
            )
        return call("r.rows", self.value(node), *source) if name == "subset" else self.value(node)

    def _own_functions(self, node: Call) -> list[str]:
        formulas = [value for _, value in node.arguments if _is_formula(value)]
        own = {
            part.function: None
            for formula in formulas
            for part in nodes_in(formula)
            if isinstance(part, Call) and part.function in self.survey.functions
        }
        return (
            [f"env=r.functions({{{', '.join(f'{name!r}: {self.survey.name(name)}' for name in own)}}})"] if own else []
        )

    def _ggplot(self, node: Call) -> Code:
        smoother = dict(node.arguments).get("method") if node.function.endswith("smooth") else None

        def write(value: Any) -> str:
            if node.function == "aes" or (
                node.function == "qplot" and any(value is v for n, v in node.arguments if n not in _QPLOT_SETTINGS)
            ):
                return self._aesthetic(value).text
            if node.function.startswith("facet") and isinstance(value, Call) and value.function == "vars":
                return strings(deparse(part) for _, part in value.arguments if part is not None)
            if value is smoother and isinstance(value, Name) and value.name in LINKS:
                return repr(value.name)
            return (self.formula(value) if _is_formula(value) else self.value(value)).text

        return call(
            f"gg.{node.function}", *self._passed_on([a for a in node.arguments if a.value is not None], [], write)
        )

    def _aesthetic(self, node: Any) -> Code:
        calls = {part.function for part in nodes_in(node) if isinstance(part, Call)} - {
            *FUNCTIONS,
            "after_stat",
            "stat",
        }
        if calls and all(
            self.is_known(part.name) or part.name in self.data_sets for part in nodes_in(node) if isinstance(part, Name)
        ):
            return self.value(node)  # such as a model's predictions, which no column is needed for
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


def _positional_run(
    leading: Sequence[str], bound: dict[str, Any], named: set[str], rest: list[Argument], keep_order: bool = False
) -> list[str]:
    """The formals to write without names: those that R's call did, as far as Python allows; before dots, all."""
    if any(not name or keep_order for name, _ in rest):
        return (
            list(leading)
            if any(not name for name, _ in rest)
            else [name for name in leading[:1] if name in bound]
            + [name for name in leading[1:2] if name in bound and leading[0] in bound]
        )
    run: list[str] = []
    for name in leading:
        if name not in bound or (
            name in named and not any(later in bound and later not in named for later in leading[len(run) :])
        ):
            break
        run.append(name)
    return run


def _with_control_spread(node: Call, link: Link) -> list[Argument]:
    """`control = list(maxit = 50)` as `maxit = 50`, which is how rlearn takes it."""
    arguments: list[Argument] = []
    for name, value in node.arguments:
        is_control = name == "control" and isinstance(value, Call) and value.function in link.control.split()
        arguments += value.arguments if is_control else [Argument(name, value)]
    return arguments
