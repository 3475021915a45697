"""Data and cases for negative binomial, ordinal, robust and nonlinear regression."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

RIGHT_SIDES = ["u + v", "u + v + g", "u * h + v", "g + h + log(w)", "poly(u, 2) + h", "u + g + offset(v / 10)"]


def predictors(random):
    """Unbalanced predictors with some missing values, and a linear predictor made from them."""
    rows = pick(random, [50, 90, 200])
    g, h = random.choice(list("abc"), rows, p=[0.5, 0.3, 0.2]), random.choice(["No", "Yes"], rows, p=[0.6, 0.4])
    u, v = random.normal(size=(2, rows))
    d = pd.DataFrame({"u": u, "v": v, "w": random.uniform(0.5, 9, rows), "wt": random.randint(1, 5, rows)})
    d = d.assign(g=pd.Categorical(g), h=pd.Categorical(h))
    if random.uniform() < 0.4:
        d.loc[random.choice(rows, 3), "u"] = np.nan
    return d, np.column_stack([u, v, g == "b", h == "Yes"]) @ random.normal(0, 0.5, 4)


def model_case(random, d, function, formula, options, calls):
    """A model `m` with these options, each in R's spelling and in ours, followed by one of the calls."""
    options = [("weights = wt", "weights='wt'"), *options] if random.uniform() < 0.3 else options
    r_options, py_options = ("".join(f", {option[side]}" for option in options) for side in (0, 1))
    r, py, tolerance = pick(random, calls)
    return Case(
        r=f"library(MASS); d <<- d; m <- {function}({formula}, d{r_options}); {r}",
        py=f"m = {function.replace('.', '_')}({formula!r}, d{py_options}); {py}",
        compare="text" if tolerance is None else "values",
        tolerance=tolerance or 1e-8,
        frames={"d": d},
    )


def same(call, tolerance=None):
    return call, call, tolerance
