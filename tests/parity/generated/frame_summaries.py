"""`summary` and `str` of frames and columns of every type and magnitude."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 50
NAMES = ["x", "Sepal.Length", "été", "a rather long name", "n", "group", "Value2"]
WORDS = ["a", "Bee", "étain", "delta force", "E", "f6", "gamma", "Hôtel", "i", "jay", "k"]


def column(random, rows):
    scale, words = 10.0 ** random.randint(-6, 8), WORDS[: random.randint(1, len(WORDS) + 1)]
    values = pick(
        random,
        [
            pd.Series((random.normal(size=rows) + pick(random, [0, 5, 1000])) * scale),
            pd.Series(random.exponential(size=rows) ** 4 * scale),
            pd.Series(random.normal(20, 9, rows).round(random.randint(3))),
            pd.Series(random.randint(0, pick(random, [2, 50, 10**6]), rows), dtype="Int64"),
            pd.Series(pd.Categorical(random.choice(words, rows), words, ordered=random.uniform() < 0.3)),
            pd.Series(random.choice(words, rows)),
            pd.Series(random.uniform(size=rows) < 0.6, dtype="boolean"),
        ],
    )
    return values.mask(np.arange(rows) % 7 == 2) if random.uniform() < 0.3 else values


def case(random):
    rows = pick(random, [1, 4, 7, 12, 30, 200])
    frame = pd.DataFrame(
        {name: column(random, rows) for name in random.permutation(NAMES)[: random.randint(1, 8)].tolist()}
    )
    r, py = pick(
        random,
        [
            *[("summary(d)",) * 2] * 3,
            ("for (x in d) print(summary(x))", "[print(summary(d[name])) for name in d] and None"),
            ("str(d)", "structure(d)"),
            ("for (x in d) str(x)", "[print(structure(d[name])) for name in d] and None"),
        ],
    )
    return Case(r=r, py=py, frames={"d": frame})
