"""A draft, made plain by trial runs, and what is said about them."""

import ast
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rlearn.language.registry import VOCABULARY, python_spelling
from rlearn.porter.chains import one_step_to_a_line
from rlearn.porter.drafts import Draft, formatted
from rlearn.porter.statements import Remark
from rlearn.porter.trial.names import is_import
from rlearn.porter.trial.process import tried
from rlearn.porter.trial.tasks import Progress, Settled, Stop, Task
from rlearn.running import is_watched

_HEADINGS = {
    "whole": "# Ported from R by rlearn, and checked on these data: a trial run gave what the literal port gives.\n"
    "# Other data may need care where R and Python differ, as with missing values.\n",
    "part": "# Ported from R by rlearn, and checked on these data as far as its trial run went.\n"
    "# What did not run, first at line {line} of the R script, is literal and unchecked.\n",
    "none": "# Ported from R by rlearn, but not checked: no trial run confirmed a plainer form.\n"
    "# This is the literal port, which calls rlearn.r wherever R differs from Python.\n",
}
_CAUSES = {
    "failure": "failed in the trial: {detail}",
    "time": "the trial's {seconds:g} seconds were not enough to check this. Raise --time-limit (time_limit=).",
    "chance": "this gives another result each time, so it cannot be checked.",
    "fault": "rlearn could not check this, by a fault of its own: {detail}",
    "form": "this needs its variables in R's own form.",
}


@dataclass(frozen=True)
class Checked:
    text: str
    notes: list[Remark] = field(default_factory=list)
    failed: bool = False
    is_literal: bool = True


@dataclass(frozen=True)
class Trial:
    """The script runs in `folder`. For a notebook's cell, see `Task`."""

    seconds: float
    folder: Path
    beginning: bytes | None = None
    converted: tuple[str, ...] = ()

    def of(self, draft: Draft) -> Checked:
        origins = {line: statement.first_line for line, statement in draft.origins().items()}
        task = Task(draft.text, self.seconds, draft.assigned_by_gaps(), None, self.beginning, self.converted)
        first = min(origins.values(), default=1)
        with _progress(max(origins.values(), default=1)) as show:
            settled = tried(task, self.folder, lambda now: show(now._replace(line=origins.get(now.line, first))))
        notes = [Remark(origins.get(stop.line, first), self._worded(stop, settled)) for stop in settled.stops]
        failed = any(stop.cause == "failure" for stop in settled.stops)
        if settled.text is None:
            return Checked(f"{_HEADINGS['none']}\n{draft.text}", notes, failed)
        heading = _HEADINGS["whole"]
        if settled.unchecked:
            heading = _HEADINGS["part"].format(line=origins.get(min(settled.unchecked), first))
        return Checked(laid_out(f"{heading}\n{settled.text}"), notes, failed, is_literal=False)

    def _worded(self, stop: Stop, settled: Settled) -> str:
        cause = _CAUSES[stop.cause].format(detail=stop.detail.rstrip(), seconds=self.seconds)
        cause += "" if cause.endswith((".", "?")) else "."
        if settled.text is None:
            return f"{cause} The port stays literal."
        if stop.went_on:
            return f"{cause} It stays literal, with what depends on it."
        return f"{cause} From here on, the port stays literal."


def laid_out(confirmed: str) -> str:
    """The formatted text, provided that Python reads it as the very program that the trial ran."""
    text = one_step_to_a_line(formatted(confirmed), formatted)
    is_same_program = ast.dump(ast.parse(text)) == ast.dump(ast.parse(confirmed))
    return text if is_same_program else confirmed


@contextmanager
def _progress(last: int) -> Iterator[Callable[[Progress], None]]:
    """Where somebody is watching, one line that changes. Elsewhere, a line for each run."""
    shown, widest = "", 0

    def show(now: Progress) -> None:
        nonlocal shown, widest
        text = f"Trial run {now.run}, of the {'literal' if now.is_literal else 'plain'} port"
        if is_watched():
            text += f": line {now.line} of {last}"
            widest = max(widest, len(text))
        if text != shown:
            print(f"\r{text:{widest}}" if widest else f"{text}\n", end="", file=sys.stderr, flush=True)
        shown = text

    show(Progress(1, 1, is_literal=True))
    try:
        yield show
    finally:
        if widest:
            print(f"\r{'':{widest}}\r", end="", file=sys.stderr, flush=True)


def plain_statements(tree: ast.Module) -> tuple[int, int]:
    """How many call nothing of `rlearn.r` but `show`, `cat` and base graphics, and how many there are."""
    drawing = [name for name, entry in VOCABULARY.items() if entry.package in ("graphics", "grDevices")]
    allowed = {"show", "cat", *map(python_spelling, drawing)}
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and not is_import(node)]
    return sum(_helpers(statement) <= allowed for statement in statements), len(statements)


def _helpers(statement: ast.stmt) -> set[str]:
    """Of an `if`, a loop or a `def`, those of its head."""
    parts = [part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt | ast.match_case)]
    attributes = [node for part in parts for node in ast.walk(part) if isinstance(node, ast.Attribute)]
    return {node.attr for node in attributes if getattr(node.value, "id", "") == "r"}


def working_folder(script: Path, text: str) -> Path:
    """The current one, unless more of the files that the script names are beside it."""
    names = {name for pair in re.findall(r"\"([^\"\n]+)\"|'([^'\n]+)'", text) for name in pair if name}
    return max(
        Path.cwd(), script.absolute().parent, key=lambda folder: sum(os.path.exists(folder / name) for name in names)
    )
