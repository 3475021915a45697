"""Repeated measures, and Tukey's comparisons of many means."""

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload


def measured(subjects):
    rows = np.arange(4 * subjects)
    factors = {"subject": rows // 4, "time": rows % 4, "group": rows // 4 % 3}
    frame = pd.DataFrame({name: pd.Categorical([f"{name}{code}" for code in codes]) for name, codes in factors.items()})
    return frame.assign(y=np.random.default_rng(1).normal(size=len(rows)))


def repeated_measures(frame):
    return rl.summary(rl.aov("y ~ group * time + Error(subject/time)", frame))["subject:time"]["F value"]["time"]


def comparisons(frame):
    return rl.tukey_hsd(rl.aov("y ~ subject", frame))["subject"]["p adj"].mean()


R_STRATA = 'summary(aov(y ~ group * time + Error(subject/time), d))[[2]][[1]][["F value"]][1]'
R_TUKEY = "mean(TukeyHSD(aov(y ~ subject, d))$subject[, 4])"
WORKLOADS = [
    Workload("aov Error() 24 subjects", lambda: measured(24), repeated_measures, {}, R_STRATA),
    Workload("aov Error() 300 subjects", lambda: measured(300), repeated_measures, {}, R_STRATA),
    Workload("tukey_hsd 300 means", lambda: measured(300), comparisons, {}, R_TUKEY, tolerance=1e-5),
]
