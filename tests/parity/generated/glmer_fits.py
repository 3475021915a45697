"""glmer on binomial and Poisson responses. R's search for the modes is tightened, since by default it stops early."""

import numpy as np

from tests.parity.generated import _mixed
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 6
CONTROL = "control=glmerControl(optimizer='bobyqa', tolPwrss=1e-13)"
RESPONSES = [
    *(("ok", "binomial()"), ("ok", "binomial('probit')"), ("cbind(k, 6 - k)", "binomial()")),
    *(("n", "poisson()"), ("n", "poisson()")),
]
SHOWN = [
    ("c(fixef(m), logLik(m), AIC(m), deviance(m))", "[fixef(m), log_lik(m), aic(m), deviance(m)]"),
    ("sqrt(diag(as.matrix(vcov(m))))", "np.sqrt(np.diag(vcov(m)))"),
    ("as.data.frame(VarCorr(m))$vcov", "tidy(var_corr(m))['vcov']"),
    ("as.data.frame(ranef(m))$condsd", "tidy(ranef(m))['condsd']"),
    ("c(fitted(m), sum(residuals(m, 'pearson')^2))", "[fitted(m), (residuals(m, 'pearson')**2).sum()]"),
]


def case(random):
    d, eta = _mixed.grouped(random)
    chance = 1 / (1 + np.exp(-eta))
    d = d.assign(ok=random.binomial(1, chance), k=random.binomial(6, chance), n=random.poisson(np.exp(1 + eta / 2)))
    response, family = pick(random, RESPONSES)
    formula = f"{response} ~ {_mixed.right_side(random)}"
    points = pick(random, [0, 1, 7, 7] if formula.count("|") == 1 and "(1 | g)" in formula else [0, 1, 1])
    r_shown, py_shown = pick(random, SHOWN)
    return Case(
        r=f"library(lme4); m <- glmer({formula}, d, {family}, nAGQ={points}, {CONTROL}); {r_shown}",
        py=f"m = glmer('{formula}', d, {family}, n_agq={points}); {py_shown}",
        compare="values",
        tolerance=2e-3,
        frames={"d": d},
    )
