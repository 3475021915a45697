"""knn with tied distances and votes, svm with every kernel and type, and networks from R's seed."""

import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 50


def case(random):
    rows, seed = pick(random, [40, 90]), random.randint(1000)
    y = pd.Categorical(spread(random, list("cab")[: random.randint(2, 4)], rows))
    x = (random.normal(size=(rows, 3)) + random.normal(size=(3, 3))[y.codes]).round(pick(random, [0, 3]))
    frame = pd.DataFrame(x, columns=list("uvw")).assign(y=y, g=pd.Categorical(spread(random, list("pqr"), rows)))
    frame["z"] = (3 * frame["u"] + random.normal(size=rows)).round(3)
    k = pick(random, ["k=1", "k=2", "k=4", "k=7", "k=4, l=3"])
    kernel = f"kernel='{pick(random, ['linear', 'polynomial', 'radial', 'sigmoid'])}', cost={pick(random, [0.3, 1, 5])}"
    # The nu form has no single optimum where a linear boundary cannot do better than nu, so it gets a radial kernel.
    kind = pick(random, ["", ", type='nu-classification', nu=0.6, tolerance=1e-9" * ("radial" in kernel)])
    r_svm, svm = f"svm(y ~ u + v + g, d, {kernel}{kind})", f"svm('y ~ u + v + g', d, {kernel}{kind})"
    r, py, compare, tolerance = pick(
        random,
        [
            *[
                (
                    f"as.character(knn(d[-(1:25), 1:3], d[1:25, 1:3], d$y[-(1:25)], {k}))",
                    f"knn(d.iloc[25:, :3], d.iloc[:25, :3], d.y[25:], {k})",
                    "values",
                    0,
                )
            ]
            * 3,
            (f"summary({r_svm})", f"summary({svm})", "text", 0),
            (f"{r_svm}$decision.values[1:6, , drop = FALSE]", f"{svm}.decision_values[:6]", "values and names", 1e-5),
            (f"svm(z ~ u + v + g, d, {kernel})", f"svm('z ~ u + v + g', d, {kernel})", "text", 0),
            (
                "m <- nnet(y ~ u + g, d, size = 2, decay = 0.1, maxit = 25); print(m); summary(m)",
                "m = nnet('y ~ u + g', d, size=2, decay=0.1, maxit=25); print(m); summary(m)",
                "text",
                0,
            ),
            (
                "coef(nnet(z ~ u + v, d, size = 3, linout = TRUE, maxit = 12))",
                "coef(nnet('z ~ u + v', d, size=3, linout=True, maxit=12))",
                "values and names",
                1e-6,
            ),
            (
                "neuralnet::neuralnet(y ~ u + v, d, c(2, 2), threshold = 0.3, linear.output = F)$result.matrix[, 1]",
                "neuralnet('y ~ u + v', d, (2, 2), threshold=0.3, linear_output=False).result_matrix",
                "values",
                1e-6,
            ),
        ],
    )
    return Case(f"set.seed({seed}); {r}", f"set_seed({seed}); {py}", compare, tolerance, {"d": frame})
