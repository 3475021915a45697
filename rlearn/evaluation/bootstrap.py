"""`boot` and `cv_glm`, as in R's boot package and with its draws."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.arrays import Floats
from rlearn.core.call import variable_name
from rlearn.errors import ArgumentError, DataError, LimitError, warn
from rlearn.evaluation.plans import Round
from rlearn.evaluation.resampling import divided, run_rounds, span_ignores_rows
from rlearn.evaluation.splits import window_places
from rlearn.formula.columns import as_frame
from rlearn.formula.lags import lags_in
from rlearn.models.linear.base import LinearPredictorModel
from rlearn.random.stream import Seed, Stream, stream
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers, percent_labels
from rlearn.running import each

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_DRAWS = 500_000_000


@record
class Bootstrap(Report):
    """A statistic on many bootstrap samples.

    `frequencies` counts each row in each sample. It is kept if there are enough samples for a BCa
    interval.

    Attributes
    ----------
    t0
        The statistic of the data.
    t
        The statistic of each bootstrap sample, a row for each.
    """

    call: str
    t0: pd.Series
    t: pd.DataFrame
    frequencies: np.ndarray | None = None

    def tidy(self) -> pd.DataFrame:
        """Each statistic with its bias and standard error."""
        table = pd.DataFrame({"statistic": self.t0, "bias": self.t.mean() - self.t0, "std.error": self.t.std()})
        return table.rename_axis("term").reset_index()

    def blocks(self) -> Iterator[Block]:
        yield f"\nORDINARY NONPARAMETRIC BOOTSTRAP\n\n\nCall:\n{self.call}\n\n\nBootstrap Statistics :"
        columns = [format_numbers(column) for _, column in self.tidy().iloc[:, 1:].items()]
        yield Grid([f"t{i + 1}*" for i in range(len(self.t0))], ["original", " bias  ", " std. error"], columns)

    def confint(self, parm: Any = None, level: Level = 0.95) -> pd.DataFrame:
        """Percentile intervals, between the order statistics at (R + 1) times each tail's share. See also `boot_ci`."""
        shares, draws = [(1 - level) / 2, (1 + level) / 2], self.t if parm is None else self.t[np.ravel(parm)]
        return pd.DataFrame(
            np.nanquantile(draws, shares, axis=0, method="weibull").T, draws.columns, percent_labels(shares)
        )

    def plot(self) -> "ggplot":
        """A histogram of each statistic over the samples."""
        from rlearn.describe.charts import hist

        return hist(self.t, main="Bootstrap distribution")


@checked
def boot(data: Any, statistic: Callable[[Any, Any], Any], r: Count, *, seed: Seed | None = None) -> Bootstrap:
    """Estimate the uncertainty of any statistic by the bootstrap.

    The statistic is worked out again on many samples of the rows, drawn with replacement. The
    spread of the results estimates its standard error.

    Parameters
    ----------
    data : DataFrame or array
        The rows to sample.
    statistic : function
        Called as `statistic(data, positions)`, with positions counted from 0. It should use those
        rows, and give a number or several.
    r
        The number of samples. A few hundred suit a standard error, and a thousand or more an
        interval.

    Returns
    -------
    Bootstrap
        It prints the bias and the standard error. `tidy` gives them as a frame, and `plot` draws
        the results.

    Notes
    -----
    In R: `boot`, of the boot package, which draws the same samples from the same seed.

    See Also
    --------
    boot_ci : Gives confidence intervals.
    cross_validate : Estimates the error of predictions.

    Examples
    --------
    >>> result = boot(data("mtcars"), lambda d, rows: coef(lm("mpg ~ wt", d.iloc[rows])), 50, seed=1)
    >>> tidy(result)["std.error"].round(3).tolist()
    [2.817, 0.883]
    """
    if not callable(statistic) or not hasattr(data, "__len__") or not len(data):
        raise ArgumentError("boot needs data with some rows, and a function of the data and the positions to use.")
    if r * len(data) > MAX_DRAWS:
        raise LimitError(f"{r:,} samples of {len(data):,} rows are more than {MAX_DRAWS:,} draws.")
    samples = stream(seed).positions(len(data), r * len(data), replace=True).reshape(len(data), r).T
    original = statistic(data, np.arange(len(data)))
    if isinstance(original, pd.Series):
        t0 = original.astype(float)
    else:
        t0 = pd.Series(np.ravel(original), dtype=float).rename(lambda i: f"t{i + 1}")
    draws = each(lambda rows: statistic(data, rows), samples, "Bootstrap", parallel=False)
    # A sample can lack a level, and so a coefficient: labels keep the others in their places.
    rows = [
        np.ravel(draw.reindex(t0.index) if isinstance(draw, pd.Series) and t0.index.is_unique else draw)
        for draw in draws
    ]
    if any(len(row) != len(t0) for row in rows):
        raise DataError("The statistic must give the same number of values for every sample.")
    function = getattr(statistic, "__name__", "statistic")
    call = f"boot(data = {variable_name(data) or 'data'}, statistic = {function}, R = {r})"
    t = pd.DataFrame(np.array(rows, dtype=float), columns=t0.index)
    return Bootstrap(call=call, t0=t0, t=t, frequencies=_frequencies(samples) if r >= len(data) else None)


