"""The README's and the manual's Python runs, and prints what the page says. `docs/build.py` runs the vignettes."""

import doctest
import re
from pathlib import Path

import pytest

import rlearn

ROOT = Path(__file__).parent.parent


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text("utf-8"), flags=re.M | re.S)


# The architecture page shows a part of a file.
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if page.stem != "architecture"]


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda page: page.stem)
def test_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {name: getattr(rlearn, name) for name in rlearn.__all__}
    for snippet in snippets(page):
        if not snippet.startswith(">>>"):
            exec(snippet, names)
            continue
        # A blank line ends a doctest's output, and R's printouts have many.
        example = doctest.DocTestParser().get_doctest(re.sub(r"\n+", "\n", snippet), names, page.name, None, 0)
        runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
        assert runner.run(example, clear_globs=False).failed == 0
        names = example.globs
