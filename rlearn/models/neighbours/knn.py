"""k nearest neighbours: R's `knn` on matrices, and a model for formulas.

Parameters
----------
train : DataFrame or matrix
    The numeric predictors of the rows whose response is known.
test : DataFrame or matrix
    The same columns, for the rows to predict.

References
----------
James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, chapters 2 and
3.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegativeInt, checked, passes_on
from rlearn.arrays import Floats, Integers
from rlearn.core.copies import origins
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel, call_block
from rlearn.core.preparation import UNVALIDATED
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Path, Tuning
from rlearn.describe.inputs import is_formula, numeric_frame
from rlearn.engines.neighbours import Neighbours, search
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.pairing import in_order_of
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class NeighboursModel(SupervisedModel):
    """The training rows, as `points`, each predictor divided by its `spread`. Rows that tie with the k-th count too."""

    k: int
    points: Floats
    spread: Floats | None

    def blocks(self) -> Iterator[Block]:
        yield call_block(self.call)
        size = f"{counted(len(self.points), 'row')} of {counted(self.points.shape[1], 'column')}"
        yield f"{self.k}-nearest neighbour {self.task} on {size}."
        if self.spread is None:
            yield "The columns are used as they are; scale=True standardises them."
        else:
            yield "The columns are standardised."

    def _each_k(self, queries: Floats, ks: Sequence[int], origin: Integers | None = None) -> list[Floats]:
        """Means, or shares of the votes, for each k from one search. With `origin`, each row is left out."""
        if max(ks) > len(self.points) - (origin is not None):
            raise ArgumentError(f"k is {max(ks):,}, but there are only {len(self.points):,} training rows.")
        regression = self.task == "regression"
        y: Any = np.asarray(self.training.y, float) if regression else self.training.outcome.codes

        def tally(found: Neighbours) -> Floats:
            if regression:
                return found.means()
            # A tied vote goes to the class of the nearest row, by a margin too small to show in a share.
            nudge = 1e-13 * (-found.closest(y, len(self.classes))).argsort(axis=1, kind="stable").argsort(axis=1)
            votes = found.votes(y, len(self.classes)) * (1 + nudge)
            return votes / votes.sum(axis=1, keepdims=True)

        def summarise(found: Neighbours) -> Floats:
            return np.stack([tally(found.as_in_r(k)) for k in ks], axis=1)

        tallies = search(self.points, y, queries, max(ks), summarise, origin)
        return [tallies[:, place] for place in range(len(ks))]

    def path_for(self, frame: ModelFrame, values: Sequence[int]) -> list[Floats]:
        ks = [min(int(k), len(self.points)) for k in values]  # a grid may hold whole numbers as floats
        x = frame.matrix("predictors", "C")
        return self._each_k(x if self.spread is None else x / self.spread, ks)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.path_for(frame, [self.k])[0]

    probabilities_for = response_for

    @functools.cached_property
    def _errors(self) -> pd.Series:
        """The leave-one-out error for each k near the model's."""
        self.training.require_validation()
        origin = origins(self.training)
        most_copies = int(np.bincount(origin).max())
        top = min(max(25, 2 * self.k), len(self.points) - most_copies)
        ks = sorted({*np.linspace(1, top, 25).astype(int).tolist(), min(self.k, top)}) if top else []
        found = self._each_k(self.points, ks, origin) if ks else []
        if self.task == "regression":
            return pd.Series([np.sqrt(np.mean((means - self.training.y) ** 2)) for means in found], ks, float, "RMSE")
        codes = self.training.outcome.codes
        return pd.Series([np.mean(shares.argmax(axis=1) != codes) for shares in found], ks, float, "Error rate")

    def _details(self) -> tuple[Block, ...]:
        """The leave-one-out error of this k beside the best."""
        if not self.training.can_validate:
            return (UNVALIDATED,)
        errors = self._errors[self._errors.index.isin([1, self.k]) | (self._errors == self._errors.min())]
        table = frame_layout(errors.rename_axis("k").to_frame().rename("k = {}".format), 4)
        return "\nLeaving out each row in turn:", table

    def tidy(self) -> pd.DataFrame:
        """The leave-one-out error for a range of k."""
        return self._errors.rename("error").rename_axis("k").reset_index()

    def _figures(self) -> dict[str, Any]:
        """k and its leave-one-out error rate or RMSE."""
        error = self._errors.get(self.k, np.nan) if self.training.can_validate else np.nan
        return {"k": self.k, "error": error}

    def plot(self) -> "ggplot":
        """The leave-one-out error against k. See also `plot_boundary`."""
        from rlearn.plots.curves import curve_plot

        titles = {"title": "Leave-one-out error by the number of neighbours", "x": "k", "y": self._errors.name}
        return curve_plot(self._errors.to_frame(), titles, mark=self.k)


def _learn(training: Training, *, k: Count = 5, scale: bool = False) -> NeighboursModel:
    """Predicts a row by the vote, or the mean, of its nearest training rows.

    Parameters
    ----------
    k
        How many neighbours count. A larger one gives smoother predictions.
    scale
        Whether to divide each column by its standard deviation, so that units do not matter.
    """
    x = training.frame.matrix("predictors", "C")
    if not x.shape[1]:
        raise FormulaError("knn needs at least one predictor.")
    if k > len(x):
        warn(f"k is {k:,}, but there are only {len(x):,} training rows, so all of them count, as in R.")
        k = len(x)
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0, ddof=len(x) > 1), 1) if scale else None
    return NeighboursModel(training=training, k=k, points=x if spread is None else x / spread, spread=spread)


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"k": 5 + 2 * np.arange(length)}


