"""Whole scripts and R Markdown documents, ported."""

import bisect
import re
import subprocess
import sys
from collections.abc import Container
from typing import Self

from rlearn.arguments import checked
from rlearn.errors import LimitError
from rlearn.io.notebooks import notebook
from rlearn.language.registry import identifier
from rlearn.porter.statements import Remark
from rlearn.porter.translator import Translator
from rlearn.r.adapter.functions import load_views
from rlearn.r.loading.datasets import offered_by
from rlearn.r.session import RESERVED
from rlearn.syntax.script import parse_script

_CHUNK = re.compile(r"^[ \t]*```+[ \t]*\{[rR]\b([^\n]*)\}[ \t]*\n(.*?)(?:^[ \t]*```+[ \t]*$|\Z)", re.M | re.S)
_NOT_RUN = re.compile(r"eval\s*=\s*F|^#\|\s*eval:\s*false", re.M)


class Port(str):
    """The ported text. `problems` lists what was not ported, and `omissions` the settings left out, by R's line."""

    problems: list[Remark]
    omissions: list[Remark]

    @classmethod
    def of(cls, text: str, translator: Translator) -> Self:
        port = cls(text)
        port.problems, port.omissions = translator.problems, translator.omissions
        return port

    def __repr__(self) -> str:
        return str(self)

    def report(self) -> list[str]:
        remarks = [(line, f"not ported: {what}") for line, what in self.problems]
        return [
            f"Line {line}: {text}"
            for line, text in sorted(remarks + [(line, f"left out: {what}") for line, what in self.omissions])
        ]


@checked
def port(text: str, *, markdown: bool = False, literal: bool = True) -> Port:  # noqa: ARG001
    """The Python for an R script, which is not run. With `markdown`, the text of a notebook for an .Rmd document.

    What cannot be ported stays as a comment, raises an error when reached, and is listed in the result's `problems`.

    >>> port("lm.fit <- lm(dist ~ speed, cars)  # a line")
    import rlearn as rl
    from rlearn import r
    <BLANKLINE>
    cars = r.data("cars")
    lm_fit = rl.lm("dist ~ speed", cars)  # a line
    """
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    return _document(text) if markdown else script(text)


def script(text: str, existing: Container[str] = (), libraries: list[str] | None = None) -> Port:
    """`existing` and `libraries` are what earlier cells of a notebook have defined and loaded."""
    translator, (header, body) = _translated(text, [(1, text.count("\n") + 1)], existing, libraries)
    return Port.of(_formatted(f"{header}\n\n{body}\n"), translator)


def _document(text: str) -> Port:
    """Prose is blanked, so that the code is one script with the document's line numbers."""
    prose, ranges, code, end, line = [], [], [], 0, 1
    for chunk in _CHUNK.finditer(text):
        if not _NOT_RUN.search(f"{chunk[1]}\n{chunk[2] if chunk[2].startswith('#|') else ''}"):
            prose.append(text[end : chunk.start()])
            code += ["\n" * text.count("\n", end, chunk.start(2)), chunk[2]]
            line += len(code[-2])
            ranges.append((line, line + chunk[2].removesuffix("\n").count("\n")))
            line += chunk[2].count("\n")
            end = chunk.end()
    translator, parts = _translated("".join(code), ranges)
    prose.append(text[end:])
    front = re.match(r"---\n(.*?)\n---\n", prose[0], re.S)
    if front:
        fields = dict(re.findall(r"^(title|subtitle|author|date): *[\"']?(.*?)[\"']? *$", front[1], re.M))
        heading = [f"# {value}" if name == "title" else value for name, value in fields.items()]
        prose[0] = "\n\n".join(heading) + "\n" + prose[0][front.end() :]
    seam = translator.survey.fresh("_next_cell")
    header, *cells = _formatted(f"\n{seam}()\n".join(parts) + "\n").split(f"\n{seam}()\n")
    pairs = [
        pair
        for before, cell in zip(prose, [*cells, ""], strict=True)
        for pair in (("markdown", before), ("code", cell))
    ]
    return Port.of(notebook([pairs[0], ("code", header), *pairs[1:]]), translator)


def _translated(
    text: str, ranges: list[tuple[int, int]], existing: Container[str] = (), libraries: list[str] | None = None
) -> tuple[Translator, list[str]]:
    """The imports, then the Python for each range of lines."""
    load_views()
    parsed = parse_script(text)
    starts = [statement.first_line for statement in parsed.statements]
    try:
        translator = Translator(parsed, text, existing)
        translator.libraries = [] if libraries is None else libraries
        for library in translator.libraries:
            translator.data_sets |= offered_by(library)
        parts = []
        for first, last in ranges:
            statements = parsed.statements[bisect.bisect_left(starts, first) : bisect.bisect_right(starts, last)]
            parts.append("\n".join(translator.section(statements, first, last)))
        body = "\n".join(parts)
        compile(body, "the port", "exec", dont_inherit=True)
    except (RecursionError, MemoryError):
        raise LimitError("An expression of the script is too long or too deeply nested for Python.") from None
    except SyntaxError as error:
        if "too many" not in error.msg:
            raise
        raise LimitError(f"The script is nested too deeply for Python: {error.msg}.") from None
    return translator, [_header(translator, body), *parts]


def _header(translator: Translator, body: str) -> str:
    lines = ["import rlearn as rl"] if "rl." in body else []
    lines.append("from rlearn import r")
    if "gg." in body:
        lines.append("from rlearn.r import gg")
    survey = translator.survey
    lists_variables = bool(survey.calls & {"ls", "objects"})
    renamed = {}
    for name, python in survey.python.items():
        usual = f"{name}_" if name in RESERVED else identifier(name)
        is_needed = lists_variables or (name in translator.exposed and "gg." in body) or python != usual
        if name in survey.globals and python != name and (is_needed or name in survey.labelling):
            renamed[name] = python
    if renamed:
        lines += ["", f"r.renamed({renamed!r})"]
    return "\n".join(lines)


def _formatted(code: str) -> str:
    command = [sys.executable, "-P", "-m", "ruff", "format", "--isolated", "--no-cache", "--line-length", "100", "-"]
    return subprocess.run(command, input=code, capture_output=True, encoding="utf-8", check=True).stdout
