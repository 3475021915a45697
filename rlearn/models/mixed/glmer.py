"""Generalized linear mixed models."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.classes import Classes
from rlearn.core.method import Method
from rlearn.core.request import SUPERVISED, Training
from rlearn.engines.mixed.generalized import GeneralizedLikelihood
from rlearn.engines.mixed.profile import Profile
from rlearn.engines.mixed.system import Structure
from rlearn.engines.scoring import Fit, fisher_scoring
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.generalized.families import Family, binomial, gaussian, read_family
from rlearn.models.generalized.response import Response
from rlearn.models.generalized.submodels import design_chunks
from rlearn.models.inference.estimates import Estimates, ratio_name
from rlearn.models.linear.base import report_aliased
from rlearn.models.linear.inference import coefficient_table
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.mixed import comparison, lmer, reports
from rlearn.models.mixed.checks import refuse_preparation, warn_of_trouble
from rlearn.models.mixed.groups import random_terms
from rlearn.models.mixed.model import MixedModel
from rlearn.report.base import record

MAX_POINTS = 100


@record
class GeneralizedMixedModel(MixedModel):
    """A generalized linear mixed model, as `glmer` returns it.

    `saturated` is minus twice the log-likelihood of a perfect fit.
    """

    has_sigma = False
    r_default_type = "link"

    response: Response
    n_agq: int
    saturated: float

    @property
    def family(self) -> Family:
        return self.response.family

    def _title(self, in_summary: bool) -> list[str]:  # noqa: ARG002
        how = "Laplace Approximation" if self.n_agq == 1 else f"Adaptive Gauss-Hermite Quadrature, nAGQ = {self.n_agq}"
        title = f"Generalized linear mixed model fit by maximum likelihood ({how}) [glmerMod]"
        return [reports.title_line(title), f" Family: {self.family.family}  ( {self.family.link} )"]

    def _criterion(self) -> float:
        """As in lme4, quadrature leaves out the saturated model's part."""
        return self.estimates.criterion + (self.saturated if self.n_agq <= 1 else 0)

    def _figures(self) -> dict[str, Any]:
        return super()._figures() | {"deviance": self.deviance()}

    def deviance(self) -> float:
        """The sum of the squared deviance residuals."""
        return float(self.response.problem.deviances(self.response_for(self.frame)).sum())

    def _likelihood(self) -> GeneralizedLikelihood:
        structure, x = Structure(random_terms(self.frame)[1]), self.frame.matrix()[:, self.kept]
        found = self.estimates
        return GeneralizedLikelihood(structure, self.response.problem, x, found.beta, found.factor, self.n_agq)

    @functools.cached_property
    def _curved_covariance(self) -> Floats:
        return self._likelihood().covariance(self.estimates)

    def _covariance(self) -> Floats:
        if self.n_agq:
            return self._curved_covariance
        root = np.linalg.inv(self.estimates.factor)
        return root @ root.T

    def contrast_df(self, contrast: ArrayLike) -> float:  # noqa: ARG002
        """Infinity: the tests of this model are by the normal distribution."""
        return np.inf

    def estimates_for(self) -> Estimates:
        link = self.family.link
        return replace(super().estimates_for(), link=link, ratio=ratio_name(link, counts=not self.family.is_binomial))

    def _coefficient_table(self) -> pd.DataFrame:
        return coefficient_table(self.fixef(), np.sqrt(self._covariance().diagonal()), None)

    def anova(self, *others: Any) -> AnovaTable:
        """Likelihood ratio tests between models or, for one, each fixed term's sum of squares in turn."""
        if not others:
            return comparison.sequential(self)
        models = [self, *others]
        names = comparison.names_of(models)
        if len({getattr(model, "n_agq", 1) > 1 for model in models}) > 1:
            raise ArgumentError("Likelihoods with n_agq above 1 are on a scale of their own. Give all the same n_agq.")
        if any(isinstance(model, lmer.LinearMixedModel) for model in models):
            raise ArgumentError("anova cannot compare a model from glmer with one from lmer.")
        return comparison.likelihood_ratios(models, names)

    def drop1(self, scope: Any = None, scale: float = 0, test: str = "none", k: float = 2) -> AnovaTable:
        """The fit without each fixed term that can go. `test="Chisq"` adds likelihood ratio tests."""
        return comparison.deletions(self, scope, scale, test, k)

    def _profile(self) -> Profile:
        if not self.n_agq:
            raise ArgumentError('A fit with n_agq=0 has no profile. Fit with n_agq=1, or use method="Wald".')
        likelihood = self._likelihood()
        return Profile(
            lambda roots, _sigma, beta, _pinned: likelihood.deviance(roots, beta),
            likelihood.structure,
            self.estimates,
            has_sigma=False,
        )

    @functools.cached_property
    def classes(self) -> Classes:
        """The two classes of a binomial response, also where they are the numbers 0 and 1."""
        if self.training.classes is not None:
            return self.training.classes
        if self.family.is_binomial and self.response.trials is None and np.isin(self.response.y, (0, 1)).all():
            return Classes.of(self.frame, self.training.sources)
        raise ArgumentError('Only a binomial model of two classes predicts classes. Use type="response".')

    @np.errstate(all="ignore")
    def _mean(self, eta: Floats) -> Floats:
        return self.response.problem.link.mean(eta)

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        mu = self.response_for(frame)
        return np.column_stack([1 - mu, mu])

    def observed_response(self) -> tuple[Floats, str]:
        if self.response.trials is None:
            return super().observed_response()
        return self.response.y, "Share of successes"

    def _residuals(self, type: str) -> Floats:
        problem, eta = self.response.problem, self._linear_predictor(self.frame)
        mu = self._mean(eta)
        left = problem.y - mu
        if type == "deviance":
            return np.sign(left) * np.sqrt(np.maximum(problem.deviances(mu), 0))
        if type == "pearson":
            return left * np.sqrt(problem.weights / problem.variance.at(mu))
        return left if type == "response" else left / problem.link.slope(eta)


