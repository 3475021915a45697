"""Marginal means and contrasts of synthetic data: unbalanced, with weights, missing values and empty cells."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 18
TERMS = ["a + b", "a * b", "a * b + x", "a * x + b", "a + b + log(x) + factor(k)", "a + b * t + poly(x, 2, raw = TRUE)"]
TERMS += ["a + b + l + offset(log(x))", "a * b + factor(k) + l"]
MODELS = [
    ("lm(y ~ {}, d)", "lm('y ~ {}', d)"),
    ("lm(y ~ {}, d, weights = w)", "lm('y ~ {}', d, weights='w')"),
    ("aov(I1 ~ {}, d)", "aov('I1 ~ {}', d)"),
    ("lm(log(y) ~ {}, d)", "lm('log(y) ~ {}', d)"),
    ("lm(sqrt(n + 1) ~ {}, d)", "lm('sqrt(n + 1) ~ {}', d)"),
    ("glm(n ~ {}, poisson, d)", "glm('n ~ {}', 'poisson', d)"),
    ("glm(n ~ {}, quasipoisson, d, offset = d$w)", "glm('n ~ {}', 'quasipoisson', d, offset=d['w'])"),
    ("glm(cbind(n, k) ~ {}, binomial, d)", "glm('cbind(n, k) ~ {}', 'binomial', d)"),
    ("glm(y ~ {}, Gamma('log'), d)", "glm('y ~ {}', gamma('log'), d)"),
]
SPECS = ["~ a", "~ a", "~ b", "~ a | b", "~ b | a", "~ a * b"]
FAMILIES = "pairwise revpairwise trt.vs.ctrl trt.vs.ctrlk poly eff del.eff helmert".split()
ADJUSTMENTS = "none sidak bonferroni holm fdr scheffe tukey dunnettx".split()


def rows(random):
    count = random.randint(70, 160)
    d = pd.DataFrame({"a": random.choice(["lo", "mid", "top", "x-l"][: random.randint(3, 5)], count)})
    d["b"] = random.choice(["no", "yes"], count, p=[0.6, 0.4])
    d["x"], d["w"] = random.uniform(1, 4, count).round(2), random.uniform(0.5, 2, count).round(2)
    d["k"], d["t"], d["l"] = random.randint(2, 5, count), random.randint(0, 2, count), random.uniform(size=count) < 0.4
    signal = 0.3 * (d["a"] == "mid") + 0.2 * (d["b"] == "no") + 0.1 * d["x"]
    d["y"] = (pick(random, [0.1, 5, 300]) * np.exp(signal + random.normal(0, 0.3, count))).round(4)
    d["I1"] = (pick(random, [0, 100, 5000]) + signal + random.normal(size=count)).round(3)
    d["n"] = random.poisson(5 * np.exp(signal))
    if random.uniform() < 0.4:
        d.loc[3:6, pick(random, ["x", "a", "y"])] = None
    if random.uniform() < 0.2:
        d = d[(d["a"] != "mid") | (d["b"] != "yes")].reset_index(drop=True)
    return d


def options(random, **choices):
    """Some of the arguments, in R and in Python."""
    chosen = {name: pick(random, values) for name, values in choices.items() if random.uniform() < 0.4}
    text = "".join(f", {name}={value!r}" for name, value in chosen.items())
    return text.replace("True", "TRUE"), text


def draw(random, d, model, terms):
    specs = pick(random, SPECS)
    r_extra, extra = options(random, type=["response"], weights=["proportional", "cells", "outer"], level=[0.9])
    if "x" in terms and random.uniform() < 0.3:
        r_extra, extra = f"{r_extra}, at = list(x = c(1.5, 3))", f"{extra}, at={{'x': [1.5, 3]}}"
        specs = pick(random, [specs, "~ a | x", "~ x | b"])
    r, py = f"emmeans(m, {specs}{r_extra})", f"emmeans(m, {specs!r}{extra})"
    if random.uniform() < 0.65:
        family = pick(random, FAMILIES)
        r, py = f"contrast({r}, {family!r})", f"contrast({py}, {family!r})"
    r_extra, extra = options(random, infer=[True], adjust=ADJUSTMENTS)
    if not specs.startswith("~ a"):  # R applies Scheffe's adjustment to two means without saying so
        r_extra, extra = r_extra.replace("scheffe", "sidak"), extra.replace("scheffe", "sidak")
    r = f"library(emmeans); m <- {model[0].format(terms)}; s <- summary({r}{r_extra})"
    py = f"m = {model[1].format(terms)}; s = summary({py}{extra})"
    if random.uniform() < 0.7:
        return Case(f"{r}; s", f"{py}; s", frames={"d": d})
    r += "; t(as.matrix(s[seq(match('SE', names(s)) - 1, ncol(s))][-3]))"
    return Case(r, f"{py}; s.values.drop(columns='df').T", "values", tolerance=1e-4, frames={"d": d})


def case(random):
    return draw(random, rows(random), pick(random, MODELS), pick(random, TERMS))
