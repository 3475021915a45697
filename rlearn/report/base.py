"""The base class of everything that prints as R prints it."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, dataclass_transform

from rlearn.errors import UnknownNameError, suggest
from rlearn.report import markup
from rlearn.report.layout import Layout, lines_of
from rlearn.report.storable import Storable

Block: TypeAlias = str | Layout
T = TypeVar("T")


class Report(Storable):
    """A value with named fields. Its `blocks` say what it shows; text, HTML, Markdown and LaTeX render them."""

    def blocks(self) -> Iterable[Block]:
        """The lines of text and the tables of the printout, top to bottom."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(lines_of(self.blocks()))

    def _repr_html_(self) -> str:
        return markup.as_html(self.blocks())

    def to_markdown(self) -> str:
        """The printout with its tables in Markdown."""
        return markup.as_markdown(self.blocks())

    def to_latex(self) -> str:
        """The printout as LaTeX that needs no package."""
        return markup.as_latex(self.blocks())

    if not TYPE_CHECKING:  # or type checkers would accept any name

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or hasattr(type(self), name):
                return object.__getattribute__(self, name)
            __tracebackhide__ = True  # IPython then ends the traceback at the user's line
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
