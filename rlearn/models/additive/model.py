"""A fitted generalized additive model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Positive, choose
from rlearn.arrays import Data, Floats
from rlearn.core.classes import Classes
from rlearn.core.model import SupervisedModel, missing_note
from rlearn.core.request import call_text
from rlearn.errors import ArgumentError, warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.smooths import LocalTerm
from rlearn.formula.variables import as_numbers
from rlearn.models.additive import tables
from rlearn.models.additive.pictures import plot_terms
from rlearn.models.generalized.families import Family
from rlearn.models.generalized.model import GeneralizedModel
from rlearn.models.linear.tables import AnovaTable, LogLik, PredictionWithErrors
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.smoothers import Smooth


def columns_of(frame: ModelFrame, label: str) -> Floats:
    values = as_numbers(frame.columns[label])
    return values[:, None] if values.ndim == 1 else values


@record
class AdditiveModel(SupervisedModel):
    """A generalized additive model, as `gam` returns it.

    `linear` holds the linear part of every term, with the means and working weights of the whole fit. `smooths` holds
    the rest of each smooth term. `passes` counts those of the last backfit.

    Attributes
    ----------
    coefficients
        Those of the linear parts.
    smooth, var
        The nonlinear part of each smooth term at each row, and its variance.
    nl_df
        The degrees of freedom of each nonlinear part.
    fitted_values, additive_predictors
        Each row's fit, on the scale of the response and of the link.
    df_residual, aic, iter
        The residual degrees of freedom, Akaike's criterion, and the number of iterations.
    """

    r_default_type = "link"
    compares_with_linear: ClassVar[bool] = True

    linear: GeneralizedModel
    smooths: dict[str, "Smooth"]
    passes: int

    @property
    def call(self) -> str:
        family = self.linear.spelled_family
        return call_text(self.training.request.call(None, **({} if family is None else {"family": family})))

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n"
        yield f"Degrees of Freedom: {self.df_null} total; {format_number(round(self.df_residual, 5))} Residual"
        if self.frame.n_missing:
            yield f"{missing_note(self.frame.n_missing)} "
        yield f"Residual Deviance: {format_number(round(self.deviance(), 5))} "

    # R's fields.

    @property
    def family(self) -> Family:
        return self.linear.family

    @property
    def coefficients(self) -> pd.Series:
        return self.linear.coefficients

    @property
    def fitted_values(self) -> pd.Series:
        return self.fitted()

    @property
    def additive_predictors(self) -> pd.Series:
        return self.linear.linear_predictors

    @property
    def smooth(self) -> pd.DataFrame:
        """The nonlinear part of each smooth term on the training rows."""
        return self._by_term("values")

    @property
    def var(self) -> pd.DataFrame:
        """The variances of `smooth`, before they are multiplied by the dispersion."""
        return self._by_term("variances")

    def _by_term(self, field: str) -> pd.DataFrame:
        columns = np.reshape([getattr(smooth, field) for smooth in self.smooths.values()], (-1, len(self.frame)))
        return self.frame.label(columns.T, list(self.smooths))

    @property
    def nl_df(self) -> pd.Series:
        return pd.Series({label: smooth.df for label, smooth in self.smooths.items()}, dtype=float)

    @property
    def nl_chisq(self) -> pd.Series:
        return pd.Series({label: smooth.chisq for label, smooth in self.smooths.items()}, dtype=float)

    @property
    def iter(self) -> int:
        return self.linear.iter

    @property
    def df_null(self) -> int:
        return self.linear.df_null

    @property
    def null_deviance(self) -> float:
        """As in R's gam, and unlike in `glm`, the null model has no offset."""
        problem = self.linear.response.problem
        if self.frame.offset is None or not self.frame.terms.intercept:
            return self.linear.null_deviance
        mean = np.average(problem.y, weights=problem.weights)
        return float(problem.deviances(np.full(len(self.frame), mean)).sum())

    @property
    def df_residual(self) -> float:
        return self.linear.df_residual - float(self.nl_df.sum())

    @property
    def pearson_chisq(self) -> float:
        return float(self.linear.scoring.weights @ self.linear.scoring.residuals**2)

    @property
    def dispersion(self) -> float:
        return self.pearson_chisq / self.df_residual if self.family.has_dispersion else 1.0

    @property
    def aic(self) -> float:
        return self.linear.aic + 2 * float(self.nl_df.sum())

    def coef(self) -> pd.Series:
        """The coefficients of the linear parts."""
        return self.coefficients

    def deviance(self) -> float:
        """The residual deviance."""
        return self.linear.deviance()

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        return self.linear.nobs()

    def log_lik(self) -> LogLik:
        """As in R, `df` counts only the linear parts, and the value pays for the rest. So `aic` counts them all."""
        df = self.linear.log_lik().df
        return LogLik(df - self.aic / 2, df, len(self.frame))

    def residuals(self, type: Literal["deviance", "pearson", "working", "response"] = "deviance") -> pd.Series:
        """The residuals of the training rows."""
        return self.linear.residuals(type)

    # Predictions.

    @property
    def classes(self) -> Classes:
        return self.linear.classes

    def _nonlinear(self, frame: ModelFrame, label: str) -> Floats:
        smooth = self.smooths[label]
        if frame is self.frame:
            return smooth.values
        columns = columns_of(frame, label)
        if isinstance(self.frame.blueprint.source.memory.learned[label], LocalTerm):
            known = columns_of(self.frame, label)
            margin = 0.005 * np.ptp(known, axis=0)
            if ((columns < known.min(axis=0) - margin) | (columns > known.max(axis=0) + margin)).any():
                warn(f"Some rows lie beyond the data of {label}, where a local fit cannot be trusted.")
        return smooth.at(columns)

    def _predictor(self, frame: ModelFrame) -> Floats:
        if frame is self.frame:
            return self.linear.scoring.eta
        eta = frame.times(np.nan_to_num(self.linear.solution.coefficients))
        for label in self.smooths:
            eta += self._nonlinear(frame, label)
        return eta if frame.offset is None else eta + frame.offset

    @np.errstate(all="ignore")
    def response_for(self, frame: ModelFrame) -> Floats:
        return self.linear.response.problem.link.mean(self._predictor(frame))

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        mu = self.response_for(frame)
        return np.column_stack([1 - mu, mu])

    def observed_response(self) -> tuple[Floats, str]:
        return self.linear.observed_response()

    def fitted(self) -> pd.Series:
        """The fitted means; for two classes, the probability of the second."""
        return self.predictions_for("response", None)

    def predict(
        self,
        newdata: Data | None = None,
        type: str | None = None,
        dispersion: Positive | None = None,
        se_fit: bool = False,
    ) -> Any:
        """Predictions of the type "link", "response", "terms" or, for two classes, "prob" or "class".

        The default is the link for a model from `gam`, and labels or the response for one from `fit`. With `se_fit`, a
        record that also has standard errors (Hastie, 1992). Those of smooth terms exist for the training rows only.
        """
        types = ("link", "response", "terms", "prob", "class")
        type = self._prediction_type(None) if type is None else choose("type", type, types)
        if se_fit:
            return self._with_errors(newdata, type, dispersion or self.dispersion)
        if dispersion:
            raise ArgumentError("dispersion only matters with se_fit=True.")
        if type == "terms":
            return self._terms(newdata)
        if type == "link":
            frame = self.frame_for(newdata)
            return frame.label(self._predictor(frame))
        return self.predictions_for(type, newdata)

    def _terms(self, newdata: Data | None) -> pd.DataFrame:
        terms = self.linear.predict(newdata, "terms")
        frame = self.frame_for(newdata)
        for label in self.smooths:
            terms[label] += frame.label(self._nonlinear(frame, label)).to_numpy()
        return terms

    def _with_errors(self, newdata: Data | None, type: str, dispersion: float) -> PredictionWithErrors:
        if newdata is not None and self.smooths:
            raise ArgumentError("As in R, smooth terms have standard errors only on the training rows. Omit newdata.")
        found = self.linear.predict(newdata, type, se_fit=True, dispersion=dispersion)
        if not self.smooths:
            return found
        added = dispersion * self.var
        if type == "terms":
            variances = found.se_fit**2 + added.reindex(columns=found.se_fit.columns, fill_value=0).to_numpy()
            return replace(found, fit=self._terms(None), se_fit=np.sqrt(variances.clip(lower=0)))
        total = added.to_numpy().sum(axis=1)
        if type == "response":
            total *= self.linear.response.problem.link.slope(self.additive_predictors.to_numpy()) ** 2
        return replace(found, se_fit=np.sqrt((found.se_fit**2 + total).clip(lower=0)))

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with `.fitted`, as `predict` gives it, and on the training rows the deviance residuals."""
        if self._prediction_type(None) == "class":
            return super().augment(newdata)
        added = {".fitted": self.predict(newdata)}
        return self._augmented(newdata, added | ({".resid": self.residuals()} if newdata is None else {}))

    # Reports.

    def summary(self, dispersion: Positive | None = None) -> tables.AdditiveSummary:
        """The deviances, and tests of each term's linear and nonlinear part. A known `dispersion` replaces its own."""
        return tables.summary(self, dispersion)

    def anova(self, *others: Any, test: Literal["Chisq", "F", "Cp"] | None = None) -> AnovaTable:
        """The test of each smooth term's nonlinear part or, given more models, of each against the one before.

        The others may be from `gam`, `glm` or `lm`. The default test is "Chisq".
        """
        if others:
            return tables.comparison((self, *others), test or "Chisq")
        if test is not None:
            raise ArgumentError("test applies to a comparison of several models.")
        if not self.smooths:
            raise ArgumentError("The model has no smooth term to test. summary() tests its linear terms.")
        return tables.nonparametric(self, None)

    def tidy(self) -> pd.DataFrame:
        """A row for each term, with the test of its linear part."""
        return tables.parametric(self).tidy()

    def _figures(self) -> dict[str, float]:
        likelihood = self.log_lik()
        figures = {"df": self.nobs() - self.df_residual, "logLik": float(likelihood), "AIC": self.aic}
        return figures | {"BIC": likelihood.bic(), "deviance": self.deviance(), "df.residual": self.df_residual}

    def plot(self, se: bool = True, residuals: bool = False, terms: str | Sequence[str] | None = None) -> "ggplot":
        """Each term's part of the additive predictor, as `plot_terms` draws it."""
        return plot_terms(self, se, residuals, terms)
