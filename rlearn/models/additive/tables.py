"""The summary of an additive model, and its tables of tests (Hastie, 1992, in Statistical Models in S)."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.core.model import missing_note
from rlearn.errors import ArgumentError
from rlearn.models.generalized.deviance import TITLE
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.linear.variance import comparison_table, falls, leftovers, nested_tests, sequential_table
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import series_layout
from rlearn.report.numbers import format_number, round_decimals
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from rlearn.models.additive.model import AdditiveModel

_STRAIGHT = 1e-3  # with fewer nonlinear degrees of freedom, as in s(x, 1), a test would measure rounding errors


def _four_decimals(value: float) -> str:
    return format_number(float(round_decimals(value, 4)))


@record
class AdditiveSummary(Report):
    """`parametric_anova` tests the linear part of each term, and `anova` the rest of each smooth one."""

    model: "AdditiveModel"
    dispersion: float
    parametric_anova: AnovaTable
    anova: AnovaTable | None

    @property
    def deviance(self) -> float:
        return self.model.deviance()

    @property
    def null_deviance(self) -> float:
        return self.model.null_deviance

    @property
    def aic(self) -> float:
        return self.model.aic

    def blocks(self) -> Iterator[Block]:
        model = self.model
        yield f"\nCall: {model.call}\nDeviance Residuals:"
        residuals = model.residuals()[model.linear.prior_weights.to_numpy() > 0]
        if model.df_residual > 5:
            residuals = pd.Series(np.quantile(residuals, np.linspace(0, 1, 5)), ["Min", "1Q", "Median", "3Q", "Max"])
        yield series_layout(residuals, settings.fewer_digits())
        dispersion = _four_decimals(self.dispersion)
        yield f"\n(Dispersion Parameter for {model.family.family} family taken to be {dispersion})\n"
        yield f"    Null Deviance: {_four_decimals(self.null_deviance)} on {model.df_null} degrees of freedom"
        spare = _four_decimals(model.df_residual)
        yield f"Residual Deviance: {_four_decimals(self.deviance)} on {spare} degrees of freedom"
        yield f"AIC: {_four_decimals(self.aic)} "
        if model.frame.n_missing:
            yield f"{missing_note(model.frame.n_missing)} "
        yield f"\nNumber of Local Scoring Iterations: {self._iterations()} \n"
        yield from self.parametric_anova.blocks()
        yield ""
        if self.anova is not None:
            yield from self.anova.blocks()

    def _iterations(self) -> str:
        """What R prints: NA for one kind of smoother, and the passes of the last backfit for both kinds."""
        kinds = {type(smooth.shape) for smooth in self.model.smooths.values()}
        return str((self.model.iter, "NA", self.model.passes)[len(kinds)])


def summary(model: "AdditiveModel", dispersion: float | None) -> AdditiveSummary:
    return AdditiveSummary(
        model=model,
        dispersion=dispersion or model.dispersion,
        parametric_anova=parametric(model),
        anova=nonparametric(model, dispersion) if model.smooths else None,
    )


def parametric(model: "AdditiveModel") -> AnovaTable:
    """What the linear part of each term explains of the working response, after those before it."""
    return sequential_table("Anova for Parametric Effects", model.linear, model.pearson_chisq, model.df_residual)


@np.errstate(divide="ignore", invalid="ignore")
def nonparametric(model: "AdditiveModel", dispersion: float | None) -> AnovaTable:
    """A score test of each smooth term against its linear part. One less the lower tail rounds as in R."""
    from scipy.special import chdtr, fdtr

    rows = list(model.frame.terms.labels)
    if model.frame.terms.intercept:
        rows.insert(0, "(Intercept)")
    df, chisq = model.nl_df.reindex(rows).to_numpy(), model.nl_chisq.reindex(rows).to_numpy()
    chisq = np.where(df > _STRAIGHT, chisq / (dispersion or model.dispersion), math.nan)
    columns = {"Npar Df": round_decimals(df, 1)}
    if model.family.has_dispersion:
        columns |= {"Npar F": chisq / df, "Pr(F)": 1 - fdtr(df, model.df_residual, chisq / df)}
    else:
        columns |= {"Npar Chisq": chisq, "P(Chi)": 1 - chdtr(df, chisq)}
    return AnovaTable.of("Anova for Nonparametric Effects", rows, columns)


def comparison(models: Sequence[Any], test: str) -> AnovaTable:
    """Each model against the one before, at the dispersion of the largest."""
    spare, left = leftovers(models)
    if len({model.family.variance if hasattr(model, "family") else "constant" for model in models}) > 1:
        raise ArgumentError("The models are of different families, so their deviances cannot be compared. Use aic().")
    columns = {"Resid. Df": spare, "Resid. Dev": left, "Df": falls(spare), "Deviance": falls(left)}
    largest = models[int(spare.argmin())]
    if test == "Cp":
        columns["Cp"] = left + 2 * largest.dispersion * (len(largest.frame) - spare)
    else:
        scale_df = largest.df_residual if models[0].family.has_dispersion else None
        columns |= nested_tests(test, falls(left), falls(spare), largest.dispersion, scale_df)
    return comparison_table(TITLE, models, columns)
