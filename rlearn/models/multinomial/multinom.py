"""Multinomial logistic regression, as R's `nnet::multinom`."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, NonNegative, NonNegativeInt, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.model import SupervisedModel
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import Training
from rlearn.core.tuning import Tuning, decays
from rlearn.errors import ArgumentError, FormulaError, LimitError, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.inference.estimates import Estimates, term_positions
from rlearn.models.linear.inference import coefficient_table, limit_labels, positions_of, quantile, tidy_coefficients
from rlearn.models.linear.tables import LogLik
from rlearn.models.multinomial import reports
from rlearn.models.multinomial.reports import ByClass
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout, series_layout

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.multinomial import Likelihood

_MOST_COEFFICIENTS = 3_000
_TRACE = ByDoor(r=True, fit=False)
_SATURATES = ByDoor(r=True, fit=False)  # of two classes, R rounds extreme probabilities to 0 and 1
_TRUNCATES = ByDoor(r=True, fit=False)  # R's covariance leaves out the directions of least information


@record
class MultinomialModel(SupervisedModel):
    """The log-odds of each class against the first, as `multinom` returns them.

    `estimates` has a row for each class but the first, and `basis` makes the design orthonormal.

    Attributes
    ----------
    coefficients
        The change in each class's log-odds for one unit of each predictor.
    fitted_values
        The probabilities of the training rows.
    value
        The minimised criterion.
    convergence
        1 if the search ran out of iterations, or else 0.
    """

    type_aliases: ClassVar[Mapping[str, str]] = {"probs": "prob"}

    estimates: Floats
    basis: Floats
    value: float
    decay: float
    convergence: int

    @property
    def lev(self) -> tuple[str, ...]:
        return self.classes.levels

    @property
    def coefnames(self) -> list[str]:
        return list(self.frame.blueprint.design().names)

    @property
    def rank(self) -> int:
        return self.basis.shape[1]

    @property
    def edf(self) -> int:
        """The number of coefficients that the data can tell apart."""
        return self.rank * len(self.estimates)

    @property
    def aic(self) -> float:
        return self.log_lik().aic()

    @property
    def coefficients(self) -> ByClass:
        return self._by_class(self.estimates)

    @property
    def fitted_values(self) -> ByClass:
        return self.fitted()

    @property
    def hessian(self) -> pd.DataFrame:
        """The observed information, without the penalty."""
        return self._square(self._likelihood().information(np.eye(self.estimates.shape[1])))

    @property
    def _binary(self) -> bool:
        return len(self.estimates) == 1

    @property
    def _saturating(self) -> bool:
        return self._binary and _SATURATES.of(self.training)

    def _by_class(self, values: Floats) -> ByClass:
        if self._binary:
            return pd.Series(values[0], self.coefnames, copy=True)
        return pd.DataFrame(values, list(self.lev[1:]), self.coefnames, copy=True)

    def _square(self, values: Floats) -> pd.DataFrame:
        terms = self.coefnames
        names = terms if self._binary else [f"{level}:{term}" for level in self.lev[1:] for term in terms]
        return pd.DataFrame(values, names, names, copy=True)

    def _likelihood(self) -> "Likelihood":
        from rlearn.models.multinomial.estimation import likelihood_of

        likelihood = likelihood_of(self.training)
        likelihood.value(self.estimates.ravel(), self._saturating)
        return likelihood

    @functools.cached_property
    def _covariance(self) -> Floats:
        if not _TRUNCATES.of(self.training):
            return self._likelihood().covariance(self.basis)
        covariance, rank = self._likelihood().truncated_covariance()
        if rank < self.edf:
            warn(
                "These are R's standard errors, but they are too small: the predictors' scales differ too much, or "
                "the classes are separated. scale() the predictors, or use fit(), whose errors do not depend on scale."
            )
        return covariance

    def _standard_errors(self) -> Floats:
        return np.sqrt(self._covariance.diagonal()).reshape(self.estimates.shape)

    def blocks(self) -> Iterator[Block]:
        yield reports.opening(self.call)
        yield series_layout(self.coefficients) if self._binary else frame_layout(self.coefficients)
        yield reports.closing(self.deviance(), self.aic)

    def summary(
        self, correlation: bool = False, digits: Count | None = None, wald_ratios: bool = False
    ) -> reports.MultinomialSummary:
        """Coefficients and standard errors; on request their ratios, and the correlations of the estimates."""
        errors = self._standard_errors()
        return reports.MultinomialSummary(
            call=self.call,
            coefficients=self.coefficients,
            standard_errors=self._by_class(errors),
            wald_ratios=self.coefficients / self._by_class(errors) if wald_ratios else None,
            correlation=self.vcov() / np.outer(errors, errors) if correlation else None,
            deviance=self.deviance(),
            aic=self.aic,
            edf=self.edf,
            digits=digits,
        )

    def coef(self) -> ByClass:
        """A frame with a row for each class but the first; for two classes, a Series."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients, class by class."""
        return self._square(self._covariance)

    def confint(self, parm: str | Sequence[str] | None = None, level: Level = 0.95) -> pd.DataFrame:
        """Wald intervals for all terms or those in `parm`. With more than two classes, `.loc[class]` picks one."""
        names = self.coefnames
        columns = positions_of(parm, names)
        wanted = [names[j] for j in columns]
        rows = wanted if self._binary else pd.MultiIndex.from_product([self.lev[1:], wanted])
        return pd.DataFrame(self._limits(level)[:, columns].reshape(-1, 2), rows, limit_labels(level))

    def _limits(self, level: float) -> Floats:
        return self.estimates[..., None] + self._standard_errors()[..., None] * quantile(level) * [-1, 1]

    def estimates_for(self) -> Estimates:
        from rlearn.models.multinomial.estimation import deviance_with

        covariance = self._square(self._likelihood().covariance(self.basis))
        starts = len(self.coefnames) * np.arange(len(self.estimates))
        in_one_class = term_positions(self.frame.blueprint, self.coefnames)
        return Estimates(
            values=pd.Series(self.estimates.ravel(), covariance.index),
            covariance=covariance.to_numpy(),
            blueprint=self.frame.blueprint,
            terms={term: np.add.outer(starts, columns).ravel() for term, columns in in_one_class.items()},
            link="logit",
            ratio="Odds ratio",
            deviance_with=functools.partial(deviance_with, self.training),
            term_tests=("Wald",) if self.decay else ("LR", "Wald"),
        )

    def deviance(self) -> float:
        """Minus twice the log-likelihood. As in R, it includes the penalty of `decay`."""
        return 2 * self.value

    def log_lik(self) -> LogLik:
        """The log-likelihood. As in R, weights count as repeated rows in its `nobs`, and so in BIC."""
        weights = self.frame.weights
        return LogLik(-self.value, self.edf, len(self.frame) if weights is None else float(weights.sum()))

    def extract_aic(self, scale: NonNegative = 0, k: NonNegative = 2) -> tuple[int, float]:
        """The degrees of freedom and the AIC."""
        if scale:
            raise ArgumentError("A multinomial model has no scale.")
        return self.edf, self.log_lik().aic(k)

    def anova(
        self, *others: "MultinomialModel", test: Literal["Chisq", "none"] = "Chisq"
    ) -> reports.LikelihoodRatioTests:
        """The likelihood ratio test of each of several nested models against the next smaller."""
        return reports.likelihood_ratio_tests((self, *others), with_p=test == "Chisq")

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        from rlearn.engines.multinomial import probabilities

        return probabilities(np.ascontiguousarray(frame.times(self.estimates.T).T), self._saturating).T

    def predict(self, newdata: Data | None = None, type: str | None = None) -> ByClass:
        """The likeliest class or, with type "prob", a column of probabilities for each class.

        R's "probs" is the same, except that for two classes it gives only the probability of the second, as in R.
        """
        predicted = super().predict(newdata, type)
        return predicted.iloc[:, 1] if self._binary and type == "probs" else predicted

    def fitted(self) -> ByClass:
        """The probabilities of the training rows; for two classes, those of the second."""
        return self.predict(type="probs")

    def residuals(self) -> ByClass:
        """The indicators of the observed classes, less the fitted probabilities."""
        observed = self.training.outcome.codes[:, None] == np.arange(len(self.lev))
        errors = self.frame.label(observed - self.probabilities_for(self.frame), self.lev)
        return errors.iloc[:, 1] if self._binary else errors

    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """A row for each class and term, with its Wald test. `exponentiate` gives odds ratios."""
        rows = pd.MultiIndex.from_product([self.lev[1:], self.coefnames], names=["y.level", "term"])
        table = coefficient_table(pd.Series(self.estimates.ravel(), rows), self._standard_errors().ravel(), None)
        return tidy_coefficients(table, self._limits(conf_level).reshape(-1, 2) if conf_int else None, exponentiate)

    def _figures(self) -> dict[str, float]:
        return {"edf": self.edf, "deviance": self.deviance(), "AIC": self.aic}

    def plot(self, x: str | None = None) -> "ggplot":
        """The probability of each class along the predictor `x`, with the others at their mean or commonest level.

        By default `x` is the predictor that moves the probabilities most.
        """
        from rlearn.models.pictures import Predictors
        from rlearn.plots.class_probabilities import class_probability_plot

        predictors = Predictors(self, "plot")

        def reach(name: str) -> float:
            shares = self.predictions_for("prob", predictors.grid([name], 12)[0])
            return float((shares.max() - shares.min()).sum())

        x = max(predictors.data, key=reach) if x is None else predictors.check(x)
        grid, held = predictors.grid([x], 200)
        curves = self.predictions_for("prob", grid).set_axis(pd.Index(grid[x]))
        observed = None if x in predictors.discrete else (predictors.data[x], self.training.outcome.codes)
        response, title = str(self.frame.terms.response), str(self.training.request.formula)
        return class_probability_plot(curves, observed, {"x": x, "class": response}, title, held)


