"""Traces, printouts and summaries of multinom, for two to five classes."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 40
RIGHT_SIDES = ["u", "u + v", "u + v + w", "u + g", "g", "0 + u + v", "1", ". - wt", "u * v", "poly(v, 2) + g"]


def class_frame(random):
    rows, classes = pick(random, [60, 120, 400]), random.randint(2, 6)
    x = random.normal(size=(rows, 3))
    scores = x @ random.normal(0, pick(random, [0.2, 0.6, 1]), (3, classes)) + random.gumbel(size=(rows, classes))
    x = (x + random.normal(size=3)) * random.choice([0.3, 1, 1, 5], 3)
    frame = pd.DataFrame(x.round(3), columns=list("uvw"))
    frame["y"] = pd.Categorical(np.array(["bus", "car", "cycle", "train", "walk"])[scores.argmax(axis=1)])
    if random.uniform() < 0.2:
        frame.loc[random.randint(rows, size=2), "u"] = np.nan
    return frame.assign(g=pd.Categorical(spread(random, list("abc"), rows)), wt=random.randint(1, 6, rows))


def case(random):
    frame, formula = class_frame(random), f"y ~ {pick(random, RIGHT_SIDES)}"
    extras = [("weights = wt", "weights='wt'"), ("decay = 0.1", "decay=0.1"), ("maxit = 12", "maxit=12")]
    chosen = [extra for extra in [*extras, ("trace = FALSE", "trace=False")] if random.uniform() < 0.2]
    r = f"multinom({', '.join([formula, 'd', *(extra[0] for extra in chosen)])})"
    py = f"multinom({', '.join([repr(formula), 'd', *(extra[1] for extra in chosen)])})"
    if formula == "y ~ 1":  # the search ends within rounding error, which then decides the eighth decimal
        return Case(
            r=f"exp(coef({r}))", py=f"np.exp(coef({py}))", compare="values", tolerance=1e-6, frames={"d": frame}
        )
    wald = ("summary({}, Wald.ratios = TRUE)", "summary({}, wald_ratios=True)")
    show = pick(random, [("{}", "{}"), ("summary({})", "summary({})"), ("summary({})", "summary({})"), wald])
    return Case(r=show[0].format(r), py=show[1].format(py), compare="text and call", frames={"d": frame})
