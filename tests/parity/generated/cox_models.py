"""Cox models: printouts, residuals, predictions, curves and checks."""

from tests.parity.generated._draw import pick
from tests.parity.generated._survival import case_of, options, response, subjects

SAMPLE = 36
TERMS = ["z", "x + z + g", "z * x", "poly(x, 2, raw = TRUE) + g", "z + g + offset(x / 50)", "g * z"]
STRATA = ["", "", " + strata(s)", " + strata(s, b)", " + z * strata(s)"]
TEXTS = [(code, code) for code in ("m", "summary(m)", "summary(m)", "anova(m)", "survfit(m)")] + [
    ("cox.zph(m)", "cox_zph(m)"),
    ("survfit(m, newdata = new)", "survfit(m, newdata=new)"),
    ("summary(survfit(m, newdata = new), times = 2:4)", "summary(survfit(m, newdata=new), times=[2, 3, 4])"),
]
VALUES = [
    ("c(coef(m), vcov(m), m$concordance, BIC(m))", "[coef(m), vcov(m), m.concordance, bic(m)]"),
    ("c(m$linear.predictors, m$means, predict(m))", "[m.linear_predictors, m.means, predict(m)]"),
    ("s <- survfit(m, newdata = new); c(t(s$surv), t(s$lower))", "s = survfit(m, newdata=new); [s.surv, s.lower]"),
    ("s <- survfit(m); c(s$surv, s$std.err)", "s = survfit(m); [s.surv, s.std_err]"),
    ("z <- cox.zph(m); c(t(z$table), z$x)", "z = cox_zph(m); [z.table, z.x]"),
    ("cox.zph(m, 'rank', terms = FALSE)$table", "cox_zph(m, 'rank', terms=False).table"),
]
# Tied events come in any order. R scales these otherwise where a term is crossed with the strata.
SCALED = ("sort(cox.zph(m)$y)", "sorted(cox_zph(m).y.to_numpy().ravel())")
for kind in ("martingale", "deviance", "score", "schoenfeld", "scaledsch", "dfbeta", "dfbetas"):
    VALUES.append((f"residuals(m, {kind!r})",) * 2)
for kind in ("lp", "risk", "expected", "survival", "terms"):
    VALUES.append(
        (
            f"p <- predict(m, new, {kind!r}, se.fit = TRUE); c(t(p$fit), t(p$se.fit), t(predict(m, type = {kind!r})))",
            f"p = predict(m, new, type={kind!r}, se_fit=True); [p.fit, p.se_fit, predict(m, type={kind!r})]",
        )
    )


def case(random):
    d = subjects(random)
    new = d.iloc[[10, 11, 12]].reset_index(drop=True)
    formula = f"{response(random)} ~ {pick(random, TERMS)}{pick(random, STRATA)}"
    # R's anova forgets weights and offsets in the models between, as its robust score test forgets offsets.
    has_offset = "offset" in formula
    r, py = options(random, weights=["k"] if has_offset else ["w", "k"], ties=["breslow"])
    fits = f"m <- coxph({formula}, d{r})", f"m = coxph({formula!r}, d{py})"
    texts = [pair for pair in TEXTS if pair[0] != "anova(m)" or not (has_offset or "'k'" in py)]
    values = VALUES if "* strata" in formula else [*VALUES, SCALED]
    if has_offset:  # R's expected events on new data then disagree with its own on the training rows
        values = [pair for pair in values if "'expected'" not in pair[0] and "'survival'" not in pair[0]]
    return case_of(random, {"d": d, "new": new}, *fits, texts, values)
