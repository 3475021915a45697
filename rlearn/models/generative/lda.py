"""Linear discriminant analysis, as R's MASS::lda."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Column, Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.core.tuning import Tuning
from rlearn.errors import DataError, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.generative.discriminant import DiscriminantModel, class_plot, groups, predictors, sphering
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout, series_layout

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class LinearDiscriminant(DiscriminantModel):
    """Normal classes with one covariance. `scaling` turns predictors into discriminants."""

    scaling: pd.DataFrame
    svd: Floats

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        yield from ("\nCoefficients of linear discriminants:", frame_layout(self.scaling))
        if len(self.svd) > 1:
            shares = pd.Series(self.svd**2 / (self.svd**2).sum(), self.scaling.columns)
            yield from ("\nProportion of trace:", series_layout(shares.round(4)))

    def _project(self, x: Floats) -> Floats:
        return (x - self.prior.to_numpy() @ self.means.to_numpy()) @ self.scaling.to_numpy()

    def _scores(self, frame: ModelFrame) -> Any:
        return frame.label(self._project(predictors(frame)), list(self.scaling.columns))

    def _log_joint(self, frame: ModelFrame) -> Floats:
        centres = self._project(self.means.to_numpy())
        with np.errstate(divide="ignore"):
            constants = np.log(self.prior.to_numpy()) - (centres**2).sum(axis=1) / 2
        return self._project(predictors(frame)) @ centres.T + constants

    def _left_out(self, x: Floats) -> Floats:
        codes, means, df = self.training.outcome.codes, self.means.to_numpy(), len(x) - len(self.means)
        sphere = sphering(x - means[codes], df, self.means, "groups")
        own, growth = (x - means[codes]) @ sphere, (self.counts / (self.counts - 1)).to_numpy()[codes]
        correction, distances = growth / (df - growth * (own**2).sum(axis=1)), []
        for k, mean in enumerate(means):  # Sherman and Morrison's update of the inverse covariance
            gap = (x - mean) @ sphere * np.where(codes == k, growth, 1)[:, None]
            distances.append((gap**2).sum(axis=1) + correction * (gap * own).sum(axis=1) ** 2)
        return -np.column_stack(distances) * (df - 1) / df / 2

    def plot(self) -> "ggplot":
        """The discriminant scores in each class."""
        scores = pd.DataFrame(self._project(predictors(self.frame)), columns=self.scaling.columns)
        return class_plot(self, scores, "Linear discriminant scores")


def _learn(training: Training, *, prior: Column | None = None) -> LinearDiscriminant:
    centred, fields = groups(training, prior)
    means, shares = fields["means"].to_numpy(), fields["prior"].to_numpy()
    df = max(1, len(centred) - int(np.count_nonzero(fields["counts"])))
    sphere = sphering(centred, df, fields["means"], "groups")
    if sphere.shape[1] < len(sphere):
        warn("The variables are collinear, so the coefficients are not unique.")
    between = np.sqrt(len(centred) * shares / (len(means) - 1))[:, None] * (means - shares @ means) @ sphere
    _, sizes, axes = np.linalg.svd(between, full_matrices=False)
    if not (rank := int((sizes > 1e-4 * sizes[0]).sum())):
        raise DataError("The group means are identical, so nothing separates the groups.")
    scaling = pd.DataFrame(sphere @ axes[:rank].T, fields["means"].columns, [f"LD{i + 1}" for i in range(rank)])
    return LinearDiscriminant(training=training, scaling=scaling, svd=sizes[:rank], **fields)


LDA = Method(
    "lda",
    "Linear discriminant analysis",
    _learn,
    ("classification",),
    tuning=Tuning(caret_title="Linear Discriminant Analysis"),
)


@checked
def lda(
    formula: Any,
    data: Data | None = None,
    *,
    prior: Column | None = None,
    cv: bool = False,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    env: Mapping[str, Any] | None = None,
) -> Any:
    """Linear discriminant analysis.

    It takes each class for a normal distribution with its own means and a covariance that all
    share, and picks the likeliest class by Bayes' rule. The boundaries are straight, and it is
    steady even with few rows.

    Returns
    -------
    LinearDiscriminant
        It has `prior`, the classes' `means`, and `scaling`, the coefficients of the directions that
        best separate them. `predict` gives `class_`, the probabilities `posterior`, and the scores
        `x` along those directions.

    Notes
    -----
    In R: `lda`, of the MASS package.

    See Also
    --------
    qda : Gives each class its own covariance.
    plot_boundary : Draws the regions of the classes.

    Examples
    --------
    >>> iris = data("iris")
    >>> float((predict(lda("Species ~ .", iris), iris).class_ == iris["Species"]).mean())
    0.98
    """
    model = LDA.fit_either(formula, data, subset=subset, na_action=na_action, env=env, prior=prior)
    return model.leave_one_out() if cv else model
