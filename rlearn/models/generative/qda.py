"""Quadratic discriminant analysis, as R's MASS::qda."""

from typing import Any

import numpy as np

from rlearn.arguments import checked
from rlearn.arrays import Floats
from rlearn.core.method import Method, Training
from rlearn.errors import DataError
from rlearn.formula.frame import ModelFrame
from rlearn.models.generative.base import fit_either
from rlearn.models.generative.discriminant import DiscriminantModel, groups, predictors, sphering
from rlearn.report.base import record


@record
class QuadraticDiscriminant(DiscriminantModel):
    """Normal classes with their own covariances. `scaling[:, :, k]` spheres class k."""

    scaling: Floats

    def _log_joint(self, frame: ModelFrame) -> Floats:
        x, spheres = predictors(frame), self.scaling.transpose(2, 0, 1)
        distances = [(((x - mean) @ spheres[k]) ** 2).sum(axis=1) for k, mean in enumerate(self.means.to_numpy())]
        with np.errstate(divide="ignore"):
            return np.log(self.prior.to_numpy()) + np.linalg.slogdet(spheres)[1] - np.column_stack(distances) / 2


def _learn(training: Training, *, prior: Any = None) -> QuadraticDiscriminant:
    centred, fields = groups(training, prior)
    spheres, codes, width = [], training.outcome.codes, centred.shape[1]
    for k, (level, count) in enumerate(fields["counts"].items()):
        if count <= width:
            raise DataError(f"The group {level} is too small: qda needs {width + 1} rows, not {count}. Try lda.")
        spheres.append(sphering(centred[codes == k], count - 1, fields["means"], f"the group {level}"))
        if spheres[-1].shape[1] < width:
            raise DataError(f"The variables are collinear in the group {level}. Leave some out, or try lda.")
    return QuadraticDiscriminant(training=training, scaling=np.stack(spheres, axis=2), **fields)


QDA = Method(
    "qda",
    "Quadratic discriminant analysis",
    _learn,
    ("classification",),
)


@checked
def qda(formula: Any, data: Any = None, *, prior: Any = None, subset: Any = None) -> QuadraticDiscriminant:
    """Quadratic discriminant analysis, from a formula and data, or from predictors and their classes.

    >>> qda("Species ~ .", data("iris")).nobs()
    150
    """
    return fit_either(QDA, formula, data, subset=subset, prior=prior)
