"""What R's packages stats and cluster read from a tree of clusters."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Floats, Integers
from rlearn.core.r_list import RList
from rlearn.core.r_values import to_frame, to_rlearn
from rlearn.errors import LimitError
from rlearn.language.host import host
from rlearn.language.registry import VOCABULARY, Labels, package, stats
from rlearn.language.values import RError, Vector, matrix_of, text, vec
from rlearn.report.base import Block, Text, record
from rlearn.report.layout import row_names, vector_lines
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

cluster = package("cluster")
_MOST_ROWS = 2_000
_LINKAGES = {
    "average": "average",
    "single": "single",
    "complete": "complete",
    "ward": "ward.D2",
    "weighted": "mcquitty",
}


@record
class TreeView(RList):
    """Another of R's forms for the result of `hclust`."""

    tree: Any

    def whole_tree(self) -> Any:
        return self.tree

    def __rlearn__(self) -> Any:
        return self.whole_tree()

    def plot(self) -> "ggplot":
        return self.tree.plot()


@stats("as.hclust")
def as_hclust(x: Any) -> Any:
    tree = x.whole_tree() if isinstance(x, TreeView) else x
    if not hasattr(tree, "linkage"):
        raise RError("A tree of clusters is needed here, such as the result of hclust.")
    return tree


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


def leaf_names(tree: Any) -> list[str] | None:
    return None if isinstance(tree.labels, pd.RangeIndex) else row_names(tree.labels)


@record
class Nesting(TreeView):
    CLASSES = "agnes twins"
    LACKING = "diss call data"

    call: str
    has_data: bool
    distances: Any

    def __rlearn__(self) -> Any:
        """Without labels, which R's `cutree` does not give for this class."""
        unlabelled = dataclasses.replace(self.distances, rows=self.distances.rows.reset_index(drop=True))
        bare = rlearn.hclust(unlabelled, self.tree.linkage)
        return dataclasses.replace(bare, merge=self.tree.merge, height=self.tree.height)

    def coef(self) -> float:
        return self.parts["ac"]

    def _opening(self) -> Iterator[Block]:
        yield from (f"Agglomerative coefficient:  {format_number(self.parts['ac'])} ", "Order of objects:")
        if "order.lab" in self.parts:
            yield from vector_lines(self.parts["order.lab"].words(), "left")
        else:
            yield from host.lines(self.parts["order"])

    def _closing(self) -> Iterator[Block]:
        names = [*list(self.parts)[:4], "diss", "call", *list(self.parts)[4:], *(["data"] if self.has_data else [])]
        yield from ("\nAvailable components:", *host.lines(text(names)))

    def blocks(self) -> Iterator[Block]:
        yield from (f"Call:\t {self.call} ", *self._opening())
        yield from ("Height (summary):", *host.lines(VOCABULARY["summary"].function(self.parts["height"])))
        yield from self._closing()

    def summary(self) -> Text:
        content = [f"Object of class 'agnes' from call:\n {self.call} ", *self._opening()]
        content += ["Merge:", *host.lines(self.parts["merge"]), "Height:", *host.lines(self.parts["height"]), ""]
        return Text(content=(*content, *self.distances.summary().blocks(), *self._closing()))


def coefficient(tree: Any) -> float:
    """How much earlier than the last merge the rows are first joined, on average."""
    return float(np.mean(1 - tree.height[np.nonzero(tree.merge < 0)[0]] / tree.height.max()))


def _banner(tree: Any) -> dict[str, Any]:
    """Kaufman and Rousseeuw's (1990) layout: of two clusters, the one that holds the earlier row comes first."""
    merge, following, gaps = tree.merge.copy(), {}, {}
    ends: dict[int, int] = {}  # a cluster's last row, under its first
    for step, (left, right, height) in enumerate(_joins(tree)):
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
        "ac": coefficient(tree),
        "merge": matrix_of(merge, "integer"),
    }


def _nested(distances: Floats, method: str) -> tuple[Integers, Floats]:
    """Lance and Williams's (1967) merging. Of tied pairs the last is joined, as R's output shows."""
    count = len(distances)
    gaps = distances[::-1, ::-1].copy()  # reversed, so that the first minimum below the diagonal is the last pair
    np.fill_diagonal(gaps, np.inf)
    names, sizes = np.arange(-count, 0), np.ones(count)
    merge, height = np.empty((count - 1, 2), int), np.empty(count - 1)
    for step in range(count - 1):
        nearest = gaps.min(axis=1)
        tied = np.flatnonzero(nearest == nearest.min())
        pairs = gaps[np.ix_(tied, tied)] == nearest.min()
        kept, gone = tied[np.argwhere(np.tril(pairs))[0]]
        merge[step], height[step] = (names[kept], names[gone]), gaps[kept, gone]
        joined = _joined(method, gaps[kept], gaps[gone], height[step], sizes[kept], sizes[gone], sizes)
        gaps[kept], gaps[:, kept] = joined, joined
        gaps[gone], gaps[:, gone], gaps[kept, kept] = np.inf, np.inf, np.inf
        names[kept], sizes[kept] = step + 1, sizes[kept] + sizes[gone]
    return merge, height


def _joined(method: str, a: Floats, b: Floats, gap: float, size_a: float, size_b: float, sizes: Floats) -> Floats:
    """The distances of two merged clusters from all others."""
    if method in ("single", "complete"):
        return np.minimum(a, b) if method == "single" else np.maximum(a, b)
    if method == "ward":
        squares = (size_a + sizes) * a**2 + (size_b + sizes) * b**2 - sizes * gap**2
        return np.sqrt(squares / (size_a + size_b + sizes))
    return (a + b) / 2 if method == "weighted" else size_a / (size_a + size_b) * a + size_b / (size_a + size_b) * b


@cluster("agnes", spelled="every")
def agnes(
    x: Any, *, metric: str = "euclidean", stand: bool = False, method: str = "average", called: Labels = None
) -> Nesting:
    if method not in _LINKAGES or metric not in ("euclidean", "manhattan"):
        raise RError(f"agnes has the metrics euclidean and manhattan, and the methods {', '.join(_LINKAGES)}.")
    distances = to_rlearn(x)
    has_data = not hasattr(distances, "condensed")
    if has_data:
        distances = rlearn.daisy(to_frame(x).astype(float), metric=metric, stand=stand)  # type: ignore[arg-type]
    if distances.size > _MOST_ROWS:
        raise LimitError(f"agnes takes at most {_MOST_ROWS:,} rows. Use hclust.")
    tree = rlearn.hclust(distances, _LINKAGES[method])  # type: ignore[arg-type]
    merge, height = _nested(distances.to_frame().to_numpy(float), method)
    tree = dataclasses.replace(tree, merge=merge, height=height)
    parts = _banner(tree) | {"method": method}
    names = leaf_names(tree)
    if names is not None:
        parts["order.lab"] = text(names).take(tree.order)
    call = f"agnes({', '.join(called or ['x'])})"
    return Nesting(parts=parts, tree=tree, call=call, has_data=has_data, distances=distances)
