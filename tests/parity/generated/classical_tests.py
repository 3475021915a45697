"""The printouts of the classical tests and of tables, with and without ties."""

import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 80
SIDED = [
    *("t.test(x, mu = 0.3, {})", "t.test(x, y, {})", "t.test(x, y, paired = TRUE, conf.level = 0.9, {})"),
    *("t.test(F(x ~ g), d, var.equal = TRUE, {})", "wilcox.test(F(x ~ g), d, conf.int = TRUE, {})"),
    *("wilcox.test(x, mu = 0.5, conf.int = TRUE, {})", "wilcox.test(x, y, paired = TRUE, correct = FALSE, {})"),
    *("cor.test(x, y, {})", "cor.test(F(~ x + y), d, method = 'spearman', {})", "fisher.test(g, h, {})"),
    "cor.test(x, y, method = 'kendall', {})",
]
PLAIN = [
    *("kruskal.test(F(x ~ k), d)", "kruskal.test(y, k)", "shapiro.test(x)", "chisq.test(g, h)", "chisq.test(k, h)"),
    *("fisher.test(k, h)", "fisher.test(k, m)", "chisq.test(k, g).stdres", "table(k)", "table(k, m, g)"),
    *(
        "prop.table(table(g, k), 2)",
        "round(100 * prop.table(table(k)), 1)",
        "addmargins(table(h, m))",
        "summary(table(k, g))",
    ),
]


def case(random):
    rows, digits = pick(random, [8, 13, 30, 70]), pick(random, [1, 6, 6])
    x = random.normal(0.4, 1, rows)
    frame = pd.DataFrame({"x": x, "y": x * pick(random, [0, -0.5, 2]) + random.normal(size=rows)}).round(digits)
    levels = {"g": ["ctl", "trt"], "h": ["no", "yes"], "k": ["a", "b", "c"], "m": [1, 5, 10, 200]}
    frame = frame.assign(**{name: spread(random, values, rows) for name, values in levels.items()})
    code = pick(random, SIDED * 2 + PLAIN).format(f"alternative = '{pick(random, ['two.sided', 'less', 'greater'])}'")
    before, _, formula = code.partition("F(")
    formula, _, after = formula.partition(")")
    py = before + repr(formula) * bool(formula) + after
    for r_name, name in {
        "TRUE": "True",
        "FALSE": "False",
        ".t": "_t",
        "f.l": "f_l",
        "f.i": "f_i",
        "r.e": "r_e",
    }.items():
        py = py.replace(r_name, name)
    return Case(
        r=f"for (n in names(d)) assign(n, d[[n]]); {(before + formula + after).replace(').stdres', ')$stdres')}",
        py=f"x, y, g, h, k, m = [column for _, column in d.items()]; {py}",
        frames={"d": frame},
    )
