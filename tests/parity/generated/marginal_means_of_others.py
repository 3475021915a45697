"""Marginal means of mixed, Cox, ordinal, negative binomial and robust models, on synthetic data."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.generated.marginal_means import draw, rows

SAMPLE = 13
TERMS = ["a + b", "a * b + x", "a * x + b", "a + b + log(x) + factor(k)"]
MODELS = [
    ("lme4::lmer(u ~ {} + (1 | id), d)", "lmer('u ~ {} + (1 | id)', d)"),
    ("lme4::glmer(c ~ {} + (1 | id), d, poisson, nAGQ = 9)", "glmer('c ~ {} + (1 | id)', d, 'poisson', n_agq=9)"),
    ("survival::coxph(survival::Surv(y, l) ~ {}, d)", "coxph('Surv(y, l) ~ {}', d)"),
    ("MASS::polr(o ~ {}, d, Hess = TRUE)", "polr('o ~ {}', d)"),
    ("MASS::glm.nb(c ~ {}, d)", "glm_nb('c ~ {}', d)"),
    ("MASS::rlm(u ~ {}, d)", "rlm('u ~ {}', d)"),
]


def case(random):
    d = rows(random)
    d["id"] = random.randint(0, 12, len(d))
    effects = random.normal(size=12)[d["id"]]
    d["u"] = (d["I1"] - d["I1"].mean() + effects).round(3)
    d["c"] = random.poisson(5 * np.exp(0.5 * effects + random.normal(0, 0.4, len(d))))
    d["o"] = pd.cut(d["I1"].rank(), 3, labels=["poor", "fair", "good"])
    return draw(random, d, pick(random, MODELS), pick(random, TERMS))
