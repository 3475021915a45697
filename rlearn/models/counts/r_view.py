"""Negative binomial regression, as R sees it."""

import dataclasses

from rlearn.core.r_view import Link, RClass
from rlearn.models.generalized import r_view as generalized


def _with_theta(name: str, first_class: str) -> RClass:
    plain = generalized.CLASSES[name]
    return dataclasses.replace(
        plain,
        classes=f"{first_class} {plain.classes}",
        fields=f"{plain.fields} theta SE.theta twologlik",
        read={**plain.read, "SE.theta": lambda fit: fit.se_theta},
    )


CLASSES = {
    "NegativeBinomialModel": _with_theta("GeneralizedModel", "negbin"),
    "NegativeBinomialSummary": _with_theta("GeneralizedSummary", "summary.negbin"),
}
FUNCTIONS = [
    Link(
        "glm.nb",
        "MASS",
        "formula data weights subset na.action start etastart mustart control method model x y contrasts init.theta "
        "link epsilon maxit trace",
        unsupported="start etastart mustart",
        ignored="method=glm.fit model x y trace",
        control="list glm.control",
    )
]
