"""What every clustering offers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats, Integers, snapshot
from rlearn.core.call import variable_name
from rlearn.core.method import Method
from rlearn.core.request import Request, Training
from rlearn.core.unsupervised import Space, UnsupervisedModel
from rlearn.describe.distances import Dist
from rlearn.engines.components import principal_axes
from rlearn.errors import DataError, counted
from rlearn.formula.variables import Factor
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout
from rlearn.syntax.nodes import Name

if TYPE_CHECKING:
    from plotnine import ggplot


def distinct_rows(x: Floats, k: int) -> Integers:
    """The first of each set of equal rows. There must be k of them."""
    rows = np.arange(len(x)) if np.diff(np.sort(x[:, 0])).all() else np.flatnonzero(~pd.DataFrame(x).duplicated())
    if len(rows) < k:
        raise DataError(f"There are {counted(len(rows), 'distinct row')}, too few for {k:,} clusters. Ask for fewer.")
    return rows


def from_distances(method: Method[Any], d: Dist, **arguments: Any) -> tuple[Training, Space | None]:
    """A training set for distances, with the space of their rows if those are known and complete."""
    known = d.given is None and not d.rows.isna().any(axis=None) and d.rows.columns.is_unique
    if d.size < 2:
        raise DataError(f"{method.name} needs at least 2 rows.")
    rows = snapshot(d.rows)
    rows.attrs = {}  # pandas would copy them for every column, and those of `scale` are as long as a row
    request = Request.read(method, "~ ." if known else "~ 1", rows, arguments)
    held = variable_name(d)
    spelled = {"d": Name(held) if held else d.r_expression()} | request.spelled
    spelled.pop("data", None)
    training = replace(request, spelled=spelled, from_xy=True).prepare()
    return training, Space.of(training) if known else None


def profile(table: pd.DataFrame, labels: Any) -> pd.DataFrame:
    groups = table.groupby(np.asarray(labels))
    return pd.concat([groups.size().rename("size"), groups.mean()], axis=1).rename_axis("cluster")


def plane(table: pd.DataFrame) -> tuple[Floats, Floats, list[str]]:
    """The origin, two axes and their titles: the columns themselves if they are two, else two principal components."""
    x, names = table.to_numpy(), list(table.columns)
    if len(names) <= 2:
        return np.zeros(len(names)), np.eye(len(names), 2), [*names, ""][:2]
    sizes, axes = principal_axes(lambda: [x - x.mean(axis=0)], *x.shape)
    shares = sizes**2 / ((sizes**2).sum() or 1)
    return x.mean(axis=0), axes[:, :2], [f"PC{i + 1} ({shares[i]:.0%} of the variance)" for i in range(2)]


def clusters_plot(table: pd.DataFrame, groups: Factor, title: str, ellipses: bool = False) -> "ggplot":
    from rlearn.plots.ellipses import grouped_scatter

    origin, axes, (x, y) = plane(table)
    titles = {"title": title, "x": x, "y": y, "color": "Cluster"}
    return grouped_scatter((table.to_numpy() - origin) @ axes, groups, titles, ellipses)


@record
class Clustering(UnsupervisedModel):
    """`codes` numbers the clusters from 0, with -1 for noise. A subclass that can place new rows supplies `_assign`.

    Attributes
    ----------
    cluster
        Each row's cluster, counted from 1.
    k
        The number of clusters.
    size
        The number of rows in each.
    """

    codes: Integers

    @property
    def cluster(self) -> pd.Series:
        """Each row's cluster, from 1. Noise is 0."""
        return self.frame.label(self.codes.astype(np.int64) + 1, "cluster")

    @property
    def k(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def size(self) -> Integers:
        return np.bincount(self.codes[self.codes >= 0], minlength=self.k)

    def _assign(self, x: Floats) -> Integers:  # noqa: ARG002
        raise self._no_prediction()

    def predict(self, newdata: Data | None = None) -> Any:
        """The cluster of each row."""
        if newdata is None:
            return self.cluster
        frame = self._new_frame(newdata)
        codes = self._assign(self._space().points(frame)) if len(frame) else np.empty(0)
        return frame.label(codes.astype(np.int64) + 1, "cluster")

    def blocks(self) -> Iterator[Block]:
        sizes = ", ".join(map(str, self.size[:30]))
        if self.k > 30:
            sizes += ", ..."
        yield f"{self.training.request.method.title} with {counted(self.k, 'cluster')} of sizes {sizes}"

    def _profile(self) -> pd.DataFrame:
        if self.space is None:
            return profile(pd.DataFrame(index=self.frame.index), self.codes + 1)
        return profile(pd.DataFrame(self.space.restored(self._points()), columns=self.space.names), self.codes + 1)

    def summary(self) -> Report:
        """Each cluster's size and means, in the data's units."""
        heading = next(Clustering.blocks(self))
        return Text(content=(heading, "\nSize and means of each cluster:", frame_layout(self._profile(), 4)))

    def tidy(self) -> pd.DataFrame:
        """Each cluster's size and means."""
        return self._profile().reset_index(allow_duplicates=True)

    def _figures(self) -> dict[str, Any]:
        return {"k": self.k}

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with `.cluster`."""
        return self._augmented(newdata, {".cluster": self.predict(newdata)})

    def _groups(self) -> Factor:
        levels = tuple(map(str, range(1, self.k + 1)))
        if self.codes.min() < 0:
            levels += ("noise",)
        return Factor(np.where(self.codes < 0, self.k, self.codes), levels)

    def plot(self) -> "ggplot":
        """The rows coloured by cluster, on the first two principal components if there are more than two columns."""
        return clusters_plot(self._table(), self._groups(), self.training.request.method.title)
