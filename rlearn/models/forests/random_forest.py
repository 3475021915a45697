"""Random forests, as R's `randomForest`.

References
----------
Breiman (2001), Random forests, Machine Learning 45.
"""

import functools
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, Integers, PerRow
from rlearn.core.copies import origins
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel
from rlearn.core.preparation import UNVALIDATED
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Tuning
from rlearn.engines.forest import MOST_ROWS, Grower
from rlearn.errors import ArgumentError, FormulaError, LimitError, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula
from rlearn.language.text import level_text
from rlearn.models.forests import growing
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot


_MOST_TREES, _MOST_TREE_ROWS = 100_000, 500_000_000
_MOST_PROXIMITY_ROWS = 10_000


@record
class RandomForest(SupervisedModel):
    """A forest. Whatever it says of its training rows comes from the trees that did not see them.

    Attributes
    ----------
    predicted
        Each training row's out-of-bag prediction.
    confusion
        For classes, the true against the out-of-bag ones, with each class's error rate.
    err_rate
        For classes, the out-of-bag error rates as trees are added.
    votes
        For classes, each row's share of out-of-bag votes for each.
    mse
        For a regression, the out-of-bag mean squared error as trees are added.
    rsq
        The share of the variance that this leaves explained.
    proximity
        If asked for, the share of trees that put each pair of rows in one leaf.
    """

    type_aliases: ClassVar[Mapping[str, str]] = {"response": "class", "votes": "vote"}

    ntree: int
    mtry: int
    xnames: list[str]
    batches: list[growing.Batch]
    oob_tally: Floats
    oob_counts: Integers
    errors: Floats
    stream_seed: int
    shows_permutation: bool
    oob_prox: bool | None = None  # None if proximities were not asked for

    @property
    def type(self) -> str:
        return self.task

    @property
    def oob_times(self) -> pd.Series:
        return self.frame.label(self.oob_counts.copy())

    @property
    def predicted(self) -> pd.Series:
        return self.fitted()

    @property
    def votes(self) -> pd.DataFrame:
        """Each class's share of the out-of-bag votes."""
        self._require("classification", "votes")
        return self.predictions_for("prob", None)

    @property
    def err_rate(self) -> pd.DataFrame:
        """The out-of-bag error after each tree, overall and by class."""
        self._require("classification", "err_rate")
        self.training.require_validation()
        return pd.DataFrame(self.errors, columns=["OOB", *self.classes.levels], copy=True)

    @property
    def confusion(self) -> pd.DataFrame:
        """Observed classes in rows, out-of-bag predictions in columns."""
        self._require("classification", "confusion")
        self.training.require_validation()
        levels, seen = list(self.classes.levels), self.oob_counts > 0
        counts = np.zeros((len(levels), len(levels)), np.int64)
        np.add.at(counts, (self.training.outcome.codes[seen], self.oob_tally[seen].argmax(axis=1)), 1)
        return pd.DataFrame(counts, levels, levels).assign(**{"class.error": self.errors[-1, 1:]})

    @property
    def mse(self) -> Floats:
        """The out-of-bag mean squared error after each tree."""
        self._require("regression", "mse")
        self.training.require_validation()
        return self.errors[:, 0].copy()

    @property
    def rsq(self) -> Floats:
        self._require("regression", "rsq")
        return 1 - self.mse / (self.training.y.var() or np.nan)

    @functools.cached_property
    def _proximities(self) -> Floats:
        return growing.proximities(self.batches, growing.predictors(self.frame)[0], bool(self.oob_prox))

    @property
    def proximity(self) -> pd.DataFrame | None:
        """For each pair of training rows, the share of trees that put both in one leaf. None unless asked for."""
        if self.oob_prox is None:
            return None
        if len(self.frame) > _MOST_PROXIMITY_ROWS:
            raise LimitError(
                f"Proximities are for at most {_MOST_PROXIMITY_ROWS:,} rows, not {len(self.frame):,}. Use a sample."
            )
        return pd.DataFrame(self._proximities, self.frame.index, self.frame.index, copy=True)

    def _require(self, task: str, field: str) -> None:
        if self.task != task:
            other = "mse or rsq" if self.task == "regression" else "err_rate or confusion"
            raise ArgumentError(f"Only a {task} forest has {field}. For this {self.task}, use {other}.")

    def blocks(self) -> Iterator[Block]:
        yield (
            f"\nCall:\n {' '.join(self.call.splitlines())} \n"
            f"               Type of random forest: {self.task}\n"
            f"                     Number of trees: {self.ntree}\n"
            f"No. of variables tried at each split: {self.mtry}\n"
        )
        if not self.training.can_validate:
            yield UNVALIDATED
        elif self.task == "regression":
            yield f"          Mean of squared residuals: {format_number(self.mse[-1])}"
            yield f"                    % Var explained: {format_number(round(100 * self.rsq[-1], 2))}"
        else:
            yield f"        OOB estimate of  error rate: {format_number(round(100 * self.errors[-1, 0], 2))}%"
            yield "Confusion matrix:"
            yield frame_layout(self.confusion)

    def summary(self) -> "ForestSummary":
        """The printout, the size of the trees, and the variables in order of importance."""
        table = self.importance()
        table = table.sort_values(table.columns[-1], ascending=False)
        leaves = sum(int((batch.trees.variable < 0).sum()) for batch in self.batches) / self.ntree
        return ForestSummary(model=self, leaves=leaves, importance=table)

    @functools.cached_property
    def _permutation(self) -> tuple[Floats, Floats]:
        x = growing.predictors(self.frame)[0]
        return growing.permutation_importance(self.batches, x, *_target(self.training), self.stream_seed)

    def importance(self, type: Literal[1, 2] | None = None, scale: bool = True) -> pd.DataFrame:
        """Type 1 is the rise in error when a variable is shuffled, over its standard error if `scale`.

        Type 2 is the decrease in node impurity. The default is both if the fit had importance=True, else type 2.
        """
        regression = self.task == "regression"
        purity = sum(batch.purity for batch in self.batches) / self.ntree
        table = pd.DataFrame({"IncNodePurity" if regression else "MeanDecreaseGini": purity}, self.xnames)
        if type == 2 or (type is None and not self.shows_permutation):
            return table
        mean, error = self._permutation
        names = ["%IncMSE"] if regression else [*self.classes.levels, "MeanDecreaseAccuracy"]
        rises = pd.DataFrame(mean / np.where(scale & (error > 0), error, 1), self.xnames, names)
        return rises.iloc[:, -1:] if type == 1 else pd.concat([rises, table], axis=1)

    def _tally(self, frame: ModelFrame) -> tuple[Floats, Floats | int]:
        """Votes or summed predictions, and the number of trees behind them."""
        if frame is self.frame:
            return self.oob_tally, np.where(self.oob_counts > 0, self.oob_counts, np.nan)[:, None]
        return growing.tally_of(self.batches, growing.predictors(frame)[0], _target(self.training)[1]), self.ntree

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        return np.divide(*self._tally(frame))

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.probabilities_for(frame)[:, 0]

    def predictions_for(self, type: str, newdata: Data | None) -> Any:
        predicted = super().predictions_for(type, newdata)
        if type == "class" and newdata is None and not self.oob_counts.all():
            return predicted.where(self.oob_times.to_numpy() > 0)
        return predicted

    def predict(self, newdata: Data | None = None, type: str | None = None, norm_votes: bool = True) -> Any:
        """Predictions of type "response", "prob" or "vote" (counts, unless `norm_votes`); out of bag by default."""
        kind = self._prediction_type(type, *(() if self.task == "regression" else ("vote",)))
        if kind == "vote" and not norm_votes:
            frame = self.frame_for(newdata)
            return frame.label(self._tally(frame)[0].astype(np.int64), self.classes.levels)
        return self.predictions_for("prob" if kind == "vote" else kind, newdata)

    def plot(self) -> "ggplot":
        """The out-of-bag error against the number of trees."""
        from rlearn.plots.forest import error_plot

        if self.task == "regression":
            return error_plot(pd.DataFrame({"OOB": self.mse}), "Out-of-bag mean squared error")
        return error_plot(self.err_rate, "Out-of-bag error rate")

    def tidy(self) -> pd.DataFrame:
        """A row for each variable, with its importance."""
        return self.importance().rename_axis("term").reset_index()

    def _figures(self) -> dict[str, Any]:
        size = {"ntree": self.ntree, "mtry": self.mtry}
        if not self.training.can_validate:
            return size
        if self.task == "regression":
            return size | {"mse": self.mse[-1], "rsq": self.rsq[-1]}
        return size | {"oob.error": self.errors[-1, 0]}


