"""Marginal means of balanced split plots and repeated measures, on synthetic data."""

import itertools

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.generated.marginal_means import draw

SAMPLE = 8
TERMS = ["a * b + Error(id / a)", "a + b + Error(id)", "a * b + Error(block / b)", "a * b + Error(block)"]
SUMS = "contrasts = list(a = 'contr.sum', b = 'contr.sum')"  # or R would fit again, and not find the data
MODELS = [(f"aov({y} ~ {{}}, d, {SUMS})", f"aov('{y} ~ {{}}', d)") for y in ("y", "log(y)")]


def case(random):
    levels = [["lo", "mid", "top", "up"][: random.randint(3, 5)], ["no", "yes"], "ABCDEF"[: random.randint(3, 7)]]
    d = pd.DataFrame(itertools.product(*levels), columns=["a", "b", "block"])
    d["id"] = d["block"] + d["b"]
    subjects = random.normal(size=12)[pd.factorize(d["id"])[0]]
    d["y"] = (20 + subjects + (d["a"] == "mid") + random.normal(size=len(d))).round(3)
    return draw(random, d, pick(random, MODELS), pick(random, TERMS))
