"""Write steps.csv, a synthetic data set that gives the course's figures: python datasets/make_steps.py

The course shows three rows and two fitted lines. Starting from a seeded draw, single values of the other rows are
nudged until least squares gives those lines.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

SHOWN = pd.DataFrame({"steps": [12000, 8000, 5000], "weight": [65, 70, 85], "flue": [0, 0, 1]})
ROWS = 60
WEIGHT_LINE = (98.6, -2.8 / 1000)
FLUE_IS_ONE_AT, FLUE_IS_ZERO_AT = 3348, 10813


def nudge(values: np.ndarray, size: float, error: Callable[[], float], random: np.random.RandomState) -> None:
    """Keep each small change of two drawn rows that lowers `error`, until it is below 1."""
    while (before := error()) >= 1:
        rows = random.choice(np.arange(len(SHOWN), ROWS), 2, replace=False)
        change = size * random.randint(-3, 4, 2)
        values[rows] += change
        if error() > before:
            values[rows] -= change


def make_steps() -> pd.DataFrame:
    random = np.random.RandomState(3)
    steps = random.randint(200, 1300, ROWS) * 10.0
    flue = (random.uniform(size=ROWS) < 1 / (1 + np.exp((steps - 7080) / 950))).astype(float)
    steps[:3], flue[:3] = SHOWN["steps"], SHOWN["flue"]

    def flue_error() -> float:
        slope, intercept = np.polyfit(steps, flue, 1)
        return float(np.hypot((1 - intercept) / slope - FLUE_IS_ONE_AT, -intercept / slope - FLUE_IS_ZERO_AT) / 0.4)

    nudge(steps, 10, flue_error, random)
    weight = np.round(WEIGHT_LINE[0] + WEIGHT_LINE[1] * steps + random.normal(0, 4, ROWS), 1)
    weight[:3] = SHOWN["weight"]

    def weight_error() -> float:
        slope, intercept = np.polyfit(steps, weight, 1)
        return float(np.hypot((intercept - WEIGHT_LINE[0]) / 4e-3, (slope - WEIGHT_LINE[1]) / 4e-7))

    nudge(weight, 0.1, weight_error, random)
    return pd.DataFrame({"steps": steps.astype(int), "weight": weight.round(1), "flue": np.where(flue, "yes", "no")})


if __name__ == "__main__":
    make_steps().to_csv(Path(__file__).with_name("steps.csv"), index=False)