@record
class ForestSummary(Report):
    """A forest's errors, mean number of leaves, and importance table."""

    model: RandomForest
    leaves: float
    importance: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        yield from self.model.blocks()
        yield f"\nRows: {self.model.nobs()}   Leaves per tree: {self.leaves:.1f}\n\nVariable importance:"
        yield frame_layout(self.importance, 4)


def _target(training: Training) -> tuple[np.ndarray, int]:
    """The response, and the number of classes: 0 for a regression."""
    if training.classes is None:
        return training.y, 0
    return training.outcome.codes.astype(np.int64), len(training.classes)


def _strata(y: np.ndarray, classes: int, sampsize: Any, replace: bool) -> list[tuple[Integers, int]]:
    """The groups of rows that each tree samples, and how many from each."""
    if sampsize is None:
        sampsize = len(y) if replace else math.ceil(0.632 * len(y))
    sizes = np.ravel(sampsize)
    if sizes.dtype.kind not in "iuf" or not len(sizes) or len(sizes) not in (1, classes) or not (sizes >= 1).all():
        raise ArgumentError("sampsize must be a number of at least 1, or a list with one for each class.")
    groups = [np.arange(len(y))] if len(sizes) == 1 else [np.flatnonzero(y == k) for k in range(classes)]
    for rows, size in zip(groups, sizes, strict=True):
        if size > (len(y) if replace and len(rows) else len(rows)):
            raise ArgumentError(f"sampsize asks for {size:g} of only {len(rows):,} rows. Make it smaller.")
    return [(rows, int(size)) for rows, size in zip(groups, sizes, strict=True)]


