"""A fitted tree of R's tree package."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats, Integers
from rlearn.core.method import ByDoor
from rlearn.core.request import call_text
from rlearn.engines.cart.deviance import row_deviances
from rlearn.engines.cart.nodes import Node, locate
from rlearn.engines.cart.sequence import Subtrees, node_losses, snipped, weakest_links
from rlearn.formula.frame import ModelFrame
from rlearn.models.trees import deviance_reports as reports
from rlearn.models.trees.base import BinaryTree
from rlearn.models.trees.inputs import predictors, response_and_weights
from rlearn.random.stream import stream
from rlearn.report.base import Block, record
from rlearn.syntax.nodes import Call

_DRAWS_LOTS = ByDoor(r=True, fit=False)


@record
class DevianceTree(BinaryTree):
    """A tree, as `tree` returns it. R's `$frame` is `nodes`, since `frame` is every model's training data.

    Attributes
    ----------
    nodes
        A row for each node, with its variable, size, deviance and prediction. R's `$frame`.
    size
        The number of leaves.
    """

    type_aliases: ClassVar[Mapping[str, str]] = {}
    r_default_type = "prob"
    least_cut_digits = 6  # as in the printout

    snip_call: Call | None = None

    @property
    def call(self) -> str:
        return super().call if self.snip_call is None else call_text(self.snip_call)

    @property
    def lines(self) -> Floats:
        return predictors(self.frame)[1]

    @cached_property
    def yprob(self) -> Floats:
        counts = np.array([node.counts for node in self._walk])
        return counts / counts.sum(axis=1, keepdims=True)

    @property
    def size(self) -> int:
        """The number of leaves."""
        return (len(self._walk) + 1) // 2

    @property
    def nodes(self) -> pd.DataFrame:
        """R's `$frame`: a row for each node, labelled by its number."""
        nodes = self._walk
        table = {
            "var": [self.variables[node.splits[0].variable].name if node.children else "<leaf>" for node in nodes],
            "n": [node.counts.sum() for node in nodes],
            "dev": [node.risk for node in nodes],
            "yval": self.classes.labels.take(self._values) if self.ylevels else self._values,
        }
        table |= {f"yprob.{level}": self.yprob[:, k] for k, level in enumerate(self.ylevels)}
        return pd.DataFrame(table, pd.Index([node.number for node in nodes], name="node"))

    def deviance(self) -> float:
        """The sum of the leaves' deviances."""
        return float(sum(node.risk for node in self._walk if not node.children))

    def importance(self) -> pd.Series:
        """The fall in deviance over each variable's splits, largest first."""
        falls = pd.Series(0.0, [variable.name for variable in self.variables])
        for node in self._walk:
            if node.children:
                falls.iloc[node.splits[0].variable] += node.risk - sum(child.risk for child in node.children)
        return falls.sort_values(ascending=False, kind="stable")

    def _places(self, frame: ModelFrame) -> Integers:
        return locate(self.root, predictors(frame)[1], usesurrogate=0)

    def losses_for(
        self, x: Floats, y: np.ndarray, weights: Floats, loss: Floats | None, eps: float = 1e-3
    ) -> tuple[Floats, Floats]:
        """`node_losses` of some rows: their deviance or, with a `loss` matrix, the cost of their wrong classes."""

        def of_rows(node: Node, rows: Integers) -> Floats:
            each = row_deviances(node, y[rows], eps) if loss is None else loss[y[rows], int(node.value)]
            return each * weights[rows]

        return node_losses(self.root, x, np.flatnonzero(weights), of_rows)

    def subtrees_for(self, loss: Floats | None) -> Subtrees:
        return weakest_links(self.root, *self.losses_for(self.lines, *response_and_weights(self.training), loss))

    def snips_for(self, subtrees: Subtrees, step: int) -> list[int]:
        """The nodes to make leaves for one of the subtrees, in the order in which they go."""
        numbers = [self._walk[place].number for places in subtrees.snips[: step + 1] for place in places]
        gone = set(numbers)
        return [n for n in numbers if not any(n >> up in gone for up in range(1, n.bit_length()))]

    def path_for(self, frame: ModelFrame, values: Sequence[int]) -> Iterator[Self]:  # noqa: ARG002
        """The subtree by deviance with each number of leaves, or else the next larger."""
        subtrees = self.subtrees_for(None)
        for size in values:
            step = max(0, int(np.count_nonzero(subtrees.size >= size)) - 1)
            yield replace(self, root=snipped(self.root, set(self.snips_for(subtrees, step))))

    def predict(self, newdata: Data | None = None, type: str | None = None) -> Any:
        """R's "vector" (means, or the probabilities of classes), "class", or "where" (the row of `nodes`, from 1).

        As in R, a tree from `tree` draws lots between classes that tie. One from `fit` gives the class that it prints.
        """
        type = self._prediction_type(type, "vector", "where")
        if type == "vector":
            type = "prob" if self.ylevels else "response"
        if type in ("prob", "response") or (type == "class" and not _DRAWS_LOTS.of(self.training)):
            return self.predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        places = self._places(frame)
        if type == "where":
            return frame.label(places + 1)
        likeliest = self.yprob == self.yprob.max(axis=1, keepdims=True)
        codes = self._values[places]
        for row in np.flatnonzero(likeliest.sum(axis=1)[places] > 1):
            tied = np.flatnonzero(likeliest[places[row]])
            codes[row] = tied[stream().positions(len(tied), 1)[0]]
        return self.classes.label(frame, codes, newdata)

    def blocks(self) -> Iterator[Block]:
        return reports.outline(self)

    def summary(self) -> reports.DevianceSummary:
        """The variables used, the size, the residual deviance, and the errors on the training rows."""
        return reports.summarise(self)

    def tidy(self) -> pd.DataFrame:
        """A row for each node: the split that leads to it, its size and deviance, and its prediction."""
        table = self.nodes.reset_index().rename(columns=lambda name: name.replace("yprob.", "prob_", 1))
        table.insert(1, "split", reports.split_labels(self))
        table.insert(6, "leaf", [not node.children for node in self._walk])
        return table.drop(columns="var")

    def _figures(self) -> dict[str, Any]:
        depth = max(node.number for node in self._walk).bit_length() - 1
        return {"leaves": self.size, "depth": depth, "deviance": self.deviance()}
