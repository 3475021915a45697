"""The table of rules, and the matching of their patterns.

A pattern is literal code in which upper-case names stand for any expression. The arguments of a function of `r` match
by its signature, whether they were given by position or by name. `called=` is passed over unless the pattern has it.
"""

import ast
import functools
import importlib
import inspect
import pkgutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from rlearn import r
from rlearn.porter.plain.values import Form, Value, parsed, plain

Need = Callable[[Value], Any]
Writer = Callable[..., Value | None]


@dataclass(frozen=True)
class Rule:
    pattern: Any
    write: Writer
    needs: dict[str, Need]
    optional: frozenset[str]  # arguments that the call may lack
    takes_site: bool


_RULES: dict[str, list[Rule]] = defaultdict(list)


def rule(patterns: str | list[str], **needs: Need) -> Callable[[Writer], Writer]:
    """Enter a function that gives the plain form, or None to decline.

    It takes the pattern's names in lower case, as Values (a list for `*NAME`, a dict for `**NAME`). One with a default
    may be absent from the call. A first parameter `it` takes the `Site`. `needs` are tests of the Values, by name.
    """

    def enter(write: Writer) -> Writer:
        parameters = inspect.signature(write).parameters
        optional = frozenset(name.upper() for name, p in parameters.items() if p.default is not p.empty)
        for text in [patterns] if isinstance(patterns, str) else patterns:
            pattern = parsed(text)
            pattern = pattern[0] if isinstance(pattern, list) else pattern
            _RULES[_head(pattern)].append(Rule(pattern, write, needs, optional, "it" in parameters))
        return write

    return enter


def row(patterns: str | list[str], template: str, form: Form | str, dtype: str = "", **needs: Need) -> None:
    """Enter a rule that only fills a template. `form` and `dtype` may name a part, to mean "the same as its"."""

    def write(**given: Value) -> Value:
        parts: dict[str, Any] = {name.upper(): value for name, value in given.items()}
        if template in parts:
            return cast(Value, parts[template])
        like = parts[form] if isinstance(form, str) else Value(None, form)
        return plain(
            template, like.form, dtype=parts[dtype].dtype if dtype in parts else dtype, index=like.index, **parts
        )

    rule(patterns, **needs)(write)


def rules_for(node: ast.AST) -> list[Rule]:
    _load()
    return _RULES.get(_head(node), [])


@functools.cache
def _load() -> None:
    package = importlib.import_module("rlearn.porter.plain.rules")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)


def _head(node: Any) -> str:
    match node:
        case ast.Call(ast.Attribute(ast.Name("r" | "rl" | "gg" as module), name)):
            return f"{module}.{name}()"
        case ast.Call(ast.Attribute(_, name)):
            return f".{name}()"
        case ast.BinOp(op=operator) | ast.UnaryOp(op=operator):
            return type(operator).__name__
    return type(node).__name__


def helper_name(node: Any) -> str:
    """The function of `r` that a node calls, or ""."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("r"), name)):
            return name
    return ""


def matched(pattern: Any, node: Any, optional: frozenset[str] = frozenset()) -> dict[str, Any] | None:
    """The nodes that a pattern's names stand for. A pattern may be text."""
    found: dict[str, Any] = {}
    pattern = parsed(pattern) if isinstance(pattern, str) else pattern
    return found if _Matching(found, optional).same(pattern, node) else None


def _placeholder(node: Any) -> str:
    node = node.value if isinstance(node, ast.Starred) else node
    return node.id if isinstance(node, ast.Name) and node.id.isupper() else ""


@functools.cache
def _positional_names(function: str) -> tuple[str, ...]:
    try:
        parameters = inspect.signature(getattr(r, function)).parameters.values()
    except (AttributeError, KeyError, TypeError, ValueError):
        return ()
    return tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD)


def _arguments(call: ast.Call) -> tuple[list[Any], dict[Any, Any]]:
    """Those that only have a position, and those that have a name. The name of `**more` is None."""
    rest, named = list(call.args), {}
    for name in _positional_names(helper_name(call)) if helper_name(call) else ():
        if not rest or isinstance(rest[0], ast.Starred):
            break
        named[name] = rest.pop(0)
    return rest, named | {keyword.arg: keyword.value for keyword in call.keywords}


@dataclass
class _Matching:
    found: dict[str, Any]
    optional: frozenset[str]

    def same(self, pattern: Any, node: Any) -> bool:
        if isinstance(pattern, list):
            return self._sequence(pattern, node)
        if name := _placeholder(pattern):
            if not isinstance(node, ast.expr) or isinstance(node, ast.Starred | ast.Tuple):
                return False
            earlier, self.found[name] = self.found.get(name), node
            return earlier is None or ast.unparse(earlier) == ast.unparse(node)
        if type(pattern) is not type(node):
            return False
        if isinstance(pattern, ast.Call):
            return self.same(pattern.func, node.func) and self._call(pattern, node)
        if not isinstance(pattern, ast.AST):
            return bool(pattern == node)
        fields = (name for name in pattern._fields if name not in ("ctx", "kind", "type_comment"))
        return all(self.same(getattr(pattern, name, None), getattr(node, name, None)) for name in fields)

    def _sequence(self, patterns: list[Any], nodes: list[Any]) -> bool:
        if any(isinstance(node, ast.Starred) for node in nodes):
            return False
        if patterns and isinstance(patterns[-1], ast.Starred):
            count = len(patterns) - 1
            self.found[_placeholder(patterns[-1])] = nodes[count:]
            patterns, nodes = patterns[:count], nodes[:count]
        lacks_only_optional = all(_placeholder(pattern) in self.optional for pattern in patterns[len(nodes) :])
        return len(nodes) <= len(patterns) and lacks_only_optional and all(map(self.same, patterns, nodes))

    def _call(self, pattern: ast.Call, node: ast.Call) -> bool:
        (wanted_rest, wanted), (rest, given) = _arguments(pattern), _arguments(node)
        others = wanted.pop(None, None)
        if None in given or not self._sequence(wanted_rest, rest):
            return False
        for name, part in wanted.items():
            is_met = self.same(part, given.pop(name)) if name in given else _placeholder(part) in self.optional
            if not is_met:
                return False
        given.pop("called", None)
        if others is not None:
            self.found[_placeholder(others)] = given
        return others is not None or not given
