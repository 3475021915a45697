"""Principal components and classical scaling with their signs, distances as printed, and silhouettes."""

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 30


def case(random):
    rows, width = pick(random, [9, 25, 150]), random.randint(2, 7)
    frame = pd.DataFrame(random.normal(size=(rows, width)) @ random.normal(size=(width, width)) + 3).add_prefix("x")
    r, py = pick(random, [("", ""), (", scale. = TRUE", ", scale=True"), (", center = FALSE", ", center=False")])
    r, py, compare = pick(
        random,
        [
            (f"prcomp(d{r})", f"prcomp(d{py})", "text"),
            (f"summary(prcomp(d{r}, rank. = 2))", f"summary(prcomp(d{py}, rank=2))", "text"),
            (f"predict(prcomp(d[-1, ]{r}), d[1:3, ])", f"predict(prcomp(d[1:]{py}), d[:3])", "values and names"),
            ("abs(cmdscale(dist(d, 'manhattan')))", "abs(cmdscale(dist(d, 'manhattan')))", "values"),
            ("dist(d[1:9, ])", "dist(d[:9])", "text"),
            (
                "e <- dist(d); k <- cutree(hclust(e), 3); summary(silhouette(k, e))",
                "e = dist(d); k = cutree(hclust(e), 3); summary(silhouette(k, e))",
                "text",
            ),
        ],
    )
    return Case(r, py, compare, frames={"d": frame})
