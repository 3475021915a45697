"""Marginal means with Tukey's comparisons, including the fit."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def trial(rows, levels):
    random = np.random.default_rng(1)
    frame = gaussian(rows, 2)
    return frame.assign(a=random.choice([f"a{k}" for k in range(levels)], rows), b=random.choice(["u", "v"], rows))


def ours(frame):
    return rl.pairs(rl.emmeans(rl.lm("y ~ . + a:b", frame), "~ a | b"))["p.value"].mean()


R_FIT = "mean(summary(pairs(emmeans::emmeans(lm(y ~ . + a:b, d), ~ a | b)))$p.value)"
WORKLOADS = [
    Workload("emmeans, 200 rows, 4 levels", lambda: trial(200, 4), ours, {}, R_FIT, tolerance=1e-6),
    Workload("emmeans, 1e5 rows, 12 levels", lambda: trial(100_000, 12), ours, {}, R_FIT, tolerance=1e-6),
]
