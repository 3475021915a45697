"""R's descriptive charts, from a column, a frame, a table, or a formula with its data. Each is a plotnine plot.

Parameters
----------
data : DataFrame
    The frame in which a formula finds its columns.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Data, Floats
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.correlations import cor
from rlearn.describe.inputs import MAX_BINS, MAX_GROUPS, MAX_PAIRS, MAX_PANELS, MAX_SLICES, MAX_TILES, check_count
from rlearn.describe.tables import Table, as_table, cross_count
from rlearn.errors import ArgumentError, DataError, FormulaError, suggest
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.variables import Factor, Logical, interaction, to_pandas, to_vector
from rlearn.language.text import collation_key
from rlearn.pairing import check_same_rows, in_order_of
from rlearn.report.base import Report
from rlearn.syntax.deparse import quote_name

if TYPE_CHECKING:
    from plotnine import ggplot


def _columns(x: Any, data: Data | None) -> pd.DataFrame:
    if inputs.is_formula(x):
        return inputs.variables(x, data).to_pandas()
    inputs.refuse_formula_arguments(data, None)
    return as_frame(x) if inputs.is_tabular(x) else inputs.as_column(x).to_frame(data_label(x, "x"))


def _is_discrete(column: pd.Series) -> bool:
    return isinstance(as_value(column, str(column.name)), Factor | Logical)


def _has_response(x: object) -> bool:
    return inputs.is_formula(x) and not str(x).strip().startswith("~")


def samples_of(x: Any, data: Data | None) -> tuple[dict[str, Floats], str, str | None]:
    """A sample for each group of "y ~ g", or for each numeric column; the name of the values; that of the groups."""
    frame, grouping = _columns(x, data), None
    if _has_response(x) and frame.shape[1] > 1:
        groups = interaction([inputs.factor(column, name) for name, column in frame.iloc[:, 1:].items()], ".")
        samples = inputs.split(inputs.numbers(frame.iloc[:, 0], frame.columns[0]), groups)
        name, grouping = frame.columns[0], " : ".join(frame.columns[1:])
    else:
        chosen = {name: column for name, column in frame.items() if frame.shape[1] == 1 or not _is_discrete(column)}
        samples = {name: inputs.numbers(column, name) for name, column in chosen.items()}
        name = frame.columns[0] if frame.shape[1] == 1 else ""
    samples = {label: values[np.isfinite(values)] for label, values in samples.items()}
    samples = {label: values for label, values in samples.items() if len(values)}
    if not samples:
        raise DataError("There are no numbers to draw.")
    return samples, name, grouping


def pretty(low: float, high: float, count: int) -> Floats:
    """R's `pretty`: about `count` equal steps of 1, 2 or 5 times a power of ten, which cover the range."""
    cell = (high - low) / count or abs(low) or 1
    unit = base = 10 ** math.floor(math.log10(cell))
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if multiple * base - cell < bias * (cell - unit):
            unit = multiple * base
    first, last = math.floor(low / unit + 1e-7), math.ceil(high / unit - 1e-7)
    return np.arange(first - (first == last), last + 1) * float(unit)


def bin_edges(x: Floats, breaks: Any) -> Floats:
    if breaks is None or isinstance(breaks, int | float):
        count = math.ceil(math.log2(len(x)) + 1) if breaks is None else breaks
        if not 1 <= count <= MAX_BINS:
            raise ArgumentError(f"breaks must be a number of bins from 1 to {MAX_BINS:,}, or their edges.")
        return pretty(float(x.min()), float(x.max()), int(count))
    edges = np.unique(inputs.numbers(breaks, "breaks"))
    if len(edges) < 2 or not np.isfinite(edges).all() or edges[0] > x.min() or edges[-1] < x.max():
        raise ArgumentError(f"breaks must be finite and span the values, from {x.min():g} to {x.max():g}.")
    return edges


def bin_counts(x: Floats, edges: Floats, right: bool) -> np.ndarray:
    """A value on an edge, give or take rounding, belongs to the side that is closed."""
    nudged = edges[1:-1] + np.median(np.diff(edges)) * (1e-7 if right else -1e-7)
    return np.bincount(np.searchsorted(nudged, x), minlength=len(edges) - 1)


def _filled(picture: "ggplot", col: object) -> "ggplot":
    from rlearn.plots.colouring import filled

    return picture if col is None else filled(picture, col)


