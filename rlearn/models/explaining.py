"""What any supervised model has learned: how much each predictor matters, and how the prediction depends on it.

Parameters
----------
repeats
    How many shuffles are averaged. More are steadier and slower.
data : DataFrame
    Held-out rows, with the response. Giving them always measures by permutation, and is the more
    honest measure.

References
----------
Breiman (2001), Random forests, Machine Learning 45.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked, unpaired
from rlearn.arrays import Data
from rlearn.core.model import SupervisedModel
from rlearn.engines.concordance import concordance
from rlearn.engines.risk_sets import RiskSets
from rlearn.errors import ArgumentError, DataError, listing, suggest
from rlearn.formula.columns import as_frame
from rlearn.language.text import level_text
from rlearn.models.pictures import Predictors
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.running import each

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_PERMUTED_ROWS, _MOST_AVERAGED_ROWS = 20_000, 1_000
_LOSS_TITLES = {
    "regression": "Increase in mean squared error",
    "classification": "Increase in error rate",
    "survival": "Loss of concordance",
}


def _some_rows(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    """A fixed sample, which leaves the user's random stream alone."""
    return frame if len(frame) <= most else frame.iloc[stream(1).positions(len(frame), most)]


@checked
@unpaired("data")
def importance(
    model: Any, data: Data | None = None, *, repeats: Count = 5, seed: Seed | None = None, **options: Any
) -> Any:
    """How much each predictor matters to a model.

    Trees, forests, boosting and penalised models have a measure of their own. For others it is
    found by permutation: how much the error rate or the mean squared error grows when the predictor
    is shuffled. Predictors that carry the same information can hide each other.

    Parameters
    ----------
    **options
        Those of the model's own measure: `type` and `scale` for a forest, `n_trees` for boosting,
        `s` for a penalised model.

    Returns
    -------
    Series or DataFrame
        A score for each predictor, higher for more important. A forest gives a column for each
        measure.

    Notes
    -----
    In R: `importance`, of the randomForest package, or caret's `varImp`.

    See Also
    --------
    plot_importance : The same as bars.
    partial_dependence : Shows how a predictor matters.

    Examples
    --------
    >>> importance(lm("mpg ~ wt + qsec + drat", data("mtcars")), seed=1).index.tolist()
    ['wt', 'qsec', 'drat']
    """
    if data is None and isinstance(model, Report) and hasattr(model, "importance"):
        if repeats != 5 or seed is not None:
            raise ArgumentError("repeats and seed apply to importance by permutation. Pass data to ask for that.")
        return model.importance(**options)
    predictors = Predictors(model, "importance")
    if options:
        raise ArgumentError(f"Importance by permutation has no argument {next(iter(options))!r}.")
    rows = _some_rows(model.training.inputs() if data is None else as_frame(data), _MOST_PERMUTED_ROWS)
    truth, kind = model.truth_in(rows), "class" if model.task == "classification" else "response"

    def error(frame: pd.DataFrame) -> float:
        predicted = model.predictions_for(kind, frame)
        known = (predicted.notna() & truth.notna()).to_numpy()
        if not known.any():
            raise DataError("No row of the data is complete, so no error can be measured.")
        if model.task == "survival":
            return 1 - concordance(RiskSets(np.array(truth[known].tolist())), predicted[known].to_numpy()).concordance
        if kind == "class":
            return float(np.mean(predicted[known].map(level_text).to_numpy(object) != truth[known].to_numpy(object)))
        return float(np.mean((predicted.to_numpy() - truth.to_numpy())[known] ** 2))

    random, baseline = stream(seed), error(rows)
    orders = [random.positions(len(rows)) for _ in range(repeats)]

    def loss(name: str) -> float:
        return float(np.mean([error(rows.assign(**{name: rows[name].array[order]})) for order in orders])) - baseline

    title = _LOSS_TITLES[model.task]
    losses = each(loss, predictors.data, "Importance", parallel=False)
    return pd.Series(losses, predictors.data.columns, name=title).sort_values(ascending=False, kind="stable")


@checked
@unpaired("data")
def plot_importance(model: Any, data: Data | None = None, *, most: Count = 25, **options: Any) -> "ggplot":
    """Draw a bar for the importance of each predictor, for any model.

    Parameters
    ----------
    most
        How many of the most important predictors to show.
    **options
        Passed to `importance`, such as `repeats` and `seed`.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `plot(varImp(model))`, of the caret package.

    See Also
    --------
    importance : The numbers, and how they are measured.

    Examples
    --------
    >>> picture = plot_importance(lm("mpg ~ .", data("mtcars")), seed=1)
    """
    from rlearn.plots.distributions import bar_plot

    scores = importance(model, data, **options)
    scores = (scores.iloc[:, -1] if scores.ndim == 2 else scores).nlargest(most)
    titles = {"title": f"Importance in the {model.method} model", "x": "", "y": scores.name or "Importance"}
    return bar_plot(scores.to_frame().T, titles, beside=False, horizontal=True)


