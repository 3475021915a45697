"""rpart's trees, as R sees them."""

from typing import Any

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, Picture, RClass, predictions, unchanged
from rlearn.language.registry import package
from rlearn.language.values import Vector

_CONTROL = "minsplit minbucket cp maxcompete maxsurrogate usesurrogate xval surrogatestyle maxdepth"


def _predict(tree: Any, rows: Any, options: Options) -> Any:
    result = predictions(tree, rows, options, named_classes=True)
    if len(tree.nodes) == 1 and isinstance(result, Vector) and result.levels is None:  # a bare root names no numbers
        return result.but(names=None)
    return result


@package("rpart")("printcp", shown="no")
def printcp(x: Any, digits: int | None = None) -> Any:
    print(rlearn.printcp(x, digits))
    return from_rlearn(x.cptable)


CLASSES = {
    "Tree": RClass(
        "rpart",
        "frame where call terms cptable method parms control functions numresp splits variable.importance y ordered",
        read={"frame": lambda tree: tree.nodes},
        predict=_predict,
    )
}
FUNCTIONS = [
    Link(
        "rpart",
        "rpart",
        f"formula data weights subset na.action method model x y parms control cost {_CONTROL}",
        ignored="model x y",
        unsupported="cost",
    ),
    Link("rpart.control", "rpart", f"{_CONTROL} ...", unnamed=0, result=unchanged),
    Link("prune prune.rpart", "rpart", "tree cp", unnamed=1, target="prune"),
    Link("rpart.rules", "rpart.plot", "x cover digits", unnamed=1),
    Picture("rpart.plot prp", "rpart.plot", "rpart_plot"),
    Picture("fancyRpartPlot", "rattle", "rpart_plot"),
    Picture("plotcp", "rpart", "plotcp"),
]
