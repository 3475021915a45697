"""model_tables, split sums of squares, weighted Tukey comparisons, and the correlations of estimates."""

from tests.parity.generated._designs import experiment
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 20
TERMS = ["b", "a * b", "g * a * b", "b + a", "g + b * a"]
CALLS = [
    ("model.tables(aov({f}, d{w}), '{t}')", "model_tables(aov('{f}', d{w}), '{t}')", None),
    ("model.tables(aov({f}, d), '{t}', se=TRUE)", "model_tables(aov('{f}', d), '{t}', se=True)", True),
    (
        "model.tables(aov({f} + Error(s/a), d), '{t}', se=TRUE)",
        "model_tables(aov('{f} + Error(s/a)', d), '{t}', se=True)",
        True,
    ),
    (
        "summary(aov({f}, d{w}), split=list(b=list(L=1, rest=2)), intercept=TRUE)",
        "summary(aov('{f}', d{w}), split=dict(b=dict(L=1, rest=2)), intercept=True)",
        None,
    ),
    (
        "summary(aov({f} + Error(s), d), split=list(b=list(2, 1:2)))",
        "summary(aov('{f} + Error(s)', d), split=dict(b=[2, [1, 2]]))",
        True,
    ),
    ("summary(lm({f} + x, d{w}), correlation=TRUE)", "summary(lm('{f} + x', d{w}), correlation=True)", None),
    ("m <- lm({f}, d{w}); aov(m)", "m = lm('{f}', d{w}); aov(m)", None),
    ("TukeyHSD(aov({f}, d{w}), 'b')$b", "tukey_hsd(aov('{f}', d{w}), 'b')['b']", None),
]


def case(random):
    shared = {"f": f"y ~ {pick(random, TERMS)}", "t": pick(random, ["effects", "means"])}
    r, py, balanced = pick(random, CALLS)
    r_weights, weights = pick(random, [("", ""), (", weights=wt", ", weights='wt'")])
    return Case(
        r=r.format(w=r_weights, **shared),
        py=py.format(w=weights, **shared),
        compare="values" if "Tukey" in r else "text and call",
        frames={"d": experiment(random, balanced)},
        tolerance=1e-4,  # R documents qtukey as good to four decimals
    )
