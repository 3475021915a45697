"""Additive models, whose answer is the deviance, and a smoothing spline, whose answer is its degrees of freedom."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian

SPLINES, MIXED = "y ~ s(x1) + s(x2) + s(x3) + x4", "y ~ lo(x1) + s(x2) + x3"


def additive(name, rows, formula, family="gaussian"):
    return Workload(
        f"gam, {name}, {rows:,} rows",
        lambda: gaussian(rows, 5, binary=family == "binomial"),
        lambda frame: rl.gam(formula, family, frame).deviance(),
        r=f"library(gam); deviance(gam({formula}, {family}, d))",
        tolerance=1e-4,
    )


WORKLOADS = [
    additive("three splines", 500, SPLINES),
    additive("three splines", 100_000, SPLINES),
    additive("logistic", 100_000, SPLINES, "binomial"),
    additive("lo and s", 20_000, MIXED),
    Workload(
        "smooth_spline, 100,000 rows",
        lambda: gaussian(100_000, 5),
        lambda frame: rl.smooth_spline(frame["x1"], frame["y"], df=8).df,
        r="smooth.spline(d$x1, d$y, df = 8)$df",
        tolerance=1e-4,
    ),
]
