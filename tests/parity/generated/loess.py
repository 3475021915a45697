"""Local regressions on random surfaces: printouts and values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 40
VALUES = (
    "p <- predict(m, new, se = TRUE); c(fitted(m), predict(m, new), p$se.fit, p$residual.scale, p$df, m$enp)",
    "p = predict(m, new, se=True); [fitted(m), p.fit, p.se_fit, p.residual_scale, p.df, m.enp]",
)


def case(random):
    width, as_text = pick(random, [1, 1, 1, 2, 2, 3, 4]), random.uniform() < 0.5
    rows, names = random.randint(40, 90) * width, list("abcd")[:width]
    x = random.normal(size=(rows + 6, width)).round(pick(random, [1, 6]))
    frame = pd.DataFrame(x * 10.0 ** random.randint(0, 2, width), columns=names)
    frame = frame.assign(y=np.sin(x).sum(axis=1) + random.standard_t(4, len(x)) / 3, w=random.uniform(0.5, 3, len(x)))
    frame.loc[rows, "a"] = frame["a"].max() * 1.1
    frame.loc[2, "y"] = pick(random, [0, np.nan])
    options = {"span": [0.5, 0.62, 1], "degree": [0, 1, 1], "family": ["symmetric"], "surface": ["direct"]}
    options |= {"normalize": [False], "weights": ["w"]}
    py = "".join(f", {name}={pick(random, values)!r}" for name, values in options.items() if random.uniform() < 0.35)
    r, formula = py.replace("False", "FALSE").replace("'w'", "w"), "y ~ " + " + ".join(names)
    r_answer, answer = ("print(m); summary(m)", "print(m); summary(m)") if as_text else VALUES
    return Case(
        r=f"m <- loess({formula}, d{r}); {r_answer}",
        py=f"m = loess({formula!r}, d{py}); {answer}",
        compare="text and call" if as_text else "values",
        tolerance=1e-7,
        frames={"d": frame[:rows], "new": frame[rows:].reset_index(drop=True)},
    )
