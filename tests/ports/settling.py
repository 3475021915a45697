"""The trials, in this process. `python -m tests.ports.settling [--show] [NAME or FILE.R ...]` says what they held."""

import ast
import contextlib
import sys
import tempfile
import time
from pathlib import Path

from rlearn.porter.checking import plain_statements
from rlearn.porter.drafts import Draft, formatted
from rlearn.porter.trial.overlay import Overlay
from rlearn.porter.trial.settling import Trials
from rlearn.porter.trial.tasks import Task
from tests.ports.harness import FOLDER


def tried(source, folder=FOLDER, seconds=600):
    """The trials of a script, and what they settled on."""
    draft = Draft(source)
    task = Task(draft.text, seconds, draft.assigned_by_gaps())
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(folder), Overlay(scratch).in_force() as overlay:
        trials = Trials(task, overlay, lambda progress: None)
        return trials, trials.settled()


def main(words):
    names = [word for word in words if word != "--show"]
    files = [Path(name) if name.endswith(".R") else FOLDER / f"{name}.R" for name in names]
    for file in files or sorted(FOLDER.glob("*.R")):
        start = time.process_time()
        trials, settled = tried(file.read_text("utf-8"), file.absolute().parent)
        plain, statements = plain_statements(ast.parse(settled.text or ""))
        if "--show" in words:
            print(formatted(settled.text or ""))
        print(f"{file.stem}: {plain} of {statements} plain, {trials.runs} runs, {time.process_time() - start:.1f} s")
        for step, problem in trials.differences:
            print(f"    {ast.unparse(step.node)[:110]!r}\n        {problem[:150]}")
        for stop in settled.stops:
            print(f"    {stop}")


if __name__ == "__main__":
    main(sys.argv[1:])
