"""The form of every lesson. `docs/build.py` runs their code, and that of their answers."""

import ast
import json
import re

import pytest

from rlearn.interactive.vignettes import as_notebook, sources

LESSONS = sources()
CODE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
FOLD = re.compile(r'^<details markdown="1"><summary>Answer</summary>\n\n(.*?)\n\n</details>$', re.M | re.S)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_its_length_formula_and_sections(name):
    prose = CODE.sub("", LESSONS[name])
    assert prose.count("$$") == 2
    assert "\n## A common mistake" in prose
    assert len(FOLD.findall(prose.partition("\n## Exercises\n")[2])) == 3
    plain = re.sub(r"\$\$.*\$\$|</?details[^\n]*", "", prose, flags=re.S)
    assert 600 <= len([word for word in plain.split() if re.search(r"\w", word)]) <= 1200


@pytest.mark.parametrize("name", LESSONS)
def test_a_notebook_keeps_each_answer_folded_within_one_cell(name):
    cells = json.loads(as_notebook(LESSONS[name]))["cells"]
    texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    answers = [answer for text in texts for answer in FOLD.findall(text)]
    assert len(answers) == 3
    for answer in answers:
        blocks = CODE.findall(answer)
        assert "py" in dict(blocks)
        assert all(ast.parse(code).body for language, code in blocks if language == "py")
