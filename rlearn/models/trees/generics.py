"""R's functions of a fitted tree."""

from typing import TYPE_CHECKING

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

    >>> printcp(rpart("Species ~ .", data("iris"))).table["nsplit"].tolist()
    [0, 1, 2]
    """
    return ComplexityTable(tree=_tree(x, "printcp"), digits=digits or settings.fewer_digits(2))


@checked
def plotcp(x: Tree, minline: bool = True) -> "ggplot":
    """Cross-validated error against `cp`. With `minline`, a line marks one standard error above the least.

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
    """The subtree whose splits each lower the relative error by more than `cp`. Nothing is fitted again.

    >>> len(prune(rpart("Species ~ .", data("iris")), cp=0.45).nodes)
    3
    """
    return _tree(tree, "prune").prune(cp)


@checked
def rpart_plot(x: Tree, main: str | None = None, digits: Count = 2) -> "ggplot":
    """Draw a tree. A box shows the mean, or the class and probabilities, and the share of rows. Yes goes left.

    With two classes the probability is that of the second. A cut gets more than `digits` where the data need them.

    >>> picture = rpart_plot(rpart("Species ~ .", data("iris")))
    """
    return _tree(x, "rpart_plot").plot(main, digits)


@checked
def rpart_rules(x: Tree, cover: bool = False, digits: Count = 2) -> Rules:
    """The rule of each leaf, and with `cover` its share of the rows.

    >>> rpart_rules(rpart("mpg ~ cyl + hp", data("mtcars")))
    mpg   rule
    13.4  when cyl >= 5 & hp >= 193
    18.3  when cyl >= 5 & hp < 193
    26.7  when cyl < 5
    """
    return leaf_rules(_tree(x, "rpart_rules"), cover, digits)
