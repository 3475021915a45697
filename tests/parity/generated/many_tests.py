"""Adjusted p-values with ties and gaps, and pairwise t tests of unbalanced groups."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 24
METHODS = ["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"]


def _adjustment(random, method):
    count = pick(random, [2, 3, 8, 30])
    p = (random.uniform(size=count) ** 4).round(pick(random, [2, 6]))
    p[1:][random.uniform(size=count - 1) < 0.1] = np.nan
    more = pick(random, ["", "", f", n={count + 5}"])
    frames = {"d": pd.DataFrame({"p": p})}
    return Case(
        r=f"p.adjust(d$p, '{method}'{more})", py=f"p_adjust(d['p'], '{method}'{more})", compare="values", frames=frames
    )


def case(random):
    method = pick(random, METHODS)
    if random.uniform() < 0.5:
        return _adjustment(random, method)
    groups, design = random.randint(2, 7), pick(random, ["", ", pool_sd=False", ", paired=True"])
    rows = groups * random.randint(6, 15) + (0 if "paired" in design else random.randint(groups))
    g = pd.Categorical(spread(random, ["a", "bee", "c", "delta force", "e", "f"][:groups], rows))
    y = random.normal(size=rows) + g.codes * pick(random, [0, 0.5, 4])
    y[: pick(random, [0, 2])] = np.nan
    py = f"'{method}'{design}, alternative='{pick(random, ['two.sided', 'less', 'greater'])}'"
    r = py.replace("pool_sd=False", "pool.sd=FALSE").replace("True", "TRUE")
    return Case(
        r=f"y <- d$y; g <- d$g; pairwise.t.test(y, g, {r})",
        py=f"y = d['y']; g = d['g']; pairwise_t_test(y, g, {py})",
        compare="text",
        frames={"d": pd.DataFrame({"y": y, "g": g})},
    )