def _frequencies(samples: np.ndarray) -> np.ndarray:
    counts = np.empty(samples.shape, np.uint8)  # a count is nearly Poisson with mean 1
    for row, sample in zip(counts, samples, strict=True):
        row[:] = np.bincount(sample, minlength=len(row))
    return counts


@record
class GlmValidation(Report):
    """The cross-validation of a linear model.

    Attributes
    ----------
    delta
        The cross-validated cost, and the same with the bias of smaller training sets taken out.
    k
        The number of folds used.
    """

    k: int
    delta: Floats

    def blocks(self) -> Iterator[Block]:
        yield f"$K\n[1] {self.k}\n\n$delta\n[1] {' '.join(format_numbers(self.delta))}"


@checked
def cv_glm(
    data: Any,
    glmfit: Any,
    cost: Callable[[Any, Any], float] | None = None,
    k: Count | None = None,
    *,
    seed: Seed | None = None,
) -> GlmValidation:
    """Cross-validate a model from `glm` or `lm`.

    The model is fitted again without each fold, and predicts it. By default the result is the
    leave-one-out mean squared error.

    Parameters
    ----------
    data : DataFrame
        The rows that the model was fitted to.
    glmfit : fitted model
        What `glm` or `lm` returned.
    cost : function
        Called as `cost(observed, predicted)`, it gives the mean loss. For two classes, it gets 0 or
        1, and probabilities.
    k
        The number of folds, by default one for each row. If a nearby number divides the rows more
        evenly, it is used, with a warning.

    Returns
    -------
    GlmValidation
        Of several models, prefer the one with the smallest `delta`.

    Notes
    -----
    In R: `cv.glm`, of the boot package.

    See Also
    --------
    cross_validate : For any method, and more scores.

    Examples
    --------
    >>> mtcars = data("mtcars")
    >>> cv_glm(mtcars, glm("mpg ~ wt", data=mtcars)).delta.round(3).tolist()
    [10.251, 10.225]
    """
    if not isinstance(glmfit, LinearPredictorModel):
        raise ArgumentError(f"cv_glm needs a model from glm or lm, not a {type(glmfit).__name__}.")
    training, random = replace(glmfit.training.request, data=as_frame(data)).prepare(), stream(seed)
    if lags_in(training.request.formula.right) or window_places(training.request.data) is not None:
        raise ArgumentError("cv_glm shuffles rows, which leaks with lags or windows. Use cross_validate.")
    model, count = training.learn(), len(training.frame)
    asked = k or count
    if not 2 <= asked <= count:
        raise ArgumentError(f"k must be from 2 to the {count:,} rows.")
    even = np.unique(np.rint(count / np.arange(1, count // 2 + 1)))[::-1]  # the numbers of folds of nearly equal size
    k = int(even[np.abs(even - asked).argmin()])
    if k != asked:
        warn(f"k is set to {k}, which divides the rows more evenly than {asked}.")
    folds = random.positions(k * math.ceil(count / k), count) % k
    y = model.observed_response()[0]

    def measure(observed: Floats, fitted: Floats) -> float:
        return float(np.mean((observed - fitted) ** 2) if cost is None else cost(observed, fitted))

    def work(part: Round) -> Floats:
        rest, frame, rows = divided(training, part.training_rows(count), np.arange(count))
        fit = rest.learn()
        fitted = fit.response_for(fit.frame.blueprint.prepared(frame))
        held = np.isin(rows, part.test)
        return np.array([measure(y[rows][held], fitted[held]), measure(y[rows], fitted)]) * len(part.test) / count

    on_own_rows = model.response_for(model.frame)
    whole = measure(y, on_own_rows)
    has_shortcut = k == count and cost is None and training.frame.weights is None and span_ignores_rows(training)
    hat = model.leverages_for() if has_shortcut else None
    if hat is not None and hat.max() < 1 - 1e-8:
        deleted = (y - on_own_rows) / (1 - hat)
        held_out, on_all = np.mean(deleted**2), whole + np.mean(hat * deleted**2) / count
    else:
        rounds = [Round(f"Fold{fold + 1}", np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
        held_out, on_all = np.sum(run_rounds(rounds, work, Stream(1)), axis=0)
    return GlmValidation(k=k, delta=np.array([held_out, held_out + whole - on_all]))
