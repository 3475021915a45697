"""Trials keep a plain statement only if it does what the literal one does, and say why they stopped."""

import ast
import dataclasses
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rlearn as rl
from rlearn.cli import main
from rlearn.porter import checking
from rlearn.porter.plain.rewriting import rewritten
from rlearn.porter.trial import settling
from tests.ports.harness import FOLDER, fresh_session, in_python, lines, literal_port
from tests.ports.settling import tried


def printout(text):
    with fresh_session() as printed:
        exec(text, {"__name__": "__main__"})
    return printed.getvalue()


@pytest.mark.parametrize("script", sorted(FOLDER.glob("course_*.R")), ids=lambda path: path.stem)
def test_a_plain_port_prints_what_r_prints(script):
    source = script.read_text("utf-8")
    _, settled = tried(source)
    assert not settled.stops and not settled.unchecked
    assert lines(printout(settled.text)) == lines(script.with_suffix(".out").read_text("utf-8"))


def with_rules(monkeypatch, rules):
    """The only rules are these, each the new code for the literal statement that begins so."""

    def rewrite(observation, held, lasting):
        nodes = ast.parse(observation.text).body
        literal = rewritten(observation, range(10_000))
        new = {
            node.lineno: code
            for node in nodes
            for start, code in rules.items()
            if ast.unparse(node).startswith(start) and node.lineno not in held
        }
        statements = literal.statements | new
        imports = f"import numpy as np\n{literal.imports}"
        text = "\n".join([imports, *statements.values()])
        return dataclasses.replace(literal, text=text, imports=imports, statements=statements, changed=frozenset(new))

    monkeypatch.setattr(settling, "rewritten", rewrite)


@pytest.mark.parametrize(
    ("source", "start", "wrong"),
    [
        ("x <- c(1, 2)", "x =", "x = np.array([1, 2.001])"),
        ("x <- c(1, 2)", "x =", "x = 1 / 0"),
        ("x <- c(1, 2); x", "r.show", "print(x.values)"),
        ("x <- c(a = 1, b = 2); y <- x; y", "x =", "x = np.array([1.0, 2])"),
        ("x <- log(0)", "x =", "x = np.log(0)"),
        ("x <- 0 * runif(1)", "x =", "x = 0.0"),
        ("x <- runif(1) < 0.2", "x =", "x = bool(r.runif(1) < 0.1)"),  # the same on the first random stream
        ("x <- 1", "x =", "x = = 1"),
        ("plot(1:3)", "r.plot", "r.plot(r.c(1, 2, 4), called=['1:3'])"),
        ("plot(1:3)", "r.plot", "r.plot(r.colon(1, 3), called=['y'])"),
        ("ggplot(cars, aes(speed, dist)) + geom_point()", "r.show", "r.show(gg.ggplot(cars, gg.aes('speed', 'dist')))"),
        ("write.csv(cars, 'out.csv')", "r.write_csv", "r.write_csv(cars, 'out.csv', row_names=False)"),
        ("m <- lm(dist ~ speed, cars)", "m =", "m = rl.lm('dist ~ speed', cars.iloc[1:])"),
        ("d <- cars; d$speed <- 0", "d = r.with_field", "d['speed'] = 0"),
        ("x <- c(1, 2); gamlss(1); y <- unknown(); x + y", "x =", "x = np.array([1.0, 2])"),
        ("x <- c(1, 2); stop('no'); x + 1:4", "x =", "x = np.array([1.0, 2])"),
        ("f <- function(a) a + 1; f(1); stop('no'); f(2)", "def f", "def f(a): return 2"),
    ],
)
def test_a_wrong_rule_is_held_back_and_a_right_one_is_kept(source, start, wrong, monkeypatch):
    with_rules(monkeypatch, {start: wrong, "kept =": "kept = np.array([7.0, 8])"})
    _, settled = tried(f"kept <- c(7, 8)\n{source}")
    assert wrong not in settled.text and "kept = np.array" in settled.text


def test_one_run_finds_all_independent_faults_and_blames_nothing_else(monkeypatch):
    wrong = {f"x{i} =": f"x{i} = -1" for i in range(5)}
    with_rules(monkeypatch, wrong | {f"y{i} =": f"y{i} = 0 + x{i}" for i in range(5)})
    trials, settled = tried("set.seed(1)\n" + "".join(f"x{i} <- runif(1); y{i} <- x{i}; rnorm(1)\n" for i in range(5)))
    assert trials.runs == 3 and "-1" not in settled.text and settled.text.count("0 + x") == 5


def test_what_was_held_in_vain_is_let_go(monkeypatch):
    with_rules(monkeypatch, {"x =": "x = np.array([1.0, 2])", "y =": "y = +3", "r.show": "r.print(x * y)"})
    _, settled = tried("x <- c(a = 1, b = 2); y <- 3; x * y")
    assert settled.text.endswith("x = r.c(a=1, b=2)\ny = +3\nr.print(x * y)")


def test_clocks_and_unseeded_numbers_compare():
    source = "a <- Sys.time(); Sys.sleep(100); runif(2); system.time(rnorm(9)); Sys.time() - a; proc.time()\n"
    source += "tempfile(); set.seed(NULL); runif(1); sink('a.txt'); 1; sink(); readLines('a.txt')"
    trials, settled = tried(source)
    assert not trials.differences and not settled.stops and not settled.unchecked


