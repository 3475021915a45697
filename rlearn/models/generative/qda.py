"""Quadratic discriminant analysis, as R's MASS::qda."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Column, Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.core.tuning import Tuning
from rlearn.errors import DataError
from rlearn.formula.frame import ModelFrame
from rlearn.models.generative.discriminant import DiscriminantModel, class_plot, groups, predictors, sphering
from rlearn.report.base import record

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class QuadraticDiscriminant(DiscriminantModel):
    """Normal classes with their own covariances. `scaling[:, :, k]` is triangular, and spheres class k."""

    scaling: Floats

    def _log_joint(self, frame: ModelFrame) -> Floats:
        spheres, distances = self.scaling.transpose(2, 0, 1), np.empty((len(frame), len(self.means)))
        for rows, chunk in frame.chunks(frame.blueprint.design("predictors")):
            for k, mean in enumerate(self.means.to_numpy()):
                sphered = spheres[k].T @ (chunk - mean).T
                distances[rows, k] = np.einsum("ij,ij->j", sphered, sphered)
        with np.errstate(divide="ignore"):
            return np.log(self.prior.to_numpy()) + np.linalg.slogdet(spheres)[1] - distances / 2

    def _left_out(self, x: Floats) -> Floats:
        scores = np.empty((len(x), len(self.means)))
        for k, (mean, count) in enumerate(zip(self.means.to_numpy(), self.counts.to_numpy(), strict=True)):
            distance = (((x - mean) @ self.scaling[:, :, k]) ** 2).sum(axis=1)
            own, growth, shrink = self.training.outcome.codes == k, count / (count - 1), (count - 2) / (count - 1)
            kept = 1 - growth * distance[own] / (count - 1)
            distance[own] = shrink * growth**2 * distance[own] / kept + np.log(kept) - len(mean) * np.log(shrink)
            scores[:, k] = np.linalg.slogdet(self.scaling[:, :, k])[1] - distance / 2
        return scores

    def plot(self) -> "ggplot":
        """The classes and their ellipses in the first two predictors."""
        values = pd.DataFrame(predictors(self.frame), columns=self.means.columns)
        return class_plot(self, values, "Classes and their normal laws")


def _learn(training: Training, *, prior: Column | None = None) -> QuadraticDiscriminant:
    centred, fields = groups(training, prior)
    spheres: list[Floats] = []
    codes, width = training.outcome.codes, centred.shape[1]
    for k, (level, count) in enumerate(fields["counts"].items()):
        if not count:
            spheres.append(np.eye(width))
            continue
        if count <= width:
            raise DataError(f"The group {level} is too small: qda needs {width + 1} rows, not {count}. Try lda.")
        rows = centred[codes == k]
        if sphering(rows, count - 1, fields["means"], f"the group {level}").shape[1] < width:
            raise DataError(f"The variables are collinear in the group {level}. Leave some out, or try lda.")
        spheres.append(np.linalg.inv(np.linalg.qr(rows, mode="r")) * np.sqrt(count - 1))
    return QuadraticDiscriminant(training=training, scaling=np.stack(spheres, axis=2), **fields)


QDA = Method(
    "qda",
    "Quadratic discriminant analysis",
    _learn,
    ("classification",),
    tuning=Tuning(caret_title="Quadratic Discriminant Analysis"),
)


@checked
def qda(
    formula: Any,
    data: Data | None = None,
    *,
    prior: Column | None = None,
    cv: bool = False,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    env: Mapping[str, Any] | None = None,
) -> Any:
    """Quadratic discriminant analysis.

    It takes each class for a normal distribution with its own means and its own covariance, and
    picks the likeliest class by Bayes' rule. The boundaries curve. Each class needs more rows than
    there are predictors.

    Returns
    -------
    QuadraticDiscriminant
        It has `prior` and the classes' `means`. `predict` gives `class_` and the probabilities
        `posterior`.

    Notes
    -----
    In R: `qda`, of the MASS package.

    See Also
    --------
    lda : Shares one covariance, and needs fewer rows.
    plot_boundary : Draws the regions of the classes.

    Examples
    --------
    >>> iris = data("iris")
    >>> float((predict(qda("Species ~ .", iris), iris).class_ == iris["Species"]).mean())
    0.98
    """
    model = QDA.fit_either(formula, data, subset=subset, na_action=na_action, env=env, prior=prior)
    return model.leave_one_out() if cv else model
