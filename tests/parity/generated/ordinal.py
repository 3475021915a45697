"""Regressions for ordered classes."""

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.generated._regression import RIGHT_SIDES, model_case, predictors, same

SAMPLE = 14
CALLS = [
    *[same("summary(m)")] * 3,
    *map(same, ["m", "m"]),
    *(same(call, 1e-5) for call in ["vcov(m)", "fitted(m)"]),
    same("confint(m)", 1e-3),
    ("c(m$zeta, AIC(m), BIC(m))", "[*m.zeta, aic(m), bic(m)]", 1e-6),
    ("d <<- d <- na.omit(d); drop1(update(m))$AIC", "drop1(update(m, data=d.dropna()))['AIC']", 1e-6),
    ("anova(m, update(m, . ~ . + w))", "anova(m, update(m, '. ~ . + w'))", None),
    ("predict(m, type = 'probs')", "predict(m, type='probs')", 1e-6),
    ("as.character(predict(m))", "predict(m).astype(str)", 1e-6),
]


def case(random):
    d, eta = predictors(random)
    levels = ["none", "mild", "some", "much", "all"][: random.randint(3, 6)]
    d["y"] = pd.qcut(eta + random.logistic(size=len(d)), len(levels), levels)
    link = pick(random, ["logistic", "logistic", "probit", "cloglog", "loglog"])
    options = [] if link == "logistic" else [(f"method = '{link}'", f"method='{link}'")]
    return model_case(
        random, d, "polr", f"y ~ {pick(random, RIGHT_SIDES[:5])}", [("Hess = TRUE", "hess=True"), *options], CALLS
    )
