"""Fitting regressions for ordered classes, as MASS's `polr`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.core.tuning import AliasWarning, Tuning
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, listing, warn
from rlearn.formula.variables import Factor
from rlearn.models.ordinal.model import FOLLOWS_R, OrdinalModel

LinkName: TypeAlias = Literal["logistic", "probit", "loglog", "cloglog", "cauchit"]
_MOST_CLASSES = 1_000


def _check_response(training: Training) -> None:
    frame, levels = training.frame, training.outcome.levels
    name = frame.terms.response
    if len(levels) < 2 + FOLLOWS_R.of(training):
        raise DataError(f"polr needs three or more classes, but {name} has {len(levels)}. For two, use glm.")
    if len(levels) > _MOST_CLASSES:
        raise LimitError(f"{name} has {len(levels):,} classes, but polr takes at most {_MOST_CLASSES:,}.")
    if not frame.terms.intercept:
        raise FormulaError("The thresholds of polr stand for the intercept, so the formula cannot remove it.")
    if not isinstance(frame.response, Factor) and FOLLOWS_R.of(training):
        raise DataError(f"The response {name} must be a factor. Write factor({name}) in the formula.")
    column = frame.blueprint.source.memory.inputs.get(str(name).strip("`"))
    if len(levels) > 2 and isinstance(column, Factor) and column.kind == "character":
        warn(
            f"{name} is text, so its classes are taken in alphabetical order: {listing(levels)}. "
            f"For another order, write factor({name}, levels = c(...)) in the formula."
        )


def _given_start(start: Sequence[float], slopes: int, thresholds: int) -> Floats:
    point = np.array(start, dtype=float)
    if len(point) != slopes + thresholds or not np.isfinite(point).all() or (np.diff(point[slopes:]) <= 0).any():
        raise ArgumentError(
            f"start needs the slopes ({slopes}), and then the thresholds ({thresholds}) in rising order."
        )
    return point


def _learn(
    training: Training,
    *,
    link: LinkName = "logistic",
    start: Sequence[float] | None = None,
    maxit: Count = 100,
    hess: bool = False,
) -> OrdinalModel:
    """Regression for ordered classes, such as ratings. The response's levels must be in their order.

    Parameters
    ----------
    link
        The distribution behind the classes. "logistic" gives proportional odds.
    """
    from rlearn.models.ordinal import estimation

    _check_response(training)
    design = training.frame.blueprint.design()
    columns = estimation.free_columns(training, design, np.arange(design.width))
    if len(columns) < design.width - 1:
        dropped = listing(np.delete(design.names, np.r_[0, columns]).tolist(), 6)
        warn(AliasWarning(f"These are constant or combinations of earlier columns, and are left out: {dropped}."))
    likelihood = estimation.likelihood_of(training, link, design, columns)
    if start is not None:
        found = estimation.r_fit(likelihood, _given_start(start, len(columns), likelihood.classes - 1), maxit)
    elif FOLLOWS_R.of(training):
        found = estimation.r_fit(likelihood, estimation.r_start(training, link, columns), maxit)
    else:
        found = estimation.best_fit(likelihood, maxit)
    if estimation.is_separated(likelihood, found.point):
        warn(
            "The predictors tell the class of some rows exactly (separation). The estimates involved head for "
            "infinity, and their standard errors mean nothing. Drop or merge those predictors or levels."
        )
    elif not found.converged:
        warn("The fit did not converge, so its numbers are not to be trusted. Raise maxit, or simplify the model.")
    model = OrdinalModel(
        training=training,
        link=link,
        columns=columns,
        estimates=found.point,
        value=found.value,
        convergence=int(not found.converged),
    )
    if hess:
        model.vcov()
    return model


POLR = Method(
    "polr",
    "Ordinal regression",
    _learn,
    ("classification",),
    ("weights", "offset", "contrasts"),
    call_order=("formula", "data", "weights", "start", "maxit", "subset", "na_action", "contrasts", "hess"),
    tuning=Tuning(caret_title="Ordered Logistic or Probit Regression"),
)


@checked
def polr(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    start: Sequence[float] | None = None,
    *,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    contrasts: Mapping[str, Any] | None = None,
    hess: bool = False,
    method: LinkName = "logistic",
    maxit: Count = 100,
    env: Mapping[str, Any] | None = None,
) -> OrdinalModel:
    """Regression for ordered classes, such as ratings. By default, the proportional odds model.

    Parameters
    ----------
    weights
        How many cases each row stands for.
    start
        First guesses of the slopes and then the thresholds.
    hess
        R's `Hess`: whether to compute the covariance with the fit, rather than when it is first
        needed.
    method
        The distribution behind the classes. `fit` calls this `link`.
    maxit
        The most iterations.
    formula : str
        The model in R's notation. The response is a factor of three or more levels, in their order.

    Returns
    -------
    OrdinalModel
        `predict` gives the likeliest class or, with type="probs", the probability of each.

    Notes
    -----
    In R: `polr`, of the MASS package.

    See Also
    --------
    multinom : For classes without an order.

    References
    ----------
    McCullagh (1980), Regression models for ordinal data. Journal of the Royal Statistical Society B 42.

    Examples
    --------
    >>> polr("factor(gear) ~ mpg", data("mtcars")).zeta.round(2).to_dict()
    {'3|4': 3.71, '4|5': 6.01}
    """
    arguments = dict(locals())
    arguments["link"] = arguments.pop("method")
    return POLR.fit(**arguments)
