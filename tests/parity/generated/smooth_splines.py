"""Smoothing splines of random curves, with ties and weights: printouts and values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 12
VALUES = (
    "c(fitted(m), m$df, m$lambda, m$lev, m$cv.crit, sapply(0:2, function(k) predict(m, new$x, deriv = k)$y))",
    "[fitted(m), m.df, m.lambda_, m.lev, m.cv_crit, *(predict(m, new['x'], deriv=k) for k in range(3))]",
)


def case(random):
    rows = pick(random, [20, 45, 80, 300])
    x = random.uniform(-3, 3, rows).round(pick(random, [1, 2]))
    frame = pd.DataFrame({"x": x, "y": np.sin(2 * x) + random.normal(0, 0.4, rows), "w": random.uniform(0.5, 3, rows)})
    py = pick(random, ["", ", w=d['w']"])
    py += pick(random, ["", "", ", df=4", ", df=7.5", ", spar=0.6", ", lambda_=0.001"])
    py += pick(random, ["", "", ", cv=True"]) + pick(random, ["", "", ", all_knots=True", ", nknots=10"])
    r = py.replace("True", "TRUE").replace("d['w']", "d$w").replace("lambda_", "lambda").replace("_", ".")
    as_text = random.uniform() < 0.5
    r_answer, answer = ("m", "m") if as_text else VALUES
    return Case(
        r=f"m <- smooth.spline(d$x, d$y{r}); {r_answer}",
        py=f"m = smooth_spline(d['x'], d['y']{py}); {answer}",
        compare="text" if as_text else "values",
        tolerance=1e-6,
        frames={"d": frame, "new": pd.DataFrame({"x": [-4, -1.03, 0.51, 3.5]})},
    )
