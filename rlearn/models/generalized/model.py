"""A fitted generalized linear model."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level, Positive, choose
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.classes import Classes
from rlearn.core.model import missing_note
from rlearn.core.request import Training, call_text
from rlearn.engines.scoring import Fit, fisher_scoring
from rlearn.errors import ArgumentError
from rlearn.formula.frame import ModelFrame
from rlearn.models.generalized import deviance as tables
from rlearn.models.generalized.families import Family
from rlearn.models.generalized.profile import profile_limits
from rlearn.models.generalized.response import Response
from rlearn.models.generalized.submodels import GeneralizedSubmodels, design_chunks, fit_columns
from rlearn.models.generalized.summaries import GeneralizedSummary
from rlearn.models.inference.estimates import Deviance, Estimates, ratio_name, usual_estimates
from rlearn.models.linear.base import LinearPredictorModel
from rlearn.models.linear.estimates import weighted_scores
from rlearn.models.linear.inference import coefficient_table, positions_of, quantile
from rlearn.models.linear.influence import Influence, leverages, quietly
from rlearn.models.linear.submodels import Change, Score
from rlearn.models.linear.summaries import correlations_of
from rlearn.models.linear.tables import AnovaTable, LogLik, PredictionWithErrors
from rlearn.report.base import Block, record
from rlearn.report.layout import series_layout
from rlearn.report.numbers import format_number, signif
from rlearn.report.settings import settings
from rlearn.syntax.nodes import Node

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class GeneralizedModel(LinearPredictorModel):
    """A generalized linear model, as `glm` returns it. `spelled_family` is the family in the Call block.

    Attributes
    ----------
    linear_predictors
        Each row's fit on the scale of the link.
    null_deviance
        The deviance of the model without predictors.
    aic
        Akaike's criterion. Smaller is better.
    converged
        Whether the fit settled within `maxit` iterations.
    """

    r_default_type = "link"

    response: Response
    scoring: Fit
    spelled_family: Node | None

    @property
    def call(self) -> str:
        shown = {} if self.spelled_family is None else {"family": self.spelled_family}
        return call_text(self.training.request.call("glm", **shown))

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits()
        yield f"\nCall:  {self.call}\n"
        if self.solution.width:
            yield from ("Coefficients:", series_layout(self.coefficients, digits, gap=2))
        else:
            yield "No coefficients\n"
        yield f"\nDegrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual"
        if self.frame.n_missing:
            yield f"  ({missing_note(self.frame.n_missing)})"
        null, left, aic = map(format_number, signif([self.null_deviance, self.deviance(), self.aic], digits))
        yield f"Null Deviance:\t    {null.replace('NA', 'NaN')} \nResidual Deviance: {left} \tAIC: {aic}"

    # R's fields.

    @property
    def family(self) -> Family:
        return self.response.family

    @property
    def y(self) -> pd.Series:
        return self.frame.label(self.response.y)

    @property
    def prior_weights(self) -> pd.Series:
        return self.frame.label(self.response.weights)

    @property
    def weights(self) -> pd.Series:
        """The working weights of the last iteration."""
        return self.frame.label(self.scoring.weights)

    @property
    def linear_predictors(self) -> pd.Series:
        return self.frame.label(self.scoring.eta)

    @property
    def iter(self) -> int:
        return self.scoring.iterations

    @property
    def converged(self) -> bool:
        return self.scoring.converged

    @property
    def df_null(self) -> int:
        return self.nobs() - self.frame.terms.intercept

    @functools.cached_property
    def dispersion(self) -> float:
        return self.response.dispersion(self.scoring)

    @functools.cached_property
    def aic(self) -> float:
        return self.response.misfit(self.scoring) + 2 * self.rank

    @functools.cached_property
    @quietly
    def null_deviance(self) -> float:
        """The deviance with only the intercept and the offset."""
        problem, frame = self.response.problem, self.frame
        if not frame.terms.intercept:
            mu = problem.link.mean(np.zeros(len(frame)) if frame.offset is None else frame.offset)
        elif frame.offset is None:
            mu = np.broadcast_to(np.average(problem.y, weights=problem.weights), len(frame))
        else:
            chunks = design_chunks(frame, frame.blueprint.design_for([]))
            return fisher_scoring(problem, chunks, 1, self.scoring.eta).deviance
        return float(problem.deviances(mu).sum()) if problem.y.any() or mu.any() else 0.0

    @property
    def _row_weights(self) -> Floats:
        return self.response.weights

    def deviance(self) -> float:
        """The residual deviance."""
        return self.scoring.deviance

    def log_lik(self) -> LogLik:
        """The log-likelihood, which is NaN for a quasi family. An estimated dispersion counts as a parameter."""
        df = self.rank + self.family.has_dispersion
        return LogLik(df - self.aic / 2, df, len(self.frame))

    # Coefficients.

    def _coefficient_table(self, dispersion: float | None = None) -> pd.DataFrame:
        df = self.df_residual if dispersion is None and self.family.has_dispersion else None
        return coefficient_table(self.coefficients, self._standard_errors(dispersion), df)

    def summary(self, dispersion: Positive | None = None, correlation: bool = False) -> GeneralizedSummary:
        """The table of coefficients, the deviances and the AIC. A known `dispersion` replaces the model's own.

        `correlation` adds that of the estimates.
        """
        names, root = self.coefficients.index[self.solution.kept], self.solution.inverse
        return GeneralizedSummary(
            call=self.call,
            all_coefficients=self._coefficient_table(dispersion),
            n_missing=self.frame.n_missing,
            dispersion=dispersion or self.dispersion,
            deviance=self.deviance(),
            cov_unscaled=pd.DataFrame(root @ root.T, names, names),
            family=self.family,
            null_deviance=self.null_deviance,
            df_residual=self.df_residual,
            df_null=self.df_null,
            aic=self.aic,
            iter=self.iter,
            correlation=correlations_of(self) if correlation else None,
        )

    def _limits(self, columns: Sequence[int], level: float) -> Floats:
        return np.reshape([profile_limits(self, column, level) for column in columns], (-1, 2))

    def confint(
        self,
        parm: str | Sequence[str] | None = None,
        level: Level = 0.95,
        method: Literal["profile", "wald"] = "profile",
    ) -> pd.DataFrame:
        """Confidence intervals from the profile likelihood or, as R's `confint.default`, from the standard errors."""
        return self._intervals(parm, level, self._limits if method == "profile" else self._wald_limits)

    def estimates_for(self) -> Estimates:
        return usual_estimates(
            self,
            df=self.df_residual if self.family.has_dispersion else math.inf,
            df_residual=self.df_residual,
            is_asymptotic=True,
            link=self.family.link,
            ratio=ratio_name(self.family.link, counts=not self.family.has_dispersion or self.family.variance == "mu"),
            scores=lambda: weighted_scores(self, self.scoring.residuals, self.scoring.weights),
            deviance_with=self._deviance_with,
            dispersion=self.dispersion,
            residual_squares=float(np.sum(self._residuals("pearson") ** 2)),
            term_tests=("LR", "Wald", "F"),
        )

    def _deviance_with(self, columns: Integers) -> Deviance:
        fit = self.scoring if len(columns) == self.solution.width else fit_columns(self.frame, self.response, columns)
        return Deviance(fit.deviance, fit.solution.rank)

    def _figures(self) -> dict[str, float]:
        return {"null.deviance": self.null_deviance, "df.null": self.df_null} | super()._figures() | {"AIC": self.aic}

    # Predictions.

    @functools.cached_property
    def classes(self) -> Classes:
        """The two classes of a binomial response, also where they are the numbers 0 and 1."""
        if self.training.classes is not None:
            return self.training.classes
        response = self.frame.response
        if self.family.is_binomial and isinstance(response, np.ndarray) and np.isin(response, (0, 1)).all():
            return Classes.of(self.frame, self.training.sources)
        raise ArgumentError('Only a binomial model of two classes predicts classes. Use type="response".')

    def _linear_predictor(self, frame: ModelFrame) -> Floats:
        return self.scoring.eta if frame is self.frame else super()._linear_predictor(frame)

    @np.errstate(all="ignore")
    def _mean(self, eta: Floats) -> Floats:
        return self.response.problem.link.mean(eta)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self._mean(self._linear_predictor(frame))

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        mu = self.response_for(frame)
        return np.column_stack([1 - mu, mu])

    def fitted(self) -> pd.Series:
        """The fitted means; for two classes, the probability of the second."""
        return self.predictions_for("response", None)

    def _chosen_type(self, type: str | None, *others: str) -> str:
        if type is not None:
            return choose("type", type, ("link", "response", "prob", "class", *others))
        return self._prediction_type(None)

    def predict(
        self,
        newdata: Data | None = None,
        type: str | None = None,
        se_fit: bool = False,
        dispersion: Positive | None = None,
        terms: str | Sequence[str] | None = None,
    ) -> Any:
        """Predictions of the type "link", "response", "terms" or, for two classes, "prob" or "class".

        The default is the link for a model from `glm`, and labels or the response for one from `fit`. With `se_fit`,
        a record that has their standard errors too, at the model's own dispersion or a known one. With
        type="terms", `terms` names those to give.
        """
        type, scale = self._chosen_type(type, "terms"), math.sqrt(dispersion or self.dispersion)
        if dispersion and not se_fit:
            raise ArgumentError("dispersion only matters with se_fit=True.")
        if terms is not None and type != "terms":
            raise ArgumentError('terms only matters with type="terms".')
        if type in ("prob", "class"):
            if se_fit:
                raise ArgumentError('se_fit needs type="link", "response" or "terms".')
            return self.predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        if type == "terms":
            fit, errors = self._term_contributions(newdata, dispersion)
            wanted = positions_of(terms, self.frame.terms.labels, "term")
            fit, errors = fit.iloc[:, wanted], errors.iloc[:, wanted]
        else:
            eta = self._linear_predictor(frame)
            fit = frame.label(eta if type == "link" else self._mean(eta))
            if se_fit:
                with np.errstate(all="ignore"):
                    slope = 1 if type == "link" else np.abs(self.response.problem.link.slope(eta))
                errors = frame.label(slope * scale * np.sqrt(leverages(frame, self.solution)))
        return PredictionWithErrors(fit=fit, se_fit=errors, df=None, residual_scale=scale) if se_fit else fit

    def augment(
        self,
        newdata: Data | None = None,
        type_predict: Literal["link", "response"] | None = None,
        type_residuals: Literal["deviance", "pearson"] = "deviance",
        se_fit: bool = False,
    ) -> pd.DataFrame:
        """The data with `.fitted`, as `predict` gives it, and on the training rows residuals and influence measures."""
        type = self._chosen_type(type_predict)
        predicted = self.predict(newdata, type, se_fit)
        added = {".fitted": predicted.fit, ".se.fit": predicted.se_fit} if se_fit else {".fitted": predicted}
        if type == "class":
            added |= dict(self.predictions_for("prob", newdata).add_prefix(".prob_"))
        if newdata is None:
            pearson = self._influence.pearson if type_residuals == "pearson" else None
            added |= {".resid": self.residuals(type_residuals), **self._influence_columns(pearson)}
        return self._augmented(newdata, added)

    def observed_response(self) -> tuple[Floats, str]:
        if self.task == "classification":
            return super().observed_response()
        return self.response.y, str(self.frame.terms.response) if self.response.trials is None else "Share of successes"

    def band_for(self, grid: pd.DataFrame, level: float) -> pd.DataFrame:
        link = self.predict(grid, "link", se_fit=True)
        margin = quantile(level) * link.se_fit
        fit, *ends = (self._mean((link.fit + side * margin).to_numpy()) for side in (0, -1, 1))
        return pd.DataFrame({"fit": fit, "lwr": np.minimum(*ends), "upr": np.maximum(*ends)}, link.fit.index)

    # Residuals and influence.

    def _residuals(self, type: str) -> Floats:
        problem, mu = self.response.problem, self.response_for(self.frame)
        if type == "deviance":
            return np.sign(problem.y - mu) * np.sqrt(np.maximum(problem.deviances(mu), 0)) * bool(self.df_residual)
        if type == "pearson":
            return (problem.y - mu) * np.sqrt(problem.weights / problem.variance.at(mu))
        return problem.y - mu if type == "response" else self.scoring.residuals

    def residuals(self, type: Literal["deviance", "pearson", "working", "response", "partial"] = "deviance") -> Any:
        """Residuals. "partial" adds each term's contribution to the working ones."""
        values = self.frame.label(self._residuals(type))
        return self._term_contributions()[0].add(values.to_numpy(), axis=0) if type == "partial" else values

    def _measure_influence(self) -> Influence:
        frame = replace(self.frame, weights=self.response.weights)
        deviance, pearson = self._residuals("deviance"), self._residuals("pearson")
        return Influence(frame, self.solution, self.scoring.weights, deviance, pearson, self.dispersion)

    def leverages_for(self) -> Floats | None:
        is_least_squares = (self.family.family, self.family.link) == ("gaussian", "identity")
        return self._influence.hat if is_least_squares else None

    def rstandard(self, type: Literal["deviance", "pearson"] = "deviance") -> pd.Series:
        """Residuals scaled to unit variance."""
        influence = self._influence
        return influence.label(influence.standardized(influence.pearson if type == "pearson" else None))

    def rstudent(self) -> pd.Series:
        """Williams's (1987) approximation to the root of the fall in deviance when each row is left out."""
        influence = self._influence
        scale = influence.sigma if self.family.has_dispersion else 1
        with np.errstate(divide="ignore", invalid="ignore"):
            squares = influence.residuals**2 + influence.hat * influence.pearson**2 / influence.room
            return influence.label(np.sign(influence.residuals) * np.sqrt(squares) / scale)

    def plot(self, which: int | Sequence[int] = (1, 2, 3, 5), id_n: int = 3) -> "ggplot":
        """R's diagnostic panels, numbered as for `lm`. `plot_fit` draws the fitted curve over the data."""
        title = f"glm({self.training.request.formula}, {self.family.family})"
        return self._diagnostic_plot(self._residuals("pearson"), which, id_n, title, generalized=True)

    # Comparing sets of terms.

    def anova(
        self,
        *others: "GeneralizedModel",
        test: Literal["Chisq", "LRT", "Rao", "F", "Cp"] | bool | None = None,
        dispersion: Positive | None = None,
    ) -> AnovaTable:
        """The analysis of deviance, term by term or model by model.

        The default test is "F" where the dispersion is estimated, and otherwise "Chisq". False gives none.
        """
        if others:
            return tables.comparison((self, *others), test, dispersion)
        return tables.sequential(self, test, dispersion)

    def _submodels(self, training: Training, scale: float) -> GeneralizedSubmodels:
        response = Response.read(training, self.family, self.response.epsilon, self.response.maxit)
        return GeneralizedSubmodels(training.frame, response, scale)

    def _change_columns(
        self, base: Score, changes: list[Change], k: float, scale: float, test: str
    ) -> dict[str, Floats]:
        return tables.change_columns(self, base, changes, k, scale, test)

    def to_statsmodels(self) -> Any:
        """The same fit as statsmodels results, for robust errors and further tests. Aliased columns are left out."""
        from statsmodels.genmod import families
        from statsmodels.genmod.generalized_linear_model import GLM

        link = getattr(families.links, _STATSMODELS_NAMES.get(self.family.link, self.family.link.title()))()
        family = getattr(families, _STATSMODELS_NAMES[self.family.variance])(link, check_link=False)
        frame, estimated = self._influence.frame, self.family.has_dispersion
        used = self.response.weights > 0
        shares, weights = self.response.y[used], self.response.weights[used]
        y: pd.Series | pd.DataFrame = pd.Series(shares, frame.index, name=frame.terms.response)
        trials = None if self.response.trials is None else self.response.trials[used]
        if self.family.is_binomial and trials is None and (shares % 1).any():
            trials = weights  # those of proportions are their totals
        if trials is not None:
            y = pd.DataFrame({"successes": shares * trials, "failures": (1 - shares) * trials}, frame.index)
            weights = weights / trials
        model = GLM(y, self._kept_design(), family, offset=frame.offset, var_weights=np.array(weights))
        return model.fit(self.coefficients.dropna().to_numpy(), scale="X2" if estimated else None, use_t=estimated)


_STATSMODELS_NAMES = {
    "cauchit": "Cauchy",
    "cloglog": "CLogLog",
    "inverse": "InversePower",
    "1/mu^2": "InverseSquared",
    "constant": "Gaussian",
    "mu(1-mu)": "Binomial",
    "mu": "Poisson",
    "mu^2": "Gamma",
    "mu^3": "InverseGaussian",
}
