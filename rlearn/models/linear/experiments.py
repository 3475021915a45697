"""The analysis of designed experiments: `aov`, and Tukey's comparisons of its means."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Data, PerRow
from rlearn.core.method import Method
from rlearn.core.model import missing_note
from rlearn.core.request import Training
from rlearn.engines import studentized_range
from rlearn.errors import ArgumentError, DataError, LimitError, suggest
from rlearn.formula.terms import Term
from rlearn.formula.variables import Factor, Logical, as_factor, interaction
from rlearn.models.linear.ordinary import LinearModel, regress
from rlearn.models.linear.tables import AnovaTable
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import anova_blocks
from rlearn.report.layout import Grid, frame_layout
from rlearn.report.numbers import format_number, format_numbers, round_decimals, zap_small
from rlearn.report.settings import settings
from rlearn.syntax.deparse import quote_name

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_MEANS = 300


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


@record
class VarianceAnalysis(LinearModel):
    """A linear model that prints as an analysis of variance, as `aov` returns it."""

    def _table(self) -> pd.DataFrame:
        table = self.anova().table
        return table if self.df_residual else table.iloc[:-1, :3]

    def blocks(self) -> Iterator[Block]:
        table = self._table()
        cells = format_numbers(zap_small(table["Sum Sq"])), format_numbers(table["Df"])
        yield f"Call:\n   {self.call}\n\nTerms:"
        yield Grid(["Sum of Squares", "Deg. of Freedom"], list(table.index), list(zip(*cells, strict=True)))
        yield f"\nResidual standard error: {format_number(self.sigma())}" if self.df_residual else ""
        if self.rank < self.solution.width:
            yield f"{self.solution.width - self.rank} out of {self.solution.width} effects not estimable"
        r = np.abs(self.solution.r)
        if len(table) > bool(self.df_residual):
            balanced = np.triu(r, 1).sum() <= 1.5e-8 * r.trace()
            yield "Estimated effects are balanced" if balanced else "Estimated effects may be unbalanced"
        if self.frame.n_missing:
            yield missing_note(self.frame.n_missing)

    def summary(self) -> VarianceSummary:  # type: ignore[override]
        """The ANOVA table."""
        width = len("(Intercept)") if self.frame.terms.intercept else 0
        return VarianceSummary(heading="", table=self._table(), label_width=width, n_missing=self.frame.n_missing)

    def coef(self) -> pd.Series:
        """The coefficients that are not aliased."""
        return self.coefficients.dropna()

    def tidy(self) -> pd.DataFrame:  # type: ignore[override]
        """A row for each term."""
        return self.summary().tidy()


def _learn(training: Training) -> LinearModel:
    return regress(training, singular_ok=True, kind=VarianceAnalysis)


AOV = Method("aov", "Analysis of variance", _learn, ("regression",), ("weights", "offset", "contrasts"))


@checked
def aov(
    formula: str,
    data: Data | None = None,
    *,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> LinearModel:
    """Analysis of variance, as R's `aov` with one error stratum.

    >>> summary(aov("weight ~ group", data("PlantGrowth")))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ...
    """
    return AOV.fit(**locals())


@record
class TukeyComparisons(Report):
    """`tables` has a frame of diff, lwr, upr and p adj for each term; `result["group"]` gives one."""

    call: str
    conf_level: float
    ordered: bool
    tables: dict[str, pd.DataFrame]

    def __getitem__(self, term: str) -> pd.DataFrame:
        return self.tables[term]

    def blocks(self) -> Iterator[Block]:
        yield "  Tukey multiple comparisons of means"
        yield f"    {format_number(100 * self.conf_level, 2)}% family-wise confidence level"
        if self.ordered:
            yield "    factor levels have been ordered"
        yield f"\nFit: {self.call}\n"
        for term, table in self.tables.items():
            rounded = table.assign(**{"p adj": round_decimals(table["p adj"], settings.digits)})
            yield from (f"${quote_name(term)}", frame_layout(rounded), "")

    def tidy(self) -> pd.DataFrame:
        """All comparisons in one frame, under broom's names."""
        table = pd.concat(self.tables, names=["term", "contrast"])
        table.columns = ["estimate", "conf.low", "conf.high", "adj.p.value"]
        table.insert(0, "null.value", 0.0)
        return table.reset_index()

    def plot(self) -> "ggplot":
        """Each difference with its interval."""
        from rlearn.plots.intervals import interval_plot

        table = self.tidy().dropna().rename(columns={"term": "panel", "contrast": "term"})
        return interval_plot(table, "Difference in means", f"{100 * self.conf_level:g}% family-wise confidence level")


