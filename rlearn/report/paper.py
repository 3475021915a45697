"""A table for print, whose numbers line up at their decimal points in text, HTML, Markdown and LaTeX."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, pad, text_width
from rlearn.report.markup import latex_text, markdown_text

if TYPE_CHECKING:
    import pandas as pd

_DIGIT_WIDE_SPACE = "\u2007"


class Number(NamedTuple):
    """A number's text before its decimal point, the rest, and its stars."""

    head: str
    tail: str
    stars: str = ""

    @classmethod
    def of(cls, text: str, stars: str = "") -> "Number":
        head = re.split(r"[.e)]", text)[0]
        return cls(head, text[len(head) :], stars)


Cell: TypeAlias = str | Number  # text is centred
Row: TypeAlias = tuple[Cell, ...]  # its label, then its cells
_Writer: TypeAlias = Callable[[Number, int, int], str]  # given the widths of the column's heads and tails


def _padded(number: Number, before: int, after: int) -> str:
    return number.head.rjust(before) + (number.tail + number.stars).ljust(after)


def _in_markdown(number: Number, _: int, after: int) -> str:
    spare = after - len(number.tail + number.stars)
    return markdown_text("".join(number)) + _DIGIT_WIDE_SPACE * spare


def _in_html(number: Number, before: int, after: int) -> str:
    box = '<span style="display:inline-block;width:{}ch;text-align:{}">{}</span>'
    stars = f"<sup>{number.stars}</sup>" if number.stars else ""
    head = number.head.replace("-", "&minus;")
    return box.format(before + 0.5, "right", head) + box.format(after, "left", number.tail + stars)


def _in_latex(number: Number, before: int, after: int) -> str:
    stars = f"$^{{{number.stars}}}$" if number.stars else ""
    head = number.head.replace("-", "$-$")
    return rf"\makebox[{before / 2:g}em][r]{{{head}}}\makebox[{after / 2:g}em][l]{{{number.tail}{stars}}}"


@record
class PaperTable(Report):
    """A table set for a paper.

    Attributes
    ----------
    sections
        Groups of rows, with a rule between them. The first is the heading.
    notes
        The lines below the table.
    table
        The cells as text, which `.loc["wt", "(1)"]` indexes. The line below "wt" is "wt (SE)", or
        "wt (CI)" for intervals. For the numbers in full, use `tidy` of a model.
    """

    sections: tuple[tuple[Row, ...], ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        sections = self._written(lambda number, *_: "".join(number), str)
        heading, *rows = (row for section in sections for row in section)
        labels: list[str] = []
        for label, *cells in rows:
            kind = "CI" if any(cell.startswith("[") for cell in cells) else "SE"
            is_second_line = bool(labels) and not label
            labels.append(f"{labels[-1]} ({kind})" if is_second_line else label)
        return pd.DataFrame([row[1:] for row in rows], labels, heading[1:])

    def _written(self, number: _Writer, text: Callable[[str], str]) -> list[list[list[str]]]:
        """The cells of each row of each section."""
        columns = zip(*(row for section in self.sections for row in section), strict=True)
        numbers = [[cell for cell in column if isinstance(cell, Number)] for column in columns]
        before = [max((len(cell.head) for cell in column), default=0) for column in numbers]
        after = [max((len(cell.tail + cell.stars) for cell in column), default=0) for column in numbers]

        def written(cell: Cell, j: int) -> str:
            return number(cell, before[j], after[j]) if isinstance(cell, Number) else text(" ".join(cell.split()))

        return [[[written(cell, j) for j, cell in enumerate(row)] for row in section] for section in self.sections]

    def blocks(self) -> Iterator[Block]:
        rows = [row for section in self._written(_padded, str) for row in section]
        labels, *columns = zip(*rows, strict=True)
        centred = [[pad(cell, max(map(text_width, column)), "centre") for cell in column] for column in columns]
        yield Grid(labels[1:], [column[0] for column in centred], [column[1:] for column in centred], gap=2)
        yield from self.notes

    def to_markdown(self) -> str:
        """The table in Markdown. Spaces as wide as a digit keep the decimal points in line."""
        heading, *rows = (row for section in self._written(_in_markdown, markdown_text) for row in section)
        rule = "|:---|" + "---:|" * (len(heading) - 1)
        first, *others = (f"| {' | '.join(row)} |" for row in (heading, *rows))
        return "\n".join([first, rule, *others, "", markdown_text(" ".join(self.notes)), ""])

    def to_html(self) -> str:
        """The table in HTML, with its own styles."""

        def line(cells: Sequence[str], tag: str) -> str:
            style = "padding:.15em .7em;white-space:nowrap;background:none;text-align:"
            label = f'<th style="{style}left;font-weight:normal">{cells[0]}</th>'
            return f"<tr>{label}" + "".join(f'<{tag} style="{style}center">{c}</{tag}>' for c in cells[1:]) + "</tr>"

        parts = []
        for position, section in enumerate(self._written(_in_html, html.escape)):
            group, tag = ("tbody", "td") if position else ("thead", "th")
            rows = "\n".join(line(row, tag) for row in section)
            parts.append(f'<{group} style="border-top:1px solid;border-bottom:1px solid">\n{rows}\n</{group}>')
        notes = "<br>".join(map(html.escape, self.notes))
        caption = f'<caption style="caption-side:bottom;text-align:left;font-size:85%">{notes}</caption>'
        style = "border-collapse:collapse;font-variant-numeric:tabular-nums"
        opening = f'<table class="tex2jax_ignore mathjax_ignore" style="{style}">'
        return "\n".join([opening, caption, *parts, "</table>"])

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_latex(self) -> str:
        """The table as LaTeX that needs no package."""
        width = len(self.sections[0][0])
        lines = [rf"\begin{{tabular}}{{l{'c' * (width - 1)}}}", r"\hline"]
        for section in self._written(_in_latex, latex_text):
            lines += [" & ".join(row) + r" \\" for row in section]
            lines.append(r"\hline")
        notes = (rf"\noindent{{\footnotesize {latex_text(note)}}}\par" for note in self.notes)
        return "\n".join([*lines, r"\end{tabular}\par", *notes, ""])
