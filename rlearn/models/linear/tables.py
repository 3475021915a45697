"""Values that linear models return: ANOVA tables, log-likelihoods and predictions with their errors."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import anova_blocks
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.numbers import format_number

_TIDY_NAMES = {
    "Df": "df",
    "Res.Df": "df.residual",
    "Resid. Df": "df.residual",
    "Resid. Dev": "residual.deviance",
    "Deviance": "deviance",
    "RSS": "rss",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "F": "statistic",
    "F value": "statistic",
    "F values": "statistic",
    "Chisq": "statistic",
    "LR Chisq": "statistic",
    "Pr(>Chisq)": "p.value",
    "Pr(>F)": "p.value",
    "Pr(>Chi)": "p.value",
}


@record
class AnovaTable(Report):
    """An analysis of variance or deviance.

    Attributes
    ----------
    table
        The numbers, as a frame. `result["Pr(>F)"]` gives a column.
    """

    heading: str
    table: pd.DataFrame
    terms: tuple[str, ...] | None = None

    @classmethod
    def of(cls, heading: str, rows: list[str], columns: Mapping[str, Any], terms: list[str] | None = None) -> Self:
        table = pd.DataFrame(np.array(list(columns.values()), dtype=float).T, index=rows, columns=list(columns))
        return cls(heading=heading, table=table, terms=None if terms is None else tuple(terms))

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def blocks(self) -> Iterator[Block]:
        if self.heading:
            yield self.heading
        yield from anova_blocks(self.table)

    def tidy(self) -> pd.DataFrame:
        """The table under broom's column names."""
        table = self.table.rename(columns=_TIDY_NAMES).reset_index(drop=True)
        table.insert(0, "term", self.terms or self.table.index)
        return table


class LogLik(float):
    """A log-likelihood: a float that also knows its degrees of freedom and number of observations."""

    df: float
    nobs: float

    def __new__(cls, value: float, df: float = 0, nobs: float = 0) -> Self:
        self = super().__new__(cls, value)
        self.df, self.nobs = df, nobs
        return self

    def aic(self, k: float = 2) -> float:
        return -2 * self + k * self.df

    def bic(self) -> float:
        return self.aic(math.log(self.nobs))

    def criteria(self) -> dict[str, float]:
        """The columns that it gives `glance`."""
        return {"logLik": float(self), "AIC": self.aic(), "BIC": self.bic()}

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(self)} (df={self.df:g})"

    __str__ = float.__repr__


@record
class PredictionWithErrors(Report):
    """What `predict(..., se_fit=True)` gives. `df` is None where R gives none."""

    fit: Any
    se_fit: Any
    df: float | None
    residual_scale: float

    def blocks(self) -> Iterator[Block]:
        for name, value in (("fit", self.fit), ("se.fit", self.se_fit)):
            yield from (f"${name}", series_layout(value) if value.ndim == 1 else frame_layout(value), "")
        for name, number in (("df", self.df), ("residual.scale", self.residual_scale)):
            if number is not None:
                yield f"${name}\n[1] {format_number(number)}\n"
