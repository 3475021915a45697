"""Change points within a series, and distances between series."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegativeInt, Positive, checked
from rlearn.arrays import Floats, Integers
from rlearn.describe.distances import Dist
from rlearn.describe.inputs import numbers, numeric_frame
from rlearn.errors import DataError, LimitError, counted
from rlearn.kernels import kernel
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.timeseries.series import Series, SeriesLike

if TYPE_CHECKING:
    from plotnine import ggplot

MAX_WARPING_STEPS, MAX_SEGMENTED = 2e10, 200_000


@record
class Segments(Report):
    """A series, split where it changes.

    Attributes
    ----------
    change_points
        The time at which each new segment begins.
    table
        A row for each segment.
    """

    series: Series
    edges: Integers

    @property
    def change_points(self) -> list[Any]:
        return self.series.times[self.edges[1:-1]].tolist()

    @property
    def table(self) -> pd.DataFrame:
        parts, times = np.split(self.series.values, self.edges[1:-1]), self.series.times
        ends = {"start": times[self.edges[:-1]], "end": times[self.edges[1:] - 1], "n": np.diff(self.edges)}
        means, spreads = [part.mean() for part in parts], [pd.Series(part).std() for part in parts]
        return pd.DataFrame(ends).assign(mean=means, sd=spreads)

    def tidy(self) -> pd.DataFrame:
        return self.table

    def blocks(self) -> Iterator[Block]:
        yield f"{counted(len(self.edges) - 2, 'change point')} in {self.series.name}\n"
        yield frame_layout(self.table, 4)

    def plot(self) -> "ggplot":
        """The series, with each segment's mean."""
        level = self.series.labelled(np.repeat(self.table["mean"].to_numpy(), np.diff(self.edges)))
        return self.series.plot(counted(len(self.edges) - 2, "change point"), {"segment mean": level})


@kernel
def _last_changes(sums: Floats, squares: Floats, penalty: float, least: int, spread: bool) -> Integers:
    """PELT (Killick, Fearnhead and Eckley, 2012): for each length, where its best last segment begins."""
    best, last = np.full(len(sums), -penalty), np.zeros(len(sums), np.int64)
    starts, expiry, costs, count = np.zeros(len(sums), np.int64), np.full(len(sums), len(sums)), np.empty(len(sums)), 1
    for end in range(least, len(sums)):
        if end >= 2 * least:
            starts[count] = end - least
            count += 1
        best[end] = np.inf
        for i in range(count):
            start = starts[i]
            scatter = squares[end] - squares[start] - (sums[end] - sums[start]) ** 2 / (end - start)
            misfit = (end - start) * math.log(max(scatter / (end - start), 1e-3)) if spread else scatter
            costs[i] = best[start] + misfit
            if costs[i] + penalty < best[end]:
                best[end], last[end] = costs[i] + penalty, start
        kept = 0
        for i in range(count):  # a beaten start may go once `end` itself can begin a segment
            if costs[i] > best[end]:
                expiry[starts[i]] = min(expiry[starts[i]], end + least)
            if expiry[starts[i]] > end:
                starts[kept] = starts[i]
                kept += 1
        count = kept
    return last


@checked
def segment_series(
    x: SeriesLike, change: Literal["mean", "both"] = "mean", *, penalty: Positive | None = None, min_size: Count = 5
) -> Segments:
    """Find the times at which a series changes.

    Of all ways to cut the series, it takes the one that fits best after a price for each cut.

    Parameters
    ----------
    change
        What may change: the "mean", or "both" the mean and the variance.
    penalty
        What a change must gain in twice the log-likelihood: by default 3 log n, or 4 log n for
        "both". A larger one finds fewer.
    min_size
        The fewest values in a segment.

    Returns
    -------
    Segments
        `plot` draws them over the series.

    Notes
    -----
    In R: the nearest are `cpt.mean` and `cpt.meanvar`, of the changepoint package.

    See Also
    --------
    stl : Separates a smooth trend instead.

    References
    ----------
    Killick, Fearnhead and Eckley (2012), Optimal detection of changepoints with a linear
    computational cost, Journal of the American Statistical Association 107.

    Examples
    --------
    >>> segment_series(data("Nile")).change_points
    [1899]
    """
    series = Series.read(x, least=min_size)
    values = series.complete("segment_series")
    if len(values) > MAX_SEGMENTED:
        raise LimitError(f"segment_series takes up to {MAX_SEGMENTED:,} values. Average them over windows first.")
    noise = np.diff(values).std() / math.sqrt(2) if len(values) > 1 else 0  # differences hardly see the changes
    z = (values - values.mean()) / (noise or values.std() or 1)
    penalty = penalty or (4 if change == "both" else 3) * math.log(len(z))
    sums, squares = np.append(0, z.cumsum()), np.append(0, (z * z).cumsum())
    last = _last_changes.sized(len(z) ** 2)(sums, squares, penalty, min_size, change == "both")
    edges = [len(z)]
    while edges[-1]:
        edges.append(last[edges[-1]])
    return Segments(series=series, edges=np.array(edges[::-1]))