def _family(training: Training, family: Any) -> Family:
    if family is None:
        return binomial() if training.task == "classification" else gaussian()
    chosen = read_family(family)[0]
    if chosen.has_dispersion and (chosen.family, chosen.link) != ("gaussian", "identity"):
        raise ArgumentError(
            f"glmer fits the binomial and poisson families, not {chosen.family} with the {chosen.link} link. For "
            "overdispersion, add a random intercept for each row. For amounts, use lmer on their logarithm."
        )
    return chosen


def _check_response(training: Training, response: Response, plain: Fit) -> None:
    name = training.frame.terms.response
    if not np.ptp(response.y):
        raise DataError(f"The response {name} is constant.")
    if not np.isfinite(response.misfit(plain)):
        raise DataError(f"The response {name} must hold whole counts for the poisson family.")
    response.warn_of_fractions()
    if plain.drifting:
        warn(
            "The fixed effects tell the outcome of some rows exactly (separation), so some estimates head for infinity "
            "and their standard errors mean nothing. Drop or merge those predictors or levels."
        )


def _learn(training: Training, *, family: Any = None, n_agq: int = 1, maxit: Count = 1000) -> MixedModel:
    refuse_preparation(training)
    chosen, frame = _family(training, family), training.frame
    if training.classes is not None and (len(training.classes) != 2 or not chosen.is_binomial):
        raise DataError(f"glmer needs two classes in {frame.terms.response}, and family=binomial.")
    if not 0 <= n_agq <= MAX_POINTS:
        raise ArgumentError(f"n_agq must be from 0 to {MAX_POINTS}.")
    response = Response.read(training, chosen, 1e-8, 25)
    if chosen.has_dispersion:
        return lmer.learn(training, maxit=maxit)
    terms, values = random_terms(frame)
    if n_agq > 1 and [each.width for each in values] != [1]:
        raise ArgumentError("n_agq above 1 needs a single random effect, such as (1 | id).")
    width = frame.blueprint.design().width
    plain = fisher_scoring(response.problem, design_chunks(frame), width, response.starting_eta(), is_eta=True)
    _check_response(training, response, plain)
    solution = plain.solution
    report_aliased(frame, solution, singular_ok=True)
    x, beta = frame.matrix()[:, solution.kept], solution.coefficients[solution.kept]
    likelihood = GeneralizedLikelihood(Structure(values), response.problem, x, beta, solution.r, n_agq)
    try:
        estimates = likelihood.fit(maxit)
    except np.linalg.LinAlgError:
        raise DataError("The fit broke down at extreme means. Simplify the model, or choose another link.") from None
    model = GeneralizedMixedModel(
        training=training,
        random=tuple(terms),
        groups=tuple(each.codes for each in values),
        kept=solution.kept,
        estimates=estimates,
        maxit=maxit,
        response=response,
        n_agq=n_agq,
        saturated=response.misfit(plain) - plain.deviance,
    )
    warn_of_trouble(model)
    return model


GLMER = Method("glmer", "Generalized linear mixed model", _learn, SUPERVISED, lmer.LMER.accepts, matrix_response=True)


@checked
def glmer(
    formula: str,
    data: Data | None = None,
    family: Any = None,
    *,
    n_agq: int = 1,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    offset: PerRow | None = None,
    contrasts: Mapping[str, Any] | None = None,
    maxit: Count = 1000,
    env: Mapping[str, Any] | None = None,
) -> MixedModel:
    """A logistic or Poisson model for grouped rows, with coefficients that vary by group.

    Parameters
    ----------
    family : str, function or Family
        `binomial` or `poisson`, with any of their links. Without it, classes are binomial and
        numbers go to `lmer`.
    n_agq : int
        R's `nAGQ`: how closely the likelihood is computed. 1 is Laplace's approximation, and 0 is
        rougher and faster. More points of quadrature are more exact, and need a single random
        effect.
    maxit : int
        The most steps of the search.
    formula : str
        Fixed and random terms as for `lmer`, such as "y ~ x + (1 | id)". A binomial response has
        two classes, proportions, or is `cbind(successes, failures)`.

    Returns
    -------
    GeneralizedMixedModel
        See `fixef`, `ranef`, `coef`, `var_corr`, `confint`, `anova`, `predict` and `plot`.

    Notes
    -----
    In R: `glmer`, of the lme4 package.

    See Also
    --------
    lmer, glm : For a numeric response, and for independent rows.

    References
    ----------
    Pinheiro and Chao (2006), Journal of Computational and Graphical Statistics 15(1).

    Examples
    --------
    >>> model = glmer("breaks ~ wool + (1 | tension)", data("warpbreaks"), poisson)
    >>> fixef(model).round(2).to_dict()
    {'(Intercept)': 3.41, 'woolB': -0.21}
    """
    return GLMER.fit(**locals())
