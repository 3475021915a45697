"""Random designed experiments: blocks s, with the whole-plot factor a and the subplot factor b."""

import itertools

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick


def experiment(random, balanced=None):
    """The factor g is constant within a block. Unless `balanced`, some rows are absent or have no response."""
    blocks = [f"s{number:02}" for number in range(pick(random, [4, 6, 8, 14, 44]))]
    levels = [blocks, ["lo", "mid", "hi"][: random.randint(2, 4)], list("pqrt")[: random.randint(3, 5)]]
    frame = pd.DataFrame(list(itertools.product(*levels)) * pick(random, [1, 1, 2]), columns=list("sab"))
    for name, order in zip("sab", levels, strict=True):
        frame[name] = pd.Categorical(frame[name], order)
    rows, block = len(frame), frame["s"].cat.codes.to_numpy()
    frame["g"] = pd.Categorical(np.where(block % 2, "old", "young"))
    frame["x"], frame["wt"] = random.normal(size=rows), random.randint(1, 5, rows)
    for name in "yzv":
        effects = random.normal(size=len(blocks))[block] + random.normal() * frame["a"].cat.codes
        frame[name] = (5 + effects + random.normal(size=rows)) * 10.0 ** random.randint(-1, 3)
    if balanced is None:
        balanced = random.uniform() < 0.5
    if not balanced:
        frame = frame.drop(random.choice(rows, 2, replace=False)).reset_index(drop=True)
        frame.loc[random.choice(rows - 2, random.randint(3)), "y"] = np.nan
    return frame
