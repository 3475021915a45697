"""The porter's own promises: readable text, no silent gaps, safe files, and only its own errors."""

import ast
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import rlearn as rl
from rlearn import r
from rlearn.cli import main
from rlearn.language.registry import HELPERS, VOCABULARY, python_spelling
from rlearn.porter.vocabulary import supported_table
from rlearn.r.session import UnsupportedError
from tests.ports.harness import FOLDER, fresh_session, in_python, literal_port


def test_comments_blank_lines_and_names_are_kept():
    ported = literal_port("# one\r\n\r\nlm.fit <- 1 # two\r\nlm_fit <- 2\r\nlambda <- lm.fit + lm_fit\r\nr <- T\r\n")
    assert ported.endswith("# one\n\nlm_fit_2 = 1  # two\nlm_fit = 2\nlambda_ = lm_fit_2 + lm_fit\nr_ = True\n")


def test_what_is_not_ported_is_listed_kept_and_raised():
    ported = literal_port("print(1)\nm <- lm(dist ~ speed,\n  gamlss(cars))\nx <- mean(1:3, bogus = 2)\nprint(2)")
    assert [(line, what.split()[2]) for line, what in ported.problems] == [(3, "gamlss"), (4, "bogus")]
    assert "# gamlss(cars))" in ported and ported.endswith("r.print(2)\n")
    with fresh_session() as printed, pytest.raises(UnsupportedError, match="Line 3"):
        exec(ported, {})
    assert printed.getvalue() == "[1] 1\n"


def test_a_handler_cannot_swallow_a_gap():
    with pytest.raises(UnsupportedError):
        exec(literal_port("f <- function() gamlss(1)\ntryCatch(f(), error = function(e) 0)"), {})


def test_style_that_is_left_out_is_said():
    ported = literal_port("plot(1:3, las = 2)")
    assert not ported.problems and "# Left out: plot's las" in ported and ported.omissions[0].line == 1


@pytest.mark.parametrize(
    ("source", "place"), [("x <- 1\ny <- c(1 2)", "Line 2, column 10"), ("f(\n{", "line 2, column 1")]
)
def test_a_syntax_error_has_a_place(source, place):
    with pytest.raises(rl.FormulaError, match=place):
        literal_port(source)


@pytest.mark.parametrize(
    "source",
    [
        "(" * 5000 + "1" + ")" * 5000,
        "x" * 2_000_000,
        "1" + " + x" * 50_000,
        "for (i in 1) " * 30 + "1",
        "-" * 9000 + "1",
        "a" + "$b" * 9000,
    ],
    ids=range(6),
)
def test_absurd_input_is_refused(source):
    with pytest.raises(rl.LimitError):
        literal_port("x <- 1\n" + source)


@given(st.text(st.sampled_from("\"'\\\n\r\f\x00\x85\u2028#{}`%a) "), max_size=12))
def test_text_never_becomes_code(text):
    quoted = '"' + "".join(f"\\u{{{ord(c):x}}}" for c in text + "import os") + '"'
    remark = re.sub(r"[\r\n]", "", text)
    tree = ast.parse(
        literal_port(f"# coding: utf-7{remark}import os\nx <- list({quoted} = {quoted})\nunknown({quoted})")
    )
    assert [type(node) for node in tree.body] == [ast.ImportFrom, ast.Assign, ast.Expr]
    assert text + "import os" in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]


_WORDS = re.findall(
    r"\n|[\w.]+|<-|%\S*?%|\"[^\"\n]*\"|\S", "".join(path.read_text("utf-8") for path in sorted(FOLDER.glob("*.R")))
)
_EXTRA = [
    "...",
    "function",
    "return",
    "switch",
    "break",
    "NULL",
    "<<-",
    "%>%",
    "~",
    "?",
    "@",
    "`a b`",
    "::",
    ",",
    "=",
    "(",
    ")",
    ".",
]


@settings(max_examples=250)
@given(st.randoms(use_true_random=False))
def test_damaged_scripts_give_python_or_our_own_error(random):
    start = _WORDS.index("\n", random.randrange(len(_WORDS) - 1))
    words = _WORDS[start : _WORDS.index("\n", start + 1) if start + 1 < len(_WORDS) else None]
    for _ in range(random.randrange(3)):
        place = random.randrange(len(words) + 1)
        words[place : place + random.randrange(3)] = [
            random.choice(random.choice([_WORDS, _EXTRA]))
        ] * random.randrange(2)
    try:
        ported = literal_port(" ".join(words))
    except rl.RlearnError:
        return
    assert compile(ported, "ported.py", "exec")


