"""Calls: R's arguments, matched as R matches them, to the vocabulary, to rlearn, to ggplot and to the script's
functions.
"""

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Container, Sequence
from typing import Any, Literal, get_args, get_origin

from rlearn.core.r_view import Link
from rlearn.language.matching import matched
from rlearn.language.operators import OPERATORS
from rlearn.language.registry import VOCABULARY, Entry, identifier, python_spelling, snake
from rlearn.porter import tidyverse
from rlearn.porter.arguments import Arguments, FittedData, Rest, as_coordinates, is_dots, is_formula
from rlearn.porter.code import Binds, Code, NotPortedError, call, strings
from rlearn.r.adapter.functions import LINKS, RIVALS
from rlearn.r.graphics import gg
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Call, Constant, Name
from rlearn.syntax.script import Function

_BUILT_IN = ("base", "stats", "utils", "graphics", "grDevices")
_KIN = (_BUILT_IN, tidyverse.PACKAGES)
_QPLOT_SETTINGS = ("data", "geom", "main", "xlab", "ylab", "xlim", "ylim", "bins", "binwidth", "facets")
_PROGRESS = ("trace", "do.trace", "trace.it", "verbose", "verboseIter", "lifesign")
_ROUNDED = ("mtry",)  # counts for which R takes the nearest whole number
_NOT_STYLE = ("subset", "subscripts", "keep.dendro", "select.var", "select.ind", "stars", "thermometers", "boxplots")
_PARAMETER = inspect.Parameter


@functools.cache
def _parameters(entry: Entry) -> list[inspect.Parameter]:
    return [p for p in inspect.signature(entry.function).parameters.values() if p.name != "called" and p.name[0] != "_"]


class Calls(Arguments):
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
        node = tidyverse.ordinary(node)
        name = node.function
        if (code := self.special(node)) is not None:
            return code
        if name in gg.NAMES and node.package in (None, *gg.PACKAGES):
            return self._ggplot(node)
        if name in OPERATORS:
            return self.own_call(self.builtin(name), node.arguments, None)
        entry = self._entry(node)
        return self._linked(node, entry) if name in LINKS else self._vocabulary(as_coordinates(node), entry, piped)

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

    def _source(self, node: Call) -> str | None:
        """The package that a call names, or else the last one loaded that has a rival function of its name."""
        if node.package is not None:
            return node.package
        home = getattr(VOCABULARY.get(node.function), "package", None)
        for library in reversed(self.libraries):
            if node.function in RIVALS.get(library, ()):
                return library
            if library == home or (library == "tidyverse" and home in tidyverse.PACKAGES):
                break  # ours hides the rivals that were loaded before it
        return None

    def _entry(self, node: Call) -> Entry:
        name, entry, source = node.function, VOCABULARY.get(node.function), self._source(node)
        if name in LINKS and source in LINKS[name].masked_by:
            return VOCABULARY[name]
        if (
            source is None
            and name in ("filter", "lag")
            and not {"dplyr", "tidyverse"} & {*self.libraries}
            and not self.existing
        ):
            source = "stats"
        if f"{source}::{name}" in VOCABULARY:  # the less usual of two functions with one name
            return VOCABULARY[f"{source}::{name}"]
        if entry is None or not (
            source in (None, entry.package) or any({source, entry.package} <= {*kin} for kin in _KIN)
        ):
            what = f"the function {f'{source}::' if source else ''}{name}"
            if entry is not None and name in RIVALS.get(source or "", ()):
                what += f" (another method than {entry.package}::{name}, which rlearn has)"
            raise NotPortedError(what, name)
        return entry

    def own_call(self, function: Code, arguments: tuple[Argument, ...], definition: Function | None) -> Code:
        names = []
        if definition is not None and not any(is_dots(value) for _, value in arguments):
            names = [str(name) for name, _ in definition.parameters]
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
        passes_dots = [argument for argument in node.arguments if is_dots(argument.value)]
        arguments = [argument for argument in node.arguments if not is_dots(argument.value)]
        spell = tidyverse.option_name if dots and "named" in parameters and entry.package == "dplyr" else snake
        abbreviated, exact = ([], keyword_only) if dots else (keyword_only, [])
        bound, named, rest = matched(arguments, leading, abbreviated, exact, _keeping_case(parameters, spell))
        self._refuse_options(entry, rest)
        _refuse_choices(entry, bound, parameters)
        rest = self._accepted(rest, entry, takes_values=dots is not None, takes_names=extra is not None)
        required = [name for name in leading if parameters[name.lstrip(".")].default is _PARAMETER.empty]
        absent = [name.lstrip(".") for name in required if name not in bound]
        if absent and not passes_dots:
            raise NotPortedError(f"a call of {entry.name} without its argument {absent[0]}", entry.name)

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
            labelled += [bound[p.name] for p in parameters.values() if p.name in bound and _is_labelled(p)]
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

    def _refuse_options(self, entry: Entry, rest: Rest) -> None:
        """A tidyverse argument that starts with a dot is an option, and must not pass for a column."""
        for name, _ in rest:
            if name in entry.lacks.split():
                raise NotPortedError(f"the argument {name} of {entry.name}", name)
            if name and name.startswith(".") and entry.package in tidyverse.PACKAGES:
                raise NotPortedError(f"the argument {name} of {entry.name}", name)

    def _accepted(self, rest: Rest, entry: Entry, takes_values: bool, takes_names: bool) -> Rest:
        """What a function's `...` can take. Only one that draws may leave the others out."""
        accepted: Rest = []
        for name, value in rest:
            if takes_names if name else takes_values:
                accepted.append((name, value))
            elif entry.draws and name not in _NOT_STYLE:
                self.notes.append(f"{entry.name}'s {name or 'last'} setting")
            else:
                raise NotPortedError(f"the argument {name or deparse(value)[:40]} of {entry.name}", name or entry.name)
        return accepted

    def _receiver(self, text: str) -> str:
        return text if re.fullmatch(r"[\w.]+([(\[].*[)\]])?", text, re.S) else f"({text})"

    def _linked(self, node: Call, entry: Entry) -> Code:
        link = LINKS[node.function]
        formals = str(link.formals).split()
        bound, others = self._linked_arguments(node, link, formals)
        leading = [] if formals[0] == "..." else [snake(name) for name in formals[: link.unnamed]]
        positional = _positional_run(leading, bound, set(), [])
        data = bound.get("data")
        if node.function == "update" and data is None and "object" in bound:
            data = FittedData(bound["object"])
        written = {name: self._model_argument(name, value, data).text for name, value in bound.items()}
        parts = [written.pop(name) for name in positional]
        parts += [self.value(value).text for value in others]
        parts += [f"{name}={text}" for name, text in written.items()]
        parts += [f"{name}={value!r}" for name, value in link.masked_by.get(self._source(node) or "", {}).items()]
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
            if is_dots(value) or not is_allowed:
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
            if f"{formal}={_as_choice(bound[name])}" in link.unsupported.split():
                raise NotPortedError(f"the argument {formal} = {deparse(bound[name])} of {node.function}", formal)
            if self._is_left_out(node.function, link, formal, bound[name]):
                del bound[name]
            elif formal in _ROUNDED and not deparse(bound[name]).isdigit():
                bound[name] = Call("round", (Argument(None, bound[name]),))
        return bound, [value for name, value in rest if not name]

    def _is_left_out(self, function: str, link: Link, formal: str, value: Any) -> bool:
        """Whether an argument is left out, with a note. One that would change a result is refused."""
        rules = [rule.partition("=") for rule in link.ignored.split()]
        harmless = [only for name, _, only in rules if name == formal]
        if not harmless:
            return False
        written = _as_choice(value)
        if "" not in harmless and written not in harmless:
            raise NotPortedError(f"the argument {formal} = {deparse(value)[:40]} of {function}", formal)
        if formal in _PROGRESS and written not in ("FALSE", "0", "none"):
            self.notes.append(f"{function}'s {formal}, so R's log of its progress is not printed")
        else:
            self.notes.append(f"{function}'s {formal}, which changes no result here")
        return True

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
            if isinstance(value, Name) and value.name in gg.BY_NAME and not self.is_known(value.name):
                return repr(value.name)
            return (self.formula(value) if is_formula(value) else self.value(value)).text

        return call(
            f"gg.{node.function}", *self._passed_on([a for a in node.arguments if a.value is not None], [], write)
        )


