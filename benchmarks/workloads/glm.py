"""Logistic regression, small and large."""

import rlearn as rl
from benchmarks.measure import Workload, gaussian, spelled_out


def ours(frame):
    summary = rl.summary(rl.glm("y ~ .", rl.binomial, frame))
    repr(summary)
    return summary.deviance


def statsmodels(frame):
    import statsmodels.formula.api as smf

    fitted = smf.logit(spelled_out(frame), frame.assign(y=frame["y"].cat.codes)).fit(disp=False)
    str(fitted.summary())
    return -2 * fitted.llf


R_SUMMARY = "s <- summary(glm(y ~ ., binomial, d)); capture.output(print(s)); s$deviance"
WORKLOADS = [
    Workload(f"logistic + summary, {size}", make, ours, {"statsmodels": statsmodels}, R_SUMMARY)
    for size, make in (
        ("150 x 2", lambda: gaussian(150, 2, binary=True)),
        ("5e5 x 20 + a 10-level factor", lambda: gaussian(500_000, 20, levels=10, binary=True)),
    )
]
WORKLOADS += [
    Workload(f"logistic + summary, {size}", make, ours, {"statsmodels": statsmodels})
    for size, make in (
        ("5e5 x 30", lambda: gaussian(500_000, 30, binary=True)),
        ("3e4 rows, a 1,000-level factor", lambda: gaussian(30_000, 2, levels=1000, binary=True)),
    )
]
WORKLOADS.append(
    Workload(
        "confint of a logistic model, 2000 x 10",
        lambda: gaussian(2000, 10, binary=True),
        lambda frame: rl.confint(rl.glm("y ~ .", rl.binomial, frame)).iloc[1, 0],
        r="suppressMessages(confint(glm(y ~ ., binomial, d)))[2, 1]",
    )
)
