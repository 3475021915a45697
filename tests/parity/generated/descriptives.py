"""Correlations, moments, groups, bins and hinges."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 40


def case(random):
    rows = pick(random, [9, 26, 80])
    numbers = random.normal(size=(rows, 3)) @ random.normal(size=(3, 7)) + random.normal(size=(rows, 7)) / 2
    frame = pd.DataFrame(numbers.round(1) * 10.0 ** random.randint(-2, 4), columns=list("abcdefz"))
    gappy = frame.mask((random.uniform(size=frame.shape) < 0.05) & (np.arange(rows) > 4)[:, None])
    groups = frame.assign(g=spread(random, ["u", "V", "w"], rows), h=spread(random, [2, 10], rows))
    use = pick(random, ["everything", "complete", "pairwise"])
    options = f"use='{use}', method='{pick(random, ['pearson', 'kendall', 'spearman'])}'"
    kind, fun = random.randint(1, 4), pick(random, ["mean", "sd", "median", "max", "length"])
    r, py = pick(
        random,
        [
            *[(f"cor(m, {options})",) * 2] * 2,
            (
                f"cov(m[1:2], m[3:5], {options.replace('pairwise', 'complete')})",
                f"cov(m.iloc[:, :2], m.iloc[:, 2:5], {options.replace('pairwise', 'complete')})",
            ),
            (
                f"c(skewness(m$a, TRUE, {kind}), kurtosis(m$a, TRUE, {kind}))",
                f"[skewness(m.a, True, {kind}), kurtosis(m.a, True, {kind})]",
            ),
            ("c(findCorrelation(cor(d), 0.6) - 1, 0)", "[find_correlation(cor(d), 0.6), 0]"),
            (
                "c(findCorrelation(cor(d), 0.6, exact = FALSE) - 1, 0)",
                "[find_correlation(cor(d), 0.6, exact=False), 0]",
            ),
            (f"aggregate(. ~ g + h, s, {fun})[-1]", f"aggregate('. ~ g + h', s, '{fun}').iloc[:, 1:]"),
            (f"aggregate(m, list(s$h), {fun})", f"aggregate(m, [s.h], '{fun}')"),
            ("scale(m, scale = FALSE)[1:6, ]", "scale(m, scale=False)[:6]"),
            ("h <- hist(m$a); cbind(h$breaks[-1], h$counts)", "hist(m.a).data[['right', 'height']]"),
            (
                "hist(d$b, breaks = 20, right = FALSE)$density",
                "hist(d.b, breaks=20, right=False, freq=False).data.height",
            ),
            ("t(boxplot(a ~ g, s)$stats)", "boxplot('a ~ g', s).data.iloc[:, 1:]"),
        ],
    )
    return Case(r=r, py=py, compare="values", frames={"d": frame, "m": gappy, "s": groups})