@checked
def hist(
    x: Any,
    data: Data | None = None,
    *,
    breaks: Any = None,
    freq: bool | None = None,
    right: bool = True,
    col: str | int | Sequence[str | int] | None = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "ggplot":
    """Draw a histogram, with R's bins.

    It shows the shape of one variable: its centre, spread, skew and peaks. A frame gives a panel for
    each numeric column, and "y ~ group" a panel for each group, on the same bins.

    Parameters
    ----------
    x : values, DataFrame or formula
        The numbers, or a formula such as "~ mpg" or "mpg ~ cyl".
    data
        The frame in which a formula finds its columns.
    breaks : number or list of numbers
        A suggested number of bins, or their edges. More bins show more detail, and more noise.
    freq
        Whether to draw counts. False draws densities, as unequal bins do by default.
    right
        Whether a value on an edge belongs to the bin that ends there.
    col : colour or list of colours
        The fill of the bars: one of R's names, such as "steelblue", or a code such as "#0072B2".
        Several are used in turn.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `hist`.

    See Also
    --------
    boxplot : Compares many groups in less room.

    References
    ----------
    Sturges (1926). The choice of a class interval.

    Examples
    --------
    >>> hist("~ mpg", data("mtcars"), col="tomato").data["height"].tolist()
    [6, 12, 8, 2, 4]
    """
    from rlearn.plots.distributions import histogram_plot

    samples, name, grouping = samples_of(x, data)
    check_count(len(samples), MAX_PANELS, "panels")
    common = bin_edges(np.concatenate(list(samples.values())), breaks) if grouping else None
    bins = []
    for label, values in samples.items():
        edges = bin_edges(values, breaks) if common is None else common
        widths = np.diff(edges)
        freq = bool(np.allclose(widths, widths[0], atol=0)) if freq is None else freq
        counts = bin_counts(values, edges, right)
        heights = counts if freq else counts / (len(values) * widths)
        bins.append(pd.DataFrame({"left": edges[:-1], "right": edges[1:], "height": heights, "panel": label}))
    subject = f"{name} by {grouping}" if grouping else name
    title = main or (f"Histogram of {subject}" if name else None)
    titles = {"title": title, "x": xlab or name, "y": ylab or ("Frequency" if freq else "Density")}
    return _filled(histogram_plot(pd.concat(bins, ignore_index=True), titles, shared_axes=bool(grouping)), col)


@checked
def boxplot(
    x: Any,
    data: Data | None = None,
    *,
    horizontal: bool = False,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "ggplot":
    """Draw a box for each group or column, with R's hinges and whiskers.

    A box spans the middle half of the values, with a line at the median. Whiskers reach the
    furthest values within 1.5 box lengths, and any beyond are drawn as points.

    Parameters
    ----------
    x
        Numbers; a frame, for a box of each numeric column; or a formula, "y ~ group".
    horizontal
        Whether the boxes lie flat, which suits long labels.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `boxplot`.

    See Also
    --------
    hist : Shows one variable in more detail.

    References
    ----------
    Tukey (1977), Exploratory Data Analysis, chapter 2.

    Examples
    --------
    >>> boxplot("len ~ supp", data("ToothGrowth")).data["middle"].tolist()
    [22.7, 16.5]
    """
    from rlearn.plots.distributions import box_plot

    samples, name, grouping = samples_of(x, data)
    check_count(len(samples), MAX_GROUPS, "boxes")
    across, along = (ylab, xlab) if horizontal else (xlab, ylab)
    return box_plot(samples, {"title": main, "x": across or grouping or "", "y": along or name}, horizontal)


def _heights(x: Any, data: Data | None) -> tuple[Table, str]:
    """What bars or slices show, and its name: counts of levels, or the values themselves."""
    if isinstance(x, Table) or (isinstance(x, dict) and np.isscalar(next(iter(x.values()), None))):
        counts = as_table(x)
        return counts, counts.quantity
    frame = _columns(x, data)
    if _has_response(x) and not _is_discrete(frame.iloc[:, 0]):
        groups = [inputs.factor(column, name) for name, column in frame.iloc[:, 1:].items()]
        if not groups or (cells := cross_count(groups, list(frame.columns[1:]))).values.max() > 1:
            advice = 'use aggregate first. To count rows, write "~ group".'
            raise DataError(f'"y ~ group" needs one row for each group: {advice}')
        values = np.zeros(cells.shape)
        values[tuple(group.codes for group in groups)] = inputs.numbers(frame.iloc[:, 0], frame.columns[0])
        return Table(values=values, levels=cells.levels, names=cells.names), frame.columns[0]
    if inputs.is_formula(x) or any(_is_discrete(column) for _, column in frame.items()):
        return cross_count([inputs.factor(column, name) for name, column in frame.items()], list(frame)), "Count"
    return as_table(x), ""


@checked
def barplot(
    x: Any,
    data: Data | None = None,
    *,
    beside: bool = False,
    horiz: bool = False,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "ggplot":
    """Draw bars of a table, of labelled numbers, or of the counts of one or two factors.

    As in R, a table of two dimensions has a bar for each column, with its rows stacked.

    Parameters
    ----------
    x
        A table, labelled numbers, a factor, or a formula such as "~ a" or "~ a + b".
    beside
        Whether the rows of a table stand side by side, and are not stacked.
    horiz
        Whether the bars lie flat, which suits long labels.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `barplot`.

    See Also
    --------
    table : Makes the counts.
    hist : For a numeric variable.

    References
    ----------
    R's help page for `barplot`.

    Examples
    --------
    >>> barplot("~ cyl", data("mtcars")).data["height"].tolist()
    [11, 7, 14]
    """
    counts, name = _heights(x, data)
    return counts.bars(name, beside, horiz, main, xlab, ylab)


@checked
def pie(x: Any, data: Data | None = None, *, main: str | None = None) -> "ggplot":
    """Draw a pie of a table, of labelled numbers, or of the counts of a factor.

    It shows a few shares of a whole. Lengths are easier to compare than angles, so for close values
    prefer `barplot`.

    Parameters
    ----------
    x
        A table of one dimension, labelled numbers that are not negative, or a formula, "~ a".

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `pie`.

    See Also
    --------
    barplot : The same numbers as bars.

    References
    ----------
    Cleveland (1985), The Elements of Graphing Data.

    Examples
    --------
    >>> picture = pie("~ Species", data("iris"))
    """
    from rlearn.plots.distributions import pie_plot

    counts, _ = _heights(x, data)
    if len(counts.shape) != 1 or not (counts.values >= 0).all() or not 0 < counts.values.sum() < np.inf:
        raise DataError("A pie needs one factor, or one set of numbers that are not negative.")
    check_count(counts.shape[0], MAX_SLICES, "slices")
    return pie_plot(counts.to_pandas(), main or counts.names[0] or None)


@checked
def pairs(x: Any, data: Data | None = None, *, col: Any = None, main: str | None = None) -> "ggplot":
    """Scatter plots of every pair of a frame's columns, or of a formula's variables. Factors show as their codes.

    `col` colours the points: the name of a column, which then gets no panel, or one group for each row.

    >>> picture = pairs(data("iris"), col="Species")
    """
    from rlearn.plots.matrices import pairs_plot

    if inputs.is_formula(x) and isinstance(col, str):
        x = f"{x} + {quote_name(col)}"
    frame, groups = _columns(x, data), None
    if isinstance(col, str):
        if col not in frame:
            raise ArgumentError(f"col must name a column, and there is no {col!r}.{suggest(col, frame)}")
        col = frame.pop(col)
    if col is not None:
        groups = pd.Series(to_pandas(inputs.factor(col, "col")), name=getattr(col, "name", None))
        inputs.same_length(x=frame, col=groups)
        check_count(len(groups.cat.categories), MAX_SLICES, "colours")
    if frame.shape[1] < 2 or not len(frame):
        raise DataError("pairs needs at least two columns, and some rows.")
    check_count(frame.shape[1], MAX_PAIRS, "variables")
    values = [inputs.factor(part, name) if _is_discrete(part) else as_value(part, name) for name, part in frame.items()]
    codes = np.column_stack([to_vector(value).converted("double") for value in values])
    return pairs_plot(pd.DataFrame(codes, columns=frame.columns), groups, main)


@checked
def corrplot(
    x: Any,
    data: Data | None = None,
    *,
    order: Literal["original", "hclust", "alphabet"] = "original",
    main: str | None = None,
) -> "ggplot":
    """Draw a heat map of correlations.

    It shows at a glance which variables move together. Each correlation uses the rows that have
    both values.

    Parameters
    ----------
    x
        A correlation matrix; a frame, whose numeric columns are used; or a formula, "~ a + b + c".
    order
        How to arrange the variables. "hclust" puts those that correlate next to each other.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `corrplot`, of the corrplot package.

    See Also
    --------
    cor : Gives the numbers.
    pairs : Draws the points behind them.

    References
    ----------
    Friendly (2002), Corrgrams, The American Statistician 56.

    Examples
    --------
    >>> picture = corrplot(data("mtcars"), order="hclust")
    """
    from rlearn.plots.matrices import correlation_plot

    frame = _columns(x, data)
    frame = inputs.numeric_frame(frame.loc[:, [not _is_discrete(column) for _, column in frame.items()]])
    if frame.shape[1] < 2:
        raise DataError("corrplot needs at least two numeric columns.")
    check_count(frame.shape[1], MAX_TILES, "variables")
    frame = in_order_of(frame.index, frame)
    values = frame.to_numpy()
    is_symmetric = len(frame) == frame.shape[1] and np.allclose(values, values.T, equal_nan=True)
    is_matrix = is_symmetric and np.allclose(values.diagonal(), 1)
    matrix = frame.set_axis(frame.columns) if is_matrix else cor(frame, use="pairwise.complete.obs")
    positions = list(range(len(matrix)))
    if order == "hclust":
        from scipy.cluster.hierarchy import leaves_list, linkage

        positions = leaves_list(linkage(1 - matrix.fillna(0).to_numpy()[np.triu_indices(len(matrix), 1)], "complete"))
    elif order == "alphabet":
        positions.sort(key=lambda i: collation_key(matrix.columns[i]))
    return correlation_plot(matrix.iloc[positions, positions], main)


@checked
def _point_colours(col: Any, x: Any, data: Data | None, count: int) -> pd.Series:
    """`col` for each of the `count` rows that x gives: a column of the data, a value for each row, or one colour."""
    from rlearn.plots.colouring import code_of, codes_of

    source = data if inputs.is_formula(x) else x
    if isinstance(col, str) and inputs.is_tabular(source):
        columns = as_frame(source)
        if col in columns:
            col = columns[col]
        elif code_of(col) is None:
            raise ArgumentError(f"col is neither a colour nor a column: {col!r}.{suggest(col, columns)}")
    if pd.api.types.is_scalar(col):
        return pd.Series(codes_of(col, count))
    column, kept = inputs.as_column(col, "col"), None
    if inputs.is_formula(x):
        frame = inputs.variables(x, data)
        count, kept = len(frame.all_rows), frame.positions
    if len(column) != count:
        raise ArgumentError(f"col needs one colour, or a value for each of the {count:,} rows, not {len(column):,}.")
    check_same_rows({"x": source, "col": col})
    column = column.rename(column.name or "Group")
    return column if kept is None else column.iloc[kept]


def default_plot(
    x: Any,
    data: Data | None = None,
    *,
    col: Any = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
) -> "ggplot":
    """What R's `plot` draws for data. `data` may also be y, for `plot(x, y)`."""
    from rlearn.plots.colouring import coloured_scatter
    from rlearn.plots.distributions import scatter_plot

    if isinstance(x, Report):
        raise ArgumentError(f"plot() is not defined for a {type(x).__name__}.")
    if inputs.is_formula(x) or data is None:
        frame = _columns(x, data)
        if _has_response(x) and frame.shape[1] == 2:
            frame = frame.iloc[:, ::-1]
    else:
        first, second = inputs.as_column(x), inputs.as_column(data, "y")
        inputs.same_length(x=first, y=second)
        frame = pd.DataFrame({0: first.array, 1: second.array})
        frame.columns = [data_label(x, "x"), data_label(data, "y")]
    if frame.shape[1] > 2:
        if xlab or ylab:
            raise FormulaError("xlab and ylab apply to a plot of one or two variables.")
        return pairs(x, data, col=col, main=main) if col is not None else pairs(frame, main=main)
    if all(_is_discrete(column) for _, column in frame.items()):
        return _filled(barplot(frame.iloc[:, ::-1], main=main, xlab=xlab, ylab=ylab), col)
    if frame.shape[1] == 1:
        frame.insert(0, "Index", np.arange(1, len(frame) + 1), allow_duplicates=True)
    labels = {"main": main, "xlab": xlab or frame.columns[0], "ylab": ylab or frame.columns[1]}
    complete = frame.notna().all(axis=1).to_numpy()
    frame = frame.set_axis(["x", "y"], axis=1)[complete]
    if _is_discrete(frame["x"]) or _is_discrete(frame["y"]):
        sideways = _is_discrete(frame["y"])
        return _filled(boxplot("x ~ y" if sideways else "y ~ x", frame, horizontal=sideways, **labels), col)
    points = inputs.numbers(frame["x"], "x"), inputs.numbers(frame["y"], "y")
    titles = {"title": main, "x": labels["xlab"], "y": labels["ylab"]}
    if col is None:
        return scatter_plot(*points, titles)
    return coloured_scatter(*points, _point_colours(col, x, data, len(complete))[complete], titles)
