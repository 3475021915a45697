"""What `aov` and `manova` return."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats
from rlearn.core.model import Model, call_block, missing_note
from rlearn.core.request import Training, call_text
from rlearn.errors import ArgumentError, collected_warnings, suggest
from rlearn.formula.frame import ModelFrame
from rlearn.models.linear import strata
from rlearn.models.linear.multivariate import MultivariateModel
from rlearn.models.linear.multivariate_tests import ResponseTables, Test, term_tests
from rlearn.models.linear.ordinary import LinearModel
from rlearn.models.linear.partition import Partition, Split
from rlearn.models.linear.tables import AnovaTable
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import anova_blocks
from rlearn.report.layout import NamedVector, frame_layout, series_layout
from rlearn.report.numbers import format_number, format_numbers
from rlearn.report.settings import settings
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class VarianceSummary(AnovaTable):
    """The ANOVA table in the form that R's `summary` of an `aov` has."""

    label_width: int
    n_missing: int

    def blocks(self) -> Iterator[Block]:
        table = self.table.set_axis([label.ljust(self.label_width) for label in self.table.index])
        yield from anova_blocks(table, settings.fewer_digits())
        if self.n_missing:
            yield missing_note(self.n_missing)


def variance_tables(
    partition: Partition, n_missing: int, intercept: bool, split: Split | None, expand_split: bool
) -> VarianceSummary | ResponseTables:
    """R's `summary.aov`, which leaves room for the intercept's label even where it does not show that row."""
    width = len("(Intercept)") if "(Intercept)" in partition.terms(intercept=True) else 0
    tables = [partition.table(number, intercept, split, expand_split) for number in range(len(partition.responses))]
    if len(tables) == 1:
        return VarianceSummary(heading="", table=tables[0], label_width=width, n_missing=n_missing)
    named = {}
    for number, (name, table) in enumerate(zip(partition.responses, tables, strict=True), 1):
        named[name if name and name not in named else str(number)] = AnovaTable(heading="", table=table)
    return ResponseTables(tables=named, label_width=width, n_missing=n_missing)


def _summary(
    partition: Partition,
    is_manova: bool,
    n_missing: int = 0,
    test: Test | None = None,
    intercept: bool = False,
    split: Split | None = None,
    expand_split: bool = True,
) -> AnovaTable | ResponseTables:
    if is_manova:
        if split is not None:
            raise ArgumentError("split applies to the tables of each response: summary_aov(model, split=...).")
        return term_tests(partition, test or "Pillai", intercept)
    if test is not None:
        raise ArgumentError("test applies to a model from manova.")
    return variance_tables(partition, n_missing, intercept, split, expand_split)


def _printout(model: "VarianceAnalysis | MultivariateAnalysis") -> Iterator[Block]:
    yield f"Call:\n   {model.call}\n"
    yield from model.partition_for().blocks()
    if model.frame.n_missing:
        yield missing_note(model.frame.n_missing)


def _call(training: Training) -> str:
    """R shows a call of `manova` as it was typed, which is seldom with the name of the formula."""
    call = training.request.call()
    if call.function == "manova":
        call = call._replace(arguments=(call.arguments[0]._replace(name=None), *call.arguments[1:]))
    return call_text(call)


