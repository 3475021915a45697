"""The analysis of designed experiments: `aov`, `manova`, and Tukey's comparisons of means."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Data, PerRow
from rlearn.core.call import variable_name
from rlearn.core.method import Method
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, warn
from rlearn.formula.terms import Term
from rlearn.formula.variables import as_factor, interaction
from rlearn.models.linear.analyses import (
    MultivariateAnalysis,
    StratifiedAnalysis,
    VarianceAnalysis,
    VarianceSummary,
    variance_tables,
)
from rlearn.models.linear.means import factor_terms, projection
from rlearn.models.linear.multivariate import MultivariateModel
from rlearn.models.linear.multivariate_tests import ResponseTables
from rlearn.models.linear.ordinary import LinearModel, regress
from rlearn.models.linear.partition import Partition, Split
from rlearn.random import studentized_range
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number, round_decimals
from rlearn.report.settings import settings
from rlearn.syntax.deparse import quote_name

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_MEANS = 300


def _learn(training: Training) -> Any:
    if training.frame.terms.error is not None:
        return StratifiedAnalysis.learn(training)
    if training.y.ndim == 2:
        return MultivariateAnalysis.learn(training)
    return regress(training, singular_ok=True, kind=VarianceAnalysis)


def _learn_several(training: Training) -> Any:
    if training.y.ndim == 1:
        raise FormulaError('manova needs several responses, as in "cbind(a, b) ~ group". For one, use aov.')
    if training.frame.terms.error is not None:
        return StratifiedAnalysis.learn(training)
    by_aov = replace(training, request=replace(training.request, method=AOV))
    return replace(MultivariateAnalysis.learn(by_aov), training=training)


_ACCEPTS = ("weights", "offset", "contrasts", "strata")
AOV = Method("aov", "Analysis of variance", _learn, ("regression",), _ACCEPTS, matrix_response=True)
MANOVA = replace(AOV, name="manova", title="Multivariate analysis of variance", learn=_learn_several)


@checked
def aov(
    formula: str | LinearModel | MultivariateModel,
    data: Data | None = None,
    *,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> VarianceAnalysis | MultivariateAnalysis | StratifiedAnalysis:
    """Analysis of variance. Each term is tested after those before it.

    Parameters
    ----------
    formula
        The response and the terms, or a model from `lm`. One term `Error()` may name the units that
        were measured more than once: `Error(block/plot)` for a split plot, `Error(subject/time)`
        for repeated measures.
    data
        The frame that has the variables.
    subset, weights
        R expressions in the data's columns, or one value per row. Weights cannot go with `Error()`.
    na_action
        Whether incomplete rows are left out, are also given NA as fitted values ("exclude"), or are
        an error.
    contrasts
        The coding of factors, such as `{"dose": "contr.poly"}`.
    env
        More variables and functions for the formula.

    Returns
    -------
    VarianceAnalysis
        A linear model, whose `summary` is the ANOVA table. With `Error()` there is a table for each stratum, and
        `model["Within"]` gives the fit in one. With `cbind(a, b)` there is a table for each response.

    Notes
    -----
    In R: `aov`.

    See Also
    --------
    tukey_hsd, emmeans : Find which groups differ.

    References
    ----------
    Chambers, Freeny and Heiberger (1992), in Statistical Models in S, chapter 5.

    Examples
    --------
    >>> summary(aov("weight ~ group", data("PlantGrowth")))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ...
    """
    if not isinstance(formula, LinearModel | MultivariateModel):
        return AOV.fit(**locals())
    if na_action != "omit" or any(given is not None for given in (data, subset, weights, contrasts, env)):
        raise ArgumentError("aov of a model uses that model's own rows and settings. To change them, give a formula.")
    return _of_model(formula)


def _of_model(model: LinearModel | MultivariateModel) -> VarianceAnalysis | MultivariateAnalysis:
    request = replace(model.training.request.changed(**dict.fromkeys(model.training.request.parameters())), method=AOV)
    training = replace(model.training, request=request)
    if isinstance(model, MultivariateModel):
        return MultivariateAnalysis.learn(training)
    source = variable_name(model) or model.call
    return VarianceAnalysis(training=training, solution=model.solution, errors=model.errors, source=source)


@checked
def manova(
    formula: str,
    data: Data | None = None,
    *,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> MultivariateAnalysis | StratifiedAnalysis:
    """Multivariate analysis of variance: does a term move several responses, taken together?

    Parameters
    ----------
    formula
        The responses within `cbind`, and the terms, which may include `Error()`.

    Returns
    -------
    MultivariateAnalysis
        Its `summary` takes a `test`: "Pillai" (the default), "Wilks", "Hotelling-Lawley" or "Roy", whose p-value is
        a lower bound. `summary_aov` gives the table of each response, and `models` holds their fits.

    Notes
    -----
    In R: `manova`.

    See Also
    --------
    summary_aov : A table for each response.

    References
    ----------
    Rencher (2002), Methods of Multivariate Analysis, chapter 6.

    Examples
    --------
    >>> model = manova("cbind(Sepal.Length, Petal.Length) ~ Species", data("iris"))
    >>> float(summary(model, test="Wilks")["Wilks"]["Species"].round(4))
    0.0399
    """
    return MANOVA.fit(**locals())


@checked
def summary_aov(
    model: Any, intercept: bool = False, split: Split | None = None, expand_split: bool = True
) -> VarianceSummary | ResponseTables:
    """The ANOVA table of each response. It is the usual step after `manova`.

    Parameters
    ----------
    model
        A model from `manova`, `aov` or `lm`, without `Error()`.
    intercept
        Whether to test the intercept too.
    split
        Parts of terms to test by themselves, as in `{"dose": {"linear": 1, "rest": [2, 3]}}`. A
        term's contrasts are numbered from 1, as in R, and each is tested after those before it.
    expand_split
        Whether the interactions of a factor are split as the factor is.

    Returns
    -------
    VarianceSummary or ResponseTables
        For several responses, `result["name"]` gives the table of one.

    Notes
    -----
    In R: `summary.aov`.

    See Also
    --------
    manova, aov : Fit the model.

    References
    ----------
    Chambers and Hastie (1992), Statistical Models in S, chapter 5.

    Examples
    --------
    >>> model = manova("cbind(Sepal.Length, Petal.Length) ~ Species", data("iris"))
    >>> summary_aov(model)["Petal.Length"]["F value"].round().tolist()
    [1180.0, nan]
    """
    if isinstance(model, LinearModel):
        partition = Partition.of(model.frame, [model])
    elif isinstance(model, MultivariateModel):
        partition = model.partition_for()
    else:
        raise ArgumentError(
            f"summary_aov needs a model from manova, aov or lm without Error(), not a {type(model).__name__}."
        )
    return variance_tables(partition, model.frame.n_missing, intercept, split, expand_split)


@record
class TukeyComparisons(Report):
    """`tables` has a frame of diff, lwr, upr and p adj for each term; `result["group"]` gives one.

    Attributes
    ----------
    tables
        For each term, a frame of the differences `diff`, their limits `lwr` and `upr`, and `p adj`.
    """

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
    model: Any, which: str | Sequence[str] | None = None, ordered: bool = False, conf_level: Level = 0.95
) -> TukeyComparisons:
    """Tukey's honest significant differences between the levels of each factor term, or of those in `which`.

    After an analysis of variance has found that groups differ, it shows which. The intervals and
    p-values allow for the number of pairs compared.

    Parameters
    ----------
    model
        A model from `aov` or `lm`, without `Error()`.
    which
        The terms to compare. By default, all that have only factors.
    ordered
        Whether to sort the levels by their means first, so that every difference is positive.
    conf_level
        The confidence that all of a term's intervals hold at once.

    Returns
    -------
    TukeyComparisons
        `result["term"]` gives one term's frame, and `plot` draws the intervals.

    Notes
    -----
    In R: `TukeyHSD`.

    See Also
    --------
    emmeans, pairs : Comparisons for other models and unbalanced designs.

    References
    ----------
    Miller (1981), Simultaneous Statistical Inference.

    Examples
    --------
    >>> tukey_hsd(aov("weight ~ group", data("PlantGrowth")))["group"].round(3)
                diff    lwr    upr  p adj
    trt1-ctrl -0.371 -1.062  0.320  0.391
    trt2-ctrl  0.494 -0.197  1.185  0.198
    trt2-trt1  0.865  0.174  1.556  0.012
    """
    if isinstance(model, StratifiedAnalysis):
        raise ArgumentError("tukey_hsd needs a fit without Error(). Fit with lmer, and use pairs(emmeans(...)).")
    if not isinstance(model, LinearModel):
        raise ArgumentError(f"tukey_hsd needs a model from aov or lm, not a {type(model).__name__}.")
    if not model.df_residual:
        raise DataError("tukey_hsd needs a fit with residual degrees of freedom.")
    terms, weights = factor_terms(model.frame, which), model.frame.weights
    if weights is not None and np.ptp(weights):
        warn("As in R, the means are weighted but their errors are not. pairs(emmeans(...)) weights both.")
    tables = {label: _comparisons(model, term, ordered, conf_level) for label, term in terms.items()}
    return TukeyComparisons(call=model.call, conf_level=conf_level, ordered=ordered, tables=tables)


def _comparisons(model: LinearModel, term: Term, ordered: bool, level: float) -> pd.DataFrame:
    """As in R, a cell's mean is that of the sequential projections on the term and its margins."""
    frame = model.frame
    cells = interaction([as_factor(frame.columns[label]) for label in term], ":")
    if (count := len(cells.levels)) > MAX_MEANS:
        raise LimitError(f"{':'.join(term)} has {count:,} means; tukey_hsd compares at most {MAX_MEANS}.")
    sizes = np.where(cells.counts() > 0, cells.counts(), np.nan)
    means = np.bincount(cells.codes, projection(model, term, margins=True), count) / sizes
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = order[np.array(np.triu_indices(count, 1))]
    differences = means[second] - means[first]
    variance = model.dispersion if frame.weights is None else model.errors @ model.errors / model.df_residual
    errors = np.sqrt(variance / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margins = studentized_range.quantile(level, count, model.df_residual) * errors
    p = np.full(len(errors), np.nan)
    known = np.isfinite(errors) & (errors > 0)
    p[known] = 1 - studentized_range.cdf(np.abs(differences[known]) / errors[known], count, model.df_residual)
    names = [f"{cells.levels[j]}-{cells.levels[i]}" for i, j in zip(first, second, strict=True)]
    columns = {"diff": differences, "lwr": differences - margins, "upr": differences + margins, "p adj": p}
    return pd.DataFrame(columns, names)
