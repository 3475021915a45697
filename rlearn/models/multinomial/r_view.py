"""Multinomial regression, as R sees it."""

from rlearn.core.r_view import Link, RClass, predictions_by_probability

CLASSES = {"MultinomialModel": RClass("multinom nnet", predict=predictions_by_probability)}
FUNCTIONS = [
    Link(
        "multinom",
        "nnet",
        "formula data weights subset na.action contrasts Hess summ model decay maxit trace MaxNWts abstol reltol ...",
        ignored="Hess model MaxNWts",
        unsupported="summ",
    )
]
