"""Negative binomial regression, as MASS's `glm.nb`.

It alternates between the coefficients and theta (Venables and Ripley, 2002, section 7.4), in the order that R's trace
shows.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, checked
from rlearn.arrays import Data, PerRow
from rlearn.core.method import Method
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import Training, call_text
from rlearn.core.tuning import Tuning
from rlearn.engines.scoring import Fit, fisher_scoring
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.formula.terms import Term
from rlearn.models.generalized.families import Family, negative_binomial, poisson
from rlearn.models.generalized.glm import warn_of_trouble
from rlearn.models.generalized.model import GeneralizedModel
from rlearn.models.generalized.response import Response
from rlearn.models.generalized.submodels import GeneralizedSubmodels, scoring_design
from rlearn.models.generalized.summaries import GeneralizedSummary
from rlearn.models.linear.base import report_aliased
from rlearn.models.linear.inference import check_comparable
from rlearn.models.linear.submodels import Change, Score, Submodels
from rlearn.models.linear.summaries import correlations_of
from rlearn.models.linear.tables import LogLik
from rlearn.models.ordinal.nested import NestedModels, nested_models
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number, format_numbers, round_decimals, signif
from rlearn.syntax.nodes import Constant, Name

if TYPE_CHECKING:
    from rlearn.engines.negative_binomial import Shape

_UNSETTLED = "iteration limit reached"


@record
class NegativeBinomialSummary(GeneralizedSummary):
    """The summary of a generalized linear model, with theta, its standard error and twice the log-likelihood."""

    theta: float
    se_theta: float
    twologlik: float
    th_warn: str | None

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        decimals = max(2 - math.floor(math.log10(self.se_theta)), 0) if self.se_theta > 0 else 0
        theta, error = (
            format_number(float(round_decimals(value, decimals)), nsmall=decimals)
            for value in (self.theta, self.se_theta)
        )
        yield f"\n              Theta:  {theta} \n          Std. Err.:  {error} "
        if self.th_warn:
            yield f"Warning while fitting theta: {self.th_warn} "
        twice = format_numbers([float(round_decimals(self.twologlik, 3))], nsmall=decimals)[0]
        yield f"\n 2 x log-likelihood:  {twice} "


@record
class NegativeBinomialModel(GeneralizedModel):
    """A negative binomial regression, as `glm_nb` returns it. A count of mean mu has the variance mu + mu^2 / theta.

    Attributes
    ----------
    theta, se_theta
        The shape and its standard error. A count of mean mu has the variance mu + mu^2 / theta, so
        a large theta is close to Poisson.
    twologlik
        Twice the log-likelihood.
    """

    theta: float
    se_theta: float
    twologlik: float
    th_warn: str | None

    @property
    def call(self) -> str:
        first = Constant(float(signif(self.theta, 10)))
        return call_text(self.training.request.call(init_theta=first, link=Name(self.family.link)))

    @property
    def aic(self) -> float:
        return self.log_lik().aic()

    def log_lik(self) -> LogLik:
        """The log-likelihood. Theta counts as a parameter."""
        return LogLik(self.twologlik / 2, self.rank + 1, len(self.frame))

    def summary(self, dispersion: Positive | None = None, correlation: bool = False) -> NegativeBinomialSummary:
        """The summary of a `glm`, with its options, followed by theta and its standard error."""
        own = {name: getattr(self, name) for name in ("theta", "se_theta", "twologlik", "th_warn")}
        own["correlation"] = correlations_of(self) if correlation else None
        return NegativeBinomialSummary(**vars(super().summary(dispersion)) | own)

    def _figures(self) -> dict[str, float]:
        return super()._figures() | {"theta": self.theta}

    def anova(self, *others: "NegativeBinomialModel", test: Literal["Chisq"] = "Chisq") -> Any:  # type: ignore[override]
        """The analysis of deviance at this theta or, given more models, likelihood ratio tests between them."""
        if others:
            return _comparison((self, *others))
        warn("As in R, these tests keep theta as it is. To estimate it anew, give anova two nested models.")
        return super().anova(test=test)

    def _submodels(self, training: Training, scale: float) -> Submodels:  # type: ignore[override]
        return _Neighbours(training, self.response, scale)

    def to_statsmodels(self) -> Any:
        """The same fit as statsmodels results, with theta taken as known. Aliased columns are left out."""
        from statsmodels.genmod.families import NegativeBinomial, links
        from statsmodels.genmod.generalized_linear_model import GLM

        family = NegativeBinomial(getattr(links, self.family.link.title())(), 1 / self.theta, check_link=False)
        frame, used = self._influence.frame, self.response.weights > 0
        y = pd.Series(self.response.y[used], frame.index, name=frame.terms.response)
        model = GLM(y, self._kept_design(), family, offset=frame.offset, var_weights=self.response.weights[used])
        return model.fit(self.coefficients.dropna().to_numpy())


def _comparison(models: Sequence[NegativeBinomialModel]) -> NestedModels:
    check_comparable(models)
    models = sorted(models, key=lambda model: model.rank)
    columns = {
        "theta": [model.theta for model in models],
        "Resid. df": [model.df_residual for model in models],
        "2 x log-lik.": [model.twologlik for model in models],
    }
    return nested_models("Negative Binomial Models", models, columns, "df")


class _Neighbours(Submodels):
    """As in R, each model that `step` visits has its own theta, and lends it to its neighbours."""

    def __init__(self, training: Training, response: Response, scale: float) -> None:
        super().__init__(training.frame)
        self.training, self.like, self.scale = training, response, scale
        self._known: dict[tuple[Term, ...], GeneralizedSubmodels] = {}

    def _around(self, terms: Sequence[Term]) -> GeneralizedSubmodels:
        key, like = tuple(terms), self.like
        if key not in self._known:
            training = self.training.with_frame(self.frame.with_terms(terms))
            response, _, _ = _alternate(training, like.family, like.epsilon, like.maxit)
            self._known[key] = GeneralizedSubmodels(self.frame, response, self.scale)
        return self._known[key]

    def score(self, terms: Sequence[Term]) -> Score:
        return self._around(terms).score(terms)

    def dropping(self, terms: Sequence[Term], candidates: Sequence[Term]) -> list[Change]:
        return self._around(terms).dropping(terms, candidates)

    def adding(self, terms: Sequence[Term], candidates: Sequence[Term]) -> list[Change]:
        return self._around(terms).adding(terms, candidates)


def _alternate(training: Training, first: Family, epsilon: float, maxit: int) -> tuple[Response, Fit, "Shape"]:
    """Fit in the family `first`, then estimate theta and the coefficients in turn until neither moves."""
    from rlearn.engines.negative_binomial import Counts

    response = Response.read(training, first, epsilon, maxit)
    if not response.weights @ response.y:
        raise DataError(f"The response {training.frame.terms.response} is always zero, so there is nothing to fit.")
    chunks, width = scoring_design(training.frame), training.frame.blueprint.design().width
    counts, mean_of = Counts(response.y, response.weights), response.problem.link.mean
    fit = fisher_scoring(response.problem, chunks, width, response.starting_eta())
    shape = counts.shape(mean_of(fit.eta), maxit)
    unit = math.sqrt(2 * max(1, int(np.count_nonzero(response.weights)) - fit.solution.rank))
    likelihood = counts.log_lik(shape.theta, mean_of(fit.eta))
    for round_ in range(maxit):
        earlier_theta, earlier_likelihood, eta = shape.theta, likelihood, fit.eta
        response = replace(response, family=negative_binomial(shape.theta, first.link))
        fit = fisher_scoring(response.problem, chunks, width, eta)
        if round_:  # theta lags one round behind the means
            shape = counts.shape(mean_of(eta), maxit)
        likelihood = counts.log_lik(shape.theta, mean_of(fit.eta))
        moved = abs(likelihood - earlier_likelihood) / unit + abs(shape.theta - earlier_theta)
        if round_ and (moved <= epsilon or not shape.converged):
            return response, fit, shape
    return response, fit, shape._replace(converged=moved <= 1e-5 * shape.theta)


@checked
def glm_nb(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    *,
    link: Literal["log", "sqrt", "identity"] = "log",
    init_theta: Positive | None = None,
    epsilon: Positive = 1e-8,
    maxit: Count = 25,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> NegativeBinomialModel:
    """Regression for counts that vary more than a Poisson model allows.

    Parameters
    ----------
    link
        The function of the mean that the terms add up to. Under "log", `exp(coef(model))` are rate
        ratios.
    init_theta
        A first guess at theta. Without it the search starts from the Poisson fit.
    epsilon, maxit
        The fit stops when it changes by less than `epsilon`, or after `maxit` rounds.
    formula : str
        The model in R's notation. For rates, add the exposure: "cases ~ age + offset(log(years))".

    Returns
    -------
    NegativeBinomialModel
        It does all that a model from `glm` does.

    Notes
    -----
    In R: `glm.nb`, of the MASS package.

    See Also
    --------
    poisson, quasipoisson : Other models of counts, for `glm`.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, section 7.4.

    Examples
    --------
    >>> round(glm_nb("breaks ~ wool + tension", data("warpbreaks")).theta, 3)
    9.944
    """
    return GLM_NB.fit(**locals())


@with_parameters_of(glm_nb)
def _learn(training: Training, **given: Any) -> NegativeBinomialModel:
    from rlearn.engines.negative_binomial import Counts

    link, guess = given["link"], given["init_theta"]
    if guess == math.inf:
        raise ArgumentError("init_theta must be finite. Leave it out to start from the Poisson fit.")
    first = poisson(link) if guess is None else negative_binomial(guess, link)
    if training.y.min() < 0:
        raise DataError(f"The response {training.frame.terms.response} has negative values, but glm_nb needs counts.")
    response, fit, shape = _alternate(training, first, given["epsilon"], given["maxit"])
    report_aliased(training.frame, fit.solution, singular_ok=True)
    if (np.abs(response.y - np.rint(response.y)) > 1e-7).any():
        warn("The counts are not all whole numbers. For rates, model the counts with offset(log(exposure)).")
    likelihood = Counts(response.y, response.weights).log_lik(shape.theta, response.problem.link.mean(fit.eta))
    model = NegativeBinomialModel(
        training=training,
        solution=fit.solution,
        response=response,
        scoring=fit,
        spelled_family=None,
        theta=shape.theta,
        se_theta=shape.error,
        twologlik=2 * likelihood,
        th_warn=None if shape.converged else _UNSETTLED,
    )
    warn_of_trouble(model)
    if not shape.converged and shape.theta > 1000:
        warn("Theta heads for infinity: the counts vary no more than a Poisson model allows. Use glm with poisson.")
    elif not shape.converged:
        warn("The estimate of theta did not converge, so it is not to be trusted. Raise maxit, or simplify the model.")
    return model


GLM_NB = Method(
    "glm_nb",
    "Negative binomial regression",
    _learn,
    ("regression",),
    ("weights", "offset", "contrasts"),
    r_name="glm.nb",
    call_order=("formula", "data", "weights", "subset", "na_action", "contrasts", "epsilon", "maxit", "init_theta"),
    tuning=Tuning(caret_title="Negative Binomial Generalized Linear Model"),
)
