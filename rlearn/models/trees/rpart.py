"""Growing a tree: `rpart` and its controls.

Parameters
----------
minsplit
    The fewest rows that a node needs to be split: by default 20, or three times `minbucket`.
minbucket
    The fewest rows in a leaf: by default a third of `minsplit`.
cp
    The share of the root's error that a split must remove. A smaller one grows a larger tree.
maxcompete
    How many runner-up splits `summary` shows for each node. They do not change the tree.
maxsurrogate
    How many stand-in splits each node keeps, for rows that lack its own variable.
usesurrogate
    Where such a row goes. 0: it stops there. 1: it follows the stand-ins, and stops if it lacks
    those too. 2: it then goes with the majority.
xval : int or values
    The number of folds of the cross-validation in `printcp`, or each row's fold. 0 skips it.
surrogatestyle
    How stand-ins are ranked: 0 by the number of rows that they send the right way, 1 by the share
    among the rows that have their variable.
maxdepth
    The most questions between the root and a leaf.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegativeInt, Range, checked, passes_on
from rlearn.arrays import Data, Integers, PerRow
from rlearn.core.call import spelling
from rlearn.core.copies import given_folds, random_folds
from rlearn.core.method import Method
from rlearn.core.request import Request, Training
from rlearn.core.tuning import Path, Tuning, with_parameters
from rlearn.engines.cart.growth import Grower, Limits
from rlearn.errors import ArgumentError, DataError
from rlearn.models.trees.inputs import criterion_of, predictors, unordered_levels, without_rows
from rlearn.models.trees.model import Growth, Tree
from rlearn.pairing import check_same_rows
from rlearn.random.stream import Seed, stream

Depth: TypeAlias = Annotated[int, Range(1, 30)]
Complexity: TypeAlias = Annotated[float, Range(-1, 1e300)]


@checked
def rpart_control(
    minsplit: NonNegativeInt | None = None,
    minbucket: Count | None = None,
    cp: Complexity = 0.01,
    maxcompete: NonNegativeInt = 4,
    maxsurrogate: NonNegativeInt = 5,
    usesurrogate: Literal[0, 1, 2] = 2,
    xval: Any = 10,
    surrogatestyle: Literal[0, 1] = 0,
    maxdepth: Depth = 30,
) -> dict[str, Any]:
    """The settings that decide how far `rpart` grows a tree.

    A node is split only if it has `minsplit` rows, leaves `minbucket` on each side, and lowers the
    error by the share `cp`.

    Returns
    -------
    dict
        Every setting, to pass as `control`.

    Notes
    -----
    In R: `rpart.control`, of the rpart package.

    See Also
    --------
    rpart : Grows the tree.

    Examples
    --------
    >>> rpart_control(minsplit=10)["minbucket"]
    3
    """
    if minsplit is None:
        minsplit = 20 if minbucket is None else 3 * minbucket
    sizes = {"minsplit": minsplit, "minbucket": minbucket or max(1, round(minsplit / 3)), "cp": cp}
    rivals = {"maxcompete": maxcompete, "maxsurrogate": maxsurrogate, "usesurrogate": usesurrogate}
    return sizes | rivals | {"surrogatestyle": surrogatestyle, "maxdepth": maxdepth, "xval": xval}


def _folds(xval: Any, training: Training, seed: int | None) -> Integers | None:
    frame, rows = training.frame, len(training.frame)
    if np.ndim(xval) == 1 and len(xval) in (rows, len(frame.all_rows)):
        given = np.asarray(xval)
        if len(given) == len(frame.all_rows):
            check_same_rows({"xval": xval, "data": frame.all_rows})
            given = given if frame.positions is None else given[frame.positions]
        folds = pd.factorize(given_folds(training, given))[0]
        if folds.min() == 0 < folds.max():
            return folds
    elif isinstance(xval, int | float | np.number) and float(xval).is_integer() and (xval == 0 or xval > 1):
        return random_folds(training, min(int(xval), rows), stream(seed)) if xval and rows > 1 else None
    raise ArgumentError(f"xval must be 0, a number of folds from 2 up, or the fold of each of the {rows:,} rows used.")


def _learn(
    training: Training,
    *,
    parms: Any = None,
    control: Any = None,
    minsplit: NonNegativeInt | None = None,
    minbucket: Count | None = None,
    cp: Complexity | None = None,
    maxcompete: NonNegativeInt | None = None,
    maxsurrogate: NonNegativeInt | None = None,
    usesurrogate: Literal[0, 1, 2] | None = None,
    xval: Any = None,
    surrogatestyle: Literal[0, 1] | None = None,
    maxdepth: Depth | None = None,
    seed: Seed | None = None,
) -> Tree:
    given = dict(locals())
    if not isinstance(control, Mapping | None):
        raise ArgumentError("control must come from rpart_control(), or be a dict of its arguments.")
    direct = {name: given[name] for name in rpart_control() if given[name] is not None}
    settings = rpart_control(**{**(control or {}), **direct})
    variables, x = predictors(training.frame)
    blank = np.asarray(np.isnan(x).all(axis=0))
    if blank.all():
        raise DataError("Every predictor is missing in every row, so there is nothing to split on.")
    if blank.any():
        training, x = without_rows(training, blank), np.ascontiguousarray(x[:, ~blank])
    criterion = criterion_of(training, parms)
    limits = Limits(**{field.name: settings[field.name] for field in fields(Limits)})
    folds = _folds(settings["xval"], training, seed)
    if not training.can_validate:
        if "xval" in direct and folds is not None:
            training.require_validation()
        folds = None
    if folds is not None and np.ptp(folds[criterion.weights > 0]) == 0:
        raise DataError("All the weight is in one fold, so the tree cannot be cross-validated. Use xval=0.")
    grower = Grower(x, unordered_levels(variables, criterion.width), criterion, limits)
    root = grower.grow(settings["cp"])
    growth = Growth(root, settings["cp"], criterion, folds, grower)
    return Tree(training=training, root=root, variables=variables, control=settings, cp=settings["cp"], growth=growth)


def _grid(training: Training, length: int) -> dict[str, Any]:
    """caret's: the largest values of the full tree's table, or an even sequence if it has too few."""
    values = with_parameters(training, {"cp": 0, "xval": 0}).learn().cptable["CP"].to_numpy()
    return {"cp": values[:length] if len(values) >= length else np.linspace(values.min(), values.max(), length)}


def _bare_tree(training: Training) -> dict[str, Any]:
    """A fold's tree is never shown, so it needs no rival splits, and surrogates only if some row could follow one."""
    complete = all(isinstance(x, np.ndarray) and not np.isnan(x).any() for x in training.frame.columns.values())
    return {"xval": 0, "maxcompete": 0} | ({"maxsurrogate": 0} if complete else {})


