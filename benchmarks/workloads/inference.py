"""A regression with robust errors, small and large."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def ours(frame):
    return rl.vcov_hc(rl.lm("y ~ .", frame)).iloc[1, 1]


def statsmodels(frame):
    from statsmodels.formula.api import ols

    return ols(f"y ~ {' + '.join(frame.columns.drop('y'))}", frame).fit(cov_type="HC3").cov_params().iloc[1, 1]


R_FIT = "sandwich::vcovHC(lm(y ~ ., d))[2, 2]"
WORKLOADS = [
    Workload(name, data, ours, {"statsmodels": statsmodels}, R_FIT, tolerance=1e-7)
    for name, data in (
        ("lm with HC3, 300 x 4", lambda: gaussian(300, 4)),
        ("lm with HC3, 1e5 x 20", lambda: gaussian(100_000, 20)),
    )
]
