"""Robust regressions."""

from tests.parity.generated._draw import pick
from tests.parity.generated._regression import RIGHT_SIDES, model_case, predictors, same

SAMPLE = 16
CALLS = [
    *[same("summary(m)")] * 4,
    *map(same, ["m", "m"]),
    *(same(call, 1e-7) for call in ["vcov(m)", "fitted(m)", "residuals(m)"]),
    ("confint.default(m)", "confint(m)", 1e-7),
    ("summary(m, method = 'XtWX')", "summary(m, method='XtWX')", None),
    ("c(m$s, m$w, AIC(m))", "[m.s, *m.w, aic(m)]", 1e-7),
    ("predict(m, d[1:5, ], interval = 'confidence')", "predict(m, d.head(5), interval='confidence')", 1e-7),
]
OPTIONS = [
    ("psi = psi.bisquare", "psi='bisquare'"),
    ("psi = psi.hampel", "psi='hampel'"),
    ("k = 2", "k=2"),
    ("scale.est = 'Huber'", "scale_est='Huber'"),
    ("wt.method = 'case'", "wt_method='case'"),
    ("maxit = 50", "maxit=50"),
]


def case(random):
    d, eta = predictors(random)
    d["y"] = (eta + random.standard_t(2, len(d))) * pick(random, [1, 30])
    return model_case(random, d, "rlm", f"y ~ {pick(random, RIGHT_SIDES)}", [pick(random, OPTIONS)], CALLS)
