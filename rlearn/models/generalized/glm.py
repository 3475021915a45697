"""Fitting generalized linear models: `glm`, and the methods "glm" and "logistic" of `fit`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rlearn.arguments import Count, Positive, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Tuning
from rlearn.engines.scoring import fisher_scoring
from rlearn.errors import ArgumentError, DataError, counted, listing, warn
from rlearn.formula.columns import as_value
from rlearn.formula.evaluate import naming
from rlearn.formula.variables import as_vector
from rlearn.models.generalized.families import Family, binomial, gaussian, read_family
from rlearn.models.generalized.model import GeneralizedModel
from rlearn.models.generalized.response import Response
from rlearn.models.generalized.submodels import scoring_design
from rlearn.models.linear.base import report_aliased
from rlearn.report.numbers import EPSILON

_FAMILY_FOR_CLASSES = ByDoor(r=None, fit=binomial)
_POOLS_LATER_CLASSES = ByDoor(r=True, fit=False)


def _learn(
    training: Training,
    *,
    family: Any = None,
    start: Any = None,
    epsilon: Positive = 1e-8,
    maxit: Count = 25,
    singular_ok: bool = True,
) -> GeneralizedModel:
    if family is None and training.task == "classification":
        family = _FAMILY_FOR_CLASSES.of(training)
    chosen, spelled = (gaussian(), None) if family is None else read_family(family)
    frame, design = training.frame, training.frame.blueprint.design()
    response = Response.read(training, chosen, epsilon, maxit)
    training = with_settled_task(training, chosen)
    response.warn_of_fractions()
    first = response.starting_eta() if start is None else _starting_coefficients(start, design.names)
    fit = fisher_scoring(response.problem, scoring_design(frame), design.width, first, is_eta=start is None)
    report_aliased(frame, fit.solution, singular_ok)
    model = GeneralizedModel(
        training=training, solution=fit.solution, response=response, scoring=fit, spelled_family=spelled
    )
    warn_of_trouble(model)
    return model


def _learn_logistic(training: Training, *, epsilon: Positive = 1e-8, maxit: Count = 25) -> GeneralizedModel:
    """A `glm` of the binomial family: the log-odds of the second class are a weighted sum of the
    predictors.
    """
    return _learn(training, family=binomial, epsilon=epsilon, maxit=maxit)


def with_settled_task(training: Training, family: Family) -> Training:
    """Only a binomial model of two classes is a classifier."""
    classes, name = training.classes, training.frame.terms.response
    if classes is None or (family.is_binomial and len(classes) == 2):
        return training
    if family.is_binomial:
        count = f"The response {name} has {len(classes):,} classes"
        if not _POOLS_LATER_CLASSES.of(training):
            raise DataError(f'{count}, but logistic regression needs two. Use method="multinom".')
        warn(f"{count}. As in R, the model is of all others against {classes.levels[0]!r}. See also multinom().")
    elif training.request.task == "classification":
        raise ArgumentError(f"Classification needs family=binomial, not {family.family}.")
    return replace(training, task="regression", classes=None)


def _starting_coefficients(start: Any, names: list[str]) -> Floats:
    with naming("start"):
        values = as_vector(as_value([start] if np.isscalar(start) else start, "start"))
    if len(values) != len(names) or not np.isfinite(values).all():
        raise ArgumentError(f"start needs {counted(len(names), 'number')}, for: {listing(names)}.")
    return values


def warn_of_trouble(model: GeneralizedModel) -> None:
    fit, family = model.scoring, model.family
    if not fit.converged:
        warn(
            f"The fit did not converge in {counted(fit.iterations, 'iteration')}, so its numbers are not to be "
            "trusted. Raise maxit, or simplify the model."
        )
    if fit.boundary:
        warn("Some steps of the fit were cut short to keep the means in range. The estimates may lie on that boundary.")
    if family.variance not in ("mu(1-mu)", "mu") and family.theta is None:
        return
    ends = model._mean(np.array([fit.eta.min(), fit.eta.max()]))
    nearest = np.minimum(ends, 1 - ends).min() if family.variance == "mu(1-mu)" else ends.min()
    what = "probabilities are 0 or 1" if family.variance == "mu(1-mu)" else "rates are 0"
    if fit.drifting and nearest < (1e-4 if fit.converged else 1e-9):
        warn(
            f"Some fitted {what}: the predictors tell the outcome of some rows exactly (separation). The estimates "
            "involved head for infinity, and their standard errors and p-values mean nothing. Drop or merge those "
            "predictors or levels, or use a penalised fit."
        )
    elif nearest < 10 * EPSILON:
        warn(f"Some fitted {what} to machine precision. Look for extreme rows, or for near separation.")


_FRAMING = ("formula", "family", "data", "weights", "subset", "na_action")
_SHARED: dict[str, Any] = {
    "accepts": ("weights", "offset", "contrasts"),
    "r_name": "glm",
    "tuning": Tuning(caret_title="Generalized Linear Model"),
    "updating": "rlearn.models.generalized.online:more_steps",
    "call_order": (*_FRAMING, "start", "offset", "singular_ok", "contrasts"),
}
GLM = Method("glm", "Generalized linear model", _learn, SUPERVISED, matrix_response=True, **_SHARED)
LOGISTIC = Method("logistic", "Logistic regression", _learn_logistic, ("classification",), **_SHARED)


@checked
def glm(
    formula: str,
    family: Any = None,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    start: Any = None,
    *,
    offset: PerRow | None = None,
    epsilon: Positive = 1e-8,
    maxit: Count = 25,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> GeneralizedModel:
    """A generalized linear model: regression for two classes, counts or skewed amounts.

    The terms add up to a function of the mean, called the link. With `binomial` this is logistic
    regression, and `exp(coef(model))` are odds ratios; with `poisson` they are rate ratios. Note
    that `family` comes before `data`, as in R.

    Parameters
    ----------
    start : list of numbers
        Coefficients to start the fit from.
    singular_ok
        Whether a column that earlier ones determine gets a coefficient of NaN, rather than being an
        error.

    Returns
    -------
    GeneralizedModel
        `summary` tests the coefficients. `predict` gives the link, such as log-odds, unless you ask
        for type="response".

    Notes
    -----
    In R: `glm`.

    See Also
    --------
    binomial, poisson : The usual families.
    multinom : For more than two classes.

    Examples
    --------
    >>> coef(glm("am ~ wt", binomial, data("mtcars"))).round(3).to_dict()
    {'(Intercept)': 12.04, 'wt': -4.024}
    """
    if family is not None:
        read_family(family)  # data in the place of the family would otherwise show as missing variables
    return GLM.fit(**locals())
