"""Pruning a tree from `tree`, and cross-validating its size.

Parameters
----------
tree : fitted tree
    A model from `tree`.
k : number or numbers
    The cost of a leaf. One number gives the best subtree at that cost, and several a sequence.
best
    The number of leaves wanted. If the sequence skips that size, the next larger tree is given.
newdata : DataFrame
    Rows on which to score the sequence. The training rows still decide what is cut.
nwts : values
    The weights of the rows of `newdata`.
method
    What is weighed against size: the "deviance", or "misclass" for the number of wrong classes.
loss : matrix
    When wrong classes are counted, the cost of each mistake: a row for each true class, a column
    for each predicted one.
eps
    The probability given to a class in new rows that its leaf never saw.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, checked
from rlearn.arrays import Data, Floats, Integers, PerRow
from rlearn.core.call import spelling
from rlearn.core.copies import given_folds, origins
from rlearn.engines.cart.sequence import snipped, weakest_links
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.models.trees.deviance_model import DevianceTree
from rlearn.models.trees.inputs import per_class, predictors, response_and_weights
from rlearn.models.trees.tree import grower_of, tree_control
from rlearn.pairing import check_same_rows
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import vector_lines
from rlearn.report.numbers import format_numbers
from rlearn.running import each
from rlearn.syntax.nodes import Argument, Call
from rlearn.syntax.parser import parse

if TYPE_CHECKING:
    from plotnine import ggplot

Measure: TypeAlias = Literal["deviance", "misclass"]
Penalties: TypeAlias = float | Sequence[float] | np.ndarray | pd.Series
LossMatrix: TypeAlias = Sequence[Sequence[float]] | np.ndarray | pd.DataFrame


@record
class TreeSequence(Report):
    """Nested subtrees, from the whole tree down to its root.

    Attributes
    ----------
    size
        The number of leaves of each subtree.
    dev
        Its deviance, or its number of errors.
    k
        The cost of a leaf from which it is the best.
    """

    size: Integers
    dev: Floats
    k: Floats
    method: str

    def blocks(self) -> Iterator[Block]:
        for name, values in (("size", self.size), ("dev", self.dev), ("k", self.k)):
            yield from (f"${name}", *vector_lines(format_numbers(values)), "")
        yield f'$method\n[1] "{self.method}"\n\nattr(,"class")\n[1] "prune"         "tree.sequence"'

    def tidy(self) -> pd.DataFrame:
        """A row for each subtree."""
        return pd.DataFrame({"size": self.size, "dev": self.dev, "k": self.k})

    def plot(self) -> "ggplot":
        """The deviance or errors against the size, with a dashed line at the smallest of the best subtrees."""
        from rlearn.plots.curves import curve_plot

        table = self.tidy().sort_values("size").set_index("size")[["dev"]]
        measure = "Deviance" if self.method == "deviance" else "Misclassifications"
        titles = {"title": "The subtrees of a tree", "x": "Size (number of leaves)", "y": measure}
        return curve_plot(table, titles, mark=int(table["dev"].idxmin()))


def _loss_matrix(tree: DevianceTree, method: Measure, loss: LossMatrix | None) -> Floats | None:
    """The cost of each wrong class, or None to prune by deviance."""
    if not isinstance(tree, DevianceTree):
        raise ArgumentError(f"This needs a tree from tree(), not a {type(tree).__name__}. For rpart's, use prune().")
    if method == "deviance":
        if loss is not None:
            raise ArgumentError('loss is for method="misclass".')
        return None
    classes = len(tree.ylevels)
    if not classes:
        raise ArgumentError("A regression tree has no misclassifications. Use prune_tree.")
    if isinstance(loss, pd.DataFrame) and set(loss.index) == set(loss.columns) == set(tree.ylevels):
        loss = loss.loc[list(tree.ylevels), list(tree.ylevels)]
    return 1 - np.eye(classes) if loss is None else per_class(loss, (classes, classes), "loss")


def _penalties(k: Penalties) -> Floats:
    penalties = np.atleast_1d(np.asarray(k))
    if penalties.dtype.kind not in "iuf" or penalties.ndim > 1 or not len(penalties) or np.isnan(penalties).any():
        raise ArgumentError("k must be a number, or a list of numbers.")
    return penalties.astype(float)


def _new_rows(tree: DevianceTree, newdata: Data, nwts: PerRow | None) -> tuple[Floats, np.ndarray, Floats]:
    """The predictors, responses and weights. A row without a response has no weight."""
    frame, truth = tree.frame_for(newdata), tree.truth_in(newdata)
    weights = np.ones(len(truth)) if nwts is None else np.asarray(nwts)
    if weights.shape != truth.shape or weights.dtype.kind not in "iuf" or not (weights >= 0).all():
        raise ArgumentError(f"nwts must hold a weight, not negative, for each of the {len(truth):,} rows of newdata.")
    check_same_rows({"newdata": newdata, "nwts": nwts})
    y = pd.Index(tree.ylevels).get_indexer(truth) if tree.ylevels else truth.to_numpy(float)
    kept = slice(None) if frame.positions is None else frame.positions
    return predictors(frame)[1], y[kept], (weights * truth.notna().to_numpy())[kept]


def _snip(tree: DevianceTree, numbers: list[int]) -> DevianceTree:
    """The subtree, with the call that R shows for it."""
    if not numbers:
        return tree
    nodes = ", ".join(f"{number}L" for number in numbers)
    if len(numbers) > 1:
        is_run = set(np.diff(numbers).tolist()) in ({1}, {-1})
        nodes = f"{numbers[0]}:{numbers[-1]}" if is_run else f"c({nodes})"
    call = Call("snip.tree", (Argument("tree", spelling("tree", tree, {})), Argument("nodes", parse(nodes))))
    return replace(tree, root=snipped(tree.root, set(numbers)), snip_call=call)


@checked
def prune_tree(
    tree: DevianceTree,
    k: Penalties | None = None,
    best: Count | None = None,
    newdata: Data | None = None,
    nwts: PerRow | None = None,
    method: Measure = "deviance",
    loss: LossMatrix | None = None,
    eps: Proportion = 1e-3,
) -> DevianceTree | TreeSequence:
    """Cut a tree back to a size, or list its best subtrees.

    A large tree follows the noise of its training rows. Pruning removes, one after another, the
    branches that gain least for their number of leaves.

    Returns
    -------
    DevianceTree or TreeSequence
        A tree for `best` or a single `k`. Otherwise the sequence of subtrees.

    Notes
    -----
    In R: `prune.tree`, of the tree package.

    See Also
    --------
    cv_tree : Chooses the size.
    prune : The same for a model from `rpart`.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees, chapter 3.

    Examples
    --------
    >>> prune_tree(tree("Species ~ .", data("iris"))).size.tolist()
    [6, 5, 4, 3, 2, 1]
    """
    costs = _loss_matrix(tree, method, loss)
    if best is not None and k is not None:
        raise ArgumentError("Give either k or best, not both.")
    if nwts is not None and newdata is None:
        raise ArgumentError("nwts are the weights of newdata, which is not given.")
    subtrees = tree.subtrees_for(costs)
    if best is not None:
        if best > tree.size:
            warn(f"best is {best}, but the tree has only {tree.size} leaves, so it is left whole.")
        return _snip(tree, tree.snips_for(subtrees, int(np.count_nonzero(subtrees.size >= best)) - 1))
    penalties = subtrees.k if k is None else _penalties(k)
    steps = subtrees.at(penalties)
    if k is not None and len(steps) == 1:
        return _snip(tree, tree.snips_for(subtrees, steps[0]))
    rows = (tree.lines, *response_and_weights(tree.training)) if newdata is None else _new_rows(tree, newdata, nwts)
    totals = subtrees.totals(*tree.losses_for(*rows, costs, eps))
    return TreeSequence(size=subtrees.size[steps], dev=totals[steps], k=penalties, method=method)


@checked
def prune_misclass(
    tree: DevianceTree,
    k: Penalties | None = None,
    best: Count | None = None,
    newdata: Data | None = None,
    nwts: PerRow | None = None,
    loss: LossMatrix | None = None,
) -> DevianceTree | TreeSequence:
    """Cut a classification tree back by its number of wrong classes.

    It is `prune_tree` with method="misclass", for when only the predicted labels matter.

    Returns
    -------
    DevianceTree or TreeSequence
        A tree for `best` or a single `k`. Otherwise the sequence of subtrees.

    Notes
    -----
    In R: `prune.misclass`, of the tree package.

    See Also
    --------
    cv_tree : Chooses the size.
    prune_tree : Cuts by deviance.

    Examples
    --------
    >>> prune_misclass(tree("Species ~ .", data("iris")), best=3).size
    3
    """
    return prune_tree(tree, k, best, newdata, nwts, "misclass", loss)


def _folds(tree: DevianceTree, rand: PerRow | None, count: int, seed: int | None) -> Integers:
    """Each row's fold. R draws it for each row alone, so folds differ in size."""
    if rand is None:
        origin = origins(tree.training)
        return stream(seed).positions(count, int(origin.max()) + 1, replace=True)[origin]
    if np.shape(rand) != (len(tree.frame),) or pd.isna(np.asarray(rand)).any():
        raise ArgumentError(f"rand must give the fold of each of the {len(tree.frame):,} rows used.")
    check_same_rows({"rand": rand, "data": tree.frame.index})
    return given_folds(tree.training, pd.factorize(np.asarray(rand))[0])


