"""The porter, and the scripts that it writes."""

import functools
import subprocess
import sys
from pathlib import Path

import rlearn as rl
from benchmarks.measure import Workload, gaussian

LAB = Path(__file__).parents[2] / "tests" / "ports" / "scripts" / "subsets.R"
SCRIPTS = {
    "a for loop of 1e5 steps": "x <- numeric(1e5); for (i in 2:1e5) x[i] <- 0.5 * x[i - 1] + i %% 7; answer <- mean(x)",
    "a while loop of 1e5 steps": "i <- 0; answer <- 0; while (i < 1e5) { i <- i + 1; answer <- answer + sqrt(i) }",
    "vector arithmetic, 1e6": "set.seed(1); x <- runif(1e6); answer <- sum(ifelse(x > 0.5, x^2, -x)[order(x)][-1])",
    "10 folds of lm by hand, 1e4 x 2": "set.seed(1); d <- data.frame(a = runif(1e4), b = runif(1e4), y = runif(1e4)); "
    "fold <- rep(1:10, length.out = nrow(d)); e <- c(); for (k in 1:10) { "
    "m <- lm(y ~ ., d[fold != k, ]); e[k] <- mean((d$y[fold == k] - predict(m, d[fold == k, ]))^2) "
    "}; answer <- mean(e)",
}


def ported(name, source):
    """The script is ported beforehand, as it is for the students who run it."""
    code = functools.cache(lambda: compile(rl.port(source), "port.py", "exec"))

    def run(_):
        exec(code(), names := {})
        return float(names["answer"])

    return Workload(f"a port of {name}", lambda: gaussian(1, 1), run, r=f"{source}; answer")


def command_line(_):
    subprocess.run([sys.executable, "-m", "rlearn", "port", LAB, "-o", "-"], capture_output=True, check=True)


WORKLOADS = [
    Workload("new process: rlearn port, 50 lines", lambda: None, command_line),
    *(ported(name, source) for name, source in SCRIPTS.items()),
]
