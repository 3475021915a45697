"""Gradient boosted trees, as R's `gbm`.

References
----------
Friedman (2001), Greedy function approximation: a gradient boosting machine, Annals of Statistics
29.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegativeInt, Proportion, checked, passes_on
from rlearn.arrays import Booleans, Data, Floats, Integers, PerRow
from rlearn.core.copies import origins
from rlearn.core.method import ByDoor, Method
from rlearn.core.model import SupervisedModel
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Path, Tuning
from rlearn.engines.boosted_splits import Predictors
from rlearn.engines.boosting import Booster, Tree, leaves, mean_response
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, counted
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Matrix, as_vector
from rlearn.random.stream import Seed, Stream, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.running import progress

if TYPE_CHECKING:
    from plotnine import ggplot

Distribution: TypeAlias = Literal["gaussian", "bernoulli", "adaboost", "multinomial", "laplace", "poisson"]
_FOR_ZEROS_AND_ONES = ByDoor(r="bernoulli", fit="gaussian")


@record
class RelativeInfluence(Report):
    """Each predictor's percentage of the gain of all splits."""

    table: pd.DataFrame

    def blocks(self) -> Iterator[Block]:
        yield frame_layout(self.table)


@record
class BoostedModel(SupervisedModel):
    """A sum of small trees, as `gbm` returns it.

    Attributes
    ----------
    n_trees
        The number of iterations.
    init_f
        The constant prediction that the first tree improves on.
    train_error
        The loss on the training rows after each iteration.
    valid_error
        The loss on the rows beyond `train_fraction`, or None.
    cv_error
        The loss in cross-validation, or None.
    """

    r_default_type = "link"

    distribution: str
    init_f: float
    trees: list[list[Tree]]
    train_error: Floats
    valid_error: Floats | None
    cv_error: Floats | None

    @property
    def n_trees(self) -> int:
        return len(self.trees)

    @property
    def _best(self) -> int | None:
        errors = self.valid_error if self.cv_error is None else self.cv_error
        return None if errors is None else int(errors.argmin()) + 1

    def _first(self, n_trees: int | None) -> list[list[Tree]]:
        if n_trees is not None and n_trees > self.n_trees:
            raise ArgumentError(f"n_trees must be at most the {self.n_trees:,} that were fitted.")
        return self.trees[: n_trees or self._best]

    def blocks(self) -> Iterator[Block]:
        yield self.call
        yield f"A gradient boosted model with {self.distribution} loss function."
        yield f"{self.n_trees} iterations were performed."
        for name, errors in (("cross-validation", self.cv_error), ("test-set", self.valid_error)):
            if errors is not None:
                yield f"The best {name} iteration was {errors.argmin() + 1}."
        used = self.importance(self._best) > 0
        yield f"There were {len(used)} predictors of which {used.sum()} had non-zero influence."

    def importance(self, n_trees: Count | None = None) -> pd.Series:
        """Relative influence in percent, largest first, over all iterations or the first `n_trees`."""
        gains = np.zeros(len(self.frame.terms.predictors))
        for trees in self._first(n_trees or self.n_trees):
            for split in (split for tree in trees for split in tree.splits):
                gains[split.variable] += split.gain
        shares = pd.Series(100 * gains / (gains.sum() or 1), list(self.frame.terms.predictors), name="rel.inf")
        return shares.sort_values(ascending=False, kind="stable")

    def summary(self, n_trees: Count | None = None) -> RelativeInfluence:
        """The table of relative influence."""
        shares = self.importance(n_trees)
        return RelativeInfluence(table=pd.DataFrame({"var": shares.index, "rel.inf": shares}))

    def _scores(self, frame: ModelFrame, n_trees: int | None = None, link: bool = False) -> Floats:
        x = _lines(frame)
        scores = np.full((len(self.trees[0]), len(frame)), self.init_f)
        for trees in self._first(n_trees):
            for row, tree in zip(scores, trees, strict=True):
                row += tree.values[leaves(tree.splits, x)]
        return scores if link else mean_response(self.distribution, scores)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self._scores(frame)[0]

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        shares = self._scores(frame)
        return (shares if len(shares) > 1 else np.vstack([1 - shares, shares])).T

    def _stopped_at(self, n_trees: int | None) -> "BoostedModel":
        return replace(self, trees=self._first(n_trees), cv_error=None, valid_error=None)

    def path_for(self, frame: ModelFrame, values: Sequence[int]) -> Iterator["BoostedModel"]:  # noqa: ARG002
        return map(self._stopped_at, values)

    def predict(self, newdata: Data | None = None, type: str | None = None, n_trees: Count | None = None) -> Any:
        """The "link", "response", "class" or "prob" from `n_trees` iterations: by default the best, or else all."""
        type = self._prediction_type(type, "link", "response")
        if type in ("class", "prob"):
            return self._stopped_at(n_trees).predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        scores = self._scores(frame, n_trees, type == "link")
        return frame.label(scores[0]) if len(scores) == 1 else frame.label(scores.T, self.classes.levels)

    def tidy(self) -> pd.DataFrame:
        """The loss after each iteration."""
        errors: dict[str, Floats | None] = {"train_error": self.train_error}
        if self.training.can_validate:
            errors |= {"valid_error": self.valid_error, "cv_error": self.cv_error}
        known = {name: values for name, values in errors.items() if values is not None}
        return pd.DataFrame({"iteration": np.arange(1, self.n_trees + 1), **known})

    def _figures(self) -> dict[str, Any]:
        return {"distribution": self.distribution, "n.trees": self.n_trees, "train.error": self.train_error[-1]}

    def plot(self, i_var: str | Count | None = None) -> "ggplot":
        """The loss by iteration, with a dashed line at the best; or the partial dependence on the predictor `i_var`.

        That is a name or, as in R, a place in the formula, counted from 1.
        """
        from rlearn.plots.curves import curve_plot

        if i_var is not None:
            return self._dependence_plot(i_var)
        titles = {"title": "The loss as trees are added", "x": "Iteration", "y": f"Loss ({self.distribution})"}
        return curve_plot(self.tidy().set_index("iteration"), titles, mark=self._best)

    def _dependence_plot(self, i_var: str | int) -> "ggplot":
        from rlearn.models import pictures
        from rlearn.models.explaining import partial_dependence

        if isinstance(i_var, str):
            return partial_dependence(self, i_var).plot()
        names = list(pictures.Predictors(self, "plot").data)
        if i_var > len(names):
            raise ArgumentError(f"i_var is {i_var}, but the model has {counted(len(names), 'predictor')}.")
        return partial_dependence(self, names[i_var - 1]).plot()


