"""The base class of everything that prints as R prints it."""

import dataclasses
import html
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, dataclass_transform

from rlearn.errors import UnknownNameError, suggest
from rlearn.report.layout import Layout

Block: TypeAlias = str | Layout
T = TypeVar("T")


class Report:
    """A value with named fields. Its `blocks` say what it shows; text and HTML are two renderings of them."""

    def blocks(self) -> Iterable[Block]:
        """The lines of text and the tables of the printout, top to bottom."""
        raise NotImplementedError

    def __repr__(self) -> str:
        parts = ([block] if isinstance(block, str) else block.lines() for block in self.blocks())
        return "\n".join(line for part in parts for line in part)

    def _repr_html_(self) -> str:
        parts: list[str] = []
        for is_text, run in groupby(self.blocks(), key=lambda block: isinstance(block, str)):
            blocks: list[Any] = list(run)
            if not is_text:
                parts += [block.html() for block in blocks]
            elif text := "\n".join(blocks).strip("\n"):
                parts.append(f"<pre>{html.escape(text)}</pre>")
        # tex2jax_ignore and mathjax_ignore keep a notebook from reading "df$x ~ df$y" as mathematics.
        return f'<div class="rlearn tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    if not TYPE_CHECKING:  # or type checkers would accept any name

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or hasattr(type(self), name):
                return object.__getattribute__(self, name)
            public = [field for field in dir(self) if not field.startswith("_")]
            raise UnknownNameError(f"A {type(self).__name__} has no {name!r}.{suggest(name, public)}")


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def record(cls: type[T]) -> type[T]:
    """Make a class an immutable value with named fields, keeping the `repr` that it inherits."""
    return dataclasses.dataclass(cls, frozen=True, kw_only=True, repr=False, eq=False)


@record
class Text(Report):
    """A report with nothing but its printout."""

    content: tuple[Block, ...]

    def blocks(self) -> Iterable[Block]:
        return self.content
