"""Linear mixed models."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.engines.least_squares import Solution, solve, triangular_factor, weighted
from rlearn.engines.mixed.linear import LinearLikelihood
from rlearn.engines.mixed.profile import Profile
from rlearn.engines.mixed.system import Grouped, Roots, Structure
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.terms import Formula
from rlearn.models.inference.estimates import Estimates
from rlearn.models.inference.terms import term_tests
from rlearn.models.linear.base import report_aliased
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.mixed import comparison, reports
from rlearn.models.mixed.checks import refuse_preparation, warn_of_trouble
from rlearn.models.mixed.groups import random_terms
from rlearn.models.mixed.model import MixedModel
from rlearn.models.mixed.satterthwaite import Freedom, f_tests
from rlearn.pairing import in_order_of
from rlearn.report.base import record

if TYPE_CHECKING:
    from rlearn.models.mixed.kenward_roger import Adjustment

Ddf: TypeAlias = Literal["Satterthwaite", "lme4"] | None
_TYPES = {"1": 1, "2": 2, "3": 3, "I": 1, "II": 2, "III": 3}


@record
class LinearMixedModel(MixedModel):
    """A linear mixed model, as `lmer` returns it. With `satterthwaite`, its tables have p-values."""

    has_sigma = True

    reml: bool
    satterthwaite: bool

    def _title(self, in_summary: bool) -> list[str]:
        title = f"Linear mixed model fit by {'REML' if self.reml else 'maximum likelihood '}"
        if not self.satterthwaite:
            return [f"{title} ['lmerMod']"]
        if not in_summary:
            return [f"{title} ['lmerModLmerTest']"]
        ending = "method [\nlmerModLmerTest]" if self.reml else "\n  method [lmerModLmerTest]"
        return [f"{title}. t-tests use Satterthwaite's {ending}"]

    @property
    def printed_formula(self) -> Formula:
        return self.training.request.formula if self.satterthwaite else super().printed_formula

    def _criteria(self) -> pd.Series:
        return pd.Series({"REML": self._criterion()}) if self.reml else super()._criteria()

    def _figures(self) -> dict[str, Any]:
        return super()._figures() | {"REMLcrit" if self.reml else "deviance": self._criterion()}

    def deviance(self) -> float:
        """Minus twice the log-likelihood; under REML, the REML criterion."""
        return self._criterion()

    def _likelihood(self) -> LinearLikelihood:
        return _likelihood(self.training, random_terms(self.frame)[1], self.reml)[0]

    def refit_ml(self) -> Self:
        """The same model, fitted by maximum likelihood."""
        if not self.reml:
            return self
        training = replace(self.training, request=self.training.request.changed(reml=False))
        model = replace(self, training=training, reml=False)
        model = replace(model, estimates=model._likelihood().fit(self.maxit))
        if not model.converged:
            warn_of_trouble(model)
        return model

    def _covariance(self) -> Floats:
        root = self.sigma() * np.linalg.inv(self.estimates.factor)
        return root @ root.T

    @functools.cached_property
    def _freedom(self) -> Freedom:
        return Freedom(self._covariance(), *self._likelihood().sensitivities(self.estimates))

    @functools.cached_property
    def kenward_roger(self) -> "Adjustment":
        """Kenward and Roger's adjustment, which `emmeans` uses. It always rests on the REML estimates."""
        from rlearn.models.mixed.kenward_roger import adjustment

        if self.reml:
            return adjustment(self)
        restricted = replace(self, reml=True)
        return adjustment(replace(restricted, estimates=restricted._likelihood().fit(self.maxit)))

    def contrast_df(self, contrast: ArrayLike) -> float:
        """Satterthwaite's degrees of freedom for a contrast, which has a weight for each of `fixef()`.

        For a matrix with a contrast in each row, they are the denominator's in the F test of all at once.
        """
        if isinstance(contrast, pd.Series | pd.DataFrame):
            contrast = in_order_of(self.fixef().index.tolist(), contrast.T).T
        rows = np.atleast_2d(contrast)
        if rows.dtype.kind not in "fiub" or rows.shape[1:] != self.kept.shape or not np.isfinite(rows).all():
            raise ArgumentError(f"A contrast needs a number for each of the {len(self.kept)} fixed effects.")
        return self._freedom.of_rows(rows.astype(float))

    def estimates_for(self) -> Estimates:
        return replace(super().estimates_for(), contrast_df=lambda row: self._freedom.of_row(row[self.kept]))

    def _coefficient_table(self) -> pd.DataFrame:
        table = pd.DataFrame({"Estimate": self.fixef(), "Std. Error": np.sqrt(self._covariance().diagonal())})
        table["t value"] = table["Estimate"] / table["Std. Error"]
        if self.satterthwaite:
            table.insert(2, "df", [self._freedom.of_row(row) for row in np.eye(len(table))])
            table["Pr(>|t|)"] = 2 * special.stdtr(table["df"], -table["t value"].abs())
        return table

    def summary(self, correlation: bool | None = None, ddf: Ddf = None) -> reports.MixedSummary:
        """The variance components and the fixed effects. `ddf="Satterthwaite"` adds p-values, and "lme4" omits them.

        The fixed effects' `correlation` is shown by default for up to 12.
        """
        model = self if ddf is None else replace(self, satterthwaite=ddf == "Satterthwaite")
        return MixedModel.summary(model, correlation)

    def anova(
        self,
        *others: Any,
        type: Literal[1, 2, 3, "1", "2", "3", "I", "II", "III"] | None = None,
        ddf: Ddf = None,
        test: str | None = None,
        refit: bool = True,
    ) -> Any:
        """Likelihood ratio tests between models, which are first refitted by maximum likelihood unless not `refit`.

        For one model, each fixed term's sum of squares in turn; with `type` 2 or 3, car's chi-square tests. With
        `ddf="Satterthwaite"`, or for a model with `satterthwaite` unless `test="Chisq"`, lmerTest's F tests, whose
        type is 3 by default.
        """
        if others:
            if type or ddf or test not in (None, "Chisq", "LRT"):
                raise ArgumentError("Models are compared by their likelihood ratio, without type, ddf or another test.")
            return _compare([self, *others], refit)
        if ddf and test:
            raise ArgumentError("Give ddf or test, not both.")
        number = _TYPES.get(str(type))
        if ddf == "Satterthwaite" or (self.satterthwaite and not ddf and not test):
            return f_tests(self, self._freedom, number or 3)
        if number in (2, 3):
            return term_tests(self, number, test=test)
        if test:
            raise ArgumentError('test needs type=2 or type=3. For F tests with p-values, use ddf="Satterthwaite".')
        return comparison.sequential(self)

    def drop1(self, scope: Any = None, scale: float = 0, test: str = "none", k: float = 2) -> AnovaTable:
        """The fit by maximum likelihood without each fixed term that can go. `test="Chisq"` adds p-values.

        A model with `satterthwaite` gives F tests by default, as in lmerTest.
        """
        if not self.satterthwaite or (scale, test, k) != (0, "none", 2):
            return comparison.deletions(self.refit_ml(), scope, scale, test, k)
        table = f_tests(self, self._freedom, 2).table
        labels = [":".join(term) for term in comparison.droppable(self, scope)]
        heading = f"Single term deletions using Satterthwaite's method:\n\nModel:\n{self.printed_formula}"
        return AnovaTable(heading=heading, table=table[table.index.isin(labels)])

    def _profile(self) -> Profile:
        model = self.refit_ml()
        likelihood = model._likelihood()

        def deviance(roots: Roots, sigma: float, beta: Floats, pinned: int | None) -> float:
            return likelihood.deviance(roots, sigma, None if pinned is None else (pinned, beta[pinned]))

        return Profile(deviance, likelihood.structure, model.estimates, has_sigma=True)

    def _residuals(self, type: str) -> Floats:
        residuals, weights = self.training.y - self.response_for(self.frame), self.frame.weights
        return residuals if weights is None or type in ("response", "working") else residuals * np.sqrt(weights)


