"""A fitted robust regression, and its summary."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level
from rlearn.arrays import Data, Floats, quantiles
from rlearn.core.model import SupervisedModel, missing_note
from rlearn.core.request import call_text
from rlearn.engines.least_squares import Solution, solve, triangular_factor, weighted
from rlearn.engines.m_estimation import Psi, Reweighted
from rlearn.formula.frame import ModelFrame
from rlearn.models.inference.estimates import Estimates, Scores, usual_estimates
from rlearn.models.linear.inference import (
    coefficient_table,
    quantile,
    tidy_coefficients,
    wald_intervals,
)
from rlearn.models.linear.influence import leverages
from rlearn.models.linear.likelihood import gaussian_log_lik
from rlearn.models.linear.tables import LogLik, PredictionWithErrors
from rlearn.models.linear.values import values_grid, values_table
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import NamedVector, row_names, series_layout
from rlearn.report.numbers import format_number, format_numbers, signif
from rlearn.report.settings import settings
from rlearn.syntax.nodes import Name

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class RobustSummary(Report):
    """`sigma` is the robust scale. The covariance of the coefficients is `stddev**2 * cov_unscaled`."""

    call: str
    residuals: pd.Series
    coefficients: pd.DataFrame
    sigma: float
    stddev: float
    df: tuple[int, float, int]
    cov_unscaled: pd.DataFrame
    n_missing: int

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits()
        yield f"\nCall: {self.call}\nResiduals:"
        if self.df[1] > 5:
            quartiles = quantiles(self.residuals.to_numpy(), [0, 0.25, 0.5, 0.75, 1])
            yield NamedVector(["Min", "1Q", "Median", "3Q", "Max"], format_numbers(quartiles, digits))
        else:
            yield NamedVector(row_names(self.residuals.index), format_numbers(self.residuals, digits))
        yield from ("\nCoefficients:", values_grid(self.coefficients, digits))
        sigma = format_number(float(signif(self.sigma, digits)))
        yield f"\nResidual standard error: {sigma} on {format_number(self.df[1])} degrees of freedom"
        if self.n_missing:
            yield f"  ({missing_note(self.n_missing)})"


@record
class RobustModel(SupervisedModel):
    """A linear regression that gives less weight to large residuals, as `rlm` returns it.

    `cases` says how many cases each row stands for, if the weights are of that kind.

    Attributes
    ----------
    coefficients
        The estimates, by name.
    s
        The robust scale of the residuals.
    w
        The robust weight of each row. Outliers have small ones.
    converged
        Whether the fit settled within `maxit` rounds.
    """

    psi: Psi
    search: Reweighted
    cases: Floats | None

    @property
    def call(self) -> str:
        request = self.training.request
        named = {"psi": Name(f"psi.{self.psi.name}")} if "psi" in request.spelled else {}
        return call_text(request.call(None, **named))

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.search.solution.coefficients, self.frame.blueprint.design().names, copy=True)

    @property
    def rank(self) -> int:
        return self.search.solution.rank

    @property
    def s(self) -> float:
        """The robust scale of the residuals."""
        return self.search.scale

    @property
    def w(self) -> pd.Series:
        """The weight that each row got for its residual: 1 in the bulk of the data, and less for outliers."""
        return self.frame.label(self.search.weights)

    @property
    def wresid(self) -> pd.Series:
        """The residuals, scaled by the weights where those are inverse variances."""
        return self.frame.label(self.search.residuals)

    @property
    def conv(self) -> Floats:
        return np.array(self.search.changes)

    @property
    def converged(self) -> bool:
        return self.search.converged

    @property
    def fitted_values(self) -> pd.Series:
        return self.fitted()

    def blocks(self) -> Iterator[Block]:
        rounds, rows = len(self.search.changes), len(self.frame)
        yield f"Call:\n{self.call}"
        yield f"Converged in {rounds} iterations" if self.converged else f"Ran {rounds} iterations without convergence"
        yield from ("\nCoefficients:", series_layout(self.coefficients))
        yield f"\nDegrees of freedom: {rows} total; {rows - self.rank} residual"
        if self.frame.n_missing:
            yield f"  ({missing_note(self.frame.n_missing)})"
        yield f"Scale estimate: {format_number(float(signif(self.s, 3)))} "

    def sigma(self) -> float:
        """The robust scale of the residuals."""
        return self.s

    def deviance(self) -> float:
        """The residual sum of squares, under the weights that were given."""
        squares = (self.training.y - self.response_for(self.frame)) ** 2
        return float(squares.sum() if self.frame.weights is None else self.frame.weights @ squares)

    def log_lik(self) -> LogLik:
        """As in R, the Gaussian log-likelihood at the robust coefficients."""
        return gaussian_log_lik(self.deviance(), self.nobs(), self.rank, self.frame.weights)

    def _figures(self) -> dict[str, Any]:
        return {"sigma": self.s, "converged": self.converged, **self.log_lik().criteria(), "deviance": self.deviance()}

    # Coefficients.

    @property
    def _count(self) -> float:
        return len(self.frame) if self.cases is None else float(self.cases.sum())

    def _standardized(self) -> Floats:
        return self.search.residuals / max(self.s, np.finfo(float).tiny ** 0.25)

    @np.errstate(divide="ignore", invalid="ignore")
    def _stddev(self) -> float:
        """Huber's (1981, section 7.6) scale for the standard errors, with his correction for small samples."""
        u, count = self._standardized(), self._count
        cases = np.ones(len(u)) if self.cases is None else self.cases
        slopes = self.psi.slope(u)
        mean = cases @ slopes / count
        variance = cases @ (slopes - mean) ** 2 / (count - 1)
        spread = cases @ (self.search.residuals * self.psi.weight(u)) ** 2 / (count - self.rank)
        return float(np.sqrt(spread) * (1 + self.rank * variance / (count * mean**2)) / mean)

    def _design_solution(self, method: str = "XtX") -> Solution:
        weights = np.ones(len(self.frame)) if self.frame.weights is None else self.frame.weights
        if method == "XtWX":
            robust = self.psi.weight(self._standardized())
            weights = weights * robust / np.average(robust, weights=weights)
        return solve(triangular_factor(weighted(self.frame.chunks(spare=1), self.training.y, weights)))

    def summary(self, method: Literal["XtX", "XtWX"] = "XtX") -> RobustSummary:
        """The coefficients with their standard errors. With "XtWX", those allow for each row's robust weight."""
        root, stddev, estimates = self._design_solution(method).inverse, self._stddev(), self.coefficients
        return RobustSummary(
            call=self.call,
            residuals=pd.Series(self.search.residuals, self.frame.index),
            coefficients=values_table(estimates, stddev * np.hypot.reduce(root, axis=1)),
            sigma=self.s,
            stddev=stddev,
            df=(self.rank, self._count - self.rank, self.rank),
            cov_unscaled=pd.DataFrame(root @ root.T, estimates.index, estimates.index),
            n_missing=self.frame.n_missing,
        )

    def coef(self) -> pd.Series:
        """The coefficients."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients."""
        summary = self.summary()
        return summary.cov_unscaled * summary.stddev**2

    def confint(self, parm: str | Sequence[str] | None = None, level: Level = 0.95) -> pd.DataFrame:
        """Normal intervals for all coefficients, or for those named in `parm`."""
        table = self.summary().coefficients
        return wald_intervals(table["Value"], table["Std. Error"], parm, level)

    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95) -> pd.DataFrame:
        """A row for each coefficient, with its z test."""
        errors = self.summary().coefficients["Std. Error"].to_numpy()
        table = coefficient_table(self.coefficients.rename_axis("term"), errors, None)
        return tidy_coefficients(table, self.confint(level=conf_level).to_numpy() if conf_int else None, False)

    def estimates_for(self) -> Estimates:
        return usual_estimates(
            self, df_residual=self._count - self.rank, is_asymptotic=True, scores=self._scores, term_tests=("F", "Wald")
        )

    def _scores(self) -> Scores:
        u, x = self._standardized(), self.frame.matrix()
        cases = 1 if self.cases is None else self.cases
        if self.frame.weights is not None and self.cases is None:
            x = x * np.sqrt(self.frame.weights)[:, None]
        pulls = cases * self.search.residuals * self.psi.weight(u)
        bread = np.linalg.inv(x.T @ (x * (cases * self.psi.slope(u))[:, None]))
        design = x * np.sqrt(cases * self.search.weights)[:, None]
        hat = np.sum((design @ self.search.solution.inverse) ** 2, axis=1)
        return Scores(x * pulls[:, None], bread, design, hat)

    # Predictions.

    def response_for(self, frame: ModelFrame) -> Floats:
        fitted = frame.times(self.search.solution.coefficients)
        return fitted if frame.offset is None else fitted + frame.offset

    def predict(  # type: ignore[override]
        self,
        newdata: Data | None = None,
        se_fit: bool = False,
        interval: Literal["none", "confidence", "prediction"] = "none",
        level: Level = 0.95,
        type: Literal["response"] = "response",
    ) -> Any:
        """Predictions. With `interval`, a frame of fit, lwr and upr; with `se_fit`, a record that has their errors.

        As in R, these rest on the robust scale and the normal distribution.
        """
        if not se_fit and interval == "none":
            return self.predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        values, errors = self.response_for(frame), self.s * np.sqrt(leverages(frame, self._design_solution()))
        fit = frame.label(values)
        if interval != "none":
            margin = quantile(level) * (np.hypot(errors, self.s) if interval == "prediction" else errors)
            fit = frame.label(np.column_stack([values, values - margin, values + margin]), ["fit", "lwr", "upr"])
        if not se_fit:
            return fit
        return PredictionWithErrors(fit=fit, se_fit=frame.label(errors), df=math.inf, residual_scale=self.s)

    def band_for(self, grid: pd.DataFrame, level: float) -> pd.DataFrame:
        return self.predict(grid, interval="confidence", level=level)

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with `.fitted` and, on the training rows, `.resid` and the robust `.weight`."""
        rows = super().augment(newdata)
        return rows.assign(**{".weight": self.w.array}) if newdata is None else rows

    def plot(self, which: int | Sequence[int] = (1, 2, 3, 5), id_n: int = 3) -> "ggplot":
        """R's diagnostic panels, numbered as for `lm`, with the residuals in units of the robust scale."""
        from rlearn.plots.diagnostics import Diagnostics, diagnostic_plot

        frame, fitted = self.frame, self.response_for(self.frame)
        hat = leverages(frame, self._design_solution()) * (1 if frame.weights is None else frame.weights)
        with np.errstate(divide="ignore", invalid="ignore"):
            standardized = self.search.residuals / (self.s * np.sqrt(1 - hat))
            distances = standardized**2 * hat / (1 - hat) / self.rank
        values = Diagnostics(
            labels=frame.index,
            fitted=fitted,
            residuals=self.training.y - fitted,
            standardized=standardized,
            pearson=standardized,
            leverage=hat,
            cooks_distance=distances,
            rank=self.rank,
        )
        return diagnostic_plot(values, which, id_n, f"rlm({self.training.request.formula})")
