"""Linear regression by ordinary and weighted least squares."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level, NonNegative, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.model import call_block
from rlearn.core.request import Training
from rlearn.core.tuning import Tuning
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.training import extra_variable
from rlearn.models.linear import variance
from rlearn.models.linear.base import LinearPredictorModel, report_aliased
from rlearn.models.linear.estimates import least_squares_estimates
from rlearn.models.linear.inference import quantile
from rlearn.models.linear.influence import Influence, leverages
from rlearn.models.linear.multivariate import MultivariateModel
from rlearn.models.linear.submodels import LeastSquaresSubmodels, least_squares, less_offset
from rlearn.models.linear.summaries import LinearSummary, summarise
from rlearn.models.linear.tables import AnovaTable, LogLik, PredictionWithErrors
from rlearn.report.base import Block, record
from rlearn.report.layout import series_layout
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

Interval = Literal["none", "confidence", "prediction"]


@record
class LinearModel(LinearPredictorModel):
    """A linear regression, as `lm` returns it. `errors` are the plain residuals."""

    errors: Floats

    def blocks(self) -> Iterator[Block]:
        yield call_block(self.call)
        if self.solution.width:
            yield from ("Coefficients:", series_layout(self.coefficients, settings.fewer_digits(), gap=2), "")
        else:
            yield "No coefficients\n"

    @property
    def dispersion(self) -> float:
        return self.deviance() / self.df_residual if self.df_residual else math.nan

    def _weighted_residuals(self) -> Floats:
        self.training.require_rows()
        return self.errors if self.frame.weights is None else self.errors * np.sqrt(self.frame.weights)

    def residuals(self, type: Literal["response", "working", "pearson", "deviance", "partial"] = "response") -> Any:
        """Residuals. "pearson" and "deviance" scale them by the weights; "partial" adds each term's contribution."""
        self.training.require_rows()
        raw = self.frame.label(self._weighted_residuals() if type in ("pearson", "deviance") else self.errors)
        return self._term_contributions()[0].add(raw.to_numpy(), axis=0) if type == "partial" else raw

    def deviance(self) -> float:
        """The (weighted) residual sum of squares."""
        return self.solution.rss if self.df_residual else 0.0

    def log_lik(self, reml: bool = False) -> LogLik:
        """The Gaussian log-likelihood, or the restricted one. The error variance counts as a parameter."""
        weights = self.frame.weights
        return self._likelihood(0 if weights is None else np.log(weights[weights > 0]).sum(), reml)

    def _likelihood(self, log_weights: float, reml: bool) -> LogLik:
        n, rss = self.nobs(), self.deviance()
        if reml:
            n -= self.rank
            log_weights += 2 * np.linalg.slogdet(self.solution.inverse)[1]
        value = (log_weights - n * (math.log(2 * math.pi * rss / n) + 1)) / 2 if rss else math.inf
        return LogLik(value, self.rank + 1, n)

    def summary(self, correlation: bool = False) -> LinearSummary:
        """Residuals, coefficients, R-squared and the overall F test. `correlation` adds that of the estimates."""
        return summarise(self, with_residuals=self.training.has_rows, correlation=correlation)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.training.y - self.errors if frame is self.frame else self._linear_predictor(frame)

    def predict(  # type: ignore[override]
        self,
        newdata: Data | None = None,
        se_fit: bool = False,
        interval: Interval = "none",
        level: Level = 0.95,
        type: Literal["response", "terms"] = "response",
        weights: PerRow | None = None,
    ) -> Any:
        """Predictions. With `interval`, a frame of fit, lwr and upr; with `se_fit`, a record that has their errors.

        For a prediction interval, `weights` are those of the new rows: a number, an R expression or one per row.
        """
        if weights is not None and interval != "prediction":
            raise ArgumentError('weights only matter with interval="prediction".')
        frame = self.frame_for(newdata)
        if type == "terms":
            if interval != "none":
                raise ArgumentError('type="terms" has no intervals. Use se_fit=True for its standard errors.')
            fit, errors = self._term_contributions(newdata)
        elif not se_fit and interval == "none":
            return frame.label(self.response_for(frame))
        else:
            values, variances = self.response_for(frame), self.dispersion * leverages(frame, self.solution)
            fit, errors = frame.label(values), frame.label(np.sqrt(variances))
            if interval == "prediction":
                with np.errstate(divide="ignore"):  # a row of no weight could be anywhere
                    variances = variances + self.dispersion / self._new_weights(frame, newdata, weights)
            if interval != "none":
                margin = quantile(level, self.df_residual) * np.sqrt(variances)
                fit = frame.label(np.column_stack([values, values - margin, values + margin]), ["fit", "lwr", "upr"])
        if not se_fit:
            return fit
        return PredictionWithErrors(fit=fit, se_fit=errors, df=self.df_residual, residual_scale=self.sigma())

    def _new_weights(self, frame: ModelFrame, newdata: Data | None, weights: Any) -> Floats | float:
        if weights is not None:
            data = self.training.request.data if newdata is None else newdata
            found = extra_variable(weights, "weights", data, frame)
        elif frame.weights is not None:
            found = frame.weights
        else:
            if self.frame.weights is not None:
                warn("The fit is weighted, but the new rows have no weights=, so their intervals assume a weight of 1.")
            return 1.0
        if (found < 0).any():
            raise DataError("weights must not be negative.")
        return found

    def _measure_influence(self) -> Influence:
        residuals = self._weighted_residuals()
        return Influence(self.frame, self.solution, self.frame.weights, residuals, residuals, self.dispersion)

    def leverages_for(self) -> Floats:
        return self._influence.hat

    def rstandard(self, type: Literal["sd.1", "predictive"] = "sd.1") -> pd.Series:
        """Residuals scaled to unit variance, or the leave-one-out ("predictive") residuals."""
        influence = self._influence
        return influence.label(influence.standardized() if type == "sd.1" else influence.residuals / influence.room)

    def rstudent(self) -> pd.Series:
        """Residuals scaled by the standard error of the fit without their own row."""
        return self._influence.label(self._influence.studentized())

    def anova(
        self, *others: "LinearModel", test: Literal["F", "Chisq", "Cp"] = "F", scale: NonNegative = 0
    ) -> AnovaTable:
        """Sequential sums of squares or, given more models, the comparison of each with the one before."""
        if others:
            return variance.comparison((self, *others), test, scale)
        if test != "F" or scale:
            raise ArgumentError("test and scale apply to a comparison of several models.")
        return variance.sequential(self)

    def _submodels(self, training: Training, scale: float) -> LeastSquaresSubmodels:
        training.require_rows()
        return LeastSquaresSubmodels(training.frame, training.y, scale)

    _change_columns = variance.change_columns
    is_least_squares = True
    estimates_for = least_squares_estimates

    def _figures(self) -> dict[str, float]:
        summary = summarise(self, with_residuals=False)
        statistic, df = (math.nan, math.nan) if summary.fstatistic is None else summary.fstatistic.iloc[:2]
        row = {"r.squared": summary.r_squared, "adj.r.squared": summary.adj_r_squared, "sigma": summary.sigma}
        return row | {"statistic": statistic, "p.value": summary.p_value, "df": df} | super()._figures()

    def augment(
        self, newdata: Data | None = None, se_fit: bool = False, interval: Interval = "none", conf_level: Level = 0.95
    ) -> pd.DataFrame:
        """The data with `.fitted` and, on the training rows, residuals and influence measures."""
        predicted = self.predict(newdata, se_fit=se_fit, interval=interval, level=conf_level)
        fit = predicted.fit if se_fit else predicted
        added = {".fitted": fit} if interval == "none" else {".fitted": fit.fit, ".lower": fit.lwr, ".upper": fit.upr}
        if se_fit:
            added[".se.fit"] = predicted.se_fit
        if newdata is None:
            added |= {".resid": self.residuals(), **self._influence_columns()}
        return self._augmented(newdata, added)

    def band_for(self, grid: pd.DataFrame, level: float) -> pd.DataFrame:
        return self.predict(grid, interval="confidence", level=level)

    def plot(self, which: int | Sequence[int] = (1, 2, 3, 5), id_n: int = 3) -> "ggplot":
        """R's diagnostic panels. `id_n` extreme rows are labelled in each.

        1 residuals against fitted, 2 normal Q-Q, 3 scale-location, 4 Cook's distance, 5 residuals against leverage,
        6 Cook's distance against leverage.
        """
        title = f"lm({self.training.request.formula})"
        return self._diagnostic_plot(self.errors, which, id_n, title, generalized=False)

    def to_statsmodels(self) -> Any:
        """The same fit as statsmodels results, for robust errors and further tests. Aliased columns are left out."""
        from statsmodels.regression.linear_model import OLS, WLS

        from rlearn.models.linear.exported import with_offset

        frame = self._influence.frame
        y = less_offset(frame, self.training.with_frame(frame).y)
        arguments = pd.Series(y, frame.index, name=frame.terms.response), self._kept_design()
        options = {"hasconst": frame.terms.intercept}
        model = OLS(*arguments, **options) if frame.weights is None else WLS(*arguments, frame.weights, **options)
        results = model.fit(method="qr")
        return results if frame.offset is None else with_offset(results, frame.offset)


