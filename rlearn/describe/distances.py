"""Distance matrices: `dist` and `as_dist`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from rlearn.arguments import Positive, checked
from rlearn.arrays import Data, Floats
from rlearn.core.call import variable_name
from rlearn.describe.inputs import numeric_frame
from rlearn.engines import distances
from rlearn.errors import DataError
from rlearn.pairing import in_order_of
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, row_names
from rlearn.report.numbers import format_numbers
from rlearn.syntax.nodes import Argument, Call, Name

Metric: TypeAlias = Literal["euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"]
_MOST_SHOWN = 316  # as many as R's `max.print` lets through


@record
class Dist(Report):
    """Distances between the rows of `rows`, worked out when they are needed; or `given` ones.

    As an array it is R's vector of the lower triangle, column by column. `to_frame` gives the
    square matrix.

    Attributes
    ----------
    size, labels
        The number of rows, and their names.
    """

    rows: pd.DataFrame
    method: str | None
    p: float = 2
    given: Floats | None = None
    diag: bool = False
    upper: bool = False
    source: str = "x"

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> pd.Index:
        return self.rows.index

    row_labels = labels

    @cached_property
    def _x(self) -> Floats:
        return np.ascontiguousarray(self.rows.to_numpy())

    def condensed(self) -> Floats:
        """A fresh copy of all the distances."""
        distances.check_fits(self.size)
        return distances.condensed(self._x, str(self.method), self.p) if self.given is None else self.given.copy()

    def complete(self) -> Floats:
        """The same, for a method that cannot do without any."""
        values = self.condensed()
        if not np.isfinite(values.max(initial=0)):
            raise DataError("Some distances are missing or infinite, as for rows with no column in common. Drop those.")
        return values

    def block(self, rows: slice) -> Floats:
        """The distances from some rows to all."""
        if self.given is None:
            return distances.between(self._x[rows], self._x, str(self.method), self.p)
        i, j = np.arange(self.size)[rows, None], np.arange(self.size)
        return np.where(i == j, 0, self.given[distances.offsets(self.size)[np.minimum(i, j)] + np.maximum(i, j)])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return self.condensed()

    def to_frame(self) -> pd.DataFrame:
        distances.check_fits(self.size, 1)
        square = np.concatenate([self.block(rows) for rows in distances.blocks(self.size)])
        np.fill_diagonal(square, 0)
        return pd.DataFrame(square, self.labels, self.labels, copy=False)

    def r_expression(self) -> Call | Name:
        return Call("as.dist" if self.method is None else "dist", (Argument(None, Name(self.source)),))

    def blocks(self) -> Iterator[Block]:
        if self.size > _MOST_SHOWN or self.size < 2:
            yield f"Distances between {self.size:,} rows. See them with .to_frame()."
            return
        names, square = row_names(self.labels), self.to_frame().to_numpy()
        cells = np.reshape(np.array(format_numbers(square), dtype=object), square.shape)
        if not self.upper:
            cells[np.triu_indices(self.size, 1)] = ""
        if not self.diag:
            np.fill_diagonal(cells, "")
        cut = int(not self.diag and not self.upper)
        yield Grid(names[cut:], names[: self.size - cut], cells[cut:, : self.size - cut].T.tolist())

    def tidy(self) -> pd.DataFrame:
        """A row for each pair."""
        i, j = np.triu_indices(self.size, 1)
        return pd.DataFrame({"item1": self.labels[i], "item2": self.labels[j], "distance": self.condensed()})


@record
class HandMadeDist(Dist):
    """Numbers that a ported script declared to be distances. `source` is the variable that holds them."""

    def r_expression(self) -> Call | Name:
        return Name(self.source)


@checked
def dist(x: Data, method: Metric = "euclidean", diag: bool = False, upper: bool = False, p: Positive = 2) -> Dist:
    """The distances between the rows of a table of numbers.

    Columns with large units dominate, so `scale` them first unless they share a unit. A column that
    either row lacks is left out, and the sum is scaled up to match.

    Parameters
    ----------
    x : DataFrame or array
        A row for each thing to compare.
    method
        "euclidean" is the straight line, "manhattan" the sum of the differences, and "maximum" the
        largest. "canberra" sums relative differences, "binary" compares which values are not zero,
        and "minkowski" uses the power `p`.
    diag, upper
        Whether the printout shows the diagonal, and the upper triangle.
    p
        The power of "minkowski": 1 is Manhattan's distance, and 2 is Euclid's.

    Returns
    -------
    Dist
        Distances, for `hclust`, `pam` or `cmdscale`. `to_frame` gives their square matrix.

    Notes
    -----
    In R: `dist`.

    See Also
    --------
    daisy : For columns of mixed types.
    hclust : Clusters the rows.

    References
    ----------
    Mardia, Kent and Bibby (1979), Multivariate Analysis, chapter 13.

    Examples
    --------
    >>> dist(data("USArrests").head(3))
             Alabama   Alaska
    Alaska  37.17701
    Arizona 63.00833 46.59249
    """
    rows = numeric_frame(x)
    if rows.empty:
        raise DataError("dist needs some rows and columns.")
    distances.check_fits(len(rows))
    return Dist(rows=rows, method=method, p=p, diag=diag, upper=upper, source=variable_name(x) or "x")


@checked
def as_dist(m: Any) -> Dist:
    """The lower triangle of a square matrix, as distances.

    Use it when you already have the distances, such as road miles or one less a correlation, so
    that they are not taken for rows of data.

    Parameters
    ----------
    m : DataFrame or array
        A square matrix. Its diagonal and upper triangle are not used.

    Returns
    -------
    Dist
        Distances, for `hclust`, `pam` or `cmdscale`. `to_frame` gives their square matrix.

    Notes
    -----
    In R: `as.dist`.

    See Also
    --------
    dist : Works out distances from data.

    References
    ----------
    R's help page for `dist`.

    Examples
    --------
    >>> as_dist(1 - cor(data("trees"))).labels.tolist()
    ['Girth', 'Height', 'Volume']
    """
    if isinstance(m, Dist):
        return m
    square = numeric_frame(m, "m")
    rows, columns = square.shape
    if rows != columns:
        raise DataError(f"as_dist needs a square matrix, not {rows:,} by {columns:,}. Use dist for data.")
    lower = in_order_of(square.index, square).to_numpy().T[np.triu_indices(len(square), 1)]
    return Dist(rows=square.iloc[:, :0], method=None, given=lower, source=variable_name(m) or "m")
