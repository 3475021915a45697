"""What inference needs of a fit by weighted least squares."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.least_squares import Solution, solve
from rlearn.models.inference.estimates import Deviance, Estimates, Scores, usual_estimates

if TYPE_CHECKING:
    from rlearn.models.linear.base import LinearPredictorModel
    from rlearn.models.linear.ordinary import LinearModel


def weighted_scores(model: "LinearPredictorModel", residuals: Floats, weights: Floats | None) -> Scores:
    """The scores of the model's last solve, which had these (working) residuals and weights."""
    solution = model.solution
    design = model.frame.matrix()
    if solution.rank < solution.width:
        design = design[:, solution.kept]
    if weights is not None:
        design = design * np.sqrt(weights)[:, None]
        residuals = np.where(weights > 0, residuals, 0) * np.sqrt(weights)
    orthonormal = design @ solution.inverse
    hat = np.einsum("ij,ij->i", orthonormal, orthonormal)
    return Scores(design * residuals[:, None], solution.inverse @ solution.inverse.T, design, hat, weights)


def _added_squares(solution: Solution, columns: Integers) -> Deviance:
    """How much the residual sum of squares grows with only these columns. It needs no pass over the rows."""
    factor = np.zeros((solution.rank + 1, solution.width + 1))
    factor[:-1, solution.kept] = solution.r
    factor[:-1, np.setdiff1d(np.arange(solution.width), solution.kept)] = solution.aliased_effects
    factor[:-1, -1] = solution.effects
    smaller = solve(factor, columns)
    return Deviance(smaller.rss, smaller.rank)


def least_squares_estimates(model: "LinearModel") -> Estimates:
    def scores() -> Scores:
        model.training.require_rows()
        return weighted_scores(model, model.errors, model.frame.weights)

    return usual_estimates(
        model,
        scores=scores,
        deviance_with=functools.partial(_added_squares, model.solution),
        dispersion=model.dispersion,
        residual_squares=model.deviance(),
        is_least_squares=True,
        cluster_type="HC0" if model.method == "aov" else "HC1",  # as in sandwich's observed output
        term_tests=("F",),
    )
