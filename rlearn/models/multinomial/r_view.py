"""Multinomial regression, as R sees it."""

from rlearn.core.r_view import Link, RClass

CLASSES = {"MultinomialModel": RClass("multinom nnet")}
FUNCTIONS = [
    Link(
        "multinom",
        "nnet",
        "formula data weights subset na.action contrasts Hess summ model decay maxit trace MaxNWts abstol reltol ...",
        ignored="Hess model MaxNWts",
        unsupported="summ",
    )
]
