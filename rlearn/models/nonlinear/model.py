"""A fitted nonlinear regression, and its summary."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level
from rlearn.arrays import Floats
from rlearn.core.model import SupervisedModel, missing_note
from rlearn.core.request import call_text
from rlearn.engines.gauss_newton import Problem, Search, gauss_newton, slopes
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.generalized.profile import crossings, profile_reach
from rlearn.models.inference.estimates import Estimates, Scores, usual_estimates
from rlearn.models.linear.inference import (
    coefficient_table,
    limit_labels,
    positions_of,
    quantile,
    tidy_coefficients,
    wald_intervals,
)
from rlearn.models.linear.likelihood import gaussian_log_lik
from rlearn.models.linear.tables import AnovaTable, LogLik
from rlearn.models.linear.variance import TITLE, comparison_table, falls, leftovers
from rlearn.models.nonlinear.curves import Curve
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.layout import series_layout
from rlearn.report.numbers import format_number, signif
from rlearn.report.settings import settings, switches
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_PROFILE_STEPS = 100


@record
class Convergence(Report):
    """R's `convInfo`: whether the search converged, its iterations, and the tolerance that it reached."""

    is_conv: bool
    fin_iter: int
    fin_tol: float
    stop_message: str

    def blocks(self) -> Iterator[Block]:
        if self.is_conv and not switches.show_nls_convergence:
            return
        yield f"\nNumber of iterations {'to convergence' if self.is_conv else 'till stop'}: {self.fin_iter} "
        yield f"Achieved convergence tolerance: {format_number(self.fin_tol, settings.fewer_digits())}"
        if not self.is_conv:
            yield f"Reason stopped: {self.stop_message}"


@record
class NonlinearSummary(Report):
    """`df` is the number of parameters and the residual degrees of freedom."""

    formula: str
    coefficients: pd.DataFrame
    residuals: pd.Series
    sigma: float
    df: tuple[int, int]
    cov_unscaled: pd.DataFrame
    conv_info: Convergence
    n_missing: int

    @property
    def parameters(self) -> pd.DataFrame:
        return self.coefficients

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def blocks(self) -> Iterator[Block]:
        yield f"\nFormula: {self.formula}\n\nParameters:"
        yield from coefficient_blocks(self.coefficients)
        sigma = format_number(float(signif(self.sigma, settings.fewer_digits())))
        yield f"\nResidual standard error: {sigma} on {self.df[1]} degrees of freedom"
        yield from self.conv_info.blocks()
        if self.n_missing:
            yield f"  ({missing_note(self.n_missing)})"
        yield ""


def problem_of(curve: Curve, frame: ModelFrame, y: Floats, **control: Any) -> Problem:
    roots = 1.0 if frame.weights is None else np.sqrt(frame.weights)
    return Problem(functools.partial(curve.at, frame), y, roots, **control)


