"""The printouts of the tests of proportions, variances, distributions and residuals, and of power calculations."""

import re

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 110
TESTS = [
    *("prop.test({a}, {n}, p = {p}, {side})", "prop.test(c({a}, {b}), c({n}, 60), conf.level = 0.9, {side})"),
    *("prop.test(c({a}, {b}), c({n}, 60), correct = FALSE)", "prop.test(c({a}, {b}), c({n}, 60), c({p}, 0.4))"),
    *("t = table(k, g); prop.test(t)", "t = table(g); prop.test(t, {side})", "t = table(g); binom.test(t)"),
    *("binom.test({a}, {n}, {p}, {side})", "binom.test(c({a}, {b}), conf.level = 0.99)"),
    *("var.test(x, y, 2, {side})", "var.test(<x ~ g>, d)", "m = lm(<x ~ y>, d); u = lm(<x ~ k>, d); var.test(m, u)"),
    *("bartlett.test(<x ~ k>, d)", "bartlett.test(y, k)", "leveneTest(<x ~ k * g>, d)", "leveneTest(x, k)"),
    *("m = lm(<y ~ k>, d); leveneTest(m)", "oneway.test(<x ~ k>, d)", "oneway.test(<y ~ k + g>, d, var.equal = TRUE)"),
    *("mcnemar.test(g, h)", "t = table(g, h); mcnemar.test(t, correct = FALSE)", "mcnemar.test(k, j)"),
    *("friedman.test(<y ~ arm | block>, d)", "friedman.test(x, arm, block)"),
    *("ks.test(x, y, {side})", "ks.test(<x ~ g>, d, {side})", "ks.test(y, 'pnorm', 0.2, sd = 1.2, {side})"),
    *("ks.test(x, 'plogis', exact = {flag}, {side})", "ks.test(x, y, exact = {flag}, {side})"),
    "set.seed(1); ks.test(x, y, exact = FALSE, simulate.p.value = TRUE, B = 200, {side})",
    *("bptest(<y ~ x + k>, data = d, studentize = {flag})", "m = lm(<y ~ x>, d); bptest(m)"),
    "bptest(<y ~ w>, <~ w + I(w^2) + g>, data = d)",
    *("dwtest(<y ~ x + k>, data = d, {side})", "m = lm(<y ~ x>, d); dwtest(m, exact = {flag}, {side})"),
    *("dwtest(<y ~ g>, <~ w>, data = d)", "dwtest(<y ~ w - 1>, data = d, {side})"),
    *("power.t.test(n = {n}, delta = {p}, {design})", "power.t.test(delta = {p}, power = 0.9, {design})"),
    *("power.t.test(n = {n}, sd = 3, power = 0.8, {design})", "power.t.test({n}, {p}, NULL, power = 0.7, {design})"),
    *("power.t.test({n}, 0.6, sig.level = NULL, power = 0.6, {design})", "power.t.test(c(5, {n}), {p})"),
    *("power.prop.test({n}, {p}, 0.6, {sides})", "power.prop.test(p1 = {p}, p2 = 0.6, power = 0.8, {sides})"),
    *("power.prop.test(n = 90, p1 = {p}, power = 0.8, {sides})", "power.prop.test(n = 200, p2 = {p}, power = 0.7)"),
]
WORDS = {"TRUE": "True", "FALSE": "False", "NULL": "None", "leveneTest": "levene_test", "B =": "b ="}


def in_python(code):
    code = re.sub(r"\bc\(([^()]*)\)", r"[\1]", code)
    code = re.sub(r"[a-z]+(\.[a-z]+)+(?=\(| =)", lambda name: name[0].replace(".", "_"), code)
    for word, ours in WORDS.items():
        code = code.replace(word, ours)
    return re.sub("[<>]", '"', code)


def case(random):
    # The exact p-values end at 100 rows, and at two samples of 100.
    rows, digits = pick(random, [18, 27, 48, 99, 100, 102, 198, 201]), pick(random, [1, 6, 6])
    code = pick(random, TESTS)
    if "friedman" in code:
        rows -= rows % 3
    if "dwtest" in code and (rows == 99 or "exact" in code):
        rows = min(rows, 48)  # R's exact p-values lose their digits in longer series
    x = random.normal(0.2, 1, rows)
    noise = random.normal(size=rows + 1)
    y = x * pick(random, [0, 0.5]) + noise[1:] + noise[:-1] * pick(random, [0, 0, 0.6, -0.4])
    frame = pd.DataFrame({"x": x, "y": y, "w": random.uniform(0.5, 3, rows)}).round(digits)
    if random.uniform() < 0.3:
        frame.loc[[2, 7], "x"] = np.nan
    levels = {"g": ["ctl", "trt"], "k": list("abc"), "j": list("abc")}
    frame = frame.assign(**{name: pd.Categorical(spread(random, values, rows)) for name, values in levels.items()})
    frame = frame.assign(h=random.choice(levels["g"], rows), arm=np.arange(rows) % 3, block=np.arange(rows) // 3)
    n = pick(random, [10, 20, 37, 150])
    sides = f"alternative = '{pick(random, ['two.sided', 'one.sided'])}', strict = {pick(random, ['TRUE', 'FALSE'])}"
    code = code.format(
        a=pick(random, [0, n, n // 2, *random.randint(0, n, 5)]),
        b=random.randint(1, 60),
        n=n,
        p=pick(random, [0.2, 0.35, 0.5]),
        flag=pick(random, ["TRUE", "FALSE"]),
        side=f"alternative = '{pick(random, ['two.sided', 'less', 'greater'])}'",
        sides=sides,
        design=f"type = '{pick(random, ['two.sample', 'one.sample', 'paired'])}', {sides}",
    )
    package = "library(car); " if "levene" in code else "library(lmtest); "
    return Case(
        r=package + "for (n in names(d)) assign(n, d[[n]]); " + re.sub("[<>]", "", code),
        py=f"{', '.join(frame)} = [column for _, column in d.items()]; {in_python(code)}",
        frames={"d": frame},
    )
