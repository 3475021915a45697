"""The literal port of a script, with the line of R that each of its statements comes from."""

import ast
import bisect
import hashlib
import re
import subprocess
import sys
from collections.abc import Container, Iterator, Sequence

from rlearn.errors import LimitError
from rlearn.language.registry import identifier
from rlearn.porter.survey import assigned_in
from rlearn.porter.translator import Translator
from rlearn.r.adapter.functions import load_views
from rlearn.r.loading.datasets import offered_by
from rlearn.r.session import RESERVED
from rlearn.syntax.script import Statement, parse_script

Piece = tuple[Statement | None, list[str]]  # lines of Python, and the statement of R that they stand for


class Draft:
    """`chunks` are the ranges of lines of a document's code, and a comment in `text` marks where each begins.

    `existing` and `libraries` are what earlier cells of a notebook have defined and loaded.
    """

    def __init__(
        self,
        source: str,
        chunks: list[tuple[int, int]] | None = None,
        existing: Container[str] = (),
        libraries: list[str] | None = None,
    ) -> None:
        load_views()
        parsed = parse_script(source)
        self._seam = f"# {hashlib.sha256(source.encode(errors='replace')).hexdigest()}"  # no script holds its own hash
        try:
            self.translator = Translator(parsed, source, existing)
            self.translator.libraries = [] if libraries is None else libraries
            for library in self.translator.libraries:
                self.translator.data_sets |= offered_by(library)
            if chunks is None:
                self._pieces = list(self._section(parsed.statements, 1, source.count("\n") + 1))
            else:
                self._pieces = list(self._chunks(parsed.statements, chunks))
            body = "\n".join(line for _, lines in self._pieces for line in lines)
            compile(body, "the port", "exec", dont_inherit=True)
        except (RecursionError, MemoryError):
            raise LimitError("An expression of the script is too long or too deeply nested for Python.") from None
        except SyntaxError as error:
            if "too many" not in error.msg:
                raise
            raise LimitError(f"The script is nested too deeply for Python: {error.msg}.") from None
        self.text = formatted(f"{_header(self.translator, body)}\n\n{body}\n")

    def _chunks(self, statements: Sequence[Statement], chunks: list[tuple[int, int]]) -> Iterator[Piece]:
        starts = [statement.first_line for statement in statements]
        for first, last in chunks:
            yield None, [self._seam]
            inside = statements[bisect.bisect_left(starts, first) : bisect.bisect_right(starts, last)]
            yield from self._section(inside, first, last)

    def _section(self, statements: Sequence[Statement], first: int, last: int) -> Iterator[Piece]:
        for statement in statements:
            yield statement, self.translator.section([statement], first, statement.first_line - 1)
            first = self.translator.line
        yield None, self.translator.section([], first, last)

    def cells(self, text: str) -> list[str]:
        """The imports, then the code of each chunk, from this port or a plainer one."""
        return re.split(rf"^ *{self._seam}$", text, flags=re.M)

    def origins(self) -> dict[int, Statement]:
        """By the line of `text` on which each statement of its top level starts. The header has none."""
        statements = [s for s, lines in self._pieces if s for _ in ast.parse("\n".join(lines)).body]
        nodes = ast.parse(self.text).body
        return {node.lineno: s for node, s in zip(nodes[len(nodes) - len(statements) :], statements, strict=True)}

    def assigned_by_gaps(self) -> dict[int, list[str]]:
        """The variables that each statement would have assigned, had all of it been ported."""
        gaps = [problem.line for problem in self.translator.problems]
        return {
            line: [self.translator.survey.name(name) for name in assigned_in(statement.node)]
            for line, statement in self.origins().items()
            if any(statement.first_line <= gap <= statement.last_line for gap in gaps)
        }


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


def formatted(code: str) -> str:
    command = [sys.executable, "-P", "-m", "ruff", "format", "--isolated", "--no-cache", "--line-length", "100", "-"]
    return subprocess.run(command, input=code, capture_output=True, encoding="utf-8", check=True).stdout
