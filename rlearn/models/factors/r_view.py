"""princomp and factanal, as R sees them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from rlearn.core.r_values import as_loadings, from_rlearn
from rlearn.core.r_view import Link, RClass, predictions, unnamed
from rlearn.language.values import Vector
from rlearn.report.base import Block


def _factor_printout(model: Any, digits: int = 3, cutoff: float = 0.1, sort: bool = False) -> list[Block]:
    return model.printout(digits, cutoff, sort)


def _variance_printout(
    summary: Any, digits: int = 3, loadings: bool | None = None, cutoff: float | None = None
) -> Iterable[Block]:
    if loadings is None:
        loadings = summary.cutoff is not None
    if cutoff is None:
        cutoff = 0.1 if summary.cutoff is None else summary.cutoff
    return replace(summary, cutoff=cutoff if loadings else None).blocks(digits)


_SHARED = {
    "loadings": lambda m: as_loadings(m.loadings),
    "scores": lambda m: from_rlearn(m.scores, automatic_names=not m.training.request.from_xy),
}
CLASSES = {
    "CovarianceComponents": RClass(
        "princomp",
        "sdev loadings center scale n.obs scores call",
        read=_SHARED,
        predict=partial(predictions, numbered_rows=False),
    ),
    "VarianceSummary": RClass("summary.princomp", printout=_variance_printout),
    "FactorAnalysis": RClass(
        "factanal",
        "converged loadings uniquenesses correlation criteria factors dof method rotmat STATISTIC PVAL n.obs "
        "scores call",
        read=_SHARED
        | {
            "criteria": lambda m: Vector([m.objective], names=["objective"]),
            "method": lambda _: "mle",
            "rotmat": lambda m: unnamed(m.rotmat),
            "STATISTIC": lambda m: Vector([m.statistic], names=["objective"]),
            "PVAL": lambda m: Vector([m.pval], names=["objective"]),
        },
        printout=_factor_printout,
        summarised_as_list=True,
    ),
}
FUNCTIONS = [
    Link(
        "princomp",
        "stats",
        "x data cor scores covmat subset na.action fix_sign",
        unnamed=1,
        ignored="scores",
        unsupported="covmat fix_sign",
    ),
    Link(
        "factanal",
        "stats",
        "x factors data covmat n.obs subset na.action start scores rotation control lower",
        unsupported="covmat n.obs start",
    ),
]
