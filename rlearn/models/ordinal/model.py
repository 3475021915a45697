"""A fitted regression for ordered classes, and its summary."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, choose
from rlearn.arrays import Floats, Integers
from rlearn.core.method import ByDoor
from rlearn.core.model import SupervisedModel, missing_note
from rlearn.core.request import Training, call_text
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.frame import ModelFrame
from rlearn.models.generalized.profile import UNCONVERGED, likelihood_limits
from rlearn.models.inference.estimates import Deviance, Estimates, Scores, ratio_name, usual_estimates
from rlearn.models.linear.base import LinearPredictorModel
from rlearn.models.linear.inference import (
    check_comparable,
    chi_square_p,
    coefficient_table,
    limit_labels,
    positions_of,
    tidy_coefficients,
    wald_limits,
)
from rlearn.models.linear.submodels import Change, Score, Submodels
from rlearn.models.linear.tables import LogLik
from rlearn.models.linear.values import values_grid, values_table
from rlearn.models.multinomial.multinom import MultinomialModel
from rlearn.models.multinomial.reports import closing
from rlearn.models.ordinal.nested import NestedModels, nested_models
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from rlearn.engines.ordinal import Likelihood

FOLLOWS_R = ByDoor(r=True, fit=False)  # R's search and its numerical Hessian, rather than Newton's and the exact one


def _ending(deviance: float, aic: float, n_missing: int) -> Iterator[Block]:
    yield closing(deviance, aic)
    if n_missing:
        yield f"({missing_note(n_missing)})"


@record
class OrdinalSummary(Report):
    """`coefficients` has the slopes, of which there are `pc`, and then the thresholds."""

    call: str
    coefficients: pd.DataFrame
    pc: int
    deviance: float
    aic: float
    n_missing: int
    digits: int

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n"
        if self.pc:
            yield from ("Coefficients:", frame_layout(self.coefficients.iloc[: self.pc], self.digits))
        else:
            yield "No coefficients"
        yield from ("\nIntercepts:", values_grid(self.coefficients, self.digits, slice(self.pc, None)))
        yield from _ending(self.deviance, self.aic, self.n_missing)


@record
class OrdinalModel(SupervisedModel):
    """A cumulative link model, as `polr` returns it: P(class <= k) = F(zeta[k] - x @ coefficients).

    `estimates` has the slopes of the design's `columns`, then the thresholds. `convergence` is 1 if the search failed.

    Attributes
    ----------
    coefficients
        The slopes. A positive one moves rows towards the higher classes.
    zeta
        The thresholds: P(class <= k) = F(zeta[k] - x @ coefficients).
    """

    type_aliases: ClassVar[Mapping[str, str]] = {"probs": "prob"}

    link: str
    columns: Integers
    estimates: Floats
    value: float
    convergence: int
    step_path: pd.DataFrame | None = None

    @property
    def call(self) -> str:
        call = self.training.request.call()
        names: dict[str | None, str] = {"link": "method", "hess": "Hess"}
        arguments = (part._replace(name=names.get(part.name, part.name)) for part in call.arguments)
        return call_text(call._replace(arguments=tuple(arguments)))

    @property
    def lev(self) -> tuple[str, ...]:
        return self.classes.levels

    @property
    def _values(self) -> pd.Series:
        names = self.frame.blueprint.design().names
        thresholds = [f"{low}|{high}" for low, high in zip(self.lev, self.lev[1:], strict=False)]
        return pd.Series(self.estimates, [*(names[column] for column in self.columns), *thresholds], copy=True)

    @property
    def coefficients(self) -> pd.Series:
        return self._values.iloc[: len(self.columns)]

    @property
    def zeta(self) -> pd.Series:
        """The thresholds between the classes."""
        return self._values.iloc[len(self.columns) :]

    @property
    def edf(self) -> int:
        return len(self.estimates)

    @property
    def df_residual(self) -> float:
        return self.nobs() - self.edf

    @property
    def lp(self) -> pd.Series:
        """The linear predictor of the training rows."""
        return self.frame.label(self._linear_predictor(self.frame))

    @property
    def fitted_values(self) -> pd.DataFrame:
        return self.fitted()

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n"
        if len(self.columns):
            yield from ("Coefficients:", series_layout(self.coefficients))
        else:
            yield "No coefficients"
        yield from ("\nIntercepts:", series_layout(self.zeta))
        yield from _ending(self.deviance(), self.log_lik().aic(), self.frame.n_missing)
        if self.convergence:
            yield "Warning: did not converge as iteration limit reached"

    def nobs(self) -> Any:
        """The number of rows. As in R, weights count as repeated rows."""
        total = len(self.frame) if self.frame.weights is None else float(self.frame.weights.sum())
        return total if total % 1 else int(total)

    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return 2 * self.value

    def log_lik(self) -> LogLik:
        """The log-likelihood."""
        return LogLik(-self.value, self.edf, self.nobs())

    def _figures(self) -> dict[str, float]:
        criteria = self.log_lik().criteria()
        return {"edf": self.edf, **criteria, "deviance": self.deviance(), "df.residual": self.df_residual}

    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Fit again with a changed formula, in which a dot stands for what was there, or with other arguments."""
        if "method" in changes:
            changes["link"] = changes.pop("method")
        return super().update(formula, **changes)

    # Coefficients.

    def _likelihood(self, columns: Integers) -> "Likelihood":
        from rlearn.models.ordinal.estimation import likelihood_of

        return likelihood_of(self.training, self.link, self.frame.blueprint.design(), columns)

    @functools.cached_property
    def _covariance(self) -> Floats:
        """R's, unless predictors on a large scale spoil its finite differences."""
        from rlearn.engines.ordinal import LogGaps, inverse_of

        likelihood = self._likelihood(self.columns)
        with np.errstate(all="ignore"):
            likelihood.value(self.estimates)
            exact = inverse_of(likelihood.hessian())
        if not FOLLOWS_R.of(self.training):
            return exact
        numerical = LogGaps(likelihood).covariance(self.estimates)
        return numerical if np.allclose(numerical.diagonal(), exact.diagonal(), rtol=0.05, atol=0) else exact

    def _errors(self) -> Floats:
        return np.sqrt(self._covariance.diagonal())

    def coef(self) -> pd.Series:
        """The slopes. A positive one moves rows toward the later classes. The thresholds are in `zeta`."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the slopes and the thresholds."""
        names = self._values.index
        return pd.DataFrame(self._covariance, names, names, copy=True)

    def summary(self, digits: Count | None = None) -> OrdinalSummary:
        """The slopes and thresholds with their standard errors. As in R, there are no p-values; `tidy` has them."""
        return OrdinalSummary(
            call=self.call,
            coefficients=values_table(self._values, self._errors()),
            pc=len(self.columns),
            deviance=self.deviance(),
            aic=self.log_lik().aic(),
            n_missing=self.frame.n_missing,
            digits=digits or settings.fewer_digits(),
        )

    def _profile_limits(self, place: int, level: float) -> Floats:
        from rlearn.engines.ordinal import newton

        if self.convergence:
            raise DataError(UNCONVERGED)
        others, held = self._likelihood(np.delete(self.columns, place)), self._likelihood(self.columns[[place]])

        def rises_at(values: Floats) -> Iterator[float]:
            point, before = np.delete(self.estimates, place), self.estimates[place]
            drift = np.delete(self._covariance[place], place) / self._covariance[place, place]
            for value in values:
                others.offset = held.offset + held.x[:, 0] * value
                found = newton(others, point + drift * (value - before), 100)
                if not found.converged:
                    return
                point, before = found.point, value
                yield max(2 * (found.value - self.value), 0)

        return likelihood_limits(rises_at, self.estimates[place], self._errors()[place], level)

    def confint(
        self,
        parm: str | Sequence[str] | None = None,
        level: Level = 0.95,
        method: Literal["profile", "wald"] = "profile",
    ) -> pd.DataFrame:
        """Intervals for the slopes, from the profile likelihood or from the standard errors."""
        names = self.coefficients.index
        places = positions_of(parm, names.tolist())
        if method == "wald":
            limits = wald_limits(self.estimates, self._errors(), level)[places]
        else:
            limits = np.reshape([self._profile_limits(place, level) for place in places], (-1, 2))
        return pd.DataFrame(limits, names[places], limit_labels(level))

    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each slope and threshold, with its Wald test. Only the slopes have intervals."""
        limits = None
        if conf_int:
            limits = np.vstack([self.confint(level=conf_level), np.full((len(self.zeta), 2), np.nan)])
        table = coefficient_table(self._values.rename_axis("term"), self._errors(), None)
        kinds = np.repeat(["coefficient", "scale"], [len(self.columns), len(self.zeta)])
        return tidy_coefficients(table, limits, exponentiate).assign(**{"coef.type": kinds})

    def estimates_for(self) -> Estimates:
        link = "logit" if self.link == "logistic" else self.link
        return usual_estimates(
            self,
            values=self._values,
            ratio=ratio_name(link),
            scores=self._scores,
            deviance_with=self._deviance_with,
            term_tests=("LR", "Wald"),
        )

    def _scores(self) -> Scores:
        self.training.require_rows()
        likelihood, weights = self._likelihood(self.columns), self.frame.weights
        likelihood.value(self.estimates)
        rows = np.zeros((len(self.frame), self.edf))
        rows[slice(None) if weights is None else weights > 0] = likelihood.scores()
        return Scores(rows, self._covariance, weights=weights)

    def _deviance_with(self, places: Integers) -> Deviance:
        from rlearn.models.ordinal.estimation import best_fit

        found = best_fit(self._likelihood(self.columns[places[places < len(self.columns)]]))
        return Deviance(2 * found.value, len(found.point))

    # Predictions.

    def _linear_predictor(self, frame: ModelFrame) -> Floats:
        slopes = np.zeros(self.frame.blueprint.design().width)
        slopes[self.columns] = self.estimates[: len(self.columns)]
        eta = frame.times(slopes)
        return eta if frame.offset is None else eta + frame.offset

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        from rlearn.engines.ordinal import LATENTS

        thresholds = self.estimates[len(self.columns) :]
        below = LATENTS[self.link].below(thresholds - self._linear_predictor(frame)[:, None])
        return np.diff(below, axis=1, prepend=0, append=1)

    def fitted(self) -> pd.DataFrame:
        """The probabilities of the classes in the training rows."""
        return self.predictions_for("prob", None)

    plot = MultinomialModel.plot

    # Comparing sets of terms.

    def anova(self, *others: "OrdinalModel") -> NestedModels:
        """The likelihood ratio test of each of several nested models against the next smaller."""
        if not others:
            raise ArgumentError("anova compares nested polr models. To test each term of one, use anova(m, type=2).")
        check_comparable((self, *others))
        models = sorted((self, *others), key=lambda model: model.edf)
        columns = {
            "Resid. df": [model.df_residual for model in models],
            "Resid. Dev": [model.deviance() for model in models],
        }
        return nested_models("ordinal regression models", models, columns, "Df")

    def _submodels(self, training: Training, scale: float) -> Submodels:
        from rlearn.models.ordinal.estimation import OrdinalSubmodels

        if scale:
            raise ArgumentError("An ordinal model has no scale.")
        return OrdinalSubmodels(training, self.link)

    def _change_columns(self, base: Score, changes: list[Change], k: float, _: float, test: str) -> dict[str, Floats]:
        deviance, rank, _ = np.array([base[:3], *(change.score[:3] for change in changes)]).T
        df, statistic = np.abs(rank - base.rank), np.abs(deviance - base.deviance)
        df[0] = statistic[0] = math.nan
        columns = {"Df": df, "AIC": deviance + k * rank}
        if choose("test", test, ("none", "Chisq")) == "none":
            return columns
        return columns | {"LRT": statistic, "Pr(>Chi)": chi_square_p(statistic, df)}

    # These need only `_submodels` and `_change_columns`.
    extract_aic = LinearPredictorModel.extract_aic
    drop1 = LinearPredictorModel.drop1
    add1 = LinearPredictorModel.add1
    step = LinearPredictorModel.step
    _change_table = LinearPredictorModel._change_table
