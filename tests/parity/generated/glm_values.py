"""Intervals, predictions, residuals and influence measures of generalized linear models."""

from tests.parity.generated._glm import model_case

SAMPLE = 30
RIGHT_SIDES = ["u + g", "v + h + offset(abs(w) / 1000)"]
CALLS = [
    ("confint(m)",) * 2,
    ("confint.default(m, level = 0.9)", "m.confint(level=0.9, method='wald')"),
    ("predict(m, d[5:9, ], 'response', TRUE)$se.fit", "m.predict(d[4:9], 'response', True).se_fit"),
    ("predict(m, d[5:9, ], 'terms', TRUE)$se.fit", "m.predict(d[4:9], 'terms', True).se_fit"),
    ("residuals(m, 'partial')",) * 2,
    ("c(rstandard(m), rstandard(m, type='pearson'))", "[rstandard(m), rstandard(m, type='pearson')]"),
    ("c(hatvalues(m), rstudent(m), cooks.distance(m))", "[hatvalues(m), rstudent(m), cooks_distance(m)]"),
    ("c(dffits(m), covratio(m), t(dfbetas(m)))", "[dffits(m), covratio(m), dfbetas(m)]"),
    ("c(unlist(glance(m)), sigma(m))", "[glance(m), sigma(m)]"),
]


def case(random):
    return model_case(random, RIGHT_SIDES, CALLS, "values", 1e-7)
