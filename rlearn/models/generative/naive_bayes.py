"""Naive Bayes, as R's e1071::naiveBayes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlearn.arguments import NonNegative, checked
from rlearn.arrays import Floats
from rlearn.core.method import Method, Training
from rlearn.errors import FormulaError
from rlearn.formula.frame import ModelFrame
from rlearn.formula.values import Factor, Logical, as_factor, as_vector
from rlearn.models.generative.base import GenerativeModel, fit_either
from rlearn.report.base import Block, record
from rlearn.report.layout import pad_all, series_layout
from rlearn.report.numbers import format_numbers


@record
class NaiveBayes(GenerativeModel):
    """Predictors that are independent within classes.

    `statistics` holds, by class, the counts of a factor's levels, or a number's count, mean and sum of squares.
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
        labels = pad_all(["Y", *(f"  {level}" for level in self.levels)])
        for name, table in self.tables.items():
            if isinstance(self.frame.columns[name], Factor | Logical):
                cells = np.reshape(format_numbers(table.to_numpy().T.ravel()), table.shape[::-1])
                columns = [[head, *column] for head, column in zip(table.columns, cells, strict=True)]
            else:
                columns = [[f"[,{i + 1}]", *format_numbers(table[head])] for i, head in enumerate(table)]
            rows = map(" ".join, zip(labels, *(pad_all(column, "right") for column in columns), strict=True))
            yield "\n".join([" " * len(labels[0]) + name, *rows, ""])

    def predict(
        self, newdata: Any = None, type: str | None = None, threshold: NonNegative = 0.001, eps: NonNegative = 0
    ) -> Any:
        """Classes or probabilities. A probability, density or spread of at most `eps` counts as `threshold`."""
        return replace(self, threshold=threshold, eps=eps)._predict(self._prediction_type(type), newdata)

    def _floored(self, values: Floats) -> Floats:
        return np.where(values > self.eps, values, self.threshold)

    def _log_joint(self, frame: ModelFrame) -> Floats:
        with np.errstate(divide="ignore"):
            total = np.tile(np.log(self.apriori.to_numpy()), (len(frame), 1))
        for name, table in self.tables.items():
            value, cells = frame.columns[name], table.to_numpy()
            if isinstance(self.frame.columns[name], Factor | Logical):
                codes = as_factor(value).codes
                total[codes >= 0] += np.log(self._floored(cells)).T[codes[codes >= 0]]
            else:
                x, sd = as_vector(value)[:, None], self._floored(cells[:, 1])
                density = np.exp(-(((x - cells[:, 0]) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
                total += np.where(np.isnan(x), 0, np.log(self._floored(density)))
        return total

    def tidy(self) -> pd.DataFrame:
        """The cells of `tables`."""
        cells = pd.concat({name: table.stack() for name, table in self.tables.items()})
        return cells.rename_axis(["term", "class", "parameter"]).rename("estimate").reset_index()


def _learn(training: Training, *, laplace: NonNegative = 0) -> NaiveBayes:
    y, levels = training.outcome.codes, list(training.outcome.levels)
    statistics: dict[str, Floats] = {}
    size = len(levels)
    if not training.frame.terms.predictors:
        raise FormulaError("Naive Bayes needs at least one predictor.")
    for name in training.frame.terms.predictors:
        value = training.frame.columns[name]
        if isinstance(value, Factor | Logical):
            factor = as_factor(value)
            known = (factor.codes >= 0) & (y >= 0)
            statistics[name] = np.zeros((size, len(factor.levels)))
            np.add.at(statistics[name], (y[known], factor.codes[known]), 1)
        else:
            known = ~np.isnan(x := as_vector(value)) & (y >= 0)
            x, codes = x[known], y[known]
            counts = np.bincount(codes, minlength=size)
            with np.errstate(invalid="ignore"):
                means = np.bincount(codes, x, size) / counts
            statistics[name] = np.column_stack([counts, means, np.bincount(codes, (x - means[codes]) ** 2, size)])
    apriori = pd.Series(np.bincount(y[y >= 0], minlength=size), levels)
    return NaiveBayes(training=training, apriori=apriori, statistics=statistics, laplace=laplace)


NAIVE_BAYES = Method("naive_bayes", "Naive Bayes", _learn, ("classification",), (), keeps_missing=True)


@checked
def naive_bayes(formula: Any, data: Any = None, *, laplace: NonNegative = 0, subset: Any = None) -> NaiveBayes:
    """Naive Bayes, from a formula and data, or from predictors and their classes.

    >>> naive_bayes("Species ~ .", data("iris")).nobs()
    150
    """
    return fit_either(NAIVE_BAYES, formula, data, subset=subset, laplace=laplace)