def _lines(frame: ModelFrame) -> Floats:
    """A line for each predictor. Levels count from 1, and missing values are NaN."""
    x = np.empty((len(frame.terms.predictors), len(frame)))
    for line, label in zip(x, frame.terms.predictors, strict=True):
        value = frame.columns[label]
        if isinstance(value, Factor):
            line[:] = np.where(value.codes < 0, np.nan, value.codes + 1.0)
        else:
            line[:] = as_vector(value)
    return x


def _target(training: Training, distribution: str | None) -> tuple[str, Floats]:
    """The distribution, and the response: one row, or a row of indicators for each class."""
    if training.task == "classification":
        count = len(training.classes or ())
        allowed = ("bernoulli", "adaboost", "multinomial") if count == 2 else ("multinomial",)
        distribution = distribution or allowed[0]
        if distribution not in allowed:
            raise DataError(f"The response has {count} classes, so use distribution={allowed[0]!r}.")
        y = (training.outcome.codes == np.arange(count)[:, None]).astype(float)
        return distribution, y if distribution == "multinomial" else y[1:]
    y, binary = training.y, np.isin(training.y, (0, 1)).all()
    distribution = distribution or (_FOR_ZEROS_AND_ONES.of(training) if binary else "gaussian")
    if distribution == "multinomial" or (distribution in ("bernoulli", "adaboost") and not binary):
        raise DataError(f"The {distribution} distribution needs classes. Put factor() around the response.")
    if distribution == "poisson" and ((y < 0) | (y % 1 != 0)).any():
        raise DataError("The poisson distribution needs counts: whole numbers of at least 0.")
    return distribution, y[None].astype(float)


def _one_of_each_first(rows: Integers, classes: Integers) -> Integers:
    """The order in which R's gbm is seen to draw a multinomial bag: each class's first row, and then the others."""
    firsts = np.unique(classes[rows], return_index=True)[1]
    return np.concatenate([rows[firsts], np.delete(rows, firsts)])


