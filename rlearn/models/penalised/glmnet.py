"""R's `glmnet`: the whole path of a ridge, lasso or elastic-net model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, Positive, Proportion, checked
from rlearn.arrays import Column, Data, Floats, Integers, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import SUPERVISED, Training
from rlearn.models.penalised import setup
from rlearn.models.penalised.base import PenalisedModel, variables_in
from rlearn.models.penalised.setup import (
    MAXIT,
    THRESH,
    Family,
    Lambdas,
    PathLength,
)
from rlearn.models.penalised.tuning import PATH_TUNING
from rlearn.report.base import Block, record
from rlearn.report.coefficients import anova_blocks
from rlearn.report.numbers import round_decimals, signif
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

_PREDICTS_WHOLE_PATH = ByDoor(r=True, fit=False)


@record
class GlmnetModel(PenalisedModel):
    """A path, as `glmnet` returns it. Without `s`, `coef` and `predict` answer for every lambda.

    After `fit()`, which gives one prediction for each row, `predict` uses the smallest.

    Attributes
    ----------
    lambda_
        The penalties, from the largest down.
    beta, a0
        The coefficients and the intercept at each.
    df
        The number of predictors in the model at each.
    dev_ratio
        The share of the deviance explained at each.
    """

    @property
    def lambda_(self) -> Floats:
        return self.path.lambdas.copy()

    @property
    def df(self) -> Integers:
        return variables_in(self.path.coefficients)

    @property
    def dev_ratio(self) -> Floats:
        return self.path.dev_ratio.copy()

    @property
    def nulldev(self) -> float:
        return self.path.null_deviance

    @property
    def npasses(self) -> int:
        return self.path.passes

    @property
    def beta(self) -> Any:
        """Predictors by lambdas; for a multinomial, a dict with such a frame for each class."""
        found, labels = self._selection(None)
        tables = [pd.DataFrame(part[1:], self._names, labels) for part in found.transpose(1, 2, 0)]
        return self._by_class(tables, single=False)

    @property
    def a0(self) -> Any:
        """The intercept at each lambda; for a multinomial, a row for each class."""
        found, labels = self._selection(None)
        if self.family == "multinomial":
            return pd.DataFrame(found[:, :, 0].T, self.classes.levels, labels)
        return pd.Series(found[:, 0, 0], labels)

    def _selection(self, s: Lambdas) -> tuple[Floats, list[str]]:
        if s is not None:
            return super()._selection(s)
        return self.path.coefficients, [f"s{step}" for step in range(len(self.path.lambdas))]

    def _predicted_s(self) -> float | None:
        return None if _PREDICTS_WHOLE_PATH.of(self.training) else self._default_lambda

    def deviance(self) -> Floats:
        """The deviance at each lambda."""
        return (1 - self.path.dev_ratio) * self.nulldev

    def blocks(self) -> Iterator[Block]:
        yield self._call_line()
        columns = {"Df": self.df, "%Dev": round_decimals(100 * self.dev_ratio, 2)}
        columns["Lambda"] = signif(self.lambda_, settings.fewer_digits())
        yield from anova_blocks(pd.DataFrame(columns, np.arange(len(self.df)) + 1))

    def _figures(self) -> dict[str, float]:
        return {"nulldev": self.nulldev, "npasses": self.npasses}

    def plot(self, xvar: Literal["lambda", "norm", "dev"] = "lambda", label: bool = True) -> "ggplot":
        """Each coefficient against log lambda, the L1 norm or the deviance explained. The largest are named."""
        return self._path_plot(self.path, xvar, label)


@checked
def glmnet(
    x: Any,
    y: Any = None,
    family: Family | None = None,
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    *,
    alpha: Proportion = 1,
    nlambda: PathLength = 100,
    lambda_min_ratio: Level | None = None,
    lambda_: Lambdas = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: Positive = THRESH,
    penalty_factor: Column | None = None,
    maxit: Count = MAXIT,
    data: Data | None = None,
) -> GlmnetModel:
    """The lasso (`alpha=1`), ridge (`alpha=0`) or elastic-net path.

    A penalty on the size of the coefficients trades a little bias for less variance, which helps
    when predictors are many or correlated. The path has a fit for each strength of the penalty.
    Give `x` and `y`, or a formula and data.

    Returns
    -------
    GlmnetModel
        `coef` and `predict` take the penalty as `s`. `plot` draws the coefficients along the path.

    Notes
    -----
    In R: `glmnet`, of the glmnet package.

    See Also
    --------
    cv_glmnet : Chooses the penalty.

    Examples
    --------
    >>> path = glmnet("mpg ~ wt + hp + drat", data("mtcars"))
    >>> predict(path, s=3, type="nonzero").tolist()
    [0, 1]
    """
    return setup.fit_either_form(GLMNET, **locals())


@with_parameters_of(glmnet)
def _learn(training: Training, **parameters: Any) -> GlmnetModel:
    training, options = setup.prepare(training, **parameters)
    return GlmnetModel(training=training, path=setup.solve_path(training, options), options=options)


_CALL_ORDER = ("formula", "data", "family", "weights", "offset")
GLMNET = Method(
    "glmnet", "Elastic-net path", _learn, SUPERVISED, ("weights", "offset"), call_order=_CALL_ORDER, tuning=PATH_TUNING
)
