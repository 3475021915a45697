"""manova, and anova of a linear model of several responses."""

from tests.parity.generated._designs import experiment
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 16
TESTS = ["Pillai", "Wilks", "Hotelling-Lawley", "Roy"]
CALLS = [
    ("manova({f}, data = d{w})", "manova('{f}', data=d{w})"),
    ("summary(manova({f}, d{w}), test='{t}')", "summary(manova('{f}', d{w}), test='{t}')"),
    ("summary(manova({f}, d), test='{t}', intercept=TRUE)", "summary(manova('{f}', d), test='{t}', intercept=True)"),
    ("summary(manova({f} + Error(s), d), test='{t}')", "summary(manova('{f} + Error(s)', d), test='{t}')"),
    ("summary.aov(manova({f}, d{w}))", "summary_aov(manova('{f}', d{w}))"),
    ("summary(aov({f}, d{w}))", "summary(aov('{f}', d{w}))"),
    ("anova(lm({f}, d), test='{t}')", "anova(lm('{f}', d), test='{t}')"),
    (
        "m <- lm({f}, d); anova(update(m, . ~ 1), update(m, . ~ . + wt), m, test='{t}')",
        "m = lm('{f}', d); anova(update(m, '. ~ 1'), update(m, '. ~ . + wt'), m, test='{t}')",
    ),
]


def case(random):
    responses = pick(random, ["y, z", "y, z, v", "y, I(z + x)"])
    shared = {"f": f"cbind({responses}) ~ {pick(random, ['b', 'a * b', 'x + g + b', 'a + s'])}"}
    shared["t"] = pick(random, TESTS)
    (r, py), (r_weights, weights) = pick(random, CALLS), pick(random, [("", ""), (", weights=wt", ", weights='wt'")])
    return Case(
        r=r.format(w=r_weights, **shared),
        py=py.format(w=weights, **shared),
        compare="text and call",
        frames={"d": experiment(random)},
    )
