"""Every linkage and metric, on integer data with ties, sometimes with missing values."""

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 100
LINKAGES = ["ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid"]
METRICS = ["euclidean"] * 4 + ["manhattan", "maximum", "canberra", "binary", "minkowski"]


def case(random):
    shape = pick(random, [8, 20, 45]), pick(random, [2, 4, 9])
    frame = pd.DataFrame(random.randint(-1, 5, shape) / pick(random, [1, 1, 1, 10])).add_prefix("x")
    frame["x0"] = frame["x0"].mask(random.uniform(size=shape[0]) < pick(random, [0, 0, 0.2]))
    call = f"hclust(dist(d, '{pick(random, METRICS)}', p=3), '{pick(random, LINKAGES)}')"
    return Case(
        f"h <- {call}; c(t(h$merge), h$height, h$order - 1, cutree(h, 4))",
        f"h = {call}; [h.merge, h.height, h.order, cutree(h, 4)]",
        "values",
        frames={"d": frame},
    )