@checked
def tukey_hsd(
    model: LinearModel, which: str | Sequence[str] | None = None, ordered: bool = False, conf_level: Level = 0.95
) -> TukeyComparisons:
    """Tukey's honest significant differences between the levels of each factor term, or of those in `which`.

    >>> tukey_hsd(aov("weight ~ group", data("PlantGrowth")))["group"].round(3)
                diff    lwr    upr  p adj
    trt1-ctrl -0.371 -1.062  0.320  0.391
    trt2-ctrl  0.494 -0.197  1.185  0.198
    trt2-trt1  0.865  0.174  1.556  0.012
    """
    if not isinstance(model, LinearModel):
        raise ArgumentError(f"tukey_hsd needs a model from aov or lm, not a {type(model).__name__}.")
    frame = model.frame
    if frame.weights is not None or not model.df_residual:
        raise DataError("tukey_hsd needs an unweighted fit with residual degrees of freedom.")
    is_factor = {label: isinstance(value, Factor | Logical) for label, value in frame.columns.items()}
    terms = {":".join(term): term for term in frame.terms.terms if all(is_factor[label] for label in term)}
    if not terms:
        raise DataError("The model has no factor to compare the levels of. For numeric groups, write factor(x).")
    which = [which] if isinstance(which, str) else which
    wanted = list(terms if which is None else which)
    if unknown := [label for label in wanted if label not in terms]:
        raise ArgumentError(f"The model has no factor term {unknown[0]!r}.{suggest(unknown[0], terms)}")
    tables = {label: _comparisons(model, terms[label], ordered, conf_level) for label in wanted}
    return TukeyComparisons(call=model.call, conf_level=conf_level, ordered=ordered, tables=tables)


def _comparisons(model: LinearModel, term: Term, ordered: bool, level: float) -> pd.DataFrame:
    """As in R, a cell's mean is that of the sequential projections on the term and its margins."""
    frame, solution = model.frame, model.solution
    cells = interaction([as_factor(frame.columns[label]) for label in term], ":")
    if (count := len(cells.levels)) > MAX_MEANS:
        raise LimitError(f"{':'.join(term)} has {count:,} means; tukey_hsd compares at most {MAX_MEANS}.")
    is_margin = np.array([True, *(set(other) <= set(term) for other in frame.terms.terms)])
    effects = solution.effects * is_margin[frame.blueprint.design().assign[solution.kept]]
    projection = frame.times(solution.spread(solution.back_substitute(effects)))
    sizes = np.where(cells.counts() > 0, cells.counts(), np.nan)
    means = np.bincount(cells.codes, projection, count) / sizes
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = np.array(list(itertools.combinations(order, 2))).T
    differences = means[second] - means[first]
    errors = np.sqrt(model.dispersion / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margins = studentized_range.quantile(level, count, model.df_residual) * errors
    p = np.full(len(errors), np.nan)
    known = np.isfinite(errors) & (errors > 0)
    p[known] = 1 - studentized_range.cdf(np.abs(differences[known]) / errors[known], count, model.df_residual)
    names = [f"{cells.levels[j]}-{cells.levels[i]}" for i, j in zip(first, second, strict=True)]
    columns = {"diff": differences, "lwr": differences - margins, "upr": differences + margins, "p adj": p}
    return pd.DataFrame(columns, names)
