"""Regression on components, with its cross-validation."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian

WORKLOADS = [
    Workload(
        f"{name} with CV, {rows} x {width}",
        lambda rows=rows, width=width: gaussian(rows, width),
        lambda frame, name=name: (
            rl.rmsep(getattr(rl, name)("y ~ .", frame, scale=True, validation="CV", seed=1)).val.iloc[0].min()
        ),
        r=f"set.seed(1); m <- pls::{name}(y ~ ., data = d, scale = TRUE, validation = 'CV'); "
        "min(pls::RMSEP(m)$val[1, , ])",
    )
    for name in ("pcr", "plsr")
    for rows, width in ((263, 19), (20_000, 40))
]
