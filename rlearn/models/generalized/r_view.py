"""Generalized linear models and their families, as R sees them."""

import dataclasses

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, RClass
from rlearn.models.linear.r_view import DIAGNOSED

CLASSES = {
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
    Link("Gamma", "stats", "link", target="gamma"),
]
