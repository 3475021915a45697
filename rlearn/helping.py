"""Completes a public function's help page, so that its docstring states only what is its own.

A docstring is in numpydoc's form, and names each parameter without a type. The page gains:

- each parameter's type and default, from the signature, which is then shown without annotations;
- parameters and references that it lacks, from the docstring of its module, of a package above, or of `glossary`;
- the result's fields, from the Attributes of the class that it returns and of that class's bases.
"""

import functools
import inspect
import itertools
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import Any, get_args

from rlearn import glossary
from rlearn.arguments import describe, is_checkable, whole_signature

SECTIONS = ("Parameters", "Returns", "Notes", "See Also", "References", "Examples")
_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)
_ENTRY = re.compile(r"^(\S[^\n]*)\n((?:(?:    [^\n]*)?\n)*)", re.M)
_STARS: dict[int, str] = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


@functools.cache
def complete(function: Callable[..., Any]) -> None:
    """Give a public function its whole page and a plain signature, once. It keeps its `annotated_signature`."""
    signature = whole_signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    vars(function).update(__signature__=inspect.Signature(bare), annotated_signature=signature)
    if function.__doc__:  # python -OO drops it
        function.__doc__ = page_for(function.__doc__, signature, function.__module__)


@functools.cache
def sections(docstring: str | None) -> dict[str, str]:
    """The text under each heading. What precedes the first has the heading ""."""
    opening, *rest = _HEADING.split(inspect.cleandoc(docstring or ""))
    texts = dict(zip(["", *rest[::2]], [opening, *rest[1::2]], strict=True))
    return {heading: text.strip() for heading, text in texts.items()}


@functools.cache
def entries(section: str) -> dict[str, tuple[str, str]]:
    """The stated type and the explanation of each name. One entry may serve several: `x, y : vector`."""
    found = {}
    for head, explanation in _ENTRY.findall(f"{section}\n"):
        names, _, kind = head.partition(" : ")
        found.update(dict.fromkeys(names.split(", "), (kind, explanation.rstrip())))
    return found


def fields_of(result: Any) -> dict[str, tuple[str, str]]:
    """The documented attributes of a class, or of the classes of a union. A class's own come before its bases'."""
    classes = [kind for kind in get_args(result) or [result] if inspect.isclass(kind)]
    ours = [base for kind in classes for base in inspect.getmro(kind) if base.__module__.startswith("rlearn.")]
    fields: dict[str, tuple[str, str]] = {}
    for base in ours:
        stated = entries(sections(base.__doc__).get("Attributes", ""))
        fields.update({name: entry for name, entry in stated.items() if name not in fields})
    return fields


def page_for(docstring: str, signature: inspect.Signature, module: str) -> str:
    sources = [sections(text) for text in (docstring, *_docstrings_above(module), glossary.__doc__)]
    page = dict(sources[0])
    known = [entries(source.get("Parameters", "")) for source in sources]
    page["Parameters"] = _listed({_spelled(p): _parameter(p, known) for p in signature.parameters.values()})
    page["References"] = next((source["References"] for source in sources if "References" in source), "")
    fields = fields_of(signature.return_annotation)
    if fields:
        page["Returns"] = f"{page.get('Returns', '')}\n\n{textwrap.indent(_listed(fields), '    ')}"
    parts = [f"{heading}\n{'-' * len(heading)}\n{page[heading]}" for heading in SECTIONS if page.get(heading)]
    return "\n\n".join([page[""], *parts]) + "\n"


def _docstrings_above(module: str) -> Iterator[str | None]:
    while "." in module:
        yield sys.modules[module].__doc__
        module = module.rpartition(".")[0]


def _listed(named: dict[str, tuple[str, str]]) -> str:
    """The reverse of `entries`. Neighbours that have the same entry share it."""
    lines = []
    for (kind, explanation), names in itertools.groupby(named, named.__getitem__):
        head = ", ".join(names)
        lines += [f"{head} : {kind}" if kind else head, explanation]
    return "\n".join(filter(None, lines))


def _spelled(parameter: inspect.Parameter) -> str:
    return _STARS.get(parameter.kind, "") + parameter.name


def _parameter(parameter: inspect.Parameter, known: list[dict[str, tuple[str, str]]]) -> tuple[str, str]:
    name = _spelled(parameter)
    kind, explanation = next((source[name] for source in known if name in source), ("", ""))
    if not kind and is_checkable(parameter.annotation):
        kind = describe(parameter.annotation).removesuffix(" or None")
    facts = [kind] if kind else []
    if parameter.default is None:
        facts.append("optional")
    elif parameter.default is not parameter.empty:
        facts.append(f"default {parameter.default!r}")
    return ", ".join(facts), explanation
