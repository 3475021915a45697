"""Printed summaries, Call included, over magnitudes from 1e-8 to 1e8."""

import numpy as np

from tests.parity.generated._draw import additive_frame, pick
from tests.parity.harness import Case

SAMPLE = 60
RIGHT_SIDES = [
    *("u", "u + v", "u + v + w", "u * g", "0 + u + v", "g", "0 + g + w", "u + I(2 * u) + h", "1", ". - wt"),
    *(
        "poly(u, 2) + g * h",
        "u + offset(v * 0)",
        "log(abs(u)) + sqrt(abs(v)) + I(w^2) + relevel(g, ref = 'c') + h + u:h + scale(w)",
    ),
]


def case(random):
    frame = additive_frame(random, pick(random, [9, 14, 25, 60, 400]), 10.0 ** random.randint(-8, 9, 4))
    if random.uniform() < 0.25:
        frame.loc[random.randint(len(frame), size=2), "y"] = np.nan
    if random.uniform() < 0.1:
        frame.loc[0, "wt"] = 0
    formula, weighted, show = (
        f"y ~ {pick(random, RIGHT_SIDES)}",
        random.uniform() < 0.25,
        pick(random, ["summary"] * 5 + [""]),
    )
    if len(frame) < 10:  # a group of two rows has residuals of pure rounding error, which R prints differently by CPU
        formula = formula.replace("u * g", "u + g")
    return Case(
        r=f"{show}(lm({formula}, d{', weights = wt' * weighted}))",
        py=f"{show}(lm({formula!r}, d{weighted * ', weights=%r'}))".replace("%r", "'wt'"),
        compare="text and call",
        frames={"d": frame},
    )
