"""Trees on factors, ordered factors, logicals, ties and missing values: printouts, cp tables and summaries."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick, spread
from tests.parity.harness import Case

SAMPLE = 40
OPTIONS = [
    ("weights = wt", "weights='wt'"),
    *((text, text) for text in ("cp=0.02", "maxdepth=3", "minbucket=10", "surrogatestyle=1", "maxsurrogate=2")),
    ("usesurrogate=1", "usesurrogate=1"),
]


def case(random):
    rows, classes = pick(random, [80, 150, 300]), pick(random, [0, 0, 2, 2, 3, 5])
    d = pd.DataFrame({"u": random.normal(size=rows).round(3), "v": random.randint(0, 12, rows).astype(float)})
    d["g"] = pd.Categorical(spread(random, list("abcde"), rows))
    d["o"] = pd.Categorical(spread(random, list("pqrs"), rows), ordered=True)
    d["b"], d["w"] = random.uniform(size=rows) < 0.4, (d["u"] + random.normal(size=rows)).round(1)
    x = np.column_stack([d["u"], d["v"] / 4 - 1.5, d["g"].cat.codes % 2, d["o"].cat.codes / 2, d["b"]]).astype(float)
    scores = x @ random.normal(size=(5, classes or 1)) + random.gumbel(size=(rows, classes or 1))
    d["y"] = pd.Categorical(np.array(list("ABCDE"))[scores.argmax(axis=1)]) if classes else scores[:, 0].round(4)
    d["wt"] = random.randint(1, 4, rows)
    for name in "uvg" if random.uniform() < 0.5 else "":
        d.loc[random.randint(rows, size=rows // 10), name] = np.nan
    options = [option for option in OPTIONS if random.uniform() < 0.15]
    show = pick(random, ["{}", "{}", "printcp({})", "summary({})"])
    if OPTIONS[-1] in options:  # R cross-validates rows that stop at an inner node differently: see the differences
        options.append(("xval=0", "xval=0"))
    if classes and show == "{}" and random.uniform() < 0.5:
        options.append(("parms = list(split = 'information')", "parms={'split': 'information'}"))
    r, py = ("".join(f", {option[side]}" for option in options) for side in (0, 1))
    return Case(
        r="set.seed(1); " + show.format(f"rpart(y ~ u + v + g + o + b + w, d{r})"),
        py="set_seed(1); " + show.format(f"rpart('y ~ u + v + g + o + b + w', d{py})"),
        compare="text",
        frames={"d": d},
    )
