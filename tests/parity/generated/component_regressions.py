"""pcr and plsr on random designs: tall and wide, with factors, missing values and several responses."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 16
ANSWERS = [
    ("summary(m)", "summary(m)", "text"),
    ("m", "m", "text and call"),
    (
        "c(coef(m, 2, intercept = TRUE)[, 1, 1], explvar(m), t(predict(m, na.omit(d), ncomp = 2)[, , 1]))",
        "[pd.DataFrame(coef(m, 2, intercept=True)).iloc[:, 0], explvar(m), predict(m, d.dropna(), ncomp=2)]",
        "values",
    ),
    (
        "e <- na.omit(d)[1:7, ]; f <- function(v) c(aperm(v$val, c(3, 1, 2))); "
        "c(f(MSEP(m, 'all', e)), f(pls::R2(m, 'all', e)))",
        "e = d.dropna().iloc[:7]; [msep(m, 'all', e).val, r2(m, 'all', e).val]",
        "values",
    ),
    ("abs(c(t(scores(m)), t(loadings(m))))", "[m.scores.abs(), m.loadings.abs()]", "values"),
]


def case(random):
    rows, width = random.randint(25, 70), pick(random, [2, 3, 6, 12, 80])
    x = random.normal(size=(rows, width)) + pick(random, [0, 1, 3]) * random.normal(size=(rows, 1))
    frame = pd.DataFrame((x + 2) * 10.0 ** random.randint(-1, 2, width)).add_prefix("x")
    frame["g"] = pd.Categorical(spread(random, list("abc"), rows))
    for name in "yz":
        frame[name] = (x @ random.normal(size=width) + random.normal(5, 2, rows)).round(1)
    frame["x0"] = frame["x0"].mask(np.arange(rows) < pick(random, [0, 3]))
    options = {"ncomp": 6 if width > 6 else pick(random, [None, 3]), "scale": pick(random, [None, True])}
    options |= {"center": pick(random, [None, None, None, False])}
    options |= {"validation": pick(random, [None, "CV", "CV", "LOO"])}
    if options["validation"] == "CV":
        options["segments"] = pick(random, [None, 4, 7])
        options["segment_type"] = pick(random, [None, None, "consecutive", "interleaved"])
    py = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
    r = py.replace("_", ".").replace("True", "TRUE").replace("False", "FALSE")
    function, formula = pick(random, ["pcr", "plsr"]), pick(random, ["y ~ .", "y ~ . - z", "cbind(y, z) ~ ."])
    r_answer, answer, compare = pick(random, ANSWERS)
    return Case(
        r=f"library(pls); set.seed(3); m <- {function}({formula}, data = d{r}); {r_answer}",
        py=f"import pandas as pd; set_seed(3); m = {function}('{formula}', data=d{py}); {answer}",
        compare=compare,
        frames={"d": frame},
    )