@record
class VarianceAnalysis(LinearModel):
    """A linear model that prints as an analysis of variance. `source` names the `lm` that it was made of, if any."""

    source: str | None = None

    @property
    def call(self) -> str:
        return super().call if self.source is None else f"aov(formula = {self.source})"

    def partition_for(self) -> Partition:
        return Partition.of(self.frame, [self])

    def blocks(self) -> Iterator[Block]:
        return _printout(self)

    def summary(  # type: ignore[override]
        self, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> VarianceSummary:
        """The ANOVA table. `summary_aov` describes the options."""
        tables = variance_tables(self.partition_for(), self.frame.n_missing, intercept, split, expand_split)
        assert isinstance(tables, VarianceSummary)
        return tables

    def coef(self) -> pd.Series:
        """The coefficients that are not aliased."""
        return self.coefficients.dropna()

    def tidy(self) -> pd.DataFrame:  # type: ignore[override]
        """A row for each term."""
        return self.summary().tidy()


@record
class MultivariateAnalysis(MultivariateModel):
    """An analysis of variance of several responses, as `manova` returns it, and `aov` of `cbind(a, b)`."""

    @property
    def call(self) -> str:
        return _call(self.training)

    def blocks(self) -> Iterator[Block]:
        return _printout(self)

    def summary(  # type: ignore[override]
        self, test: Test | None = None, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> AnovaTable | ResponseTables:
        """For `manova`, a `test` of each term, by default Pillai's. For `aov`, the table of each response."""
        is_manova = self.method == "manova"
        return _summary(self.partition_for(), is_manova, self.frame.n_missing, test, intercept, split, expand_split)

    def tidy(self, test: Test | None = None) -> pd.DataFrame:
        """The rows of the summary."""
        return self.summary(test).tidy()

    def plot(self) -> "ggplot":
        """The share of each response's sum of squares that each term explains."""
        from rlearn.plots.designs import shares_plot

        return shares_plot(variance_tables(self.partition_for(), 0, False, None, False).tidy())


@record
class Stratum(Report):
    """The fit in one error stratum."""

    partition: Partition
    is_manova: bool

    @property
    def df_residual(self) -> int:
        return self.partition.df_residual

    @property
    def coefficients(self) -> pd.Series | pd.DataFrame:
        return self.partition.coefficients()

    def coef(self) -> pd.Series | pd.DataFrame:
        """The coefficients that can be estimated in this stratum."""
        return self.coefficients

    def blocks(self) -> Iterator[Block]:
        yield ""
        yield from self.partition.blocks()

    def summary(
        self, test: Test | None = None, split: Split | None = None, expand_split: bool = True
    ) -> AnovaTable | ResponseTables:
        """The stratum's table."""
        return _summary(self.partition, self.is_manova, test=test, split=split, expand_split=expand_split)


@record
class ByStratum(Report):
    """A result for each stratum. `result["Within"]` gives one."""

    strata: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        name = str(name).removeprefix("Error: ")
        if name not in self.strata:
            raise ArgumentError(f"There is no stratum {name!r}.{suggest(name, self.strata)}")
        return self.strata[name]


@record
class StrataSummary(ByStratum):
    """The table of each stratum."""

    def blocks(self) -> Iterator[Block]:
        for name, table in self.strata.items():
            yield f"\nError: {name}"
            yield from table.blocks()

    def tidy(self) -> pd.DataFrame:
        """All tables in one frame, under broom's names."""
        tables = {name: table.tidy() for name, table in self.strata.items()}
        return pd.concat(tables, names=["stratum"]).reset_index(level=0).reset_index(drop=True)


@record
class StrataCoefficients(ByStratum):
    """The coefficients that each stratum estimates."""

    def blocks(self) -> Iterator[Block]:
        for name, values in self.strata.items():
            yield f"{name} :"
            if values.ndim == 2:
                yield frame_layout(values)
            else:
                yield series_layout(values) if len(values) else "numeric(0)"
            yield ""


@record
class StratifiedAnalysis(Model, ByStratum):
    """An analysis of variance with an `Error()` term. `model["Within"]` gives the fit in one stratum."""

    @classmethod
    def learn(cls, training: Training) -> Self:
        frame = training.frame
        if frame.weights is not None:
            raise ArgumentError("Weights cannot go with Error(). For a weighted fit of grouped data, use lmer.")
        y = training.y.reshape(len(frame), -1)
        if frame.offset is not None:
            y = y - frame.offset[:, None]
        is_manova = training.request.method.name == "manova"
        found = strata.partitions(frame, y)
        fits = {name: Stratum(partition=partition, is_manova=is_manova) for name, partition in found.items()}
        return cls(training=training, strata=fits)

    @property
    def call(self) -> str:
        return _call(self.training)

    @property
    def _tested(self) -> dict[str, Stratum]:
        return {name: stratum for name, stratum in self.strata.items() if name != "(Intercept)"}

    @functools.cached_property
    def _treatments(self) -> VarianceAnalysis | MultivariateAnalysis:
        terms = self.frame.terms
        frame = replace(self.frame, blueprint=replace(self.frame.blueprint, terms=replace(terms, error=None)))
        with collected_warnings():  # the printout counts the effects that are not estimable
            return self.training.with_frame(frame.with_terms(terms.terms)).learn()

    def treatments_for(self) -> VarianceAnalysis | MultivariateAnalysis:
        """The least-squares fit without the strata. Its estimates are sound, but its standard errors are not."""
        return self._treatments

    def blocks(self) -> Iterator[Block]:
        yield call_block(self.call).rstrip()
        if "(Intercept)" in self.strata:
            means = np.atleast_1d(self["(Intercept)"].coefficients.iloc[0])
            if len(means) == 1:
                yield f"\nGrand Mean: {format_number(means[0])}"
            else:
                yield "\nGrand Means:"
                yield NamedVector(self["(Intercept)"].partition.responses, format_numbers(means))
        for number, (name, stratum) in enumerate(self._tested.items(), 1):
            yield f"\nStratum {number}: {name}"
            yield from stratum.blocks()

    def summary(self, test: Test | None = None, split: Split | None = None, expand_split: bool = True) -> StrataSummary:
        """A table for each stratum. `test` is for `manova`, and `summary_aov` describes `split`."""
        tables = {name: stratum.summary(test, split, expand_split) for name, stratum in self._tested.items()}
        return StrataSummary(strata=tables)

    def coef(self) -> StrataCoefficients:
        """The coefficients that each stratum estimates."""
        return StrataCoefficients(strata={name: stratum.coef() for name, stratum in self.strata.items()})

    def tidy(self, test: Test | None = None) -> pd.DataFrame:
        """A row for each term in each stratum."""
        return self.summary(test).tidy()

    def _figures(self) -> dict[str, Any]:
        return {"strata": len(self._tested)}

    def predict(self, newdata: Data | None = None) -> pd.Series | pd.DataFrame:
        """What the terms outside `Error()` predict, by least squares, for a unit of no particular block or subject."""
        return self._treatments.predict(newdata)

    def response_for(self, frame: ModelFrame) -> Floats:
        fit = self._treatments
        if not isinstance(fit, VarianceAnalysis):
            raise ArgumentError("This needs a model of one response.")
        return fit.response_for(frame)

    def fitted(self) -> pd.Series | pd.DataFrame:
        """Predictions for the training rows."""
        return self._treatments.fitted()

    def residuals(self) -> pd.Series | pd.DataFrame:
        """The response less the fitted values: the errors of all strata together."""
        return self._treatments.residuals()

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with the predictions."""
        predicted = self.predict(newdata)
        added = {".fitted": predicted} if predicted.ndim == 1 else dict(predicted.add_prefix(".fitted_"))
        return self._augmented(newdata, added)

    def plot(self) -> "ggplot":
        """Each term's mean square, beside that of the residuals which it is tested against."""
        from rlearn.plots.designs import strata_plot

        tables = {name: variance_tables(fit.partition, 0, False, None, False) for name, fit in self._tested.items()}
        assert self.frame.terms.error is not None
        return strata_plot(StrataSummary(strata=tables).tidy(), deparse(self.frame.terms.error))