def _compare(models: list[Any], refit: bool) -> AnovaTable:
    names = comparison.names_of(models)
    if refit:
        models = [model.refit_ml() if isinstance(model, LinearMixedModel) else model for model in models]
    kinds = {tuple(sorted(model.fixef().index)) if getattr(model, "reml", False) else None for model in models}
    if len(kinds) > 1:
        raise ArgumentError("REML fits compare only with REML fits of the same fixed effects. Use refit=True.")
    return comparison.likelihood_ratios(models, names)


def _likelihood(training: Training, values: list[Grouped], reml: bool) -> tuple[LinearLikelihood, Solution]:
    frame = training.frame
    y = training.y if frame.offset is None else training.y - frame.offset
    solution = solve(triangular_factor(weighted(frame.chunks(spare=1), y, frame.weights)))
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights
    x = frame.matrix()[:, solution.kept]
    return LinearLikelihood(Structure(values), x, solution.r, y, weights, reml), solution


def learn(
    training: Training, *, reml: bool = True, satterthwaite: bool = False, maxit: Count = 1000
) -> LinearMixedModel:
    refuse_preparation(training)
    terms, values = random_terms(training.frame)
    for term, (_, count, columns) in zip(terms, values, strict=True):
        if count * columns.shape[1] >= len(columns):
            raise DataError(
                f"{term.grouping.name} has {count * columns.shape[1]:,} random effects for {len(columns):,} rows, so "
                "they cannot be told from the residuals. Each group needs more rows than effects."
            )
    likelihood, solution = _likelihood(training, values, reml)
    report_aliased(training.frame, solution, singular_ok=True)
    model = LinearMixedModel(
        training=training,
        random=tuple(terms),
        groups=tuple(each.codes for each in values),
        kept=solution.kept,
        estimates=likelihood.fit(maxit),
        maxit=maxit,
        reml=reml,
        satterthwaite=satterthwaite,
    )
    warn_of_trouble(model)
    return model


