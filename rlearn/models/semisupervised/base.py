"""The rows whose response is missing, and what semi-supervised models share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.errors import DataError, counted, warn
from rlearn.formula.evaluate import Evaluator, Replayer
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula
from rlearn.formula.training import model_frame
from rlearn.formula.variables import Factor, Value, aligned, is_missing
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot


def unlabelled(training: Training) -> ModelFrame:
    """The complete rows without a response. A fold's test rows have one, so they never come in here."""
    request, blueprint = training.request, training.frame.blueprint
    if request.data is None or request.formula.left is None:
        raise DataError(f"{request.method.name} needs data, in which the unlabelled rows have a missing response.")
    rows = request.data
    if "subset" in request.arguments:
        chosen = model_frame(Formula.read("~ 1"), Evaluator(rows, request.env, {}), subset=request.arguments["subset"])
        rows = rows.iloc[chosen.positions]
    rows = rows[is_missing(Replayer(rows, blueprint.memory).value(request.formula.left))]
    for label, trained in blueprint.source.prototypes.items():
        if isinstance(trained, Factor) and len(rows):
            value = Replayer(rows, blueprint.memory).value(blueprint.source.terms.variables[label])
            unseen = aligned(value, trained.levels).codes >= len(trained.levels)
            if unseen.any():
                lost = counted(int(unseen.sum()), "unlabelled row")
                warn(f"{lost} cannot be used: no labelled row has that level of {label}.")
                rows = rows[~unseen]
    return replace(blueprint.frame(rows), padded=False)


def _joined(first: Any, second: Value) -> Value:
    if isinstance(first, np.ndarray):
        return np.concatenate([first, second])
    field = "codes" if isinstance(first, Factor) else "values"
    return replace(first, **{field: np.concatenate([getattr(first, field), getattr(second, field)])})


def together(first: ModelFrame, second: ModelFrame) -> ModelFrame:
    """The predictors of both, one below the other."""
    columns = {label: _joined(value, second.columns[label]) for label, value in first.columns.items()}
    return ModelFrame(first.blueprint, columns, first.index.append(second.index))


@record
class SemiSupervisedModel(SupervisedModel):
    """`guessed` holds the class that each unlabelled row was given, or NA if it got none."""

    guessed: pd.Series

    def _how(self) -> str:
        raise NotImplementedError

    def blocks(self) -> Iterator[Block]:
        yield f"{self.training.request.method.title} for {self.frame.terms.response}, {self._how()}"
        share = f"{self.guessed.count():,} of the other {len(self.guessed):,}"
        yield f"{len(self.frame):,} rows had a label; {share} were given one."

    def tidy(self) -> pd.DataFrame:
        """For each class, how many rows came with it, and how many were given it."""
        given = self.guessed.value_counts(sort=False).to_numpy()
        labelled = self.training.outcome.counts()
        return pd.DataFrame({"class": self.classes.levels, "labelled": labelled, "guessed": given})

    def _details(self) -> tuple[Block, ...]:
        return "", frame_layout(self.tidy().set_index("class"))

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([{"nobs": self.nobs(), "unlabelled": len(self.guessed), "guessed": self.guessed.count()}])

    def plot(self) -> "ggplot":
        """The counts by class. With two predictors, `plot_boundary` shows more."""
        from rlearn.plots.distributions import bar_plot

        titles = {"title": "Given and guessed labels", "x": self.frame.terms.response, "y": "Rows", "fill": ""}
        return bar_plot(self.tidy().set_index("class").T, titles, False, False)


def as_guesses(training: Training, rest: ModelFrame, codes: Integers) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes, training.outcome.levels), rest.index)
