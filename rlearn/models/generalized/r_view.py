"""Generalized linear models and their families, as R sees them."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, RClass
from rlearn.language.registry import VOCABULARY, callable_from_r
from rlearn.language.values import RError, Vector, vec
from rlearn.models.linear.r_view import DIAGNOSED


def _function(name: str, family: Any) -> Callable[..., Any]:
    """One of the functions that R's family holds."""
    from rlearn.engines.links import LINKS, VARIANCES

    link = LINKS[family.link]
    compute = {"linkfun": link.eta, "linkinv": link.mean, "mu.eta": link.slope}.get(name)
    if compute is None and family.variance not in VARIANCES:
        raise RError(f"rlearn's {family.family} family has no field {name!r}.")

    def of_one(x: Vector) -> Vector:
        return x.shaped((compute or VARIANCES[family.variance].at)(x.numbers()))

    def deviances(y: Vector, mu: Vector, wt: Vector) -> Vector:
        return y.shaped(wt.numbers() * VARIANCES[family.variance].deviance(y.numbers(), mu.numbers()))

    return callable_from_r(deviances if name == "dev.resids" else of_one, shown=True)


def _aic(family: Any) -> Callable[..., Any]:
    """Minus twice the log-likelihood of counts. R's other families have one too, which rlearn does not keep."""
    if family.family != "poisson":
        raise RError(f"rlearn's {family.family} family has no field 'aic'.")

    def of_counts(y: Vector, n: Any = None, mu: Any = None, wt: Any = 1, dev: Any = None) -> float:  # noqa: ARG001
        return -2 * vec(VOCABULARY["dpois"].function(y, mu, log=True) * wt).values.sum()

    return callable_from_r(of_counts, shown=True)


_FUNCTIONS = ("linkfun", "linkinv", "mu.eta", "variance", "dev.resids")
CLASSES = {
    "Family": RClass("family", read={name: functools.partial(_function, name) for name in _FUNCTIONS} | {"aic": _aic}),
    "GeneralizedModel": dataclasses.replace(
        DIAGNOSED,
        classes="glm lm",
        fields="coefficients residuals fitted.values effects R rank qr family linear.predictors deviance aic "
        "null.deviance iter weights prior.weights df.residual df.null y converged boundary model call formula "
        "terms data offset control method contrasts xlevels",
        read={"residuals": lambda m: from_rlearn(m.residuals("working")), "data": lambda m: m.training.request.data},
    ),
    "GeneralizedSummary": RClass(
        "summary.glm",
        "call terms family deviance aic contrasts df.residual null.deviance df.null iter deviance.resid "
        "coefficients aliased dispersion df cov.unscaled cov.scaled",
    ),
}
FUNCTIONS = [
    Link(
        "glm",
        "stats",
        "formula family data weights subset na.action start etastart mustart offset control model method x y "
        "singular.ok contrasts epsilon maxit trace",
        unnamed=1,
        ignored="model method=glm.fit x y trace",
        unsupported="etastart mustart",
        control="list glm.control",
    ),
    Link("binomial poisson gaussian quasibinomial quasipoisson inverse.gaussian", "stats", "link"),
    Link("quasi", "stats", "link variance"),
    Link("Gamma", "stats", "link", target="gamma"),
]
