"""The printed tables of generalized linear models: anova, drop1, add1 and step."""

from tests.parity.generated._glm import model_case

SAMPLE = 50
RIGHT_SIDES = ["u + g", "g * h", "u * g + v", "u + v + w + g + h", "v + h + offset(abs(w) / 1000)"]
TESTS = ["Chisq", "F", "Rao"]
CALLS = [
    *[(call,) * 2 for call in ("anova(m)", "anova(m, test='Cp')", "step(m)", "step(m, direction='both', k=4)")],
    *[(f"{table}(m, test='{test}')",) * 2 for table in ("anova", "drop1") for test in TESTS],
    *[(f"add1(m, ~ . + w + I(v^2), test='{t}')", f"add1(m, '~ . + w + I(v^2)', test='{t}')") for t in TESTS],
    ("anova(update(m, . ~ 1), m)", "anova(update(m, '. ~ 1'), m)"),
    ("anova(m, update(m, . ~ 1), test='Rao')", "anova(m, update(m, '. ~ 1'), test='Rao')"),
    ("step(m, ~ . + w * h)", "step(m, '~ . + w * h')"),
]


def case(random):
    return model_case(random, RIGHT_SIDES, CALLS, "text and call")
