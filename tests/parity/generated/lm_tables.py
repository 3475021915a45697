"""The printed tables of linear models: anova, aov, drop1, add1 and step."""

from tests.parity.generated._draw import additive_frame, pick
from tests.parity.harness import Case

SAMPLE = 60
RIGHT_SIDES = ["u + g", "g * h", "u * g + v + h", "u + v + w + g + h", "g + h + u/v", "0 + g + u + w", "(u + v + h)^2"]
CALLS = [
    ("anova(m)",) * 2,
    (
        "anova(update(m, . ~ 1), m, update(m, . ~ . + I(w^2)))",
        "anova(update(m, '. ~ 1'), m, update(m, '. ~ . + I(w^2)'))",
    ),
    ("anova(m, update(m, . ~ 1), test = 'Chisq')", "anova(m, update(m, '. ~ 1'), test='Chisq')"),
    ("drop1(m, test='F')",) * 2,
    ("drop1(m, test='Chisq', k=3)",) * 2,
    ("add1(m, ~ .^2 + w + I(v^2), test = 'F')", "add1(m, '~ .^2 + w + I(v^2)', test='F')"),
    ("step(m)",) * 2,
    ("step(m, direction='both', k=4)",) * 2,
    ("step(m, ~ .^2 + w * h)", "step(m, '~ .^2 + w * h')"),
    (
        "step(m, list(lower = ~1, upper = ~ . + g * w + v), direction = 'forward')",
        "step(m, dict(lower='~1', upper='~ . + g * w + v'), direction='forward')",
    ),
    ("aov({}, d)", "aov('{}', d)"),
    ("summary(aov({}, d))", "summary(aov('{}', d))"),
]


def case(random):
    frame = additive_frame(random, pick(random, [30, 48, 150]), (10.0 ** random.randint(-3, 5), 1, 1, 1))
    formula, (r, py) = f"y ~ {pick(random, RIGHT_SIDES)}", pick(random, CALLS)
    return Case(
        r=f"m <- lm({formula}, d); {r.format(formula)}",
        py=f"m = lm({formula!r}, d); {py.format(formula)}",
        compare="text and call",
        frames={"d": frame},
    )
