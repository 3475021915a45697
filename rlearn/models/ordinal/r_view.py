"""Ordinal regression, as R sees it."""

from rlearn.core.r_view import Link, RClass

CLASSES = {
    "OrdinalModel": RClass(
        "polr",
        "coefficients zeta deviance fitted.values lev terms df.residual edf n nobs call method convergence lp",
        read={"method": lambda model: model.link, "n": lambda model: model.nobs()},
    ),
    "OrdinalSummary": RClass("summary.polr", "coefficients deviance call pc digits"),
}
FUNCTIONS = [
    Link(
        "polr",
        "MASS",
        "formula data weights start subset na.action contrasts Hess model method control maxit",
        ignored="model",
    )
]
