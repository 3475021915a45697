"""The families of generalized linear models, as users name them."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from rlearn.arguments import checked, choose
from rlearn.errors import ArgumentError
from rlearn.report.base import Block, Report, record
from rlearn.report.numbers import format_number, round_decimals
from rlearn.syntax.nodes import Argument, Call, Constant, Name, Node

LinkName: TypeAlias = Literal["logit", "probit", "cauchit", "cloglog", "identity", "log", "sqrt", "inverse", "1/mu^2"]


@record
class Family(Report):
    """A family under R's name, with the names of its link and variance functions.

    Only the negative binomial has a `theta`.

    Attributes
    ----------
    family, link
        The names of the distribution and of the link.
    variance
        How the variance depends on the mean mu.
    """

    family: str
    link: str
    variance: str
    theta: float | None = None

    def blocks(self) -> Iterator[Block]:
        yield f"\nFamily: {self.family} \nLink function: {self.link} \n"

    @property
    def is_binomial(self) -> bool:
        return self.family in ("binomial", "quasibinomial")

    @property
    def has_dispersion(self) -> bool:
        """Whether the dispersion is estimated, rather than fixed at 1."""
        return self.theta is None and self.family not in ("binomial", "poisson")

    def r_expression(self) -> Node:
        usual = _FAMILIES[self.family]()
        changed = [name for name in ("link", "variance") if getattr(self, name) != getattr(usual, name)]
        return Call(self.family, tuple(Argument(name, Constant(getattr(self, name))) for name in changed))


@checked
def binomial(link: LinkName = "logit") -> Family:
    """The family for two classes, proportions with weights, or `cbind(successes, failures)`.

    With the "logit" link it gives logistic regression. "probit" and "cloglog" are the usual others.

    Returns
    -------
    Family
        For the `family` of `glm`, `gam` or `glmer`.

    Notes
    -----
    In R: `binomial`.

    See Also
    --------
    glm, quasibinomial : The model, and the family for proportions that vary more.

    Examples
    --------
    >>> binomial(link="probit").link
    'probit'
    """
    return Family(family="binomial", link=link, variance="mu(1-mu)")


@checked
def quasibinomial(link: LinkName = "logit") -> Family:
    """The binomial family with an estimated dispersion.

    Use it for proportions that vary more than binomial ones. The coefficients stay the same, the
    standard errors allow for the spread, and there is no AIC.

    Returns
    -------
    Family
        For the `family` of `glm`.

    Notes
    -----
    In R: `quasibinomial`.

    See Also
    --------
    binomial : With the dispersion fixed at 1.

    Examples
    --------
    >>> quasibinomial().variance
    'mu(1-mu)'
    """
    return Family(family="quasibinomial", link=link, variance="mu(1-mu)")


@checked
def poisson(link: LinkName = "log") -> Family:
    """The family for counts.

    It takes the variance to equal the mean. A residual deviance far above its degrees of freedom
    suggests that the counts vary more.

    Returns
    -------
    Family
        For the `family` of `glm`, `gam` or `glmer`.

    Notes
    -----
    In R: `poisson`.

    See Also
    --------
    quasipoisson, glm_nb : For counts that vary more.

    Examples
    --------
    >>> round(deviance(glm("breaks ~ tension", poisson, data("warpbreaks"))), 1)
    226.4
    """
    return Family(family="poisson", link=link, variance="mu")


@checked
def quasipoisson(link: LinkName = "log") -> Family:
    """The Poisson family with an estimated dispersion.

    Use it for counts whose variance exceeds their mean. The coefficients stay the same, the
    standard errors allow for the spread, and there is no AIC.

    Returns
    -------
    Family
        For the `family` of `glm`.

    Notes
    -----
    In R: `quasipoisson`.

    See Also
    --------
    poisson, glm_nb : Other models of counts.

    Examples
    --------
    >>> quasipoisson().link
    'log'
    """
    return Family(family="quasipoisson", link=link, variance="mu")


@checked
def gaussian(link: LinkName = "identity") -> Family:
    """The family for normal errors of constant variance.

    With the "identity" link, `glm` gives the coefficients of `lm`.

    Returns
    -------
    Family
        For the `family` of `glm` or `gam`.

    Notes
    -----
    In R: `gaussian`.

    See Also
    --------
    glm : Fits the model.

    Examples
    --------
    >>> gaussian("log").variance
    'constant'
    """
    return Family(family="gaussian", link=link, variance="constant")


@checked
def gamma(link: LinkName = "inverse") -> Family:
    """The family for positive amounts whose spread is proportional to their mean.

    It suits skewed responses such as costs and waiting times, often with the "log" link.

    Returns
    -------
    Family
        For the `family` of `glm` or `gam`.

    Notes
    -----
    In R: `Gamma`.

    See Also
    --------
    glm : Fits the model.

    Examples
    --------
    >>> gamma("log").family
    'Gamma'
    """
    return Family(family="Gamma", link=link, variance="mu^2")


@checked
def inverse_gaussian(link: LinkName = "1/mu^2") -> Family:
    """The family for positive amounts whose variance grows as the cube of their mean.

    Returns
    -------
    Family
        For the `family` of `glm` or `gam`.

    Notes
    -----
    In R: `inverse.gaussian`.

    See Also
    --------
    glm, gamma : The model, and the family for less skewed amounts.

    Examples
    --------
    >>> inverse_gaussian().link
    '1/mu^2'
    """
    return Family(family="inverse.gaussian", link=link, variance="mu^3")


@checked
def quasi(
    link: LinkName = "identity", variance: Literal["constant", "mu(1-mu)", "mu", "mu^2", "mu^3"] = "constant"
) -> Family:
    """Any link with any variance function, and no likelihood.

    Use it when you know how the spread grows with the mean, but not the distribution. There is no
    AIC.

    Parameters
    ----------
    variance
        What the variance is proportional to, in terms of the mean mu.

    Returns
    -------
    Family
        For the `family` of `glm`.

    Notes
    -----
    In R: `quasi`.

    See Also
    --------
    glm : Fits the model.

    Examples
    --------
    >>> quasi("log", "mu^2").variance
    'mu^2'
    """
    return Family(family="quasi", link=link, variance=variance)


def negative_binomial(theta: float, link: str) -> Family:
    """The family of `glm_nb` at one value of its shape."""
    name = f"Negative Binomial({format_number(float(round_decimals(theta, 4)))})"
    return Family(family=name, link=link, variance="mu + mu^2/theta", theta=theta)


_MAKERS = (binomial, quasibinomial, poisson, quasipoisson, gaussian, gamma, inverse_gaussian, quasi)
_FAMILIES = {maker.__name__: maker for maker in _MAKERS} | {"Gamma": gamma, "inverse.gaussian": inverse_gaussian}


def read_family(given: Any) -> tuple[Family, Node]:
    """A family given by name, by function or by call, and how R's Call block shows it."""
    if isinstance(given, Family):
        return given, given.r_expression()
    if isinstance(given, str):
        return _FAMILIES[choose("family", given, _FAMILIES)](), Constant(given)
    if any(given is maker for maker in _MAKERS):
        return given(), Name(given().family)
    hint = " The second argument of glm is the family, so write data=." if hasattr(given, "columns") else ""
    examples = 'binomial, "poisson" or gamma(link="log")'
    raise ArgumentError(f"family must be such as {examples}, not a {type(given).__name__}.{hint}")