def _folds(
    rows: Integers, origin: Integers, classes: Integers, count: int, random: Stream
) -> list[tuple[Integers, int]]:
    """Each fold's rows and seed, fitted to what R's gbm draws when it runs the folds in parallel, as by default."""
    if not count:
        return []
    originals = rows[np.sort(np.unique(origin[rows], return_index=True)[1])]
    fold_of = np.zeros(origin.max() + 1, np.intp)
    for label in np.unique(classes[originals]):
        members = originals[classes[originals] == label]
        fold_of[origin[members]] = random.positions(len(members)) % count
    seeds = random.uniform(count) * 2**32 - 2**31 + 0.5
    return [(rows[fold_of[origin[rows]] == fold], int(seed)) for fold, seed in enumerate(seeds)]


def _unordered(frame: ModelFrame) -> Booleans:
    """Which predictors are split by sets of levels. Those that gbm cannot take are refused."""
    columns = {label: frame.columns[label] for label in frame.terms.predictors}
    if not columns:
        raise FormulaError("gbm needs at least one predictor.")
    for label, x in columns.items():
        if isinstance(x, Matrix) and len(x.names) > 1:
            advice = "Give gbm the plain variable: trees find curves themselves."
            raise FormulaError(f"{label} has several columns. {advice}")
        if isinstance(x, Factor) and len(x.levels) > 1024:
            raise LimitError("gbm takes factors of at most 1,024 levels. Is a predictor an identifier?")
    return np.array([isinstance(x, Factor) and x.kind != "ordered" for x in columns.values()])


def _learn(
    training: Training,
    *,
    distribution: Distribution | None = None,
    n_trees: Count = 100,
    interaction_depth: Count = 1,
    n_minobsinnode: Count = 10,
    shrinkage: Proportion = 0.1,
    bag_fraction: Proportion = 0.5,
    train_fraction: Proportion = 1,
    cv_folds: NonNegativeInt = 0,
    seed: Seed | None = None,
) -> BoostedModel:
    frame = training.frame
    family, y = _target(training, distribution)
    unordered = _unordered(frame)
    if n_trees * len(y) > 1_000_000:
        raise LimitError("gbm grows at most 1,000,000 trees. Lower n_trees.")
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights / frame.weights.mean()
    live: Integers = np.flatnonzero(weights)
    rows, held = np.split(live, [np.searchsorted(live, int(len(frame) * train_fraction))])
    origin = origins(training)  # copies of a row stay on one side of every validation
    held = held[~np.isin(origin[held], origin[rows])]
    originals = np.count_nonzero(np.bincount(origin[rows]))
    if cv_folds > originals:
        raise ArgumentError(f"cv_folds must be at most the {originals:,} training rows.")
    if len(rows) * bag_fraction <= 2 * n_minobsinnode + 1:
        raise DataError(
            f"{len(rows):,} training rows are too few: rows * bag_fraction must exceed 2 * n_minobsinnode + 1. "
            "Lower n_minobsinnode or raise bag_fraction."
        )
    booster = Booster(family, interaction_depth, n_minobsinnode, shrinkage, bag_fraction)
    data = Predictors.sort(_lines(frame), unordered)
    random = stream(seed)
    folds = cv_folds if cv_folds > 1 else 0
    classes = y.argmax(axis=0)  # all 0 unless the loss is multinomial
    if family == "multinomial":
        rows = _one_of_each_first(rows, classes)
    held_out = _folds(rows, origin, classes, folds, random)
    trees, errors = [], np.zeros((3, n_trees))
    with progress(n_trees * (folds + 1), "gbm") as advance:
        run = booster.run(data, y, weights, rows, random)
        row_weights, held_weights = weights[rows], weights[held]
        for step, (grown, loss) in zip(range(n_trees), run, strict=False):
            trees.append(grown)
            errors[:2, step] = loss.take(rows) @ row_weights, loss.take(held) @ held_weights
            advance(1)
        for out, fold_seed in held_out:
            kept = rows[~np.isin(rows, out)]
            if family == "multinomial":
                kept = _one_of_each_first(kept, classes)
            run = booster.run(data, y, weights, kept, stream(fold_seed))
            for step, (_, loss) in zip(range(n_trees), run, strict=False):
                errors[2, step] += loss[out] @ weights[out]
                advance(1)
    return BoostedModel(
        training=training,
        distribution=family,
        init_f=booster.start(y[:, rows], weights[rows]),
        trees=trees,
        train_error=errors[0] / weights[rows].sum(),
        valid_error=errors[1] / weights[held].sum() if len(held) else None,
        cv_error=errors[2] / weights[rows].sum() if folds else None,
    )


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"interaction_depth": 1 + np.arange(length), "n_trees": 50 * (1 + np.arange(length))}


