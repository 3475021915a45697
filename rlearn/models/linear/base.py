"""What lm and glm share: a linear predictor fitted by (weighted) least squares, and all that follows from it."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from rlearn.arguments import Level, NonNegative, NonNegativeInt
from rlearn.arrays import Data, Floats
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training, call_text
from rlearn.core.tuning import AliasWarning
from rlearn.engines.least_squares import Solution
from rlearn.errors import ArgumentError, DataError, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.linear import selection
from rlearn.models.linear.inference import (
    coefficient_table,
    limit_labels,
    positions_of,
    tidy_coefficients,
    wald_limits,
)
from rlearn.models.linear.influence import Influence, InfluenceMeasures
from rlearn.models.linear.submodels import Change, Score, Submodels
from rlearn.models.linear.tables import AnovaTable, LogLik
from rlearn.report.base import record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class LinearPredictorModel(SupervisedModel):
    """`solution` is the last least-squares solve. `step_path` is R's `$anova` of a model that `step` chose.

    Attributes
    ----------
    coefficients
        The estimates, by name.
    fitted_values
        The fitted mean of each training row.
    df_residual
        The number of rows less the number of estimated coefficients.
    """

    solution: Solution
    step_path: pd.DataFrame | None = None

    # What a subclass supplies.

    @property
    def dispersion(self) -> float:
        raise NotImplementedError

    def deviance(self) -> float:
        raise NotImplementedError

    def log_lik(self) -> LogLik:
        raise NotImplementedError

    def _measure_influence(self) -> Influence:
        raise NotImplementedError

    def _submodels(self, training: Training, scale: float) -> Submodels:
        raise NotImplementedError

    def _change_columns(
        self, base: Score, changes: list[Change], k: float, scale: float, test: str
    ) -> dict[str, Floats]:
        """The columns of a `drop1`, `add1` or `step` table: first the unchanged model, then each change."""
        raise NotImplementedError

    # The fit as a whole.

    @property
    def _row_weights(self) -> Floats | None:
        return self.frame.weights

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        return len(self.frame) if self._row_weights is None else int(np.count_nonzero(self._row_weights))

    @property
    def fitted_values(self) -> pd.Series:
        return self.fitted()

    def sigma(self) -> float:
        """The residual standard error: the root of the dispersion."""
        return math.sqrt(self.dispersion)

    def _figures(self) -> dict[str, float]:
        return self.log_lik().criteria() | {"deviance": self.deviance(), "df.residual": self.df_residual}

    # Coefficients.

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.solution.coefficients, index=self.frame.blueprint.design().names)

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def df_residual(self) -> int:
        return self.nobs() - self.rank

    def coef(self) -> pd.Series:
        """The coefficients, with NaN for aliased columns."""
        return self.coefficients

    def _standard_errors(self, dispersion: float | None = None) -> Floats:
        lengths = np.hypot.reduce(self.solution.inverse, axis=1, initial=0)
        return self.solution.spread(lengths * math.sqrt(dispersion or self.dispersion), np.nan)

    def _coefficient_table(self) -> pd.DataFrame:
        """Estimate, standard error, statistic and p-value, with NaN rows for aliased columns."""
        return coefficient_table(self.coefficients, self._standard_errors(), self.df_residual)

    def _wald_limits(self, columns: Sequence[int], level: float, df: int | None = None) -> Floats:
        return wald_limits(self.solution.coefficients, self._standard_errors(), level, df)[list(columns)]

    def _limits(self, columns: Sequence[int], level: float) -> Floats:
        """Lower and upper confidence limits of these coefficients."""
        return self._wald_limits(columns, level, self.df_residual)

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients."""
        names, root = self.frame.blueprint.design().names, self.solution.spread(self.solution.inverse, np.nan)
        return pd.DataFrame(self.dispersion * (root @ root.T), index=names, columns=names)

    def confint(self, parm: str | Sequence[str] | None = None, level: Level = 0.95) -> pd.DataFrame:
        """Confidence intervals for all coefficients, or for those named in `parm`."""
        return self._intervals(parm, level, self._limits)

    def _intervals(
        self, parm: str | Sequence[str] | None, level: float, limits_of: Callable[[Sequence[int], float], Floats]
    ) -> pd.DataFrame:
        names = self.frame.blueprint.design().names
        columns = positions_of(parm, names)
        return pd.DataFrame(limits_of(columns, level), [names[j] for j in columns], limit_labels(level))

    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each coefficient. `exponentiate` turns estimates and limits into ratios."""
        limits = self._limits(range(self.solution.width), conf_level) if conf_int else None
        return tidy_coefficients(self._coefficient_table().rename_axis("term"), limits, exponentiate)

    def vif(self) -> pd.Series | pd.DataFrame:
        """Variance inflation factors; generalised ones (Fox and Monette, 1992) if a term has several columns."""
        labels, design = self.frame.terms.labels, self.frame.blueprint.design()
        if len(labels) < 2:
            raise DataError("vif needs a model with at least two terms.")
        if self.rank < design.width:
            raise DataError(f"vif is infinite: {aliased_message(self.frame, self.solution)}")
        if not design.intercept:
            warn("The model has no intercept, so its variance inflation factors may not be sensible.")
        root = self.solution.inverse[design.intercept :]
        root = root / np.linalg.norm(root, axis=1, keepdims=True)
        correlation, term = root @ root.T, design.assign[design.intercept :]
        precision = np.linalg.inv(correlation)
        blocks = [np.ix_(term == number, term == number) for number in range(1, len(labels) + 1)]
        factors = np.array([np.linalg.det(correlation[block] @ precision[block]) for block in blocks])
        df = np.bincount(term)[1:]
        if (df == 1).all():
            return pd.Series(factors, index=labels)
        return pd.DataFrame({"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}, index=labels)

    # Predictions.

    def _linear_predictor(self, frame: ModelFrame) -> Floats:
        eta = frame.times(np.nan_to_num(self.solution.coefficients))
        return eta if frame.offset is None else eta + frame.offset

    def frame_for(self, newdata: Data | None) -> ModelFrame:
        frame = super().frame_for(newdata)
        if newdata is not None and self.rank < self.solution.width:
            self._warn_if_not_estimable(frame)
        return frame

    def _warn_if_not_estimable(self, frame: ModelFrame) -> None:
        """Warn of new rows that break the dependence which made a column aliased in training."""
        solution = self.solution
        aliased = np.setdiff1d(np.arange(solution.width), solution.kept)
        dependence = solution.spread(solution.back_substitute(solution.aliased_effects))
        dependence[aliased, np.arange(len(aliased))] = -1
        scale = 1e-6 * np.abs(dependence)
        if any((np.abs(chunk @ dependence) > np.abs(chunk) @ scale + 1e-12).any() for _, chunk in frame.chunks()):
            warn(f"Some predictions depend on a coefficient that is NA. {aliased_message(self.frame, solution)}")

    def _term_contributions(
        self, newdata: Data | None = None, dispersion: float | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each term's part of the linear predictor, centred on the training rows, and its standard error."""
        self.training.require_rows()
        frame = self.frame if newdata is None else self.frame.blueprint.frame(newdata, keep_missing=True)
        design, b = self.frame.blueprint.design(), np.nan_to_num(self.solution.coefficients)
        centre = sum(chunk.sum(axis=0) for _, chunk in self.frame.chunks()) / len(self.frame) * design.intercept
        x = frame.matrix() - centre
        root = self.solution.spread(self.solution.inverse) * math.sqrt(dispersion or self.dispersion)
        parts, errors = np.empty((2, len(frame), len(design.blocks)))
        for j, (_, start, stop) in enumerate(design.blocks):
            parts[:, j] = x[:, start:stop] @ b[start:stop]
            errors[:, j] = np.linalg.norm(x[:, start:stop] @ root[start:stop], axis=1)
        contributions = frame.label(parts, self.frame.terms.labels)
        contributions.attrs["constant"] = float(centre @ b)
        return contributions, frame.label(errors, self.frame.terms.labels)

    # Influence.

    @functools.cached_property
    def _influence(self) -> Influence:
        return self._measure_influence().weighted_rows()

    def hatvalues(self) -> pd.Series:
        """Each row's leverage. As in R, a row that was excluded has none."""
        return self._influence.label(self._influence.hat).fillna(0)

    def cooks_distance(self) -> pd.Series:
        """How far all fitted values move when each row is left out."""
        return self._influence.label(self._influence.cooks_distance())

    def dffits(self) -> pd.Series:
        """How far each row's fitted value moves when it is left out, in standard errors."""
        return self._influence.label(self._influence.dffits())

    def dfbeta(self) -> pd.DataFrame:
        """How far each coefficient moves when each row is left out."""
        return self._influence.label(self._influence.dfbeta())

    def dfbetas(self) -> pd.DataFrame:
        """`dfbeta` in standard errors."""
        return self._influence.label(self._influence.dfbetas())

    def covratio(self) -> pd.Series:
        """The change in the determinant of the coefficients' covariance when each row is left out."""
        return self._influence.label(self._influence.covratio())

    def influence_measures(self) -> InfluenceMeasures:
        """The table of all these measures, with a star on the rows that stand out."""
        return self._influence.measures(self.call)

    def _influence_columns(self, residuals: Floats | None = None) -> dict[str, pd.Series]:
        """broom's columns. A row of zero weight has no influence, and no standardized residual."""
        influence, weights = self._influence, self._row_weights
        measures = influence.hat, influence.sigma, influence.cooks_distance(), influence.standardized(residuals)
        table = np.zeros((4, len(self.frame)))
        table[-1] = np.nan
        table[:, slice(None) if weights is None else weights > 0] = measures
        return dict(zip((".hat", ".sigma", ".cooksd", ".std.resid"), map(self.frame.label, table), strict=True))

    def _diagnostic_plot(
        self, residuals: Floats, which: int | Sequence[int], id_n: int, title: str, generalized: bool
    ) -> "ggplot":
        from rlearn.plots.diagnostics import Diagnostics, diagnostic_plot

        influence, weights = self._influence, self._row_weights
        rows = slice(None) if weights is None else weights > 0
        fitted = self._linear_predictor(self.frame) if generalized else self.response_for(self.frame)
        values = Diagnostics(
            labels=influence.frame.index,
            fitted=fitted[rows],
            residuals=residuals[rows],
            standardized=influence.standardized(),
            pearson=influence.standardized(influence.pearson),
            leverage=influence.hat,
            cooks_distance=influence.cooks_distance(),
            rank=self.rank,
            generalized=generalized,
        )
        return diagnostic_plot(values, which, id_n, title)

    def _kept_design(self) -> pd.DataFrame:
        """The design matrix without aliased columns and rows of zero weight."""
        frame = self._influence.frame
        return pd.DataFrame(frame.matrix(), frame.index, frame.blueprint.design().names).iloc[:, self.solution.kept]

    # Comparing sets of terms.

    def extract_aic(self, scale: NonNegative = 0, k: NonNegative = 2) -> tuple[int, float]:
        """The number of coefficients, and the AIC on the scale that `step` prints."""
        score = self._submodels(self.training, scale).score(self.frame.terms.terms)
        return score.rank, score.aic(k)

    def drop1(self, scope: Any = None, scale: NonNegative = 0, test: str = "none", k: NonNegative = 2) -> AnovaTable:
        """The fit without each term that can go, or without each term of `scope`."""
        terms, submodels = self.frame.terms, self._submodels(self.training, scale)
        leaving = selection.droppable(terms.terms) if scope is None else selection.own_terms(terms, scope)
        changes = submodels.dropping(terms.terms, leaving)
        return self._change_table("deletions", submodels.score(terms.terms), changes, k, scale, test)

    def add1(self, scope: Any, scale: NonNegative = 0, test: str = "none", k: NonNegative = 2) -> AnovaTable:
        """The fit with each further term of `scope`."""
        terms, upper = self.frame.terms.terms, selection.scope_terms(self.frame.terms, scope)
        if not (entering := selection.addable(terms, upper.terms)):
            raise ArgumentError("The scope has no term that the model lacks.")
        submodels = self._submodels(selection.widened(self.training, upper, scope), scale)
        changes = submodels.adding(terms, entering)
        return self._change_table("additions", submodels.score(terms), changes, k, scale, test)

    def _change_table(
        self, kind: str, base: Score, changes: list[Change], k: float, scale: float, test: str
    ) -> AnovaTable:
        heading = f"Single term {kind}\n\nModel:\n{call_text(self.frame.terms.formula.node)}"
        heading += f"\n\nscale:  {format_number(scale)} \n" if scale else ""
        rows = ["<none>", *(change.label for change in changes)]
        return AnovaTable.of(heading, rows, self._change_columns(base, changes, k, scale, test))

    def step(
        self,
        scope: Any = None,
        scale: NonNegative = 0,
        direction: Literal["both", "backward", "forward"] | None = None,
        trace: NonNegative = 1,
        steps: NonNegativeInt = 1000,
        k: NonNegative = 2,
    ) -> Self:
        """Choose terms by AIC, one change at a time. `scope` is the largest model, or a dict of "lower" and "upper"."""
        training, path = selection.stepwise(self, scope, scale, direction, trace > 0, steps, k)
        return replace(self if training is self.training else training.learn(), step_path=path)


def aliased_message(frame: ModelFrame, solution: Solution) -> str:
    names = np.delete(frame.blueprint.design().names, solution.kept).tolist()
    subject = f"{listing(names, 6)} {'is' if len(names) == 1 else 'are each'}"
    if solution.width > len(frame):
        return f"There are more coefficients ({solution.width:,}) than rows ({len(frame):,}), so {subject} NA."
    return f"{subject} constant or a combination of earlier columns, so no effect can be told apart (NA). Leave it out."


def report_aliased(frame: ModelFrame, solution: Solution, singular_ok: bool) -> None:
    if solution.rank < solution.width:
        if not singular_ok:
            raise DataError(aliased_message(frame, solution))
        warn(AliasWarning(aliased_message(frame, solution)))
