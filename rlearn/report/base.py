"""The base class of everything that prints as R prints it."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, dataclass_transform

from rlearn.errors import UnknownNameError, listing, suggest
from rlearn.report import markup
from rlearn.report.layout import Layout, lines_of
from rlearn.report.storable import Storable

Block: TypeAlias = str | Layout
T = TypeVar("T")
_INDEXERS = ("loc", "iloc")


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

    def _tables(self) -> dict[str, Any]:
        """Its pandas tables, under the code that reads each. If there is just one, `.loc` and `.iloc` index it."""
        table = getattr(self, "table", None)
        if hasattr(table, "loc"):
            return {"table": table}
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        fields |= {f"tables[{key!r}]": value for key, value in fields.get("tables", {}).items()}
        return {name: value for name, value in fields.items() if hasattr(value, "loc") and hasattr(value, "columns")}

    def _advice_on(self, name: str) -> str:
        """What to say to someone who asked for a field that does not exist."""
        if name in _INDEXERS and self._tables():
            return f" Choose one of its tables: {listing(f'.{table}.{name}' for table in self._tables())}."
        return suggest(name, [field for field in dir(self) if not field.startswith("_")])

    if not TYPE_CHECKING:  # or type checkers would accept any name

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or hasattr(type(self), name):
                return object.__getattribute__(self, name)
            __tracebackhide__ = True  # IPython then ends the traceback at the user's line
            if name in _INDEXERS and len(tables := self._tables()) == 1:
                return getattr(*tables.values(), name)
            raise UnknownNameError(f"A {type(self).__name__} has no {name!r}.{self._advice_on(name)}")


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def record(cls: type[T]) -> type[T]:
    """Make a class an immutable value with named fields, keeping the `repr` that it inherits."""
    return dataclasses.dataclass(cls, frozen=True, kw_only=True, repr=False, eq=False)


@record
class Text(Report):
    """A report with nothing but its printout.

    Attributes
    ----------
    content
        The pieces of the printout, in order.
    """

    content: tuple[Block, ...]

    def blocks(self) -> Iterable[Block]:
        return self.content