@record
class PartialDependence(Report):
    """How the mean prediction follows one predictor.

    Attributes
    ----------
    table
        The values that were tried and, beside each, the mean prediction or class probabilities.
    """

    predictor: str
    response: str
    table: pd.DataFrame
    observed: pd.Series
    discrete: bool

    def blocks(self) -> Iterator[Block]:
        yield f"Partial dependence of {self.response} on {self.predictor}\n"
        yield frame_layout(self.table, 4)

    def tidy(self) -> pd.DataFrame:
        return self.table.copy()

    def plot(self) -> "ggplot":
        """The curves, with a mark at each decile of the data."""
        from rlearn.plots.fit import dependence_plot

        deciles = None if self.discrete else self.observed.quantile(np.linspace(0, 1, 11), "nearest")
        return dependence_plot(self.table, deciles, self.response)


@record
class JointDependence(Report):
    """How the mean prediction follows two predictors.

    Attributes
    ----------
    table
        The values that were tried and, beside each, the mean prediction or class probabilities.
    """

    response: str
    table: pd.DataFrame
    discrete: tuple[bool, ...]

    def blocks(self) -> Iterator[Block]:
        yield f"Partial dependence of {self.response} on {' and '.join(self.table.columns[:2])}\n"
        yield frame_layout(self.table, 4)

    def tidy(self) -> pd.DataFrame:
        return self.table.copy()

    def plot(self) -> "ggplot":
        """A coloured map over two numeric predictors, or a curve for each level of a factor."""
        from rlearn.plots.fit import joint_dependence_plot

        return joint_dependence_plot(self.table, self.discrete, self.response)


@checked
def partial_dependence(
    model: SupervisedModel,
    x: str | Sequence[str],
    y: str | None = None,
    *,
    which_class: Any = None,
    n_pt: Count | None = None,
) -> PartialDependence | JointDependence:
    """Show how any model's mean prediction changes with one predictor, or with two.

    The predictor is set to each value in turn in all the training rows (a sample of 1,000, if there
    are more), and the predictions are averaged. For a classifier these are the probabilities of the
    classes. Two predictors show their interaction, though some of their pairs may never occur.

    Parameters
    ----------
    x : str or list of str
        The predictor to vary, or a list of two.
    y
        A second predictor, varied together with `x`.
    which_class : class label
        The one class whose probability is wanted. By default, all.
    n_pt
        How many values of a numeric predictor to try: by default 51, or 20 of each of two.

    Returns
    -------
    dependence
        Print it, or draw it with `plot`: curves, or a coloured map over two numeric predictors.

    Notes
    -----
    In R: `pdp::partial`, or `randomForest::partialPlot`.

    See Also
    --------
    plot_fit : Holds the other predictors at typical values instead.
    importance : Which predictors matter most.

    References
    ----------
    Friedman (2001). Greedy function approximation: a gradient boosting machine.

    Examples
    --------
    >>> model = lm("mpg ~ hp * wt", data("mtcars"))
    >>> picture = plot(partial_dependence(model, "hp"))
    >>> picture = plot(partial_dependence(model, "hp", "wt"))
    """
    predictors = Predictors(model, "partial_dependence")
    names = [x] if isinstance(x, str) else list(x)
    names += [] if y is None else [y]
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise ArgumentError(f"partial_dependence takes one predictor, or two different ones, not {names}.")
    count = n_pt or (51 if len(names) == 1 else 20)
    spans = [pd.DataFrame({name: predictors.span(predictors.check(name), count)}) for name in names]
    values = spans[0] if len(names) == 1 else spans[0].merge(spans[1], how="cross")
    rows = _some_rows(predictors.data, _MOST_AVERAGED_ROWS)
    kind = "prob" if model.task == "classification" else "response"
    response = "log hazard ratio" if model.task == "survival" else str(model.frame.terms.response)

    def means(start: int) -> pd.DataFrame:
        run = values.iloc[start : start + 50]
        copies = rows.iloc[np.tile(np.arange(len(rows)), len(run))].set_axis(run.index.repeat(len(rows)))
        tried = {name: run[name].array.repeat(len(rows)) for name in names}
        predicted = model.predictions_for(kind, copies.assign(**tried))
        return pd.DataFrame(predicted if kind == "prob" else predicted.rename(response)).groupby(level=0).mean()

    table = pd.concat(each(means, range(0, len(values), 50), "Partial dependence", parallel=False))
    if which_class is not None:
        level, levels = level_text(which_class), model.classes.levels
        if level not in levels:
            raise ArgumentError(f"There is no class {level!r}.{suggest(level, levels)} There are {listing(levels)}.")
        table = table[[level]]
    table = pd.concat([values, table], axis=1)
    discrete = tuple(name in predictors.discrete for name in names)
    if len(names) == 2:
        return JointDependence(response=response, table=table, discrete=discrete)
    return PartialDependence(
        predictor=names[0], response=response, table=table, observed=predictors.data[names[0]], discrete=discrete[0]
    )