def test_a_gap_leaves_only_its_dependents_unchecked():
    trials, settled = tried("x <- 1\nx <- gamlss(x)\ny <- x\nz <- 2\ny + z\nx <- 3\nx")
    unchecked = [ast.unparse(step.node)[:9] for step in trials.steps if step.line in settled.unchecked]
    assert unchecked == ["r.unsuppo", "y = x", "r.show(y "] and not settled.stops


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_command_writes_only_the_port(tmp_path, monkeypatch, capsys):
    for name in ("home", "lab", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "d.csv").write_text("x\n1\n5\n")
    (tmp_path / "lab" / "link").symlink_to(tmp_path / "other")
    places = ["d.csv", "../other/d.csv", "~/d.csv", "link/d.csv", (tmp_path / "new.csv").as_posix()]
    source = "d <- read.csv('d.csv')\nx <- c(2, 4)\nmean(x * 2)\nplot(x); png('p.png'); plot(x); dev.off()\n"
    source += "".join(f"write.csv(cars, '{place}'); stopifnot(nrow(read.csv('{place}')) == 50)\n" for place in places)
    (tmp_path / "lab" / "lab.R").write_text(source + "setwd('..'); writeLines('a', 'a.txt'); readLines('a.txt')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    before = files(tmp_path)
    assert main(["port", "lab/lab.R"]) == 0
    ported = (tmp_path / "lab" / "lab.py").read_text()
    assert files(tmp_path) == before | {tmp_path / "lab" / "lab.py": ported.encode()}
    said = capsys.readouterr().err
    assert "checked on these data:" in ported.split("\n")[0] and "r.mean" not in ported, said
    assert "beside it" in said and "Trial run 2" in said and "statements are plain Python" in said


def test_a_url_is_not_fetched_and_the_rest_stays_literal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/d.csv"
        Path("lab.Rmd").write_text(
            f"A\n```{{r}}\nx <- c(1, 2); x * 2\n```\nB\n```{{r}}\nread.csv('{url}')\nc(3, 4)\n```\n"
        )
        assert main(["port", "lab.Rmd"]) == 3
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    cells = ["".join(cell["source"]) for cell in json.loads(Path("lab.ipynb").read_text())["cells"]]
    assert "line 7" in cells[1] and "x = np." in cells[2] and cells[3] == "B" and "r.c(3, 4)" in cells[4]
    assert "Line 7: failed in the trial: rlearn reads local files only" in capsys.readouterr().err


def test_time_runs_out():
    _, settled = tried("x <- c(1, 2); x * 2\nrepeat {}\nc(3, 4)", seconds=3)
    assert [stop.cause for stop in settled.stops] == ["time"] and len(settled.unchecked) == 2
    assert "x = np." in settled.text and "r.c(3, 4)" in settled.text


def test_a_port_without_time_for_a_trial_is_literal(capsys):
    ported = rl.port("repeat {}", time_limit=0.01)
    assert ported.endswith(literal_port("repeat {}")) and "not checked" in ported and not ported.failed
    assert "Line 1: the trial's 0.01 seconds were not enough" in capsys.readouterr().err


def test_the_literal_port_runs_nothing(tmp_path, capsys):
    (tmp_path / "lab.R").write_text("stop('no')")
    assert main(["port", str(tmp_path / "lab.R"), "--literal", "-o", "-"]) == 0
    assert capsys.readouterr().out == 'from rlearn import r\n\nr.stop("no")\n'


@pytest.mark.skipif(sys.platform != "linux", reason="finds the child through /proc")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_the_child_ends_with_the_porter(tmp_path, ending):
    (tmp_path / "lab.R").write_text("repeat {}")
    code = (
        "import signal, rlearn.cli as c; signal.signal(2, signal.default_int_handler); exit(c.main(['port', 'lab.R']))"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, stderr=subprocess.PIPE, env=environment
    ) as porter:
        assert b"Trial run 1" in porter.stderr.readline()
        while not (children := Path(f"/proc/{porter.pid}/task/{porter.pid}/children").read_text().split()):
            time.sleep(0.05)
        time.sleep(0.2)
        child = os.pidfd_open(int(children[0]))
        porter.send_signal(signal.Signals[ending])
        assert porter.wait() == {"SIGINT": 130, "SIGTERM": 143, "SIGKILL": -9}[ending]
    has_ended, _, _ = select.select([child], [], [], 10 if ending == "SIGKILL" else 0)
    os.close(child)
    assert has_ended
    assert ending == "SIGKILL" or os.listdir(tmp_path) == ["lab.R"]


CELLS = [
    "set.seed(1); x <- c(1, 2); x * 2; rows <- sample(5, 2); cars[rows, ]; f <- function(a) a[-1] * k; k <- 2; f(x)",
    "cat('+', file = 'runs.txt', append = TRUE); x[1] <- x[1] + 1; x + 1:4; rows; f(c(NA, x)); runif(1)",
    "y <- c(5, 6); y * 2",
    "y + 1:4",
]
NOTEBOOK = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_cell("%load_ext rlearn")
for cell, option in zip(json.loads(sys.argv[1]), ["", "--time-limit 100", "", "--literal"]):
    print("@@")
    assert shell.run_cell(f"%%port {option}\\n{cell}").success
"""


def test_cells_build_on_each_other_and_run_once(tmp_path):
    command = [sys.executable, "-c", NOTEBOOK, json.dumps(CELLS)]
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    codes, printed = zip(*(cell.split("-" * 20 + "\n") for cell in run.stdout.split("@@")[1:]), strict=True)
    assert "".join(printed) == in_python("\n".join(CELLS)), run.stderr
    assert (tmp_path / "runs.txt").read_text() == "+"
    assert "y = np." in codes[2] and "y = r.value(y)" in codes[3]


def test_a_layout_that_changes_the_program_is_not_handed_out(monkeypatch):
    assert checking.laid_out("x=( 1 )\n") == "x = 1\n"
    monkeypatch.setattr(checking, "formatted", lambda text: text.replace("1", "2"))
    assert checking.laid_out("x=1\n") == "x=1\n"
