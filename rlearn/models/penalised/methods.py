"""Ridge, lasso and elastic net under `fit`: one converged model, at a given or a cross-validated lambda.

Parameters
----------
lambda_ : number
    The strength of the penalty. A larger one shrinks the coefficients more. By default
    cross-validation chooses it.
nlambda
    The most penalties that cross-validation tries.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rlearn.arguments import Count, NonNegative, Positive, Proportion
from rlearn.arrays import Floats
from rlearn.core.method import Method
from rlearn.core.parameters import with_parameters_of
from rlearn.core.preparation import UNVALIDATED
from rlearn.core.request import SUPERVISED, Training
from rlearn.errors import ArgumentError
from rlearn.models.penalised.base import PenalisedModel, variables_in
from rlearn.models.penalised.cv_glmnet import FOLDING, CvGlmnetModel, cv_glmnet, validate
from rlearn.models.penalised.setup import MAXIT, THRESH, Lambdas, arrays, prepare, solve_path
from rlearn.models.penalised.tuning import TUNING
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.elastic_net import Options, Path

_SEARCH_ARGUMENTS = ("type_measure", "nfolds", "foldid", "nlambda", "lambda_min_ratio")


@record
class PenalisedFit(PenalisedModel):
    """The model at `lambda_`. `cv` is the cross-validation that chose it, if any. Another `s` is fitted afresh."""

    lambda_: float
    cv: CvGlmnetModel | None

    @property
    def coefficients(self) -> Any:
        return self.coef()

    @property
    def df(self) -> int:
        return int(variables_in(self.path.coefficients)[0])

    @property
    def dev_ratio(self) -> float:
        return float(self.path.dev_ratio[0])

    def deviance(self) -> float:
        """The deviance on the training rows, without the penalty."""
        return (1 - self.dev_ratio) * self.path.null_deviance

    def _lambdas(self, s: Lambdas) -> Floats:
        return self.cv._lambdas(s) if self.cv is not None and isinstance(s, str) else super()._lambdas(s)

    def _path_through(self, lambdas: Floats) -> "Path":
        return self.path if (lambdas == self.lambda_).all() else _solve(self.training, self.options, lambdas)

    def _at(self, lambdas: Floats) -> Floats:
        return self._path_through(lambdas).at(lambdas)

    def _dev_ratio_at(self, value: float) -> float:
        return float(self._path_through(np.array([value])).dev_ratio[0])

    def _heading(self) -> Iterator[str]:
        yield from super()._heading()
        if self.cv is not None:
            yield from self.cv._choice_lines() if self.training.can_validate else [UNVALIDATED]
            yield f"Chose lambda = {format_number(self.lambda_, 4)} (lambda.min). Set lambda_ to use another."

    def blocks(self) -> Iterator[Block]:
        return self.summary().blocks()

    def _figures(self) -> dict[str, float]:
        row = {"alpha": self.alpha, "lambda": self.lambda_, "df": self.df}
        return row | {"dev.ratio": self.dev_ratio, "deviance": self.deviance()}

    def plot(self, which: Literal["path", "cv"] = "path") -> "ggplot":
        """The path of the coefficients with this lambda marked, or the cross-validation that chose it."""
        from rlearn.engines.elastic_net import fit_path

        if which == "cv":
            self.training.require_validation()
        if self.cv is not None:
            return self.cv.plot() if which == "cv" else self._path_plot(self.cv.path, "lambda", True, self.lambda_)
        if which == "cv":
            raise ArgumentError("This model was not cross-validated. Fit it without lambda_.")
        options = replace(self.options, lambdas=None, thresh=THRESH)
        path = fit_path(*arrays(self.training, options.family), options)
        return self._path_plot(path, "lambda", True, self.lambda_)


def _solve(training: Training, options: "Options", lambdas: Floats) -> "Path":
    lambdas = np.unique(lambdas)[::-1]
    return solve_path(training, replace(options, lambdas=lambdas, approach=True, maxit=options.maxit * len(lambdas)))


@with_parameters_of(cv_glmnet)
def _learn(
    training: Training,
    *,
    alpha: Proportion = 0.5,
    lambda_: NonNegative | None = None,
    thresh: Positive = 1e-16,
    maxit: Count = 10 * MAXIT,
    **others: Any,
) -> PenalisedFit:
    """Regression with a mix of the lasso's and ridge's penalties. It drops predictors, but tends to
    keep correlated ones together.
    """
    folding = {name: others.pop(name) for name in FOLDING}
    training, options = prepare(training, alpha=alpha, lambda_=lambda_, thresh=thresh, maxit=maxit, **others)
    cv = None
    if lambda_ is None:
        cv = validate(training, replace(options, thresh=max(thresh, THRESH)), **folding)
        lambda_ = cv.lambda_min
    elif unused := [name for name in _SEARCH_ARGUMENTS if name in training.request.arguments]:
        raise ArgumentError(f"{unused[0]} is for choosing lambda, but lambda_ is given. Leave out one of them.")
    path = _solve(training, options, np.array([lambda_], dtype=float))
    return PenalisedFit(training=training, path=path, options=options, lambda_=float(lambda_), cv=cv)


@with_parameters_of(_learn, "alpha")
def _learn_ridge(training: Training, **parameters: Any) -> PenalisedFit:
    """Regression with a penalty on the sum of squared coefficients. It shrinks them all and drops
    none, which suits many correlated predictors.
    """
    return _learn(training, alpha=0, **parameters)


@with_parameters_of(_learn, "alpha")
def _learn_lasso(training: Training, **parameters: Any) -> PenalisedFit:
    """Regression with a penalty on the sum of the coefficients' sizes. It sets some to zero, and so
    chooses among the predictors.
    """
    return _learn(training, alpha=1, **parameters)


_ACCEPTS = ("weights", "offset", "contrasts")
RIDGE = Method("ridge", "Ridge regression", _learn_ridge, SUPERVISED, _ACCEPTS, tuning=TUNING)
LASSO = Method("lasso", "The lasso", _learn_lasso, SUPERVISED, _ACCEPTS, tuning=TUNING)
ELASTICNET = Method("elasticnet", "The elastic net", _learn, SUPERVISED, _ACCEPTS, tuning=TUNING)
