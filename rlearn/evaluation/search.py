"""The search over a grid of parameters, which `train`, `tune` and nested cross-validation share."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from rlearn.core.request import Training
from rlearn.core.tuning import Tuning, with_parameters
from rlearn.errors import ArgumentError, DataError, LimitError, collected_warnings
from rlearn.evaluation.metrics import METRICS
from rlearn.evaluation.plans import Round
from rlearn.evaluation.resampling import Outcome, Scoring, resample, score_table
from rlearn.random.stream import Stream

MAX_CANDIDATES = 10_000


def candidates_of(training: Training, grid: Any, length: int) -> list[dict[str, Any]]:
    """The rows of a frame, or every combination in a dict, first parameter fastest.

    By default, the method's own grid.
    """
    request = training.request
    if grid is None:
        with collected_warnings():
            default = request.method.tuning.grid(training, length)
        grid = {name: values for name, values in default.items() if name not in request.arguments}
    if isinstance(grid, pd.DataFrame):
        candidates = grid.to_dict("records")
    elif isinstance(grid, Mapping):
        lists = {name: list(values) if is_list_like(values) else [values] for name, values in grid.items()}
        if math.prod(map(len, lists.values())) > MAX_CANDIDATES:
            raise LimitError(f"The grid has more than {MAX_CANDIDATES:,} combinations.")
        combinations = itertools.product(*reversed(lists.values()))
        candidates = [dict(zip(lists, reversed(values), strict=True)) for values in combinations]
    else:
        raise ArgumentError(
            'The grid must be a dict such as {"k": [1, 3, 5]}, or a frame with a row for each candidate.'
        )
    if not candidates:
        raise ArgumentError("The grid is empty.")
    if twice := candidates[0].keys() & request.arguments.keys():
        raise ArgumentError(f"{twice.pop()} is both in the grid and given as an argument.")
    candidates = [
        {name: v.item() if isinstance(v, np.generic) else v for name, v in candidate.items()}
        for candidate in candidates
    ]
    for candidate in candidates:
        with_parameters(training, candidate).request.parameters()
    return candidates


class Search(NamedTuple):
    """For each candidate, its outcomes and its table of scores."""

    candidates: list[dict[str, Any]]
    outcomes: list[list[Outcome]]
    scores: list[pd.DataFrame]

    @classmethod
    def run(
        cls,
        training: Training,
        rounds: Sequence[Round],
        candidates: list[dict[str, Any]],
        scoring: Scoring,
        random: Stream,
        probabilities: bool = False,
    ) -> "Search":
        outcomes = resample(training, rounds, candidates, scoring, probabilities, random)
        return cls(candidates, outcomes, [score_table(training, rounds, column, scoring) for column in outcomes])

    def table(self) -> pd.DataFrame:
        """The parameters, the mean of each score and, given several rounds, its standard deviation."""
        parts = [pd.DataFrame(self.candidates), pd.DataFrame([scores.mean() for scores in self.scores])]
        if len(self.scores[0]) > 1:
            parts.append(pd.DataFrame([scores.std() for scores in self.scores]).add_suffix("SD"))
        return pd.concat(parts, axis=1)

    def choose(self, tuning: Tuning, metric: str, one_error: bool = False) -> int:
        """The simplest of the best candidates, or of those within one standard error of the best."""
        losses = np.array([scores[metric].mean() for scores in self.scores]) * (-1 if METRICS[metric].maximize else 1)
        if np.isnan(losses).all():
            raise DataError(f"{metric} is undefined in every round. Use another metric, or larger folds.")
        first = () if tuning.path is None else (tuning.path.name,)

        def simplicity(number: int) -> list[Any]:
            candidate = self.candidates[number]
            numbers = {name: value for name, value in candidate.items() if isinstance(value, int | float)}
            names = sorted(numbers, key=lambda name: name not in first)
            return [-numbers[name] if name in tuning.simpler_when_large else numbers[name] for name in names]

        order = sorted(range(len(losses)), key=simplicity)
        best = next(number for number in order if losses[number] <= np.nanmin(losses) + 1e-14)
        if one_error and len(self.scores[best]) < 2:
            raise ArgumentError("The one-standard-error rule needs folds of several rows.")
        margin = self.scores[best][metric].std() / math.sqrt(len(self.scores[best])) if one_error else 0
        return next(number for number in order if losses[number] <= losses[best] + np.nan_to_num(margin) + 1e-14)
