"""R's functions of a fitted tree.

Parameters
----------
x, tree : fitted tree
    The result of `rpart`.
"""

from typing import TYPE_CHECKING, Literal

from rlearn.arguments import Count, checked
from rlearn.errors import ArgumentError
from rlearn.models.trees.model import Tree
from rlearn.models.trees.reports import ComplexityTable
from rlearn.models.trees.rules import Rules, leaf_rules
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot


def _tree(model: object, function: str) -> Tree:
    if not isinstance(model, Tree):
        raise ArgumentError(f'{function}() needs a tree from rpart() or method="rpart", not a {type(model).__name__}.')
    return model


@checked
def printcp(x: Tree, digits: Count | None = None) -> ComplexityTable:
    """The table of a tree's subtrees, with their cross-validated errors.

    "rel error" is the error on the training rows as a share of the root's, and always falls.
    "xerror" is the same on held-out rows, with the standard error "xstd". Prune at the "CP" of a
    row whose "xerror" is the least, or near it.

    Parameters
    ----------
    digits
        The significant digits to print.

    Returns
    -------
    ComplexityTable
        It prints as R's does.

    Notes
    -----
    In R: `printcp`, of the rpart package.

    See Also
    --------
    plotcp : The same as a picture.
    prune : Cuts the tree back to the chosen `cp`.

    Examples
    --------
    >>> printcp(rpart("Species ~ .", data("iris"))).table["nsplit"].tolist()
    [0, 1, 2]
    """
    return ComplexityTable(tree=_tree(x, "printcp"), digits=digits or settings.fewer_digits(2))


@checked
def plotcp(x: Tree, minline: bool = True) -> "ggplot":
    """Draw a tree's cross-validated error against `cp`, to choose its size.

    The error usually falls, and then flattens or rises. A common choice is the leftmost point below
    the line: the smallest tree that is about as good as the best.

    Parameters
    ----------
    minline
        Whether to draw the line, one standard error above the least error.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `plotcp`, of the rpart package.

    See Also
    --------
    printcp : The same as numbers.
    prune : Cuts the tree back to the chosen `cp`.

    Examples
    --------
    >>> picture = plotcp(rpart("Species ~ .", data("iris")))
    """
    from rlearn.plots.complexity import complexity_plot

    tree = _tree(x, "plotcp")
    tree.training.require_validation()
    table = tree.cptable
    if "xerror" not in table:
        raise ArgumentError(
            "The tree was grown with xval=0, so it has no cross-validated errors. Grow it with xval=10."
        )
    return complexity_plot(table, minline)


@checked
def prune(tree: Tree, cp: float) -> Tree:
    """Cut a tree back, so that it follows the noise of its training rows less.

    It keeps the subtree whose splits each lower the relative error by more than `cp`. Nothing is
    fitted again.

    Parameters
    ----------
    cp
        The price of a split, usually read from `printcp`. A larger one leaves a smaller tree.

    Returns
    -------
    Tree
        The smaller tree. The one that you gave is not changed.

    Notes
    -----
    In R: `prune`, of the rpart package.

    See Also
    --------
    printcp : The error at each `cp`.
    prune_tree : The same for a model from `tree`.

    Examples
    --------
    >>> len(prune(rpart("Species ~ .", data("iris")), cp=0.45).nodes)
    3
    """
    return _tree(tree, "prune").prune(cp)


@checked
def rpart_plot(
    x: Tree, main: str | None = None, digits: Count = 2, *, type: int = 2, extra: int | Literal["auto"] = "auto"
) -> "ggplot":
    """Draw a decision tree as boxes and branches.

    Start at the top, and go left where the answer is yes. A box shows the prediction for the rows
    that reach it. Its colour gives the class, and is deeper for a surer class or a higher mean.

    Parameters
    ----------
    x : fitted tree
        The result of `rpart`.
    digits
        The digits of probabilities and cuts. A cut gets more where the data need them.
    type
        The layout. 2: a box for every node, with its question below; 1: with its question above;
        0: boxes for the leaves only. 4: a box for every node, and a condition on every branch;
        3: the same with boxes for the leaves only; 5: inner boxes name the variable.
    extra
        What a box shows beside the prediction. 0: nothing; 1: the number of rows, by class;
        2: rows classified rightly, out of all; 3: wrongly; 4: each class's probability; 6: the
        second class's; 8: the predicted class's; 9 and 10: as 4 and 6, but as shares of all rows.
        5, 7 and 11 are 4, 6 and 10 without the class. Add 100 for the node's share of the rows.
        "auto" is 100 for a regression, 106 for two classes, 104 for up to five, and 108 for more.

    Returns
    -------
    ggplot
        A plotnine plot, whose size grows with the tree.

    Notes
    -----
    In R: `rpart.plot::rpart.plot`.

    See Also
    --------
    rpart_rules : The same tree as sentences.
    prune : Cut a large tree back.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984). Classification and Regression Trees.

    Examples
    --------
    >>> tree = rpart("Species ~ .", data("iris"))
    >>> picture = rpart_plot(tree)
    >>> picture = rpart_plot(tree, type=4, extra=101)
    """
    return _tree(x, "rpart_plot").plot(main, digits, type=type, extra=extra)


@checked
def rpart_rules(x: Tree, cover: bool = False, digits: Count = 2) -> Rules:
    """Write a tree as rules, one for each leaf.

    A rule gives the leaf's prediction, and the conditions that a row must meet to reach it.

    Parameters
    ----------
    cover
        Whether to add each leaf's share of the rows.
    digits
        The digits of the numbers. A cut gets more where the data need them.

    Returns
    -------
    Rules
        It prints a line for each leaf.

    Notes
    -----
    In R: `rpart.rules`, of the rpart.plot package.

    See Also
    --------
    rpart_plot : The same tree as a picture.

    Examples
    --------
    >>> rpart_rules(rpart("mpg ~ cyl + hp", data("mtcars")))
    mpg   rule
    13.4  when cyl >= 5 & hp >= 193
    18.3  when cyl >= 5 & hp < 193
    26.7  when cyl < 5
    """
    return leaf_rules(_tree(x, "rpart_rules"), cover, digits)
