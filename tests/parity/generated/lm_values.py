"""Predictions on new rows, and influence measures, for random formulas."""

from tests.parity.generated._draw import CALLS, PLAIN, mixed_frame, pick
from tests.parity.harness import Case

SAMPLE = 50
# R recomputes these on new data, where rlearn replays the training fit.
REPLAYED = ("cut(z.pos,3)", "relevel(factor(k),'3')")
MEASURES = [
    ("predict(m, d[41:46, ], interval = 'prediction')", "predict(m, d.iloc[40:46], interval='prediction')"),
    ("predict(m, d[41:46, ], se.fit = TRUE)$se.fit", "predict(m, d.iloc[40:46], se_fit=True).se_fit"),
    ("predict(m, d[41:44, ], type = 'terms')", "predict(m, d.iloc[40:44], type='terms')"),
    ("c(hatvalues(m), rstudent(m), dffits(m), covratio(m))", "[hatvalues(m), rstudent(m), dffits(m), covratio(m)]"),
    ("c(cooks.distance(m), rstandard(m), t(dfbetas(m)[1:3, ]))", "[cooks_distance(m), rstandard(m), dfbetas(m)[:3]]"),
    (
        "do.call(rbind, TukeyHSD(aov(y ~ a * class, d), ordered = TRUE))",
        "list(tukey_hsd(aov('y ~ a * class', d), ordered=True).tables.values())",
    ),
    ("c(unlist(glance(m)), t(confint(m)))", "[glance(m), confint(m)]"),
]


def case(random):
    terms = [pick(random, PLAIN), pick(random, PLAIN), pick(random, [call for call in CALLS if call not in REPLAYED])]
    formula, (r, py) = "y ~ " + " + ".join(terms), pick(random, MEASURES)
    r_weights, weights = pick(random, [("", ""), (", weights = z.pos", ", weights='z.pos'")])
    return Case(
        r=f"m <- lm({formula}, d[1:40, ]{r_weights}); {r}",
        py=f"m = lm({formula!r}, d[:40]{weights}); {py}",
        compare="values",
        tolerance=1e-4 if "Tukey" in r else 1e-8,  # R documents qtukey as good to four decimals
        frames={"d": mixed_frame(random, 46, missing=pick(random, [0, 0.03]))},
    )
