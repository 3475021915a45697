"""What a workload is, and how one is timed."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
BUDGET_SECONDS = float(os.environ.get("BENCHMARK_SECONDS", 3))

R_TIMER = """
d <- read.csv({path!r}, stringsAsFactors = TRUE)
work <- function() {{ {code} }}
times <- c()
while (length(times) < 2 || (sum(times) < {budget} && length(times) < 200)) {{
  start <- Sys.time(); result <- work(); times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}}
cat("\\n", min(times), format(as.numeric(result), digits = 15))
"""


@dataclass(frozen=True)
class Workload:
    """`ours` and each of the Python `peers` take the frame; `r` is R code on the frame `d`.

    All return the same few numbers, to within `tolerance`.
    """

    name: str
    data: Callable[[], pd.DataFrame]
    ours: Callable
    peers: dict[str, Callable] = field(default_factory=dict)
    r: str | None = None
    tolerance: float = 1e-6


def gaussian(rows, columns, levels=0, binary=False):
    """Gaussian predictors x1, x2, ..., optionally a factor g, and a y that depends on the first five."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns)), columns=[f"x{i + 1}" for i in range(columns)])
    y = frame.iloc[:, :5].sum(axis=1) / 2 + random.normal(size=rows)
    if levels:
        frame["g"] = pd.Categorical.from_codes(random.integers(levels, size=rows), [f"g{i:04}" for i in range(levels)])
    return frame.assign(y=pd.Categorical(np.where(y > 0, "yes", "no")) if binary else y)


def spelled_out(frame):
    """The formula y ~ . for peers that have no dot."""
    return "y ~ " + " + ".join(frame.columns.drop("y"))


def best_time(work, frame):
    """The fastest of as many runs as fit the budget, and at least two. Returns it with the result."""
    times = []
    while len(times) < 2 or (sum(times) < BUDGET_SECONDS and len(times) < 200):
        start = time.perf_counter()
        result = work(frame)
        times.append(time.perf_counter() - start)
    return min(times), result


def best_time_in_r(code, frame):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "d.csv"), index=False)
        script = R_TIMER.format(path=str(path), code=code, budget=BUDGET_SECONDS)
        output = subprocess.run([RSCRIPT, "-e", script], capture_output=True, text=True, check=True).stdout
    seconds, *result = map(float, output.splitlines()[-1].split())
    return seconds, result
