"""Growing a tree by deviance: `tree` and its controls.

Parameters
----------
mincut
    The fewest rows on either side of a cut, or the least weight for a split of a factor. By default
    5, or half of `minsize` if that is less.
minsize
    The least size of a node that is split. By default 10, or twice `mincut` if that is more.
mindev
    The share of the root's deviance, or Gini's index, that a split must remove: 0.01 unless given.
    A smaller one grows a larger tree.

References
----------
Ripley (1996), Pattern Recognition and Neural Networks, chapter 7.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from rlearn.arguments import Count, Range, checked
from rlearn.arrays import Data, PerRow
from rlearn.core.call import spelling
from rlearn.core.method import Method
from rlearn.core.request import SUPERVISED, Request, Training
from rlearn.core.tuning import Path, Tuning
from rlearn.engines.cart.criteria import Means
from rlearn.engines.cart.deviance import DevianceGrower, Multinomial
from rlearn.errors import ArgumentError, DataError
from rlearn.models.trees.deviance_model import DevianceTree
from rlearn.models.trees.inputs import Variable, predictors, response_and_weights, unordered_levels, without_rows

Amount: TypeAlias = Annotated[float, Range(0, 1e300)]
Criterion: TypeAlias = Literal["deviance", "gini"]


@checked
def tree_control(
    nobs: Count | None = None,  # noqa: ARG001
    mincut: Amount | None = None,
    minsize: Amount | None = None,
    mindev: Amount = 0.01,
) -> dict[str, float]:
    """The settings that decide how far `tree` grows a tree.

    Parameters
    ----------
    nobs
        The number of rows, which R needs to reserve memory. It has no bearing on the tree, and may
        be left out.

    Returns
    -------
    dict
        Every setting, to pass as `control`.

    Notes
    -----
    In R: `tree.control`, of the tree package.

    See Also
    --------
    tree : Grows the tree.

    Examples
    --------
    >>> tree_control(mincut=10)
    {'mincut': 10.0, 'minsize': 20.0, 'mindev': 0.01}
    """
    if minsize is None:
        minsize = 10 if mincut is None else max(10, 2 * mincut)
    if mincut is None:
        mincut = min(5, minsize // 2)
    if mincut > minsize / 2:
        raise ArgumentError(f"mincut is {mincut:g}, but cannot be more than half of minsize, which is {minsize:g}.")
    return {"mincut": max(1, mincut), "minsize": max(2, minsize), "mindev": mindev}


def grower_of(training: Training, split: Criterion, mincut: float) -> tuple[tuple[Variable, ...], DevianceGrower]:
    """The variables, and what grows trees on them. Like R's tree, it takes no notice of the order of levels."""
    found, x = predictors(training.frame)
    variables = tuple(Variable(variable.name, variable.levels, logical=variable.logical) for variable in found)
    y, weights = response_and_weights(training)
    if split == "gini" and training.classes is None:
        raise ArgumentError('split="gini" is for classes. Leave it out, or put factor() around the response.')
    if split == "gini" and np.isnan(x).any():
        raise DataError('split="gini" cannot use rows with missing values. Use na_action="omit".')
    criterion: Means | Multinomial = Means(y, weights)
    if training.classes is not None:
        criterion = Multinomial.of(y, weights, len(training.classes), split == "deviance")
    return variables, DevianceGrower(x, unordered_levels(variables, criterion.width), criterion, math.ceil(mincut))


def _learn(
    training: Training,
    *,
    control: Any = None,
    split: Criterion = "deviance",
    mincut: Amount | None = None,
    minsize: Amount | None = None,
    mindev: Amount | None = None,
    size: Count | None = None,
    na_pass: bool = False,
) -> DevianceTree:
    """A classification or regression tree, grown by splits that lower the deviance most.

    Parameters
    ----------
    size
        The number of leaves to which the grown tree is cut back. By default it is left whole.
    na_pass
        Whether a row that lacks a predictor goes down the tree as far as it can.
    """
    if not isinstance(control, Mapping | None):
        raise ArgumentError("control must come from tree_control(), or be a dict of its arguments.")
    direct = {"mincut": mincut, "minsize": minsize, "mindev": mindev}
    settings = tree_control(**{**(control or {}), **{name: v for name, v in direct.items() if v is not None}})
    if not na_pass:
        training = without_rows(training, np.asarray(np.isnan(predictors(training.frame)[1]).any(axis=0)))
    variables, grower = grower_of(training, split, settings["mincut"])
    root = grower.grow(np.ones(len(training.frame), bool), settings["minsize"], settings["mindev"])
    model = DevianceTree(training=training, root=root, variables=variables)
    return model if size is None else next(model.path_for(training.frame, [size]))


def _grid(training: Training, length: int) -> dict[str, Any]:
    """Numbers of leaves, evenly spaced up to that of the whole tree."""
    whole = training.learn().size
    return {"size": np.unique(np.linspace(whole, min(2, whole), length).round().astype(int))}


TREE = Method(
    "tree",
    "Tree by deviance",
    _learn,
    SUPERVISED,
    ("weights",),
    call_order=("formula", "data", "weights", "subset", "na_action", "control", "split"),
    keeps_missing=True,
    tuning=Tuning(_grid, simpler_when_large=("mincut", "minsize", "mindev"), path=Path("size", lambda _: 2**31)),
)


@checked
def tree(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail", "pass"] | None = None,
    control: Mapping[str, float] | None = None,
    *,
    split: Criterion | None = None,
    mincut: Amount | None = None,
    minsize: Amount | None = None,
    mindev: Amount | None = None,
    env: Mapping[str, Any] | None = None,
) -> DevianceTree:
    """A classification or regression tree, grown by deviance.

    It splits the rows in two by the question that lowers the deviance most, and splits each part
    again. A leaf predicts its commonest class or its mean. This is the tree of the labs in An
    Introduction to Statistical Learning.

    Parameters
    ----------
    formula : str
        The response and the predictors, joined by +. A response of classes gives a classification.
    weights : str or values
        How many observations each row stands for. The size of a node is the sum of its weights.
    control : dict
        `mincut`, `minsize` and `mindev` together, from `tree_control`.
    na_action
        Incomplete rows are left out. With "pass", a row that lacks a predictor goes down the tree
        as far as it can.
    split
        What a split lowers: the "deviance", which is the default, or "gini" for Gini's index.

    Returns
    -------
    DevianceTree
        `plot` draws it. `predict` gives the probabilities of the classes or the means, and with
        type="class" the labels.

    Notes
    -----
    In R: `tree`, of the tree package.

    See Also
    --------
    cv_tree : Shows which size of tree predicts best.
    prune_tree : Cuts the tree back.
    rpart : A tree that cross-validates itself and handles missing values.

    References
    ----------
    Ripley (1996), Pattern Recognition and Neural Networks, chapter 7.

    Examples
    --------
    >>> tree("Species ~ .", data("iris")).size
    6
    """
    given = {name: value for name, value in locals().items() if name not in ("formula", "data") and value is not None}
    if na_action != "pass":
        return TREE.fit(formula, data, **given)
    request = Request.read(TREE, formula, data, given | {"na_action": None})
    shown = request.spelled | {"na_action": spelling("na_action", na_action, {})}
    return replace(request, arguments=request.arguments | {"na_pass": True}, spelled=shown).run()
