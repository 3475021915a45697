"""What R's packages stats and cluster read from a tree of clusters."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_list import RList
from rlearn.core.r_values import to_frame, to_rlearn
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, Labels, package, stats
from rlearn.language.values import RError, Vector, listed, matrix_of, text, vec
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device
from rlearn.report.base import Block, record
from rlearn.report.layout import row_names, vector_lines
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

cluster = package("cluster")
_LINKAGES = {
    "average": "average",
    "single": "single",
    "complete": "complete",
    "ward": "ward.D2",
    "weighted": "mcquitty",
}


@record
class _TreeView(RList):
    """Another of R's forms for the result of `hclust`."""

    tree: Any

    def __rlearn__(self) -> Any:
        return self.tree

    def plot(self) -> "ggplot":
        return self.tree.plot()


@record
class Dendrogram(_TreeView):
    CLASSES = "dendrogram"

    def blocks(self) -> Iterator[Block]:
        count, height = len(self.tree.height) + 1, format_number(self.tree.height[-1])
        yield f"'dendrogram' with 2 branches and {count} members total, at height {height} "


@stats("as.hclust")
def as_hclust(x: Any) -> Any:
    tree = x.tree if isinstance(x, _TreeView) else x
    if not hasattr(tree, "linkage"):
        raise RError("A tree of clusters is needed here, such as the result of hclust.")
    return tree


stats("as.dendrogram")(lambda object: Dendrogram(parts={}, tree=as_hclust(object)))
stats("order.dendrogram")(lambda x: Vector(as_hclust(x).order + 1, "integer"))


def _joins(tree: Any) -> Iterator[tuple[list[int], list[int], float]]:
    """The rows, from 0, on each side of each merge, and its height."""
    groups: dict[int, list[int]] = {}
    for step, (pair, height) in enumerate(zip(tree.merge.tolist(), tree.height, strict=True), 1):
        left, right = ([-side - 1] if side < 0 else groups.pop(side) for side in pair)
        groups[step] = left + right
        yield left, right, height


@stats("cophenetic")
def cophenetic(x: Any) -> Any:
    from scipy.cluster.hierarchy import cophenet

    from rlearn.describe.distances import Dist

    tree = as_hclust(x)
    count = len(tree.height) + 1
    sides = np.where(tree.merge < 0, -tree.merge - 1, tree.merge + count - 1)
    sizes = [len(left) + len(right) for left, right, _ in _joins(tree)]
    heights = cophenet(np.column_stack([sides, tree.height, sizes]))
    return vec(Dist(rows=pd.DataFrame(index=tree.labels), method=None, given=heights, source="x"))


@stats("rect.hclust", shown="no", draws=True)
def rect_hclust(tree: Any, k: int | None = None, which: Vector | None = None, *, h: float | None = None) -> Vector:
    """Colours the clusters, and gives the rows of each, from left to right."""
    tree = as_hclust(tree)
    device().panel.plot = tree.plot(k=k, h=h) + titles(main=device().panel.plot.labels.title)
    numbers = np.asarray(rlearn.cutree(tree, k, h))
    rows = Vector(np.arange(1, len(numbers) + 1), "integer", names=_leaf_names(tree))
    groups = listed(rows.take(np.flatnonzero(numbers == number)) for number in pd.unique(numbers[tree.order]))
    return groups if which is None else groups.take(which.numbers().astype(int) - 1)


def _leaf_names(tree: Any) -> list[str] | None:
    return None if isinstance(tree.labels, pd.RangeIndex) else row_names(tree.labels)


@record
class Nesting(_TreeView):
    CLASSES = "agnes twins"
    LACKING = "diss call data"

    name: str
    has_data: bool
    distances: Any

    def __rlearn__(self) -> Any:
        """Without labels, which R's `cutree` does not give for this class."""
        unlabelled = dataclasses.replace(self.distances, rows=self.distances.rows.reset_index(drop=True))
        return rlearn.hclust(unlabelled, self.tree.linkage)

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\t agnes(x = {self.name}) \nAgglomerative coefficient:  {format_number(self.parts['ac'])} "
        yield "Order of objects:"
        if "order.lab" in self.parts:
            yield from vector_lines(self.parts["order.lab"].words(), "left")
        else:
            yield from host.lines(self.parts["order"])
        yield from ("Height (summary):", *host.lines(VOCABULARY["summary"].function(self.parts["height"])))
        names = [*list(self.parts)[:4], "diss", "call", *list(self.parts)[4:], *(["data"] if self.has_data else [])]
        yield from ("\nAvailable components:", *host.lines(text(names)))


def _banner(tree: Any) -> dict[str, Any]:
    """Kaufman and Rousseeuw's (1990) layout: of two clusters, the one that holds the earlier row comes first."""
    count = len(tree.height) + 1
    merge, following, gaps, joined = tree.merge.copy(), {}, {}, np.empty(count)
    ends: dict[int, int] = {}  # a cluster's last row, under its first
    for step, (left, right, height) in enumerate(_joins(tree)):
        joined[[side[0] for side in (left, right) if len(side) == 1]] = height
        first, second = sorted((min(left), min(right)))
        if first != min(left):
            merge[step] = merge[step, ::-1]
        following[ends.get(first, first)], gaps[second] = second, height
        ends[first] = ends.get(second, second)
    order = [0]
    while order[-1] in following:
        order.append(following[order[-1]])
    return {
        "order": Vector(np.add(order, 1), "integer"),
        "height": Vector([gaps[row] for row in order[1:]]),
        "ac": float(np.mean(1 - joined / tree.height.max())),
        "merge": matrix_of(merge, "integer"),
    }


@cluster("agnes", spelled="all")
def agnes(
    x: Any, *, metric: str = "euclidean", stand: bool = False, method: str = "average", called: Labels = None
) -> Nesting:
    if method not in _LINKAGES or metric not in ("euclidean", "manhattan"):
        raise RError(f"agnes has the metrics euclidean and manhattan, and the methods {', '.join(_LINKAGES)}.")
    distances = to_rlearn(x)
    has_data = not hasattr(distances, "condensed")
    if has_data:
        distances = rlearn.daisy(to_frame(x).astype(float), metric=metric, stand=stand)
    tree = rlearn.hclust(distances, _LINKAGES[method])  # type: ignore[arg-type]
    parts = _banner(tree) | {"method": method}
    names = _leaf_names(tree)
    if names is not None:
        parts["order.lab"] = text(names).take(parts["order"].values.astype(int) - 1)
    return Nesting(parts=parts, tree=tree, name=called[0] if called else "x", has_data=has_data, distances=distances)


@cluster("pltree", shown="no", draws=True)
def pltree(x: Any, main: Any = None) -> None:
    device().start(as_hclust(x).plot() + titles(main=main))
