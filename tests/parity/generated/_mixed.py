"""Unbalanced grouped data with missing values, for mixed models."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread

FIXED = ["x", "x + a", "x * a", "a * b + z", "1", "0 + a + x", "poly(z, 2) + b", "x + offset(z / 5)"]
RANDOM = [
    *("(1 | g)", "(1 | g)", "(x | g)", "(x || g)", "(1 | g) + (1 | h)", "(1 | g/b)", "(0 + x | g)"),
    *("(1 | h) + (x | g)", "(1 | g:b) + (1 | h)", "(x | h) + (1 | g)"),
]


def grouped(random):
    """The rows, and a linear predictor for them."""
    groups = random.randint(14, 26)
    rows = groups * random.randint(9, 14)
    g, h = random.choice(groups, rows, p=random.dirichlet(np.full(groups, 8))), random.randint(9, size=rows)
    x, z = random.normal(size=rows).round(2), random.uniform(1, 5, rows).round(2)
    a, b = spread(random, ["lo", "mid", "hi"], rows), np.array(spread(random, ["u", "v"], rows))
    by_g, by_h = random.normal(size=(4, groups)), random.normal(size=(2, 9))
    eta = (
        0.5 * x + by_g[0, g] + 0.7 * by_g[1, g] * x + 0.8 * by_g[2 + (b == "u"), g] + by_h[0, h] + 0.6 * by_h[1, h] * x
    )
    columns = {"x": x, "z": z, "a": a, "b": b, "g": pick(random, [g, [f"s{i}" for i in g]]), "h": h}
    frame = pd.DataFrame(columns | {"w": random.randint(1, 4, rows)})
    for name in ("x", "a", "g"):
        frame[name] = frame[name].mask(random.uniform(size=rows) < 0.015)
    return frame, eta


def right_side(random):
    return f"{pick(random, FIXED)} + {pick(random, RANDOM)}"
