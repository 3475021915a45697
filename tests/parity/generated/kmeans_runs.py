"""k-means from R's seed, often on integer data with ties."""

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 100


def case(random):
    x = random.normal(size=(pick(random, [20, 60, 200]), random.randint(1, 5))) * 3
    frame = pd.DataFrame(x.round(pick(random, [0, 0, 1, 6]))).add_prefix("x")
    seed, k, starts = random.randint(10**6), random.randint(1, 7), pick(random, [1, 1, 4])
    algorithm = pick(random, ["Hartigan-Wong"] * 4 + ["Lloyd", "MacQueen"])
    call = f"kmeans(d, {k}, 30, {starts}, '{algorithm}')"
    if random.uniform() < 0.3 and k > 1:  # with one cluster, R prints the sign of its rounding error
        return Case(f"set.seed({seed}); {call}", f"set_seed({seed}); {call}", frames={"d": frame})
    return Case(
        f"set.seed({seed}); m <- {call}; c(m$cluster, m$withinss, m$totss, m$iter, runif(1))",
        f"set_seed({seed}); m = {call}; [m.cluster, m.withinss, m.totss, m.iter, runif(1)]",
        "values",
        frames={"d": frame},
    )
