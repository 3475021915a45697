"""Synthetic survival times with ties, late entry, factors, weights and missing values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case


def subjects(random):
    rows = random.randint(40, 140)
    d = pd.DataFrame({"x": random.normal(50, 10, rows).round(), "z": random.normal(size=rows).round(3)})
    d["g"] = random.choice(["a", "bb", "ccc"], rows, p=[0.45, 0.3, 0.25])
    d["s"], d["b"] = random.randint(1, 3, rows), random.randint(0, 2, rows)
    scale = pick(random, [6, 30, 500])
    d["time"] = np.ceil(random.exponential(scale * np.exp(-0.4 * d["z"] - 0.3 * (d["g"] == "a"))))
    d["start"] = np.floor(d["time"] * random.uniform(size=rows) * (random.uniform(size=rows) < 0.4))
    d["status"] = (random.uniform(size=rows) < 0.75) + pick(random, [0, 1])
    d["w"], d["k"] = random.uniform(0.5, 3, rows).round(2), random.randint(1, 4, rows).astype(float)
    if random.uniform() < 0.4:
        d.loc[3:5, pick(random, ["x", "time", "g"])] = None
    return d


def response(random):
    return pick(random, ["Surv(time, status)", "Surv(time, status)", "Surv(start, time, status)"])


def options(random, **choices):
    """Some of the arguments, in R and in Python."""
    chosen = {name: pick(random, values) for name, values in choices.items() if random.uniform() < 0.4}
    r = "".join(f", {n.replace('_', '.')} = {v if n == 'weights' else repr(v)}" for n, v in chosen.items())
    return r, "".join(f", {name}={value!r}" for name, value in chosen.items())


def case_of(random, frames, r, py, texts, values):
    as_text = random.uniform() < 0.45
    r_answer, answer = pick(random, texts if as_text else values)
    compare = "text" if as_text else "values"
    return Case(f"library(survival); {r}; {r_answer}", f"{py}; {answer}", compare, tolerance=1e-6, frames=frames)
