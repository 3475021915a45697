"""Naive Bayes, as R's e1071::naiveBayes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import NonNegative, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.errors import FormulaError
from rlearn.formula.evaluate import naming
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Logical, as_factor, as_vector
from rlearn.models.generative.base import GenerativeModel
from rlearn.report.base import Block, record
from rlearn.report.layout import Grid, series_layout
from rlearn.report.numbers import format_numbers

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class NaiveBayes(GenerativeModel):
    """Predictors that are independent within classes.

    `statistics` holds, by class, the counts of a factor's levels, or a number's count, mean and sum of squares.

    Attributes
    ----------
    apriori
        The number of rows in each class.
    tables
        For each predictor, by class: a number's mean and standard deviation, or the shares of a
        factor's levels.
    """

    type_aliases: ClassVar[Mapping[str, str]] = {"raw": "prob"}

    apriori: pd.Series
    statistics: dict[str, Floats]
    laplace: float
    threshold: float = 0.001
    eps: float = 0

    @property
    def levels(self) -> tuple[str, ...]:
        return self.classes.levels

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """For each predictor and class, the shares of the levels, or the mean and standard deviation."""
        tables = {}
        for name, held in self.statistics.items():
            value = self.frame.columns[name]
            with np.errstate(invalid="ignore", divide="ignore"):
                if isinstance(value, Factor | Logical):
                    cells, columns = held + self.laplace, list(as_factor(value).levels)
                    cells = cells / cells.sum(axis=1, keepdims=True)
                else:
                    cells = np.column_stack([held[:, 1], np.sqrt(held[:, 2] / (held[:, 0] - 1))])
                    columns = ["mean", "sd"]
            tables[name] = pd.DataFrame(cells, list(self.levels), columns)
        return tables

    def blocks(self) -> Iterator[Block]:
        yield "\nNaive Bayes Classifier for Discrete Predictors\n\nCall:"
        yield "naiveBayes.default(x = X, y = Y, laplace = laplace)\n\nA-priori probabilities:\nY"
        yield from (series_layout(self.apriori / self.apriori.sum()), "\nConditional probabilities:")
        for name, table in self.tables.items():
            if self._is_normal(name):
                headers, columns = ["[,1]", "[,2]"], [format_numbers(table[head]) for head in table]
            else:
                cells = format_numbers(table.T, na="NaN")
                headers, columns = list(table), np.reshape(cells, table.shape[::-1]).tolist()
            yield from (Grid(self.levels, headers, columns, row_title="Y", column_title=name.strip("`")), "")

    def _is_normal(self, name: str) -> bool:
        return not isinstance(self.frame.columns[name], Factor | Logical)

    def plot(self) -> "ggplot":
        """What the model believes of each predictor within each class."""
        from rlearn.plots.class_distributions import class_density_plot

        normal, response = [self._is_normal(name) for name in self.statistics], str(self.frame.terms.response)
        return class_density_plot(self.tables, normal, response, "Naive Bayes: each predictor within each class")

    def predict(
        self, newdata: Data | None = None, type: str | None = None, threshold: NonNegative = 0.001, eps: NonNegative = 0
    ) -> Any:
        """Classes or probabilities. A probability, density or spread of at most `eps` counts as `threshold`."""
        return replace(self, threshold=threshold, eps=eps).predictions_for(self._prediction_type(type), newdata)

    def _floored(self, values: Floats) -> Floats:
        return np.where(values > self.eps, values, max(self.threshold, 5e-324))

    def _log_joint(self, frame: ModelFrame) -> Floats:
        with np.errstate(divide="ignore"):
            total = np.tile(np.log(self.apriori.to_numpy())[:, None], len(frame))
        # As in R, a density that underflows to zero counts as the threshold.
        least, floor = math.log(max(self.eps, 5e-324)), math.log(max(self.threshold, 5e-324))
        for name, table in self.tables.items():
            value, cells = frame.columns[name], table.to_numpy()
            if not self._is_normal(name):
                by_level = np.column_stack([np.log(self._floored(cells)), np.zeros(len(cells))])  # the last is for NA
                total += by_level[:, as_factor(value).codes]
                continue
            x = as_vector(value)
            missing = np.isnan(x)
            for row, mean, sd in zip(total, cells[:, 0], self._floored(cells[:, 1]), strict=True):
                logs = np.square(x - mean) * (-0.5 / sd**2) - math.log(sd * math.sqrt(2 * math.pi))
                logs[~(logs > least)] = floor
                logs[missing] = 0
                row += logs
        return total.T

    def tidy(self) -> pd.DataFrame:
        """The cells of `tables`."""
        cells = pd.concat({name: table.stack() for name, table in self.tables.items()})
        return cells.rename_axis(["term", "class", "parameter"]).rename("estimate").reset_index()


def _learn(training: Training, *, laplace: NonNegative = 0) -> NaiveBayes:
    y, levels = training.outcome.codes.astype(np.intp), list(training.outcome.levels)
    statistics: dict[str, Floats] = {}
    size = len(levels)
    if set(map(len, training.frame.terms.terms)) != {1}:
        raise FormulaError("Naive Bayes needs at least one predictor, and cannot use interactions.")
    for name in training.frame.terms.predictors:
        value = training.frame.columns[name]
        if isinstance(value, Factor | Logical):
            factor = as_factor(value)
            known = factor.codes >= 0
            statistics[name] = np.zeros((size, len(factor.levels)))
            np.add.at(statistics[name], (y[known], factor.codes[known]), 1)
        else:
            with naming(name):
                x = as_vector(value)
            known = ~np.isnan(x)
            x, codes = (x, y) if known.all() else (x[known], y[known])
            counts = np.bincount(codes, minlength=size)
            with np.errstate(invalid="ignore"):
                means = np.bincount(codes, x, size) / counts
            statistics[name] = np.column_stack([counts, means, np.bincount(codes, (x - means[codes]) ** 2, size)])
    apriori = pd.Series(np.bincount(y, minlength=size), levels)
    return NaiveBayes(training=training, apriori=apriori, statistics=statistics, laplace=laplace)


NAIVE_BAYES = Method(
    "naive_bayes",
    "Naive Bayes",
    _learn,
    ("classification",),
    ("empty levels",),
    keeps_missing=True,
    updating="rlearn.models.generative.online:more_rows",
)


@checked
def naive_bayes(
    formula: Any,
    data: Data | None = None,
    *,
    laplace: NonNegative = 0,
    subset: PerRow | None = None,
    na_action: Literal["omit", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
) -> NaiveBayes:
    """A naive Bayes classifier.

    It treats the predictors as independent within each class: normal if they are numbers, and by
    their shares if they are factors. That is seldom true, so its probabilities are often too sure,
    but it is quick and copes with many predictors and few rows.

    Parameters
    ----------
    laplace
        A count added to every level of a factor in every class. With 1, a level that a class never
        showed does not all but rule the class out.
    na_action
        By default a missing predictor is passed over, and the row's others still count. "omit"
        leaves the row out, and "fail" raises an error.

    Returns
    -------
    NaiveBayes
        `predict` gives the labels, and with type="raw" or "prob" the probabilities.

    Notes
    -----
    In R: `naiveBayes`, of the e1071 package.

    See Also
    --------
    lda : Lets numeric predictors correlate.
    partial_fit : Adds more rows.

    Examples
    --------
    >>> naive_bayes("Species ~ .", data("iris")).tables["Petal.Width"].round(3)
                 mean     sd
    setosa      0.246  0.105
    versicolor  1.326  0.198
    virginica   2.026  0.275
    """
    return NAIVE_BAYES.fit_either(formula, data, subset=subset, na_action=na_action, env=env, laplace=laplace)
