"""Printouts, coefficients and predictions of glmnet and cv.glmnet at R's default threshold, in every family."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 32
MEASURES = {"binomial": ["class", "auc"], "multinomial": ["class"]}


def response(random, x, family):
    scores = x[:, :3] @ random.normal(0, 0.6, (3, pick(random, [3, 4]) if family == "multinomial" else 2))
    if family == "gaussian":
        return (5 + 3 * scores[:, 0] + random.normal(size=len(x))).round(3)
    if family == "poisson":
        return random.poisson(np.exp(0.5 + scores[:, 0] / 2))
    return pd.Categorical(np.array(list("abcd"))[(scores + random.gumbel(size=scores.shape)).argmax(axis=1)])


def case(random):
    family = pick(random, ["gaussian", "binomial", "multinomial", "poisson"])
    rows, width = pick(random, [80, 150]), pick(random, [3, 5, 8])
    x = random.normal(size=(rows, width)) + random.normal(size=(rows, 1)) * pick(random, [0, 0.7])
    y = response(random, x, family)
    x = ((x + random.normal(size=width)) * random.choice([0.5, 1, 4], width)).round(3)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y, w=random.randint(1, 4, rows))
    factors = ", ".join(map(str, [pick(random, [0, 2]), *[1] * (width - 1)]))
    extras = [
        ("weights = d$w", "weights=d['w']"),
        ("standardize = FALSE", "standardize=False"),
        ("intercept = FALSE", "intercept=False"),
        ("nlambda = 20", "nlambda=20"),
        ("lambda.min.ratio = 0.02", "lambda_min_ratio=0.02"),
        ("lambda = c(0.01, 0.3, 0.1)", "lambda_=[0.01, 0.3, 0.1]"),
        (f"penalty.factor = c({factors})", f"penalty_factor=[{factors}]"),
    ]
    chosen = [extra for extra in extras if random.uniform() < 0.15]
    chosen += [(f"family = '{family}', alpha = {pick(random, [1, 1, 0.5, 0])}",) * 2]
    if validated := random.uniform() < 0.4:
        measure = pick(random, ["default", "deviance", "mse", "mae", *MEASURES.get(family, [])])
        chosen += [(f"nfolds = 4, type.measure = '{measure}'", f"nfolds=4, type_measure='{measure}'")]
    r, py = (", ".join(extra[side] for extra in chosen) for side in (0, 1))
    r = f"x <- as.matrix(d[, 1:{width}]); set.seed(1); m <- {'cv.' * validated}glmnet(x, d$y, {r}); "
    py = f"x = d.iloc[:, :{width}]; set_seed(1); m = {'cv_' * validated}glmnet(x, d['y'], {py}); "
    if random.uniform() < 0.4:
        return Case(
            r=r + "m$call <- quote(f()); m",
            py=py + "print('Call:  f()\\n' + repr(m).split('\\n', 2)[2])",
            compare="text",
            frames={"d": frame},
        )
    shown = ("drop(predict(m, x[1:5, ], s = 0.03, type = 'response'))", "predict(m, x[:5], s=0.03, type='response')")
    if validated:
        shown = ("c(m$cvm, m$cvsd, m$nzero, m$lambda.1se)", "[*m.cvm, *m.cvsd, *m.nzero, m.lambda_1se]")
    return Case(r=r + shown[0], py=py + shown[1], compare="values", tolerance=1e-6, frames={"d": frame})
