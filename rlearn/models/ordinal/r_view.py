"""Ordinal regression, as R sees it."""

from rlearn.core.r_view import Link, RClass, predictions_by_probability
from rlearn.language.frames import as_r_frame

CLASSES = {
    "OrdinalModel": RClass(
        "polr",
        "coefficients zeta deviance fitted.values lev terms df.residual edf n nobs call method convergence lp",
        read={"method": lambda model: model.link, "n": lambda model: model.nobs()},
        predict=predictions_by_probability,
    ),
    "NestedModels": RClass("Anova data.frame", as_data=lambda report: as_r_frame(report.table)),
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
