"""Whole scripts, R Markdown documents and the cells of a notebook, ported."""

import ast
import re
from typing import Self

from rlearn.io.notebooks import notebook
from rlearn.porter.checking import Checked, Trial, plain_statements
from rlearn.porter.drafts import Draft
from rlearn.porter.statements import Remark

_CHUNK = re.compile(r"^[ \t]*```+[ \t]*\{[rR]\b([^\n]*)\}[ \t]*\n(.*?)(?:^[ \t]*```+[ \t]*$|\Z)", re.M | re.S)
_NOT_RUN = re.compile(r"eval\s*=\s*F|^#\|\s*eval:\s*false", re.M)


class Port(str):
    """The ported text, and what is to be said of it.

    By R's line, `problems` lists what was not ported, `omissions` the settings left out, and `notes` why statements
    stay literal. `failed` says whether the port failed in its trial. Of its `statements`, so many are `plain`.
    """

    problems: list[Remark]
    omissions: list[Remark]
    notes: list[Remark]
    failed: bool
    plain: int
    statements: int

    @classmethod
    def of(cls, text: str, draft: Draft, code: Checked) -> Self:
        port = cls(text)
        port.problems, port.omissions = draft.translator.problems, draft.translator.omissions
        port.notes, port.failed = code.notes, code.failed
        port.plain, port.statements = plain_statements(ast.parse(code.text))
        return port

    def __repr__(self) -> str:
        return str(self)

    def report(self) -> list[str]:
        remarks = [Remark(line, f"not ported: {what}") for line, what in self.problems]
        remarks += [Remark(line, f"left out: {what}") for line, what in self.omissions]
        return worded(remarks + self.notes)


def worded(remarks: list[Remark]) -> list[str]:
    return [f"Line {line}: {text}" for line, text in sorted(remarks)]


def ported(text: str, markdown: bool, trial: Trial | None) -> Port:
    """Without a trial, the literal port."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if markdown:
        return _document(text, trial)
    draft = Draft(text)
    code = _code(draft, trial)
    return Port.of(code.text, draft, code)


def _code(draft: Draft, trial: Trial | None) -> Checked:
    return Checked(draft.text) if trial is None else trial.of(draft)


def _document(text: str, trial: Trial | None) -> Port:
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
    draft = Draft("".join(code), ranges)
    prose.append(text[end:])
    front = re.match(r"---\n(.*?)\n---\n", prose[0], re.S)
    if front:
        fields = dict(re.findall(r"^(title|subtitle|author|date): *[\"']?(.*?)[\"']? *$", front[1], re.M))
        heading = [f"# {value}" if name == "title" else value for name, value in fields.items()]
        prose[0] = "\n\n".join(heading) + "\n" + prose[0][front.end() :]
    python = _code(draft, trial)
    header, *cells = draft.cells(python.text)
    pairs = [
        pair
        for before, cell in zip(prose, [*cells, ""], strict=True)
        for pair in (("markdown", before), ("code", cell))
    ]
    return Port.of(notebook([pairs[0], ("code", header), *pairs[1:]]), draft, python)
