"""Uses of a function that rlearn cannot compute, and that show in a script's text, so the porter reports them."""

from collections.abc import Callable
from typing import Any, TypeAlias

from rlearn.syntax.nodes import Call

# From a call, and a test of whether an argument is sure to be a frame: the words for what is lacking, or None.
Refusal: TypeAlias = Callable[[Call, Callable[[Any], bool]], str | None]
REFUSALS: dict[str, Refusal] = {}


def refusal(names: str) -> Callable[[Refusal], Refusal]:
    def register(check: Refusal) -> Refusal:
        REFUSALS.update(dict.fromkeys(names.split(), check))
        return check

    return register


def leading_value(call: Call, names: str) -> Any:
    """The argument that has one of these names, or else the first without a name."""
    named = [value for name, value in call.arguments if name in names.split()]
    unnamed = [value for name, value in call.arguments if not name]
    return next(iter(named + unnamed), None)
