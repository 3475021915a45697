"""Negative binomial, ordinal, robust and nonlinear regression, small and large."""

import functools

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def counts(rows):
    frame = gaussian(rows, 8)
    return frame.assign(y=np.random.default_rng(1).poisson(np.exp(1 + frame["y"] / 2)))


def ratings(rows):
    frame = gaussian(rows, 8)
    return frame.assign(y=pd.qcut(frame["y"], 4, list("abcd")))


def growth(rows):
    frame = gaussian(rows, 1)
    return frame.assign(y=frame["y"] + 5 * np.exp(frame["x1"] / 2))


MODELS = {
    "glm_nb": (counts, lambda d: rl.glm_nb("y ~ .", d).theta, "MASS::glm.nb(y ~ ., d)$theta"),
    "polr": (ratings, lambda d: rl.polr("y ~ .", d).deviance(), "deviance(MASS::polr(y ~ ., d))"),
    "rlm": (lambda rows: gaussian(rows, 8), lambda d: rl.rlm("y ~ .", d).s, "MASS::rlm(y ~ ., d)$s"),
    "nls": (
        growth,
        lambda d: rl.nls("y ~ a * exp(b * x1)", d, {"a": 1, "b": 1}).deviance(),
        "deviance(nls(y ~ a * exp(b * x1), d, list(a = 1, b = 1)))",
    ),
}
WORKLOADS = [
    Workload(f"{name}, {rows:,} rows", functools.partial(data, rows), ours, r=r)
    for name, (data, ours, r) in MODELS.items()
    for rows in (300, 50_000)
]
