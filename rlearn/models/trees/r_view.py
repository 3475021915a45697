"""The trees of rpart and of the tree package, as R sees them."""

from typing import Any

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, Picture, RClass, predictions, unchanged, unnamed
from rlearn.language.refusals import leading_value, refusal
from rlearn.language.registry import package
from rlearn.language.values import Vector, vec
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Call

_CONTROL = "minsplit minbucket cp maxcompete maxsurrogate usesurrogate xval surrogatestyle maxdepth"


def _predict(tree: Any, rows: Any, options: Options) -> Any:
    if options.get("type") == "vector" and tree.task == "classification":  # the numbers of the classes
        return from_rlearn(tree.predict(rows, "vector"))
    result = predictions(tree, rows, options, named_classes=True)
    if options.get("type") == "matrix" and vec(result).is_matrix:
        return result.but(dimnames=(result.axis(0), None))
    if len(tree.nodes) == 1 and isinstance(result, Vector) and result.levels is None:  # a bare root names no numbers
        return result.but(names=None)
    return result


def _rpart_plot(x: Any, type: int = 2, extra: Any = "auto", *, digits: int = 2) -> Any:
    [chosen] = vec(extra).values.tolist()
    extra = chosen if isinstance(chosen, str) else int(chosen)
    return rlearn.rpart_plot(x, digits=abs(int(digits)) or 7, type=int(type), extra=extra)


def _prp(x: Any, type: int = 0, extra: Any = 0, *, digits: int = 2) -> Any:
    return _rpart_plot(x, type, extra, digits=digits)


def _fancy_plot(model: Any, *, type: int = 2, digits: int = 2) -> Any:
    return _rpart_plot(model, type, 104 if getattr(model, "ylevels", ()) else 101, digits=digits)


@package("rpart")("printcp", shown="no")
def printcp(x: Any, digits: int | None = None) -> Any:
    print(rlearn.printcp(x, digits))
    return from_rlearn(x.cptable)


@refusal("rpart")
def _censored_response(call: Call, _: Any) -> str | None:
    formula = leading_value(call, "formula")
    is_censored = formula is not None and deparse(formula).removeprefix("survival::").startswith("Surv(")
    return "censored times" if is_censored else None


CLASSES = {
    "Tree": RClass(
        "rpart",
        "frame where call terms cptable method parms control functions numresp splits variable.importance y ordered",
        read={"frame": lambda tree: tree.nodes},
        predict=_predict,
    ),
    "DevianceTree": RClass("tree", "frame where terms call y weights", read={"frame": lambda tree: tree.nodes}),
    "DevianceSummary": RClass("summary.tree", read={"misclass": lambda summary: unnamed(summary.misclass)}),
    "TreeSequence": RClass(
        "prune tree.sequence",
        "size dev k method",
        read={"size": lambda s: unnamed(s.size), "dev": lambda s: unnamed(s.dev), "k": lambda s: unnamed(s.k)},
    ),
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
    Link(
        "tree",
        "tree",
        "formula data weights subset na.action control method split model x y wts mincut minsize mindev",
        ignored="model x y wts",
        unsupported="method",
    ),
    Link("tree.control", "tree", "nobs mincut minsize mindev", unnamed=1, result=unchanged),
    Link("prune.tree", "tree", "tree k best newdata nwts method loss eps", unnamed=1),
    Link("prune.misclass", "tree", "tree k best newdata nwts loss eps", unnamed=1, ignored="eps"),
    Link("cv.tree", "tree", "object rand FUN K method loss eps", unnamed=1),
    Picture("rpart.plot", "rpart.plot", _rpart_plot),
    Picture("prp", "rpart.plot", _prp),
    Picture("fancyRpartPlot", "rattle", _fancy_plot),
    Picture("plotcp", "rpart", "plotcp"),
]
