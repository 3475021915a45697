"""Nonlinear regression, as R sees it."""

from typing import Any

from rlearn.core.r_values import to_frame
from rlearn.core.r_view import Link, RClass, unnamed_predictions
from rlearn.describe.inputs import variables
from rlearn.formula.terms import Formula
from rlearn.language.registry import stats
from rlearn.language.values import RError, Vector
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Call


@stats("getInitial")
def _initial_values(object: str, data: Any) -> Any:
    """The least-squares curve through the mean response at each input."""
    from rlearn.models.nonlinear.curves import self_starting_arguments
    from rlearn.models.nonlinear.self_starting import CURVES, starting_values

    formula = Formula.read(object)
    if formula.left is None or not isinstance(formula.right, Call) or formula.right.function not in CURVES:
        raise RError("getInitial needs a self-starting curve, as in y ~ SSlogis(x, Asym, xmid, scal).")
    x, *names = self_starting_arguments(formula.right)
    points = variables(Formula(formula.left, Call("I", (Argument(None, x),))), to_frame(data)).to_pandas()
    means = points.iloc[:, 0].groupby(points.iloc[:, 1]).mean()
    found = starting_values(CURVES[formula.right.function], means.index.to_numpy(float), means.to_numpy(float))
    return Vector(found, names=[deparse(name) for name in names])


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