def regress(training: Training, singular_ok: bool, kind: type[LinearModel]) -> LinearModel:
    """Fit one response, as a model of the given class."""
    solution, residuals = least_squares(training.frame, less_offset(training.frame, training.y))
    report_aliased(training.frame, solution, singular_ok)
    return kind(training=training, solution=solution, errors=residuals)


def _learn(training: Training, *, singular_ok: bool = True) -> Any:
    if training.y.ndim == 2:
        return MultivariateModel.learn(training)
    return regress(training, singular_ok, LinearModel)


def _intercept(training: Training) -> dict[str, str]:
    return {"intercept": str(training.frame.terms.intercept).upper()}


LM = Method(
    "lm",
    "Linear regression",
    _learn,
    ("regression",),
    ("weights", "offset", "contrasts"),
    matrix_response=True,
    tuning=Tuning(least_squares=True, caret_title="Linear Regression", caret_constants=_intercept),
    updating="rlearn.models.linear.online:more_rows",
    chunked="rlearn.models.linear.online:from_chunks",
)


@checked
def lm(
    formula: str,
    data: Data | None = None,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    *,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    offset: PerRow | None = None,
    env: Mapping[str, Any] | None = None,
) -> LinearModel:
    """Linear regression: a numeric response as a weighted sum of predictors, fitted by least squares.

    Each coefficient is the change in the response for one unit of its predictor, with the others
    held fixed. The tests assume independent errors of equal variance, which `plot` helps to check.
    Terms such as `log(x)`, `I(x^2)` and `poly(x, 3)` fit curves.

    Returns
    -------
    LinearModel
        `summary` tests the coefficients, `confint` gives their intervals, `anova` tests whole
        terms, and `predict` gives values and intervals for new rows.

    Notes
    -----
    In R: `lm`.

    See Also
    --------
    glm : For classes and counts.
    step, regsubsets : Choose among the predictors.

    Examples
    --------
    >>> coef(lm("dist ~ speed", data("cars"))).round(3).to_dict()
    {'(Intercept)': -17.579, 'speed': 3.932}
    >>> model = lm("mpg ~ wt + factor(cyl)", data("mtcars"))
    >>> round(summary(model).r_squared, 3)
    0.837
    """
    return LM.fit(**locals())