@checked
def multinom(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    contrasts: Mapping[str, Any] | None = None,
    *,
    decay: NonNegative = 0,
    maxit: NonNegativeInt | None = None,
    abstol: NonNegative = 1e-4,
    reltol: NonNegative = 1e-8,
    trace: bool = True,
    env: Mapping[str, Any] | None = None,
) -> MultinomialModel:
    """Multinomial logistic regression: the log-odds of each class against the first.

    It extends logistic regression to classes that have no order. The search stops as R's does, and
    warns if that is short of the best fit, which `fit()` would go on to find.

    Parameters
    ----------
    decay
        A penalty on the sum of squared coefficients. A larger one shrinks them more.
    maxit
        The most iterations. By default 100, but `fit` goes on to the best fit.
    abstol, reltol
        The search stops below the value `abstol`, or when it gains less than the share `reltol`.
    trace
        Whether to print the search's progress.

    Returns
    -------
    MultinomialModel
        `predict` gives the likeliest class or, with type="prob", the probability of each.

    Notes
    -----
    In R: `multinom`, of the nnet package.

    See Also
    --------
    polr, lda : For ordered classes, and another linear classifier.

    References
    ----------
    Venables and Ripley (2002), Modern Applied Statistics with S, section 7.3.

    Examples
    --------
    >>> coef(multinom("Species ~ Sepal.Width", data("iris"), trace=False)).round(2)
                (Intercept)  Sepal.Width
    versicolor        18.86        -6.12
    virginica         13.00        -4.08
    """
    return MULTINOM.fit(**locals() | {"trace": None if trace else False})


