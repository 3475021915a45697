"""Nonlinear regressions, from given starts and from their own."""

import numpy as np

from tests.parity.generated._draw import pick
from tests.parity.generated._regression import model_case, predictors, same

SAMPLE = 16
CURVES = [
    ("a * exp(b * w)", lambda d: 3 * np.exp(0.2 * d.w), {"a": 2, "b": 0.3}),
    ("a * w^b + k * u", lambda d: 4 * d.w**0.6 + d.u, {"a": 1, "b": 1, "k": 0}),
    ("(a + e * (h == 'Yes')) * w/(b + w)", lambda d: 20 * d.w / (2 + d.w), {"a": 15, "b": 1, "e": 0}),
    ("a[g] * exp(-w/b)", lambda d: 20 * np.exp(-d.w / 3), {"a": [10, 10, 10], "b": 2}),
    ("a * sin(b * w/pi) + k", lambda d: 5 * np.sin(d.w / 2) + 1, {"a": 4, "b": 1.4, "k": 0}),
    ("SSlogis(w, top, mid, s)", lambda d: 20 / (1 + np.exp(4 - d.w)), None),
    ("SSfpl(w, A, B, mid, s)", lambda d: 25 - 20 / (1 + np.exp(4 - d.w)), None),
    ("SSmicmen(w, Vm, K)", lambda d: 20 * d.w / (2 + d.w), None),
    ("SSasymp(w, top, R0, lrc)", lambda d: 5 + 20 * np.exp(-d.w / 2), None),
    ("SSasympOff(w, top, lrc, c0)", lambda d: 20 - 25 * np.exp(-d.w / 2), None),
    ("SSasympOrig(w, top, lrc)", lambda d: 20 - 20 * np.exp(-d.w / 2), None),
    ("SSgompertz(w, top, b2, b3)", lambda d: 20 * np.exp(-4 * 0.6**d.w), None),
    ("SSweibull(w, top, drop, lrc, p)", lambda d: 25 - 20 * np.exp(-((d.w / 4) ** 2)), None),
]
CALLS = [
    *(same(call, 2e-4) for call in ["coef(m)", "confint(m)", "confint(m)", "fitted(m)"]),
    ("sqrt(diag(vcov(m)))", "[vcov(m).iloc[j, j] ** 0.5 for j in range(len(coef(m)))]", 2e-4),
    ("c(AIC(m), deviance(m), df.residual(m))", "[aic(m), deviance(m), m.df_residual]", 1e-7),
    ("predict(m, d[1:5, ])", "predict(m, d.head(5))", 2e-4),
]
# The tolerance that a search reaches is partly rounding noise.
TEXTS = [
    (
        f"cat(grep('^Achieved', capture.output({shown}), value = TRUE, invert = TRUE), sep = '\\n')",
        f"print(*(line for line in repr({shown}).splitlines() if not line.startswith('Achieved')), sep='\\n')",
        None,
    )
    for shown in ("m", "summary(m)", "summary(m)")
]


def case(random):
    d, _ = predictors(random)
    right, curve, start = pick(random, CURVES + CURVES[:5])
    d["y"] = curve(d).fillna(1) + random.normal(0, 0.5, len(d))
    if start is None:
        return model_case(random, d, "nls", f"y ~ {right}", [], CALLS)
    guesses = ", ".join(f"{name} = c({str(value).strip('[]')})" for name, value in start.items())
    return model_case(
        random, d, "nls", f"y ~ {right}", [(f"start = list({guesses})", f"start={start}")], CALLS + TEXTS * 2
    )
