"""The printouts of a multinomial model: its summary, and the comparison of nested models."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from rlearn.errors import ArgumentError, DataError
from rlearn.models.linear.inference import check_comparable
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, frame_layout, vector_lines
from rlearn.report.numbers import format_number, format_numbers
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from rlearn.models.multinomial.multinom import MultinomialModel

ByClass: TypeAlias = pd.Series | pd.DataFrame


def opening(call: str) -> str:
    return f"Call:\n{call}\n\nCoefficients:"


def closing(deviance: float, aic: float) -> str:
    return f"\nResidual Deviance: {format_number(deviance)} \nAIC: {format_number(aic)} "


@record
class MultinomialSummary(Report):
    """The estimates with their errors: frames with a row for each class but the first, or Series for two classes."""

    call: str
    coefficients: ByClass
    standard_errors: ByClass
    wald_ratios: ByClass | None
    correlation: pd.DataFrame | None
    deviance: float
    aic: float
    edf: int
    digits: int | None

    def coef(self) -> ByClass:
        return self.coefficients

    def blocks(self) -> Iterator[Block]:
        yield opening(self.call)
        if self.coefficients.ndim == 1:
            columns = {"Values": self.coefficients, "Std. Err.": self.standard_errors, "Value/SE": self.wald_ratios}
            table = pd.DataFrame({name: column for name, column in columns.items() if column is not None})
            yield frame_layout(table, self.digits)
        else:
            yield frame_layout(self.coefficients, self.digits)
            yield from ("\nStd. Errors:", frame_layout(self.standard_errors, self.digits))
            if self.wald_ratios is not None:
                yield from ("\nValue/SE (Wald statistics):", frame_layout(self.wald_ratios, self.digits))
        yield closing(self.deviance, self.aic)
        if self.correlation is not None and len(self.correlation) > 1:
            names, below = list(self.correlation), np.tri(len(self.correlation), k=-1, dtype=bool)
            cells = np.full(below.shape, "", dtype=object)
            cells[below] = format_numbers(self.correlation.to_numpy()[below], self.digits)
            yield "\nCorrelation of Coefficients:"
            if len(names) == 2:
                yield from vector_lines([cells[1, 0]])
            else:
                yield Grid(names[1:], names[:-1], cells[1:, :-1].T.tolist(), left=range(len(names)))


@record
class LikelihoodRatioTests(Report):
    """Nested models, smallest first. `table` holds the numbers, and `result["Pr(Chi)"]` gives a column."""

    table: pd.DataFrame

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def blocks(self) -> Iterator[Block]:
        yield frame_layout(self.table.rename(columns={"Df": "   Df"}))

    def tidy(self) -> pd.DataFrame:
        """The table under broom's column names."""
        names = {"Model": "term", "Resid. df": "df.residual", "Resid. Dev": "residual.deviance", "Df": "df"}
        return self.table.drop(columns="Test").rename(columns=names | {"LR stat.": "statistic", "Pr(Chi)": "p.value"})


def likelihood_ratio_tests(models: Sequence["MultinomialModel"], with_p: bool) -> LikelihoodRatioTests:
    from scipy.special import chdtr

    first = models[0]
    if len(models) == 1:
        raise ArgumentError('anova compares nested multinom models: try anova(update(model, ". ~ 1"), model).')
    check_comparable(models)
    if any(other.lev != first.lev for other in models):
        raise DataError("The models have different responses or classes, so they cannot be compared.")
    models = sorted(models, key=lambda model: model.edf)
    table = pd.DataFrame(
        {
            "Model": [deparse(model.frame.terms.formula.right, 500) for model in models],
            "Resid. df": [len(first.frame) * (len(first.lev) - 1) - model.edf for model in models],
            "Resid. Dev": [model.deviance() for model in models],
            "Test": ["", *(f"{i} vs {i + 1}" for i in range(1, len(models)))],
        }
    )
    table["Df"], table["LR stat."] = 0 - table["Resid. df"].diff(), 0 - table["Resid. Dev"].diff()
    if with_p:
        table["Pr(Chi)"] = 1 - chdtr(table["Df"].where(table["Df"] > 0), table["LR stat."].clip(lower=0))
    return LikelihoodRatioTests(table=table)
