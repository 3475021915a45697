"""The README's and the manual's Python runs, and prints what the page says. `docs/build.py` runs the vignettes."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rlearn

ROOT = Path(__file__).parent.parent


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text("utf-8"), flags=re.M | re.S)


# The architecture page shows a file of the package, which has a test of its own.
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if page.stem != "architecture"]


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda page: page.stem)
def test_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {name: getattr(rlearn, name) for name in dir(rlearn)}
    for snippet in snippets(page):
        if not snippet.startswith(">>>"):
            exec(snippet, names)
            continue
        # A blank line ends a doctest's output, and R's printouts have many.
        example = doctest.DocTestParser().get_doctest(re.sub(r"\n+", "\n", snippet), names, page.name, None, 0)
        runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
        assert runner.run(example, clear_globs=False).failed == 0
        names = example.globs


WITH_A_NEW_MODEL = """
import rlearn as rl
import rlearn.models
from rlearn.models import registry

rlearn.models.__path__.append(".")
registry.METHODS["shrunk"] = "shrunk.model:SHRUNK"
registry.FAMILIES += ("rlearn.models.shrunk",)
cars = rl.data("mtcars")
rl.save_model(rl.train("mpg ~ wt", cars, "shrunk", tune_length=3, seed=1), "tuned")
print(rl.load_model("tuned").results["pull"].tolist())
print(rl.predict(rl.fit("mpg ~ wt", cars, "shrunk", pull=1), cars).iloc[0].round(3))
exec(rl.port("cat(round(predict(shrunk(mpg ~ wt, mtcars, pull = 1), mtcars[1, ]), 3))", literal=True), {})
"""


def test_the_added_model_is_fitted_tuned_stored_and_ported(tmp_path):
    (tmp_path / "shrunk").mkdir()
    (tmp_path / "shrunk/__init__.py").touch()
    (tmp_path / "shrunk/model.py").write_text(snippets(ROOT / "docs/architecture.md")[0])
    done = subprocess.run([sys.executable, "-c", WITH_A_NEW_MODEL], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[0.0, 0.25, 0.5]", "20.091", "20.091"], done.stderr
