"""Type II and III tests, linear hypotheses and robust errors, on unbalanced data with missing values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 48
TERMS = ["x + z + g", "g * h + x", "x * g + z", "x + g / h", "x * z * h", "poly(z, 2) * h + x", "0 + g + x"]
MODELS = {
    "lm": "lm({y}, data = d{more})",
    "poisson": "glm({count}, 'poisson', d{more})",
    "quasipoisson": "glm({count}, 'quasipoisson', d{more})",
    "binomial": "glm({event}, 'binomial', d{more})",
    "Gamma": "glm({time}, Gamma('log'), d{more})",
    "multinom": "multinom({kind}, d{more}",
    "coxph": "coxph({surv}, d{more})",
}
RESPONSES = {name: name for name in ("y", "count", "event", "time", "kind")} | {"surv": "Surv(time, event)"}
HYPOTHESES = ["'x'", "'x = 0.25'", "'-2 * x + 1 = 3'", "'0.5 x = -1'"]
CLUSTERS = [("~ firm", "'firm'"), ("~ firm + year", "'~ firm + year'"), ("d$firm", "d['firm']"), ("NULL", "None")]


def observations(random):
    rows = random.randint(90, 220)
    d = pd.DataFrame({"x": random.normal(size=rows).round(2), "z": random.uniform(-1, 2, rows).round(2)})
    d["g"] = random.choice(["a", "bb", "c"], rows, p=[0.42, 0.3, 0.28])
    d["h"] = random.choice(["no", "yes"], rows, p=[0.55, 0.45])
    d["firm"], d["year"] = random.choice(list("ABCDEFGHIJKLMNOPQRST"), rows), random.randint(2001, 2015, rows)
    eta = 0.4 * d["x"] + 0.3 * (d["g"] == "a") - 0.2 * d["z"]
    d["y"], d["count"] = (eta + random.normal(size=rows) * (1.2 + d["z"])).round(2), random.poisson(np.exp(1 + eta))
    d["event"], d["time"] = (eta + random.logistic(size=rows) > 0) + 0, random.gamma(3, np.exp(eta)).round(2) + 0.01
    d["kind"] = pd.cut(eta + random.logistic(size=rows), [-99, -0.6, 0.6, 99], labels=["p", "q", "r"])
    d["w"] = random.randint(1, 4, rows)
    if random.uniform() < 0.5:
        d.loc[3:6, pick(random, ["x", "g"])] = None
    return d


def _fits(random, kind, terms):
    formulas = {name: f"{response} ~ {terms}" for name, response in RESPONSES.items()}
    r, py = pick(random, [("", ""), ("", ""), (", weights = w", ", weights='w'")])
    if kind == "multinom":
        r, py = r + ", trace = FALSE, reltol = 1e-14, maxit = 1000)", py + ", trace=False, reltol=1e-14, maxit=1000)"
    python = MODELS[kind].replace("Gamma", "gamma")
    quoted = {name: repr(formula) for name, formula in formulas.items()}
    return MODELS[kind].format(**formulas, more=r), python.format(**quoted, more=py)


def _terms_question(random, kind):
    type = random.randint(2, 4)
    if kind == "multinom":  # car's refits stop a little short of the optimum
        return f"Anova(m, type = {type})$Pr", f"anova(m, type={type})['Pr(>Chisq)']", "values"
    options = [("", ""), (", vcov. = vcovHC(m)", ", vcov=vcov_hc(m)")]
    if kind != "lm":
        tests = ("LR", "Wald") if kind == "coxph" else ("LR", "Wald", "F")
        options = [(f", test.statistic = {test!r}", f", test={test!r}") for test in tests]
    r, py = pick(random, options)
    return f"Anova(m, type = {type}{r})", f"anova(m, type={type}{py})", "text"


def _hypothesis_question(random, kind):
    text = pick(random, HYPOTHESES)
    options = [("", ""), (", test = 'F'", ", test='F'"), (", test = 'Chisq'", ", test='Chisq'")]
    r, py = pick(random, options if kind == "coxph" else [*options, (", vcov. = vcovHC(m)", ", vcov='HC3'")])
    if random.uniform() < 0.3:
        r_rows = "diag(length(coef(m)))[2:3, ] * c(2, -0.5) + 1, c(1, -2)"
        py_rows = "[[1 + w * (j == i) for j in range(len(coef(m)))] for i, w in ((1, 2), (2, -0.5))], [1, -2]"
        return (
            f"linearHypothesis(m, {r_rows}{r})$Pr",
            f"linear_hypothesis(m, {py_rows}{py}).table.iloc[:, -1]",
            "values",
        )
    return f"linearHypothesis(m, {text}{r})", f"linear_hypothesis(m, {text}{py})", "text"


def _robust_question(random, kind):
    r, py = pick(random, CLUSTERS)
    if kind == "coxph":
        return "vcovCL(m, d$firm)", "vcov_cl(m, 'firm')", "values"
    type = pick(random, ["HC0", "HC1", "HC2", "HC3"])
    single = pick(random, [type, "HC4", "HC4m", "HC5"])
    questions = [
        (f"vcovHC(m, {single!r})", f"vcov_hc(m, {single!r})", "values"),
        (f"vcovCL(m, {r}, {type!r})", f"vcov_cl(m, {py}, {type!r})", "values"),
        (f"vcovCL(m, {r}, {type!r}, cadjust = FALSE)", f"vcov_cl(m, {py}, {type!r}, cadjust=False)", "values"),
        ("coeftest(m, vcovCL, cluster = ~ firm)", "coeftest(m, vcov_cl, cluster='firm')", "text"),
        ("confint(coeftest(m, vcovHC), level = 0.9)", "confint(coeftest(m, vcov_hc), level=0.9)", "values"),
        ("coeftest(m)", "coeftest(m)", "text"),
    ]
    return pick(random, questions)


def case(random):
    kind = pick(random, ["lm", "lm", *MODELS])
    needs_intercept = kind in ("coxph", "multinom")  # car's refits of a multinom put one back
    r_fit, py_fit = _fits(random, kind, pick(random, TERMS[:-1] if needs_intercept else TERMS))
    questions = [_terms_question, _terms_question, _hypothesis_question, _robust_question, _robust_question]
    r, py, compare = pick(random, questions[:1] if kind == "multinom" else questions)(random, kind)
    packages = "library(car); library(sandwich); library(lmtest); library(nnet); library(survival)"
    tolerance = 1e-4 if kind == "multinom" else 1e-6
    frames = {"d": observations(random)}
    return Case(f"{packages}; m <- {r_fit}; {r}", f"m = {py_fit}; {py}", compare, tolerance=tolerance, frames=frames)
