"""Linear regression: start-up, small and large fits, prediction and stepwise selection."""

import re
import shutil
import subprocess
import sys

import rlearn as rl
from benchmarks.measure import RSCRIPT, Workload, gaussian, spelled_out


def printed_r_squared(*command):
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.search(r"R-squared: +([\d.]+)", output)[1])


def new_process(code):
    return lambda _: printed_r_squared(sys.executable, "-c", code)


def ours(frame):
    summary = rl.summary(rl.lm("y ~ .", frame))
    repr(summary)
    return summary.r_squared


def statsmodels(frame):
    import statsmodels.formula.api as smf

    fitted = smf.ols(spelled_out(frame), frame).fit()
    str(fitted.summary())
    return fitted.rsquared


def pyfixest(frame):
    from pyfixest import feols

    fitted = feols(spelled_out(frame), frame, vcov="iid")
    fitted.tidy()
    return fitted._r2


R_SUMMARY = "s <- summary(lm(y ~ ., d)); capture.output(print(s)); s$r.squared"
IRIS = "Sepal.Length ~ Sepal.Width + Petal.Width"
STARTERS = {
    "statsmodels": new_process(
        "import pandas as pd, statsmodels.formula.api as smf; d = pd.read_csv('datasets/iris.csv');"
        "d.columns = list('abcde'); print(smf.ols('a ~ b + d', d).fit().summary())"
    )
}
if shutil.which(RSCRIPT):
    STARTERS["R"] = lambda _: printed_r_squared(RSCRIPT, "-e", f"summary(lm({IRIS}, iris))")

WORKLOADS = [
    Workload(
        "new process: import, lm, print summary",
        lambda: None,
        new_process(f"from rlearn import *; iris = data('iris'); print(summary(fit({IRIS!r}, iris)))"),
        STARTERS,
        tolerance=1e-3,
    ),
    Workload(
        "lm + summary, 150 x 2",
        lambda: gaussian(150, 2),
        ours,
        {"statsmodels": statsmodels},
        R_SUMMARY,
    ),
    Workload(
        "lm + summary, 1e6 x 20 + a 10-level factor",
        lambda: gaussian(1_000_000, 20, levels=10),
        ours,
        {"statsmodels": statsmodels, "pyfixest": pyfixest},
        R_SUMMARY,
    ),
    Workload(
        "backward step, 5000 x 40",
        lambda: gaussian(5000, 40),
        lambda frame: rl.deviance(rl.step(rl.lm("y ~ .", frame), trace=0)),
        r="deviance(step(lm(y ~ ., d), trace = 0))",
    ),
]