def _priors(training: Training, classwt: Any) -> Floats | None:
    if classwt is None:
        return None
    if training.classes is None:
        raise ArgumentError("classwt is for a classification. Leave it out, or put factor() around the response.")
    levels = list(training.classes.levels)
    if isinstance(classwt, Mapping):
        by_name = {level_text(name): weight for name, weight in classwt.items()}
        classwt = [by_name[level] for level in levels] if by_name.keys() == set(levels) else ()
    priors = np.ravel(classwt)
    if priors.dtype.kind not in "iuf" or len(priors) != len(levels) or not (np.isfinite(priors) & (priors > 0)).all():
        raise ArgumentError(f"classwt must hold a positive number for each class: {listing(levels)}.")
    return priors.astype(float)


def _learn(
    training: Training,
    *,
    ntree: Count = 500,
    mtry: Count | None = None,
    replace: bool = True,
    classwt: Any = None,
    sampsize: Any = None,
    nodesize: Count | None = None,
    maxnodes: Count | None = None,
    importance: bool = False,
    proximity: bool = False,
    oob_prox: bool = True,
    seed: Seed | None = None,
) -> RandomForest:
    x, unordered = growing.predictors(training.frame)
    names = list(training.frame.to_pandas().columns[1:])
    y, classes = _target(training)
    if not names:
        raise FormulaError('A forest needs at least one predictor, as in "y ~ x".')
    if len(y) > MOST_ROWS or ntree > _MOST_TREES or ntree * len(y) > _MOST_TREE_ROWS:
        raise LimitError(f"{ntree:,} trees on {len(y):,} rows are too many. Use fewer trees or a sample of the rows.")
    if not classes and len(np.unique(y)) <= 5:
        warn("The response has five or fewer unique values. For a classification, wrap it in factor().")
    mtry = mtry or max(1, math.isqrt(len(names)) if classes else len(names) // 3)
    if mtry > len(names):
        warn(f"mtry is {mtry}, above the number of predictors, so it was reset to {len(names)}.")
        mtry = len(names)
    strata = _strata(y, classes, sampsize, replace)
    stream_seed = int(stream(seed).integer_seed())
    grower = Grower(
        x, unordered, y, classes, mtry, nodesize or (1 if classes else 5), maxnodes, _priors(training, classwt)
    )
    batches = growing.grow(grower, ntree, strata, origins(training), replace, stream_seed)
    tally, times, errors = growing.out_of_bag(batches, x, y, classes)
    return RandomForest(
        training=training,
        ntree=ntree,
        mtry=mtry,
        xnames=names,
        batches=batches,
        oob_tally=tally,
        oob_counts=times,
        errors=errors,
        stream_seed=stream_seed,
        shows_permutation=importance,
        oob_prox=oob_prox if proximity else None,
    )


def _grid(training: Training, length: int) -> dict[str, Any]:
    count = len(training.frame.terms.predictors)
    spaced = np.linspace(min(2, count), count, length) if count < 500 else np.geomspace(2, count, length)
    return {"mtry": np.unique(np.floor(spaced + 1e-9).astype(int)) if length > 1 else [max(1, int(count**0.5))]}


RF = Method(
    "rf",
    "Random forest",
    _learn,
    SUPERVISED,
    accepts=(),
    r_name="randomForest",
    call_order=("formula", "data"),
    tuning=Tuning(_grid, ("nodesize",)),
)


@checked
def random_forest(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    ntree: Count = 500,
    mtry: Count | None = None,
    replace: bool = True,
    classwt: Any = None,
    sampsize: Any = None,
    nodesize: Count | None = None,
    maxnodes: Count | None = None,
    importance: bool = False,
    proximity: bool = False,
    oob_prox: bool = True,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    seed: Seed | None = None,
    env: Mapping[str, Any] | None = None,
) -> RandomForest:
    """A random forest, for classes or for a numeric response.

    It grows many deep trees, each on a random sample of the rows and with a random few predictors
    to choose from at each split, and lets them vote or averages them. It predicts well with little
    tuning. The rows that a tree did not see ("out of bag") give an honest error for free.

    Parameters
    ----------
    formula : str or DataFrame
        The model in R's notation, such as "y ~ .", or a table of predictors. A factor response
        gives a classification.
    data : DataFrame or values
        The table that holds the formula's variables or, after a table of predictors, the response.
    x : DataFrame
        The predictors, instead of a formula.
    y : values
        The response that goes with `x`.
    ntree
        The number of trees. More are steadier and slower, and do not overfit.
    mtry
        How many predictors each split may choose from: by default the square root of their number
        for classes, and a third for a regression. All of them gives bagging.
    replace
        Whether a tree's sample may hold a row more than once.
    classwt : list or dict
        The priors of the classes, in their order or by name: the rows of a class together weigh
        that much in splits and leaves.
    sampsize : int or list
        How many rows each tree sees. A list samples each class apart, which can balance them.
    nodesize
        A node with at most this many rows is not split: by default 1 for classes, and 5 for a
        regression.
    maxnodes
        The most leaves in a tree.
    importance
        Whether `importance` also reports how much the error grows when a predictor is shuffled.
    proximity
        Whether to measure how often each pair of rows shares a leaf.
    oob_prox
        Whether the proximity of two rows counts only the trees that saw neither.

    Returns
    -------
    RandomForest
        `predict` gives labels or values, and with type="prob" the shares of the votes. Without new
        data, those are out of bag.

    Notes
    -----
    In R: `randomForest`, of the randomForest package.

    See Also
    --------
    var_imp_plot : Shows which predictors matter.
    partial_dependence : Shows how they matter.
    gbm : Grows trees one after another instead.

    Examples
    --------
    >>> random_forest("Species ~ .", data("iris"), ntree=50, seed=1).confusion.shape
    (3, 4)
    """
    arguments = {name: value for name, value in locals().items() if name not in ("formula", "data", "x", "y")}
    if x is None and y is None and isinstance(formula, str | Formula):
        return RF.fit(formula, data, **arguments)
    if (formula is None) == (x is None) or (data is None) == (y is None) or isinstance(formula, str | Formula):
        raise ArgumentError("random_forest() needs either a formula and data, or x and y.")
    return RF.fit_xy(formula if x is None else x, data if y is None else y, **arguments)


@checked
def var_imp_plot(
    model: Any,
    sort: bool = True,
    n_var: Count = 30,
    type: Literal[1, 2] | None = None,
    scale: bool = True,
    main: str | None = None,
) -> "ggplot":
    """Draw a dot chart of the importance of a forest's predictors.

    The further right a dot, the more the forest relies on that predictor.

    Parameters
    ----------
    model : fitted forest
        The result of `random_forest`.
    sort
        Whether to put the most important first.
    n_var
        The most predictors to show.
    type
        1 for the rise in error when a predictor is shuffled, 2 for the fall in impurity at its
        splits. By default both if the forest had importance=True, and otherwise 2.
    scale
        Whether to divide the rise in error by its standard error.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `varImpPlot`, of the randomForest package.

    See Also
    --------
    importance : The numbers.
    plot_importance : A chart for any model.

    Examples
    --------
    >>> picture = var_imp_plot(random_forest("mpg ~ .", data("mtcars"), ntree=50, seed=1))
    """
    from rlearn.plots.forest import importance_plot

    if not isinstance(model, RandomForest):
        raise ArgumentError("var_imp_plot() needs a model from random_forest().")
    table = model.importance(type, scale).iloc[:, -2:]
    return importance_plot((table.sort_values(table.columns[0], ascending=False) if sort else table)[:n_var], main)
