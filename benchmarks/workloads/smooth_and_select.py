"""Local regression and subset selection."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian

WORKLOADS = [
    *(
        Workload(
            f"loess + predict, {rows} x 1",
            lambda rows=rows: gaussian(rows, 1),
            lambda frame: rl.predict(rl.loess("y ~ .", frame), frame).std(),
            r="sd(predict(loess(y ~ ., d), d))",
        )
        for rows in (1000, 50_000)
    ),
    *(
        Workload(
            f"exhaustive regsubsets, 500 x {width}",
            lambda width=width: gaussian(500, width),
            lambda frame: rl.summary(rl.regsubsets("y ~ .", frame, nvmax=30)).bic.min(),
            r="min(summary(leaps::regsubsets(y ~ ., d, nvmax = 30))$bic)",
        )
        for width in (19, 30)
    ),
]