KNN = Method("knn", "k-Nearest Neighbors", _learn, SUPERVISED, tuning=Tuning(_grid, ("k",), Path("k", max)))


def _fit_and_match(train: Any, test: Any, y: Any, k: int, task: str) -> tuple[NeighboursModel, ModelFrame]:
    """As in R, the columns of `test` are matched by position, unless they are those of `train` in another order."""
    known = numeric_frame(train, "train")
    if np.ndim(test) == 1 and known.shape[1] > 1:
        test = np.atleast_2d(in_order_of(known.columns, test))
    new = numeric_frame(test, "test")
    if new.shape[1] != known.shape[1]:
        raise DataError(f"train has {counted(known.shape[1], 'column')}, but test has {new.shape[1]:,}.")
    if gaps := known.columns[known.isna().any()].tolist():
        raise DataError(f"train has missing values, in {listing(gaps, 5)}. Drop those rows, or impute them.")
    model = KNN.fit_xy(known, y, k=k, task=task)
    return model, model.frame_for(new if set(new) == set(known) else new.set_axis(known.columns, axis=1))


def _votes_as_in_r(points: Floats, queries: Floats, k: int, codes: Integers, count: int) -> Integers:
    if not len(queries):
        return np.empty((0, count), dtype=int)
    return search(points, codes, queries, k, lambda found: found.as_in_r(k).votes(codes, count))


@checked
@passes_on(_learn)
def knn(
    train: Any,
    test: Any = None,
    cl: Any = None,
    k: Count | None = None,
    l: NonNegativeInt = 0,  # noqa: E741
    prob: bool = False,
    *,
    seed: Seed | None = None,
    **options: Any,
) -> Any:
    """Classify rows by a vote of their nearest neighbours.

    Distances are Euclidean, so scale columns whose units differ. Rows that tie with the k-th vote
    too, and a tied vote is settled at random. `knn("y ~ x", data, k=5, scale=True)` gives a model
    instead, for classes or numbers.

    Parameters
    ----------
    train : DataFrame, matrix or str
        The numeric predictors of the rows whose classes are known; or a formula.
    test : DataFrame or matrix
        The same columns, for the rows to classify; or the formula's data.
    cl : values
        The class of each row of `train`.
    k
        How many neighbours vote: by default 1, or 5 with a formula. A larger one gives smoother
        boundaries.
    l
        The fewest votes that a winner needs. With fewer, the answer is missing.
    prob
        Whether to put each winner's share of the votes in the result's `attrs["prob"]`.
    scale
        With a formula, whether to divide each column by its standard deviation.

    Returns
    -------
    Series or model
        The class of each row of `test`. With a formula, a model for `predict`.

    Notes
    -----
    In R: `knn`, of the class package.

    See Also
    --------
    knn_reg : The same for a numeric response.
    tune : Chooses `k` by cross-validation.
    scale : Standardises columns.

    Examples
    --------
    >>> iris = data("iris")
    >>> knn(iris.iloc[::2, :4], iris.iloc[[1, 51], :4], iris["Species"][::2], k=3).tolist()
    ['setosa', 'versicolor']
    """
    if is_formula(train):
        if cl is not None or l or prob or seed is not None:
            raise ArgumentError("With a formula, knn takes its data, k and scale.")
        return KNN.fit(train, test, k=k, **options)
    if options or test is None or cl is None:
        unknown = f", not {listing(options)}" if options else ""
        raise ArgumentError(f"knn takes train, test, cl, k, l and prob{unknown}.")
    k = k or 1
    model, frame = _fit_and_match(train, test, cl, k, "classification")
    k = model.k
    codes, count = model.training.outcome.codes, len(model.classes)
    votes = _votes_as_in_r(model.points, frame.matrix("predictors", "C"), k, codes, count)

    # Going through the classes in order, one that equals the best so far replaces it with probability 1 / ties.
    least = (l - 1 + votes.sum(axis=1) - k) * (l > 0)
    before = np.maximum.accumulate(np.column_stack([least, votes]), axis=1)[:, :-1]
    tied, draws = (votes == before) & (votes >= l), np.ones(votes.shape)
    draws[tied] = stream(seed).uniform(int(tied.sum()))
    winners, ties = np.full(len(votes), -1), np.ones(len(votes))
    for code in range(count):
        ahead = votes[:, code] > before[:, code]
        ties = np.where(ahead, 1, ties + tied[:, code])
        winners[ahead | (ties * draws[:, code] < 1)] = code
    decided = np.flatnonzero(winners >= 0)
    labels = model.classes.label(frame.take(decided), winners[decided]).rename(getattr(cl, "name", None))
    if prob:
        labels.attrs["prob"] = frame.label(votes.max(axis=1) / votes.sum(axis=1)).tolist()
    return labels


@checked
def knn_reg(train: Any, test: Any, y: Any, k: Count = 3) -> pd.Series:
    """Predict a number by the mean of the nearest neighbours.

    Distances are Euclidean, so scale columns whose units differ. Rows that tie with the k-th count
    too.

    Parameters
    ----------
    y : values
        The response of each row of `train`.
    k
        How many neighbours are averaged. A larger one gives a smoother fit.

    Returns
    -------
    Series
        The prediction for each row of `test`.

    Notes
    -----
    In R: `knn.reg(...)$pred`, of the FNN package.

    See Also
    --------
    knn : The same for classes and, with a formula, a model for either.

    Examples
    --------
    >>> women = data("women")
    >>> knn_reg(women["height"], [60.2], women["weight"]).round(2).tolist()
    [120.0]
    """
    model, frame = _fit_and_match(train, test, y, k, "regression")
    return frame.label(model.response_for(frame) if len(frame) else np.empty(0))
