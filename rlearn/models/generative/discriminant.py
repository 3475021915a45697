"""What linear and quadratic discriminant analysis share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Column, Data, Floats
from rlearn.core.copies import origins
from rlearn.core.request import Training
from rlearn.describe.inputs import numbers
from rlearn.engines.components import principal_axes
from rlearn.errors import ArgumentError, DataError, listing
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import to_pandas
from rlearn.language.text import level_text
from rlearn.models.generative.base import GenerativeModel, normalised
from rlearn.pairing import in_order_of
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout, vector_lines

if TYPE_CHECKING:
    from plotnine import ggplot

_TOLERANCE = 1e-4


@record
class Prediction(Report):
    """Classes, posterior probabilities and, for lda, discriminant scores."""

    class_: pd.Series
    posterior: pd.DataFrame
    x: pd.DataFrame | None

    def blocks(self) -> Iterator[Block]:
        labels = ["<NA>" if pd.isna(label) else level_text(label) for label in self.class_]
        yield "\n".join(["$class", *vector_lines(labels, "left"), "Levels: " + " ".join(self.posterior.columns)])
        yield from ("\n$posterior", frame_layout(self.posterior))
        if self.x is not None:
            yield from ("\n$x", frame_layout(self.x))
        yield ""


@record
class DiscriminantModel(GenerativeModel):
    """Normal classes, with their `prior`, `counts` and `means`."""

    r_default_type = "record"

    prior: pd.Series
    counts: pd.Series
    means: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call.replace('(formula = ', '(', 1)}\n\nPrior probabilities of groups:"
        yield from (series_layout(self.prior), "\nGroup means:", frame_layout(self.means))

    def _scores(self, frame: ModelFrame) -> pd.DataFrame | None:  # noqa: ARG002
        return None

    def predict(self, newdata: Data | None = None, type: str | None = None, *, prior: Any = None) -> Any:
        """R's record of `class_`, `posterior` and `x`; with a `type`, or after `fit()`, labels or probabilities.

        `prior` gives the probabilities of the classes among the new rows, if they are not those of the fit.
        """
        if prior is not None:
            shares = pd.Series(_prior_shares(prior, self.counts), self.counts.index)
            return replace(self, prior=shares).predict(newdata, type)
        if self._prediction_type(type) != "record":
            return super().predict(newdata, type)
        labels, posterior = self.predictions_for("class", newdata), self.predictions_for("prob", newdata)
        return Prediction(class_=labels, posterior=posterior, x=self._scores(self.frame_for(newdata)))

    def _left_out(self, x: Floats) -> Floats:
        raise NotImplementedError

    def leave_one_out(self) -> Prediction:
        """Each row's class and posterior from a fit without it or its copies, under the same prior."""
        self.training.require_validation()
        with np.errstate(divide="ignore", invalid="ignore"):
            posterior = normalised(self._left_out(predictors(self.frame)) + np.log(self.prior.to_numpy()))
        origin = origins(self.training)
        for repeated in np.flatnonzero(np.bincount(origin) > 1):
            copies = origin == repeated
            others = self.training.with_frame(self.frame.take(np.flatnonzero(~copies)))
            model = self.training.request.method.learn(others, prior=self.prior.to_numpy())
            posterior[copies] = model.probabilities_for(self.frame.take(np.flatnonzero(copies)))
        if np.isnan(posterior).any():
            raise DataError(f"The group {self.counts.idxmin()} is too small, or a variable rests on a single row.")
        labels = self.classes.label(self.frame, posterior.argmax(axis=1), None)
        return Prediction(class_=labels, posterior=self.frame.label(posterior, self.classes.levels), x=None)

    def tidy(self) -> pd.DataFrame:
        """The mean of each term in each class."""
        return self.means.rename_axis(index="class", columns="term").stack().rename("mean").reset_index()


def predictors(frame: ModelFrame) -> Floats:
    return frame.matrix("predictors")


def _prior_shares(prior: Column, counts: pd.Series) -> Floats:
    shares, seen = numbers(in_order_of(counts.index, prior), "prior"), counts.to_numpy() > 0
    if shares.shape != counts.shape or not (shares >= 0).all() or abs(shares.sum() - 1) > 1e-5:
        raise ArgumentError(f"prior needs a probability for each of {listing(counts.index)}, and they must sum to 1.")
    return shares if seen.all() else shares * seen / (shares @ seen)


def groups(training: Training, prior: Column | None) -> tuple[Floats, dict[str, Any]]:
    """The predictors less their class means, and the fields of a `DiscriminantModel`.

    A class without rows, as in a fold of cross-validation, gets a prior of zero.
    """
    frame, outcome = training.frame, training.outcome
    x, counts, levels = predictors(frame), outcome.counts(), list(outcome.levels)
    if not x.shape[1] or np.count_nonzero(counts) < 2:
        raise DataError("Discriminant analysis needs at least one predictor and two classes.")
    shares = counts / len(x) if prior is None else _prior_shares(prior, pd.Series(counts, levels))
    centres = np.column_stack([np.bincount(outcome.codes, column, len(levels)) / counts.clip(1) for column in x.T])
    for column, means in zip(x.T, centres.T, strict=True):
        column -= means[outcome.codes]
    table = pd.DataFrame(centres, levels, frame.blueprint.design("predictors").names)
    return x, {"prior": pd.Series(shares, levels), "counts": pd.Series(counts, levels), "means": table}


def sphering(centred: Floats, df: int, means: pd.DataFrame, where: str) -> Floats:
    """A matrix that gives the rows unit covariance. It has fewer columns than they do if they are collinear."""
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / max(len(centred) - 1, 1))
    if (constant := spread <= 1e-10 * np.abs(means.to_numpy()).max(axis=0)).any():
        raise DataError(f"{listing(means.columns[constant])} is constant within {where}. Leave it out.")
    scaled = centred / (spread * np.sqrt(df))
    sizes, axes = principal_axes(lambda: [scaled], *scaled.shape)
    return axes[:, sizes > _TOLERANCE] / sizes[sizes > _TOLERANCE] / spread[:, None]


def class_plot(model: DiscriminantModel, values: pd.DataFrame, title: str) -> "ggplot":
    """The classes with their ellipses in the first two columns, or their normal curves if there is only one."""
    from rlearn.plots.class_distributions import class_density_plot
    from rlearn.plots.ellipses import grouped_scatter

    outcome, response = model.training.outcome, str(model.frame.terms.response)
    if values.shape[1] == 1:
        moments = values.iloc[:, 0].groupby(to_pandas(outcome), observed=False).agg(mean="mean", sd="std")
        return class_density_plot({values.columns[0]: moments}, [True], response, title)
    titles = {"title": title, "x": values.columns[0], "y": values.columns[1], "color": response}
    return grouped_scatter(values.iloc[:, :2].to_numpy(), outcome, titles)
