"""Random forests, as R sees them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Integers
from rlearn.core.r_values import from_rlearn, to_frame, to_series
from rlearn.core.r_view import X_AND_Y, CaretMethod, Link, Picture, RClass, predictions, unnamed, unnumbered
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, Symbol, package
from rlearn.language.values import RError, Vector, matrix_of, record_of, text, vec
from rlearn.models.forests import r_ranger

package("ranger", spelled="every")("ranger")(r_ranger.ranger)


def _fields(model: Any) -> str:
    shared = "importance importanceSD localImportance proximity ntree mtry forest"
    if model.task == "regression":
        return f"call type predicted mse rsq oob.times {shared} coefs y test inbag terms"
    return f"call type predicted err.rate confusion votes oob.times classes {shared} y test inbag terms"


def _splits(trees: Any) -> Iterator[tuple[Integers, Integers]]:
    """At each depth, the tree and the variable of each split."""
    nodes = owners = np.arange(trees.count)
    while len(nodes):
        is_split = trees.variable[nodes] >= 0
        nodes, owners = nodes[is_split], owners[is_split]
        yield owners, trees.variable[nodes]
        nodes, owners = np.append(trees.left[nodes], trees.left[nodes] + 1), np.tile(owners, 2)


def _split_counts(forest: Any) -> Integers:
    """A row for each tree, and a column for each variable."""
    counts = [np.zeros((batch.trees.count, len(forest.xnames)), int) for batch in forest.batches]
    for table, batch in zip(counts, forest.batches, strict=True):
        for places in _splits(batch.trees):
            np.add.at(table, places, 1)
    return np.vstack(counts)


@package("randomForest")("treesize")
def treesize(x: Any, terminal: bool = True) -> Vector:
    splits = _split_counts(x).sum(axis=1)
    return Vector(splits + 1 if terminal else 2 * splits + 1, "integer")


@package("randomForest")("varUsed")
def var_used(x: Any, by_tree: bool = False) -> Vector:
    counts = _split_counts(x)
    return matrix_of(counts.T, "integer") if by_tree else Vector(counts.sum(axis=0), "integer")


def _partial_means(forest: Any, rows: pd.DataFrame, name: str, which_class: Any, n_pt: int) -> tuple[Vector, Vector]:
    """For a class, the mean of its log share of the votes, less that of all classes (Friedman, 2001)."""
    if name not in rows:
        raise RError(f"pred.data has no variable {name!r}.")
    column = vec(rows[name])
    if column.levels is None:
        grid = Vector(np.linspace(column.numbers().min(), column.numbers().max(), min(n_pt, rows[name].nunique())))
    else:
        grid = column.coded()[1]
    means = []
    for position in range(grid.size):
        changed = rows.assign(**{name: to_series(grid.take(np.full(len(rows), position))).array})
        if forest.task == "regression":
            means.append(forest.predict(changed).mean())
        else:
            logs = np.log(forest.predict(changed, "prob").clip(lower=np.finfo(float).eps))
            focus = logs.iloc[:, 0] if which_class is None else logs[vec(which_class).words()[0]]
            means.append((focus - logs.mean(axis=1)).mean())
    return grid, Vector(means)


@package("randomForest", shown="no", draws=True)("partialPlot")
def partial_plot(
    x: Any,
    pred_data: Any,
    x_var: Symbol,
    which_class: Any = None,
    *,
    plot: bool = True,
    n_pt: int = 51,
    xlab: Any = None,
    ylab: Any = "",
    main: Any = None,
    ylim: Any = None,
) -> Vector:
    grid, means = _partial_means(x, to_frame(pred_data), x_var, which_class, n_pt)
    named = {"xlab": xlab or x_var, "ylab": ylab, "main": main or f"Partial Dependence on {x_var}", "ylim": ylim}
    if plot and grid.levels is None:
        VOCABULARY["plot"].function(grid, means, "l", **named)
    elif plot:
        VOCABULARY["barplot"].function(means.but(names=grid.words()), **named)
    return record_of({"x": grid if grid.levels is None else text(grid.words()), "y": means})


def _proximity_map(rf: Any, fac: Any) -> Any:
    if rf.proximity is None:
        raise RError("MDSplot needs a forest that was grown with proximity = TRUE.")
    places = vec(host.lookup("cmdscale")(from_rlearn(1 - rf.proximity))).grid
    return rlearn.plot_clusters(to_series(fac), pd.DataFrame(places, columns=["Dim 1", "Dim 2"]))


CLASSES = {
    "RandomForest": RClass(
        "randomForest.formula randomForest",
        fields=_fields,
        read={
            "importance": lambda m: from_rlearn(m.importance(scale=False)),
            "err.rate": lambda m: unnumbered(m.err_rate.reset_index(drop=True)),
            "mse": lambda m: unnamed(m.mse),
            "rsq": lambda m: unnamed(m.rsq),
        },
        predict=partial(predictions, named_classes=True),
    )
}
FUNCTIONS = [
    Link(
        "randomForest",
        "randomForest",
        "formula data subset na.action xtest ytest ntree mtry weights replace classwt cutoff strata sampsize nodesize "
        "maxnodes importance localImp nPerm proximity oob.prox norm.votes do.trace keep.forest corr.bias "
        "keep.inbag ...",
        ignored="localImp=FALSE do.trace keep.forest keep.inbag",
        unsupported="xtest ytest weights cutoff strata nPerm norm.votes corr.bias",
        aliases=X_AND_Y,
    ),
    Link("importance", "randomForest", "x type scale", unnamed=1, result=from_rlearn),
    Picture("MDSplot", "randomForest", _proximity_map),
    Picture("varImpPlot", "randomForest", "var_imp_plot"),
]
CARET = {"rf": CaretMethod("rf", is_default=True)}
