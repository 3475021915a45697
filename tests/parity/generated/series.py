"""Autocorrelations, STL and ARIMA on simulated series."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 30


def case(random):
    count, ar, ma = pick(random, [80, 150, 300]), random.uniform(0.4, 0.8), random.uniform(0.2, 0.5)
    y = lfilter([1, ma], [1, -ar], random.normal(size=count))
    kind = pick(random, ["acf", "pacf", "stl", "arma", "arma", "gaps", "integrated", "seasonal"])
    if kind in ("stl", "seasonal"):
        y += (
            4 * np.sin(np.arange(count) * np.pi / 2)
            + np.cumsum(random.normal(size=(count + 3) // 4 * 4).reshape(-1, 4), axis=0).ravel()[:count]
        )
    y = (y.cumsum() if kind == "integrated" else y) * 10.0 ** random.randint(0, 3) + 50
    if kind == "gaps":
        y[random.randint(count, size=4)] = np.nan
    frames = {"d": pd.DataFrame({"y": y})}
    if kind in ("acf", "pacf"):
        return Case(r=f"c({kind}(d$y, plot = FALSE)$acf)", py=f"{kind}(d).acf", compare="values", frames=frames)
    if kind == "stl":
        window = pick(random, ["'periodic'", 7, 13])
        r, py = f"c(t(stl(ts(d$y, frequency = 4), {window})$time.series))", f"stl(d, {window}, period=4).time_series"
        return Case(r=r, py=py, compare="values", frames=frames, tolerance=1e-6)
    p, q = pick(random, [(1, 0), (0, 1), (1, 1)])
    order, seasonal = (p, int(kind == "integrated"), q), (0, 1, 1) if kind == "seasonal" else (0, 0, 0)
    # One is added so that the relative tolerance means five decimals for a coefficient near zero.
    r = f"m <- arima(ts(d$y, frequency = 4), c{order}, c{seasonal}); "
    r += "p <- predict(m, 3); c(1 + abs(coef(m)), m$sigma2, m$loglik, p$pred, p$se)"
    py = f"m = arima(d, {order}, {seasonal}, period=4); "
    py += "f = forecast(m, 3); [*(1 + coef(m).abs()), m.sigma2, m.loglik, *f.mean, *((f.upper - f.mean) / 1.959964)]"
    return Case(r=r, py=py, compare="values", frames=frames, tolerance=1e-5)
