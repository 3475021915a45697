"""Leave-one-out diagnostics, from Belsley, Kuh and Welsch (1980) and Cook and Weisberg (1982)."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.engines.least_squares import Solution
from rlearn.formula.frame import ModelFrame
from rlearn.language.patterns import abbreviated
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import Grid, pad_all, row_names
from rlearn.report.numbers import EPSILON, format_numbers
from rlearn.report.settings import settings

quietly = np.errstate(divide="ignore", invalid="ignore")


def leverages(frame: ModelFrame, solution: Solution) -> Floats:
    """x' (X'WX)^-1 x for each row of a frame: the variance of its prediction, in units of the dispersion."""
    inverse, result = solution.spread(solution.inverse), np.empty(len(frame))
    for rows, chunk in frame.chunks():
        whitened = chunk @ inverse
        result[rows] = np.einsum("ij,ij->i", whitened, whitened)
    return result


@dataclass(frozen=True, eq=False)
class Influence:
    """The measures of a weighted least-squares fit, on the rows of `frame`.

    `residuals` are scaled by the root of the weights; for a glm they are deviance residuals, and `pearson` differs.
    """

    frame: ModelFrame
    solution: Solution
    weights: Floats | None
    residuals: Floats
    pearson: Floats
    dispersion: float

    def weighted_rows(self) -> "Influence":
        """Without the rows of zero weight, which R leaves out of every measure."""
        if self.frame.weights is None or self.weights is None or self.frame.weights.all():
            return self
        rows = np.flatnonzero(self.frame.weights)
        parts = {name: getattr(self, name)[rows] for name in ("weights", "residuals", "pearson")}
        return replace(self, frame=self.frame.take(rows), **parts)

    @functools.cached_property
    def hat(self) -> Floats:
        hat = leverages(self.frame, self.solution) * (1 if self.weights is None else self.weights)
        return np.where(hat > 1 - 1e3 * EPSILON, 1, hat)

    @functools.cached_property
    def room(self) -> Floats:
        """1 - hat, and NaN for a row that the fit must pass through."""
        return np.where(self.hat < 1, 1 - self.hat, np.nan)

    @functools.cached_property
    def deleted(self) -> Floats:
        """Each residual from the fit without its own row."""
        return np.nan_to_num(self.residuals / self.room)

    @functools.cached_property
    @quietly
    def sigma(self) -> Floats:
        """The residual standard error without each row."""
        rss = self.residuals @ self.residuals - self.residuals * self.deleted
        return np.sqrt(rss / (len(self.hat) - self.solution.rank - 1))

    @quietly
    def standardized(self, residuals: Floats | None = None) -> Floats:
        return (self.residuals if residuals is None else residuals) / np.sqrt(self.dispersion * self.room)

    @quietly
    def studentized(self) -> Floats:
        return self.residuals / (self.sigma * np.sqrt(self.room))

    @quietly
    def cooks_distance(self) -> Floats:
        return (self.pearson / self.room) ** 2 * self.hat / (self.dispersion * self.solution.rank)

    def dffits(self) -> Floats:
        return self.studentized() * np.sqrt(self.hat / self.room)

    @quietly
    def covratio(self) -> Floats:
        df = len(self.hat) - self.solution.rank
        return 1 / (self.room * ((df - 1 + self.studentized() ** 2) / df) ** self.solution.rank)

    def dfbeta(self) -> Floats:
        inverse = self.solution.inverse
        pull = self.deleted * (1 if self.weights is None else np.sqrt(self.weights))
        return self.frame.times(self.solution.spread(inverse @ inverse.T)) * pull[:, None]

    @quietly
    def dfbetas(self) -> Floats:
        return self.dfbeta() / np.outer(self.sigma, np.linalg.norm(self.solution.inverse, axis=1))

    def label(self, values: Floats) -> Any:
        names = self.frame.blueprint.design().names
        return self.frame.label(values, [names[j] for j in self.solution.kept] if values.ndim == 2 else None)

    def measures(self, call: str) -> "InfluenceMeasures":
        """All measures side by side, flagged by the cut-offs that R uses."""
        from scipy.special import fdtr

        n, p = int(np.count_nonzero(self.hat)), self.solution.rank
        table = self.label(self.dfbetas())
        names = ["1_" if name == "(Intercept)" else name for name in table.columns]
        table.columns = pd.Index([f"dfb.{name}" for name in abbreviated(names, 4)])
        flags = table.abs() > 1
        others = {"dffit": self.dffits(), "cov.r": self.covratio(), "cook.d": self.cooks_distance(), "hat": self.hat}
        table = table.assign(**{name: self.label(values).array for name, values in others.items()})
        spare = max(n - p, 1)
        flags["dffit"] = table["dffit"].abs() > 3 * np.sqrt(p / spare)
        flags["cov.r"] = (1 - table["cov.r"]).abs() > 3 * p / spare
        flags["cook.d"] = fdtr(p, spare, table["cook.d"]) > 0.5
        flags["hat"] = table["hat"] > 3 * p / n
        return InfluenceMeasures(call=call, infmat=table, is_inf=flags)


@record
class InfluenceMeasures(Report):
    """`infmat` has a row of measures for each observation, and `is_inf` flags those that stand out."""

    call: str
    infmat: pd.DataFrame
    is_inf: pd.DataFrame

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"infmat": self.infmat}

    def blocks(self) -> Iterator[Block]:
        yield f"Influence measures of\n\t {self.call.replace(chr(10), ' ')} :\n"
        columns = [format_numbers(column, settings.fewer_digits(4), na="NaN") for _, column in self.infmat.items()]
        stars = ["*" if flagged else " " for flagged in self.is_inf.any(axis=1)]
        yield Grid(row_names(self.infmat.index), [*self.infmat.columns, "inf"], [*columns, stars])

    def summary(self) -> Text:
        """The rows that stand out, with a star on each measure that flags them."""
        title = f"Potentially influential observations of\n\t {self.call.replace(chr(10), ' ')} :"
        flagged = self.is_inf.any(axis=1)
        if not flagged.any():
            return Text(content=(title, "NONE"))
        rows, flags = self.infmat[flagged].round(2), self.is_inf[flagged].to_numpy()
        cells = np.reshape(pad_all(format_numbers(rows.to_numpy().ravel() + 0.0, na="NaN"), "right"), rows.shape)
        columns = np.char.add(cells, np.where(flags, "_*", "")).T.tolist()
        return Text(content=(title, "", Grid(row_names(rows.index), list(rows), columns, left=range(len(columns)))))
