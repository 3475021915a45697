"""Negative binomial regressions."""

import numpy as np

from tests.parity.generated._draw import pick
from tests.parity.generated._regression import RIGHT_SIDES, model_case, predictors, same

SAMPLE = 14
CALLS = [
    *[same("summary(m)")] * 3,
    *map(same, ["m", "anova(m)"]),
    *(same(call, 1e-5) for call in ["vcov(m)", "residuals(m)", "rstandard(m)"]),
    ("c(m$theta, m$SE.theta, AIC(m), BIC(m))", "[m.theta, m.se_theta, aic(m), bic(m)]", 1e-6),
    same("confint(m)", 2e-4),
    ("drop1(m, test = 'Chisq')", "drop1(m, test='Chisq')", None),
    ("d <<- d <- na.omit(d); invisible(step(update(m)))", "step(update(m, data=d.dropna())); None", None),
    ("anova(m, update(m, . ~ . + w))", "anova(m, update(m, '. ~ . + w'))", None),
    ("predict(m, d[1:5, ], type = 'response')", "predict(m, d.head(5), type='response')", 1e-6),
]


def case(random):
    d, eta = predictors(random)
    theta, mean = pick(random, [0.5, 1.5, 3]), pick(random, [4, 30]) * np.exp(eta / 2)
    d["y"] = random.negative_binomial(theta, theta / (theta + mean))
    return model_case(random, d, "glm.nb", f"y ~ {pick(random, RIGHT_SIDES)}", [], CALLS)
