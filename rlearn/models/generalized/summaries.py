"""The summary of a generalized linear model."""

from collections.abc import Iterator

import pandas as pd

from rlearn.core.model import call_block, missing_note
from rlearn.models.generalized.families import Family
from rlearn.models.linear.summaries import CoefficientSummary
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number, format_numbers
from rlearn.report.settings import settings


@record
class GeneralizedSummary(CoefficientSummary):
    """The fields of R's `summary.glm`. `iter` counts the iterations of Fisher scoring."""

    family: Family
    dispersion: float
    deviance: float
    null_deviance: float
    df_residual: int
    df_null: int
    aic: float
    iter: int
    cov_unscaled: pd.DataFrame

    @property
    def cov_scaled(self) -> pd.DataFrame:
        return self.cov_unscaled * self.dispersion

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits()
        yield call_block(self.call)
        yield from self._coefficient_blocks()
        dispersion = format_number(self.dispersion).replace("NA", "NaN")
        yield f"\n(Dispersion parameter for {self.family.family} family taken to be {dispersion})\n"
        deviances = format_numbers([self.null_deviance, self.deviance], max(5, digits + 1), na="NaN")
        counts = format_numbers([self.df_null, self.df_residual], scientific=False)
        for name, deviance, df in zip(("Null", "Residual"), deviances, counts, strict=True):
            yield f"{name:>8} deviance: {deviance}  on {df}  degrees of freedom"
        if self.n_missing:
            yield f"  ({missing_note(self.n_missing)})"
        yield f"AIC: {format_number(self.aic, max(4, digits + 1))}\n"
        yield f"Number of Fisher Scoring iterations: {self.iter}\n"
        yield from self._correlation_blocks()
