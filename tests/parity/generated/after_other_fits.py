"""The same tests and errors after mixed, ordinal, robust, nonlinear and negative binomial fits."""

from tests.parity.generated._draw import pick
from tests.parity.generated.after_a_fit import TERMS, observations
from tests.parity.harness import Case

SAMPLE = 14
MODELS = {  # the response, what follows the terms, and R's and rlearn's calls
    "lmer": ("I(y + nchar(g) + year %% 3)", " + (1 | year)", "lme4::lmer({}, d)", "lmer({!r}, d)"),
    "polr": ("kind", "", "MASS::polr({}, d, Hess = TRUE)", "polr({!r}, d)"),
    "rlm": ("y", "", "MASS::rlm({}, d)", "rlm({!r}, d)"),
    "glm_nb": ("I(count * (1 + year %% 3))", "", "MASS::glm.nb({}, d)", "glm_nb({!r}, d)"),
}
NONLINEAR = "nls(time ~ a * exp(b * z), d, list(a = 3, b = -0.1))", "nls('time ~ a * exp(b * z)', d, dict(a=3, b=-0.1))"


def _questions(kind, name):
    questions = [
        (f"t(linearHypothesis(m, '{name} = 0.1'))[, 2]", f"linear_hypothesis(m, '{name} = 0.1').table.iloc[1]")
    ]
    if kind != "nls":
        questions += [(f"as.matrix(Anova(m, type = {type}))", f"anova(m, type={type}).table") for type in (2, 3)]
    if kind in ("nls", "rlm", "glm_nb"):
        questions.append(("coeftest(m, vcovCL, cluster = d$firm)[, ]", "coeftest(m, vcov_cl, cluster='firm').table"))
        questions.append(("sandwich(m)", "vcov_hc(m, 'HC0')"))
    if kind in ("rlm", "glm_nb"):
        questions.append(("vcovHC(m)", "vcov_hc(m)"))
    return questions


def case(random):
    kind = pick(random, [*MODELS, "nls"])
    r_fit, py_fit = NONLINEAR
    if kind != "nls":
        response, groups, r_call, py_call = MODELS[kind]
        formula = f"{response} ~ {pick(random, TERMS[:-1])}{groups}"
        r_fit, py_fit = r_call.format(formula), py_call.format(formula)
    r, py = pick(random, _questions(kind, "b" if kind == "nls" else "x"))
    tolerance = 5e-3 if kind in ("lmer", "nls", "polr") else 1e-5  # R's searches stop early
    r_code = f"library(car); library(sandwich); library(lmtest); m <- {r_fit}; {r}"
    return Case(r_code, f"m = {py_fit}; {py}", "values", tolerance=tolerance, frames={"d": observations(random)})
