"""Naive Bayes from counts and moments that add up, so that the rows need not be kept."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.formula.variables import as_factor
from rlearn.models.generative.naive_bayes import NAIVE_BAYES, NaiveBayes
from rlearn.models.online.batches import absorbed, exemplars
from rlearn.report.base import record


@record
class ChunkedBayes(NaiveBayes):
    """The fit to all the rows so far."""

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        return int(self.apriori.sum())


def more_rows(model: NaiveBayes, rows: pd.DataFrame) -> NaiveBayes:
    known = model.training
    if not isinstance(model, ChunkedBayes):
        known = replace(known.request, data=exemplars(known)).prepare()
    known, part = absorbed(known, rows)
    if part is None:
        return model
    added, classes = NAIVE_BAYES.learn(part, laplace=model.laplace), list(known.outcome.levels)

    def table(source: NaiveBayes, name: str) -> Floats:
        held = pd.DataFrame(source.statistics[name], source.apriori.index)
        if not model._is_normal(name):
            had, has = (list(as_factor(frame.columns[name]).levels) for frame in (source.frame, known.frame))
            held = held.set_axis(had, axis=1).reindex(columns=has)
        return held.reindex(classes).fillna(0).to_numpy()

    statistics: dict[str, Floats] = {}
    for name in model.statistics:
        a, b = table(model, name), table(added, name)
        statistics[name] = a + b
        if model._is_normal(name):  # Chan, Golub and LeVeque (1979)
            with np.errstate(invalid="ignore"):
                gap, share = b[:, 1] - a[:, 1], b[:, 0] / (a[:, 0] + b[:, 0])
            statistics[name][:, 1] = a[:, 1] + gap * share
            statistics[name][:, 2] += np.nan_to_num(gap**2 * a[:, 0] * share)
    apriori = model.apriori.reindex(classes, fill_value=0) + added.apriori.reindex(classes, fill_value=0)
    return ChunkedBayes(
        training=replace(known, has_rows=False), apriori=apriori, statistics=statistics, laplace=model.laplace
    )
