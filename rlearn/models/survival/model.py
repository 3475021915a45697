"""A fitted Cox model: its tests, residuals and predictions."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.model import SupervisedModel
from rlearn.engines.concordance import concordance
from rlearn.engines.cox import Likelihood, inverse, maximise
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Replayer
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import as_factor, as_numbers
from rlearn.models.inference.estimates import Deviance, Estimates, Scores, usual_estimates
from rlearn.models.linear.inference import (
    coefficient_table,
    tidy_coefficients,
    wald_intervals,
)
from rlearn.models.linear.tables import AnovaTable, LogLik, PredictionWithErrors
from rlearn.models.survival import design, response
from rlearn.models.survival.summaries import (
    CoxSummary,
    chi_square_test,
    missing_lines,
    rounded,
)
from rlearn.report.base import Block, record
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.numbers import format_number, format_p_values, number_text
from rlearn.report.settings import settings
from rlearn.syntax.nodes import names_in

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class CoxModel(SupervisedModel):
    """What `coxph` gives. `loglik` is the log partial likelihood at zero and at the estimates.

    Attributes
    ----------
    coefficients, var
        The log hazard ratios, and their covariance. A positive one means earlier events.
    loglik
        The log partial likelihood without the predictors, and with them.
    linear_predictors, means
        Each row's log hazard ratio, and the values that it is relative to.
    concordance
        How often, of two subjects, the one at higher risk has the event first.
    n, nevent
        The numbers of rows and of events.
    """

    coefficients: pd.Series
    var: pd.DataFrame
    naive_var: pd.DataFrame
    means: pd.Series
    loglik: Floats
    score: float
    rscore: float | None
    iter: int
    ties: str
    n: int
    nevent: int

    @property
    def _beta(self) -> Floats:
        return np.nan_to_num(self.coefficients.to_numpy())

    @property
    def _rank(self) -> int:
        return int(self.coefficients.notna().sum())

    @property
    def wald_test(self) -> float:
        return float(self._beta @ inverse(self.var.to_numpy()) @ self._beta)

    @property
    def linear_predictors(self) -> pd.Series:
        return self.frame.label(self.response_for(self.frame))

    @functools.cached_property
    def concordance(self) -> pd.Series:
        """The counts of pairs, the share in which the earlier event has the higher risk, and its standard error."""
        found = concordance(design.risk_sets(self.frame), self.response_for(self.frame), self.frame.weights)
        return pd.Series(found, [name.replace("_", ".") for name in found._fields])

    def matrix_for(self, frame: ModelFrame) -> Floats:
        return design.columns_of(self.frame).matrix(frame)

    def likelihood_for(self) -> Likelihood:
        return Likelihood(design.problem_of(self.frame, self.ties), self._beta)

    def strata_for(self, frame: ModelFrame) -> Integers:
        """The number of each row's stratum among those of the training rows."""
        strata = response.strata_of(frame)
        codes = as_factor(strata).with_levels(response.strata_of(self.frame).levels).codes
        if (codes < 0).any():
            raise DataError(f"The model has no rows of the stratum {strata.strings()[codes.argmin()]}.")
        return codes

    def response_for(self, frame: ModelFrame) -> Floats:
        return self._linear(self.matrix_for(frame) - self.means.to_numpy(), frame)

    def _linear(self, centred: Floats, frame: ModelFrame) -> Floats:
        values = (centred * self._beta).sum(axis=1)  # a matrix product may round equal rows differently, untying them
        return values if frame.offset is None else values + frame.offset

    def times_for(self, data: Data) -> Floats:
        """The response in other data. It is read below the training rows, which settle how the status is coded."""
        rows, left = as_frame(data, "newdata"), self.frame.terms.formula.left
        assert left is not None
        memory, known = self.frame.blueprint.memory, self.training.inputs()
        times = as_numbers(Replayer(rows, memory).value(left))
        names = [name for name in dict.fromkeys(names_in(left)) if name in known]
        if not names or not len(rows):
            return times
        both = pd.concat([known[names], rows[names]], ignore_index=True)
        return as_numbers(Replayer(both, memory).value(left))[len(known) :]

    def truth_in(self, data: Data) -> pd.Series:
        """Each row's times and status as a tuple, or NA."""
        times = self.times_for(data)
        truth = pd.Series(list(map(tuple, times.tolist())), as_frame(data, "newdata").index, dtype=object)
        return truth.where(~np.isnan(times).any(axis=1))

    def observed_response(self) -> tuple[Floats, str]:
        raise ArgumentError("Censored times cannot be drawn as points. Use plot(survfit(model, newdata=...)).")

    def _table(self) -> pd.DataFrame:
        return coefficient_table(self.coefficients, np.sqrt(np.diag(self.var)), None)

    def _tests(self) -> pd.DataFrame:
        _, error, z, p = self._table().to_numpy().T
        with np.errstate(over="ignore"):
            columns = {"coef": self.coefficients, "exp(coef)": np.exp(self.coefficients)}
        columns["se(coef)"] = np.sqrt(np.diag(self.naive_var))
        if self.rscore is not None:
            columns["robust se"] = error
        return pd.DataFrame(columns | {"z": z, "Pr(>|z|)": p})

    def _ratio_test(self) -> pd.Series:
        return chi_square_test(2 * (self.loglik[1] - self.loglik[0]), self._rank)

    def blocks(self) -> Iterator[Block]:
        if self.coefficients.empty:
            yield f"Call:  {self.call}\n\nNull model\n  log likelihood= {format_number(self.loglik[0])} "
            yield f"  n= {self.n} "
        else:
            yield f"Call:\n{self.call}\n"
            grid: Any = next(coefficient_blocks(self._tests()))
            width = self._tests().shape[1]  # leaves out the stars
            yield type(grid)(grid.rows, [*grid.headers[: width - 1], "p"], grid.columns[:width])
            statistic, df, p = self._ratio_test()
            p_text = format_p_values([p], settings.fewer_digits())[0]
            yield f"\nLikelihood ratio test={rounded(statistic, 2)}  on {df:g} df, p={p_text}"
            yield f"n= {self.n}, number of events= {self.nevent} "
        yield from missing_lines(self.frame.n_missing)

    def summary(self, conf_int: Level = 0.95) -> Any:
        """Tests of each coefficient and of all, hazard ratios with limits at the level `conf_int`, and concordance."""
        return self if self.coefficients.empty else self._summary(conf_int)

    def _summary(self, level: float) -> CoxSummary:
        with np.errstate(over="ignore"):
            ratios = np.exp(np.column_stack([self.coefficients, -self.coefficients, self.confint(level=level)]))
        percent = number_text(round(100 * level, 2))
        names = ["exp(coef)", "exp(-coef)", f"lower .{percent}", f"upper .{percent}"]
        ratio_test = self._ratio_test()
        return CoxSummary(
            call=self.call,
            n=self.n,
            nevent=self.nevent,
            n_missing=self.frame.n_missing,
            loglik=self.loglik,
            coefficients=self._tests(),
            conf_int=pd.DataFrame(ratios, self.coefficients.index, names),
            logtest=ratio_test,
            waldtest=chi_square_test(self.wald_test, self._rank),
            sctest=chi_square_test(self.score, self._rank),
            robscore=None if self.rscore is None else chi_square_test(self.rscore, self._rank),
            rsq=pd.Series(-np.expm1(np.array([-ratio_test["test"], 2 * self.loglik[0]]) / self.n), ["rsq", "maxrsq"]),
            concordance=self.concordance[["concordance", "std"]].set_axis(["C", "se(C)"]),
        )

    def coef(self) -> pd.Series:
        """The logarithms of the hazard ratios."""
        return self.coefficients.copy()

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients."""
        return self.var.copy()

    def confint(self, parm: Any = None, level: Level = 0.95) -> pd.DataFrame:
        """Wald intervals of the coefficients."""
        return wald_intervals(self.coefficients, np.sqrt(np.diag(self.var)), parm, level)

    def estimates_for(self) -> Estimates:
        spans = design.columns_of(self.frame).spans()
        terms = {":".join(term): term for term in self.frame.terms.terms}
        tests = ("Wald", "LR") if response.strata_labels(self.frame) else ("LR", "Wald")  # car's defaults
        return usual_estimates(
            self,
            df_residual=self.n - self._rank,
            terms={terms[label]: np.arange(span.start, span.stop) for label, span in spans.items()},
            link="log",
            ratio="Hazard ratio",
            scores=self._scores,
            deviance_with=self._deviance_with,
            term_tests=tests if self.rscore is None else ("Wald",),
        )

    def _scores(self) -> Scores:
        fit, kept = self.likelihood_for(), self.coefficients.notna().to_numpy()
        rows = fit.score_residuals() * fit.problem.weights[:, None]
        return Scores(rows[:, kept], self.naive_var.to_numpy()[np.ix_(kept, kept)])

    def _deviance_with(self, columns: Integers) -> Deviance:
        if len(columns) in (0, len(self.coefficients)):
            return Deviance(-2 * self.loglik[1], self._rank) if len(columns) else Deviance(-2 * self.loglik[0], 0)
        fit = maximise(design.problem_of(self.frame, self.ties, columns))
        return Deviance(-2 * fit.end.value, int(np.count_nonzero(~fit.aliased)))

    def log_lik(self) -> LogLik:
        """The log partial likelihood. As in R, BIC counts the events."""
        return LogLik(self.loglik[1], self._rank, self.nevent)

    def nobs(self) -> int:
        """The number of events, as in R. `n` is the number of rows."""
        return self.nevent

    def anova(self, *others: Any, test: Literal["Chisq"] = "Chisq") -> AnovaTable:  # noqa: ARG002 (the only one)
        """Likelihood ratio tests of each term in turn, or of each model against the one before."""
        from rlearn.models.survival.deviance import between_models, by_term

        return between_models([self, *others]) if others else by_term(self)

    def fitted(self) -> pd.Series:
        """The linear predictors."""
        return self.linear_predictors

    def residuals(
        self,
        type: Literal["martingale", "deviance", "score", "schoenfeld", "scaledsch", "dfbeta", "dfbetas"] = "martingale",
    ) -> Any:
        """Observed less expected events ("martingale"), or a more symmetric form of those ("deviance").

        The others have a column for each coefficient. "score" is each row's pull on it, "dfbeta" about how far it moves
        without the row, and "dfbetas" that in standard errors. "schoenfeld" and "scaledsch" have a row for each event.
        """
        fit, names = self.likelihood_for(), self.coefficients.index
        problem, variance = fit.problem, self.naive_var.to_numpy()
        if type in ("martingale", "deviance"):
            expected, events = fit.expected(), problem.sets.is_event
            values = events - expected
            if type == "deviance":
                values = np.sign(values) * np.sqrt(-2 * (values + np.log(np.where(events, expected, 1))).clip(max=0))
            return self.frame.label(values)
        if type in ("schoenfeld", "scaledsch"):
            values = fit.schoenfeld()
            if type == "scaledsch":
                values = values @ variance * self.nevent + self._beta
            return pd.DataFrame(values, pd.Index(problem.sets.time[problem.slots], name="time"), names)
        values = fit.score_residuals()
        if type != "score":
            values = (values * problem.weights[:, None]) @ variance
        if type == "dfbetas":
            values /= np.sqrt(np.where(self.coefficients.isna(), np.nan, np.diag(variance)))
        return self.frame.label(values, names)

    def predict(  # type: ignore[override]
        self,
        newdata: Any = None,
        type: Literal["lp", "risk", "expected", "survival", "terms"] = "lp",
        se_fit: bool = False,
        reference: Literal["strata", "sample", "zero"] | None = None,
    ) -> Any:
        """The log hazard ratio ("lp"), the ratio itself ("risk"), or each term's part in the first ("terms").

        They compare a row with `reference`: the mean of its stratum, `means`, or zeros. "expected" is the number of
        events expected over the row's own follow-up, and "survival" the chance of none; these need its time and status.
        """
        from rlearn.models.survival.predicted import expected_events

        frame = self.frame_for(newdata)
        names = None
        if type in ("expected", "survival"):
            values, errors = expected_events(self, frame, newdata)
            if type == "survival":
                values = np.exp(-values)
                errors = errors * values
        elif type == "terms":
            centred, spans = self._centred(frame, reference or "sample"), design.columns_of(self.frame).spans()
            names, values = list(spans), np.empty((len(frame), len(spans)))
            errors = values.copy()
            for number, span in enumerate(spans.values()):
                values[:, number] = centred[:, span] @ self._beta[span]
                errors[:, number] = self._errors(centred, span)
        else:
            reference = reference or "strata"
            centred = self._centred(frame, reference)
            values, errors = self._linear(centred, frame), self._errors(centred, slice(None))
            if self.frame.offset is not None and (se_fit or self._is_recentred(reference)):
                values = values - self.frame.offset.mean()
            if type == "risk":
                values = np.exp(values)
                errors = errors * np.sqrt(values)  # R's scale
        if not se_fit:
            return frame.label(values, names)
        fit, errors = frame.label(values, names), frame.label(errors, names)
        return PredictionWithErrors(fit=fit, se_fit=errors, df=None, residual_scale=None)  # type: ignore[arg-type]

    def _is_recentred(self, reference: str) -> bool:
        """Whether a reference is another than `means`. R is observed to centre the offset too in that case."""
        if reference == "zero":
            return bool(self.means.any())
        return reference == "strata" and bool(response.strata_labels(self.frame))

    def _errors(self, centred: Floats, span: slice) -> Floats:
        return np.sqrt((centred[:, span] @ self.var.to_numpy()[span, span] * centred[:, span]).sum(axis=1))

    def _centred(self, frame: ModelFrame, reference: str) -> Floats:
        x = self.matrix_for(frame)
        if reference == "zero" or not len(frame):
            return x
        if reference == "sample" or not response.strata_labels(self.frame):
            return x - self.means.to_numpy()
        return x - design.stratum_means(self.frame)[self.strata_for(frame)]

    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each coefficient. `exponentiate` gives hazard ratios."""
        limits = self.confint(level=conf_level).to_numpy() if conf_int else None
        return tidy_coefficients(self._table().rename_axis("term"), limits, exponentiate)

    def _figures(self) -> dict[str, Any]:
        summary = self._summary(0.95)
        figures: dict[str, Any] = {"n": self.n, "nevent": self.nevent}
        for name, test in (("log", summary.logtest), ("sc", summary.sctest), ("wald", summary.waldtest)):
            figures |= {f"statistic.{name}": test["test"], f"p.value.{name}": test["pvalue"]}
        figures["r.squared"], figures["r.squared.max"] = summary.rsq
        figures["concordance"], figures["std.error.concordance"] = summary.concordance
        return figures | self.log_lik().criteria()

    def augment(self, newdata: Any = None) -> pd.DataFrame:
        """The data with the linear predictor `.fitted` and, on the training rows, the martingale `.resid`."""
        added = {".fitted": self.predict(newdata)}
        if newdata is None:
            added[".resid"] = self.residuals()
        return self._augmented(newdata, added)

    def plot(self) -> "ggplot":
        """The hazard ratios with their 95% intervals."""
        from rlearn.models.survival.plots import hazard_ratio_plot

        if not self._rank:
            raise ArgumentError("The model has no coefficients to draw. For its curve, use plot(survfit(model)).")
        return hazard_ratio_plot(self.tidy(conf_int=True, exponentiate=True))
