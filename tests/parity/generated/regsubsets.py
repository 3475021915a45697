"""Subset selection on random designs: printouts and values."""

import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 40
VALUES = (
    "s <- summary(m); c(t(s$which), s$rsq, s$rss, s$adjr2, s$cp, s$bic, coef(m, 2), vcov(m, 1))",
    "s = summary(m); [s.which * 1, s.rsq, s.rss, s.adjr2, s.cp, s.bic, coef(m, id=2), m.vcov(1)]",
)


def case(random):
    rows, width, as_text = random.randint(25, 70), random.randint(4, 13), random.uniform() < 0.5
    x = random.normal(size=(rows, width)) + pick(random, [0, 1, 3]) * random.normal(size=(rows, 1))
    y = x @ (random.normal(size=width) * random.choice([0, 0.3, 1], width)) + random.normal(size=rows)
    frame = pd.DataFrame(x * 10.0 ** random.randint(-2, 3, width), columns=[f"x{j}" for j in range(width)])
    frame = frame.assign(y=y, g=pd.Categorical(spread(random, list("abc"), rows)))
    options = {"nbest": pick(random, [None, 2, 3]), "nvmax": pick(random, [None, 4, 20])}
    options |= {"force_in": pick(random, [None, None, 1 if as_text else 3])}
    options |= {"force_out": pick(random, [None, None, width + 2 if as_text else 2])}
    options |= {"method": pick(random, [None, "forward", "backward"])}
    py = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    r = py.replace("_", ".")
    if not as_text:
        more = [
            ("", ""),
            (", intercept = FALSE", ", intercept=False"),
            (", weights = d$x0^2 + 1", ", weights='x0^2 + 1'"),
        ]
        r, py = map(str.__add__, (r, py), pick(random, more))
    r_answer, answer = ("summary(m)", "summary(m)") if as_text else VALUES
    call = f"y ~ ., data = d{r}"
    return Case(
        # leaps records the outermost call, which is the harness's own unless it is set.
        r=f"library(leaps); m <- regsubsets({call}); m$call <- quote(regsubsets.formula({call})); {r_answer}",
        py=f"m = regsubsets('y ~ .', data=d{py}); {answer}",
        compare="text and call" if as_text else "values",
        frames={"d": frame},
    )
