"""Additive models of every family, with factors, weights, offsets, ties and missing values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 16
FAMILIES = {
    "gaussian": "gaussian",
    "binomial": "binomial",
    "poisson": "poisson",
    "quasipoisson": "quasipoisson",
    "Gamma('log')": "gamma('log')",
    "binomial('probit')": "binomial('probit')",
}
ANSWERS = [
    ("text", "print(m); summary(m)", "print(m); summary(m)"),
    ("text", "anova(update(m, . ~ a), m)", "anova(update(m, '. ~ a'), m)"),
    ("values", "c(fitted(m), m$nl.df, m$nl.chisq, deviance(m))", "[fitted(m), m.nl_df, m.nl_chisq, deviance(m)]"),
    (
        "values",
        "c(predict(m, se.fit = TRUE)$se.fit, t(predict(m, type = 'terms', se.fit = TRUE)$se.fit), "
        "predict(m, d[3:9, ]) + 9)",
        "[predict(m, se_fit=True).se_fit, predict(m, type='terms', se_fit=True).se_fit.to_numpy().ravel(), "
        "predict(m, d[2:9]) + 9]",
    ),
]


def case(random):
    rows, family = random.randint(120, 260), pick(random, ["gaussian", *FAMILIES])
    frame = pd.DataFrame(random.uniform(-2, 2, (rows, 4)).round(pick(random, [1, 2, 7])), columns=list("abce"))
    eta = np.sin(1.5 * frame["a"]) / 2 + frame["b"] ** 2 / 5 + 0.2 * frame["c"]
    draws = {"gau": random.normal(eta), "bin": random.uniform(size=rows) < 1 / (1 + np.exp(-eta))}
    draws["Gam"] = random.gamma(3, np.exp(eta) / 3)
    frame["y"] = np.asarray(draws.get(family[:3], random.poisson(np.exp(eta + 1))), dtype=float)
    frame = frame.assign(g=random.choice(list("uvw"), rows), w=random.randint(1, 4, rows))
    frame.loc[0, "a"] = pick(random, [0.5, np.nan])
    terms = [
        pick(random, ["s(a)", "s(a, 3)", "s(a, df = 5.5)", "lo(a)", "lo(a, span = 0.7)", "s(a, spar = 0.9)"]),
        pick(random, ["s(b, 3)", "lo(b, span = 0.6)", "ns(b, 3)", "lo(b, c, span = 0.7)", "b"]),
        pick(random, ["g", "g + e", "s(e, 2)", "g + offset(e/10)"]),
    ]
    formula, weights = "y ~ " + " + ".join(terms), pick(random, ["", "", ", weights='w'"])
    compare, r_answer, answer = pick(random, ANSWERS)
    r_weights = weights.replace("'", "")
    return Case(
        r=f"library(gam); m <- gam({formula}, {family}, d{r_weights}, na.action = na.omit); {r_answer}",
        py=f"m = gam({formula!r}, {FAMILIES[family]}, d{weights}); {answer}",
        compare=compare,
        tolerance=1e-4,
        frames={"d": frame},
    )
