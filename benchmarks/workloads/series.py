"""Windows, ARIMA, and a linear model in chunks."""

import subprocess
import sys

import numpy as np
import pandas as pd

import rlearn as rl
from benchmarks.measure import Workload, gaussian

WIDTH, STEP = 128, 64


def _power(x):
    return np.abs(np.fft.rfft(x - x.mean())[1:]) ** 2 / len(x)


def _entropy(x):
    shares = (power := _power(x)) / power.sum()
    return -(shares * np.log(shares)).sum() / np.log(len(shares))


def _moment(x, order):
    return ((x - x.mean()) ** order).mean() / x.std() ** order


def by_rolling(frame):
    """pandas' own rolling statistics where it has them, and `apply` for the others."""
    rolling = frame["x1"].rolling(WIDTH, step=STEP)
    own = [
        rolling.mean(),
        rolling.std(),
        rolling.min(),
        *(rolling.quantile(q) for q in (0.25, 0.5, 0.75)),
        rolling.max(),
    ]
    functions = [
        lambda x: _moment(x, 3),
        lambda x: _moment(x, 4) - 3,
        lambda x: np.count_nonzero(np.diff(x > x.mean())),
        lambda x: (_power(x).argmax() + 1) / WIDTH,
        *(lambda x, band=band: _power(x)[16 * band : 16 * band + 16].sum() for band in range(4)),
        _entropy,
    ]
    return pd.concat([*own, *(rolling.apply(function, raw=True) for function in functions)], axis=1).dropna().iloc[1000]


def statsmodels_arima(frame):
    from statsmodels.tsa.arima.model import ARIMA

    return ARIMA(frame["passengers"].to_numpy(), order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit().params[:2]


CHUNKED = r"""
import numpy as np, pandas as pd, re, rlearn as rl
random = np.random.default_rng(0)
chunks = (pd.DataFrame(random.normal(size=(200_000, 11)), columns=[*"abcdefghij", "y"]) for _ in range(100))
assert rl.nobs(rl.fit("y ~ .", chunks)) == 20_000_000
# getrusage would count the parent's peak too.
print(int(re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


def in_chunks(_):
    megabytes = float(
        subprocess.run([sys.executable, "-c", CHUNKED], capture_output=True, text=True, check=True).stdout
    )
    assert megabytes < 500, megabytes


WORKLOADS = [
    Workload(
        "window_features, 5e6 samples",
        lambda: gaussian(5_000_000, 1)[["x1"]],
        lambda frame: rl.window_features(frame.iloc[1:], WIDTH, STEP).iloc[1000],
        {"pandas": by_rolling},
    ),
    Workload(
        "airline ARIMA, 144 months",
        lambda: np.log(rl.data("AirPassengers")[["passengers"]]),
        lambda frame: rl.coef(rl.arima(frame, (0, 1, 1), (0, 1, 1), period=12)),
        {"statsmodels": statsmodels_arima},
        "coef(arima(ts(d$passengers, frequency = 12), c(0, 1, 1), c(0, 1, 1)))",
        1e-2,
    ),
    Workload("lm in chunks, 2e7 x 10, in a process under 500 MB", lambda: None, in_chunks),
]
