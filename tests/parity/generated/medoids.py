"""pam on rows, and on Gower's dissimilarities of mixed columns, with ties and missing values."""

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 24


def case(random):
    rows, k = pick(random, [12, 40, 120]), pick(random, [1, 2, 3, 5])
    centres = 6 * random.randint(0, 3, (rows, 1))
    frame = pd.DataFrame(centres + random.normal(0, 2, (rows, 3))).round(pick(random, [0, 3])).add_prefix("x")
    frame["x0"] = frame["x0"].mask(random.uniform(size=rows) < pick(random, [0, 0, 0.15]))
    if random.uniform() < 0.5:
        frame["g"] = pd.Categorical(random.choice(list("abc"), rows))
        frame["o"] = pd.Categorical(random.choice(list("abd"), rows), list("abcd"), ordered=True)
        frame["b"] = random.uniform(size=rows) < 0.3
        r = "daisy(d, weights=c(1, 2, 1, 0.5, 1, 3))"
        py = "daisy(d, weights=[1, 2, 1, 0.5, 1, 3])"
        r = f"g <- {r}; m <- pam(g, {k}); c(g, m$clustering, m$objective, t(m$clusinfo))"
        py = f"g = {py}; m = pam(g, {k}); [np.asarray(g), m.clustering, m.objective, m.clusinfo]"
        return Case(f"library(cluster); {r}", py, "values", frames={"d": frame})
    call = f"pam(d, {k}, metric='{pick(random, ['euclidean', 'manhattan'])}', stand={pick(random, [0, 1])})"
    if random.uniform() < 0.5:
        return Case(f"library(cluster); {call}", call, frames={"d": frame})
    r = f"m <- {call}; c(m$id.med - 1, t(m$clusinfo), m$isolation, sort(m$silinfo$widths[, 3]))"
    widths = "np.sort(m.widths['sil_width'])" if k > 1 else "[]"
    py = f"m = {call}; [m.id_med, m.clusinfo, m.isolation.cat.codes + 1, {widths}]"
    return Case(f"library(cluster); {r}", py, "values", frames={"d": frame})
