"""Linear mixed models: a random slope, and two crossed groupings."""

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload

SLOPE, CROSSED = "y ~ x + (x | g)", "y ~ x + (1 | g) + (1 | h)"


def grouped(rows, groups, others=0):
    random = np.random.default_rng(0)
    x, g = random.normal(size=rows), random.integers(groups, size=rows)
    y = random.normal(size=groups)[g] + random.normal(1, 0.5, groups)[g] * x + random.normal(size=rows)
    frame = pd.DataFrame({"y": y, "x": x, "g": g})
    if others:
        frame["h"] = random.integers(others, size=rows)
        frame["y"] += random.normal(size=others)[frame["h"]]
    return frame


def statsmodels(frame):
    import statsmodels.formula.api as smf

    return smf.mixedlm("y ~ x", frame, groups="g", re_formula="~ x").fit().llf


def workload(name, formula, make, peers):
    r = f"logLik(lme4::lmer({formula}, d))"
    return Workload(f"lmer, {name}", make, lambda frame: float(rl.log_lik(rl.lmer(formula, frame))), peers, r)


PEERS = {"statsmodels": statsmodels}
WORKLOADS = [
    workload("180 rows, 18 groups, a slope", SLOPE, lambda: grouped(180, 18), PEERS),
    workload("2e4 rows, 500 groups, a slope", SLOPE, lambda: grouped(20_000, 500), PEERS),
    workload("1e5 rows, 2,000 x 500 crossed", CROSSED, lambda: grouped(100_000, 2000, 500), {}),
]
