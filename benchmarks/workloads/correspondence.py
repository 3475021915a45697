"""Multiple correspondence analysis of a survey."""

import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def survey(rows, questions):
    numbers = gaussian(rows, questions).drop(columns="y")
    return numbers.apply(lambda column: pd.qcut(column, 5, labels=list("abcde")).astype(str))


WORKLOADS = [
    Workload(
        f"mca, {rows} x {questions}",
        lambda rows=rows, questions=questions: survey(rows, questions),
        lambda frame: rl.mca(frame).eig.iloc[0, 0],
        r="FactoMineR::MCA(d, graph = FALSE)$eig[1, 1]",
    )
    for rows, questions in ((300, 18), (50_000, 20))
]
