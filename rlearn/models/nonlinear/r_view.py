"""Nonlinear regression, as R sees it."""

from rlearn.core.r_view import Link, RClass, unnamed_predictions

CLASSES = {
    "NonlinearModel": RClass("nls", "convInfo call", predict=unnamed_predictions),
    "NonlinearSummary": RClass(
        "summary.nls", "formula residuals sigma df cov.unscaled convInfo coefficients parameters"
    ),
    "Convergence": RClass("list", "isConv finIter finTol stopMessage"),
}
FUNCTIONS = [
    Link(
        "nls",
        "stats",
        "formula data start control algorithm trace subset weights na.action model lower upper maxiter tol minFactor "
        "warnOnly scaleOffset",
        ignored="model",
        unsupported="algorithm lower upper",
        control="list nls.control",
    )
]