_TUNING = Tuning(
    _grid,
    simpler_when_large=("cp", "minsplit", "minbucket"),
    path=Path("cp", min),
    while_resampling=_bare_tree,
    caret_title="CART",
    caret_steps=("dummies",),  # caret gives every method the indicator columns of factors, which changes a tree
)
RPART = Method(
    "rpart",
    "Decision tree",
    _learn,
    ("regression", "classification"),
    ("weights",),
    call_order=("formula", "data", "weights", "subset", "na_action", "method", "parms", "control"),
    keeps_missing=True,
    tuning=_TUNING,
)


@checked
@passes_on(rpart_control)
def rpart(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    method: Literal["class", "anova"] | None = None,
    *,
    parms: Mapping[str, Any] | None = None,
    control: Mapping[str, Any] | None = None,
    seed: Seed | None = None,
    env: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Tree:
    """A classification or regression tree.

    It splits the rows in two by the question that best separates the response, and splits each part
    again. A leaf predicts its commonest class or its mean. Trees are easy to read and need no
    scaling, but a small change in the data can give quite another tree.

    Parameters
    ----------
    na_action
        By default, rows with some predictors missing are kept, and follow surrogate splits. "omit"
        and "exclude" leave them out, and "fail" raises an error.
    method
        "class" for a classification, "anova" for a regression. By default the response's type
        decides.
    parms : dict
        For classes, it may hold "split" ("gini" or "information"), "prior" (a probability for each
        class) and "loss" (the cost of each mistake, with a row for each true class).
    control : dict
        Several settings together, from `rpart_control`. They may also be given directly.

    Returns
    -------
    Tree
        Draw it with `rpart_plot`. `predict` gives the probabilities of the classes or the means,
        and with type="class" the labels.

    Notes
    -----
    In R: `rpart`, of the rpart package.

    See Also
    --------
    printcp : Shows which size of tree predicts best.
    prune : Cuts the tree back.
    random_forest : Averages many trees, and usually predicts better.

    Examples
    --------
    >>> tree = rpart("Species ~ .", data("iris"))
    >>> tree.nodes["var"].tolist()
    ['Petal.Length', '<leaf>', 'Petal.Width', '<leaf>', '<leaf>']
    """
    task = {"class": "classification", "anova": "regression", None: None}[method]
    given = {"weights": weights, "subset": subset, "na_action": na_action, "parms": parms, "control": control}
    request = Request.read(RPART, formula, data, {"task": task, **given, **settings, "seed": seed, "env": env})
    shown = {} if method is None else {"method": spelling("method", method, {})}
    return replace(request, spelled=request.spelled | shown).run()