GBM = Method(
    "gbm",
    "Gradient boosting",
    _learn,
    SUPERVISED,
    ("weights",),
    call_order=("formula", "distribution", "data", "weights"),
    keeps_missing=True,
    tuning=Tuning(_grid, path=Path("n_trees", max)),
)


@checked
@passes_on(_learn)
def gbm(
    formula: str,
    data: Data | None = None,
    distribution: Distribution | None = None,
    weights: PerRow | None = None,
    *,
    env: Mapping[str, Any] | None = None,
    **settings: Any,
) -> BoostedModel:
    """Gradient boosted trees, for classes or for a numeric response.

    It adds small trees one at a time, each fitted to what the earlier ones still get wrong. It
    often predicts best of all on tables, but too many trees overfit, so choose their number with
    `cv_folds` and `gbm_perf`.

    Parameters
    ----------
    distribution
        The loss, guessed from the response unless given. "gaussian" is squared error. For two
        classes, "bernoulli" is the logistic loss, and "adaboost" the exponential loss of AdaBoost.
        "multinomial" is for more classes.
    n_trees
        The number of trees. More follow the training rows more closely.
    interaction_depth
        The number of splits in a tree. With 1, the predictors do not interact.
    n_minobsinnode
        The fewest rows in a leaf.
    shrinkage
        The share of each tree that is added. A smaller one needs more trees, and often predicts
        better.
    bag_fraction
        The share of the rows that is drawn at random for each tree.
    train_fraction
        The share of the rows, from the top, to train on. The rest measure `valid_error`.
    cv_folds
        With 2 or more, the number of folds that measure `cv_error`.

    Returns
    -------
    BoostedModel
        `summary` ranks the predictors. `predict` takes `n_trees`, and with type="response" gives
        probabilities for classes.

    Notes
    -----
    In R: `gbm`, of the gbm package.

    See Also
    --------
    gbm_perf : The best number of trees.
    partial_dependence : Shows the effect of a predictor.
    random_forest : Needs less tuning.

    Examples
    --------
    >>> gbm("Sepal.Length ~ .", data("iris"), "gaussian", seed=1).importance().index[0]
    'Petal.Length'
    """
    model = GBM.fit(formula, data, distribution=distribution, weights=weights, env=env, **settings)
    if distribution is None:
        print(f"Distribution not specified, assuming {model.distribution} ...")
    return model


@checked
def gbm_perf(model: BoostedModel, method: Literal["cv", "test"] | None = None) -> int:
    """The number of trees at which a boosted model predicts held-out rows best.

    If it is the last one, more trees may do better still.

    Parameters
    ----------
    model : fitted model
        The result of `gbm`, with `cv_folds` above 1 or `train_fraction` below 1.
    method
        "cv" judges by cross-validation, and "test" by the rows beyond `train_fraction`. By default
        "cv", if the model has it.

    Returns
    -------
    int
        The iteration with the least loss. Give it to `predict` as `n_trees`.

    Notes
    -----
    In R: `gbm.perf`, of the gbm package, which also draws the losses.

    See Also
    --------
    gbm : Fits the model.

    Examples
    --------
    >>> gbm_perf(gbm("Sepal.Length ~ .", data("iris"), "gaussian", n_trees=5, cv_folds=3, seed=1))
    5
    """
    if not isinstance(model, BoostedModel):
        raise ArgumentError("gbm_perf needs a model from gbm().")
    errors = model.valid_error if method == "test" or (not method and model.cv_error is None) else model.cv_error
    if errors is None:
        raise ArgumentError('Fit with cv_folds above 1 for method="cv", or train_fraction below 1 for "test".')
    return int(errors.argmin()) + 1