@with_parameters_of(multinom)
def _learn(
    training: Training, *, decay: NonNegative = 0, trace: bool | None = None, **stopping: Any
) -> MultinomialModel:
    from rlearn.models.multinomial.estimation import estimate, orthonormal_basis

    classes, width = len(training.outcome.levels), training.frame.blueprint.design().width
    free = (classes - 1) * width
    if not free:
        raise FormulaError("The formula has neither a predictor nor an intercept, so there is nothing to estimate.")
    if free > _MOST_COEFFICIENTS:
        raise LimitError(
            f"{classes:,} classes and {width:,} columns need {free:,} coefficients, but multinom takes at most "
            f"{_MOST_COEFFICIENTS:,}. Is the response a measurement, or a predictor an identifier?"
        )
    if not np.isfinite(decay):
        raise ArgumentError("decay must be finite.")
    trace = _TRACE.of(training) if trace is None else trace
    if trace:  # R counts the weights of the equivalent network, with their unused biases
        print(f"# weights:  {(width + 1) * (classes if classes > 2 else 1)} ({free} variable)")
    basis = orthonormal_basis(training.frame)
    found = estimate(training, basis, decay=decay, trace=trace, **stopping)
    return MultinomialModel(
        training=training,
        estimates=found.point.reshape(-1, width),
        basis=basis,
        value=found.value,
        decay=decay,
        convergence=int(not found.converged),
    )


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"decay": decays(length)}


MULTINOM = Method(
    "multinom",
    "Multinomial logistic regression",
    _learn,
    ("classification",),
    ("weights", "contrasts"),
    call_order=("formula", "data", "weights", "subset", "na_action", "contrasts"),
    tuning=Tuning(_grid, ("decay",)),
)
