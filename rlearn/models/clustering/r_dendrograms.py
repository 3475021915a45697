"""R's dendrogram: a tree of clusters as a list of its two branches."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rlearn.core.r_view import RClass
from rlearn.language.registry import stats
from rlearn.language.values import Integer, RError, Vector, listed, text, vec
from rlearn.models.clustering.r_trees import TreeView, as_hclust, leaf_names
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Dendrogram(TreeView):
    """The branch of `tree` below `root`, which is numbered as in `merge`. `weights` are those given to `reorder`."""

    CLASSES = "dendrogram"

    root: int
    weights: tuple[float, ...] = ()

    def _sides(self, node: int) -> list[int]:
        return [] if node < 0 else self.tree.merge[node - 1].tolist()

    def _nodes(self, root: int) -> Iterator[int]:
        """Each node before its branches, from left to right."""
        waiting = [root]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(self._sides(node))

    def rows(self, root: int | None = None) -> list[int]:
        """The leaves from left to right, counted from 0."""
        return [-node - 1 for node in self._nodes(root or self.root) if node < 0]

    def _height(self, node: int) -> float:
        return 0.0 if node < 0 else float(self.tree.height[node - 1])

    def whole_tree(self) -> Any:
        if self.root != len(self.tree.height):
            raise RError("A whole tree is needed here, not one of its branches.")
        return self.tree

    def branches(self) -> Vector:
        if self.root < 0:
            return Vector([-self.root], "integer")
        return listed(dataclasses.replace(self, root=side) for side in self._sides(self.root))

    def leaf_labels(self) -> Vector:
        names, rows = leaf_names(self.tree), np.array(self.rows())
        return Vector(rows + 1, "integer") if names is None else text(names).take(rows)

    def _attributes(self) -> dict[str, Any]:
        if self.root < 0:
            return {"members": Integer(1), "height": 0.0, "label": self.leaf_labels(), "leaf": True}
        places = {-row - 1: float(place) for place, row in enumerate(self.rows())}
        count = len(places)
        for node in self._merges():
            places[node] = sum(places[side] for side in self._sides(node)) / 2
        return {"members": Integer(count), "midpoint": places[self.root], "height": self._height(self.root)}

    def _merges(self) -> list[int]:
        return sorted(node for node in self._nodes(self.root) if node > 0)

    def reordered(self, weights: Vector, combine: Callable[[Vector], Any]) -> Self:
        """At each node the branch of less weight comes first. A branch's weight combines those of its two sides."""
        if weights.size <= max(self.rows()):
            raise RError("reorder needs a weight for each leaf.")
        values = dict(zip(range(-1, -weights.size - 1, -1), weights.numbers().tolist(), strict=True))
        merge = self.tree.merge.copy()
        for node in self._merges():
            sides = sorted(self._sides(node), key=values.__getitem__)
            merge[node - 1] = sides
            values[node] = float(vec(combine(Vector([values[side] for side in sides]))))
        tree = dataclasses.replace(self.tree, merge=merge)
        return dataclasses.replace(self, tree=tree, weights=tuple(weights.numbers().tolist()))

    def blocks(self) -> Iterator[Block]:
        if self.root < 0:
            yield f"'dendrogram' leaf '{self.leaf_labels().words()[0]}', at height 0 "
        else:
            height = format_number(self._height(self.root))
            yield f"'dendrogram' with 2 branches and {len(self.rows())} members total, at height {height} "

    def outline(self, max_level: float = math.inf) -> Iterator[str]:
        """The lines of R's `str`."""
        names = leaf_names(self.tree)
        waiting = [(self.root, 0, "", "")]  # a node, its level, and the margins of its line and of those below
        while waiting:
            node, level, margin, below = waiting.pop()
            if node < 0:
                label = -node if names is None else f'"{names[-node - 1]}"'
                weight = f"( value = {format_number(self.weights[-node - 1], 3)} )" if self.weights else ""
                yield f"{margin}--leaf {label} {weight}"
                continue
            height = format_number(self._height(node), 3)
            line = f"{margin}--[dendrogram w/ 2 branches and {len(self.rows(node))} members at h = {height}]"
            if level >= max_level:
                yield f"{line} .."
                continue
            yield line
            left, right = self._sides(node)
            waiting.append((right, level + 1, f"{below}  `", f"{below}   "))
            waiting.append((left, level + 1, f"{below}  |", f"{below}  |"))

    def plot(self) -> "ggplot":
        from rlearn.plots.dendrograms import dendrogram_plot

        if self.root == len(self.tree.height):
            return self.tree.plot()
        if self.root < 0:
            raise RError("A single leaf cannot be plotted.")
        merges, rows = self._merges(), self.rows()
        numbers = {node: step for step, node in enumerate(merges, 1)}
        numbers |= {-row - 1: -place for place, row in enumerate(rows, 1)}
        merge = np.array([[numbers[side] for side in self._sides(node)] for node in merges])
        heights = np.array([self._height(node) for node in merges])
        codes = np.zeros(len(rows), np.intp)
        return dendrogram_plot(merge, heights, codes, self.leaf_labels().words(), "A branch of the dendrogram")

    @classmethod
    def view(cls) -> RClass:
        return dataclasses.replace(super().view(), as_data=cls.branches, attributes=cls._attributes)


@stats("as.dendrogram")
def as_dendrogram(object: Any) -> Dendrogram:
    if isinstance(object, Dendrogram):
        return object
    tree = as_hclust(object)
    return Dendrogram(parts={}, tree=tree, root=len(tree.height))


stats("order.dendrogram")(lambda x: Vector(np.add(as_dendrogram(x).rows(), 1), "integer"))
