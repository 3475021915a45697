"""The summary of a linear regression: first its numbers, then R's printout of them."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import quantiles
from rlearn.core.model import call_block, missing_note
from rlearn.errors import warn
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.layout import Grid, NamedVector, row_names
from rlearn.report.numbers import (
    format_c,
    format_number,
    format_numbers,
    format_p_values,
    round_decimals,
    signif,
    zap_small,
)
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from rlearn.models.linear.base import LinearPredictorModel
    from rlearn.models.linear.ordinary import LinearModel


@record
class CoefficientSummary(Report):
    """A summary built around a table of coefficients. `all_coefficients` has rows of NaN for aliased columns.

    `correlation` holds the correlations of the estimates, if they were asked for.
    """

    call: str
    all_coefficients: pd.DataFrame
    n_missing: int
    correlation: pd.DataFrame | None = None

    @property
    def aliased(self) -> pd.Series:
        return self.all_coefficients["Estimate"].isna().rename(None)

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.all_coefficients[~self.aliased.to_numpy()]

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def _coefficient_blocks(self) -> Iterator[Block]:
        if self.all_coefficients.empty:
            yield "No Coefficients"
            return
        aliased = int(np.isnan(self.all_coefficients.to_numpy()[:, 0]).sum())
        yield f"Coefficients: ({aliased} not defined because of singularities)" if aliased else "Coefficients:"
        yield from coefficient_blocks(self.all_coefficients)

    def _correlation_blocks(self) -> Iterator[Block]:
        """The lower triangle, to two decimals."""
        if self.correlation is None or len(self.correlation) < 2:
            return
        names = list(self.correlation.index)
        cells = format_numbers(round_decimals(self.correlation, 2), nsmall=2, na="NaN")
        triangle = np.where(np.tri(len(names), k=-1), np.reshape(cells, self.correlation.shape), "")
        grid = Grid(names[1:], names[:-1], triangle[1:, :-1].T.tolist(), left=range(len(names)))
        yield from ("Correlation of Coefficients:", grid, "")


def correlations_of(model: "LinearPredictorModel") -> pd.DataFrame:
    """The correlations of the coefficients that are not aliased."""
    names, root = model.coefficients.index[model.solution.kept], model.solution.inverse
    directions = root / np.linalg.norm(root, axis=1, keepdims=True)
    return pd.DataFrame(directions @ directions.T, names, names)


@record
class LinearSummary(CoefficientSummary):
    """`df` is the rank, the residual degrees of freedom and the number of columns. `p_value` is the F test's."""

    residuals: pd.Series
    weighted: bool
    sigma: float
    df: tuple[int, int, int]
    r_squared: float
    adj_r_squared: float
    fstatistic: pd.Series | None
    p_value: float

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits()
        yield call_block(self.call)
        if len(self.residuals):  # a fit to chunks has none
            yield from ("Weighted Residuals:" if self.weighted else "Residuals:", self._residual_block(digits), "")
        yield from self._coefficient_blocks()
        sigma = "NaN" if math.isnan(self.sigma) else format_number(float(signif(self.sigma, digits)))
        yield f"\nResidual standard error: {sigma} on {self.df[1]} degrees of freedom"
        if self.n_missing:
            yield f"  ({missing_note(self.n_missing)})"
        if self.fstatistic is not None:
            value, above, below = self.fstatistic
            r_squared, adjusted = format_c(self.r_squared, digits), format_c(self.adj_r_squared, digits)
            yield f"Multiple R-squared:  {r_squared},\tAdjusted R-squared:  {adjusted} "
            test = f"{format_c(value, digits)} on {format_number(above)} and {format_number(below)} DF"
            yield f"F-statistic: {test},  p-value: {format_p_values([self.p_value], digits)[0]}"
        yield ""
        yield from self._correlation_blocks()

    def _residual_block(self, digits: int) -> Block:
        if self.df[1] > 5:
            quartiles = zap_small(quantiles(self.residuals.to_numpy(), [0, 0.25, 0.5, 0.75, 1]), digits + 1)
            return NamedVector(["Min", "1Q", "Median", "3Q", "Max"], format_numbers(quartiles, digits))
        if self.df[1] > 0:
            return NamedVector(row_names(self.residuals.index), format_numbers(self.residuals, digits))
        return f"ALL {self.df[0]} residuals are 0: no residual degrees of freedom!"


def summarise(model: "LinearModel", with_residuals: bool = True, correlation: bool = False) -> LinearSummary:
    from scipy.special import fdtrc

    frame, rank, spare = model.frame, model.rank, model.df_residual
    intercept, rss, variance = frame.terms.intercept, model.deviance(), model.dispersion
    effects = model.solution.effects
    explained, mean_square = float(effects[intercept:] @ effects[intercept:]), float(effects @ effects) / model.nobs()
    if variance < mean_square * 1e-30:
        warn("The fit is essentially perfect, so its standard errors and tests are only rounding noise.")
    r_squared, adjusted, fstatistic, p_value = 0.0, 0.0, None, math.nan
    if rank > intercept:
        with np.errstate(divide="ignore", invalid="ignore"):
            r_squared = float(np.divide(explained, explained + rss))
            value = float(np.divide(explained / (rank - intercept), variance))
        adjusted = 1 - (1 - r_squared) * (model.nobs() - intercept) / spare if spare else math.nan
        fstatistic = pd.Series([value, rank - intercept, spare], index=["value", "numdf", "dendf"])
        p_value = float(fdtrc(rank - intercept, spare, value)) if spare else math.nan
    return LinearSummary(
        call=model.call,
        all_coefficients=model._coefficient_table(),
        n_missing=frame.n_missing,
        correlation=correlations_of(model) if correlation else None,
        residuals=pd.Series(model._weighted_residuals(), frame.index) if with_residuals else pd.Series(dtype=float),
        weighted=frame.weights is not None and bool(np.ptp(frame.weights)),
        sigma=math.sqrt(variance),
        df=(rank, spare, model.solution.width),
        r_squared=r_squared,
        adj_r_squared=adjusted,
        fstatistic=fstatistic,
        p_value=p_value,
    )
