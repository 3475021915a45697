"""princomp and factanal, as R sees them."""

from functools import partial

from rlearn.core.r_values import as_loadings
from rlearn.core.r_view import Link, RClass, predictions, unnamed, unnumbered
from rlearn.language.values import Vector

_SHARED = {"loadings": lambda m: as_loadings(m.loadings), "scores": lambda m: unnumbered(m.scores)}
CLASSES = {
    "CovarianceComponents": RClass(
        "princomp",
        "sdev loadings center scale n.obs scores call",
        read=_SHARED,
        predict=partial(predictions, numbered_rows=False),
    ),
    "VarianceSummary": RClass("summary.princomp"),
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
