"""Cox's proportional hazards regression."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, checked
from rlearn.arrays import Data, PerRow
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.core.tuning import AliasWarning
from rlearn.engines.cox import Solution, inverse, maximise
from rlearn.errors import ArgumentError, listing, warn
from rlearn.models.survival import design, response
from rlearn.models.survival.model import CoxModel


def _warn_of_trouble(solution: Solution, names: pd.Index) -> None:
    if solution.aliased.any():
        message = "follows from the other predictors or the strata, so its coefficient is NA."
        warn(AliasWarning(f"{listing(names[solution.aliased])}: {message}"))
    if solution.infinite.any() and (solution.converged or solution.iterations >= 20):
        warn(
            f"The coefficient of {listing(names[solution.infinite])} may be infinite: a group has no events, or the "
            "predictor orders the events perfectly. Its estimate and Wald test mean nothing; the likelihood ratio test "
            "holds. Merge the group with another, or drop the predictor."
        )
    elif not solution.converged:
        warn(f"coxph did not converge in {solution.iterations} steps. Raise iter_max, or use fewer predictors.")


def _learn(
    training: Training,
    *,
    ties: Literal["efron", "breslow"] = "efron",
    robust: bool | None = None,
    iter_max: Count = 20,
    eps: Positive = 1e-9,
) -> CoxModel:
    frame = training.frame
    if len(response.strata_labels(frame)) < len(response.strata_calls(frame.blueprint.source.terms)):
        raise ArgumentError("These pre_process steps would not keep the strata. Use one or the other.")
    problem, names = design.problem_of(frame, ties), pd.Index(design.columns_of(frame).names)
    solution = maximise(problem, iter_max, eps)
    _warn_of_trouble(solution, names)
    variance, robust_score = solution.variance, None
    if response.are_sampling_weights(problem.weights) if robust is None else robust:
        influence = (solution.end.score_residuals() * problem.weights[:, None]) @ variance
        variance = influence.T @ influence
        pulls = (solution.start.score_residuals() * problem.weights[:, None])[:, ~solution.aliased]
        robust_score = float(pulls.sum(axis=0) @ inverse(pulls.T @ pulls) @ pulls.sum(axis=0))
    x = design.columns_of(frame).matrix(frame)
    means = problem.means if response.survival_times(frame).shape[1] == 2 else x.mean(axis=0)  # as R weighs them
    is_indicator = ((x == 0) | (np.abs(x) == 1)).all(axis=0)
    return CoxModel(
        training=training,
        coefficients=pd.Series(np.where(solution.aliased, np.nan, solution.end.coefficients), names),
        var=pd.DataFrame(variance, names, names),
        naive_var=pd.DataFrame(solution.variance, names, names),
        means=pd.Series(np.where(is_indicator, 0, means), names),
        loglik=np.array([solution.start.value, solution.end.value]),
        score=solution.score_test,
        rscore=robust_score,
        iter=solution.iterations,
        ties=ties,
        n=len(frame),
        nevent=len(problem.events),
    )


COXPH = Method(
    "coxph",
    "Cox proportional hazards regression",
    _learn,
    ("survival",),
    accepts=("weights", "offset", "contrasts"),
    call_order=("formula", "data", "weights", "subset", "na_action", "ties", "robust"),
    matrix_response=True,
)


@checked
def coxph(
    formula: Any,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: str = "omit",
    *,
    ties: Literal["efron", "breslow"] = "efron",
    robust: bool | None = None,
    iter_max: Count = 20,
    eps: Positive = 1e-9,
    env: Mapping[str, Any] | None = None,
) -> CoxModel:
    """Cox regression: how predictors multiply the hazard of an event.

    It explains the time until an event, when some subjects leave before they have it.
    `exp(coef(model))` are hazard ratios, which are taken to be constant over time.

    Parameters
    ----------
    formula : str
        "Surv(time, status) ~ x", or "Surv(start, stop, status) ~ x" if subjects enter late or their
        predictors change. `strata(g)` gives each group its own baseline hazard, and `offset(z)` is
        a term with the coefficient 1.
    data : frame
        The formula's columns.
    ties : "efron" or "breslow"
        How events at the same time are treated. Efron's way is the more accurate.
    robust : bool
        Sandwich standard errors. The default if a weight is not a whole number.
    iter_max, eps
        The most steps, and the relative change of the likelihood at which they end.
    weights : str or values
        How much each row counts. They must be positive.

    Returns
    -------
    CoxModel
        It works with `summary`, `anova`, `predict` and `residuals`.

    Notes
    -----
    In R: `coxph`, of the survival package.

    See Also
    --------
    survfit : Its survival curves.
    cox_zph : Checks that the ratios are constant.

    References
    ----------
    Cox (1972), Regression models and life-tables, JRSS B 34. Therneau and Grambsch (2000), Modeling Survival Data.

    Examples
    --------
    >>> trial = {"weeks": [6, 7, 10, 13, 16, 22], "relapsed": [1, 1, 0, 1, 1, 0], "dose": [1, 3, 2, 2, 4, 3]}
    >>> bool(coef(coxph("Surv(weeks, relapsed) ~ dose", trial))["dose"] < 0)
    True
    """
    return COXPH.fit(**locals())
