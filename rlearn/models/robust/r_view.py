"""Robust regression, as R sees it."""

from rlearn.core.r_view import Link, RClass, unnamed
from rlearn.models.linear.r_view import DIAGNOSED

CLASSES = {
    "RobustModel": RClass(
        "rlm lm",
        "coefficients residuals wresid rank fitted.values w s conv converged call terms",
        read={"w": lambda model: unnamed(model.w)},
        plot_options=DIAGNOSED.plot_options,
        plots_several=DIAGNOSED.plots_several,
    ),
    "RobustSummary": RClass("summary.rlm", "call residuals coefficients sigma stddev df cov.unscaled"),
}
FUNCTIONS = [
    Link(
        "rlm",
        "MASS",
        "formula data weights psi k a b c init scale.est k2 maxit acc subset na.action method wt.method model x.ret "
        "y.ret contrasts",
        ignored="model x.ret y.ret",
        unsupported="method init=lts",
    )
]
