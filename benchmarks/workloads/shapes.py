"""Shapes of data beyond the tall and Gaussian, and the calls that follow a fit."""

import functools
import io

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian, spelled_out


def with_strings():
    frame = gaussian(500_000, 5, levels=20)
    return frame.assign(g=frame["g"].astype(str), h=np.where(frame["x5"].rank() % 3, "left", "right"))


def with_gaps():
    frame = gaussian(500_000, 10)
    return frame.mask(np.random.default_rng(1).uniform(size=frame.shape) < 0.05)


def ols(frame):
    import statsmodels.formula.api as smf

    if frame.shape[1] > 400:  # its formula parser overflows the stack
        from statsmodels.api import OLS

        return OLS(frame["y"], frame.drop(columns="y").assign(one=1.0)).fit()
    return smf.ols(spelled_out(frame), frame).fit()


def lm_on(name, data):
    return Workload(
        f"lm, {name}",
        data,
        lambda frame: rl.coef(rl.lm("y ~ .", frame))["x1"],
        {"statsmodels": lambda frame: ols(frame).params["x1"]},
        "coef(lm(y ~ ., d))[['x1']]",
    )


def predicting(rows):
    small = gaussian(1000, 10, levels=5)
    ours, theirs = functools.cache(lambda: rl.lm("y ~ .", small)), functools.cache(lambda: ols(small))
    return Workload(
        f"predict from lm, {rows:,} x 11",
        lambda: gaussian(rows, 10, levels=5),
        lambda frame: rl.predict(ours(), frame).sum(),
        {"statsmodels": lambda frame: theirs().predict(frame).sum()},
    )


@functools.cache
def csv_text():
    return with_strings().round(4).to_csv(index=False).encode()


def survey_text():
    answers = (gaussian(200_000, 7) * 100).round().abs().astype("Int64")
    gaps = np.random.default_rng(1).uniform(size=answers.shape) < 0.05
    return answers.mask(gaps).assign(id="id" + answers.index.astype(str)).to_csv(index=False).encode()


def reading(name, data):
    return Workload(
        f"read_csv, {name}",
        data,
        lambda text: rl.read_csv(io.BytesIO(text))["y"].sum(),
        {"pandas": lambda text: pd.read_csv(io.BytesIO(text))["y"].sum()},
    )


def drawn(frame):
    rl.plot(rl.lm("y ~ .", frame)).save(io.BytesIO(), "png", verbose=False)


WORKLOADS = [
    lm_on("2000 x 1000", lambda: gaussian(2000, 1000)),
    lm_on("5e4 rows, a 1,000-level factor", lambda: gaussian(50_000, 5, levels=1000)),
    lm_on("5e5 rows, string columns", with_strings),
    lm_on("5e5 x 10, 5% missing", with_gaps),
    predicting(1),
    predicting(1_000_000),
    Workload("lm and its plot as a PNG, 1e6 x 10", lambda: gaussian(1_000_000, 10), drawn),
    reading("5e5 x 8", csv_text),
    reading("2e5 x 9, whole numbers with gaps, and identifiers", survey_text),
    Workload(
        "summary of a frame, 5e5 x 10",
        with_gaps,
        lambda frame: rl.summary(frame)["y"]["Median"],
        {"pandas": lambda frame: frame.describe()["y"]["50%"]},
        "summary(d); median(d$y, TRUE)",
    ),
    Workload(
        "aggregate, 1e6 x 5 by 1,000 levels",
        lambda: gaussian(1_000_000, 5, levels=1000),
        lambda frame: rl.aggregate(". ~ g", frame, "mean")["y"].iloc[0],
        {"pandas": lambda frame: frame.groupby("g").mean()["y"].iloc[0]},
    ),
    Workload(
        "Spearman's cor, 2e5 x 20, many ties",
        lambda: gaussian(200_000, 19).round(1),
        lambda frame: rl.cor(frame, method="spearman")["y"]["x1"],
        {"pandas": lambda frame: frame.corr("spearman")["y"]["x1"]},
        "cor(d, method = 'spearman')['y', 'x1']",
    ),
]