def _as_choice(value: Any) -> str:
    """An argument as a link's rules spell it."""
    written = deparse(value).strip('"')
    return {"T": "TRUE", "F": "FALSE"}.get(written, written)


def _keeping_case(parameters: Container[str], spell: Callable[[str], str]) -> Callable[[str], str]:
    """A parameter has R's capitals where they alone tell it from another, as with `d` and `D`."""
    return lambda name: identifier(name) if not name.islower() and identifier(name) in parameters else spell(name)


def _refuse_choices(entry: Entry, bound: dict[str, Any], parameters: dict[str, inspect.Parameter]) -> None:
    """A parameter annotated with `Literal` has only those of R's choices."""
    for name, value in bound.items():
        annotation = parameters[name.lstrip(".")].annotation
        is_text = isinstance(value, Constant) and isinstance(value.value, str)
        if is_text and get_origin(annotation) is Literal and value.value not in get_args(annotation):
            raise NotPortedError(f"{name} = {deparse(value)} of {entry.name}", name)


def _is_labelled(parameter: inspect.Parameter) -> bool:
    """Whether `called` ends with the source of this argument."""
    return get_args(parameter.annotation)[-1:] == ("labelled",)


def _positional_run(
    leading: Sequence[str], bound: dict[str, Any], named: set[str], rest: Rest, keep_order: bool = False
) -> list[str]:
    """The formals to write without names: those that R's call did, as far as Python allows; before dots, all."""
    if any(not name for name, _ in rest):
        return list(leading)
    if rest and keep_order:
        return list(itertools.takewhile(bound.__contains__, leading[:2]))
    run: list[str] = []
    for position, name in enumerate(leading):
        precedes_unnamed = any(later in bound and later not in named for later in leading[position:])
        if name not in bound or not precedes_unnamed:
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
