"""Threads, forked workers, consoles that lack characters, and notebook cells."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rlearn as rl

FORKS = """
import multiprocessing, rlearn as rl
for seed in (None, 1, 1):
    rl.set_seed(seed)
    for _ in range(3):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(rl.runif, (1,))[0])
print(rl.runif(1)[0])
"""
CELLS = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_cell("%load_ext rlearn")
print([shell.run_cell("%%port\\n" + code).success for code in ("x <- 1", "stop('boom')", "x")])
"""


def output(code, encoding="utf-8", **variables):
    environment = os.environ | {"PYTHONIOENCODING": encoding} | variables
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout.decode(
        encoding
    )


@pytest.mark.parametrize("draw", [rl.runif, rl.rexp, lambda n: rl.sample(range(10**9), n, replace=True)])
def test_threads_never_get_the_same_draws(draw):
    rl.set_seed(1)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            drawn = np.concatenate(list(pool.map(draw, [300] * 60)))
    finally:
        sys.setswitchinterval(interval)
    rl.set_seed(1)
    assert np.array_equal(np.sort(drawn), np.sort(draw(len(drawn))))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_workers_draw_differently_yet_reproducibly():
    *workers, parent = map(float, output(FORKS).split())
    assert len(set(workers[:6])) == 6
    assert workers[3:6] == workers[6:]
    assert parent == pytest.approx(0.2655087)


@pytest.mark.parametrize(
    ("encoding", "times", "city"), [("cp1252", "×", "<U+0141>ód<U+017A>"), ("ascii", "x", "<U+00F3>")]
)
def test_a_ported_script_prints_on_any_console(encoding, times, city):
    printed = output(rl.port("library(dplyr)\nprint(as_tibble(iris))\ncat('Łódź')"), encoding)
    assert f"150 {times} 5" in printed
    assert "# i 140 more rows" in printed
    assert city in printed


def test_an_error_fails_its_port_cell(tmp_path):
    pytest.importorskip("IPython")
    assert output(CELLS, IPYTHONDIR=str(tmp_path)).endswith("[True, False, True]\n")
