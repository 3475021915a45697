"""Tables of a design's effects and means, and the plot of an interaction."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Column, Data, Floats
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, suggest, warn
from rlearn.formula.evaluate import naming
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Term
from rlearn.formula.variables import Factor, Logical, as_factor, as_vector
from rlearn.models.linear.analyses import StratifiedAnalysis
from rlearn.models.linear.ordinary import LinearModel
from rlearn.models.linear.partition import Partition
from rlearn.pairing import check_same_rows
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, NamedVector, array_blocks
from rlearn.report.numbers import format_number, format_numbers, zap_small
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_CELLS = 1_000_000
MAX_TRACES = 30


def factor_terms(frame: ModelFrame, which: str | Sequence[str] | None) -> dict[str, Term]:
    """The terms that have only factors, or those of them in `which`."""
    is_factor = {label: isinstance(value, Factor | Logical) for label, value in frame.columns.items()}
    terms = {":".join(term): term for term in frame.terms.terms if all(is_factor[label] for label in term)}
    if not terms:
        raise DataError("The model has no factor to compare the levels of. For numeric groups, write factor(x).")
    which = [which] if isinstance(which, str) else which
    wanted = list(terms if which is None else which)
    if unknown := [label for label in wanted if label not in terms]:
        raise ArgumentError(f"The model has no factor term {unknown[0]!r}.{suggest(unknown[0], terms)}")
    return {label: terms[label] for label in wanted}


def projection(model: LinearModel, term: Term, margins: bool) -> Floats:
    """What a term adds to the fitted values after those before it; with `margins`, what it and its margins add."""
    frame, solution = model.frame, model.solution
    counts = [margins, *(set(other) <= set(term) if margins else other == term for other in frame.terms.terms)]
    effects = solution.effects * np.array(counts)[frame.blueprint.design().assign[solution.kept]]
    return frame.times(solution.spread(solution.back_substitute(effects)))


@record
class ModelTables(Report):
    """`tables` has each term's effects or means by level, and `n` the rows behind each; `result["a:b"]` gives one.

    `se` has, for each term, the standard error of an effect or of a difference of two means, if it was asked for.

    Attributes
    ----------
    tables
        The effects or means of each term.
    n
        The number of rows in each cell.
    grand_mean
        The overall mean, for type="means".
    se
        Each term's standard error, if asked for.
    """

    type: str
    grand_mean: float | None
    tables: dict[str, pd.Series]
    n: dict[str, pd.Series]
    se: pd.Series | None

    def __getitem__(self, term: str) -> pd.Series:
        return self.tables[term]

    def blocks(self) -> Iterator[Block]:
        yield f"Tables of {self.type}"
        if self.grand_mean is not None:
            yield from ("Grand mean", NamedVector([""], [format_number(self.grand_mean)]))
        is_balanced = _is_balanced(self.n)
        for label, table in self.tables.items():
            yield f"\n {label} "
            yield from _table_blocks(table, None if is_balanced else self.n[label])
        if self.se is not None:
            yield "\nStandard errors " + ("of effects" if self.type == "effects" else "for differences of means")
            sizes = format_numbers([sizes.iloc[0] for sizes in self.n.values()])
            columns = list(zip(format_numbers(self.se, settings.fewer_digits()), sizes, strict=True))
            yield Grid(["", "replic."], list(self.tables), columns)

    def tidy(self) -> pd.DataFrame:
        """A row for each cell of each table."""
        parts = []
        for label, table in self.tables.items():
            cells = table.index.to_frame().astype(str).agg(":".join, axis=1)
            parts.append(pd.DataFrame({"term": label, "level": cells, "estimate": table, "n": self.n[label]}))
        return pd.concat(parts, ignore_index=True)


def _is_balanced(sizes: dict[str, pd.Series]) -> bool:
    return all(counts.nunique() == 1 for counts in sizes.values())


def _table_blocks(table: pd.Series, sizes: pd.Series | None) -> Iterator[Block]:
    """One table. Given `sizes`, a row "rep" follows each of its rows."""
    names, digits = list(table.index.names), settings.fewer_digits()
    levels = [list(table.index.unique(name)) for name in names]
    if len(names) == 1 and sizes is not None:
        yield Grid(["", "rep"], levels[0], [format_numbers(pair, digits) for pair in zip(table, sizes, strict=True)])
    elif len(names) == 1:
        yield from (names[0], NamedVector(levels[0], format_numbers(zap_small(table, digits))))
    else:
        values = table.to_numpy().reshape(len(levels[0]), -1)
        if sizes is not None:
            values = np.hstack([values, sizes.to_numpy().reshape(values.shape)])
            levels[0] = [label for level in levels[0] for label in (level, "rep")]
        cells = format_numbers(zap_small(values, digits), na="")
        yield from array_blocks(np.reshape(cells, [len(axis) for axis in levels]), levels, names, side="left")


def _cell_means(frame: ModelFrame, term: Term, values: Floats) -> tuple[pd.Series, pd.Series]:
    """The mean and the number of values in each cell, with the last factor varying fastest."""
    factors = [as_factor(frame.columns[label]) for label in term]
    shape = [len(factor.levels) for factor in factors]
    if math.prod(shape) > MAX_CELLS:
        raise LimitError(f"{':'.join(term)} has {math.prod(shape):,} cells; the limit is {MAX_CELLS:,}.")
    index = pd.MultiIndex.from_product([factor.levels for factor in factors], names=term)
    if len(term) == 1:
        index = index.get_level_values(0)
    cells = np.ravel_multi_index([factor.codes for factor in factors], shape)
    sizes = pd.Series(np.bincount(cells, minlength=len(index)), index)
    return np.bincount(cells, values, len(index)) / sizes, sizes


def _error_variance(model: StratifiedAnalysis, label: str) -> float:
    """The residual mean square of the one stratum in which a term is estimated."""
    homes = [stratum.partition for stratum in model.strata.values() if label in stratum.partition.terms()]
    if len(homes) > 1:
        raise DataError(
            f"{label} is estimated in {len(homes)} strata, as happens in an unbalanced design, so it has no one table. "
            "Fit with lmer, and use emmeans."
        )
    return homes[0].variance()


@checked
def model_tables(
    model: Any,
    type: Literal["effects", "means"] = "effects",
    se: bool = False,
    cterms: str | Sequence[str] | None = None,
) -> ModelTables:
    """The effects or means of each factor term of an analysis of variance.

    In an unbalanced design they depend on the order of the terms, as the sums of squares do.
    `emmeans` does not.

    Parameters
    ----------
    model
        A fit of one response by `aov` or `lm`.
    type
        "effects" are what each term adds to those before it. "means" include the grand mean and the
        term's margins.
    se
        Whether to add the standard error of an effect, or of a difference of two means. The design
        must be balanced.
    cterms
        The terms to show. By default, all that have only factors.

    Returns
    -------
    ModelTables
        `result["term"]` gives one term's table.

    Notes
    -----
    In R: `model.tables`.

    See Also
    --------
    emmeans : Means adjusted for the other terms.

    References
    ----------
    Cochran and Cox (1957), Experimental Designs.

    Examples
    --------
    >>> model_tables(aov("weight ~ group", data("PlantGrowth")), "means")["group"].round(3).to_dict()
    {'ctrl': 5.032, 'trt1': 4.661, 'trt2': 5.526}
    """
    is_stratified = isinstance(model, StratifiedAnalysis)
    fit = model.treatments_for() if is_stratified else model
    if not isinstance(fit, LinearModel):
        raise ArgumentError(f"model_tables needs a fit of one response by aov or lm, not a {model.__class__.__name__}.")
    fit.training.require_rows()
    frame = fit.frame
    estimated = Partition.of(frame, [fit]).terms()
    terms = {label: term for label, term in factor_terms(frame, cterms).items() if label in estimated}
    variances = {label: _error_variance(model, label) if is_stratified else fit.dispersion for label in terms}
    tables, sizes = {}, {}
    for label, term in terms.items():
        tables[label], sizes[label] = _cell_means(frame, term, projection(fit, term, margins=type == "means"))
    errors = None
    if se and not _is_balanced(sizes):
        warn("The design is unbalanced, so a term has no one standard error. Use emmeans.")
    elif se and is_stratified and type == "means":
        warn('With Error(), standard errors are given only for type="effects", as in R.')
    elif se:
        compared = 2 if type == "means" else 1
        errors = pd.Series({label: math.sqrt(compared * variances[label] / sizes[label].iloc[0]) for label in terms})
    has_mean = type == "means" and frame.terms.intercept
    grand_mean = float(projection(fit, (), margins=True)[0]) if has_mean else None
    return ModelTables(type=type, grand_mean=grand_mean, tables=tables, n=sizes, se=errors)


def _from_formula(formula: str, data: Data | None) -> tuple[list[Factor], Floats, list[str]]:
    frame = inputs.variables(formula, data)
    if frame.response is None or len(frame.columns) != 2:
        raise FormulaError('interaction_plot needs a response and two factors, as in "y ~ dose * treatment".')
    with naming(str(frame.terms.response)):
        y = as_vector(frame.response)
    return [as_factor(value) for value in frame.columns.values()], y, [*frame.columns, str(frame.terms.response)]


def _from_columns(**columns: Any) -> tuple[list[Factor], Floats, list[str]]:
    inputs.same_length(**columns)
    check_same_rows(columns)
    factors = [inputs.factor(columns[name], name) for name in ("x_factor", "trace_factor")]
    names = [data_label(column, name).rpartition("$")[2] for name, column in columns.items()]
    return factors, inputs.numbers(columns["response"], "response"), names


@checked
def interaction_plot(
    x_factor: Any,
    trace_factor: Any = None,
    response: Column | None = None,
    fun: Callable[[Floats], float] | None = None,
    type: Literal["l", "p", "b"] = "b",
    legend: bool = True,
    trace_label: str | None = None,
    *,
    data: Data | None = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "ggplot":
    """The mean response against one factor, with a line for each level of another.

    Lines that are not parallel suggest an interaction. Rows with a missing value are left out.

    Parameters
    ----------
    x_factor, trace_factor, response
        The factor along the x axis, the factor that has the lines, and the numbers. Or give a
        formula such as "response ~ x_factor * trace_factor", and its data.
    fun
        What to show of each cell's values, such as `np.median`. By default, their mean.
    type
        "l" for lines, "p" for points, or "b" for both.
    legend, trace_label
        Whether to draw the legend, and its title.
    data
        The data of a formula.
    main, xlab, ylab
        The titles of the plot and its axes.

    Returns
    -------
    ggplot
        Its `data` has the value of each cell.

    Notes
    -----
    In R: `interaction.plot`.

    See Also
    --------
    aov : Tests the interaction.

    References
    ----------
    R's help page ?interaction.plot.

    Examples
    --------
    >>> interaction_plot("len ~ dose * supp", data("ToothGrowth")).data["y"].round(2).tolist()
    [13.23, 7.98, 22.7, 16.77, 26.06, 26.14]
    """
    from rlearn.plots.designs import traces_plot

    if inputs.is_formula(x_factor) and response is None:
        factors, y, names = _from_formula(x_factor, inputs.formula_data(trace_factor, data))
    else:
        inputs.refuse_formula_arguments(data, None)
        factors, y, names = _from_columns(x_factor=x_factor, trace_factor=trace_factor, response=response)
    across, trace = (pd.Categorical.from_codes(factor.codes, list(factor.levels)) for factor in factors)
    groups = pd.DataFrame({"x": across, "trace": trace, "y": y}).dropna().groupby(["x", "trace"], observed=True)["y"]
    cells = groups.mean() if fun is None else groups.agg(lambda values: float(fun(values.to_numpy())))
    if cells.empty:
        raise DataError("No row has both factors and the response.")
    for name, axis, most in zip(names, ("x", "trace"), (inputs.MAX_GROUPS, MAX_TRACES), strict=False):
        if (count := len(cells.index.unique(axis))) > most:
            raise LimitError(f"{name} has {count:,} levels; interaction_plot draws at most {most}.")
    statistic = "mean" if fun is None else getattr(fun, "__name__", "summary").replace("<lambda>", "summary")
    titles = {"title": main, "x": xlab or names[0], "y": ylab or f"{statistic} of {names[2]}"}
    return traces_plot(cells.reset_index(), titles, trace_label or names[1], type, legend)
