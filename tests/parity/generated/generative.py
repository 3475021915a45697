"""Naive Bayes, lda and qda: printouts, posteriors and leave-one-out, with priors, factors and missing values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 45


def case(random):
    count, rows = random.randint(2, 5), pick(random, [60, 150])
    y = pd.Categorical(spread(random, ["a", "bee", "c", "delta"][:count], rows))
    x = (random.normal(size=(rows, 3)) + random.normal(size=(count, 3))[y.codes]) * 10.0 ** random.randint(-1, 3, 3)
    frame = pd.DataFrame(x, columns=list("uvw")).assign(y=y, on=random.uniform(size=rows) < 0.5)
    frame["g"] = pd.Categorical(spread(random, [f"level {i}" for i in range(pick(random, [3, 3, 9]))], rows))
    gappy = frame.assign(u=frame["u"].mask(np.arange(rows) % 9 == 0), g=frame["g"].mask(np.arange(rows) % 7 == 0))
    shares = np.arange(1, count + 1) / (count * (count + 1) / 2)
    r_prior, prior = pick(random, [("", ""), (f", prior = (1:{count}) / sum(1:{count})", f", prior={shares.tolist()}")])
    name, right = pick(
        random, [("lda", "u + v + w + g"), ("lda", "u"), ("lda", "u + v + I(u + v)"), ("qda", "u + v + w")]
    )
    r_fit, fit, laplace = f"{name}(y ~ {right}, d{r_prior}", f"{name}('y ~ {right}', d{prior}", pick(random, [0, 1])
    r, py, compare = pick(
        random,
        [
            (f"{r_fit})", f"{fit})", "text"),
            (f"predict({r_fit}), d[1:4, ])$posterior", f"predict({fit}), d[:4]).posterior", "values and names"),
            (
                f"{name}(d[1:3], d$y, CV = TRUE)$posterior[1:5, ]",
                f"{name}(d.iloc[:, :3], d.y, cv=True).posterior[:5]",
                "values",
            ),
            (f"naiveBayes(y ~ ., m, laplace = {laplace})", f"naive_bayes('y ~ .', m, laplace={laplace})", "text"),
            (
                "predict(naiveBayes(y ~ ., m), m[1:9, ], type = 'raw')",
                "predict(naive_bayes('y ~ .', m), m[:9], type='raw')",
                "values",
            ),
        ],
    )
    return Case(r=r, py=py, compare=compare, tolerance=1e-6, frames={"d": frame, "m": gappy})
