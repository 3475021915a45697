"""Kaplan-Meier curves and log-rank tests."""

from tests.parity.generated._draw import pick
from tests.parity.generated._survival import case_of, options, response, subjects

SAMPLE = 24
TEXTS = [
    ("m", "m"),
    ("summary(m)", "summary(m)"),
    ("summary(m, times = c(0, 2, 7.5, 40))", "summary(m, times=[0, 2, 7.5, 40])"),
    ("summary(m, times = 3)", "summary(m, times=3)"),
]
VALUES = [
    ("c(m$time, m$n.risk, m$n.censor, m$surv, m$cumhaz)", "[m.time, m.n_risk, m.n_censor, m.surv, m.cumhaz]"),
    ("m$std.err[m$surv > 0]", "m.std_err[m.surv > 0]"),
    ("c(t(summary(m)$table))", "m.table.to_numpy().ravel()"),
]


def case(random):
    frames = {"d": subjects(random)}
    if random.uniform() < 0.25:
        formula = "Surv(time, status) ~ " + pick(random, ["g", "b + g", "g + strata(s)", "b + strata(s, g)"])
        r, py = options(random, rho=[1, 0.5])
        fits = f"m <- survdiff({formula}, d{r})", f"m = survdiff({formula!r}, d{py})"
        values = [("c(m$chisq, m$pvalue, m$var)", "[m.chisq, m.pvalue, m.var.to_numpy().ravel()]")]
        return case_of(random, frames, *fits, TEXTS[:1], values)
    formula = f"{response(random)} ~ {pick(random, ['1', 'g', 's + g', 'I(x > 50)', 'strata(s)'])}"
    kinds = ["log-log", "plain", "logit", "arcsin", "none"]
    r, py = options(random, weights=["w", "k"], conf_int=[0.9], conf_type=kinds)
    return case_of(random, frames, f"m <- survfit({formula}, d{r})", f"m = survfit({formula!r}, d{py})", TEXTS, VALUES)
