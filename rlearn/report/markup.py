"""A report's text and tables as HTML, Markdown and LaTeX. Whatever a user named stays text in each."""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

# Colours are inherited or translucent, so that one style serves light and dark themes.
_STYLE = (
    "<style>.rlearn pre{margin:.5em 0;padding:0;border:0;background:none;color:inherit;white-space:pre-wrap}"
    ".rlearn{overflow-x:auto}"
    ".rlearn table{margin:.3em 0;width:auto;table-layout:auto;border:0;border-collapse:collapse;color:inherit;"
    "font-variant-numeric:tabular-nums}"
    ".rlearn th,.rlearn td{padding:.2em .7em;border:0;text-align:right;white-space:nowrap}"
    ".rlearn thead tr{border-bottom:1px solid #888}.rlearn tbody th{text-align:left}"
    ".rlearn tbody tr:nth-child(odd){background:#8881}</style>"
)
_MOST_HTML_COLUMNS = 12
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {mark: "\\" + mark for mark in "&%$#_{}"}


class Cells(NamedTuple):
    """A table of text. If it is `labelled`, each row begins with its name."""

    headers: Sequence[str]
    rows: Iterable[Sequence[str]]
    labelled: bool

    def alignment(self, left: str, right: str) -> str:
        """A mark for each column. Only the rows' names stand to the left."""
        return "".join(left if self.labelled and i == 0 else right for i in range(len(self.headers)))


def _parts(blocks: Iterable[Any]) -> Iterable[str | Cells]:
    """Each run of text as one string, and each table. A long vector reads better as R wraps it."""

    def part(block: Any) -> str | Cells:
        if isinstance(block, str):
            return block
        cells = block.as_cells()
        return cells if cells.labelled or len(cells.headers) <= _MOST_HTML_COLUMNS else "\n".join(block.lines())

    for is_text, run in groupby(map(part, blocks), key=lambda block: isinstance(block, str)):
        if not is_text:
            yield from run
        elif text := "\n".join(map(str, run)).removeprefix("---").strip("\n"):
            yield text


def markdown_text(text: str) -> str:
    """Text for one cell of a Markdown table."""
    return re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", html.escape(" ".join(text.split()), quote=False))


def latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def as_html(blocks: Iterable[Any]) -> str:
    def row(cells: Sequence[str], header_count: int) -> str:
        tags = ["th"] * header_count + ["td"] * (len(cells) - header_count)
        inner = (f"<{tag}>{html.escape(cell.strip())}</{tag}>" for tag, cell in zip(tags, cells, strict=True))
        return f"<tr>{''.join(inner)}</tr>"

    def table(part: Cells) -> str:
        body = "".join(row(cells, int(part.labelled)) for cells in part.rows)
        return f"<table><thead>{row(part.headers, len(part.headers))}</thead><tbody>{body}</tbody></table>"

    parts = (f"<pre>{html.escape(part)}</pre>" if isinstance(part, str) else table(part) for part in _parts(blocks))
    # tex2jax_ignore and mathjax_ignore keep a notebook from reading "df$x ~ df$y" as mathematics.
    return f'<div class="rlearn tex2jax_ignore mathjax_ignore">{_STYLE}{"".join(parts)}</div>'


def as_markdown(blocks: Iterable[Any]) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    def rendered(part: str | Cells) -> str:
        if isinstance(part, str):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", part)), default=0))
            return f"{fence}\n{part}\n{fence}"
        rule = "|" + part.alignment(":---|", "---:|")
        return "\n".join([row(part.headers), rule, *map(row, part.rows)])

    return "\n\n".join(map(rendered, _parts(blocks))) + "\n"


def as_latex(blocks: Iterable[Any]) -> str:
    def row(cells: Iterable[str]) -> str:
        return " & ".join(latex_text(" ".join(cell.split())) for cell in cells) + r" \\"

    def rendered(part: str | Cells) -> str:
        if isinstance(part, str):
            lines = (
                latex_text(line.rstrip().expandtabs()).replace(" ", r"\ ") for line in part.splitlines() if line.strip()
            )
            return r"\noindent{\ttfamily\small " + "\\\\\n".join(rf"\mbox{{{line}}}" for line in lines) + "}"
        sides = part.alignment("l", "r")
        body = [row(part.headers), r"\hline", *map(row, part.rows)]
        return "\n".join([rf"\begin{{tabular}}{{{sides}}}", r"\hline", *body, r"\hline", r"\end{tabular}"])

    return "\n\n".join(map(rendered, _parts(blocks))) + "\n"