@checked
def cv_tree(
    object: DevianceTree,
    rand: PerRow | None = None,
    fun: Callable[..., object] | None = None,
    k: Count = 10,
    *,
    method: Measure | None = None,
    loss: LossMatrix | None = None,
    eps: Proportion = 1e-3,
    seed: Seed | None = None,
) -> TreeSequence:
    """The cross-validated deviance, or number of errors, of each subtree of a tree.

    Choose the `size` with the least `dev`, and give it to `prune_tree` as `best`. As in R, each
    fold's tree is grown with the default settings.

    Parameters
    ----------
    object : fitted tree
        A model from `tree`.
    rand : values
        The fold of each row. By default the folds are drawn from R's random stream.
    fun : function
        `prune_tree`, which is the default, or `prune_misclass`. R's `FUN`.
    k
        The number of folds. R's `K`.

    Returns
    -------
    TreeSequence
        `dev` is summed over the held-out rows, which count once each. `plot` draws it against size.

    Notes
    -----
    In R: `cv.tree`, of the tree package.

    See Also
    --------
    prune_tree, prune_misclass : Cut the tree back to the chosen size.

    Examples
    --------
    >>> cv_tree(tree("Species ~ .", data("iris")), fun=prune_misclass, seed=1).size.tolist()
    [6, 4, 3, 2, 1]
    """
    pruner = "prune_tree" if fun is None else getattr(fun, "__name__", None)  # a port passes a namesake
    if pruner not in ("prune_tree", "prune_misclass") or (pruner == "prune_misclass" and method == "deviance"):
        raise ArgumentError("fun must be prune_tree, or prune_misclass without a method.")
    method = method or ("misclass" if pruner == "prune_misclass" else "deviance")
    costs = _loss_matrix(object, method, loss)
    object.training.require_validation()
    subtrees, folds = object.subtrees_for(costs), _folds(object, rand, k, seed)
    settings = tree_control()
    if object.training.request.arguments.keys() & {"control", "split", *settings}:
        warn(
            "As in R, cv_tree grows each fold's tree with the default settings, not those of this tree. "
            'To keep them, tune the size with train(method="tree").'
        )
    grower = grower_of(object.training, "deviance", settings["mincut"])[1]
    x, y, weights = grower.x, grower.criterion.y, grower.weights
    if np.ptp(folds[weights > 0]) == 0:
        raise DataError("All the rows are in one fold, so none is left to grow a tree on. Use more folds.")

    def held_out(fold: int) -> Floats:
        grown = replace(object, root=grower.grow(folds != fold, settings["minsize"], settings["mindev"]))
        own = weakest_links(grown.root, *grown.losses_for(x, y, weights * (folds != fold), costs))
        tested = (folds == fold) & (weights > 0)  # R counts each once, whatever its weight
        return own.totals(*grown.losses_for(x, y, tested.astype(float), costs, eps))[own.at(subtrees.k)]

    dev = np.sum(each(held_out, np.unique(folds), "Cross-validating", grower.compiled), axis=0)
    return TreeSequence(size=subtrees.size, dev=dev, k=subtrees.k, method=method)