@record
class NonlinearModel(SupervisedModel):
    """A curve fitted by least squares, as `nls` returns it.

    Attributes
    ----------
    coefficients
        The estimated parameters, by name.
    conv_info
        How the search ended.
    """

    curve: Curve
    search: Search
    conv_info: Convergence
    control: dict[str, float]

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.search.point, self.curve.names, copy=True)

    @property
    def df_residual(self) -> int:
        return self.nobs() - len(self.search.point)

    def blocks(self) -> Iterator[Block]:
        digits, data = settings.fewer_digits(), self.training.request.spelled.get("data")
        weighted = self.frame.weights is not None and np.ptp(self.frame.weights) > 0
        yield f"Nonlinear regression model\n  model: {self.formula}"
        yield f"   data: {'parent.frame()' if data is None else deparse(data)}"
        yield series_layout(self.coefficients, digits)
        yield f"{' weighted' if weighted else ''} residual sum-of-squares: {format_number(self.deviance(), digits)}"
        yield from self.conv_info.blocks()

    def deviance(self) -> float:
        """The (weighted) residual sum of squares."""
        return self.search.rss

    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.deviance() / self.df_residual)

    def log_lik(self) -> LogLik:
        """The Gaussian log-likelihood. The error variance counts as a parameter."""
        return gaussian_log_lik(self.deviance(), self.nobs(), len(self.search.point), self.frame.weights)

    def _figures(self) -> dict[str, Any]:
        row = {"sigma": self.sigma(), "isConv": self.conv_info.is_conv, "finTol": self.conv_info.fin_tol}
        return row | self.log_lik().criteria() | {"deviance": self.deviance(), "df.residual": self.df_residual}

    # Parameters.

    @property
    def _root(self) -> Floats:
        """A root of the unscaled covariance."""
        assert self.search.linear is not None
        return self.search.linear.inverse

    def _errors(self) -> Floats:
        return self.sigma() * np.hypot.reduce(self._root, axis=1)

    def coef(self) -> pd.Series:
        """The estimates of the parameters."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the estimates, from the linear approximation at the fit."""
        return pd.DataFrame(self.sigma() ** 2 * self._root @ self._root.T, self.curve.names, self.curve.names)

    def summary(self) -> NonlinearSummary:
        """The estimates with their t tests, the residual standard error, and how the search ended."""
        names = self.curve.names
        return NonlinearSummary(
            formula=call_text(self.curve.formula.node),
            coefficients=coefficient_table(self.coefficients, self._errors(), self.df_residual),
            residuals=pd.Series(self._weighted_residuals(), self.frame.index),
            sigma=self.sigma(),
            df=(len(names), self.df_residual),
            cov_unscaled=pd.DataFrame(self._root @ self._root.T, names, names),
            conv_info=self.conv_info,
            n_missing=self.frame.n_missing,
        )

    def _problem(self) -> Problem:
        return problem_of(self.curve, self.frame, self.training.y, **self.control)

    def _refit_holding(self, place: int, point: Floats) -> tuple[Floats, float] | None:
        """The best fit near a point that keeps one of its parameters, with its sum of squares. None if it fails."""
        problem = self._problem()
        held = replace(problem, curve=lambda others: problem.curve(np.insert(others, place, point[place])))
        found = gauss_newton(held, np.delete(point, place))
        return (np.insert(found.point, place, point[place]), found.rss) if found.offset < 1e-3 else None

    def _profile_limits(self, place: int, level: float) -> Floats:
        """Bates and Watts (1988, section 6.1): steps that aim at equal rises of the profile t statistic."""
        estimates, error, reach = self.search.point, self._errors()[place], profile_reach(level, self.df_residual)
        roots = {0.0: 0.0}
        for sign in (-1, 1):
            last, last_root, trial = estimates, 0.0, estimates.copy()
            trial[place] += sign * error * reach / 5
            for _ in range(_MOST_PROFILE_STEPS if error > 0 else 0):
                found = self._refit_holding(place, trial)
                if found is None:
                    break
                point, root = found[0], math.sqrt(max(found[1] - self.deviance(), 0)) / self.sigma()
                if root - last_root < 0.1 * min(reach / 2, 1):  # the profile has levelled off
                    break
                roots[(point[place] - estimates[place]) / error] = sign * root
                if root > reach:
                    break
                trial = point + (point - last) * (reach / 5) / (root - last_root)
                last, last_root = point, root
        return estimates[place] + error * crossings(roots, quantile(level, self.df_residual))

    def confint(
        self,
        parm: str | Sequence[str] | None = None,
        level: Level = 0.95,
        method: Literal["profile", "wald"] = "profile",
    ) -> pd.DataFrame:
        """Intervals from the profile of the sum of squares or, as R's `confint.default`, from the standard errors."""
        names = self.curve.names
        places = positions_of(parm, names, "parameter")
        rows = [names[place] for place in places]
        if method == "wald":
            return wald_intervals(self.coefficients, self._errors(), rows, level)
        if not self.conv_info.is_conv:
            raise DataError("The fit has not converged, so it has no profile intervals. Give a better start.")
        limits = np.reshape([self._profile_limits(place, level) for place in places], (-1, 2))
        if np.isnan(limits).any():
            warn('Some limits are missing: the profile levels off, or cannot be followed. See also method="wald".')
        return pd.DataFrame(limits, rows, [label.replace(" ", "") for label in limit_labels(level)])

    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95) -> pd.DataFrame:
        """A row for each parameter."""
        table = coefficient_table(self.coefficients.rename_axis("term"), self._errors(), self.df_residual)
        return tidy_coefficients(table, self.confint(level=conf_level).to_numpy() if conf_int else None, False)

    def estimates_for(self) -> Estimates:
        return usual_estimates(self, blueprint=None, scores=self._scores)

    def _scores(self) -> Scores:
        pulls = self._weighted_residuals() * self._problem().roots
        return Scores(self._jacobian(self.frame) * pulls[:, None], self._root @ self._root.T)

    @np.errstate(divide="ignore", invalid="ignore")
    def anova(self, *others: "NonlinearModel") -> AnovaTable:
        """The F test of each of several nested models against the one before, on the scale of the larger of the two."""
        from scipy.special import fdtrc

        if not others:
            raise ArgumentError("anova compares nested nls models: give it two or more.")
        models: Any = (self, *others)
        spare, rss = leftovers(models)
        df, gains = falls(spare), falls(rss)
        larger = np.arange(len(models)) - (df < 0)
        f = np.where(df == 0, math.nan, gains / df / (rss / spare)[larger])
        columns = {"Res.Df": spare, "Res.Sum Sq": rss, "Df": df, "Sum Sq": gains, "F value": f}
        return comparison_table(TITLE, models, columns | {"Pr(>F)": fdtrc(np.abs(df), spare[larger], np.maximum(f, 0))})

    # Predictions.

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.curve.at(frame, self.search.point)

    def _weighted_residuals(self) -> Floats:
        return (self.training.y - self.response_for(self.frame)) * self._problem().roots

    def residuals(self, type: Literal["response", "pearson"] = "response") -> pd.Series:
        """The response less the fitted values. "pearson" scales them by the weights and the residual standard error."""
        if type == "response":
            return super().residuals()
        return self.frame.label(self._weighted_residuals() / self.sigma())

    def _jacobian(self, frame: ModelFrame) -> Floats:
        return slopes(functools.partial(self.curve.at, frame), self.search.point, self.response_for(frame))

    def band_for(self, grid: pd.DataFrame, level: float) -> pd.DataFrame:
        """The band is by the delta method."""
        frame = self.frame_for(grid)
        fit, errors = self.response_for(frame), np.linalg.norm(self._jacobian(frame) @ self._root, axis=1)
        margin = quantile(level, self.df_residual) * self.sigma() * errors
        return frame.label(np.column_stack([fit, fit - margin, fit + margin]), ["fit", "lwr", "upr"])

    def plot(self, x: str | None = None, by: str | None = None, level: Level = 0.95) -> "ggplot":
        """The fitted curve over the data, with its confidence band. The arguments are those of `plot_fit`."""
        from rlearn.models.pictures import plot_fit

        return plot_fit(self, x, by, level)