def test_assignment_in_a_loop_leaves_copies_alone():
    source = (
        "x <- numeric(3); kept <- list(); for (i in 1:3) { x[i] <- i; kept[[i]] <- x; x[1] <- -i }; cat(unlist(kept))"
    )
    assert in_python(source) == "1 0 0 -1 2 0 -2 2 3"


def test_command_line(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lab.R").write_bytes("# données à moitié prêtes\r\nété <- c(1, 2)\r\nplot(été)\r\nété\r\n".encode("cp1252"))
    Path("Rplot001.png").write_text("mine")
    assert main(["port", "lab.R"]) == 0
    assert subprocess.run([sys.executable, "lab.py"], capture_output=True, text=True).stdout == "[1] 1 2\n"
    assert Path("Rplot001.png").read_text() == "mine" and Path("Rplot002.png").stat().st_size > 1000
    Path("lab.R").write_text("gamlss(y ~ x)")
    assert (
        main(["port", "lab.R"]) == 1
        and "--force" in capsys.readouterr().err
        and "été" in Path("lab.py").read_text("utf-8")
    )
    assert (
        main(["port", "lab.R", "--force"]) == 3 and "Line 1: not ported: the function gamlss" in capsys.readouterr().err
    )
    assert main(["port", "lab.R", "-o", "lab.R", "--force"]) == 1


def test_markdown_becomes_a_notebook():
    document = "---\ntitle: 'Lab'\n---\n```{r setup}\nknitr::opts_chunk$set(echo = TRUE)\nx <- 2\n```\n"
    document += "Prose.\n```{r, eval=FALSE}\n1 +\n```\n```{r}\n```\n```{r}\nx\ngamlss(x)\n```\nEnd."
    ported = literal_port(document, markdown=True)
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(ported)["cells"]]
    assert [kind[0] for kind, _ in cells] == list("mccmcm") and ported.problems[0].line == 16
    assert (
        cells[0][1] == "# Lab"
        and "Prose." in cells[3][1]
        and "1 +" in cells[3][1]
        and cells[4][1].startswith("r.show(x)")
    )


def test_cell_magic_shows_and_runs_across_cells(tmp_path):
    code = "ip = get_ipython(); ip.run_line_magic('load_ext', 'rlearn')\n"
    code += "".join(
        f"ip.run_cell_magic('port', '--literal', {cell!r})\n"
        for cell in ("a.b <- 1:3; f <- function(x) x * 2", "a.b[2] <- 9; f(a.b)")
    )
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "-c", code]
    shown = subprocess.run(command, capture_output=True, text=True).stdout
    assert "a_b = r.colon(1, 3)" in shown and "[1]  2 18  6" in shown


def test_no_two_functions_share_a_python_name():
    functions = defaultdict(set, {name: {function} for name, function in HELPERS.items()})
    for name, entry in VOCABULARY.items():
        functions[python_spelling(name)].add(entry.function)
    assert all(found == {getattr(r, name)} for name, found in functions.items())


def test_the_manual_lists_the_vocabulary():
    assert supported_table() in (Path(__file__).parents[2] / "docs" / "porting.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["base_plots", "ggplot"])
def test_plots_can_be_drawn(name):
    pages = []
    in_python((FOLDER / f"{name}.R").read_text("utf-8"), present=pages.append)
    with fresh_session():
        assert all(page.draw().get_axes() for page in pages) and len(pages) >= 8


@pytest.mark.parametrize(
    "use",
    [
        "mutate(d, population / 2)",
        "with(d, mean(population))",
        "plot(y ~ y, data = d, cex = population)",
        "lm(y ~ 1, d, weights = population)",
    ],
)
def test_a_column_is_not_taken_for_the_data_set_of_its_name(use):
    ported = literal_port(f"library(tidyr); library(dplyr); d <- data.frame(population = 1:2, y = 3:4); {use}")
    assert not ported.problems and "tidyr" not in ported.partition("data_frame")[2]