LMER: Method[Any] = Method(
    "lmer", "Linear mixed model", learn, ("regression",), ("weights", "offset", "contrasts", "groups")
)


@checked
def lmer(
    formula: str,
    data: Data | None = None,
    reml: bool = True,
    *,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    offset: PerRow | None = None,
    contrasts: Mapping[str, Any] | None = None,
    satterthwaite: bool = False,
    maxit: Count = 1000,
    env: Mapping[str, Any] | None = None,
) -> LinearMixedModel:
    """A linear model for grouped rows, in which some coefficients vary at random by group.

    Use it when rows are not independent, as with repeated measures of one subject or pupils in one
    school.

    Parameters
    ----------
    formula : str
        Fixed terms as for `lm`, plus random ones: `(1 | id)` for an intercept, `(x | id)` for a
        slope too, `(x || id)` for the two uncorrelated, `(1 | school/class)` for nested groups, `(1
        | a) + (1 | b)` for crossed.
    data : frame
        The rows, one for each measurement.
    reml : bool
        Restricted maximum likelihood, whose variances are less biased. False gives maximum
        likelihood.
    satterthwaite : bool
        Whether `summary`, `anova` and `tidy` give p-values, as R does once lmerTest is loaded.
    maxit : int
        The most steps of the search for the variances.
    weights : str or values
        The precision of each row: a column's name, an R expression, or numbers.

    Returns
    -------
    LinearMixedModel
        See `fixef`, `ranef`, `coef`, `var_corr`, `confint`, `anova`, `predict` and `plot`.

    Notes
    -----
    In R: `lmer`, of the lme4 package.

    See Also
    --------
    glmer : For classes and counts.
    emmeans : Compares the levels of a factor.

    References
    ----------
    Bates, Maechler, Bolker and Walker (2015), Journal of Statistical Software 67(1).

    Examples
    --------
    >>> model = lmer("Sepal.Length ~ Petal.Length + (1 | Species)", data("iris"))
    >>> fixef(model).round(2).to_dict()
    {'(Intercept)': 2.5, 'Petal.Length': 0.89}
    """
    return LMER.fit(**locals())
