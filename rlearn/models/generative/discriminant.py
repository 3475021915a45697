"""What linear and quadratic discriminant analysis share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.method import Training
from rlearn.errors import ArgumentError, DataError, listing
from rlearn.formula.frame import ModelFrame
from rlearn.models.generative.base import GenerativeModel, normalised
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout, vector_lines


@record
class Prediction(Report):
    """Classes, posterior probabilities and, for lda, discriminant scores."""

    class_: pd.Series
    posterior: pd.DataFrame
    x: pd.DataFrame | None

    def blocks(self) -> Iterator[Block]:
        labels = ["<NA>" if pd.isna(label) else str(label) for label in self.class_]
        yield "\n".join(["$class", *vector_lines(labels, "left"), "Levels: " + " ".join(self.posterior.columns)])
        yield from ("\n$posterior", frame_layout(self.posterior))
        if self.x is not None:
            yield from ("\n$x", frame_layout(self.x))
        yield ""


@record
class DiscriminantModel(GenerativeModel):
    """Normal classes, with their `prior`, `counts` and `means`."""

    prior: pd.Series
    counts: pd.Series
    means: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call.replace('(formula = ', '(', 1)}\n\nPrior probabilities of groups:"
        yield from (series_layout(self.prior), "\nGroup means:", frame_layout(self.means))

    def _scores(self, frame: ModelFrame) -> pd.DataFrame | None:  # noqa: ARG002
        return None

    def predict(self, newdata: Any = None, type: str | None = None) -> Any:
        """R's record of `class_`, `posterior` and `x`; with a `type`, or after `fit()`, labels or probabilities."""
        if type is not None or self.training.request.uniform:
            return super().predict(newdata, type)
        labels, posterior = self._predict("class", newdata), self._predict("prob", newdata)
        return Prediction(class_=labels, posterior=posterior, x=self._scores(self._frame_for(newdata)))

    def _left_out(self, x: Floats) -> Floats:
        raise NotImplementedError

    def leave_one_out(self) -> Prediction:
        """Each row's class and posterior from a fit without it, under the same prior."""
        with np.errstate(divide="ignore", invalid="ignore"):
            posterior = normalised(self._left_out(predictors(self.frame)) + np.log(self.prior.to_numpy()))
        if np.isnan(posterior).any():
            raise DataError(f"The group {self.counts.idxmin()} is too small, or a variable rests on a single row.")
        labels = self.classes.label(self.frame, posterior.argmax(axis=1), None)
        return Prediction(class_=labels, posterior=self.frame.label(posterior, self.classes.levels), x=None)

    def tidy(self) -> pd.DataFrame:
        """The mean of each term in each class."""
        return self.means.rename_axis(index="class", columns="term").stack().rename("mean").reset_index()


def predictors(frame: ModelFrame) -> Floats:
    """The design matrix without its intercept."""
    return frame.matrix()[:, int(frame.terms.intercept) :]


def groups(training: Training, prior: Any) -> tuple[Floats, dict[str, Any]]:
    """The predictors less their class means, and the fields of a `DiscriminantModel`."""
    frame, codes, levels = training.frame, training.outcome.codes, list(training.outcome.levels)
    x, counts = predictors(frame), np.bincount(codes, minlength=len(levels))
    if not x.shape[1] or len(levels) < 2:
        raise DataError("Discriminant analysis needs at least one predictor and two classes.")
    if empty := [level for level, count in zip(levels, counts, strict=True) if not count]:
        raise DataError(f"There are no rows in the group {listing(empty)}. Drop that level.")
    shares = counts / len(x) if prior is None else np.array(prior, float)
    if shares.shape != counts.shape or not (shares >= 0).all() or abs(shares.sum() - 1) > 1e-5:
        raise ArgumentError(f"prior needs a probability for each of {listing(levels)}, and they must sum to 1.")
    centres = np.column_stack([np.bincount(codes, column) / counts for column in x.T])
    means = pd.DataFrame(centres, levels, list(frame.blueprint.design().names)[int(frame.terms.intercept) :])
    return x - centres[codes], {"prior": pd.Series(shares, levels), "counts": pd.Series(counts, levels), "means": means}


def sphering(centred: Floats, df: int, means: pd.DataFrame, where: str) -> Floats:
    """A matrix that gives the rows unit covariance. It has fewer columns than they do if they are collinear."""
    spread = centred.std(axis=0)
    if (constant := spread <= 1e-10 * np.abs(means.to_numpy()).max(axis=0)).any():
        raise DataError(f"Constant within {where}: {listing(list(means.columns[constant]))}. Leave it out.")
    _, sizes, axes = np.linalg.svd(centred / (spread * np.sqrt(df)), full_matrices=False)
    return axes[sizes > 1e-4].T / sizes[sizes > 1e-4] / spread[:, None]
