"""Cox regression with tied times, small and large."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def subjects(rows, columns):
    frame, random = gaussian(rows, columns).drop(columns="y"), np.random.default_rng(1)
    times = random.exponential(200 * np.exp(-frame.to_numpy() @ random.normal(0, 0.2, columns)))
    return frame.assign(time=np.ceil(times), status=(random.uniform(size=rows) < 0.7).astype(int))


def ours(frame):
    model = rl.coxph("Surv(time, status) ~ .", frame)
    return model.loglik[1]


def statsmodels(frame):
    from statsmodels.duration.hazard_regression import PHReg

    x = frame.drop(columns=["time", "status"]).to_numpy()
    return PHReg(frame["time"].to_numpy(), x, frame["status"].to_numpy(), ties="efron").fit().llf


R_FIT = "survival::coxph(survival::Surv(time, status) ~ ., d)$loglik[2]"
WORKLOADS = [
    Workload(name, data, ours, {"statsmodels": statsmodels}, R_FIT, tolerance=1e-7)
    for name, data in (
        ("coxph, 300 x 4, with ties", lambda: subjects(300, 4)),
        ("coxph, 3e4 x 8, with ties", lambda: subjects(30_000, 8)),
    )
]