@kernel
def _warped(values: Floats, edges: Integers, window: int) -> Floats:
    """Dynamic time warping within a band (Sakoe and Chiba, 1978), for each pair of series."""
    count = len(edges) - 1
    out, at = np.empty(count * (count - 1) // 2), 0
    for first in range(count):
        a = values[edges[first] : edges[first + 1]]
        for second in range(first + 1, count):
            b = values[edges[second] : edges[second + 1]]
            reach, costs = max(window, abs(len(a) - len(b))), np.full(len(b) + 1, np.inf)
            costs[0] = 0
            for i in range(len(a)):
                low = max(0, i - reach)
                diagonal, costs[low] = costs[low], np.inf
                for j in range(low, min(len(b), i + reach + 1)):
                    diagonal, costs[j + 1] = costs[j + 1], (a[i] - b[j]) ** 2 + min(diagonal, costs[j], costs[j + 1])
            out[at] = math.sqrt(costs[-1])
            at += 1
    return out


@checked
def dtw(series: Any, window: NonNegativeInt | None = None) -> Dist:
    """Distances between series by dynamic time warping.

    Each is the least Euclidean distance over all ways to stretch the two series in time, so the
    same shape counts as alike though it comes earlier or more slowly.

    Parameters
    ----------
    series : DataFrame, list or dict
        A frame with a series in each row, or a list or dict of series of any lengths. None may have
        missing values.
    window
        The most steps by which a point may shift. A small one is faster, and forbids far-fetched
        matches. By default there is no limit.

    Returns
    -------
    Dist
        The distances, for `hclust` or `mds`. `to_frame()` gives the square matrix.

    Notes
    -----
    In R: the nearest is `dtw`, of the dtw package, which by default sums absolute differences.

    See Also
    --------
    hclust : Clusters the series.
    window_features : Describes series by features instead.

    References
    ----------
    Sakoe and Chiba (1978), Dynamic programming algorithm optimization for spoken word recognition,
    IEEE Transactions on Acoustics, Speech, and Signal Processing 26.

    Examples
    --------
    >>> dtw({"early": [0, 1, 0, 0], "late": [0, 0, 0, 1, 0], "flat": [0, 0, 0]}).condensed().tolist()
    [0.0, 1.0, 1.0]
    """
    if isinstance(series, Mapping | list | tuple):
        given = series if isinstance(series, Mapping) else dict(enumerate(series))
        labels, parts = pd.Index(list(given)), [numbers(part, f"The series {name!r}") for name, part in given.items()]
    else:
        frame = numeric_frame(series, "series")
        labels, parts = frame.index, list(frame.to_numpy())
    if len(parts) < 2 or not all(len(part) and np.isfinite(part).all() for part in parts):
        raise DataError("dtw needs at least two series, none of them empty or with missing values.")
    edges = np.append(0, np.cumsum([len(part) for part in parts]))
    longest = int(np.diff(edges).max())
    window = longest if window is None else window
    steps = len(parts) * float(edges[-1]) * min(2 * window + 1, longest) / 2
    if steps > MAX_WARPING_STEPS:
        raise LimitError(
            f"That is more than {MAX_WARPING_STEPS:,.0f} steps of warping. Set a window, or use window_features."
        )
    distances = _warped.sized(steps)(np.concatenate(parts), edges, window)
    return Dist(rows=pd.DataFrame(index=labels), method="dtw", given=distances, source="series")
