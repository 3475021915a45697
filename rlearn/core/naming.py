"""Names for rlearn's classes and functions that do not say which file holds them.

A name is such as "Tree(splits values)". The parameters tell apart two classes that are called the same.
"""

import functools
import importlib
import inspect
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from rlearn.errors import DataError

_PACKAGE = Path(__file__).parents[1]


@functools.cache
def _homes() -> dict[str, list[str]]:
    """The modules that define each name. They are read, since importing them all would take seconds."""
    homes = defaultdict(list)
    for path in sorted(_PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for name in re.findall(rb"\n(?:class|def) (\w+)", path.read_bytes()):
            homes[name.decode()].append(module)
    return dict(homes)


def _parameters(definition: Any) -> list[str]:
    try:
        return [name for name in inspect.signature(definition).parameters if not name.startswith("_")]
    except ValueError:  # a subclass of a built-in type
        return []


@functools.cache
def stable_name(definition: Any) -> str | None:
    """None for what is not rlearn's, or would not be found again."""
    if definition.__module__ not in _homes().get(definition.__qualname__, ()):
        return None
    name = f"{definition.__name__}({' '.join(_parameters(definition))})"
    return name if named(name) is definition else None


@functools.cache
def named(name: str) -> Any:
    """The class or function of that name whose parameters agree best."""
    title, _, listed = name.removesuffix(")").partition("(")
    wanted, candidates = set(listed.split()), []
    for module in _homes().get(title, ()):
        candidate = getattr(importlib.import_module(module), title, None)
        if candidate is None:
            continue
        if set(_parameters(candidate)) == wanted:
            return candidate
        candidates.append(candidate)
    if not candidates:
        raise DataError(f"The stored model needs {title}, which this version of rlearn does not have. Upgrade rlearn.")
    return max(candidates, key=lambda candidate: len(wanted.intersection(_parameters(candidate))))
