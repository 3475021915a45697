"""Bootstrap intervals, new priors in discriminant analysis, and offsets in glmnet."""

import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.generated.glmnet_paths import response
from tests.parity.harness import Case

SAMPLE = 24


def intervals(random):
    x = random.exponential(pick(random, [0.002, 0.3, 5, 400, 1e5]), pick(random, [12, 30])) * pick(random, [1, -1])
    kinds = str(random.permutation(["norm", "basic", "stud", "perc", "bca"])[: random.randint(1, 6)].tolist())[1:-1]
    count, levels = pick(random, [60, 199, 500]), pick(random, ["0.95", "0.8, 0.99"])
    variance = "stud" in kinds
    return Case(
        r=f"set.seed(1); b <- boot(d$x, function(x, i) c(mean(x[i]), var(x[i]) / length(x)), {count}); "
        f"m <- boot.ci(b, c({levels}), c({kinds}), {'1:2' if variance else 1}); m$call <- quote(f()); m",
        py="from dataclasses import replace; "
        f"b = boot(d['x'].to_numpy(), lambda x, i: [x[i].mean(), x[i].var(ddof=1) / len(x)], {count}, seed=1); "
        f"replace(boot_ci(b, [{levels}], [{kinds}], {[0, 1] if variance else 0}), call='f()')",
        frames={"d": pd.DataFrame({"x": x})},
    )


def priors(random):
    frame = pd.DataFrame(random.normal(size=(40, 3)), columns=list("uvw")).assign(g=spread(random, list("abc"), 40))
    frame["u"] += frame["g"] == "a"
    method, prior = pick(random, ["lda", "qda"]), pick(random, ["0.1, 0.2, 0.7", "0.5, 0.49, 0.01"])
    shown = ("cbind(p$posterior, abs(p$x))", "np.hstack([p.posterior, p.x.abs()])")
    r, py = shown if method == "lda" else ("p$posterior", "p.posterior")
    return Case(
        r=f"p <- predict({method}(g ~ ., d[-(1:4), ]), d[1:4, ], prior = c({prior})); {r}",
        py=f"p = predict({method}('g ~ .', d[4:]), d[:4], prior=[{prior}]); {py}",
        compare="values",
        frames={"d": frame},
    )


def offsets(random):
    family, x = pick(random, ["gaussian", "binomial", "poisson"]), random.normal(size=(90, 4))
    frame = pd.DataFrame(x).add_prefix("x")
    frame = frame.assign(y=response(random, x, family), o=random.normal(0.3, 0.5, 90), w=random.randint(1, 4, 90))
    validated, weighted, intercept = (random.uniform(size=3) < [0.4, 0.3, 0.8]).tolist()
    shared = f"family = '{family}', alpha = {pick(random, [1, 0.5, 0])}"
    r = f"{shared}, offset = d$o, intercept = {str(intercept).upper()}" + (", weights = d$w" if weighted else "")
    py = f"{shared}, offset=d['o'], intercept={intercept}" + (", weights=d['w']" if weighted else "")
    if validated:
        r, py = f"cv.glmnet(x, d$y, nfolds = 4, {r}); c(m$cvm[1:9]", f"cv_glmnet(x, d['y'], nfolds=4, {py}); [m.cvm[:9]"
    else:
        r, py = f"glmnet(x, d$y, {r}); c(m$nulldev, m$dev.ratio", f"glmnet(x, d['y'], {py}); [m.nulldev, m.dev_ratio"
    asked = "s = 0.03, type = 'response', newoffset = o"
    return Case(
        r=f"x <- as.matrix(d[, 1:4]); o <- 1:4; set.seed(1); m <- {r}, predict(m, x[1:4, ], {asked}))",
        py=f"x, o = d.iloc[:, :4], [1, 2, 3, 4]; set_seed(1); m = {py}, predict(m, x[:4], {asked})]",
        compare="values",
        tolerance=1e-6,
        frames={"d": frame},
    )


def case(random):
    return pick(random, [intervals, intervals, priors, offsets, offsets])(random)
