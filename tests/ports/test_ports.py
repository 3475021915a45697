"""Ported scripts print what R prints. `python -m tests.ports` records R's side."""

import json

import pytest

from tests.ports import drawn
from tests.ports.harness import FOLDER, in_python, lines


@pytest.mark.parametrize("script", sorted(FOLDER.glob("*.R")), ids=lambda path: path.stem)
def test_script(script):
    assert lines(in_python(script.read_text("utf-8"))) == lines(script.with_suffix(".out").read_text("utf-8"))


def test_generated_expressions():
    recorded = json.loads(drawn.RECORD.read_text("utf-8"))
    assert len(recorded) > 500
    assert drawn.disagreements(recorded) == []
